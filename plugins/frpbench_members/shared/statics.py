"""Bounds on a measured strength that hold whatever the model. No constant here was fitted to tests."""

import numpy as np

from frpbench import Array, Rule

# A maker guarantees the mean strength less three standard deviations, which is about four fifths of the mean.
OVER_GUARANTEED = 1.25
# A member's concrete may be this much stronger or weaker than its control cylinders.
STRONGER_CONCRETE, WEAKER_CONCRETE = 1.2, 0.85


def least_cracking_stress(fc: Array) -> Array:
    """Half of ACI 318's modulus of rupture, which allows for shrinkage, size and the member's own weight."""
    return 0.31 * np.sqrt(fc)


def cracking_moment(b: Array | float, d: Array, fc: Array) -> Array:
    """In N mm. The concrete below the bars is left out."""
    return least_cracking_stress(fc) * b * d**2 / 6


def crushing_moment(b: Array, d: Array, fc: Array) -> Array:
    """In N mm, with all the concrete above the bars at its strength."""
    return STRONGER_CONCRETE * fc * b * d**2 / 2


def cracks_the_beam(V: Array, a_d: Array, b: Array, d: Array, fc: Array) -> Array:
    by_bending = cracking_moment(b, d, fc) / (a_d * d)
    by_shear = least_cracking_stress(fc) * b * d / 1.5
    return np.minimum(by_bending, by_shear) <= 1000 * V


BEAM_CRACKS = Rule("V is too small to crack a plain concrete beam, in bending or in shear", cracks_the_beam)
WEB_HOLDS = Rule(
    "V is over 0.6*fc*b*d, more shear than concrete can carry: it may be the total load",
    lambda V, fc, b, d: STRONGER_CONCRETE * fc * b * d / 2 >= 1000 * V,
)
# For a rectangular beam with FRP bars that failed in shear.
BEAM_IN_SHEAR = [
    # The bars did not rupture and their lever arm is less than d, so ffu needs no further margin.
    Rule(
        "the moment V*a is over Af*ffu*d, more than the bars can carry: V may be the total load",
        lambda V, a_d, rho, b, d, ffu: 1000 * V * a_d <= rho * b * d * ffu,
    ),
    Rule(
        "the moment V*a is over 0.6*fc*b*d^2, more than the concrete can carry: V may be the total load",
        lambda V, a_d, b, d, fc: 1000 * V * a_d * d <= crushing_moment(b, d, fc),
    ),
    WEB_HOLDS,
    BEAM_CRACKS,
]

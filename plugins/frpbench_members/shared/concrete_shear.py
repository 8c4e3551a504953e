"""The shear stress that models give the concrete of a member with FRP bars, in MPa, with safety factors of 1.

A size factor that a design code drops where there are stirrups stands apart.
"""

import numpy as np

from frpbench import Array, at_least, at_most
from frpbench_members.shared.concrete import FC_CAP, cube_strength

SLENDER = "a slender beam: a_d >= 2.5"
STRESS_FLOOR = "the floor on the concrete's shear stress"
STRESS_CAP = "the cap on the concrete's shear stress"
WEB_CRUSHING = "crushing of the web"
ACI_CAP_NOTE = (
    "We recall a cap of 8.3 MPa on sqrt(fc), which is not applied here: above 69 MPa the value may be too high"
)


def steel_percentage(rho: Array, Ef: Array) -> Array:
    """The percentage of steel that would be as stiff as the bars."""
    return 100 * rho * Ef / 200


def vc_aci_440_1r(fc: Array, k: Array) -> Array:
    return 0.4 * k * np.sqrt(fc)


def vc_aci_440_11(fc: Array, k: Array) -> Array:
    return at_least(0.42 * k, 0.066, STRESS_FLOOR) * np.sqrt(fc)


def aci_size_factor(d: Array) -> Array:
    return np.minimum(1, np.sqrt(2 / (1 + 0.004 * d)))


def vc_csa_s806(a_d: Array, fc: Array, rho: Array, Ef: Array) -> Array:
    """It acts over the shear depth, 0.9*d."""
    f = at_most(fc, 60, FC_CAP)
    km = np.minimum(1, a_d**-0.5)
    kr = 1 + np.cbrt(1000 * Ef * rho)
    ka = np.clip(2.5 / a_d, 1, 2.5)
    v0 = at_least(0.05 * km * kr * np.cbrt(f), 0.11 * np.sqrt(f), STRESS_FLOOR)
    return at_most(v0, 0.22 * np.sqrt(f), STRESS_CAP) * ka


def csa_size_factor(d: Array) -> Array:
    return np.minimum(1, 750 / (450 + d))


def jsce_factors(d: Array, rho: Array, Ef: Array) -> Array:
    """For the member's size and the stiffness of its bars."""
    beta_d = np.minimum(1.5, (1000 / d) ** 0.25)
    beta_p = np.minimum(1.5, np.cbrt(steel_percentage(rho, Ef)))
    return beta_d * beta_p


def vc_jsce(d: Array, fc: Array, rho: Array, Ef: Array) -> Array:
    fvc = at_most(0.2 * np.cbrt(fc), 0.72, FC_CAP)
    return jsce_factors(d, rho, Ef) * fvc


def vc_bise(d: Array, fc: Array, rho: Array, Ef: Array) -> Array:
    return 0.79 * np.cbrt(steel_percentage(rho, Ef)) * (400 / d) ** 0.25 * np.cbrt(cube_strength(fc) / 25)


def vc_nehdi(a_d: Array, fc: Array, rho: Array, Ef: Array) -> Array:
    return 2.1 * (fc * rho * Ef / 200 / a_d) ** 0.3 * np.maximum(1, 2.5 / a_d)

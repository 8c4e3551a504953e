"""Punching load of a two-way slab with FRP bars, with safety factors of 1. MPa and mm in, kN out."""

import numpy as np

from frpbench import Array, Equations, Meanings, Reference, at_least, at_most, governs
from frpbench_members.shared import concrete, concrete_shear, meanings, references
from frpbench_members.shared.concrete import FC_CAP
from frpbench_members.shared.concrete_shear import ACI_CAP_NOTE, STRESS_CAP, STRESS_FLOOR, steel_percentage
from frpbench_members.shared.materials import GLASS_BARS

EXAMPLE: dict[str, float | str] = {
    "shape": "rectangular",
    "c1": 300,
    "c2": 300,
    "d": 150,
    "fc": 40,
    "rho": 0.01,
    "Ef": 50,
}
MEANINGS: Meanings = {
    **meanings.MEANINGS,
    "beta_c": "long side of the column over its short side",
    "kc": "factor for an oblong column or a long perimeter",
    "kv": "factor on the punching stress, within its cap",
    "beta_r": "factor for the size of the column",
    "fpc": ("basic punching strength of the concrete", "MPa"),
    "kpb": "factor for the gradient of shear",
    "alpha": "factor for the stiffness of the bars and the perimeter",
    "v": ("punching stress", "MPa"),
}
equation = Equations("slab-punching", example=EXAMPLE, mark="R", meanings=MEANINGS)

SLABS, INTERIOR = "frp-slab-punching-as-published", "frp-slab-punching-interior-as-published"


@equation(
    family="guide",
    reference=references.CSA_S806_12,
    check=410.420,
    scores={SLABS: 36.70, INTERIOR: (26.05, 1.409, 0.365)},
)
def csa_s806_12_punching(c1: Array, c2: Array, d: Array, fc: Array, rho: Array, Ef: Array, b0: Array) -> Array:
    beta_c = np.maximum(c1, c2) / np.minimum(c1, c2)
    kc = np.minimum(0.028 * (1 + 2 / beta_c), 0.147 * (0.19 + 4 * d / b0))
    kv = np.where(governs(kc < 0.056, "the lower stress for an elongated or a large column"), kc, 0.056)
    ks = np.minimum(1, (300 / d) ** 0.25)
    return kv * np.cbrt(1000 * Ef * rho * at_most(fc, 60, FC_CAP)) * ks * b0 * d / 1000


@equation(
    family="guide",
    reference=references.ACI_440_1R_15,
    mark="C",
    mark_note="Its form agrees with one program, FracHinge, which is weak evidence: it uses the rule for steel bars, "
    "and may have been written from memory too. It has 0.83, converted from inches. Our 0.8 is recalled",
    check=228.637,
    scores={SLABS: 51.93, INTERIOR: (54.94, 2.474, 0.379)},
)
def aci_440_1r_15_punching(d: Array, fc: Array, k: Array, b0: Array) -> Array:
    return 0.8 * k * np.sqrt(fc) * b0 * d / 1000


@equation(
    family="guide",
    reference=references.ACI_440_11_22,
    mark_note=ACI_CAP_NOTE,
    validity=[GLASS_BARS],
    check=237.211,
    scores={SLABS: 47.09, INTERIOR: (48.78, 2.112, 0.310)},
)
def aci_440_11_22_punching(d: Array, fc: Array, k: Array, b0: Array) -> Array:
    return concrete_shear.aci_size_factor(d) * at_least(0.83 * k, 0.13, STRESS_FLOOR) * np.sqrt(fc) * b0 * d / 1000


@equation(
    family="guide",
    reference=references.JSCE_1997,
    mark_note="beta_d and beta_p agree with a worked example for steel. beta_r, fpc and the perimeter have no source",
    check=379.013,
    scores={SLABS: 35.49, INTERIOR: (28.84, 1.485, 0.349)},
)
def jsce_1997_punching(d: Array, fc: Array, rho: Array, Ef: Array, u: Array, br: Array) -> Array:
    beta_r = 1 + 1 / (1 + 0.25 * u / d)
    fpc = at_most(0.2 * np.sqrt(fc), 1.2, FC_CAP)
    return concrete_shear.jsce_factors(d, rho, Ef) * beta_r * fpc * br * d / 1000


@equation(
    title="EC2's steel rule, scaled by us",
    description="It is no design code for FRP: we scaled rho by Ef/200 in the punching rule that EN 1992-1-1:2023 "
    "gives for steel bars. The aggregate's size, d_lower, is assumed to be 16 mm.",
    mark_note="The formula for steel agrees with two third-party programs. We have not seen Annex R, which covers FRP "
    "bars, and recall that it may forbid this rule for them",
    calibration="We fitted nothing in it to tests with FRP bars.",
    check=370.144,
    scores={SLABS: 33.55, INTERIOR: (24.97, 1.325, 0.287)},
)
def ec2_2023_punching(d: Array, fc: Array, rho: Array, Ef: Array, u: Array, br: Array, d_lower: float = 16) -> Array:
    kpb = np.clip(3.6 * np.sqrt(1 - u / br), 1, 2.5)
    ddg = concrete.crack_roughness(fc, d_lower)
    v = at_most(0.6 * kpb * np.cbrt(steel_percentage(rho, Ef) * fc * ddg / d), 0.5 * np.sqrt(fc), STRESS_CAP)
    return v * br * d / 1000


@equation(
    reference=Reference("El-Gamal | others", 2005),
    description="Its factor for a continuous deck is taken as 1.",
    check=462.173,
    scores={SLABS: 39.14, INTERIOR: (20.37, 1.145, 0.295)},
)
def el_gamal_2005(d: Array, fc: Array, rho: Array, Ef: Array, b0: Array) -> Array:
    alpha = 0.62 * np.cbrt(rho * Ef) * (1 + 8 * d / b0)
    return 0.33 * np.sqrt(fc) * alpha * b0 * d / 1000


@equation(
    reference=Reference("Ospina | others", 2003), check=459.215, scores={SLABS: 40.76, INTERIOR: (22.31, 1.122, 0.307)}
)
def ospina_2003(d: Array, fc: Array, rho: Array, Ef: Array, b15: Array) -> Array:
    return 2.77 * np.cbrt(rho * fc) * np.sqrt(Ef / 200) * b15 * d / 1000


@equation(
    reference=Reference("Matthys | Taerwe", 2000), check=376.758, scores={SLABS: 34.62, INTERIOR: (24.55, 1.322, 0.280)}
)
def matthys_taerwe_2000(d: Array, fc: Array, rho: Array, Ef: Array, b15: Array) -> Array:
    return 1.36 * np.cbrt(steel_percentage(rho, Ef) * fc) / d**0.25 * b15 * d / 1000

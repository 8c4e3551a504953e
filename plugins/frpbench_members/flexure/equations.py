"""Bending strength of a beam with FRP bars, with safety factors of 1. MPa and mm in, kN m out."""

import numpy as np

from frpbench import Array, Check, Equations, Meanings, Reference, at_most, governs
from frpbench_members.shared import concrete, meanings, references
from frpbench_members.shared.materials import GLASS_BARS
from frpbench_members.shared.sections import elastic_axis

EXAMPLE: dict[str, float | str] = {"b": 200, "d": 300, "fc": 40, "Af": 600, "Ef": 50, "ffu": 900}
MEANINGS: Meanings = {
    **meanings.MEANINGS,
    "alpha": "stress of the block over the concrete strength",
    "beta": "depth of the block over that of the neutral axis",
    "E": ("FRP modulus", "MPa"),
    "rho": "ratio of the bars",
    "f_crushing": ("stress in the bars when the concrete crushes", "MPa"),
    "ff": ("stress in the bars", "MPa"),
    "fs": ("stress in the bars", "MPa"),
    "M_crushing": ("moment if the concrete crushes", "N·mm"),
    "M_rupture": ("moment if the bars rupture", "N·mm"),
    "ey": "strain at the end of the elastic branch",
    "eu": "crushing strain of the concrete",
    "sy": ("stress at the end of the elastic branch", "MPa"),
    "su": ("stress at crushing", "MPa"),
    "de": "strain along the second branch",
    "m0": ("twice the area under the concrete's curve", "MPa"),
    "m1": ("six times its moment about the crushing strain", "MPa"),
    "M_elastic": ("moment if the bars rupture while the concrete is elastic", "N·mm"),
    "M_inelastic": ("moment otherwise", "N·mm"),
    "rho_elastic": "largest ratio of bars that leaves the concrete elastic",
    "rho_n": "ratio of the bars times the modular ratio",
    "k": "depth of the elastic neutral axis over the effective depth",
}
equation = Equations("beam-flexure", example=EXAMPLE, meanings=MEANINGS)

BEAMS = "frp-rc-beam-flexure"
RUPTURE = "rupture of the bars"
RUPTURING = {"Af": 150}
BORROWED_SHORT_CUT = "Where the bars rupture, we use ACI's short cut with this design code's stress block."
IN_PUBLIC_CODE = "It has the form of the BMCS group's code, and is within 1% of their predictions for 138 beams"


def block_moment(
    alpha: Array | float,
    beta: Array,
    eps_cu: Array | float,
    b: Array,
    d: Array,
    fc: Array,
    Af: Array,
    Ef: Array,
    ffu: Array,
) -> Array:
    """The concrete is a block of stress alpha*fc, over beta times the depth of the neutral axis."""
    E = 1000 * Ef
    rho = Af / (b * d)
    f_crushing = np.sqrt((E * eps_cu) ** 2 / 4 + alpha * beta * fc * E * eps_cu / rho) - E * eps_cu / 2
    ff = at_most(ffu, f_crushing, "crushing of the concrete")
    M_crushing = Af * ff * (d - Af * ff / (2 * alpha * fc * b))
    M_rupture = Af * ffu * d * (1 - beta / 2 * eps_cu / (eps_cu + ffu / E))
    return np.where(governs(ff >= ffu, RUPTURE), M_rupture, M_crushing) / 1e6


@equation(
    family="guide",
    reference=references.ACI_440_11_22,
    mark="C",
    mark_note=f"{IN_PUBLIC_CODE}. They call it ACI 440: that this code and ACI 440.1R-15 share it is recalled",
    validity=[GLASS_BARS],
    check=[91.568, Check(38.289, RUPTURING)],
    scores={BEAMS: (15.25, 1.148, 0.174)},
)
def aci_440_11_22_flexure(b: Array, d: Array, fc: Array, Af: Array, Ef: Array, ffu: Array) -> Array:
    return block_moment(0.85, concrete.beta_1(fc), 0.003, b, d, fc, Af, Ef, ffu)


@equation(
    family="guide",
    reference=references.CSA_S806_12,
    description=BORROWED_SHORT_CUT,
    mark="R",
    mark_note="alpha, beta and their floor agree with programs for CSA A23.3, for steel. Their use for FRP, 0.0035 and "
    "the short cut have no source",
    check=[99.437, Check(37.632, RUPTURING)],
    scores={BEAMS: (13.57, 1.094, 0.165)},
)
def csa_s806_12_flexure(b: Array, d: Array, fc: Array, Af: Array, Ef: Array, ffu: Array) -> Array:
    beta = np.maximum(0.67, 0.97 - 0.0025 * fc)
    return block_moment(concrete.alpha_1(fc), beta, 0.0035, b, d, fc, Af, Ef, ffu)


@equation(
    family="guide",
    reference=references.JSCE_1997,
    description=BORROWED_SHORT_CUT,
    mark="R",
    mark_note="The block's three constants agree with a program for steel. Their use for FRP and the short cut have no "
    "source",
    check=[99.648, Check(37.863, RUPTURING)],
    scores={BEAMS: (14.53, 1.114, 0.182)},
)
def jsce_1997_flexure(b: Array, d: Array, fc: Array, Af: Array, Ef: Array, ffu: Array) -> Array:
    eps_cu = np.clip((155 - fc) / 30000, 0.0025, 0.0035)
    alpha = np.minimum(0.85, 1 - 0.003 * fc)
    beta = 0.52 + 80 * eps_cu
    return block_moment(alpha, beta, eps_cu, b, d, fc, Af, Ef, ffu)


@equation(
    family="guide",
    reference=references.FIB_40,
    description=BORROWED_SHORT_CUT,
    mark="R",
    mark_note="The block and the crushing strain agree with two libraries for Eurocode 2. That the bulletin adopts "
    "them, and the short cut, have no source",
    check=[109.889, Check(37.863, RUPTURING)],
    scores={BEAMS: (13.57, 1.043, 0.176)},
)
def fib_40_flexure(b: Array, d: Array, fc: Array, Af: Array, Ef: Array, ffu: Array) -> Array:
    f = np.clip(fc, 50, 90)
    eps_cu = np.where(fc <= 50, 0.0035, 0.0026 + 0.035 * ((90 - f) / 100) ** 4)
    alpha = 1 - (f - 50) / 200
    beta = 0.8 - (f - 50) / 400
    return block_moment(alpha, beta, eps_cu, b, d, fc, Af, Ef, ffu)


@equation(
    title="BMCS bilinear section",
    reference=Reference(organisation="BMCS group", title="bmcs_cross_section"),
    description="The concrete's stress is two straight lines, through (ey, sy) and (eu, su). Its authors gathered "
    "frp-rc-beam-flexure to validate it, which favours it there.",
    mark="C",
    mark_note=IN_PUBLIC_CODE,
    check=[104.509, Check(39.195, RUPTURING)],
    scores={BEAMS: (12.79, 1.054, 0.166)},
)
def bmcs_bilinear(b: Array, d: Array, fc: Array, Af: Array, Ef: Array, ffu: Array) -> Array:
    E = 1000 * Ef
    rho = Af / (b * d)
    ey = np.minimum(2.8, 0.7 * fc**0.31) / 1000
    eu = np.where(fc <= 58, 0.0035, 0.0028 + 0.027 * ((98 - np.minimum(fc, 98)) / 100) ** 4)
    sy = fc * (1.4376204 - 0.0027858 * fc)
    su = fc * (0.0955314 + 0.0082275 * fc)
    de = eu - ey
    m0 = de * (su + sy) + sy * ey
    m1 = de**2 * (2 * sy + su) + sy * ey * (3 * eu - 2 * ey)
    fs = at_most((np.sqrt((E * eu) ** 2 + 2 * E * m0 / rho) - E * eu) / 2, ffu, RUPTURE)
    k = elastic_axis(rho * E * ey / sy)
    M_elastic = Af * ffu * d * (1 - k / 3)
    M_inelastic = Af * fs * d * (1 - E * m1 / (3 * m0 * (E * eu + fs)))
    rho_elastic = E * sy * ey / (2 * ffu * (E * ey + ffu))
    return np.where(rho <= rho_elastic, M_elastic, M_inelastic) / 1e6

"""The moment at which FRP on a beam's soffit debonds, with safety factors of 1. MPa and mm in, kN m out.

A model is a limit on the FRP's strain. All share one section analysis, so that they differ only in that limit.
"""

import numpy as np

from frpbench import Array, Equations, Meanings, Reference, at_least, bisect, governs
from frpbench_members.shared import concrete, debonding, laminate, meanings, references

EXAMPLE: dict[str, float | str] = {"b": 200, "h": 300, "d": 260, "fc": 35, "a": 1000, "a_end": 50}
EXAMPLE |= {"As": 400, "fy": 500, "d2": 40, "As2": 150, "fy2": 500, "Ef": 230, "ffu": 3500, "tf": 0.33, "bf": 150}
MEANINGS: Meanings = {
    **meanings.MEANINGS,
    "eps_fd": "strain at which the FRP debonds",
    "eps_u": "strain at which the FRP ruptures",
    "phi": ("curvature", "1/mm"),
    "x": "strain at the top over 0.002",
    "k1": "mean stress of the concrete over its strength",
    "k2": "depth of the concrete's force over that of the neutral axis",
    "Cc": ("force in the concrete", "N"),
    "Cs": ("force in the compression steel", "N"),
    "Ts": ("force in the tension steel", "N"),
    "Tf": ("force in the FRP", "N"),
    "z": ("depth of the concrete's force", "mm"),
    "Es": ("modulus of steel", "MPa"),
    "psi_f": "reduction factor on the FRP's moment",
    "kq": "factor for the kind of load",
    "alpha": "factor for the bonded length",
    "c": ("depth of the neutral axis", "mm"),
    "crushes": "whether the concrete crushes first",
    "eps_f": "strain of the FRP, unless the concrete crushes first",
}
equation = Equations("strengthened-flexure", example=EXAMPLE, meanings=MEANINGS)

BEAMS = "frp-beam-debonding"
Es = 200000
SHORT_BOND = "the floor on the FRP's strain, as its bond is too short"
OUR_ANALYSIS = "The section analysis is this project's, with a parabola and a plateau for the concrete."
IN_PUBLIC_CODE = "The form of the strain limit agrees with David Yang's FRP_reliability"
EDITION_RECALLED = f"{IN_PUBLIC_CODE}. The edition is recalled"


def section_moment(
    eps_fd: Array | float,
    eps_cu: float,
    b: Array,
    h: Array,
    d: Array,
    fc: Array,
    As: Array,
    fy: Array,
    d2: Array,
    As2: Array,
    fy2: Array,
    Ef: Array,
    ffu: Array,
    tf: Array,
    bf: Array,
    usable: float = 1,
    psi: float = 1,
) -> Array:
    """When the FRP reaches eps_fd or ruptures, or the concrete reaches eps_cu, whichever comes first."""
    eps_u = usable * ffu / (1000 * Ef)

    def forces(c: Array) -> tuple[Array, Array, Array, Array, Array]:
        crushes = governs(eps_cu / c < np.minimum(eps_fd, eps_u) / (h - c), "crushing of the concrete")
        eps_f = np.where(governs(~crushes & (eps_u < eps_fd), "rupture of the FRP"), eps_u, eps_fd)
        phi = np.where(crushes, eps_cu / c, eps_f / (h - c))
        x = phi * c / 0.002
        k1 = np.where(x <= 1, x - x**2 / 3, 1 - 1 / (3 * x))
        k2 = np.where(x <= 1, (4 - x) / (12 - 4 * x), (6 * x**2 - 4 * x + 1) / (12 * x**2 - 4 * x))
        Cc = k1 * fc * b * c
        Cs = As2 * np.clip(Es * phi * (c - d2), -fy2, fy2)
        Ts = As * np.clip(Es * phi * (d - c), -fy, fy)
        Tf = bf * tf * 1000 * Ef * phi * (h - c)
        return Cc, Cs, Ts, Tf, k2 * c

    def imbalance(c: Array) -> Array:
        Cc, Cs, Ts, Tf, _ = forces(c)
        return (Cc + Cs) - (Ts + Tf)

    c = bisect(imbalance, 0, h)
    _, Cs, Ts, Tf, z = forces(c)
    return (Ts * (d - z) + psi * Tf * (h - z) + Cs * (z - d2)) / 1e6


@equation(
    family="guide",
    reference=references.FIB_MC2010,
    description=f"It uses the design code's mean constants. {OUR_ANALYSIS}",
    mark="C",
    mark_note=EDITION_RECALLED,
    check=73.808,
    scores={BEAMS: (10.45, 1.037, 0.138)},
)
def fib_mc2010_flexure(
    b: Array,
    h: Array,
    d: Array,
    fc: Array,
    As: Array,
    fy: Array,
    d2: Array,
    As2: Array,
    fy2: Array,
    Ef: Array,
    ffu: Array,
    tf: Array,
    bf: Array,
    Et: Array,
    Ld: Array,
) -> Array:
    kb = np.maximum(1, debonding.width_factor(bf / b))
    Le = debonding.fib_bond_length(Et, concrete.fctm(fc, 4))
    eps_fd = 2 * 0.25 * kb * debonding.parabolic_length_factor(Ld, Le) * np.sqrt(2 * fc ** (2 / 3) / Et)
    return section_moment(eps_fd, 0.0035, b, h, d, fc, As, fy, d2, As2, fy2, Ef, ffu, tf, bf)


@equation(
    family="guide",
    reference=references.ACI_440_2R_17,
    description=f"It keeps the design code's factor psi_f on the FRP's moment. {OUR_ANALYSIS}",
    mark="C",
    mark_note=f"{IN_PUBLIC_CODE} and with frppy 0.1.0. psi_f and the least fc are from a transcription of part of "
    "the design code, in civilpy",
    validity=[laminate.SOUND_CONCRETE],
    check=70.897,
    scores={BEAMS: (12.06, 1.112)},
)
def aci_440_2r_17_flexure(
    b: Array,
    h: Array,
    d: Array,
    fc: Array,
    As: Array,
    fy: Array,
    d2: Array,
    As2: Array,
    fy2: Array,
    Ef: Array,
    ffu: Array,
    tf: Array,
    bf: Array,
    Et: Array,
    psi_f: float = 0.85,
) -> Array:
    eps_fd = 0.41 * np.sqrt(fc / Et)
    return section_moment(eps_fd, 0.003, b, h, d, fc, As, fy, d2, As2, fy2, Ef, ffu, tf, bf, usable=0.9, psi=psi_f)


@equation(
    family="guide",
    reference=references.GB_50608,
    description=f"The design code's reduction for high-strength concrete is left out. {OUR_ANALYSIS}",
    mark="C",
    mark_note=f"{EDITION_RECALLED}. The floor of 0.0001 is ours",
    check=79.757,
    scores={BEAMS: (11.73, 0.972, 0.145)},
)
def gb_50608_flexure(
    b: Array,
    h: Array,
    d: Array,
    fc: Array,
    As: Array,
    fy: Array,
    d2: Array,
    As2: Array,
    fy2: Array,
    Ef: Array,
    ffu: Array,
    tf: Array,
    bf: Array,
    Et: Array,
    Ld: Array,
) -> Array:
    beta_w = debonding.lu_width_factor(bf / b)
    eps_fd = at_least((1.1 / np.sqrt(Et) - 0.2 / Ld) * beta_w * concrete.tensile_from_cube(fc), 0.0001, SHORT_BOND)
    return section_moment(eps_fd, 0.0035, b, h, d, fc, As, fy, d2, As2, fy2, Ef, ffu, tf, bf)


@equation(
    family="guide",
    reference=references.TR55,
    description=f"The design code's checks of shear stress are left out. {OUR_ANALYSIS}",
    mark="C",
    mark_note=EDITION_RECALLED,
    check=72.570,
    scores={BEAMS: (12.62, 1.012, 0.161)},
)
def tr55_flexure(
    b: Array,
    h: Array,
    d: Array,
    fc: Array,
    As: Array,
    fy: Array,
    d2: Array,
    As2: Array,
    fy2: Array,
    Ef: Array,
    ffu: Array,
    tf: Array,
    bf: Array,
) -> Array:
    eps_fd = 0.008
    return section_moment(eps_fd, 0.0035, b, h, d, fc, As, fy, d2, As2, fy2, Ef, ffu, tf, bf)


@equation(
    family="guide",
    reference=references.CNR_DT_200,
    description=f"Its 0.1 is a design value, meant to be conservative. {OUR_ANALYSIS}",
    mark="C",
    mark_note="The strain limit and kb agree with the program SezioniCA. We recall that kq is 1.25 only under a "
    "distributed load, and 1 under point loads, where this value would then be about 7% too high",
    check=67.221,
    scores={BEAMS: (14.58, 1.167, 0.146)},
)
def cnr_dt_200_flexure(
    b: Array,
    h: Array,
    d: Array,
    fc: Array,
    As: Array,
    fy: Array,
    d2: Array,
    As2: Array,
    fy2: Array,
    Ef: Array,
    ffu: Array,
    tf: Array,
    bf: Array,
    Et: Array,
    kq: float = 1.25,
) -> Array:
    G = debonding.cnr_width_factor(bf / b) * 0.1 * np.sqrt(fc * concrete.fctm(fc, 4))
    eps_fd = kq * np.sqrt(2 * G / Et)
    return section_moment(eps_fd, 0.0035, b, h, d, fc, As, fy, d2, As2, fy2, Ef, ffu, tf, bf)


@equation(
    reference=Reference("Lu | others", 2007),
    description=OUR_ANALYSIS,
    mark="C",
    mark_note=f"{IN_PUBLIC_CODE}, under the Hong Kong design guide's name. Ours is recalled, and we added the floor",
    check=70.227,
    scores={BEAMS: (13.11, 1.111, 0.149)},
)
def lu_2007(
    b: Array,
    h: Array,
    d: Array,
    fc: Array,
    As: Array,
    fy: Array,
    d2: Array,
    As2: Array,
    fy2: Array,
    Ef: Array,
    ffu: Array,
    tf: Array,
    bf: Array,
    Et: Array,
    Ld: Array,
) -> Array:
    alpha = 3.41 * 0.228 * np.sqrt(Et) / Ld
    tau = 1.5 * debonding.width_factor(bf / b) * 0.5 * np.sqrt(concrete.cube_strength(fc))
    eps_fd = at_least(0.114 * (4.41 - alpha) * tau / np.sqrt(Et), 0.0001, SHORT_BOND)
    return section_moment(eps_fd, 0.0035, b, h, d, fc, As, fy, d2, As2, fy2, Ef, ffu, tf, bf)


@equation(
    reference=Reference("Said | Wu", 2008),
    description=OUR_ANALYSIS,
    mark="C",
    mark_note=f"{IN_PUBLIC_CODE}, which names only Wu. The citation is recalled",
    check=76.208,
    scores={BEAMS: (9.79, 1.001, 0.136)},
)
def said_wu_2008(
    b: Array,
    h: Array,
    d: Array,
    fc: Array,
    As: Array,
    fy: Array,
    d2: Array,
    As2: Array,
    fy2: Array,
    Ef: Array,
    ffu: Array,
    tf: Array,
    bf: Array,
    Et: Array,
) -> Array:
    eps_fd = 0.23 * fc**0.2 / Et**0.35
    return section_moment(eps_fd, 0.0035, b, h, d, fc, As, fy, d2, As2, fy2, Ef, ffu, tf, bf)


@equation(
    reference=Reference("Teng | others", 2003),
    description=f"Its 0.48 is a design value, meant to be conservative. {OUR_ANALYSIS}",
    mark="R",
    check=57.974,
    scores={BEAMS: (30.01, 1.492, 0.236)},
)
def teng_2003_ic(
    b: Array,
    h: Array,
    d: Array,
    fc: Array,
    As: Array,
    fy: Array,
    d2: Array,
    As2: Array,
    fy2: Array,
    Ef: Array,
    ffu: Array,
    tf: Array,
    bf: Array,
    Et: Array,
) -> Array:
    eps_fd = 0.48 * debonding.width_factor(bf / b) * np.sqrt(np.sqrt(fc) / Et)
    return section_moment(eps_fd, 0.0035, b, h, d, fc, As, fy, d2, As2, fy2, Ef, ffu, tf, bf)

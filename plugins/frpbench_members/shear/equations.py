"""The shear strength of a beam with no stirrups, with safety factors of 1. MPa and mm in, kN out."""

from dataclasses import replace

import numpy as np

from frpbench import Array, Check, Equations, Meanings, Reference, at_least, at_most, bisect
from frpbench_members.shared import concrete, concrete_shear, meanings, references
from frpbench_members.shared.concrete import FC_CAP
from frpbench_members.shared.concrete_shear import ACI_CAP_NOTE, SLENDER, STRESS_CAP, STRESS_FLOOR
from frpbench_members.shared.materials import GLASS_BARS

MEANINGS: Meanings = {
    **meanings.MEANINGS,
    "av": ("mechanical shear span", "mm"),
    "v_min": ("least shear stress at failure", "MPa"),
    "V0": ("shear force for a factor beta of 1", "N"),
    "eps_x": "longitudinal strain at mid-depth",
    "beta": "factor for the shear that cracked concrete carries",
    "ag": ("size of the aggregate", "mm"),
    "g": ("effective size of the aggregate", "mm"),
    "dv": ("effective shear depth", "mm"),
    "sze": ("equivalent spacing of the cracks", "mm"),
    "tau_r": ("basic shear strength of the concrete", "MPa"),
    "kE": "factor for the modulus of the bars",
    "kv": "shear stress over the square root of the concrete strength",
    "v": ("shear stress by the main formula", "MPa"),
    "Vc": ("shear force that the concrete carries", "N"),
}
equation = Equations(
    "beam-shear", example={"b": 200, "d": 300, "a_d": 3, "fc": 40, "rho": 0.01, "Ef": 50, "ffu": 900}, meanings=MEANINGS
)

BEAMS = "frp-rc-beam-shear-as-published"
DEEP_BEAM = {"d": 600, "a_d": 1.5, "fc": 70}
BY_SEARCH = (
    "The strength falls with the bars' strain, so V is found by a search. The aggregate's size, ag, is assumed to be "
    "19 mm. The section that is checked, 0.9*d from the load, is our choice."
)


@equation(
    family="guide",
    reference=references.CSA_S806_12,
    description="The standard's M/(V*d) is taken under the load, where it is a/d. The shear depth is taken as 0.9*d, "
    "which is low where d is under 0.8 of the overall depth.",
    mark="R",
    mark_note="Third-party public code agrees on 0.05, the form of kr and both bounds. km, ka, ks and the cap on fc "
    "are recalled",
    check=[47.645, Check(183.645, DEEP_BEAM)],
    scores={BEAMS: (25.51, 1.320, 0.478)},
)
def csa_s806_12_shear(b: Array, d: Array, a_d: Array, fc: Array, rho: Array, Ef: Array) -> Array:
    return concrete_shear.vc_csa_s806(a_d, fc, rho, Ef) * concrete_shear.csa_size_factor(d) * b * 0.9 * d / 1000


@equation(
    family="guide",
    reference=references.ACI_440_1R_15,
    mark="C",
    validity=[SLENDER],
    check=25.404,
    scores={BEAMS: 55.39},
)
def aci_440_1r_15(b: Array, d: Array, fc: Array, k: Array) -> Array:
    return concrete_shear.vc_aci_440_1r(fc, k) * b * d / 1000


@equation(
    family="guide",
    reference=references.ACI_440_11_22,
    mark="R",
    mark_note="The size factor and 0.42 agree with third-party code for ACI's rules for steel. The floor of 0.066 has "
    f"no source. {ACI_CAP_NOTE}",
    validity=[SLENDER, GLASS_BARS],
    check=25.433,
    scores={BEAMS: 51.28},
)
def aci_440_11_22_shear(b: Array, d: Array, fc: Array, k: Array) -> Array:
    return concrete_shear.aci_size_factor(d) * concrete_shear.vc_aci_440_11(fc, k) * b * d / 1000


@equation(
    family="guide",
    reference=references.JSCE_1997,
    mark="C",
    validity=[SLENDER],
    check=34.933,
    scores={BEAMS: 40.05},
)
def jsce_1997(b: Array, d: Array, fc: Array, rho: Array, Ef: Array) -> Array:
    return concrete_shear.vc_jsce(d, fc, rho, Ef) * b * d / 1000


@equation(
    family="guide",
    reference=references.BISE_1999,
    mark="C",
    mark_note="The cube factor of 1.25 is recalled",
    validity=[SLENDER],
    check=40.427,
    scores={BEAMS: 35.57},
)
def bise_1999(b: Array, d: Array, fc: Array, rho: Array, Ef: Array) -> Array:
    return concrete_shear.vc_bise(d, fc, rho, Ef) * b * d / 1000


@equation(
    family="guide",
    reference=replace(references.EN_1992_2023, note="clause 8.2.2 with Annex R"),
    description="The aggregate's size, d_lower, is assumed to be 16 mm. The standard makes av optional; we use it.",
    mark="R",
    mark_note="The rule for steel agrees with the Blueprints library. The two factors Ef/200, ffu in place of the "
    "yield stress, and the lever arm of 0.9*d are recalled",
    validity=[SLENDER],
    check=[38.204, Check(78.230, DEEP_BEAM)],
    scores={BEAMS: (35.30, 1.972, 0.799)},
)
def en_1992_2023_shear(
    b: Array, d: Array, a_d: Array, fc: Array, rho: Array, Ef: Array, ffu: Array, d_lower: float = 16
) -> Array:
    ddg = concrete.crack_roughness(fc, d_lower)
    av = d * np.sqrt(np.clip(a_d, 1, 4) / 4)
    v = 0.66 * np.cbrt(concrete_shear.steel_percentage(rho, Ef) * fc * ddg / av)
    v_min = 11 * np.sqrt(fc / ffu * Ef / 200 * ddg / d)
    return at_least(v, v_min, STRESS_FLOOR) * b * 0.9 * d / 1000


def mid_depth_strain(V: Array, b: Array, d: Array, a_d: Array, rho: Array, Ef: Array) -> Array:
    """Under a shear of V newtons, at a section 0.9*d from the load."""
    return V * (1 + np.maximum(1, (a_d - 0.9) / 0.9)) / (2 * 1000 * Ef * rho * b * d)


def interlock_force(b: Array, d: Array, fc: Array, ag: float) -> Array:
    """In newtons, before the factor for strain. In strong concrete, cracks run through the aggregate."""
    dv = 0.9 * d
    g = ag * np.clip((70 - fc) / 10, 0, 1)
    sze = np.maximum(35 * dv / (15 + g), 0.85 * dv)
    return 1300 / (1000 + sze) * at_most(np.sqrt(fc), 8, FC_CAP) * b * dv


@equation(
    family="guide",
    reference=references.CSA_S6_14,
    description=BY_SEARCH,
    mark="R",
    mark_note="beta, the strain and the size term are as printed in CSA A23.3-04 for steel. Their use for FRP, sze "
    "and the caps are recalled",
    validity=[SLENDER],
    check=[35.275, Check(71.389, DEEP_BEAM)],
    scores={BEAMS: (40.68, 2.147, 0.710)},
)
def csa_s6_14(b: Array, d: Array, a_d: Array, fc: Array, rho: Array, Ef: Array, ag: float = 19) -> Array:
    V0 = interlock_force(b, d, fc, ag)

    def reserve(Vc: Array) -> Array:
        eps_x = at_most(mid_depth_strain(Vc, b, d, a_d, rho, Ef), 0.003, "the cap on the strain at mid-depth")
        beta = 0.4 / (1 + 1500 * eps_x)
        return beta * V0 - Vc

    return bisect(reserve, 0, fc * b * d) / 1000


@equation(
    reference=Reference("Hoult | others", 2008),
    description=BY_SEARCH,
    mark="R",
    mark_note="The strain and the size term are as printed in CSA A23.3-04 for steel. beta, sze and the cap on fc "
    "are recalled",
    validity=[SLENDER],
    check=[43.048, Check(81.380, DEEP_BEAM)],
    scores={BEAMS: (33.70, 1.853, 0.718)},
)
def hoult_2008(b: Array, d: Array, a_d: Array, fc: Array, rho: Array, Ef: Array, ag: float = 19) -> Array:
    V0 = interlock_force(b, d, fc, ag)

    def reserve(Vc: Array) -> Array:
        eps_x = mid_depth_strain(Vc, b, d, a_d, rho, Ef)
        beta = 0.3 / (0.5 + (1000 * eps_x + 0.15) ** 0.7)
        return beta * V0 - Vc

    return bisect(reserve, 0, fc * b * d) / 1000


@equation(
    family="guide",
    reference=references.ISIS_2007,
    mark="R",
    validity=[SLENDER],
    check=[37.947, Check(81.574, DEEP_BEAM)],
    scores={BEAMS: (41.45, 2.107, 0.945)},
)
def isis_2007(b: Array, d: Array, fc: Array, Ef: Array) -> Array:
    return np.clip(260 / (1000 + d), 0.1, 0.2) * np.sqrt(fc) * np.minimum(1, np.sqrt(Ef / 200)) * b * d / 1000


@equation(
    family="guide",
    reference=references.CNR_DT_203,
    description="tau_r is a quarter of the concrete's lower tensile strength.",
    mark="R",
    validity=[SLENDER],
    check=[49.811, Check(111.286, DEEP_BEAM)],
    scores={BEAMS: (41.74, 1.576, 0.881)},
)
def cnr_dt203_2006(b: Array, d: Array, fc: Array, rho: Array, Ef: Array) -> Array:
    tau_r = 0.0525 * fc ** (2 / 3)
    kE = np.minimum(1, 1.3 * np.sqrt(Ef / 200))
    ks = np.maximum(1, 1.6 - d / 1000)
    return kE * tau_r * ks * (1.2 + 40 * at_most(rho, 0.02, "the cap on the ratio of bars")) * b * d / 1000


@equation(
    reference=references.NEHDI_2007,
    description="Its authors' design form.",
    mark="R",
    mark_note="So is a best-fit exponent of 0.23, in place of 0.3",
    check=[45.419, Check(220.462, DEEP_BEAM)],
    scores={BEAMS: (27.59, 1.377, 0.492)},
)
def nehdi_2007(b: Array, d: Array, a_d: Array, fc: Array, rho: Array, Ef: Array) -> Array:
    return concrete_shear.vc_nehdi(a_d, fc, rho, Ef) * b * d / 1000


@equation(
    reference=Reference("Razaqpur | Isgor", 2006),
    mark="R",
    mark_note="That the cap comes after the factor for arching is also recalled",
    check=[57.064, Check(143.427, DEEP_BEAM)],
    scores={BEAMS: (31.02, 1.479, 0.742)},
)
def razaqpur_isgor_2006(b: Array, d: Array, a_d: Array, fc: Array, rho: Array, Ef: Array) -> Array:
    km = a_d ** (-2 / 3)
    kr = 1 + np.cbrt(1000 * Ef * rho)
    ka = np.maximum(1, 2.5 / a_d)
    return (
        at_most(0.035 * km * kr * ka, 0.2, STRESS_CAP) * concrete_shear.csa_size_factor(d) * np.sqrt(fc) * b * d / 1000
    )


@equation(
    reference=Reference("Alam | Hussein", 2013),
    mark="R",
    check=[43.259, Check(144.202, DEEP_BEAM)],
    scores={BEAMS: (31.60, 1.646, 0.624)},
)
def alam_hussein_2013(b: Array, d: Array, a_d: Array, fc: Array, rho: Array, Ef: Array) -> Array:
    kv = at_least(0.2 * a_d ** (-2 / 3) * np.cbrt(rho * 1000 * Ef / d), 0.1 / a_d, STRESS_FLOOR)
    return at_most(kv, 0.2, STRESS_CAP) * np.sqrt(fc) * b * d / 1000


@equation(
    reference=Reference("Kara", 2011),
    mark="R",
    mark_note="1.893 gathers three recalled constants",
    validity=[SLENDER],
    check=[46.661, Check(121.463, DEEP_BEAM)],
    scores={BEAMS: (33.17, 1.734, 0.780)},
)
def kara_2011(b: Array, d: Array, a_d: Array, fc: Array, rho: Array, Ef: Array) -> Array:
    return 1.893 * np.cbrt(fc * rho * Ef / 200) * a_d ** (-1 / 9) * b * d / 1000


@equation(
    reference=Reference("El-Sayed | others", 2006),
    mark="R",
    validity=[SLENDER],
    check=[35.640, Check(82.588, DEEP_BEAM)],
    scores={BEAMS: (39.81, 2.336, 0.837)},
)
def el_sayed_2006(b: Array, d: Array, fc: Array, rho: Array, Ef: Array) -> Array:
    v = 0.037 * np.cbrt(rho * 1000 * Ef * np.sqrt(fc) / concrete.beta_1(fc))
    return at_most(v, np.sqrt(fc) / 6, STRESS_CAP) * b * d / 1000

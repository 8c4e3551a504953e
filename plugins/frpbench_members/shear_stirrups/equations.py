"""Shear strength of a beam with FRP bars and FRP stirrups, with safety factors of 1. MPa and mm in, kN out."""

import numpy as np

from frpbench import Array, Equations, Meanings, at_most, bisect
from frpbench_members.shared import concrete_shear, meanings, references
from frpbench_members.shared.concrete_shear import ACI_CAP_NOTE, SLENDER, WEB_CRUSHING
from frpbench_members.shared.materials import GLASS_BARS

EXAMPLE: dict[str, float | str] = {"b": 200, "d": 300, "a_d": 3, "fc": 40, "rho": 0.01, "Ef": 50}
EXAMPLE |= {"rho_v": 0.003, "Ev": 45, "ffv": 900}
MEANINGS: Meanings = {
    **meanings.MEANINGS,
    "vc": ("shear stress that the concrete carries", "MPa"),
    "vf": ("shear stress that the stirrups carry", "MPa"),
    "fv": ("stress in the stirrups", "MPa"),
    "stirrup_stress": ("stress in the stirrups", "MPa", "fv"),
    "eps_v": "strain of the stirrups",
    "eps_l": "longitudinal strain at mid-depth",
    "theta": ("angle of the struts", "degrees"),
    "v_max": ("shear stress that crushes the web", "MPa"),
    "v": ("shear stress at failure", "MPa"),
}
equation = Equations("beam-shear-stirrups", example=EXAMPLE, mark="R", meanings=MEANINGS)

BEAMS = "frp-rc-beam-stirrups-as-published"
BEND = "the strength of the stirrups at their bends"
ASSUMED_BEND = "Bends are assumed to have a radius of three bar diameters, and so 0.45 of the straight strength."
NO_SIZE_FACTOR = "With stirrups, the concrete's term has no size factor."
CONCRETE_CORROBORATED = "The concrete's term agrees with FRP-ShearPred. The stirrups' term is recalled"


def stirrup_stress(strain: Array | float, Ev: Array, ffv: Array) -> Array:
    """At this strain, unless the bend breaks first."""
    return at_most(strain * 1000 * Ev, 0.45 * ffv, BEND)


@equation(
    family="guide",
    reference=references.CSA_S806_12,
    description=f"The crack's angle depends on the load, so v is found by a search. {NO_SIZE_FACTOR}",
    mark_note="The stirrups' stress can also be read as 0.4*min(0.005*E, ffv). We could not settle it, and take "
    "the higher reading",
    check=68.689,
    scores={BEAMS: (23.02, 1.267, 0.246)},
)
def csa_s806_12_stirrups(
    b: Array, d: Array, a_d: Array, fc: Array, rho: Array, Ef: Array, rho_v: Array, Ev: Array, ffv: Array
) -> Array:
    vc = concrete_shear.vc_csa_s806(a_d, fc, rho, Ef)
    fv = at_most(0.005 * 1000 * Ev, 0.4 * ffv, BEND)
    v_max = 0.198 * fc

    def reserve(v: Array) -> Array:
        eps_l = v * (a_d / 0.9 + 1) / (2 * 1000 * Ef * rho)
        theta = np.clip(30 + 7000 * eps_l, 30, 60)
        vf = rho_v * fv / np.tan(np.radians(theta))
        return at_most(0.9 * (vc + vf), v_max, WEB_CRUSHING) - v

    return bisect(reserve, 0, fc) * b * d / 1000


@equation(
    family="guide",
    reference=references.ACI_440_1R_15,
    description=ASSUMED_BEND,
    mark_note="The concrete's term agrees with FRP-ShearPred, and the bends' strength with a textbook's example for "
    "the 2006 edition. The strain of 0.004 and the cap for crushing are recalled",
    validity=[SLENDER],
    check=57.804,
    scores={BEAMS: (33.82, 1.596, 0.336)},
)
def aci_440_1r_15_stirrups(b: Array, d: Array, fc: Array, k: Array, rho_v: Array, Ev: Array, ffv: Array) -> Array:
    vf = at_most(rho_v * stirrup_stress(0.004, Ev, ffv), 0.66 * np.sqrt(fc), WEB_CRUSHING)
    return (concrete_shear.vc_aci_440_1r(fc, k) + vf) * b * d / 1000


@equation(
    family="guide",
    reference=references.ACI_440_11_22,
    description=f"{ASSUMED_BEND} {NO_SIZE_FACTOR}",
    mark_note=f"The floor of 0.066 has no source. {ACI_CAP_NOTE}",
    validity=[SLENDER, GLASS_BARS],
    check=67.174,
    scores={BEAMS: (32.96, 1.378, 0.360)},
)
def aci_440_11_22_stirrups(b: Array, d: Array, fc: Array, k: Array, rho_v: Array, Ev: Array, ffv: Array) -> Array:
    vf = rho_v * stirrup_stress(0.005, Ev, ffv)
    return at_most(concrete_shear.vc_aci_440_11(fc, k) + vf, 0.2 * fc, WEB_CRUSHING) * b * d / 1000


@equation(
    family="guide",
    reference=references.JSCE_1997,
    description=f"{ASSUMED_BEND} The beam is assumed to be 1.15*d deep.",
    mark_note=CONCRETE_CORROBORATED,
    validity=[SLENDER],
    check=43.446,
    scores={BEAMS: (53.50, 2.376, 0.337)},
)
def jsce_1997_stirrups(
    b: Array, d: Array, fc: Array, rho: Array, Ef: Array, rho_v: Array, Ev: Array, ffv: Array
) -> Array:
    eps_v = 0.0001 * np.sqrt((1.15 * d / 300) ** -0.1 * fc * rho * Ef / (rho_v * Ev))
    vf = rho_v * stirrup_stress(eps_v, Ev, ffv) / 1.15
    return (concrete_shear.vc_jsce(d, fc, rho, Ef) + vf) * b * d / 1000


@equation(
    family="guide",
    reference=references.BISE_1999,
    mark_note=f"{CONCRETE_CORROBORATED}, as is the cube factor of 1.25",
    validity=[SLENDER],
    check=60.677,
    scores={BEAMS: (32.19, 1.517, 0.324)},
)
def bise_1999_stirrups(b: Array, d: Array, fc: Array, rho: Array, Ef: Array, rho_v: Array, Ev: Array) -> Array:
    vf = rho_v * 0.0025 * 1000 * Ev
    return (concrete_shear.vc_bise(d, fc, rho, Ef) + vf) * b * d / 1000


@equation(
    family="guide",
    reference=references.FIB_40,
    description="The Sheffield approach, which the bulletin reports.",
    validity=[SLENDER],
    check=84.219,
    scores={BEAMS: (28.97, 1.088, 0.336)},
)
def fib_40_stirrups(b: Array, d: Array, fc: Array, rho: Array, Ef: Array, rho_v: Array, Ev: Array, ffv: Array) -> Array:
    ks = np.minimum(2, 1 + np.sqrt(200 / d))
    vc = 0.18 * ks * np.cbrt(1.8 * concrete_shear.steel_percentage(rho, Ef) * fc)
    vf = 0.9 * rho_v * at_most(0.0045 * 1000 * Ev, ffv, "rupture of the stirrups")
    return (vc + vf) * b * d / 1000


@equation(
    reference=references.NEHDI_2007,
    description="Its authors' design form.",
    check=94.714,
    scores={BEAMS: (21.16, 1.133, 0.268)},
)
def nehdi_2007(b: Array, d: Array, a_d: Array, fc: Array, rho: Array, Ef: Array, rho_v: Array, ffv: Array) -> Array:
    vf = 0.5 * np.sqrt(rho_v * ffv)
    return (concrete_shear.vc_nehdi(a_d, fc, rho, Ef) + vf) * b * d / 1000

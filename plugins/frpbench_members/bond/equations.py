"""Debonding load of a sheet or plate, with safety factors of 1. MPa and mm in, kN out."""

import numpy as np

from frpbench import Array, Check, Equations, Meanings, Reference
from frpbench_members.shared import concrete, debonding, meanings, references

MEANINGS: Meanings = {
    **meanings.MEANINGS,
    "beta_l": "factor for a short bond",
    "kp": "factor for the width of the FRP",
    "kw": "factor for the width of the FRP",
    "kG": ("factor of the fracture energy", "mm"),
    "ftk": ("characteristic tensile strength of the concrete", "MPa"),
    "maeda_1997": ("Maeda's debonding load", "kN", "P0"),
    "model_code_load": ("debonding load of a long bond", "N", "P_max"),
    "s0": ("slip at the peak bond stress", "mm"),
    "sf": ("slip at which the bond stress is zero", "mm"),
    "l1": ("constant of the rising branch", "1/mm"),
    "l2": ("constant of the softening branch", "1/mm"),
    "T": ("an intermediate term", "1/mm"),
    "q": "an intermediate term",
    "phi": "depth over width of the failure plane",
    "Lp": ("perimeter of the failure plane", "mm"),
    "c": "factor of the peak bond stress",
    "m": "constant of the width factor",
    "beta": ("length that scales the bond", "mm"),
    "x": "bonded length over that length",
    "eta": "factor for the slip at the free end",
    "be": ("effective width of the FRP", "mm"),
}
equation = Equations(
    "sheet-bond", example={"bc": 150, "fc": 35, "Ef": 230, "tf": 0.167, "bf": 50, "lf": 150}, meanings=MEANINGS
)

JOINTS = "frp-sheet-bond-as-published"
PLATE = {"Ef": 165, "tf": 1.2, "bf": 100, "lf": 100}
BOND_TABLE = "a book chapter's table of bond models"
MEAN_CONSTANTS = "It uses the design code's mean constants."


@equation(
    reference=Reference(
        "Chen, J. F. | Teng, J. G.",
        2001,
        "J. Struct. Eng.",
        title="Anchorage strength models for FRP and steel plates bonded to concrete",
        volume="127",
        issue="7",
        pages="784-791",
    ),
    mark="C",
    mark_note="Every term agrees with David Yang's FRP_reliability",
    check=11.379,
    scores={JOINTS: 21.61},
)
def chen_teng_2001(bc: Array, fc: Array, Et: Array, bf: Array, lf: Array) -> Array:
    Le = debonding.effective_length(Et, fc)
    beta_w = debonding.width_factor(bf / bc)
    beta_l = debonding.sine_length_factor(lf, Le)
    return 0.427 * beta_w * beta_l * np.sqrt(fc) * bf * Le / 1000


@equation(
    reference=Reference("Maeda | others", 1997),
    description="It has no input for the concrete, and overpredicts where that is weak. So we give it a range of fc.",
    mark="P",
    mark_note=f"The print is {BOND_TABLE}. It has 6.13 for 6.134, drops tf from the load, and uses Le even where the "
    "joint is shorter",
    validity=["our own range: fc >= 20"],
    check=[11.765, Check(46.854, PLATE)],
    scores={JOINTS: (21.24, 1.114, 0.264)},
)
def maeda_1997(Et: Array, bf: Array, lf: Array) -> Array:
    Le = np.exp(6.134 - 0.58 * np.log(Et / 1000))
    return 110.2e-6 * Et * bf * np.minimum(lf, Le) / 1000


@equation(
    reference=Reference("Khalifa | others", 1998),
    mark="P",
    mark_note=f"The print is {BOND_TABLE}. Its Le has 0.38 for 0.58, which we take to be a misprint",
    check=10.418,
    scores={JOINTS: 27.74},
)
def khalifa_1998(fc: Array, Et: Array, bf: Array, lf: Array) -> Array:
    return (fc / 42) ** (2 / 3) * maeda_1997(Et, bf, lf)


@equation(
    reference=Reference("Neubauer | Rostasy", 1997),
    description="The model takes a measured tensile strength. We estimate it from fc by Eurocode 2.",
    mark="P",
    mark_note=f"The print is {BOND_TABLE}, which has a compressive strength where we recall ft",
    check=13.304,
    scores={JOINTS: (24.09, 1.016, 0.292)},
)
def neubauer_rostasy_1997(bc: Array, fc: Array, Et: Array, bf: Array, lf: Array) -> Array:
    kp = np.sqrt(1.125 * (2 - bf / bc) / (1 + bf / 400))
    ft = concrete.tensile_strength(fc)
    Le = debonding.fib_bond_length(Et, ft)
    return 0.64 * kp * bf * np.sqrt(Et * ft) * debonding.parabolic_length_factor(lf, Le) / 1000


def model_code_load(kb: Array, fc: Array, Et: Array, bf: Array) -> Array:
    """Of a long joint, in newtons."""
    return 0.25 * kb * bf * np.sqrt(2 * Et * fc ** (2 / 3))


def fib_14_width_factor(bc: Array, bf: Array) -> Array:
    return np.maximum(1, 1.06 * np.sqrt((2 - np.maximum(bf / bc, 0.33)) / (1 + bf / 400)))


@equation(
    family="guide",
    reference=references.FIB_MC2010,
    description=MEAN_CONSTANTS,
    mark="C",
    mark_note="It agrees with David Yang's FRP_reliability, less that code's factor of 2 for a crack in a beam",
    check=[12.670, Check(39.714, PLATE)],
    scores={JOINTS: (22.67, 1.046, 0.283)},
)
def fib_mc2010_bond(bc: Array, fc: Array, Et: Array, bf: Array, lf: Array) -> Array:
    kb = np.maximum(1, debonding.width_factor(bf / bc))
    Le = debonding.fib_bond_length(Et, concrete.tensile_strength(fc))
    return model_code_load(kb, fc, Et, bf) * debonding.parabolic_length_factor(lf, Le) / 1000


@equation(
    family="guide",
    reference=references.FIB_90,
    description=MEAN_CONSTANTS,
    mark="R",
    mark_note="One third-party program has another form under this name, with no width factor. It gives "
    "12.701 kN for our example's 12.670",
    check=[12.670, Check(38.365, PLATE)],
    scores={JOINTS: (22.75, 1.028, 0.270)},
)
def fib_90_bond(bc: Array, fc: Array, Et: Array, bf: Array, lf: Array) -> Array:
    kb = debonding.width_factor(bf / bc)
    Le = np.pi / kb * np.sqrt(Et / (8 * fc ** (2 / 3)))
    return model_code_load(kb, fc, Et, bf) * debonding.parabolic_length_factor(lf, Le) / 1000


@equation(
    family="guide",
    reference=references.CNR_DT_200_R1,
    description=f"{MEAN_CONSTANTS} We take FRP of 1 mm or more to be a precured plate, and thinner FRP a wet lay-up. "
    "The design floor of 200 mm on Le is left out.",
    mark="R",
    mark_note="The forms of G and of the load agree with the program SezioniCA. It has the characteristic kG, 0.023 "
    "for plates and 0.037 for sheets, and divides Le by 1.25. Our mean kG is recalled",
    check=[12.678, Check(42.627, PLATE)],
    scores={JOINTS: (23.54, 1.059, 0.291)},
)
def cnr_dt200_r1_bond(bc: Array, fc: Array, tf: Array, Et: Array, bf: Array, lf: Array) -> Array:
    kG = np.where(tf >= 1, 0.063, 0.077)
    G = debonding.cnr_width_factor(bf / bc) * kG * np.sqrt(fc * concrete.tensile_strength(fc))
    Le = np.pi * np.sqrt(Et * G / 2) / (8 * G)
    return bf * np.sqrt(2 * Et * G) * debonding.parabolic_length_factor(lf, Le) / 1000


@equation(
    family="guide",
    reference=references.FIB_14,
    description="It is nearly neubauer-rostasy-1997.",
    mark="R",
    mark_note=f"Its form is as printed in {BOND_TABLE}. The limits on kw, and the factor for length, are recalled",
    check=[13.296, Check(39.535, PLATE)],
    scores={JOINTS: (23.82, 1.030, 0.295)},
)
def fib_14_bond(bc: Array, fc: Array, Et: Array, bf: Array, lf: Array) -> Array:
    kw = fib_14_width_factor(bc, bf)
    ft = concrete.tensile_strength(fc)
    Le = debonding.fib_bond_length(Et, ft)
    return 0.64 * kw * bf * np.sqrt(Et * ft) * debonding.parabolic_length_factor(lf, Le) / 1000


@equation(
    family="guide",
    reference=references.TR55,
    description="The design code gives only a characteristic load, which is meant to be conservative.",
    mark="R",
    mark_note="0.5, 0.7 and the tensile strength agree with David Yang's FRP_reliability",
    check=[8.691, Check(23.036, PLATE)],
    scores={JOINTS: (35.37, 1.614, 0.313)},
)
def tr55_bond(bc: Array, fc: Array, Et: Array, bf: Array, lf: Array) -> Array:
    kw = fib_14_width_factor(bc, bf)
    ftk = 0.7 * concrete.tensile_strength(fc)
    Le = debonding.tr55_bond_length(Et, ftk)
    return 0.5 * kw * bf * np.sqrt(Et * ftk) * debonding.parabolic_length_factor(lf, Le) / 1000


@equation(
    reference=Reference("Lu | others", 2005),
    description="The bilinear bond-slip model.",
    mark="P",
    mark_note=f"The print is {BOND_TABLE}, whose broken brackets are repaired from recall",
    check=[11.279, Check(31.548, PLATE)],
    scores={JOINTS: (21.45, 1.188, 0.266)},
)
def lu_2005(bc: Array, fc: Array, Et: Array, bf: Array, lf: Array) -> Array:
    ft = concrete.tensile_from_cube(fc)
    beta_w = debonding.lu_width_factor(bf / bc)
    tau = 1.5 * beta_w * ft
    s0 = 0.0195 * beta_w * ft
    G = 0.308 * beta_w**2 * np.sqrt(ft)
    sf = 2 * G / tau
    l1 = np.sqrt(tau / (s0 * Et))
    l2 = np.sqrt(tau / ((sf - s0) * Et))
    q = np.arcsin(0.99 * np.sqrt(1 - s0 / sf))
    T = l2 * np.tan(q)
    Le = q / l2 + np.log((l1 + T) / (l1 - T)) / (2 * l1)
    return bf * np.sqrt(2 * Et * G) * debonding.sine_length_factor(lf, Le) / 1000


@equation(
    reference=Reference("Seracino | others", 2007),
    description="For a bonded plate, with a failure plane 1 mm into the concrete.",
    mark="R",
    mark_note="The linear reduction for a short joint is the least certain part",
    check=[10.420, Check(39.234, PLATE)],
    scores={JOINTS: (23.18, 1.211, 0.264)},
)
def seracino_2007(fc: Array, Et: Array, bf: Array, lf: Array) -> Array:
    phi = 1 / (bf + 2)
    Lp = bf + 4
    c = 0.802 + 0.078 * phi
    Le = np.pi / 2 * np.sqrt(0.976 * phi**0.526 * Et * bf / (c**2 * fc**0.6 * Lp))
    return 0.85 * phi**0.25 * fc**0.33 * np.sqrt(Lp * Et * bf) * np.minimum(1, lf / Le) / 1000


@equation(
    reference=Reference("Wu | Jiang", 2013),
    mark="R",
    mark_note="eta should make the load largest, and a direct search for it agrees within 0.04%",
    check=[14.471, Check(35.981, PLATE)],
    scores={JOINTS: (25.27, 0.937, 0.264)},
)
def wu_jiang_2013(bc: Array, fc: Array, Et: Array, bf: Array, lf: Array) -> Array:
    m = 1 + 0.222 * fc**0.304
    beta = 0.134 * np.sqrt(Et) / ((m + (1 - m) * bf / bc) * fc**0.082)
    x = np.minimum(lf / beta, 100)  # a longer joint carries no more, and would overflow cosh
    eta = 4.11 * np.exp(-0.3835 * x) - 3.61 * np.exp(-0.4454 * x)
    q = np.sqrt(1 - eta**2)
    return 0.094 * fc**0.026 * Et * bf / beta * eta * q * np.sinh(q * x) / (1 + eta * np.cosh(q * x)) / 1000


@equation(
    reference=Reference("Dai | others", 2005),
    description="For long joints only. The length that we take as long is Chen and Teng's effective length.",
    mark="R",
    mark_note=f"It is as printed in {BOND_TABLE}, which adds 7.4 mm at every width. Our rule for that is recalled",
    validity=["a long joint: lf >= sqrt(Et/sqrt(fc))"],
    check=[15.114, Check(73.711, PLATE)],
    scores={JOINTS: (38.22, 0.826, 0.282)},
)
def dai_2005(fc: Array, Et: Array, bf: Array) -> Array:
    be = np.where(bf >= 100, bf + 7.4, bf)
    G = 0.514 * fc**0.236
    return be * np.sqrt(2 * Et * G) / 1000

"""Axial capacity of a column with FRP bars, with no design reduction. MPa and mm in, kN out."""

import numpy as np

from frpbench import Array, Check, Equations, Meanings, Reference
from frpbench_members.columns.section_analysis import peak_load
from frpbench_members.shared import references
from frpbench_members.shared.concrete import alpha_1

CONCENTRIC = "frp-rc-columns-concentric"
SHORT = "a short column: slenderness <= 22"

MEANINGS: Meanings = {
    "eps_0": "strain of the concrete at its peak stress",
    "eps_cu": "crushing strain of the concrete",
    "eps_max": "largest strain of the concrete",
    "e_0": ("eccentricity, with the initial bow", "mm"),
    "k3": "strength in the column over that of a cylinder",
    "bar_offset": "distance of the bars from the centre, over the depth",
    "straightness": "height over the initial bow",
    "peak_load": ("largest axial force", "N", "N"),
    "alpha_1": "stress of the rectangular block over the concrete strength",
    "f_0": ("peak stress of the concrete", "MPa"),
    "E": ("modulus of the bars", "MPa"),
}
analysis = Equations("column-axial", meanings=MEANINGS)
squash = Equations(
    "column-axial",
    example={"fc": 40, "Ag": 73000, "Af": 1600, "Ef": 55, "ffu": 1300},
    scope="a concentric load: e == 0",
    validity=[SHORT],
)


@analysis(
    description="This project's own mechanics, with Hognestad's parabola for the concrete, textbook constants and an "
    "assumed bar layout. Nothing in it is fitted to tests.",
    title="Section analysis",
    mark="N",
    mark_note="It is our own, tested against the squash load, Euler's load and a separate fibre analysis",
    by_hand=False,
    calibration="It is our own analysis, and nothing in it was fitted to tests.",
    check=Check(1455, {"D": 300, "H": 1500, "e": 50, "fc": 40, "rho": 0.02, "Ef": 50, "ffu": 1500}, within=10),
)
def section_analysis(
    fc: Array,
    Ag: Array,
    Af: Array,
    Ef: Array,
    circular: Array,
    h_bend: Array,
    H: Array,
    e: Array,
    ffu: Array | float = np.inf,
    k3: float = 0.9,
    eps_cu: float = 0.0035,
    bar_offset: float = 0.38,
    straightness: float = 1500.0,
) -> Array:
    eps_0 = 2 * k3 * np.sqrt(fc) / 4700
    eps_max = np.maximum(eps_cu, eps_0)
    e_0 = e + H / straightness
    return peak_load(circular, Ag, Af, h_bend, bar_offset, H, e_0, k3 * fc, eps_0, eps_max, 1000 * Ef, ffu) / 1000


@squash(
    reference=references.CSA_S806_02,
    family="guide",
    description="Ignores the bars.",
    mark="P",
    check=2427.6,
    scores={CONCENTRIC: 13.94},
)
def csa_s806_02(fc: Array, An: Array) -> Array:
    return (0.85 * fc * An) / 1000


@squash(reference=references.CSA_S806_12, family="guide", description="Ignores the bars.", mark="P", check=2256.24)
def csa_s806_12(fc: Array, An: Array) -> Array:
    return (alpha_1(fc) * fc * An) / 1000


@squash(
    reference=references.ACI_440_11_22,
    family="guide",
    mark="C",
    mark_note="The slenderness limit of 22 is that for steel bars. We recall 17 for GFRP",
    description="Counts the bars as concrete.",
    validity=[SHORT, "fibre == 'GFRP'"],
    check=2482.0,
)
def aci_440_11_22(fc: Array, Ag: Array) -> Array:
    return (0.85 * fc * Ag) / 1000


@squash(
    reference=Reference("Mohamed | Afifi | Benmokrane", 2014, "J. Bridge Eng."),
    aliases=["xue-2018"],
    description="From circular columns with GFRP and CFRP bars. Also Xue, Peng, Fang 2018, ACI Struct. J.",
    mark="P",
    check=2603.6,
)
def mohamed_2014(fc: Array, An: Array, Ef: Array, Af: Array) -> Array:
    return (0.85 * fc * An + 0.002 * 1000 * Ef * Af) / 1000


@squash(
    reference=references.AS_3600,
    family="guide",
    aliases=["samani-attard-2012"],
    description="A rule for steel, borrowed for FRP. Also credited to Samani, Attard 2012, Eng. Struct.",
    mark="P",
    check=2647.6,
)
def as_3600(fc: Array, An: Array, Ef: Array, Af: Array) -> Array:
    return (0.85 * fc * An + 0.0025 * 1000 * Ef * Af) / 1000


@squash(
    reference=Reference("Tobbi | Farghaly | Benmokrane", 2014, "ACI Struct. J."),
    description="From square columns.",
    mark="P",
    check=2691.6,
    scores={CONCENTRIC: 7.09},
)
def tobbi_2014(fc: Array, An: Array, Ef: Array, Af: Array) -> Array:
    return (0.85 * fc * An + 0.003 * 1000 * Ef * Af) / 1000


@squash(
    reference=Reference("Maranan | others", 2016, "Eng. Struct."),
    aliases=["mohamed-2014-b"],
    description="From geopolymer concrete with GFRP bars. Also credited, unconfirmed, to Mohamed et al. 2014.",
    mark="P",
    check=2746.4,
)
def maranan_2016(fc: Array, An: Array, Ef: Array, Af: Array) -> Array:
    return (0.90 * fc * An + 0.002 * 1000 * Ef * Af) / 1000


@squash(
    reference=Reference("Hadhood | Mohamed | Benmokrane", 2017),
    mark="P",
    mark_note="The lower bound on a1 is recalled",
    description="From circular columns of high-strength concrete.",
    check=2564.24,
)
def hadhood_2017(fc: Array, An: Array, Ef: Array, Af: Array) -> Array:
    return (alpha_1(fc) * fc * An + 0.0035 * 1000 * Ef * Af) / 1000


@squash(
    reference=Reference("Tobbi | Farghaly | Benmokrane", 2012, "ACI Struct. J."),
    aliases=["afifi-2014-gfrp"],
    description="From square columns with GFRP bars. Also Afifi, Mohamed, Benmokrane 2014, for circular ones.",
    mark="P",
    check=3155.6,
)
def tobbi_2012(fc: Array, An: Array, ffu: Array, Af: Array) -> Array:
    return (0.85 * fc * An + 0.35 * ffu * Af) / 1000


@squash(
    reference=Reference("Afifi | Mohamed | Benmokrane", 2014, "J. Compos. Constr."),
    description="From circular columns with CFRP bars.",
    mark="P",
    check=2947.6,
)
def afifi_2014_cfrp(fc: Array, An: Array, ffu: Array, Af: Array) -> Array:
    return (0.85 * fc * An + 0.25 * ffu * Af) / 1000


@squash(
    reference=Reference("Khan | Sheikh | Hadi", 2016, "J. Compos. Constr."),
    mark="N",
    mark_note="The survey prints the modulus in place of ffu",
    description="From concrete-filled FRP tubes.",
    check=3696.4,
)
def khan_2016(fc: Array, An: Array, ffu: Array, Af: Array) -> Array:
    return (0.85 * fc * An + 0.61 * ffu * Af) / 1000

"""Bond strength of an FRP bar in concrete, with safety factors of 1. MPa and mm in, MPa out."""

import numpy as np

from frpbench import Array, Check, Equations, Meanings, Reference, at_most
from frpbench_members.shared import references
from frpbench_members.shared.concrete import FC_CAP
from frpbench_members.shared.materials import GLASS_BARS

EXAMPLE: dict[str, float | str] = {"fc": 40, "db": 12, "l_db": 5, "c_db": 2.5}
MEANINGS: Meanings = {
    "k3": "factor for the size of the bar",
}
equation = Equations("bar-bond", example=EXAMPLE, mark="R", meanings=MEANINGS)

BARS = "frp-bar-bond"
COVER_CAP = "the cap on the cover"
FROM_LENGTH = "The code's development length, turned into a mean stress."


@equation(
    family="guide",
    reference=references.ACI_440_11_22,
    description=f"{FROM_LENGTH} Its least length of 20 diameters is not applied.",
    mark="C",
    mark_note="The length, with its constants and both caps, agrees with the program typehaus",
    validity=["a bond of at least 20 diameters: l_db >= 20", GLASS_BARS],
    check=11.102,
    scores={BARS: (34.93, 1.219, 0.423)},
)
def aci_440_11_22_bond(fc: Array, l_db: Array, c_centre: Array) -> Array:
    return 0.083 * at_most(np.sqrt(fc), 8.3, FC_CAP) * (85 / l_db + (13.6 + at_most(c_centre, 3.5, COVER_CAP)) / 4)


@equation(
    family="guide",
    reference=references.ACI_440_1R_15,
    description="The mean fit behind the design code's development length, which takes about 0.85 of it.",
    mark="C",
    mark_note="It agrees with one third-party script, and 0.85 of its constants are those of aci-440-11-22-bond. The "
    "cap of 3.5 has a source only for that code",
    check=[13.071, Check(12.992, {"c_db": 2})],
    scores={BARS: (62.74, 0.857, 0.512)},
)
def aci_440_1r_15_bond(fc: Array, l_db: Array, c_centre: Array) -> Array:
    return 0.083 * np.sqrt(fc) * (4 + 0.3 * at_most(c_centre, 3.5, COVER_CAP) + 100 / l_db)


@equation(
    title="Old bond rule for steel, borrowed for FRP",
    description="It is no design code for FRP. Surveys credit it to ACI 440.1R-03, whence its name, but we found no "
    "source for that.",
    mark_note="We recall it as ACI 318's old rule for steel bars. We recall that ACI 440.1R-03 has a development "
    "length of db*ffu/18.5 instead, or 4.6 MPa: about a third of this value",
    calibration="We do not know which tests it was calibrated on.",
    check=10.662,
    scores={BARS: (35.65, 1.268, 0.484)},
)
def aci_440_1r_03_bond(fc: Array, db: Array) -> Array:
    return 20.23 * np.sqrt(fc) / db


@equation(
    family="guide",
    reference=references.CSA_S806_12,
    description=f"{FROM_LENGTH} Its factors for position, density, fibre and surface are taken as 1.",
    mark_note="One third-party script agrees on 1.15*pi and k3, but has no cap of 5 MPa on sqrt(fc). That cap governs "
    "every test of frp-bar-bond: the MAPE is 70.9% with it and 48.8% without, and the mean of measured/predicted "
    "is 4.40 and 2.30",
    check=4.325,
    scores={BARS: (70.93, 4.404, 0.543)},
)
def csa_s806_12_bond(fc: Array, db: Array, c_centre: Array) -> Array:
    k3 = np.where(np.pi * db**2 / 4 <= 300, 0.8, 1)
    return at_most(c_centre, 2.5, COVER_CAP) * at_most(np.sqrt(fc), 5, FC_CAP) / (1.15 * np.pi * k3)


@equation(
    family="guide",
    reference=references.FIB_MC2010,
    description="A yardstick: the peak of the bond-slip law for ribbed steel bars, not for FRP.",
    other_member="a ribbed steel bar",
    mark="C",
    mark_note="It matches the 500 predictions for steel bars in Lenganji Simwanda's database",
    check=15.811,
    scores={BARS: (73.35, 0.763, 0.456)},
)
def fib_mc2010_bond(fc: Array) -> Array:
    return 2.5 * np.sqrt(fc)


@equation(reference=Reference("Okelo | Yuan", 2005), check=7.748, scores={BARS: (38.18, 1.745, 0.484)})
def okelo_yuan_2005(fc: Array, db: Array) -> Array:
    return 14.7 * np.sqrt(fc) / db


@equation(reference=Reference("Lee | others", 2008), check=9.980, scores={BARS: (37.35, 1.403, 0.455)})
def lee_2008(fc: Array) -> Array:
    return 3.3 * fc**0.3


@equation(
    reference=Reference("Quayyum", 2010),
    mark_note="The cap of 3.5 on the cover is ours",
    check=13.788,
    scores={BARS: (72.47, 0.785, 0.501)},
)
def quayyum_2010(fc: Array, l_db: Array, c_db: Array) -> Array:
    return np.sqrt(fc) * (0.03 + 0.14 * at_most(c_db, 3.5, COVER_CAP) + 9 / l_db)

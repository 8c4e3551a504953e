"""Columns that describe stirrups. Zero says that there are none."""

from frpbench import amount, optional
from frpbench_members.shared import materials

RATIO = amount(
    "rho_v",
    "ratio of stirrups",
    "fraction",
    aliases="rho_fv | rho_sv | rho_t | rho_w | rho_fw | rho_sw | stirrup ratio | shear reinforcement ratio | "
    "transverse reinforcement ratio | web reinforcement ratio",
)
AREA = amount("Afv", "area of all legs of a stirrup", "mm2", aliases="Av | Asv | Asw | Afw | stirrup area")
SPACING = amount("s", "spacing of stirrups", "mm", aliases="sv | stirrup spacing | spacing of stirrups")
DIAMETER = amount("d_stirrup", "diameter of stirrups", "mm", aliases="stirrup diameter")
STRENGTH = amount("ffv", "strength of stirrups", "MPa", aliases="fyv | fyt | ffuv | stirrup strength")
ARE_PRESENT = optional(
    "stirrups",
    "presence of stirrups",
    categories={**materials.YES_OR_NO, "yes": [*materials.YES_OR_NO["yes"], "steel", *materials.FIBRES]},
    aliases="stirrup | stirrup type | shear reinforcement | web reinforcement",
)

# The evidence for an assumption that there are none.
ABSENT = [
    (RATIO, "rho_v = 0"),
    (AREA, "Afv = 0"),
    (SPACING, "s = 0"),
    (DIAMETER, "d_stirrup = 0"),
    (STRENGTH, "ffv = 0"),
    (ARE_PRESENT, "stirrups = 'no'"),
]

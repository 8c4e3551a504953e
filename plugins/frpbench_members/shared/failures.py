"""Modes of failure as databases label them."""

from collections.abc import Mapping

from frpbench import Column, optional

SHEAR = (
    "S | SF | shear failure | DT | diagonal tension | diagonal tension failure | SC | shear compression | "
    "shear compression failure | ST | shear tension | shear tension failure | diagonal compression | "
    "diagonal splitting | web crushing | strut crushing | flexure-shear | flexural shear"
)
FLEXURE = "F | FF | flexural | flexural failure | flexure failure | bending | bending failure"
CRUSHING = (
    "C | CC | concrete crushing | crushing of concrete | compression | compression failure | concrete compression | "
    "flexural compression | compression-controlled | over-reinforced"
)
RUPTURE = (
    "R | FR | FRP rupture | rupture of FRP | fibre rupture | fiber rupture | FRP fracture | fracture | bar rupture | "
    "bar fracture | sheet rupture | CFRP rupture | GFRP rupture | BFRP rupture | AFRP rupture"
)
DEBONDING = "D | DB | debond | debonded | FRP debonding | debonding failure | delamination"


def modes(spellings: Mapping[str, str]) -> Column:
    """A problem's column of failure modes, with the spellings of each label. No other label is accepted."""
    aliases = "failure mode | mode of failure | failure type"
    return optional("failure", "mode of failure", categories=spellings, aliases=aliases)

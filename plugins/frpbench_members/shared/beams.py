"""Columns, rules and assumptions that beams and slabs share."""

from dataclasses import replace
from itertools import chain

import numpy as np

from frpbench import Assumption, Column, Estimate, Range, Rule, agree, amount, optional
from frpbench_members.shared import failures, materials

WIDTH = Column("b", "width", "mm", low=20, high=10000, aliases="bw | width | beam width | web width | section width")
EFFECTIVE_DEPTH = Column("d", "effective depth", "mm", low=20, high=5000, aliases="deff | h0 | effective depth")
DEPTH = Column(
    "h",
    "overall depth",
    "mm",
    low=25,
    high=6000,
    aliases="height | beam height | beam depth | section height | section depth | overall depth | total depth",
)
SPAN_RATIO = Column(
    "a_d",
    "shear span over effective depth",
    low=0.1,
    high=30,
    aliases="a/d | av/d | a/h0 | shear span ratio | shear span-to-depth ratio | shear span to depth ratio",
    symbol="a/d",
)
SHEAR_SPAN = optional("a", "shear span", "mm", low=20, high=50000, aliases="shear span")
BAR_AREA = replace(materials.AF, meaning="area of FRP bars in tension")

SHEAR = Column(
    "V",
    "shear force at failure",
    "kN",
    low=0.5,
    high=50000,
    aliases="Vexp | Vu | Vtest | Vmax | Vu,exp | shear strength | shear capacity | ultimate shear",
)
MOMENT = Column(
    "M",
    "moment at failure",
    "kNm",
    low=0.05,
    high=100000,
    aliases="Mexp | Mu | Mtest | Mmax | Mu,exp | Mn,exp | moment | ultimate moment | failure moment | "
    "moment capacity | bending moment | flexural capacity | flexural strength",
)

SPAN_RATIO_FROM_SPAN = Estimate("a_d", "a/d.", lambda a, d: a / d, exact=True)
RATIO_FROM_AREA = Estimate("rho", "Af/(b*d).", lambda Af, b, d: Af / (b * d), exact=True)

SPANS_AGREE = Rule("a_d must be within 25% of a/d", lambda a_d, a, d: agree(a_d, a / d, 0.25))
BARS_AGREE = Rule("rho must be within 25% of Af/(b*d)", lambda rho, Af, b, d: agree(rho, Af / (b * d), 0.25))
BARS_LIE_INSIDE = Rule("d must be less than the overall depth h", lambda d, h: d < h)
SHEAR_IN_KN = Rule("V must be in kN: it is over fc*b*d", lambda V, fc, b, d: fc * b * d >= 1000 * V)

STIRRUPS_CROSS_THE_CRACK = Rule("s is over d, so a crack can pass between the stirrups", lambda s, d: s <= d)

# A deep beam carries its load to the support by arching.
SLENDER_OR_DEEP = [Range("slender beams: a_d >= 2.5"), Range("deep beams: a_d < 2.5")]

RECTANGULAR = Assumption(
    "A rectangular section.",
    [
        (materials.SHAPE, "shape = 'rectangular'"),
        (amount("h_flange", "thickness of a flange", "mm", aliases="hf | flange thickness"), "h_flange = 0"),
    ],
)
NO_STEEL = Assumption("Every bar in tension is of FRP.", [(materials.STEEL_AREA, '"As" = 0')])
_AXIAL_LOAD = amount(
    "axial_load",
    "axial load or prestressing force",
    "kN",
    low=-np.inf,
    aliases="axial force | prestress | prestressing force",
)
NO_AXIAL_LOAD = Assumption("No axial load or prestress.", [(_AXIAL_LOAD, "axial_load = 0")])


def fails_in_shear(instead: str, also: str = "") -> Assumption:
    """`also` holds the member's own ways to fail in shear, such as the rupture of a stirrup."""
    modes = failures.modes({"shear": f"{failures.SHEAR} | {also}", "flexure": failures.FLEXURE})
    return Assumption("Failure in shear.", [(modes, "failure = 'shear'")], instead)


def unstrengthened(instead: str) -> Assumption:
    thickness = amount("t_sheet", "thickness of bonded FRP", "mm", aliases="tfrp | FRP thickness | sheet thickness")
    return Assumption("No FRP is bonded to the outside.", [(thickness, "t_sheet = 0")], instead)


def steel_main_bars(instead: str) -> Assumption:
    material = optional(
        "main_bars",
        "material of the main bars",
        categories={
            "steel": "S | steel bar | steel bars | steel rebar | mild steel | deformed steel | plain steel | "
            "high-yield steel | deformed | deformed bars | ribbed | plain | smooth",
            "FRP": ["FRP bar", "FRP bars", *materials.FIBRES, *chain(*materials.FIBRES.values())],
        },
        aliases="bar type | bar material | main bar type | longitudinal bar type",
    )
    modulus = optional("Es", "modulus of the main bars", "GPa", aliases="steel modulus")
    # No model reads Es, and steel's modulus is as plain in MPa as in GPa.
    evidence = [
        (material, "main_bars = 'steel'"),
        (modulus, "(Es BETWEEN 150 AND 250 OR Es BETWEEN 150000 AND 250000)"),
    ]
    return Assumption("The main bars are of steel, with a modulus near 200 GPa.", evidence, instead)

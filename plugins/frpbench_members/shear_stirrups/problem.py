"""The problem of a rectangular beam with FRP bars and FRP stirrups, failing in shear."""

from dataclasses import replace
from itertools import chain

import numpy as np

from frpbench import Assumption, Column, Estimate, Feature, Problem, Rule, agree, optional, spelt
from frpbench_members.shared import beams, materials, statics, stirrups
from frpbench_members.shared.concrete import BRITTLENESS
from frpbench_members.shared.sections import CRACKED_SECTION
from frpbench_members.shear_stirrups.equations import EXAMPLE, equation

RHO_V = replace(
    stirrups.RATIO,
    meaning="area of a stirrup over b times the spacing",
    low=0.00005,
    high=0.04,
    low_allowed=False,
    required=True,
)
AFV = replace(stirrups.AREA, high=1e4)
COLUMNS = [
    beams.WIDTH,
    beams.EFFECTIVE_DEPTH,
    beams.SPAN_RATIO,
    beams.SHEAR_SPAN,
    materials.FC,
    materials.RHO.also_spelt("rho_w"),
    replace(beams.BAR_AREA, required=False),
    replace(materials.EF, meaning="modulus of the main bars").also_spelt("Efl | El | bar modulus"),
    replace(materials.FFU, meaning="tensile strength of the main bars").also_spelt("fful | ful | bar strength"),
    replace(materials.FIBRE, meaning="fibre of the main bars").also_spelt("bar type | longitudinal bar type"),
    RHO_V,
    AFV,
    replace(stirrups.SPACING, low=5, high=3000, low_allowed=False),
    Column(
        "Ev",
        "modulus of the stirrups",
        "GPa",
        low=5,
        high=1000,
        aliases="Efv | Efw | Ew | Eft | stirrup modulus | modulus of stirrups | stirrup elastic modulus",
    ),
    Column(
        "ffv",
        "tensile strength of the stirrups' straight bar",
        "MPa",
        low=50,
        high=10000,
        aliases="ffuv | ffuw | ffw | fuv | fuw | ffut | fyv | stirrup strength | stirrup tensile strength | "
        "strength of stirrups",
    ),
]

STIRRUP_MATERIAL = replace(
    stirrups.ARE_PRESENT,
    meaning="kind of stirrups",
    categories={
        "FRP": [
            *spelt("yes | FRP stirrups | CFRP stirrups | GFRP stirrups | AFRP stirrups | BFRP stirrups"),
            *materials.YES_OR_NO["yes"],
            *materials.FIBRES,
            *chain(*materials.FIBRES.values()),
        ],
        "steel": "S | steel stirrups",
        "no": materials.YES_OR_NO["no"],
    },
).also_spelt("stirrup material")
STIRRUP_ANGLE = optional("alpha", "angle of the stirrups, in degrees", aliases="stirrup angle | stirrup inclination")

PROBLEM = Problem(
    "beam-shear-stirrups",
    "Shear strength of a concrete beam with FRP bars and FRP stirrups",
    beams.SHEAR,
    COLUMNS,
    inputs="b | d | a_d | fc | rho | Ef | rho_v | Ev | ffv",
    derived=CRACKED_SECTION,
    estimates=[
        beams.SPAN_RATIO_FROM_SPAN,
        beams.RATIO_FROM_AREA,
        Estimate("rho_v", "Afv/(b*s).", lambda Afv, b, s: Afv / (b * s), exact=True),
    ],
    rules=[
        beams.SPANS_AGREE,
        beams.BARS_AGREE,
        Rule("rho_v must be within 25% of Afv/(b*s)", lambda rho_v, Afv, b, s: agree(rho_v, Afv / (b * s), 0.25)),
        materials.NOT_STEEL,
        Rule(
            "Ev near 200 GPa with ffv under 800 MPa is a steel stirrup, not FRP",
            lambda Ev, ffv: materials.is_not_steel(Ev, ffv),
        ),
        beams.SHEAR_IN_KN,
    ],
    doubts=[
        materials.STIFF_GLASS,
        Rule(
            "the stirrups break at a strain under 0.8%: ffv may be the strength at the bend",
            lambda ffv, Ev: ffv >= 0.008 * 1000 * Ev,
        ),
        beams.STIRRUPS_CROSS_THE_CRACK,
    ],
    statics=statics.BEAM_IN_SHEAR,
    assumptions=[
        Assumption(
            "The beam has stirrups.",
            [(stirrups.RATIO, "rho_v <> 0"), (AFV, "Afv <> 0"), (STIRRUP_MATERIAL, "stirrups IN ('FRP', 'steel')")],
            instead="beam-shear",
        ),
        Assumption(
            "The stirrups are upright and of FRP.",
            [(STIRRUP_MATERIAL, "stirrups IN ('FRP', 'no')"), (STIRRUP_ANGLE, "alpha = 90")],
        ),
        beams.fails_in_shear(instead="beam-flexure", also="SR | stirrup rupture | shear rupture | rupture of stirrups"),
        beams.RECTANGULAR,
        beams.NO_STEEL,
        beams.NO_AXIAL_LOAD,
        beams.unstrengthened(instead="strengthened-shear"),
    ],
    not_covered="bending | slip of the bars",
    stronger_with="b | d | fc | rho | Ef | rho_v | Ev | ffv",
    priors=equation.named(
        "csa-s806-12-stirrups | aci-440-1r-15-stirrups | aci-440-11-22-stirrups | jsce-1997-stirrups | "
        "bise-1999-stirrups | fib-40-stirrups | nehdi-2007"
    ),
    # The one design code here with arch action, and with a crack whose angle follows the bars' strain.
    reference=equation["csa-s806-12-stirrups"],
    kinds=beams.SLENDER_OR_DEEP,
    features=[
        Feature("shear span ratio", lambda a_d: a_d, trend=-1),
        Feature("neutral axis depth ratio", lambda k: k, trend=1),
        Feature("size, d over 300 mm", lambda d: d / 300, trend=-1),
        Feature("stirrups' stiffness over fc", lambda rho_v, Ev, fc: rho_v * 1000 * Ev / fc, trend=1),
        Feature("stirrups' strength over fc", lambda rho_v, ffv, fc: rho_v * ffv / fc, trend=1),
        Feature("width over depth", lambda b, d: b / d),
        BRITTLENESS,
    ],
    scale=lambda b, d, fc: b * d * np.sqrt(fc) / 1000,
    examples=[{**EXAMPLE, "ffu": 1000, "fibre": "GFRP", "V": 85}],
)

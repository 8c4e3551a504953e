"""The problem of a rectangular beam with FRP bars and no stirrups, failing in shear."""

from dataclasses import replace

import numpy as np

from frpbench import Assumption, Feature, Problem
from frpbench_members.shared import beams, materials, statics, stirrups
from frpbench_members.shared.concrete import BRITTLENESS
from frpbench_members.shared.sections import CRACKED_SECTION
from frpbench_members.shear.equations import equation

COLUMNS = [
    beams.WIDTH,
    beams.EFFECTIVE_DEPTH,
    beams.SPAN_RATIO,
    beams.SHEAR_SPAN,
    materials.FC,
    # ACI writes rho_w for the bars in tension and Eurocode 2 for stirrups, so both list it.
    materials.RHO.also_spelt("rho_w"),
    replace(beams.BAR_AREA, required=False),
    materials.EF,
    materials.FFU,
    materials.EPS_FU,
    materials.FIBRE.also_spelt("bar type"),
]

PROBLEM = Problem(
    "beam-shear",
    "Shear strength of a concrete beam with FRP bars and no stirrups",
    beams.SHEAR.also_spelt("Vc,exp"),
    COLUMNS,
    inputs=["b", "d", "a_d", "fc", "rho", "Ef", "ffu", "fibre"],
    derived=CRACKED_SECTION,
    estimates=[beams.SPAN_RATIO_FROM_SPAN, beams.RATIO_FROM_AREA, materials.STRENGTH_FROM_STRAIN],
    rules=[beams.SPANS_AGREE, beams.BARS_AGREE, materials.STRAIN_AGREES, materials.NOT_STEEL, beams.SHEAR_IN_KN],
    doubts=[materials.STIFF_GLASS],
    statics=statics.BEAM_IN_SHEAR,
    assumptions=[
        Assumption("No stirrups.", stirrups.ABSENT, instead="beam-shear-stirrups"),
        beams.fails_in_shear(instead="beam-flexure"),
        beams.RECTANGULAR,
        beams.NO_STEEL,
        beams.NO_AXIAL_LOAD,
        beams.unstrengthened(instead="strengthened-shear"),
    ],
    not_covered="bending | slip of the bars",
    stronger_with="b | d | fc | rho | Ef",
    priors=equation.named("csa-s806-12-shear | aci-440-1r-15 | aci-440-11-22-shear | jsce-1997 | bise-1999"),
    kinds=beams.SLENDER_OR_DEEP,
    features=[
        Feature("shear span ratio", lambda a_d: a_d, trend=-1),
        Feature("neutral axis depth ratio", lambda k: k, trend=1),
        Feature("size, d over 300 mm", lambda d: d / 300, trend=-1),
        BRITTLENESS,
        Feature("width over depth", lambda b, d: b / d),
        Feature("bar strength over fc", lambda rho, ffu, fc: rho * ffu / fc),
    ],
    scale=lambda b, d, fc: b * d * np.sqrt(fc) / 1000,
    examples=[{"b": 200, "d": 300, "a_d": 3, "fc": 40, "rho": 0.01, "Ef": 50, "ffu": 900, "fibre": "GFRP", "V": 50}],
)

"""The problem of a rectangular beam with FRP bars, failing in bending by crushing or by rupture of the bars."""

from dataclasses import replace

import numpy as np

from frpbench import Assumption, Estimate, Feature, Problem, Rule, agree, optional
from frpbench_members.flexure.equations import EXAMPLE, equation
from frpbench_members.shared import beams, failures, materials, statics
from frpbench_members.shared.concrete import BRITTLENESS

COLUMNS = [
    beams.WIDTH,
    replace(beams.EFFECTIVE_DEPTH, meaning="depth to the centroid of the bars in tension"),
    materials.FC,
    beams.BAR_AREA,
    replace(materials.RHO, required=False),
    optional("n_bars", "number of bars in tension", high=200, aliases="nb | number of bars | no. of bars"),
    replace(materials.BAR_DIAMETER, required=False),
    materials.EF.also_spelt("bar modulus"),
    replace(materials.FFU, required=True).also_spelt("bar strength"),
    materials.EPS_FU,
    materials.FIBRE.also_spelt("bar type"),
]

FAILURE = failures.modes(
    {
        "flexure": f"{failures.FLEXURE} | B | balanced | balanced failure",
        "crushing": failures.CRUSHING,
        "rupture": f"{failures.RUPTURE} | T | tension | tension failure | flexural tension | tension-controlled | "
        "under-reinforced",
        "shear": failures.SHEAR,
    }
)

PROBLEM = Problem(
    "beam-flexure",
    "Bending strength of a concrete beam with FRP bars",
    beams.MOMENT,
    COLUMNS,
    inputs="b | d | fc | Af | Ef | ffu",
    estimates=[
        Estimate("Af", "rho*b*d.", lambda rho, b, d: rho * b * d, exact=True),
        Estimate("Af", "n_bars*pi*db^2/4.", lambda n_bars, db: n_bars * np.pi * db**2 / 4, exact=True),
        materials.STRENGTH_FROM_STRAIN,
    ],
    rules=[
        Rule("Af must be in mm2: it is under 0.04% of b*d", lambda Af, b, d: Af >= 0.0004 * b * d),
        Rule("Af must be at most 10% of b*d", lambda Af, b, d: Af <= 0.1 * b * d),
        beams.BARS_AGREE,
        Rule(
            "Af, or rho*b*d, must be within 25% of the area of n_bars bars of diameter db",
            lambda Af, n_bars, db: agree(Af, n_bars * np.pi * db**2 / 4, 0.25),
        ),
        materials.STRAIN_AGREES,
        materials.NOT_STEEL,
        Rule("M must be in kNm: it is over fc*b*d^2", lambda M, fc, b, d: fc * b * d**2 >= 1e6 * M),
    ],
    doubts=[materials.STIFF_GLASS],
    statics=[
        Rule(
            "M is over 1.25*Af*ffu*d, more than the bars can carry, even if ffu is a guaranteed value",
            lambda M, Af, ffu, d: statics.OVER_GUARANTEED * Af * ffu * d >= 1e6 * M,
        ),
        Rule(
            "M is over 0.6*fc*b*d^2, more than the concrete can carry: it may be a load",
            lambda M, b, d, fc: statics.crushing_moment(b, d, fc) >= 1e6 * M,
        ),
        Rule(
            "M is too small to crack a plain concrete beam",
            lambda M, b, d, fc: statics.cracking_moment(b, d, fc) <= 1e6 * M,
        ),
    ],
    assumptions=[
        Assumption(
            "Failure in bending, by crushing of the concrete or rupture of the bars.",
            [(FAILURE, "failure IN ('flexure', 'crushing', 'rupture')")],
            instead="beam-shear",
        ),
        beams.RECTANGULAR,
        beams.NO_STEEL,
        beams.NO_AXIAL_LOAD,
        beams.unstrengthened(instead="strengthened-flexure"),
        Assumption("Bars in compression add nothing."),
    ],
    not_covered="shear | slip of the bars | creep rupture",
    design_checks=[
        Rule("this moment is over Af*ffu*d, which breaks the bars first", lambda M, Af, ffu, d: Af * ffu * d >= 1e6 * M)
    ],
    stronger_with="b | d | fc | Af | ffu",
    priors=equation.named(
        "aci-440-11-22-flexure | csa-s806-12-flexure | jsce-1997-flexure | fib-40-flexure | bmcs-bilinear"
    ),
    # The one design code here whose rules for crushing and for rupture are both its own.
    reference=equation["aci-440-11-22-flexure"],
    features=[
        Feature("bars' stiffness over fc*b*d", lambda Af, Ef, fc, b, d: Af * 1000 * Ef / (fc * b * d), trend=1),
        Feature("bars' strength over fc*b*d", lambda Af, ffu, fc, b, d: Af * ffu / (fc * b * d), trend=1),
        Feature("rupture strain", lambda ffu, Ef: ffu / (1000 * Ef)),
        Feature("size, d over 300 mm", lambda d: d / 300),
        Feature("width over depth", lambda b, d: b / d),
        BRITTLENESS,
    ],
    scale=lambda fc, b, d: fc * b * d**2 / 1e6,
    examples=[{**EXAMPLE, "fibre": "GFRP", "M": 110}, {**EXAMPLE, "Af": 150, "fibre": "GFRP", "M": 38}],
)

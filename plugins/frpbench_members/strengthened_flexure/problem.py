"""The problem of a steel-reinforced beam with FRP on its soffit, which debonds from an intermediate crack."""

from dataclasses import replace

import numpy as np

from frpbench import Array, Assumption, Column, Derived, Estimate, Feature, Problem, Rule, agree, amount, optional
from frpbench_members.shared import beams, failures, laminate, materials, statics
from frpbench_members.shared.concrete import BRITTLENESS
from frpbench_members.shared.debonding import effective_length
from frpbench_members.strengthened_flexure.equations import EXAMPLE, Es, equation

COLUMNS = [
    beams.WIDTH.also_spelt("bc"),
    beams.DEPTH,
    beams.EFFECTIVE_DEPTH.also_spelt("ds"),
    materials.FC,
    Column(
        "As",
        "area of steel in tension",
        "mm2",
        low_allowed=True,
        high=1e6,
        aliases="As1 | Ast | Asl | steel area | tension steel area | area of tension steel | tensile steel area",
    ),
    amount(
        "rho_s",
        "ratio of steel in tension, As/(b*d)",
        "fraction",
        high=0.1,
        aliases="rho | rho_l | rho_st | steel ratio | reinforcement ratio | tension steel ratio",
    ),
    Column(
        "fy",
        "yield strength of the steel in tension",
        "MPa",
        low=100,
        high=2000,
        aliases="fy1 | fsy | fys | yield strength | yield stress | steel yield strength | yield strength of steel",
    ),
    amount(
        "As2",
        "area of steel in compression",
        "mm2",
        high=1e6,
        aliases="As' | Asc | As_comp | compression steel area | area of compression steel | top steel area",
    ),
    amount(
        "rho_s2",
        "ratio of steel in compression, As2/(b*d)",
        "fraction",
        high=0.1,
        aliases="rho' | rho_s' | rho2 | rho_sc | compression steel ratio | compression reinforcement ratio",
    ),
    amount(
        "d2",
        "depth of the steel in compression",
        "mm",
        high=1000,
        aliases="d' | dsc | d_comp | compression steel depth",
    ),
    amount(
        "fy2",
        "yield strength of the steel in compression",
        "MPa",
        high=2000,
        aliases="fy' | fyc | fy_comp | compression steel yield strength",
    ),
    laminate.MODULUS,
    replace(materials.FFU, required=True),
    materials.EPS_FU,
    laminate.THICKNESS,
    laminate.WIDTH,
    optional("Af", "area of the FRP's section", "mm2", low=0.5, high=1e5, aliases="Afrp | Ap | FRP area"),
    materials.PLIES,
    materials.T_PLY,
    materials.FIBRE,
    replace(beams.SHEAR_SPAN, required=True).also_spelt("av | Ls"),
    replace(beams.SPAN_RATIO, required=False, high=60),
    amount(
        "a_end",
        "distance from the support to the FRP's end",
        "mm",
        high=20000,
        aliases="Lup | Lend | plate end distance | cut-off distance | unplated length | curtailment length",
    ),
    optional(
        "anchored",
        "whether the FRP's ends are anchored, as by U-wraps",
        categories={
            "no": [*materials.YES_OR_NO["no"], "unanchored", "not anchored"],
            "yes": [*materials.YES_OR_NO["yes"], "anchored"],
        },
        aliases="anchored ends | ends anchored | end anchorage",
    ),
]

FAILURE = failures.modes(
    {
        "debonding": f"{failures.DEBONDING} | IC | ICD | IC debonding | intermediate crack debonding | "
        "intermediate crack-induced debonding | intermediate debonding | mid-span debonding",
        "flexure": f"{failures.FLEXURE} | crushing | {failures.CRUSHING} | rupture | {failures.RUPTURE}",
        "shear": failures.SHEAR,
        "plate-end": "PE | PED | plate end debonding | end debonding | end peeling | CCS | cover separation | "
        "concrete cover separation | cover delamination",
    }
)
BARE_MARGIN = 0.85  # for bars that lie higher, or yield sooner, than reported


def bare_moment(As: Array, fy: Array, b: Array, d: Array, fc: Array) -> Array:
    """In N mm, by a rectangular stress block. With a block deeper than 0.35*d, the steel may not yield."""
    block = np.minimum(As * fy / (0.85 * fc * b), 0.35 * d)
    return 0.85 * fc * b * block * (d - block / 2)


def ends_hold(M: Array, a: Array, b: Array, d: Array, fc: Array, anchored: Array | str = "no") -> Array:
    """ACI 440.2R's rule, as recalled. Under point loads the shear is M/a all along the shear span."""
    Vc = 0.17 * np.sqrt(fc) * b * d
    return (anchored == "yes") | (1e6 * M / a <= 0.67 * Vc)


PROBLEM = Problem(
    "strengthened-flexure",
    "Moment at which FRP bonded to a beam's soffit debonds from an intermediate crack",
    replace(beams.MOMENT, meaning="moment at debonding").also_spelt("Mdb | debonding moment"),
    COLUMNS,
    inputs="b | h | d | fc | As | fy | As2 | Ef | tf | bf | ffu | a",
    derived=[
        laminate.STIFFNESS,
        Derived("Ld", "bonded length from the load to the FRP's end", "mm", lambda a, a_end: a - a_end),
    ],
    estimates=[
        Estimate("As", "rho_s*b*d.", lambda rho_s, b, d: rho_s * b * d, exact=True),
        Estimate("As2", "rho_s2*b*d.", lambda rho_s2, b, d: rho_s2 * b * d, exact=True),
        Estimate("a", "a_d*d.", lambda a_d, d: a_d * d, exact=True),
        laminate.THICKNESS_FROM_PLIES,
        Estimate("tf", "Af/bf.", lambda Af, bf: Af / bf, exact=True),
        materials.STRENGTH_FROM_STRAIN,
        Estimate("As2", "0: with no area given, no steel is taken to be in compression.", lambda b: 0 * b),
        Estimate("d2", "h - d: the cover is taken to be the same at top and bottom.", lambda h, d: h - d),
        Estimate("fy2", "fy: all the steel is taken to be alike.", lambda fy: fy),
        Estimate("a_end", "0: the FRP is taken to reach the support.", lambda a: 0 * a),
    ],
    rules=[
        beams.BARS_LIE_INSIDE,
        Rule("the FRP must be no wider than the beam", lambda bf, b: bf <= b),
        Rule("the FRP must end within the shear span: a_end must be less than a", lambda a_end, a: a_end < a),
        Rule("a_end must be 0, or at least 1 mm", lambda a_end: (a_end == 0) | (a_end >= 1)),
        Rule("d2 is measured from the compression face, and must be less than d", lambda d2, d: d2 < d),
        Rule("with steel in compression, d2 must be over 2 mm", lambda d2, As2: (As2 == 0) | (d2 > 2)),
        Rule("with steel in compression, fy2 must be over 100 MPa", lambda fy2, As2: (As2 == 0) | (fy2 > 100)),
        Rule("As must be in mm2: it is under 0.05% of b*d", lambda As, b, d: (As == 0) | (As >= 0.0005 * b * d)),
        Rule("As must be at most 10% of b*d", lambda As, b, d: As <= 0.1 * b * d),
        Rule("rho_s must be within 25% of As/(b*d)", lambda rho_s, As, b, d: agree(rho_s, As / (b * d), 0.25)),
        Rule("rho_s2 must be within 25% of As2/(b*d)", lambda rho_s2, As2, b, d: agree(rho_s2, As2 / (b * d), 0.25)),
        Rule("Af must be within 25% of bf*tf", lambda Af, bf, tf: agree(Af, bf * tf, 0.25)),
        beams.SPANS_AGREE,
        *laminate.PLIES_AGREE,
        materials.STRAIN_AGREES,
        Rule("M must be in kNm: it is over fc*b*h^2", lambda M, fc, b, h: fc * b * h**2 >= 1e6 * M),
    ],
    doubts=[laminate.THIN_PLIES],
    statics=[
        # Steel hardens after it yields by about as much as FRP exceeds its guaranteed strength.
        Rule(
            "M is over 1.25*(As*fy*d + bf*tf*ffu*h), more than the steel and FRP can carry: it may be a load",
            lambda M, As, fy, d, bf, tf, ffu, h: statics.OVER_GUARANTEED * (As * fy * d + bf * tf * ffu * h) >= 1e6 * M,
        ),
        Rule(
            "M is under 0.85 of the bare beam's moment, less than the steel alone carries: it may be the FRP's share",
            lambda M, As, fy, b, d, fc: BARE_MARGIN * bare_moment(As, fy, b, d, fc) <= 1e6 * M,
        ),
    ],
    assumptions=[
        beams.RECTANGULAR,
        beams.steel_main_bars(instead="beam-flexure"),
        Assumption("The FRP lies on the soffit, at depth h, and not in a groove.", [laminate.NO_GROOVE]),
        beams.NO_AXIAL_LOAD,
        Assumption(
            "The beam carried no load when the FRP was bonded, and the FRP was not stretched.",
            [
                (amount("preload", "load at bonding", "kN", aliases="pre-load | sustained load"), "preload = 0"),
                (
                    amount("eps_0", "strain at bonding", "fraction", aliases="eps_bi | initial strain | prestrain"),
                    "eps_0 = 0",
                ),
            ],
        ),
        Assumption(
            "No failure in shear.",
            [(FAILURE, "failure IN ('debonding', 'flexure', 'plate-end')")],
            instead="strengthened-shear",
        ),
        Assumption(
            "No failure at the FRP's end, by peeling or by loss of the cover.",
            [(FAILURE, "failure IN ('debonding', 'flexure', 'shear')")],
        ),
    ],
    not_covered="shear | debonding at the FRP's ends | cover separation",
    design_checks=[
        Rule(
            "the FRP's ends may peel off first: the shear there, M/a, is over 0.67*Vc "
            "(ACI 440.2R's rule, as recalled). Anchor them, and give anchored=yes",
            ends_hold,
        )
    ],
    stronger_with="fc | As | fy | ffu",
    priors=[
        equation["fib-mc2010-flexure"],
        # Hybrids estimate the mean, so they start from ACI's moment before its reduction.
        replace(equation["aci-440-2r-17-flexure"], params={"psi_f": 1}),
        *equation.named("gb-50608-flexure | tr55-flexure | cnr-dt-200-flexure | lu-2007 | said-wu-2008 | teng-2003-ic"),
    ],
    # It allows for the fracture energy, the FRP's width and its bonded length.
    reference=equation["fib-mc2010-flexure"],
    features=[
        Feature("steel's yield force over fc*b*d", lambda As, fy, fc, b, d: As * fy / (fc * b * d), trend=1),
        Feature("FRP's stiffness over fc*b*d", lambda Et, bf, fc, b, d: Et * bf / (fc * b * d), trend=1),
        Feature("compression steel's stiffness over fc*b*d", lambda As2, fc, b, d: Es * As2 / (fc * b * d)),
        Feature("debonding strain", lambda fc, Et: np.sqrt(np.sqrt(fc) / Et)),
        Feature("rupture strain", lambda ffu, Ef: ffu / (1000 * Ef)),
        Feature("bonded over effective length", lambda Ld, Et, fc: Ld / effective_length(Et, fc)),
        Feature("width ratio", lambda bf, b: bf / b),
        Feature("shear span ratio", lambda a, d: a / d),
        Feature("overall over effective depth", lambda h, d: h / d, trend=1),
        BRITTLENESS,
    ],
    scale=lambda fc, b, d: fc * b * d**2 / 1e6,
    examples=[
        {**EXAMPLE, "fibre": "CFRP", "M": 75},
        {**EXAMPLE, "As2": 0, "d2": 0, "fy2": 0, "Ef": 165, "ffu": 2800, "tf": 1.2, "bf": 100, "M": 80},
    ],
)

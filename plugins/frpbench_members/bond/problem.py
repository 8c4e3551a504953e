"""The problem of an FRP sheet or plate bonded to a concrete prism and pulled along its length."""

import numpy as np

from frpbench import Assumption, Column, Feature, Problem, Rule, amount
from frpbench_members.bond.equations import equation
from frpbench_members.shared import failures, laminate, materials, statics
from frpbench_members.shared.concrete import BRITTLENESS, concrete_modulus
from frpbench_members.shared.debonding import effective_length

COLUMNS = [
    Column(
        "bc",
        "width of the concrete",
        "mm",
        low=20,
        high=5000,
        aliases="concrete width | prism width | block width | width of concrete | substrate width",
    ),
    materials.FC,
    laminate.MODULUS,
    laminate.THICKNESS,
    laminate.WIDTH,
    Column(
        "lf",
        "bonded length",
        "mm",
        low=5,
        high=10000,
        aliases="L | Lb | Lfrp | bond length | bonded length | FRP length | anchorage length",
    ),
    materials.PLIES,
    materials.T_PLY,
    materials.FFU,
    materials.FIBRE,
]

FAILURE = failures.modes(
    {
        "debonding": f"{failures.DEBONDING} | concrete debonding | debonding in concrete | concrete failure | "
        "concrete fracture | concrete shearing | cohesive | cohesive failure | adhesive | adhesive failure | "
        "interface | interfacial | interfacial debonding | bond failure",
        "rupture": failures.RUPTURE,
    }
)

PROBLEM = Problem(
    "sheet-bond",
    "Debonding load of an FRP sheet or plate on concrete, in a shear test",
    Column(
        "Pu",
        "debonding load of one sheet",
        "kN",
        low=0.1,
        high=2000,
        aliases="P | Pexp | Pmax | Ptest | Pu,exp | Fmax | debonding load | ultimate load | failure load | "
        "peak load | maximum load | bond strength | bond capacity",
    ),
    COLUMNS,
    inputs=["bc", "fc", "Ef", "tf", "bf", "lf", "ffu", "fibre"],
    derived=[laminate.STIFFNESS],
    estimates=[laminate.THICKNESS_FROM_PLIES],
    rules=[
        Rule("the FRP must be no wider than the concrete", lambda bf, bc: bf <= bc),
        *laminate.PLIES_AGREE,
        Rule("Pu must be in kN: it would strain the FRP by over 15%", lambda Pu, Ef, tf, bf: Pu <= 0.15 * Ef * tf * bf),
    ],
    doubts=[
        laminate.THIN_PLIES,
        Rule("the load strains the FRP by over 2%, near its rupture", lambda Pu, Ef, tf, bf: Pu <= 0.02 * Ef * tf * bf),
    ],
    statics=[
        Rule(
            "the load is over 1.25*ffu*tf*bf, which breaks the FRP, even if ffu is a guaranteed value",
            lambda Pu, ffu, tf, bf: 1000 * Pu <= statics.OVER_GUARANTEED * ffu * tf * bf,
        ),
        Rule(
            "the mean bond stress is over 0.6*fc, more shear than concrete can carry",
            lambda Pu, bf, lf, fc: 1000 * Pu <= statics.STRONGER_CONCRETE * fc / 2 * bf * lf,
        ),
    ],
    assumptions=[
        laminate.ON_THE_SURFACE,
        Assumption(
            "A sheet or plate, not a bar.",
            [(amount("d_bar", "diameter of a bar", "mm", aliases="db | bar diameter"), "d_bar = 0")],
            instead="bar-bond",
        ),
        Assumption(
            "A static pull in the plane of the bond. In a double-lap test, Pu is the load on one sheet.",
            [(amount("angle", "peel angle in degrees", low=-180, aliases="peel angle | load angle"), "angle = 0")],
        ),
        Assumption("Failure by debonding.", [(FAILURE, "failure = 'debonding'")]),
        Assumption("An unaged joint.", [materials.NO_CYCLES]),
    ],
    not_covered="rupture of the FRP | peeling | ageing and fatigue",
    design_checks=[
        Rule(
            "this load is over ffu*tf*bf, which breaks the FRP first",
            lambda Pu, ffu, tf, bf: 1000 * Pu <= ffu * tf * bf,
        )
    ],
    stronger_with="fc | Ef | tf | bf | lf",
    priors=equation.named("chen-teng-2001 | maeda-1997 | khalifa-1998 | neubauer-rostasy-1997"),
    features=[
        Feature("bonded over effective length", lambda lf, Et, fc: lf / effective_length(Et, fc), trend=1),
        Feature("width ratio", lambda bf, bc: bf / bc, trend=-1),
        Feature("effective length over width", lambda Et, fc, bf: effective_length(Et, fc) / bf),
        Feature("modular ratio", lambda Ef, fc: 1000 * Ef / concrete_modulus(fc)),
        BRITTLENESS,
    ],
    # Fracture mechanics gives bf*sqrt(2*Gf*Et) for a long joint, and the fracture energy Gf grows as sqrt(fc).
    scale=lambda bf, Et, fc: bf * np.sqrt(Et * np.sqrt(fc)) / 1000,
    examples=[{"bc": 150, "fc": 35, "Ef": 230, "tf": 0.167, "bf": 50, "lf": 150, "ffu": 3450, "Pu": 12}],
)

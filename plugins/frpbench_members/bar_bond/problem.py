"""The problem of one straight FRP bar, pulled out of concrete."""

import numpy as np

from frpbench import Assumption, Column, Derived, Estimate, Feature, Problem, Rule, agree, amount, optional
from frpbench_members.bar_bond.equations import EXAMPLE, equation
from frpbench_members.shared import failures, materials, statics
from frpbench_members.shared.concrete import BRITTLENESS, concrete_modulus

AMPLE_COVER = 3.5  # diameters: with more, a bar pulls out before the concrete splits
STRONG_BAR = 2400.0  # MPa: the guaranteed strength of a strong carbon bar

COLUMNS = [
    materials.FC,
    materials.BAR_DIAMETER.also_spelt("d | df | phi | Ø | diameter | nominal diameter"),
    Column(
        "l_db",
        "bonded length over the bar's diameter",
        low=0.5,
        high=200,
        aliases="l/db | l/d | lb/db | lb/d | ld/db | ld/d | le/db | le/d | la/d | embedment ratio | "
        "bonded length to diameter ratio | bond length to diameter ratio | embedment length to diameter ratio",
        symbol="l_b/d_b",
    ),
    optional(
        "lb",
        "bonded length",
        "mm",
        low=5,
        high=10000,
        aliases="l | ld | le | la | bond length | bonded length | embedment length | embedded length | "
        "anchorage length",
    ),
    optional(
        "c_db",
        "clear cover over the bar's diameter",
        low=0.1,
        high=100,
        aliases="c/db | c/d | cover ratio | cover to diameter ratio | cover/db",
        symbol="c/d_b",
    ),
    optional("c", "clear cover", "mm", low=2, high=2000, aliases="cc | cover | concrete cover | clear cover"),
    optional("c_capped", "c_db, held at 3.5", low=0.1, high=AMPLE_COVER),
    optional("Ef", "modulus of the bar", "GPa", low=5, high=1000, aliases=materials.EF.aliases).also_spelt(
        "bar modulus"
    ),
    materials.FFU.also_spelt("bar strength"),
    materials.FIBRE.also_spelt("bar type"),
    amount(
        "rib",
        "height of the ribs over the bar's diameter",
        "fraction",
        high=0.25,
        aliases="hr/db | hr/d | rh/db | rh/d | rib ratio | rib height ratio | rib height to diameter ratio",
        symbol="h_rib/d_b",
    ),
    amount("h_rib", "height of the ribs", "mm", high=10, aliases="hr | rh | rib height | rib depth"),
    optional(
        "test",
        "kind of test",
        categories={
            "pull-out": "P | PO | pull-out test | direct pull-out",
            "beam": "B | beam test | hinged beam | beam-end | RILEM beam",
        },
        aliases="test type | test method | type of test | test setup",
    ),
]

TEMPERATURE = optional(
    "temperature", "temperature, in degrees Celsius", low=-273, aliases="temp | exposure temperature"
)
EXPOSURE = amount("exposure", "time of ageing", aliases="exposure time | immersion time | ageing time | aging time")
FAILURE = failures.modes(
    {
        "pull-out": "P | PO | pull-out failure | bar pull-out | pull-through | slip",
        "splitting": "S | SP | split | splitting failure | concrete splitting | cover splitting",
        "rupture": failures.RUPTURE,
    }
)

PROBLEM = Problem(
    "bar-bond",
    "Bond strength of an FRP bar in concrete",
    Column(
        "tau",
        "peak load over the bar's bonded surface",
        "MPa",
        low=0.1,
        high=100,
        aliases="τ | τu | τmax | τm | τb | τexp | tau_u | tau_max | tau_m | tau_b | tau_exp | u | bond strength | "
        "bond stress | ultimate bond strength | maximum bond stress | peak bond stress | average bond strength",
    ),
    COLUMNS,
    inputs="fc | db | l_db | c_capped | Ef | rib | test",
    derived=[Derived("c_centre", "cover to the bar's centre, over its diameter", "", lambda c_db: c_db + 0.5)],
    estimates=[
        Estimate("l_db", "lb/db.", lambda lb, db: lb / db, exact=True),
        Estimate("c_db", "c/db.", lambda c, db: c / db, exact=True),
        Estimate("rib", "h_rib/db.", lambda h_rib, db: h_rib / db, exact=True),
        Estimate("c_capped", "min(c_db, 3.5).", lambda c_db: np.minimum(c_db, AMPLE_COVER), exact=True),
        Estimate("c_db", "3.5: with no cover given, it is taken to be ample.", lambda fc: AMPLE_COVER + 0 * fc),
        Estimate("c_capped", "min(c_db, 3.5).", lambda c_db: np.minimum(c_db, AMPLE_COVER)),
    ],
    rules=[
        Rule("l_db must be within 25% of lb/db", lambda l_db, lb, db: agree(l_db, lb / db, 0.25)),
        Rule("c_db must be within 25% of c/db", lambda c_db, c, db: agree(c_db, c / db, 0.25)),
        Rule("rib must be within 25% of h_rib/db", lambda rib, h_rib, db: agree(rib, h_rib / db, 0.25)),
        Rule(
            "c_capped must be c_db, held at 3.5: give c_db, and leave c_capped out",
            lambda c_capped, c_db=AMPLE_COVER: agree(c_capped, np.minimum(c_db, AMPLE_COVER), 0.01),
        ),
        materials.NOT_STEEL,
    ],
    doubts=[
        materials.STIFF_GLASS,
        Rule("tau is over 0.7*fc: it may be a load in kN", lambda tau, fc: tau <= 0.7 * fc),
    ],
    statics=[
        Rule(
            "the bar's stress, 4*tau*l_db, is over 1.25*ffu, or over 3,000 MPa with no ffu, which breaks the bar: "
            "l_db may be a length in mm",
            lambda tau, l_db, ffu=STRONG_BAR: 4 * tau * l_db <= statics.OVER_GUARANTEED * ffu,
        ),
    ],
    assumptions=[
        Assumption(
            "A bar, not a sheet or plate.",
            [
                (amount("tf", "thickness of a sheet", "mm", aliases="FRP thickness | sheet thickness"), "tf = 0"),
                (amount("bf", "width of a sheet", "mm", aliases="FRP width | sheet width"), "bf = 0"),
            ],
            instead="sheet-bond",
        ),
        Assumption(
            "One straight bar, with no splice, hook or head.",
            [
                (amount("l_splice", "length of a splice", "mm", aliases="splice length | lap length"), "l_splice = 0"),
                (amount("l_tail", "length of a hook's tail", "mm", aliases="tail length | hook length"), "l_tail = 0"),
            ],
        ),
        Assumption(
            "A static load, with no ageing or heat.",
            [materials.NO_CYCLES, (EXPOSURE, "exposure = 0"), (TEMPERATURE, "temperature <= 40")],
        ),
        Assumption("Failure by pull-out or splitting.", [(FAILURE, "failure IN ('pull-out', 'splitting')")]),
    ],
    not_covered="rupture of the bar | splices and hooks | ageing and heat",
    design_checks=[
        Rule(
            "the bar's stress, 4*tau*l_db, is over ffu, which breaks the bar first",
            lambda tau, l_db, ffu: 4 * tau * l_db <= ffu,
        )
    ],
    stronger_with="fc | c_db",
    priors=equation.named(
        "aci-440-11-22-bond | aci-440-1r-15-bond | aci-440-1r-03-bond | csa-s806-12-bond | okelo-yuan-2005 | "
        "lee-2008 | quayyum-2010"
    ),
    # The current code that allows for the concrete, the cover and the bonded length.
    reference=equation["aci-440-11-22-bond"],
    features=[
        Feature("bonded length ratio", lambda l_db: l_db, trend=-1),
        Feature("cover ratio", lambda c_capped: c_capped, trend=1),
        Feature("size, db over 12 mm", lambda db: db / 12, trend=-1),
        Feature("rib height ratio", lambda rib: rib),
        Feature("modular ratio", lambda Ef, fc: 1000 * Ef / concrete_modulus(fc)),
        BRITTLENESS,
    ],
    # Bond ends when the concrete around the bar cracks, and its tensile strength grows as sqrt(fc).
    scale=lambda fc: np.sqrt(fc),
    examples=[
        {**EXAMPLE, "Ef": 50, "rib": 0.05, "test": "pull-out", "fibre": "GFRP", "tau": 10},
        {**EXAMPLE, "db": 16, "l_db": 10, "Ef": 60, "rib": 0, "test": "beam", "tau": 8},
    ],
)

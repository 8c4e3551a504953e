"""The problem of a wrapped square or rectangular prism."""

import numpy as np

from frpbench import Array, Assumption, Column, Derived, Feature, Problem, Rule
from frpbench_members.confinement import code_equations, jacket, rectangular_equations
from frpbench_members.shared import materials

CORNER_RADIUS = Column(
    "r",
    "corner radius",
    "mm",
    high=2500,
    low_allowed=True,
    aliases="rc | radius | corner radius | radius of corner",
)


def shape_factor(b: Array, h: Array, r: Array, rho_g: Array | float = 0.0) -> Array:
    return np.maximum(1 - ((b - 2 * r) ** 2 + (h - 2 * r) ** 2) / (3 * b * h * (1 - rho_g)), 0)


PROBLEM = Problem(
    "confined-rectangular",
    "Strength of a square or rectangular concrete prism wrapped in FRP",
    jacket.FCC,
    [materials.SHORT_SIDE, materials.LONG_SIDE, CORNER_RADIUS, *jacket.COLUMNS, jacket.STEEL_RATIO],
    inputs=["b", "h", "r", *jacket.INPUTS],
    interchangeable=[("b", "h")],
    derived=[
        Derived("Dd", "diagonal", "mm", lambda b, h: np.hypot(b, h)),
        Derived("De", "equivalent diameter", "mm", lambda b, h: 2 * b * h / (b + h)),
        Derived("rho_f", "volume ratio of the jacket", "fraction", lambda t, De: 4 * t / De),
        Derived("ke", "shape factor", "", shape_factor),
        Derived(
            "fl_nominal", "pressure at coupon strength", "MPa", lambda ffu, t, Dd: 2 * ffu * t / Dd, symbol="f_l,n"
        ),
        Derived("K", "jacket stiffness", "MPa", lambda Ef, t, Dd: 2 * 1000 * Ef * t / Dd),
        Derived("fl_actual", "pressure at hoop rupture", "MPa", lambda K, eps_h: K * eps_h, symbol="f_l,a"),
        Derived(
            "fl_strips",
            "nominal pressure of strips",
            "MPa",
            lambda rho_f, ffu, bf=None, sf=None: rho_f * ffu / 2 * jacket.wrapped_share(bf, sf),
            symbol="f_l,s",
        ),
        jacket.K_EPS,
    ],
    estimates=jacket.ESTIMATES,
    rules=[
        Rule("r must be at most half the shorter side", lambda r, b, h: r <= np.minimum(b, h) / 2 * (1 + 1e-9)),
        Rule("r must be 0, or at least 0.5 mm", lambda r: (r == 0) | (r >= 0.5)),
        Rule("the jacket must be thinner than half the shorter side", lambda t, b, h: t < np.minimum(b, h) / 2),
        *jacket.RULES,
    ],
    doubts=[
        *jacket.WARNINGS,
        Rule("H is over 5 times the shorter side, and every equation is for a short column", lambda H, b: 5 * b >= H),
        Rule("one side is over 4 times the other: h may be the specimen's height", lambda h, b: h <= 4 * b),
    ],
    statics=[
        jacket.NO_WEAKER,
        Rule(jacket.TOO_STRONG, lambda fcc, fco, ffu, t, b: jacket.jacket_can_hold(fcc, fco, ffu, t, b)),
    ],
    assumptions=[
        Assumption(
            "A square or rectangular section; b and h may come in either order.",
            [(materials.SHAPE, "shape = 'rectangular'")],
            instead="confined-circular",
        ),
        *jacket.ASSUMPTIONS,
    ],
    ratios=[jacket.KS],
    not_covered="buckling | bending | failure of the wrap's overlap",
    stronger_with="t | fco | ffu | r",
    priors=[
        *rectangular_equations.equation.named(
            "wei-wu-2012 | wei-wu-2012-as-printed | lam-teng-2003-rect | ilki-kumbasar-2003 | "
            "harajli-2006 | toutanji-2010 | pham-hadi-2014-rect | moodi-2017 | "
            "richart-1928 | doran-2015"
        ),
        *code_equations.rectangular.named("aci-440-2r-17 | fib-90 | cnr-dt200-r1 | csa-s806-12-wrap"),
    ],
    presumed=jacket.PRESUMED,
    features=[
        *jacket.FEATURES,
        Feature("corner radius ratio", lambda r, b: 2 * r / b, trend=1),
        Feature("aspect ratio", lambda h, b: h / b, trend=-1),
        Feature("height over the shorter side", lambda H, b: H / b),
    ],
    scale=lambda fco: fco,
    examples=[{**jacket.EXAMPLE, "b": 150, "h": 225, "r": 25, "fcc": 48}],
)

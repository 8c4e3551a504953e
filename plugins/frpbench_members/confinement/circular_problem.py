"""The problem of a wrapped cylinder."""

from frpbench import Assumption, Derived, Feature, Problem, Rule, optional
from frpbench_members.confinement import circular_equations, code_equations, jacket
from frpbench_members.shared import materials

WEAVE = optional(
    "weave",
    "layout of the fibres",
    categories={"unidirectional": ["UD", "uni"], "bidirectional": ["BD", "bi"]},
    aliases="fibre layout | fiber layout",
)

PROBLEM = Problem(
    "confined-circular",
    "Strength of a concrete cylinder wrapped in FRP",
    jacket.FCC,
    [materials.DIAMETER, *jacket.COLUMNS, WEAVE],
    inputs=["D", *jacket.INPUTS, "weave"],
    derived=[
        Derived("fl_nominal", "pressure at coupon strength", "MPa", lambda ffu, t, D: 2 * ffu * t / D, symbol="f_l,n"),
        Derived("K", "jacket stiffness", "MPa", lambda Ef, t, D: 2 * 1000 * Ef * t / D),
        Derived("fl_actual", "pressure at hoop rupture", "MPa", lambda K, eps_h: K * eps_h, symbol="f_l,a"),
        Derived(
            "fl_strips",
            "nominal pressure of strips",
            "MPa",
            lambda fl_nominal, bf=None, sf=None: fl_nominal * jacket.wrapped_share(bf, sf),
            symbol="f_l,s",
        ),
        jacket.K_EPS,
    ],
    estimates=jacket.ESTIMATES,
    rules=[Rule("the jacket must be thinner than the radius", lambda t, D: t < D / 2), *jacket.RULES],
    doubts=[
        *jacket.WARNINGS,
        Rule("H is over 5 times D, and every equation is for a short column", lambda H, D: H <= 5 * D),
        Rule(
            "the gain in strength is over 10 times the actual pressure, where about 3 is usual",
            lambda fcc, fco, fl_actual: (fl_actual == 0) | (fcc - fco <= 10 * fl_actual),
        ),
    ],
    statics=[
        jacket.NO_WEAKER,
        Rule(jacket.TOO_STRONG, lambda fcc, fco, ffu, t, D: jacket.jacket_can_hold(fcc, fco, ffu, t, D)),
    ],
    assumptions=[Assumption("A circular section.", [(materials.SHAPE, "shape = 'circular'")]), *jacket.ASSUMPTIONS],
    ratios=[jacket.KS],
    not_covered="buckling | bending | failure of the wrap's overlap",
    stronger_with="t | fco | ffu",
    priors=[
        *circular_equations.equation.named(
            "lam-teng-2003 | richart-1928 | newman-1971 | mander-1988 | "
            "cusson-paultre-1995 | karbhari-gao-1997 | samaan-1998 | saafi-1999 | "
            "toutanji-1999 | spoelstra-monti-1999 | lam-teng-2002 | youssef-2007 | "
            "kumutha-2007 | al-salloum-2007 | teng-2007 | benzaid-2010 | "
            "liang-2012 | wei-wu-2012-ultimate | pham-hadi-2014-circular | wu-wei-2015 | "
            "sadeghian-fam-2015 | ma-liu-2021 | mark-sofi | qazi | "
            "teng-2009 | ozbakkaloglu-lim-2013"
        ),
        *code_equations.circular.named("aci-440-2r-17 | fib-90 | cnr-dt200-r1 | csa-s806-12-wrap"),
    ],
    presumed=jacket.PRESUMED,
    features=[*jacket.FEATURES, Feature("height over diameter", lambda H, D: H / D)],
    scale=lambda fco: fco,
    examples=[{**jacket.EXAMPLE, "D": 150, "fcc": 80}],
)

"""The problem of a column with FRP bars under an axial load, concentric or eccentric."""

from dataclasses import replace

import numpy as np

from frpbench import (
    Array,
    Assumption,
    Column,
    Derived,
    Estimate,
    Feature,
    Problem,
    Range,
    Rule,
    agree,
    amount,
    optional,
)
from frpbench_members.columns.equations import analysis, squash
from frpbench_members.shared import materials, statics
from frpbench_members.shared.concrete import BRITTLENESS

COLUMNS = [
    *(replace(side, required=False) for side in (materials.DIAMETER, materials.SHORT_SIDE, materials.LONG_SIDE)),
    replace(materials.SHAPE, categories={shape: materials.SHAPES[shape] for shape in ("circular", "rectangular")}),
    Column("Ag", "gross area", "mm2", low=400, high=2.5e7, aliases="gross area | section area | gross section area"),
    optional("h_bend", "depth in the plane of bending", "mm", low=15, high=5000, aliases="depth in bending"),
    materials.HEIGHT,
    materials.ECCENTRICITY,
    materials.ECCENTRICITY_RATIO,
    materials.FC,
    optional(
        "concrete",
        "kind of concrete",
        categories={
            "ordinary": "NWC | NC | NSC | HSC | OPC | normal | normal weight | high strength",
            "lightweight": "LWC | LWSCC | light weight",
            "geopolymer": "GC | GPC",
            "other": "RAC | recycled | SSC | seawater | FRC | UHPC",
        },
        aliases="TypeCon | concrete type | type of concrete",
    ),
    materials.AF,
    replace(materials.RHO, required=False),
    materials.EF.also_spelt("EfrpL | bar modulus"),
    materials.FFU.also_spelt("ffuL | bar strength"),
    materials.EPS_FU.also_spelt("efuL"),
    materials.FIBRE.also_spelt("TypeL | bar type | longitudinal bar type"),
    optional("n_bars", "number of longitudinal bars", high=200, aliases="n | nb | number of bars | no. of bars"),
    optional("d_bar", "diameter of a longitudinal bar", "mm", low=2, high=80, aliases="db | dm | bar diameter"),
    optional(
        "tie_material",
        "material of the ties",
        categories={**materials.FIBRES, "steel": ["S"]},
        aliases="TypeH | tie type | stirrup type | stirrup material | transverse reinforcement type",
    ),
    optional(
        "tie_layout",
        "layout of the ties",
        categories={
            "ties": "tie | tied | hoops | hoop | stirrups",
            "spiral": "spirals | helix | helical",
        },
        aliases="Config | tie configuration | stirrup configuration",
    ),
    optional("d_tie", "diameter of a tie", "mm", low=2, high=50, aliases="ds | dt | tie diameter | stirrup diameter"),
    optional(
        "s",
        "spacing or pitch of the ties",
        "mm",
        low=5,
        high=3000,
        aliases="sv | SpacPitch | spacing | pitch | tie spacing | stirrup spacing | spiral pitch",
    ),
]


def is_circular(D: Array | float = np.nan, b: Array | float = np.nan, shape: Array | str = "") -> Array:
    """By the sizes that are given, or else by the shape's name."""
    return np.where(
        D > 0, 1, np.where(b > 0, 0, np.where(shape == "circular", 1, np.where(shape == "rectangular", 0, np.nan)))
    )


def depth_of_ratio(b: Array, h: Array, e: Array, e_ratio: Array) -> Array:
    short, long = np.minimum(b, h), np.maximum(b, h)
    return np.where((e > 0) & agree(e, e_ratio * long, 0.05) & ~agree(e, e_ratio * short, 0.05), long, np.nan)


CONFINED = 2.0  # ties confine only the core, and do not double the strength of a whole section


def section_carries_moment(Pu: Array, e: Array, fc: Array, Ag: Array, h_bend: Array, Af: Array, ffu: Array) -> Array:
    """At most, half the section is crushed, and every bar is at its strength and at a face."""
    concrete = CONFINED * fc * Ag / 2 * h_bend / 4
    bars = statics.OVER_GUARANTEED * Af * ffu * h_bend / 2
    return 1000 * Pu * e <= concrete + bars


EXAMPLE: dict[str, float | str] = {"H": 1500, "fc": 40, "rho": 0.02, "Ef": 55, "ffu": 1300, "fibre": "GFRP"}
EXAMPLE |= {"concrete": "ordinary", "n_bars": 8, "d_bar": 16, "tie_material": "GFRP", "d_tie": 10, "s": 80}

PROBLEM = Problem(
    "column-axial",
    "Axial capacity of a concrete column with FRP bars",
    Column(
        "Pu",
        "peak axial load",
        "kN",
        low=1,
        high=500000,
        aliases="P | Pexp | Pmax | Ptest | N | Nu | Nexp | Nmax | peak load | ultimate load | failure load | "
        "maximum load | axial capacity | axial load capacity | load-carrying capacity",
    ),
    COLUMNS,
    inputs="shape | Ag | h_bend | H | e | fc | concrete | rho | Ef | ffu | fibre | "
    "tie_material | tie_layout | d_tie | s",
    interchangeable=[("b", "h")],
    derived=[
        Derived("An", "net area of concrete", "mm2", lambda Ag, Af: Ag - Af),
        Derived("circular", "1 for a circle and 0 for a rectangle", "", is_circular),
        Derived(
            "slenderness",
            "H over the radius of gyration in the plane of bending",
            "",
            lambda H, h_bend, circular: H / h_bend * np.where(circular == 1, 4, np.sqrt(12)),
            symbol="λ",
        ),
    ],
    estimates=[
        Estimate("Ag", "pi*D^2/4.", lambda D: np.pi * D**2 / 4, exact=True),
        Estimate("Ag", "b*h.", lambda b, h: b * h, exact=True),
        Estimate("h_bend", "D.", lambda D: D, exact=True),
        Estimate("h_bend", "the longer side, where e over e_ratio gives it.", depth_of_ratio, exact=True),
        Estimate("h_bend", "the shorter of b and h.", lambda b, h: np.minimum(b, h), exact=True),
        Estimate("Af", "rho*Ag.", lambda rho, Ag: rho * Ag, exact=True),
        Estimate("Af", "n_bars*pi*d_bar^2/4.", lambda n_bars, d_bar: n_bars * np.pi * d_bar**2 / 4, exact=True),
        Estimate("rho", "Af/Ag.", lambda Af, Ag: Af / Ag, exact=True),
        Estimate("e", "e_ratio*h_bend.", lambda e_ratio, h_bend: e_ratio * h_bend, exact=True),
        materials.STRENGTH_FROM_STRAIN,
        Estimate("e", "0: with no eccentricity given, the load is taken as concentric.", lambda Ag: 0 * Ag),
    ],
    rules=[
        Rule("give D for a circle, or b and h for a rectangle, not both", lambda D, b: np.isnan(D * b)),
        Rule("a circle has no side h: if this is its height, it is H", lambda h, D: np.isnan(D * h)),
        Rule("a circle has D, not b and h", lambda shape, b: shape != "circular"),
        Rule("a rectangle has b and h, not D", lambda shape, D: shape != "rectangular"),
        Rule("Ag must be within 10% of pi*D^2/4: the section is solid", lambda Ag, D: agree(Ag, np.pi * D**2 / 4, 0.1)),
        Rule("Ag must be within 10% of b*h: the section is solid", lambda Ag, b, h: agree(Ag, b * h, 0.1)),
        Rule("Af must be within 25% of rho*Ag", lambda Af, rho, Ag: agree(Af, rho * Ag, 0.25)),
        Rule(
            "Af, or rho*Ag, must be within 25% of the area of n_bars bars of diameter d_bar",
            lambda Af, n_bars, d_bar: agree(Af, n_bars * np.pi * d_bar**2 / 4, 0.25),
        ),
        Rule("h_bend must equal D, the depth of a circle", lambda h_bend, D: agree(h_bend, D, 0.05)),
        Rule("h_bend must equal b or h", lambda h_bend, b, h: agree(h_bend, b, 0.05) | agree(h_bend, h, 0.05)),
        Rule(
            "Ag must be within 10% of pi*h_bend^2/4, as the section is a solid circle",
            lambda Ag, h_bend, shape: (shape != "circular") | agree(Ag, np.pi * h_bend**2 / 4, 0.1),
        ),
        Rule("e must be within 25% of e_ratio*h_bend", lambda e, e_ratio, h_bend: agree(e, e_ratio * h_bend, 0.25)),
        materials.STRAIN_AGREES,
        Rule("e_ratio needs e, or the section's depth", lambda e_ratio, e=None: (e_ratio == 0) | ~np.isnan(e)),
        Rule("e must be 0, or at least 0.5 mm", lambda e: (e == 0) | (e >= 0.5)),
        materials.NOT_STEEL,
        Rule("Pu must be in kN: it is over 10 times fc*Ag", lambda Pu, fc, Ag: 1000 * Pu <= 10 * fc * Ag),
    ],
    doubts=[materials.STIFF_GLASS],
    statics=[
        Rule(
            "Pu is over 2*fc*Ag + 1.25*Af*ffu, more than the bars and well-confined concrete can carry",
            lambda Pu, fc, Ag, Af, ffu: 1000 * Pu <= CONFINED * fc * Ag + statics.OVER_GUARANTEED * Af * ffu,
        ),
        Rule("the moment Pu*e is more than the bars and well-confined concrete can carry", section_carries_moment),
        Rule(
            "a short concentric column carried under half of fc*Ag: the load may have been eccentric",
            lambda Pu, fc, Ag, e, slenderness=0.0: (e > 0) | (slenderness > 22) | (1000 * Pu >= 0.5 * fc * Ag),
        ),
    ],
    assumptions=[
        Assumption(
            "Every longitudinal bar is of FRP; ties may be of steel.",
            [
                (materials.STEEL_AREA, '"As" = 0'),
                (amount("rho_s", "ratio of longitudinal steel", "fraction", aliases="steel ratio"), "rho_s = 0"),
            ],
        ),
        Assumption(
            "A solid circle or rectangle, with no jacket or tube.",
            [
                (amount("D_void", "diameter of a void", "mm", aliases="Di | inner diameter"), "D_void = 0"),
                (
                    amount(
                        "t_jacket",
                        "thickness of a jacket or tube",
                        "mm",
                        aliases="jacket thickness | tube thickness | wrap thickness",
                    ),
                    "t_jacket = 0",
                ),
            ],
        ),
        Assumption(
            "Pinned ends and a static load, with the same eccentricity at both ends, about one axis.",
            [(amount("e_y", "eccentricity about a second axis", "mm", aliases="biaxial eccentricity"), "e_y = 0")],
        ),
        Assumption(
            "A rectangle bends about its weak axis, unless h_bend, or e with e_ratio, gives its depth in bending."
        ),
    ],
    not_covered="shear | sway | bending about two axes",
    stronger_with="fc | ffu",
    priors=[
        analysis["section-analysis"],
        *squash.named(
            "csa-s806-02 | csa-s806-12 | aci-440-11-22 | mohamed-2014 | "
            "as-3600 | tobbi-2014 | maranan-2016 | hadhood-2017 | "
            "tobbi-2012 | afifi-2014-cfrp | khan-2016"
        ),
    ],
    kinds=[Range("concentric loads: e == 0"), Range("eccentric loads: e > 0")],
    features=[
        Feature("eccentricity over depth", lambda e, h_bend: e / h_bend, trend=-1),
        Feature("slenderness", lambda slenderness: slenderness, trend=-1),
        Feature("bar stiffness over fc", lambda rho, Ef, fc: rho * 1000 * Ef / fc, trend=1),
        Feature("bar strength over fc", lambda rho, ffu, fc: rho * ffu / fc),
        BRITTLENESS,
        Feature("tie spacing over depth", lambda s, h_bend: s / h_bend, trend=-1),
        Feature("volume ratio of one tie", lambda d_tie, s, h_bend: np.pi * d_tie**2 / (s * h_bend), trend=1),
        Feature("circular", lambda circular: circular),
    ],
    scale=lambda fc, Ag: fc * Ag / 1000,
    examples=[
        {**EXAMPLE, "D": 300, "e": 0, "tie_layout": "spiral", "Pu": 2700},
        {**EXAMPLE, "b": 270, "h": 300, "e": 0, "tie_layout": "ties", "Pu": 3000},
        {**EXAMPLE, "D": 300, "e": 50, "tie_layout": "spiral", "Pu": 1600},
    ],
)

"""The problem of a two-way slab with FRP bars, through which a column or loading plate punches."""

from dataclasses import replace

import numpy as np

from frpbench import Array, Assumption, Column, Derived, Estimate, Feature, Problem, Rule, agree, amount, optional
from frpbench_members.shared import beams, failures, materials, statics, stirrups
from frpbench_members.shared.concrete import BRITTLENESS
from frpbench_members.shared.sections import CRACKED_SECTION
from frpbench_members.slab_punching.equations import EXAMPLE, equation

COLUMNS = [
    Column(
        "shape",
        "shape of the column or loading plate",
        categories={shape: materials.SHAPES[shape] for shape in ("circular", "rectangular")},
        aliases="column shape | column section | column geometry | load shape | plate shape | shape of column",
    ),
    Column(
        "c1",
        "shorter side of the loaded area, or its diameter",
        "mm",
        low=10,
        high=5000,
        aliases="c | cx | bc | column size | column side | column width | column dimension | plate size",
    ),
    optional(
        "c2",
        "longer side of the loaded area, or its diameter",
        "mm",
        low=10,
        high=5000,
        aliases="cy | hc | column depth | column long side",
    ),
    optional("Dc", "diameter of a round column", "mm", low=10, high=5000, aliases="column diameter | plate diameter"),
    replace(beams.EFFECTIVE_DEPTH, meaning="mean effective depth").also_spelt(
        "de | davg | slab effective depth | average effective depth"
    ),
    materials.FC,
    replace(materials.RHO, meaning="ratio of FRP bars in tension").also_spelt("flexural reinforcement ratio"),
    materials.EF.also_spelt("Er | bar modulus"),
    materials.FFU,
    materials.FIBRE.also_spelt("bar type"),
]

POSITION = optional(
    "position",
    "position of the column",
    categories={
        "interior": "I | int | internal | inner | interior column | central | centre | center | middle",
        "edge": "E | exterior | external | edge column",
        "corner": "corner column",
    },
    aliases="column position | column location | connection type",
)
FAILURE = failures.modes(
    {
        "punching": "P | PS | punch | punching shear | punching failure | punching shear failure | two-way shear",
        "flexure": failures.FLEXURE,
    }
)
UNBALANCED_MOMENT = amount(
    "M_unb", "unbalanced moment", "kNm", low=-np.inf, aliases="M | Mu | Mun | Mexp | unbalanced moment"
)


def loaded_perimeter(shape: Array, c1: Array, c2: Array) -> Array:
    return np.where(shape == "circular", np.pi * c1, 2 * (c1 + c2))


def perimeter(shape: Array, c1: Array, c2: Array, gap: Array | float) -> Array:
    """At this distance from the loaded area. A rectangle keeps its square corners."""
    return np.where(shape == "circular", np.pi * (c1 + 2 * gap), 2 * (c1 + c2) + 8 * gap)


PROBLEM = Problem(
    "slab-punching",
    "Punching load of a two-way concrete slab with FRP bars",
    replace(beams.SHEAR, meaning="punching load").also_spelt(
        "P | Pu | Pexp | Pmax | Ptest | punching load | punching capacity | punching strength | "
        "punching shear strength | punching shear capacity | failure load | ultimate load | peak load"
    ),
    COLUMNS,
    inputs="shape | c1 | c2 | d | fc | rho | Ef",
    interchangeable=[("c1", "c2")],
    derived=[
        *CRACKED_SECTION,
        Derived("u", "perimeter of the loaded area", "mm", loaded_perimeter),
        Derived("b0", "perimeter half a depth away", "mm", lambda shape, c1, c2, d: perimeter(shape, c1, c2, d / 2)),
        Derived("b15", "perimeter 1.5 depths away", "mm", lambda shape, c1, c2, d: perimeter(shape, c1, c2, 1.5 * d)),
        Derived("br", "perimeter half a depth away, with round corners", "mm", lambda u, d: u + np.pi * d),
    ],
    estimates=[
        Estimate(
            "shape", "A diameter makes it circular.", lambda Dc: np.where(np.isnan(Dc), "", "circular"), exact=True
        ),
        Estimate("c1", "Dc.", lambda Dc: Dc, exact=True),
        Estimate(
            "c2", "A circle has one size.", lambda shape, c1: np.where(shape == "circular", c1, np.nan), exact=True
        ),
        Estimate("c2", "c1: with one side given, the loaded area is taken as a square.", lambda c1: c1),
    ],
    rules=[
        Rule(
            "a circle has one diameter: c2 must equal c1",
            lambda c2, c1, shape: (shape != "circular") | agree(c1, c2, 0.01),
        ),
        Rule("a rectangle has sides c1 and c2, and no diameter", lambda Dc, shape: shape == "circular"),
        Rule("c1 must equal Dc, as both are the diameter", lambda c1, Dc: agree(c1, Dc, 0.01)),
        materials.NOT_STEEL,
        Rule(
            "V must be in kN: it is over fc times d times the perimeter at d/2",
            lambda V, fc, c1, d, c2=0.0: fc * d * (2 * (c1 + np.maximum(c1, c2)) + 4 * d) >= 1000 * V,
        ),
    ],
    doubts=[
        materials.STIFF_GLASS,
        Rule("Ef is that of steel: this may be a control slab", lambda Ef: (Ef < 195) | (Ef > 210)),
        Rule(
            "V is over sqrt(fc)*b0*d: the slab may be restrained, or have shear reinforcement",
            lambda V, fc, b0, d: np.sqrt(fc) * b0 * d >= 1000 * V,
        ),
    ],
    statics=[
        Rule(
            "V is over 0.6*fc*b0*d, more shear than concrete can carry",
            lambda V, fc, b0, d: statics.STRONGER_CONCRETE * fc / 2 * b0 * d >= 1000 * V,
        ),
        # Under a load V on a small area, an elastic plate's moment for unit width stays below V/2.
        Rule(
            "V is too small to crack a plain concrete slab",
            lambda V, d, fc: 2 * statics.cracking_moment(1, d, fc) <= 1000 * V,
        ),
    ],
    assumptions=[
        Assumption("An interior column.", [(POSITION, "position = 'interior'")]),
        Assumption(
            "A concentric static load.",
            [(materials.ECCENTRICITY, "e = 0"), (UNBALANCED_MOMENT, "M_unb = 0"), materials.NO_CYCLES],
        ),
        Assumption(
            "No shear reinforcement.",
            [(stirrups.RATIO, "rho_v = 0"), (stirrups.AREA, "Afv = 0"), (stirrups.ARE_PRESENT, "stirrups = 'no'")],
        ),
        beams.NO_STEEL,
        Assumption(
            "No openings.",
            [(amount("opening", "size of an opening", "mm", aliases="opening size | opening width"), "opening = 0")],
        ),
        beams.NO_AXIAL_LOAD,
        Assumption("Failure by punching.", [(FAILURE, "failure = 'punching'")]),
    ],
    not_covered="bending | one-way shear | punching with a moment",
    stronger_with="d | fc | rho | Ef",
    priors=equation.named(
        "csa-s806-12-punching | aci-440-1r-15-punching | aci-440-11-22-punching | jsce-1997-punching | "
        "ec2-2023-punching | el-gamal-2005 | ospina-2003 | matthys-taerwe-2000"
    ),
    # It allows for the bars' stiffness, the slab's size, and both the shape and the size of the column.
    reference=equation["csa-s806-12-punching"],
    features=[
        Feature("neutral axis depth ratio", lambda k: k, trend=1),
        Feature("size, d over 300 mm", lambda d: d / 300, trend=-1),
        Feature("perimeter over depth", lambda b0, d: b0 / d, trend=-1),
        Feature("longer over shorter side", lambda c1, c2: np.maximum(c1, c2) / np.minimum(c1, c2), trend=-1),
        BRITTLENESS,
    ],
    scale=lambda b0, d, fc: b0 * d * np.sqrt(fc) / 1000,
    examples=[
        {**EXAMPLE, "fibre": "GFRP", "V": 420},
        {**EXAMPLE, "c1": 250, "c2": 600, "V": 480},
        {**EXAMPLE, "shape": "circular", "V": 360},
    ],
)

"""Learned models of confinement that were printed in full: two networks and a genetic-programming equation."""

from pathlib import Path

import numpy as np
from numpy import cos, exp

from frpbench import Array, Check, Equations, Meanings, Range, Reference, numbered
from frpbench_members.confinement.jacket import WORKED_CYLINDER, WORKED_PRISM
from frpbench_members.shared.printed_network import PrintedNetwork

MEANINGS: Meanings = {
    "n_fibre": "the network's number for the fibre",
    "n_weave": "the network's number for the weave",
    "Ks": "confined over unconfined strength",
    "zb": "short side, scaled from 0 to 1",
    "zh": "long side, scaled from 0 to 1",
    "zr": "corner radius, scaled from 0 to 1",
    "zt": "thickness, scaled from 0 to 1",
    "zE": "FRP modulus, scaled from 0 to 1",
    "zF": "concrete strength, scaled from 0 to 1",
    "g1": "a part of the evolved sum",
    "g2": "a part of the evolved sum",
    "g3": "a part of the evolved sum",
    "g4": "a part of the evolved sum",
    "g5": "a part of the evolved sum",
    "g6": "a part of the evolved sum",
}
circular = Equations("confined-circular", example=WORKED_CYLINDER, family="printed", meanings=MEANINGS)
rectangular = Equations("confined-rectangular", example=WORKED_PRISM, family="printed", meanings=MEANINGS)

gfrp_network = PrintedNetwork.from_file(Path(__file__).with_name("ann-gfrp-2023.json"))
kumar_network = PrintedNetwork.from_file(Path(__file__).with_name("ann-kumar-2023.json"))
KUMAR_FIBRES = {"CFRP": 1.0, "HM-CFRP": 1.0, "GFRP": 2.0, "AFRP": 3.0, "BFRP": 4.0}


def is_like_the_gfrp_tests(D: Array, t: Array, fco: Array, eps_h: Array, Ef: Array) -> Array:
    return np.abs(gfrp_network.scaled(D, t, fco, 100 * eps_h, Ef)).max(axis=1) <= 3


@circular(
    title="GFRP network (2023)",
    reference=Reference(
        year=2023,
        journal="Buildings",
        title="Data-Driven Model for Predicting the Compressive Strengths of GFRP-Confined Reinforced Concrete Columns",
        volume="13",
        issue="5",
        pages="1309",
        doi="10.3390/buildings13051309",
    ),
    mark="N",
    mark_note="The weights are as printed; the scaling is inferred. Its COV is 16.9%, against a published 14.22%",
    by_hand=False,
    trained_on=["gfrp-cylinders"],
    validity=[
        "fibre == 'GFRP'",
        Range("each input within 3 standard deviations of its mean in the 114 cylinders", is_like_the_gfrp_tests),
    ],
    check=Check(66.857, {"t": 1.0, "Ef": 70, "ffu": 1700, "eps_h": 0.015}),
)
def ann_gfrp_2023(D: Array, t: Array, fco: Array, eps_h: Array, Ef: Array) -> Array:
    return gfrp_network(D, t, fco, 100 * eps_h, Ef)


def is_within_kumars_limits(
    D: Array, H: Array, fco: Array, fibre: Array, plies: Array, t: Array, Ef: Array, ffu: Array
) -> Array:
    either_weave = np.ones_like(D)
    return kumar_network.within_limits(
        fco, D, H, fco, numbered(fibre, KUMAR_FIBRES), plies, H, t, either_weave, Ef, ffu
    )


@circular(
    description="Its training tests are not identified. They are presumed to include the GFRP cylinders.",
    reference=Reference(
        "Kumar | others",
        2023,
        "Buildings",
        title="Development of a Reliable Machine Learning Model to Predict Compressive Strength of FRP-Confined "
        "Concrete Cylinders",
    ),
    mark="N",
    mark_note="The weights are as printed; the input order and codes are inferred. Its accuracy is not reproduced",
    scope=Range("carbon, glass, aramid or basalt fibre", lambda fibre: np.isin(fibre, list(KUMAR_FIBRES))),
    by_hand=False,
    trained_on=["gfrp-cylinders"],
    validity=[Range("each input within its printed limits", is_within_kumars_limits)],
    check=Check(77.858, {"H": 300, "fibre": "CFRP"}),
)
def ann_kumar_2023(
    D: Array,
    H: Array,
    fco: Array,
    fibre: Array,
    plies: Array,
    t: Array,
    Ef: Array,
    ffu: Array,
    weave: Array | str = "unidirectional",
) -> Array:
    n_fibre = numbered(fibre, KUMAR_FIBRES)
    n_weave = np.where(weave == "bidirectional", 2, 1)
    # It takes the concrete's strength twice, and the wrap's width, which is the height.
    return kumar_network(fco, D, H, fco, n_fibre, plies, H, t, n_weave, Ef, ffu)


def scaled(value: Array, low: float, high: float) -> Array:
    return (value - low) / (high - low)


def root(value: Array) -> Array:
    return np.sqrt(np.abs(value))


def evolved(b: Array, h: Array, r: Array, t: Array, E: Array, F: Array) -> Array:
    g1 = 2.268 * b + 0.3329 * h + 0.1053 * r + 0.2276 * E - 0.1053 * root(exp(E)) - 0.4354 * E**4
    g2 = -0.2362 * cos(exp(exp(cos(exp(b))))) - 1.62 * root(0.1906 * b * E * F) + 1.62 * exp(cos(exp(b)))
    g3 = -0.3329 * root(h) + 0.4354 * h * E - 0.2363 * t * (b - r + E)
    g4 = 0.0068 * b * cos(exp(t) - root(t)) / (F - b * E) + 2.803 * t * E / (F - r + root(exp(t)))
    g5 = 2.911 * t * b * E**2 * exp(cos(3.359 * F)) / (0.1468 * b + cos(r - b) ** 2)
    g6 = 0.000521 * t * exp(t) / ((F - r * E) * (cos(exp(E)) - b**2)) - 2.644
    return g1 + g2 + g3 + g4 + g5 + g6


@rectangular(
    description="Found by genetic programming, for CFRP. It has poles inside its own range, so it is unsafe.",
    reference=Reference(
        "Xue | Makota | Khalaf | Jayabalan | Samui | Abdulsahib",
        2023,
        "Symmetry",
        title="Machine Learning Approach for Prediction of Lateral Confinement Coefficient of CFRP-Wrapped RC Columns",
        volume="15",
        issue="2",
        pages="545",
        doi="10.3390/sym15020545",
    ),
    mark="N",
    mark_note="As printed, with its brackets repaired and its scaling inferred",
    validity=[
        "20 <= b <= 457",
        "108 <= h <= 1200",
        "5 <= r <= 60",
        "0.056 <= t <= 3",
        "10.5 <= Ef <= 640",
        "10.83 <= fco <= 55.36",
        "a gain like those of its tests: 0.94 <= prediction/fco <= 4.79",
    ],
    check=54.94,
)
def xue_2023_gp(b: Array, h: Array, r: Array, t: Array, Ef: Array, fco: Array) -> Array:
    zb, zh, zr = scaled(b, 20, 457), scaled(h, 108, 1200), scaled(r, 5, 60)
    zt, zE, zF = scaled(t, 0.056, 3), scaled(Ef, 10.5, 640), scaled(fco, 10.83, 55.36)
    Ks = 0.94 + 3.85 * evolved(zb, zh, zr, zt, zE, zF)
    return Ks * fco

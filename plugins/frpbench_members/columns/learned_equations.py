"""The printed network of Arora et al. for columns with FRP bars."""

from pathlib import Path

import numpy as np

from frpbench import Array, Equations, Meanings, Range, Reference, numbered
from frpbench_members.shared.printed_network import PrintedNetwork

EXAMPLE: dict[str, float | str] = {
    "H": 3000.0,
    "Ag": 372100.0,
    "concrete": "ordinary",
    "fc": 43.7,
    "fibre": "GFRP",
    "rho": 0.01,
    "Af": 3721.0,
}
EXAMPLE |= {"n_bars": 8.0, "d_bar": 25.4, "Ef": 44.2, "ffu": 608.0, "tie_material": "GFRP"}
EXAMPLE |= {"d_tie": 12.7, "tie_layout": "ties", "s": 305.0}
MEANINGS: Meanings = {
    "n_concrete": "the network's number for the concrete",
    "n_fibre": "the network's number for the bars' fibre",
    "n_tie": "the network's number for the ties' material",
    "n_layout": "the network's number for the ties' layout",
}
equation = Equations("column-axial", example=EXAMPLE, meanings=MEANINGS)

network = PrintedNetwork.from_file(Path(__file__).with_name("ann-arora-2022.json"))
CONCRETES = {"ordinary": 1.0, "lightweight": 1.0, "geopolymer": 2.0}
BARS = {"CFRP": 1.0, "GFRP": 2.0, "BFRP": 3.0}
TIES = {**BARS, "steel": 4.0}
LAYOUTS = {"ties": 1.0, "spiral": 2.0}


def has_codes(concrete: Array, fibre: Array, tie_material: Array) -> Array:
    return np.isin(concrete, list(CONCRETES)) & np.isin(fibre, list(BARS)) & np.isin(tie_material, list(TIES))


@equation(
    family="printed",
    description="Trained on concentric and eccentric tests alike, with no input for the eccentricity. "
    "It can give negative loads inside its printed limits.",
    reference=Reference(
        "Arora | others",
        2022,
        "Buildings",
        title="Axial Capacity of FRP-Reinforced Concrete Columns: Computational Intelligence-Based Prognosis for "
        "Sustainable Structures",
    ),
    mark="N",
    mark_note="The weights are as printed, with the hidden bias moved inside the tanh and the bar codes reordered",
    scope=Range("a concrete, bar and tie that the network has a code for", has_codes),
    validity=[
        "500 <= H <= 3730",
        "14400 <= Ag <= 372100",
        "25.6 <= fc <= 90",
        "0.00549 <= rho <= 0.052",
        "a load like those of its tests: 90 <= prediction < 15236",
    ],
    by_hand=False,
    trained_on=["frp-rc-columns", "frp-rc-columns-concentric"],
    check=15235.44,
)
def ann_arora_2022(
    H: Array,
    Ag: Array,
    concrete: Array,
    fc: Array,
    fibre: Array,
    rho: Array,
    Af: Array,
    n_bars: Array,
    d_bar: Array,
    Ef: Array,
    ffu: Array,
    tie_material: Array,
    d_tie: Array,
    tie_layout: Array,
    s: Array,
) -> Array:
    n_concrete = numbered(concrete, CONCRETES)
    n_fibre = numbered(fibre, BARS)
    n_tie = numbered(tie_material, TIES)
    n_layout = numbered(tie_layout, LAYOUTS)
    return network(H, Ag, n_concrete, fc, n_fibre, 100 * rho, Af, n_bars, d_bar, Ef, ffu, n_tie, d_tie, n_layout, s)

"""A user's new tests, drawn over a dataset's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from frpbench.core.arrays import Array
from frpbench.core.problem import Column
from frpbench.views.figures.axes import Axis
from frpbench.views.figures.disclosure import PerTest
from frpbench.views.figures.figure import Rows, Spec, layer
from frpbench.views.figures.layers import cloud
from frpbench.views.figures.one_model import parity_frame
from frpbench.views.figures.style import INK, VERMILION, Style
from frpbench.views.figures.view import PublicData

ROOM_BELOW, ROOM_ABOVE = 0.75, 1.15
DIAMOND = {"type": "point", "shape": "diamond", "size": 50, "stroke": INK, "strokeWidth": 0.8, "opacity": 1}


@dataclass(frozen=True, eq=False)
class NewTestsPanel:
    """One model's."""

    title: str
    predicted: Array  # for each new test; NaN where it is not to be drawn
    is_outside: Array  # of the model's validity
    known: PerTest | None  # its predictions of the dataset's tests


def new_over_known(
    target: Column, measured: Array, plots: Sequence[NewTestsPanel], tests: PublicData | None, band: float, style: Style
) -> list[Spec]:
    """Parity plots, as pages. The axes hold every new test."""
    values = np.concatenate([measured, *(plot.predicted for plot in plots)])
    ends = [ROOM_BELOW * np.nanmin(values), ROOM_ABOVE * np.nanmax(values)]
    known = tests.variables[target.name] if tests else None
    if known and any(plot.known for plot in plots):
        ends += known.axis("").ends
    axis = Axis.spanning("", np.array([end for end in ends if end > 0]))
    across, up, lines = parity_frame(axis, style.label(target), band, style)
    panels = []
    for plot in plots:
        layers, beyond = [lines], ""
        if tests and known and plot.known:
            layers.insert(0, cloud(tests, len(plots), across, known, up, plot.known))
            beyond = plot.known.beyond(up) or known.among(plot.known).beyond(across)
        for rows, fill in ((plot.is_outside, "white"), (~plot.is_outside, VERMILION)):
            drawn = rows & ~np.isnan(plot.predicted)
            points = Rows(x=measured[drawn], y=plot.predicted[drawn])
            layers.append(layer(points, DIAMOND | {"fill": fill}, x=across.channel("x"), y=up.channel("y")))
        panels.append(style.panel(layers, len(plots), (230, 230), plot.title, beyond))
    return style.pages(panels)

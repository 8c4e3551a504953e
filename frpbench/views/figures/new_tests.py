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

ROOM_BELOW, ROOM_ABOVE = 0.5, 1.3
DIAMOND = {"type": "point", "shape": "diamond", "size": 50, "stroke": INK, "strokeWidth": 0.8, "opacity": 1}


@dataclass(frozen=True, eq=False)
class NewTestsPanel:
    """One model's."""

    title: str
    predicted: Array  # for each new test; NaN where it is not to be drawn
    is_outside: Array  # of the model's validity
    known: PerTest | None  # its predictions of the dataset's tests, within the axes


def axis_around(values: Array) -> Axis:
    """For the new tests' measured and predicted values. One that spanned the dataset would crowd them into a corner."""
    return Axis.spanning("", np.array([ROOM_BELOW * np.nanmin(values), ROOM_ABOVE * np.nanmax(values)]))


def new_over_known(
    target: Column,
    axis: Axis,
    measured: Array,
    plots: Sequence[NewTestsPanel],
    tests: PublicData | None,
    band: float,
    style: Style,
) -> list[Spec]:
    """Parity plots, as pages."""
    across, up, lines = parity_frame(axis, style.label(target), band, style)
    panels = []
    for plot in plots:
        layers = [lines]
        if tests and plot.known:
            layers.insert(0, cloud(tests, len(plots), across, tests.variables[target.name], up, plot.known))
        for rows, fill in ((plot.is_outside, "white"), (~plot.is_outside, VERMILION)):
            drawn = rows & ~np.isnan(plot.predicted)
            points = Rows(x=measured[drawn], y=plot.predicted[drawn])
            layers.append(layer(points, DIAMOND | {"fill": fill}, x=across.channel("x"), y=up.channel("y")))
        panels.append(style.panel(layers, len(plots), (230, 230), plot.title))
    return style.pages(panels)

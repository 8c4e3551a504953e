"""Lines through computed points: predictions along an input, and scores along a parameter."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from frpbench.core.arrays import Array
from frpbench.core.problem import Problem
from frpbench.views.figures.axes import Axis
from frpbench.views.figures.figure import Rows, Spec, amount, label, layer
from frpbench.views.figures.style import Style

CURVE_SIZE, SWEEP_SIZE = (240, 220), (320, 220)  # on a screen
LONGEST_LEVEL_LABEL = 4  # characters
TICKS = {"tickCount": 5, "format": ".4~g"}


def sensitivity_curves(
    plots: Sequence[tuple[str, pl.DataFrame]], problem: Problem, names: Mapping[str, str], style: Style
) -> list[Spec]:
    """A panel for each title and its points, which have the columns model, input, value, prediction and outside_tests.

    `names` labels the models. A line is thin outside the range of the tests, and on a screen it is dashed there too.
    """
    outside = pl.col("outside_tests")
    is_thin = (outside | outside.shift(1) | outside.shift(-1)).over("model")  # up to where the bold line starts
    up = {"title": style.label(problem.target), "scale": {"zero": False}, "axis": {"tickCount": 5}}
    bold = {"type": "line", "strokeWidth": 1.8, "invalid": "break-paths-filter-domains"}
    thin = bold | {"strokeWidth": 0.7} if style.is_print else bold | {"strokeWidth": 1, "strokeDash": [3, 3]}
    series = style.series("model", list(names.values()))
    panels = []
    for title, points in plots:
        lines = points.select(
            pl.col("model").replace(names),
            "value",
            bold=pl.when(~outside).then("prediction"),
            thin=pl.when(is_thin).then("prediction"),
        )
        rows = Rows.of(lines)
        across = style.label(problem.quantities[points["input"][0]])
        x = amount("value", title=across, scale={"zero": False}, axis=TICKS | {"tickCount": 4})
        layers = [
            layer(rows, bold, x=x, y=amount("bold", **up), **series),
            layer(rows, thin, x=x, y=amount("thin", **up), **series),
        ]
        panels.append(style.panel(layers, len(plots), CURVE_SIZE, title))
    return style.pages(panels)


def parameter_sweep(
    parameter: str, values: Sequence[Any], plots: Sequence[tuple[str, str, Mapping[str, Array]]], style: Style
) -> list[Spec]:
    """A panel for each title, its metric's label, and for each split the score at each of the `values`."""
    across = parameter.replace("_", " ").capitalize() if style.is_print else parameter
    if all(type(value) in (int, float) for value in values):
        ticks = {"tickMinStep": 1} if all(type(value) is int for value in values) else {}
        places, x = list(values), Axis.spanning(across, np.array(values, dtype=float)).channel("x", **ticks)
    else:
        places = list(map(str, values))
        angle = -35 if max(map(len, places)) > LONGEST_LEVEL_LABEL else 0
        x = label("x", title=across, axis={"labelAngle": angle, "labelLimit": 70, "labelOverlap": True})
    panels = []
    for title, metric, splits in plots:
        names = [split.capitalize() for split in splits]
        rows = Rows(x=places * len(names), y=np.concatenate(list(splits.values())), name=np.repeat(names, len(places)))
        y = amount("y", title=metric, scale={"zero": False}, axis=TICKS)
        series = style.series("name", names, columns=4)
        line = layer(rows, {"type": "line", "strokeWidth": 1.5}, x=x, y=y, **series)
        dots = layer(rows, {"type": "circle", "size": 18, "opacity": 1}, x=x, y=y, color=series["color"])
        panels.append(style.panel([line, dots], len(plots), SWEEP_SIZE, title))
    return style.pages(panels, columns=2)

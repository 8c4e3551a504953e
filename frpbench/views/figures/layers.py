"""Layers that draw tests, for any figure. They show single tests only where those are not withheld."""

from collections.abc import Mapping

import numpy as np

from frpbench.views.figures.axes import Axis
from frpbench.views.figures.disclosure import PerTest
from frpbench.views.figures.figure import Rows, Spec, amount, hover, label, layer
from frpbench.views.figures.style import BLUE, COUNTS
from frpbench.views.figures.view import PublicData

MAX_POINTS = 30_000  # in one figure
MAX_CATEGORIES = 12
OTHER, OTHER_STUDIES = "(other)", "(other studies)"


def cloud(
    tests: PublicData,
    panels: int,
    across: Axis,
    x: PerTest,
    up: Axis,
    y: PerTest,
    more: Mapping[str, PerTest] | None = None,
) -> Spec:
    """A point for each test, or counts in cells if they are withheld or too many. `more` is shown on hover."""
    xs, ys = x.each(), y.each()
    if xs is None or ys is None or tests.count * panels > MAX_POINTS:
        return _counts(across, x, up, y)
    told = [*tests.names.items(), (across.title, x), (up.title, y), *(more or {}).items()]
    columns = {f"told{index}": np.asarray(values.each()) for index, (_, values) in enumerate(told)}
    size = float(np.clip(450 / np.sqrt(tests.count * np.sqrt(panels)), 6, 36))
    # With `opacity` below 1, a PDF would hold a transparent layer for every point.
    dot = {"type": "circle", "size": size, "color": BLUE, "opacity": 1, "fillOpacity": 0.6, "aria": False}
    return layer(
        Rows(x=across.clip(xs), y=up.clip(ys), **columns),
        dot,
        x=across.channel("x"),
        y=up.channel("y"),
        tooltip=hover(**{f"told{index}": title for index, (title, _) in enumerate(told)}),
    )


def _counts(across: Axis, x: PerTest, up: Axis, y: PerTest) -> Spec:
    left, bottom, side, tests = np.array(x.cells(across, y, up), dtype=int).reshape(-1, 4).T
    right, top = np.minimum(left + side, len(across.edges) - 1), np.minimum(bottom + side, len(up.edges) - 1)
    corners = {"x": across.edges[left], "x2": across.edges[right], "y": up.edges[bottom], "y2": up.edges[top]}
    shade = {"title": "Tests to a small cell", "scale": {"type": "log", "range": COUNTS}, "legend": {"format": ".2~r"}}
    return layer(
        Rows(**corners, tests=tests, density=tests / ((right - left) * (top - bottom))),
        {"type": "rect", "aria": False},
        x=across.channel("x"),
        x2={"field": "x2"},
        y=up.channel("y"),
        y2={"field": "y2"},
        color=amount("density", **shade),
        tooltip=hover(tests="Tests"),
    )


def group_means(groups: Mapping[str, PerTest], values: PerTest, axis: Axis, title: str | None = None) -> list[Spec]:
    """The mean and one SD of each group, lowest first. With a `title` the groups go across, and otherwise down."""
    names = np.array([f"{name} ({group.count})" for name, group in groups.items()])
    moments = np.array([values.among(group).mean_and_sd() for group in groups.values()], dtype=float).reshape(-1, 2)
    order = np.argsort(moments[:, 0], kind="stable")
    means, spreads = moments[order, 0], np.nan_to_num(moments[order, 1])
    rows = Rows(
        name=names[order],
        mean=means,
        at=axis.clip(means),
        low=axis.clip(means - spreads),
        high=axis.clip(means + spreads),
    )
    along, other = ("x", "y") if title else ("y", "x")
    names_axis = {along: label("name", title=title, axis={"labelAngle": -35, "labelLimit": 110} if title else {})}
    bar = {other: axis.channel("low"), f"{other}2": {"field": "high"}}
    dot = {other: axis.channel("at"), "tooltip": hover(name="Tests", mean="Mean")}
    return [
        layer(rows, {"type": "rule", "color": BLUE, "strokeWidth": 1.5}, **names_axis, **bar),
        layer(rows, {"type": "circle", "color": BLUE, "size": 45, "opacity": 1}, **names_axis, **dot),
    ]


def input_layers(tests: PublicData, values: PerTest, up: Axis) -> dict[str, list[Spec]]:
    """For each input, `values` against it: a cloud for a number, and group means for a category."""
    layers = {}
    for name, own in tests.inputs.items():
        if own.is_text:
            groups = own.filled("not given").among(values).groups(MAX_CATEGORIES, OTHER)
            layers[name] = group_means(groups, values, up, tests.title(name))
        else:
            layers[name] = [cloud(tests, len(tests.inputs), tests.axes[name], own, up, values)]
    return layers

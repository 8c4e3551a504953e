"""The tests themselves: each variable's distribution, and how the variables go together."""

import numpy as np

from frpbench.core.arrays import Array
from frpbench.output.tables import number
from frpbench.views.figures.figure import Figure, Rows, Spec, amount, grid, hover, label, layer, panel
from frpbench.views.figures.layers import MAX_CATEGORIES, OTHER, cloud, input_layers
from frpbench.views.figures.style import DIVERGING
from frpbench.views.figures.view import PublicData

MAX_IN_MATRIX = 6


def distributions(tests: PublicData) -> Figure:
    panels = []
    for name, values in tests.variables.items():
        count = {"y": amount("height", title="Tests", axis={"tickCount": 4}), "tooltip": hover(tests="Tests")}
        if values.is_text:
            groups = values.groups(MAX_CATEGORIES, OTHER)
            sizes = [group.count for group in groups.values()]
            across = label("name", title=name, axis={"labelAngle": -35, "labelLimit": 110})
            note = ""
            bars = layer(Rows(name=list(groups), tests=sizes, height=sizes), {"type": "bar"}, x=across, **count)
        else:
            axis = tests.axes[name]
            cuts, counts = values.bins(axis.edges)
            edges, note = axis.edges[cuts], values.beyond(axis)
            rows = Rows(low=edges[:-1], high=edges[1:], tests=counts, height=counts / np.diff(cuts))
            mark = {"type": "rect", "stroke": "white", "strokeWidth": 0.5}
            bars = layer(rows, mark, x=axis.channel("low", grid=False), x2={"field": "high"}, y2={"datum": 0}, **count)
        panels.append(panel([bars], 230, 140, "", note))
    caption = "Where the bars are low, few tests stand behind any score. A wide bar shares its tests among its classes."
    return Figure("distributions", "Distributions", caption, grid(panels))


def target_against_inputs(tests: PublicData) -> list[Spec]:
    """As pages."""
    target, up = tests.variables[tests.problem.target.name], tests.axes[tests.problem.target.name]
    panels = []
    for name, layers in input_layers(tests, target, up).items():
        values = tests.inputs[name]
        if values.is_text:
            notes = ["Mean ± SD"]
        else:
            notes = [
                f"R = {number(values.correlation(target), 2)}",
                values.beyond(tests.axes[name]) or target.beyond(up),
            ]
        panels.append(tests.style.panel(layers, len(tests.inputs), (230, 170), "", *notes))
    return tests.style.pages(panels)


def _correlations(tests: PublicData) -> Array:
    columns = [tests.variables[name] for name in tests.axes]
    return np.array([[a.correlation(b) for b in columns] for a in columns], dtype=float)


def correlations(tests: PublicData) -> Figure | None:
    names = list(tests.axes)
    if len(names) < 2:
        return None
    r = _correlations(tests).ravel().round(2) + 0  # adding zero turns -0.0 into 0.0
    rows = Rows(a=np.repeat(names, len(names)), b=np.tile(names, len(names)), r=r)
    place = {"x": label("b", axis={"labelAngle": -35}), "y": label("a")}
    scale = {"domain": [-1, 0, 1], "range": DIVERGING, "interpolate": "rgb"}
    shade = amount("r", title="Pearson's R", scale=scale)
    layers = [
        layer(rows, {"type": "rect", "stroke": "white"}, **place, color=shade),
        layer(rows, {"type": "text"}, **place, text=amount("r", format=".2f")),
    ]
    caption = "A model cannot separate the effects of two inputs that go closely together in the tests."
    return Figure("correlations", "Correlations", caption, panel(layers, 42 * len(names), 34 * len(names)))


def scatter_matrix(tests: PublicData) -> Figure | None:
    names = list(tests.axes)
    if len(names) < 2:
        return None
    closest = np.argsort(-np.nan_to_num(np.abs(_correlations(tests)[-1, :-1])), kind="stable")[: MAX_IN_MATRIX - 1]
    shown = [*(names[index] for index in sorted(closest)), names[-1]]
    count = len(shown) * (len(shown) - 1) // 2
    lines = []
    for row, up in enumerate(shown[1:], 1):
        panels = []
        for column, across in enumerate(shown[:row]):
            x, y = tests.axes[across], tests.axes[up]
            points = cloud(tests, count, x, tests.variables[across], y, tests.variables[up])
            for channel, is_outer in (("x", up == shown[-1]), ("y", column == 0)):
                if not is_outer:
                    points["encoding"][channel]["axis"] |= {"labels": False, "ticks": False, "title": None}
            if column == 0:  # labels of one width keep the rows in line
                points["encoding"]["y"]["axis"] |= {"minExtent": 45, "maxExtent": 45}
            panels.append(panel([points], 135, 135))
        lines.append({"hconcat": panels, "spacing": 12})
    caption = "Each pair of variables." if len(shown) == len(names) else "The target, and the inputs closest to it."
    return Figure("matrix", "Scatter matrix", caption, {"vconcat": lines, "spacing": 12})

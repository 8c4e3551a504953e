"""The plots of an explanation, each drawn from the table of its name."""

import textwrap
from collections.abc import Callable, Iterator, Mapping

import polars as pl

from frpbench.commands.predict.input_notes import with_unit
from frpbench.core.problem import Problem
from frpbench.output.tables import cell
from frpbench.scoring.metric_names import MAPE
from frpbench.views.figures.curves import parameter_sweep, sensitivity_curves
from frpbench.views.figures.figure import Rows, Spec, amount, grid, label, layer, panel
from frpbench.views.figures.style import GREY, SCREEN

WIDTH, HEIGHT = 320, 220
MODEL = label("model")


def charts(tables: Mapping[str, pl.DataFrame], problem: Problem, held: str) -> Iterator[tuple[str, Spec]]:
    draw: dict[str, Callable[[pl.DataFrame], Spec]] = {
        "importance": lambda table: _bars(table, "mape_increase", "Rise in held-out MAPE when shuffled (points)"),
        "garson": lambda table: _bars(table, "share", "Garson's share of the weights (%)"),
        "shap": lambda table: _shap(table, problem),
        "errors": _errors,
        "curves": lambda table: _curves(table, problem, held),
        "tuning": _tuning,
        "sweep": _sweep,
    }
    return ((name, draw[name](table)) for name, table in tables.items() if name in draw)


def _panels(
    table: pl.DataFrame, by: str, draw: Callable[[Rows], list[Spec]], width: int, height: int, columns: int = 2
) -> Spec:
    """A panel for each value of a column."""
    parts = table.group_by(by, maintain_order=True)
    return grid([panel(draw(Rows.of(part)), width, height, str(title)) for (title,), part in parts], columns)


def _sharing(channel: str) -> Spec:
    return {"resolve": {"scale": {channel: "shared"}}}


def _bars(table: pl.DataFrame, column: str, title: str) -> Spec:
    place = {"x": amount(column, title=title), "y": label("input"), "yOffset": MODEL}
    return panel([layer(Rows.of(table), {"type": "bar"}, **place, color=MODEL)], WIDTH, {"step": 18})


def _errors(table: pl.DataFrame) -> Spec:
    x = amount(MAPE, title="Held-out MAPE (%)", scale={"domain": [0, 1.05 * max(table[MAPE])]})
    dot = {"type": "point", "filled": True, "size": 60, "opacity": 0.85}

    def draw(rows: Rows) -> list[Spec]:
        return [layer(rows, dot, x=x, y=label("range"), color=MODEL, shape=MODEL)]

    return _panels(table, "input", draw, 170, 110, columns=3)


def _curves(table: pl.DataFrame, problem: Problem, held: str) -> Spec:
    vary, by = table["input"][0], table["by"][0]
    plots = []
    for (value,), points in table.group_by("by_value", maintain_order=True):
        plots.append((with_unit(f"{by} = {cell(value)}", by, problem) if by else "", points))
    (chart,) = sensitivity_curves(plots, problem, {model: model for model in table["model"]}, SCREEN)
    subtitle = [*textwrap.wrap(f"Held: {held}" if held else "", 110), "Dashed: outside the range of the tests."]
    title = {"text": f"{problem.target.name} against {vary}", "subtitle": subtitle, "offset": 12}
    return chart | _sharing("y") | {"title": title}


def _tuning(table: pl.DataFrame) -> Spec:
    x = amount("trial", title="Trial", axis={"tickMinStep": 1, "format": "d"})
    up = {"title": "RMS of ln(predicted/measured), inner folds", "scale": {"type": "log", "nice": False, "padding": 8}}

    def draw(rows: Rows) -> list[Spec]:
        return [
            layer(rows, {"type": "line", "color": GREY, "interpolate": "step-after"}, x=x, y=amount("best", **up)),
            layer(rows, {"type": "point", "filled": True}, x=x, y=amount("error", **up), color=label("state")),
        ]

    table = table.with_columns(pl.col("state").replace("pruned", "pruned: scored on some of the folds only"))
    return _panels(table, "model", draw, WIDTH, HEIGHT) | _sharing("y")


def _sweep(table: pl.DataFrame) -> Spec:
    plots = []
    for (model,), own in table.group_by("model", maintain_order=True):
        splits = {split: rows[MAPE].to_numpy() for (split,), rows in own.group_by("split", maintain_order=True)}
        plots.append((model, "MAPE (%)", splits))
    values = table.filter(model=table["model"][0], split=table["split"][0])["value"].to_list()
    (chart,) = parameter_sweep(table["parameter"][0], values, plots, SCREEN)
    return chart | _sharing("y")


def _shap(table: pl.DataFrame, problem: Problem) -> Spec:
    value = pl.col("value").cast(pl.Float64, strict=False)
    table = table.with_columns(
        rank=((value.rank() - 0.5) / value.count()).over("model", "input"),
        size=pl.col("shap").abs().mean().over("input"),
        spread=pl.int_range(pl.len()).over("model", "input") % 7,
    ).sort("size", descending=True, maintain_order=True)
    dot = {"type": "circle", "stroke": GREY, "strokeWidth": 0.4, "opacity": 0.9, "invalid": None}
    encoding = {
        "x": amount("shap", title=f"SHAP value, {problem.target.label}"),
        "y": label("input", scale={"domain": table["input"].unique(maintain_order=True).to_list()}),
        "yOffset": amount("spread", scale={"domain": [-4, 10]}),
        "color": amount("rank", title="Input, from lowest to highest", scale={"range": "heatmap"}),
    }
    height = 34 * table["input"].n_unique()
    return _panels(table, "model", lambda rows: [layer(rows, dot, **encoding)], WIDTH, height) | _sharing("x")

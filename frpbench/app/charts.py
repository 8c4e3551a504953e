"""The charts of one member. The page gives each its width."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from frpbench.commands.predict.text import THREE_FIGURES
from frpbench.core.problem import Column
from frpbench.data.specimens import Specimens
from frpbench.formulas.typeset import axis_label
from frpbench.views.figures.figure import Rows, Spec, amount, hover, label, layer
from frpbench.views.figures.style import GREY, INK, PALETTE, SKY, VERMILION

IN_THE_ROW = {"type": "text", "align": "left", "x": 4, "limit": {"expr": "width - 8"}}
RED_MARK = {"type": "tick", "size": 16, "thickness": 3, "color": VERMILION, "opacity": 1}
LEFT_OF_THE_MARK = {"type": "text", "align": "right", "dx": -8, "fontWeight": "bold", "fontSize": 12}


def _numbers(table: pl.DataFrame, name: str) -> Any:
    return table[name].to_numpy()


def predictions(table: pl.DataFrame, titles: Mapping[str, str], target: Column) -> Spec:
    """A row for each model: its interval, prediction and governing limit. The first has the characteristic value."""
    table = table.filter(pl.col("prediction").is_not_null())
    headings, limits = [], []
    for row in table.iter_rows(named=True):
        status = None if row["status"] == "ok" else row["status"]
        headings.append(" · ".join(filter(None, [titles[row["model"]], row["advised"], status])))
        limits.append(f"governed by {'; '.join(row['governed_by'])}" if row["governed_by"] else "")
    ends = {name: _numbers(table, name) for name in ("prediction", "lower", "upper", "without_own") if name in table}
    rows = Rows(
        model=table["model"].to_list(),
        heading=headings,
        limit=limits,
        shown=[THREE_FIGURES(value) for value in table["prediction"]],
        colour=np.where(table["advised"].is_null(), "#c4c9ce", SKY),
        **ends,
    )
    lead = table.head(1).drop_nulls("characteristic")
    answer = Rows(
        model=lead["model"].to_list(),
        characteristic=_numbers(lead, "characteristic"),
        safe=[THREE_FIGURES(value) for value in lead["characteristic"]],
    )
    every = np.concatenate(list(ends.values()))
    low, high = float(np.nanmin(every)), float(np.nanmax(every))
    margin = 0.14 * (high - low or high)
    scale = {"domain": [max(low - margin, 0), high + margin / 3], "nice": False}

    def x(name: str) -> Spec:
        return amount(name, title=axis_label(target), scale=scale, axis={"tickCount": 6})

    y = label("model", axis=None)
    tip = hover(shown="prediction")
    fill = label("colour", scale=None)
    layers = [
        layer(rows, {**IN_THE_ROW, "dy": -17, "fontSize": 12}, y=y, text=label("heading")),
        layer(rows, {**IN_THE_ROW, "dy": 15, "color": GREY}, y=y, text=label("limit")),
        layer(rows, {"type": "bar", "height": 10}, y=y, x=x("lower"), x2={"field": "upper"}, color=fill, tooltip=tip),
        layer(answer, RED_MARK, y=y, x=x("characteristic")),
        layer(answer, LEFT_OF_THE_MARK, y=y, x=x("characteristic"), text=label("safe")),
        layer(rows, {"type": "circle", "size": 80, "color": INK, "opacity": 1}, y=y, x=x("prediction"), tooltip=tip),
    ]
    if "without_own" in ends:
        layers.append(layer(rows, {"type": "point", "size": 70, "color": INK}, y=y, x=x("without_own")))
    return {"layer": layers, "height": 54 * table.height}


def among_tests(values: Mapping[str, Any], tests: Specimens) -> Spec | None:
    """A row for each numeric input, on a scale of its own: the tests' values, and the member's."""
    headings, places, own_places, rows_of_places = [], [], [], []
    for column in tests.problem.columns:
        if column.categories is not None or column.name not in values or column.name not in tests.learner_inputs:
            continue
        own = values[column.name]
        known = tests.frame[column.name].drop_nulls().unique().to_numpy()
        low, high = min(known.min(), own), max(known.max(), own)
        heading = f"{axis_label(column)} = {own:.4g}; tests: {known.min():.4g} to {known.max():.4g}"
        distinct = np.unique(np.round((known - low) / (high - low or 1), 3))
        headings.append(heading)
        own_places.append((own - low) / (high - low or 1))
        places += distinct.tolist()
        rows_of_places += [heading] * len(distinct)
    if not headings:
        return None
    x = amount("place", axis=None, scale={"domain": [-0.02, 1.02], "nice": False})
    y = label("heading", axis=None)
    member = Rows(heading=headings, place=own_places)
    diamond = {"type": "point", "shape": "diamond", "filled": True, "size": 130, "color": VERMILION, "opacity": 1}
    layers = [
        layer(member, {**IN_THE_ROW, "dy": -9}, y=y, text=label("heading")),
        layer(Rows(heading=rows_of_places, place=places), {"type": "tick", "size": 11, "yOffset": 7}, x=x, y=y),
        layer(member, {**diamond, "yOffset": 7}, x=x, y=y),
    ]
    return {"layer": layers, "height": 36 * len(headings)}


def sweep(
    table: pl.DataFrame, values: Sequence[float], titles: Mapping[str, str], axes: Sequence[Column], required: float
) -> Spec:
    """Each model's characteristic value against the varied input. `axes` are that input and the target."""
    varied, target = axes
    table = table.filter(pl.col("characteristic").count().over("model") > 0)  # or lines and dots would differ in colour
    rows = Rows(
        model=[titles[name] for name in table["model"]],
        value=np.array(values, dtype=float)[table["specimen"].to_numpy() - 1],
        characteristic=_numbers(table, "characteristic"),
        status=table["status"].to_list(),
    )
    step = values[1] - values[0] if len(values) > 1 else 1
    ticks = {"tickMinStep": step, "tickCount": 8}
    title = f"{varied.meaning}, {axis_label(varied)}"
    x = amount("value", title=title, scale={"zero": False, "nice": False}, axis=ticks)
    y = amount("characteristic", title=f"Characteristic {axis_label(target)}", scale={"zero": False})
    colour = label("model", legend={"columns": 2, "labelLimit": 150, "symbolType": "stroke", "symbolStrokeWidth": 3})
    # Once the colours are used up, they come again in dashes.
    dashes = [[1, 0]] * len(PALETTE) + [[5, 3]] * table["model"].n_unique()
    dash = {**colour, "scale": {"range": dashes}}
    unlisted = label("model", legend=None)
    tip = hover(model="model", value=varied.name, characteristic="characteristic", status="status")
    hollow = {"condition": {"test": "datum.status == 'ok'", "value": 1}, "value": 0}
    dots = {"type": "point", "size": 36, "strokeWidth": 1.2, "opacity": 1}
    level = Rows(characteristic=[float(required)])
    layers = [
        layer(rows, {"type": "line", "strokeWidth": 1.5}, x=x, y=y, color=colour, strokeDash=dash),
        layer(rows, dots, x=x, y=y, stroke=unlisted, fill=unlisted, fillOpacity=hollow, tooltip=tip),
        layer(level, {"type": "rule", "color": INK, "strokeDash": [5, 3]}, y=y),
        layer(level, {**IN_THE_ROW, "dy": -8, "text": "required"}, y=y),
    ]
    return {"layer": layers, "height": 220}

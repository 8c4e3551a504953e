"""Printing an explanation in each format."""

import polars as pl

from frpbench.commands.explain.explaining import Explanation
from frpbench.commands.explain.topics import TOPICS
from frpbench.errors import InputError
from frpbench.output.tables import DATA_FORMS, Block, Format, Table, Verbatim, cell, figures, render

CURVE_POINTS_SHOWN = 6
AS_ROUNDED = Format("{:.10g}".format)
POINT = Format(lambda point: figures(4)(point["prediction"]) + ("*" if point["outside_tests"] else ""))


def render_explanation(explanation: Explanation, form: str) -> str:
    tables = explanation.tables
    if form == "csv" and len(tables) != 1:
        raise InputError(f"CSV holds one table, and these options make {', '.join(tables) or 'none'}. Use --out.")
    if form in DATA_FORMS:
        extras = {
            "formula": explanation.formulas,
            "short_formula": explanation.short_formulas,
            "held": explanation.held,
        }
        given = {key: value for key, value in extras.items() if value}
        return render([Table(frame, name=name) for name, frame in tables.items()], form, given)
    blocks: list[Block] = [_for_reading(name, explanation) for name in tables]
    # A network's tables say the same as its formula, and more readably.
    networks = set(tables["scaling"]["model"]) if "scaling" in tables else set()
    written = [model for model in explanation.formulas if model not in networks]
    if form == "latex":
        displays = [render([f"formula: {model}"], form) + explanation.latex(model) for model in written]
        return "\n".join(filter(None, [render(blocks, form), *displays]))
    blocks += [Verbatim(f"formula: {model}", explanation.for_reading(model)) for model in written]
    return render(blocks, form)


def _for_reading(name: str, explanation: Explanation) -> Table:
    frame, target = explanation[name], explanation.problem.target
    if name == "scaling":
        return Table(_without_lone_model(frame), "scaling: symbol = (transform(input) - centre)/spread")
    if explanation.topics[name] == "weights":  # one layer of a network
        total = "bias + sum of weight*symbol"
        unit = total if frame["unit"][0] == "z_out" else f"tanh({total})"
        return Table(_without_lone_model(frame), f"{name}: unit = {unit}")
    title = f"{name}: {TOPICS[name]}"
    if name in ("curves", "shap") and target.unit:
        title += f"; {target.name} in {target.unit}"
    if name == "curves":
        return _curves(frame, f"{title}. * Outside the tests. Held: {explanation.held or 'nothing'}")
    if name == "shap":
        sizes = frame.group_by("model", "input", maintain_order=True).agg(mean_absolute=pl.col("shap").abs().mean())
        frame = sizes.sort("model", "mean_absolute", descending=[False, True])
    if name == "constants":  # they are rounded already, each to its own interval
        return Table(_without_lone_model(frame), title, formats=dict.fromkeys(("value", "low", "high"), AS_ROUNDED))
    if name == "errors":
        frame = frame.drop("low", "high")
    formats = {column.name: figures(3) for column in frame if column.dtype == pl.Float64}
    return Table(_without_lone_model(frame), title, formats=formats)


def _without_lone_model(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.drop("model") if frame["model"].n_unique() == 1 else frame


def _curves(frame: pl.DataFrame, title: str) -> Table:
    """A row for each curve, and a column for a few of its points."""
    values = frame["value"].unique(maintain_order=True)
    shown = values.gather_every(max(1, (len(values) - 1) // (CURVE_POINTS_SHOWN - 1)))
    rows: dict[tuple[str, str], dict[str, object]] = {}
    formats = {}
    for point in frame.filter(pl.col("value").is_in(shown.to_list())).iter_rows(named=True):
        curve = f"{point['by']}={cell(point['by_value'])}" if point["by"] else ""
        row = rows.setdefault((point["model"], curve), {"model": point["model"], "curve": curve})
        column = f"{point['input']}={cell(point['value'])}"
        formats[column] = POINT
        row[column] = None
        if point["prediction"] is not None:
            row[column] = {key: point[key] for key in ("prediction", "outside_tests")}
    return Table(pl.DataFrame(list(rows.values()), infer_schema_length=None), title, formats=formats)

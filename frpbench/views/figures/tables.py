"""The tables that the site and the paper both have. Each writer adds its own title, notes and layout."""

from typing import Any

import polars as pl

from frpbench.scoring.statistics import describe
from frpbench.views.figures.view import PublicData, View

STATISTICS = {"min": "Min", "max": "Max", "mean": "Mean", "median": "Median", "sd": "SD"}
SHAPE = {"skewness": "Skewness", "kurtosis": "Kurtosis"}
ENDS = pl.List(pl.Float64)
TRIMMED = "Single tests are withheld: ranges leave out the most extreme, and end on round numbers."


def statistics(tests: PublicData, in_full: bool = False) -> pl.DataFrame:
    """A row for each numeric variable. `in_full` gives exact statistics of all kinds, unless the tests are withheld."""
    rows = []
    for name, axis in tests.axes.items():
        values = tests.variables[name]
        row: dict[str, Any] = {"Variable": name, "Meaning": tests.quantity(name).meaning, "Tests": values.count}
        if in_full and (each := values.each()) is not None:
            found = describe(each)
            row |= {title: found[key] for key, title in (STATISTICS | SHAPE).items()}
        else:
            mean, sd = values.mean_and_sd()
            row |= {"Range": values.span(axis), "Mean": mean, "SD": sd}
        rows.append(row)
    types: dict[str, Any] = {"Range": ENDS, "Mean": pl.Float64, "SD": pl.Float64}
    return pl.DataFrame(rows, schema_overrides={name: kind for name, kind in types.items() if name in rows[0]})


def rank_points(view: View) -> tuple[pl.DataFrame, dict[str, tuple[str, str]]]:
    """A row for each ranked model, in order of rank; and for each column of points, its split and its metric."""
    columns = {"Model": pl.Series(view.ranked)}
    groups = {}
    for split, points in view.points.items():
        group = split if len(view.splits) > 1 else ""
        for column in points:
            name = f"{group} {column.name}" if group and column.name != "Sum" else column.name
            columns[name] = column
            groups[name] = (group, column.name)
    return pl.DataFrame(columns), groups


def rank_points_notes(view: View) -> list[str]:
    notes = ["On each metric a model earns one point, and one more for each model that does worse."]
    if len(view.splits) > 1:
        notes.append("The rank follows the testing set alone, since the sum counts training tests.")
    return notes

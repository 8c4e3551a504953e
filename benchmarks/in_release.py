"""The tasks that `releases.py` runs. They use only what both this tree and release 0.2.0 have."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import frpbench
from frpbench.data.specimens import build
from frpbench.registry.discovery import discover
from frpbench.scoring.own_protocol import with_own_tests

DRAWS = 10
OWN = 3


def specimens_of(rows: pl.DataFrame, task: dict[str, Any], with_target: bool = True) -> frpbench.Specimens:
    problem = discover().problem(task["problem"])
    if not with_target:
        rows = rows.drop(problem.target.name)
        if "anchored" in problem.quantities:
            rows = rows.with_columns(anchored=pl.lit("yes"))
    card = frpbench.Card("exported", problem.name, stands_in_without=task["lacks"])
    return build(card, problem, rows.drop("fold"), with_target=with_target)


def lower_values(rows: pl.DataFrame, task: dict[str, Any]) -> pl.DataFrame:
    """What `predict` says of each test when its dataset is the other folds' studies."""
    tables = []
    for fold in rows["fold"].unique().sort():
        training, held_out = specimens_of(rows.filter(pl.col("fold") != fold), task), rows.filter(fold=fold)
        new = specimens_of(held_out, task, with_target=False)
        table = frpbench.predict(new, task["models"], training, repeats=1, seed=task["seed"], jobs=1)
        table = table.join(held_out.select("specimen", measured=training.problem.target.name), on="specimen")
        tables.append(table.select("specimen", "model", "measured", "lower", "upper", "characteristic", "status"))
    return pl.concat(tables)


def own_tests(rows: pl.DataFrame, task: dict[str, Any]) -> pl.DataFrame:
    """Each model's MAPE on the scored tests, before and after the update, for several draws of the revealed tests."""
    tests = specimens_of(rows, task)
    grouped = frpbench.run(tests, models=task["models"], repeats=1, seed=task["seed"], jobs=1).contests[0]
    if not np.array_equal(grouped.folds.assignment[0], rows["fold"]):
        raise SystemExit("The two releases assign these studies to different folds.")
    found = []
    for draw in range(DRAWS):
        folds = replace(grouped.folds, protocol=replace(grouped.folds.protocol, seed=task["seed"] + draw))
        after = with_own_tests(replace(grouped, folds=folds), OWN)
        scored = after.folds.with_role("scored")
        for pair in zip(grouped.results, after.results, strict=True):
            errors = [100 * np.abs(result.predictions[0] / tests.target - 1)[scored].mean() for result in pair]
            found.append((pair[0].model.name, draw, *errors))
    return pl.DataFrame(found, ["model", "draw", "before", "after"], orient="row")


def main(name: str, place: str) -> None:
    folder = Path(place)
    rows, task = pl.read_parquet(folder / "tests.parquet"), json.loads((folder / "task.json").read_text())
    offered = {model.name for model in discover().models_of(task["problem"])}
    task["models"] = [model for model in task["models"] if model in offered]
    tasks = {"lower_values": lower_values, "own_tests": own_tests}
    tasks[name](rows, task).write_parquet(folder / "rows.parquet")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""A dataset as a plain table with its folds, for models that run elsewhere."""

from typing import Any

import polars as pl

from frpbench.core.reading import Reading
from frpbench.core.settings import Settings, SplitOptions
from frpbench.data.protocol import PARTS, Folds, make_folds
from frpbench.data.specimens import Specimens
from frpbench.errors import InputError
from frpbench.reading.loading import Source, load_source
from frpbench.reading.marks import ESTIMATED
from frpbench.registry.discovery import catalogue_with


def export(dataset: Source, **keywords: Any) -> pl.DataFrame:
    """`specimen`, `group`, the inputs that learners see, the target, each repeat's folds, and the other columns.

    Where cells are estimates, the column `estimated` names them. Keywords say how to read and split, as in `run`.
    """
    settings = Settings.of(SplitOptions, Reading, **keywords)
    tests = load_source(dataset, catalogue_with(settings.plugins), settings.reading)
    if tests.learnt:
        raise InputError(f"an export always holds {tests.problem.target.name}, and not a ratio.", option="target")
    folds = make_folds(tests, settings.splitting.settle(tests.has_studies))
    settings.notify(*tests.notes)
    leading = ["specimen", "group", *tests.learner_inputs, tests.problem.target.name]
    others = [name for name in dict.fromkeys([*tests.given, *tests.estimated]) if name not in leading]
    columns = [*map(tests.frame.get_column, leading), *_fold_columns(folds), *map(tests.frame.get_column, others)]
    if tests.estimated:
        columns.append(_estimate_marks(tests))
    return pl.DataFrame(columns)


def _fold_columns(folds: Folds) -> list[pl.Series]:
    if folds.protocol.name == "holdout":
        part_of = {number: part for part, number in PARTS.items()}
        return [pl.Series("part", folds.assignment[0]).replace_strict(part_of)]
    return [pl.Series(f"fold_{repeat}", fold) for repeat, fold in enumerate(folds.assignment, 1)]


def _estimate_marks(tests: Specimens) -> pl.Series:
    marks = []
    for row in range(len(tests)):
        names = [name for name, is_estimate in tests.estimated.items() if is_estimate[row]]
        marks.append(" ".join(names) or None)
    return pl.Series(ESTIMATED, marks, dtype=pl.String)

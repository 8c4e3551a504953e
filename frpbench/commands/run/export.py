"""A dataset as a plain table with its folds, for models that run elsewhere."""

from typing import Unpack

import polars as pl

from frpbench.commands.context import Context
from frpbench.core.keywords import ExportKeywords
from frpbench.core.signatures import with_keywords
from frpbench.data.protocol import PARTS, Folds
from frpbench.data.specimens import Specimens
from frpbench.errors import InputError
from frpbench.reading.body import ESTIMATED
from frpbench.reading.loading import Source


@with_keywords
def export(dataset: Source, **keywords: Unpack[ExportKeywords]) -> pl.DataFrame:
    """`specimen`, `group`, the inputs that learners see, the target, each repeat's folds, and the other columns.

    Where cells are estimates, the column `estimated` names them.
    """
    context = Context.open(keywords)
    tests = context.load(dataset)
    if tests.learnt:
        raise InputError(f"an export always holds {tests.problem.target.name}, and not a ratio.", option="target")
    folds = context.experiment(tests).folds
    leading = ["specimen", "group", *tests.learner_inputs, tests.problem.target.name]
    others = [name for name in dict.fromkeys([*tests.given, *tests.estimated]) if name not in leading]
    columns = [*map(tests.frame.get_column, leading), *_fold_columns(folds), *map(tests.frame.get_column, others)]
    if tests.estimated:
        columns.append(_estimated_names(tests))
    return pl.DataFrame(columns)


def _fold_columns(folds: Folds) -> list[pl.Series]:
    if folds.protocol.name == "holdout":
        part_of = {number: part for part, number in PARTS.items()}
        return [pl.Series("part", folds.assignment[0]).replace_strict(part_of)]
    return [pl.Series(f"fold_{repeat}", fold) for repeat, fold in enumerate(folds.assignment, 1)]


def _estimated_names(tests: Specimens) -> pl.Series:
    cells = []
    for row in range(len(tests)):
        names = [name for name, is_estimate in tests.estimated.items() if is_estimate[row]]
        cells.append(" ".join(names) or None)
    return pl.Series(ESTIMATED, cells, dtype=pl.String)

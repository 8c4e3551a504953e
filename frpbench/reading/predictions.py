"""Predictions made elsewhere, as a file or as bare numbers, matched to the tests by specimen number."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from frpbench.core.arrays import Array
from frpbench.core.problem import Column
from frpbench.core.reading import Reading
from frpbench.core.specimen_numbers import ranges_text
from frpbench.data.faults import BadCell, BadCellsError, cell_lines
from frpbench.data.protocol import PARTS, Folds
from frpbench.data.specimens import Specimens
from frpbench.errors import Choice, InputError, Note, warning
from frpbench.reading.bad_cells import bad_cell
from frpbench.reading.headers import key, split_header
from frpbench.reading.layout import read_table
from frpbench.reading.table import MAX_RANGES, FileColumn, FileTable, rows_text
from frpbench.reading.values import read_values

PREDICTION = re.compile(r"(?:predictions?|predicted|pred)(\d{0,4})")
MAX_FAULTS_SHOWN = 200
FOLD = re.compile(r"fold(\d{0,4})")
LAYOUT = "Give a header row with specimen and prediction, or with prediction_1, prediction_2, ... for each repeat."


@dataclass(frozen=True, eq=False)
class Predictions:
    values: Array  # repeats x tests
    folds: dict[int, Array]  # repeat -> the folds that the file itself gives
    notes: Sequence[Note]

    def check_folds(self, folds: Folds) -> None:
        for repeat, theirs in self.folds.items():
            if repeat <= len(folds.assignment) and not np.array_equal(theirs, folds.assignment[repeat - 1]):
                raise InputError(
                    f"The file's folds for repeat {repeat} are not those being scored ({folds.describe()}).",
                    Choice("If the export had other folds", {**_protocol_shown(theirs, folds), "seed": ...}),
                    Choice("If it kept only some tests", {"where": ...}),
                    Choice("If it had another protocol", {"protocol": ...}),
                )


def _protocol_shown(theirs: Array, folds: Folds) -> dict[str, Any]:
    """The number of folds, where the file shows another than that being scored."""
    count = len(np.unique(theirs))
    return {} if folds.protocol.name == "holdout" or count == folds.assignment.max() else {"folds": count}


def _recognise(header: str) -> str | None:
    name = key(split_header(header).stem)
    return name if name in ("specimen", "repeat") or PREDICTION.fullmatch(name) else None


def read_predictions(source: Any, specimens: Specimens, sheet: str | None, decimal: str | None) -> Predictions:
    """One row a specimen, with a column for each repeat; or one row for each specimen and `repeat`."""
    table = _table(source, sheet, decimal)
    keys = {key(column.header.name): column for column in table.columns}
    if sum(key(column.header.name) == "specimen" for column in table.columns) != 1:
        raise InputError(f"The predictions have no column named specimen, or several. {LAYOUT}")
    target = specimens.problem.target
    measured = keys.get(key(target.name))
    columns = _prediction_columns(table, keys["specimen"], measured)
    bad: list[BadCell] = []
    faults: list[str] = []  # of the specimens and repeats
    choices: dict[str, Choice] = {}

    def numbers(column: FileColumn, unit: str = "") -> Array:
        read = read_values(table, column, Column(column.header.name, "predicted", unit), None, None)
        rules = dict.fromkeys(read.series.is_null().arg_true(), "is required")
        rules |= {fault.row: fault.rule for fault in read.faults}
        for row, rule in sorted(rules.items()):
            if isinstance(rule, Note):
                choices.update({choice.meaning: choice for choice in rule.choices})
                rule = rule.text
            bad.append(bad_cell(table.rows[row], column, row, rule))
        return read.series.to_numpy()

    ids = numbers(keys["specimen"])
    values = np.array([numbers(column, target.unit) for column in columns])
    is_long = "repeat" in keys and len(columns) == 1
    repeats = numbers(keys["repeat"]) if is_long else np.ones(len(ids))
    order = _order(table, specimens, ids, repeats, faults)
    if faults or bad:
        lines = [f"The predictions do not fit {specimens.name}:", *_first(faults), *cell_lines(bad)]
        raise BadCellsError("\n".join(lines), *choices.values(), cells=bad)

    predicted = values[0][order] if is_long else values[:, order[0]]
    divisors = [_divisor(column, specimens) for column in columns]
    factors = [specimens.columns[name] if name else np.ones(len(specimens)) for name in divisors]
    predicted = predicted * np.array(factors)
    notes = [Note(f"Predictions: {', '.join(column.label for column in columns)}."), *table.notes[1:]]
    notes += [Note(f"A predicted ratio is multiplied by {name}.") for name in dict.fromkeys(divisors) if name]
    notes += _scale_warnings(predicted, specimens, columns[0])

    if measured and measured not in columns:
        differs = ~np.isclose(numbers(measured, target.unit)[order], specimens.target, rtol=0.01)
        if rows := sorted(table.rows[row] for row in order[differs]):
            raise InputError(
                f"In {rows_text(rows)}, the predictions' {measured.label} is not the measured {target.name} of "
                f"{specimens.name}. If tests were moved or changed since the export, export them again."
            )
    elif _may_have_moved(specimens):
        raise InputError(
            f"The tests of {specimens.name} are numbered by their position, and nothing shows that none has moved "
            f"since the predictions were made. Keep the exported column {target.name} in the file of predictions, "
            "or score against the exported file, whose numbers are fixed."
        )

    folds: dict[int, Array] = {}
    for name, column in keys.items():
        fold = FOLD.fullmatch(name)
        if fold and fold[1]:
            folds[int(fold[1])] = numbers(column)[order[0]]
        elif fold and is_long:
            folds |= dict(enumerate(numbers(column)[order], 1))
        elif name == "part" and set(column.texts) <= set(PARTS):
            folds[1] = np.array([PARTS[str(text)] for text in column.texts])[order[0]]
    return Predictions(predicted, folds, notes)


def _table(source: Any, sheet: str | None, decimal: str | None) -> FileTable:
    """The table, with its errors and notes in the keywords of `score`, where `sheet` is that of the tests."""
    try:
        table = read_table(source, Reading(sheet=sheet, decimal=decimal), _recognise)
    except InputError as error:
        sheets = [choice for choice in error.choices if "sheet" in choice.options]
        choices = [Choice(choice.meaning, {"predictions_sheet": choice.options["sheet"]}) for choice in sheets]
        option = "predictions_sheet" if error.option == "sheet" else error.option
        raise InputError(error.message, *choices, option=option) from None
    return replace(table, notes=[Note(note.text, warns=note.warns) for note in table.notes])


def _first(faults: Sequence[str]) -> list[str]:
    more = [f"... and {len(faults) - MAX_FAULTS_SHOWN} more"] if faults[MAX_FAULTS_SHOWN:] else []
    return [f"  {line}" for line in (*faults[:MAX_FAULTS_SHOWN], *more)]


def _may_have_moved(specimens: Specimens) -> bool:
    card = specimens.card
    is_frozen = card.official or card.variant_of or card.sha256
    return specimens.numbered_by_position and not is_frozen


def _divisor(column: FileColumn, specimens: Specimens) -> str | None:
    """What turns a column into the target, if its header, or a bracket in it, names one of the problem's ratios."""
    problem, header = specimens.problem, column.header
    for ratio in problem.ratios:
        if {key(header.stem), key(header.remark)} & {key(name) for name in (ratio.name, *ratio.aliases)}:
            return ratio.divisor
    if header.remark and _recognise(column.text):
        raise InputError(f'In the predictions\' {column.label}, "{header.remark}" is no unit that frpbench knows.')
    return None


def _prediction_columns(table: FileTable, specimen: FileColumn, measured: FileColumn | None) -> list[FileColumn]:
    found = []
    for column in table.columns:
        if numbered := PREDICTION.fullmatch(key(column.header.stem)):
            found.append((int(numbered[1] or 1), column))
    others = [column for column in table.columns if column is not specimen]
    if len(others) == 2 and measured:
        others.remove(measured)
    if not found and len(others) == 1:
        return others
    found.sort(key=lambda pair: pair[0])
    if not found or [repeat for repeat, _ in found] != list(range(1, len(found) + 1)):
        raise InputError(f"The predictions' columns are {', '.join(table.names.values())}. {LAYOUT}")
    return [column for _, column in found]


def _order(table: FileTable, specimens: Specimens, ids: Array, repeats: Array, faults: list[str]) -> Array:
    """The file's row for each repeat and test. What does not match is added to `faults`."""
    rows = defaultdict(list)
    for row, place in enumerate(zip(repeats, ids, strict=True)):
        if not math.isnan(sum(place)):
            rows[place].append(row)
    known, seen = set(specimens.ids), sorted({repeat for repeat, _ in rows})
    if seen != list(range(1, len(seen) + 1)) or len(seen) * len(known) > 2 * len(ids) + len(known):
        faults.append("repeat must run 1, 2, ..., with every specimen in each")
        return np.empty(0)
    for (_, specimen), found in rows.items():
        where = rows_text([table.rows[row] for row in found])
        if specimen not in known:
            faults.append(f"{where}: specimen {specimen:g} is unknown")
        elif len(found) > 1:
            faults.append(f"{where}: specimen {specimen:g} is repeated")
    for repeat in seen:
        if absent := sorted(specimen for specimen in known if (repeat, specimen) not in rows):
            within = f" in repeat {repeat:g}" if len(seen) > 1 else ""
            noun = "specimens" if len(absent) > 1 else "specimen"
            faults.insert(0, f"missing{within}: {noun} {ranges_text(absent, MAX_RANGES)}")
    if faults:
        return np.empty(0)
    return np.array([[rows[repeat, specimen][0] for specimen in specimens.ids] for repeat in seen])


def _scale_warnings(predicted: Array, specimens: Specimens, column: FileColumn) -> list[Note]:
    target = specimens.problem.target
    if np.allclose(predicted, specimens.target):
        if not _recognise(column.text):
            raise InputError(f"{column.label} holds the measured values, not predictions. {LAYOUT}")
        return [warning("Warning: the predictions equal the measured values.")]
    median = np.median(predicted / specimens.target)
    if 0.2 < median < 5:
        return []
    sentences = [
        f"Warning: the median prediction is {median:.3g} times the measured {target.name}.",
        f"Predictions are taken in {target.unit or 'its unit'}, unless their header names another unit.",
        *(f'If they are of {r.name}, head them "prediction ({r.name})".' for r in specimens.problem.ratios),
    ]
    return [warning(" ".join(sentences))]


def as_table(predictions: Any, tests: Specimens) -> Any:
    """An array, a series or a list as the table that a file would hold. Anything else is left as it is."""
    is_array = isinstance(predictions, list | tuple) or hasattr(predictions, "__array__")
    if not is_array or hasattr(predictions, "columns"):
        return predictions
    try:
        values = np.atleast_2d(np.asarray(predictions, dtype=float))
    except (TypeError, ValueError):
        raise InputError("must be numbers.", option="predictions") from None
    if values.shape[-1] != len(tests):
        values = values.T
    if values.ndim != 2 or values.shape[-1] != len(tests):
        wanted = f"one for each of the {len(tests)} tests of {tests.name}, in their order, or a row of them a repeat"
        raise InputError(f"has the shape {np.shape(predictions)}. Give {wanted}.", option="predictions")
    repeats = {f"prediction_{repeat}": row for repeat, row in enumerate(values, 1)}
    return pl.DataFrame({"specimen": tests.ids, tests.problem.target.name: tests.target, **repeats}).fill_nan(None)

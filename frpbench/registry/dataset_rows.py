"""The rows of a dataset with code: what its rows.py reads, less the card's `skip`, in its `studies`,
with its added tests, and corrected.
"""

import re
import runpy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from frpbench.core.card import Card
from frpbench.core.errata import ADDED_IN, DROP, ERRATA_FILE, RESTORE, WHOLE_ROW, AddedTest, Erratum
from frpbench.core.specimen_numbers import number_ranges
from frpbench.errors import InputError, UnavailableError, explain_error, unknown

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def read_rows(lineage: Sequence[tuple[Card, Path]], path: Path) -> pl.DataFrame:
    """The first dataset's rows.py has `read(path)`. That of a dataset based on it may have `change(rows)`."""
    rows = pl.DataFrame()
    pending = set(lineage[-1][0].errata)  # an earlier version lacks some of its base's
    added = lineage[-1][0].added
    for card, code in lineage:
        errata = [erratum for erratum in card.errata if erratum in pending]
        pending.difference_update(errata)
        try:
            if not card.based_on:
                rows = _run(code, "read", path)
            elif code.is_file():
                rows = _run(code, "change", rows)
            last_number = rows["specimen"].max()
            rows = _without(rows, card.skip, errata)
            rows = _grouped(rows, card)
            if added and not card.based_on:
                rows = pl.concat([rows, _added_rows(added, last_number)], how="diagonal_relaxed")
            rows = corrected(rows, errata)
        except (Exception, SystemExit) as error:
            name = lineage[-1][0].name
            raise UnavailableError(f"{name} is not available. In {code.parent}: {explain_error(error)}") from error
    return rows


def _run(code: Path, function: str, argument: Path | pl.DataFrame) -> pl.DataFrame:
    defined = runpy.run_path(str(code))
    rows = defined[function](argument) if function in defined else None
    if not isinstance(rows, pl.DataFrame):
        raise InputError(f"{code.name} needs a function `{function}` that returns a polars DataFrame.")
    return with_numbers(rows)


def _added_rows(tests: Sequence[AddedTest], last_number: Any) -> pl.DataFrame:
    """Numbered on from the last specimen of the source file."""
    rows = []
    for number, test in enumerate(tests, last_number + 1):
        cells = {name: number_or_text(cell) for name, cell in test.cells.items()}
        rows.append({"specimen": number, "study": test.study, ADDED_IN: test.version, **cells})
    return pl.DataFrame(rows, infer_schema_length=None)


def number_or_text(cell: str) -> float | str:
    return float(cell) if NUMBER.fullmatch(cell) else cell


def with_numbers(rows: pl.DataFrame) -> pl.DataFrame:
    return rows if "specimen" in rows.columns else rows.with_row_index("specimen", offset=1)


def _without(rows: pl.DataFrame, skip: str, errata: Sequence[Erratum]) -> pl.DataFrame:
    for first, last in number_ranges(skip):
        if not rows["specimen"].is_between(first, last).any():
            raise InputError(f"the card skips specimen {first}, which is not among the rows.")
    return rows.filter(~among(skip) | marked(errata, RESTORE))


def _grouped(rows: pl.DataFrame, card: Card) -> pl.DataFrame:
    if not card.studies:
        return rows
    study_of: dict[int, str] = {}
    for study, numbers in card.studies.items():
        for specimen in rows.filter(among(numbers))["specimen"]:
            if specimen in study_of:
                raise InputError(f"the card puts specimen {specimen} in {study_of[specimen]!r} and in {study!r}.")
            study_of[specimen] = study
    for specimen in rows["specimen"]:
        if specimen not in study_of:
            raise InputError(f"the card puts specimen {specimen} in no study, and does not skip it.")
    return rows.with_columns(study=pl.col("specimen").replace_strict(study_of))


def among(numbers: str) -> pl.Expr:
    """True for the specimens of a list such as "43-45, 70"."""
    specimen = pl.col("specimen")
    none = specimen.is_null()  # an empty list must still give a value for each row
    return pl.any_horizontal(none, *(specimen.is_between(*ends) for ends in number_ranges(numbers)))


def marked(errata: Sequence[Erratum], action: str) -> pl.Expr:
    """True for the specimens that the errata drop, or that they restore."""
    return among(",".join(own.specimen for own in errata if (own.column, own.value) == (WHOLE_ROW, action)))


def corrected(rows: pl.DataFrame, errata: Sequence[Erratum]) -> pl.DataFrame:
    return with_new_values(rows, errata).filter(~marked(errata, DROP))


def with_new_values(rows: pl.DataFrame, errata: Sequence[Erratum]) -> pl.DataFrame:
    """Every row, even those to be dropped. Of two errata for one cell, the later holds."""
    present = set(rows["specimen"])
    for erratum in errata:
        for ends in number_ranges(erratum.specimen):
            if absent := [end for end in ends if end not in present]:
                raise InputError(f"{ERRATA_FILE} names specimen {absent[0]}, which is not among the rows.")
        if erratum.column != WHOLE_ROW:
            value = pl.lit(_new_value(erratum, rows))
            column = pl.when(among(erratum.specimen)).then(value).otherwise(erratum.column)
            rows = rows.with_columns(column.alias(erratum.column))
    return rows


def _new_value(erratum: Erratum, rows: pl.DataFrame) -> float | str | None:
    columns = [name for name in rows.columns if name != "specimen"]
    if erratum.column not in columns:
        raise unknown(f"column in {ERRATA_FILE}:", erratum.column, columns)
    if not erratum.value or rows[erratum.column].dtype == pl.String:
        return erratum.value or None
    try:
        return float(erratum.value)
    except ValueError:
        raise InputError(
            f"{ERRATA_FILE} gives specimen {erratum.specimen} the {erratum.column} {erratum.value!r}. "
            "Write a plain number in the problem's unit, with a point as its decimal mark."
        ) from None

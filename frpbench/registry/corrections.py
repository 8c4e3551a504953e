"""Applying errata to a dataset's rows, which are numbered and in the problem's names and units."""

from collections.abc import Sequence

import polars as pl

from frpbench.core.errata import DROP, ERRATA_FILE, WHOLE_ROW, Erratum
from frpbench.core.specimen_numbers import number_ranges
from frpbench.errors import InputError, unknown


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

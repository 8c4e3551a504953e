"""The beams without stirrups."""

from pathlib import Path

import polars as pl

# By position in columns B to M: a summary table to their right repeats the headers.
HEADERS = ["reference", "year", "shape", "a_d", "d", "b", "fc", "rho", "Ef", "ffu", "fibre", "V"]
NUMBERS = ["b", "d", "a_d", "fc", "rho", "Ef", "ffu", "V"]
FIBRES = {"A": "AFRP", "B": "BFRP", "C": "CFRP", "G": "GFRP"}


def read(path: Path) -> pl.DataFrame:
    table = pl.read_excel(path, columns=range(1, 13), infer_schema_length=0)
    table.columns = HEADERS
    rows = table.with_row_index("specimen", offset=1)
    rows = rows.select("specimen", "shape", pl.col(NUMBERS).cast(pl.Float64), pl.col("fibre"))
    rows = rows.filter(pl.col("shape") == "R", pl.col("b").is_not_null()).drop("shape")
    return rows.with_columns(pl.col("rho") / 100, pl.col("fibre").replace_strict(FIBRES))

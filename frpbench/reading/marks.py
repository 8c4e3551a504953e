"""Marks that change what a test's cell holds: ditto marks, and an export's marks on its estimates."""

import re
from dataclasses import replace

from frpbench.errors import Note, warning
from frpbench.reading.grid import text_of
from frpbench.reading.table import FileColumn

DITTO = re.compile(r"[-–— ]*([\"“”„‟〃〞″ʺ＂]|['‘’′,/]{2})[-–— ]*|ditto|同上", re.I)
ESTIMATED = "estimated"  # the column in which an export names each test's estimated columns


def carry_dittos(column: FileColumn) -> tuple[FileColumn, list[Note]]:
    cells = list(column.cells)
    marked = [row for row, cell in enumerate(cells) if row and isinstance(cell, str) and DITTO.fullmatch(cell)]
    if not marked:
        return column, []
    for row in marked:
        cells[row] = cells[row - 1]
    note = warning(f"In {column.label}, each ditto mark takes the cell above it ({len(marked)} in all).")
    return replace(column, cells=cells), [note]


def without_estimates(columns: list[FileColumn]) -> list[FileColumn]:
    """An export's columns with its estimates blanked, so that they are estimated, and marked as such, again."""
    by_header = {column.text: column for column in columns}
    if not {"specimen", "group", ESTIMATED} <= set(by_header):
        return columns
    marks = [text_of(cell).split() for cell in by_header[ESTIMATED].cells]
    measured = []
    for column in columns:
        if column.text != ESTIMATED:
            cells = [
                "" if column.header.name in names else cell for cell, names in zip(column.cells, marks, strict=True)
            ]
            measured.append(replace(column, cells=cells))
    return measured

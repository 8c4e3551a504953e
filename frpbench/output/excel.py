"""A table as an Excel workbook."""

import io
from datetime import datetime

import xlsxwriter

from frpbench.output.tables import Format, Table, cell

MAX_WIDTH = 60


def to_xlsx(*tables: Table) -> bytes:
    """Several tables have a sheet each, under their titles."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same table gives the same bytes
        for table in tables:
            _add_sheet(book, table, table.title if len(tables) > 1 else None)
    return content.getvalue()


def _add_sheet(book: xlsxwriter.Workbook, table: Table, title: str | None) -> None:
    """Numbers keep every digit, and are shown in their column's format. No cell is a formula or a link."""
    printed = table.cells()
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for index, (name, column) in enumerate(zip(table.frame.columns, table.flat(), strict=True)):
        shown = book.add_format({"num_format": table.formats.get(name, Format()).excel})
        sheet.set_column(index, index, 2 + min(MAX_WIDTH, max(len(row[index]) for row in printed)))
        sheet.write_string(0, index, cell(column.name), bold)
        for line, value in enumerate(column.to_list(), 1):
            if value is None:
                continue
            if column.dtype.is_numeric():
                sheet.write_number(line, index, value, shown)
            else:
                sheet.write_string(line, index, cell(value))

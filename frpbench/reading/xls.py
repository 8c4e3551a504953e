"""The sheets of a workbook of Excel 97-2003."""

import io
from itertools import pairwise
from typing import Any

import xlrd

from frpbench.reading.grid import Cell, Date, Grid, SizeCounter, gather, to_cell
from frpbench.reading.workbooks import read_sheets, shifted, shown, unmerge

ESCAPEMENTS = {1: "superscript", 2: "subscript"}


def read_xls(content: bytes, wanted: str | None) -> list[Grid]:
    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, on_demand=True, logfile=io.StringIO()
    )
    counter = SizeCounter()

    def read(name: str) -> Grid:
        sheet = book.sheet_by_name(name)
        lines = ([_cell(sheet, row, column) for column in range(sheet.row_len(row))] for row in range(sheet.nrows))
        rows = gather(enumerate(lines), counter)
        unmerge(rows, ((top, end, left) for top, end, left, _ in sheet.merged_cells), counter)
        book.unload_sheet(name)
        return Grid(
            rows,
            name,
            hidden=bool(sheet.visibility),
            hidden_rows={index for index, row in sheet.rowinfo_map.items() if row.hidden and index < len(rows)},
            hidden_columns={index for index, column in sheet.colinfo_map.items() if column.hidden},
        )

    return read_sheets(book.sheet_names(), wanted, read)


def _cell(sheet: Any, row: int, column: int) -> Cell:
    book, kind, value = sheet.book, sheet.cell_type(row, column), sheet.cell_value(row, column)
    if kind == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[value]
    if kind == xlrd.XL_CELL_DATE:
        return Date(to_cell(xlrd.xldate_as_datetime(value, book.datemode)))
    if kind == xlrd.XL_CELL_NUMBER:
        style = book.format_map.get(book.xf_list[sheet.cell_xf_index(row, column)].format_key)
        return shown(value, style and style.format_str)
    if runs := sheet.rich_text_runlist_map.get((row, column)):
        own_font = book.xf_list[sheet.cell_xf_index(row, column)].font_index
        bounds = pairwise([(0, own_font), *runs, (len(value), None)])
        value = "".join(
            shifted(value[start:end], ESCAPEMENTS.get(book.font_list[font].escapement))
            for (start, font), (end, _) in bounds
        )
    return to_cell(bool(value) if kind == xlrd.XL_CELL_BOOLEAN else value)

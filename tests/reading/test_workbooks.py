"""A workbook is read as Excel shows it, a damaged one is refused, and no file takes more memory than the limits say."""

import re
import zipfile

import openpyxl
import polars as pl
import pytest
import xlsxwriter
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from frpbench.reading import formats, grid

SHEET, STRINGS, STYLES = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/styles.xml"


def with_footnote(writer, rows, save):
    """H3 holds 20 and a raised 1."""
    if writer == "inline text":
        book = openpyxl.load_workbook(path := save(rows, "xlsx"))
        book.active["H3"] = CellRichText("20", TextBlock(InlineFont(vertAlign="superscript"), "1"))
        book.save(path)
        return path
    path = save(rows, "xls" if writer == "xls" else "xlsx")
    book = xlwt.Workbook() if writer == "xls" else xlsxwriter.Workbook(path)
    sheet = book.add_sheet("Tests", cell_overwrite_ok=True) if writer == "xls" else book.add_worksheet()
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            sheet.write(r, c, cell)
    if writer == "xls":
        sheet.write_rich_text(2, 7, ["20", ("1", xlwt.easyfont("escapement superscript"))])
        book.save(str(path))
    else:
        sheet.write_rich_string(2, 7, "20", book.add_format({"font_script": 1}), "1")
        book.close()
    return path


@pytest.mark.parametrize("writer", ["shared text", "inline text", "xls"])
def test_a_raised_footnote_mark_is_no_digit(writer, rows, save, refusal):
    assert 'row 3, column H "fcc" = 20¹: is not a number' in refusal(with_footnote(writer, rows, save))


def test_a_raised_digit_in_a_unit_and_a_bold_digit_are_read(rows, save, load):
    book = openpyxl.load_workbook(path := save(rows, "xlsx"))
    book.active["H1"] = CellRichText("fcc (N/mm", TextBlock(InlineFont(vertAlign="superscript"), "2"), ")")
    book.active["H3"] = CellRichText("6", TextBlock(InlineFont(b=True), "1"))
    book.save(path)
    assert load(path).target[1] == 61


@pytest.mark.parametrize("empty", ["<si/>", "<si><t/></si>"])
def test_an_empty_shared_text_shifts_no_other(empty, rows, save, rewritten, load, cylinders):
    path = rewritten(save([["gone"], *rows], "xlsx"), lambda xml: xml.replace("<si><t>gone</t></si>", empty))
    assert load(path).digest == cylinders.digest


@pytest.mark.parametrize(
    ("part", "change"),
    [
        (SHEET, lambda xml: xml[: xml.index('<row r="60"')]),
        (STRINGS, lambda xml: xml[: xml.rindex("<si>")]),
        (STRINGS, lambda xml: xml[: xml.rindex("<si>")] + "</sst>"),
        ("xl/_rels/workbook.xml.rels", lambda xml: xml.replace("sheet1.xml", "lost.xml")),
    ],
    ids=["rows cut", "texts cut", "a text lost", "a sheet lost"],
)
def test_a_damaged_workbook_is_refused(part, change, rows, save, rewritten, refusal):
    assert "damaged or cut short" in refusal(rewritten(save(rows, "xlsx"), change, part))


def test_a_date_in_a_chinese_format_is_no_number(rows, save, rewritten, refusal):
    rows[3][1] = (150.0, "d-mmm")
    path = rewritten(save(rows, "xlsx"), lambda xml: re.sub(r'<xf numFmtId="[1-9]\d*"', '<xf numFmtId="58"', xml))
    assert "is a date" in refusal(path)


@pytest.mark.parametrize("start", ["<html><body>", "", '<?xml version="1.0"?>'])
def test_a_web_page_that_is_named_xls_is_told_from_a_workbook(start, tmp_path, refusal):
    (path := tmp_path / "tests.xls").write_text(f"{start}<table>\n<tr><td>D</td></tr>\n<tr><td>150</td></tr></table>")
    assert "save it as xlsx" in refusal(path)


def test_a_merged_range_as_large_as_the_sheet_costs_nothing(rows, save, rewritten, load):
    merged = '</sheetData><mergeCells><mergeCell ref="J1:XFD1048576"/></mergeCells>'
    assert len(load(rewritten(save(rows, "xlsx"), lambda xml: xml.replace("</sheetData>", merged)))) == 114


def test_a_text_longer_than_excel_allows_is_refused_by_its_cell(rows, save, rewritten, refusal):
    path = rewritten(save(rows, "xlsx"), lambda xml: xml.replace(">GFRP<", f">{'x' * 40_000}<"))
    assert "cell G2 has more than 32,767 characters" in refusal(path)


@pytest.mark.parametrize("suffix", ["xlsx", "xls"])
def test_one_text_that_every_row_shares_counts_in_each(suffix, save, refusal):
    path = save([["D", "note"], *[[150.0, "x" * 30_000]] * 1700], suffix)
    assert path.stat().st_size < 200_000
    assert "50,000,000 characters" in refusal(path)


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical, pl.Binary])
def test_so_does_one_in_a_parquet_file(dtype, tmp_path, refusal):
    note = pl.Series(["x" * 30_000]).cast(dtype).gather([0] * 1700)
    pl.DataFrame({"D": range(1700), "note": note}).write_parquet(path := tmp_path / "tests.parquet")
    assert "50,000,000 characters" in refusal(path)


def test_one_long_remark_in_a_long_table_is_named(save, refusal):
    path = save([["D", "t", "note"], [150, 1, "x" * 30_000], *[[150, 1, ""]] * 1700])
    assert 'column C "note": row 2 has 30,000' in refusal(path)


@pytest.mark.slow
def test_blank_cells_count_within_a_table_and_above_it(save, tmp_path, refusal):
    (path := tmp_path / "wide.csv").write_text(",".join(f"c{n}" for n in range(500)) + "\n1,2" * 6001)
    assert "6,001 rows of 500 columns" in refusal(path)
    with xlsxwriter.Workbook(path := tmp_path / "far.xlsx") as book:
        for _ in range(3):
            book.add_worksheet().write(grid.LAST_ROW - 1, 0, 1)
    assert "3,000,000 cells" in refusal(path)


def test_no_parser_is_given_more_than_it_can_hold_at_once(rows, save, rewritten, tmp_path, refusal):
    blanks = " " * (grid.MAX_PIECE_MB + 1) * 2**20
    for part, end in [(SHEET, "</row>"), (STRINGS, "</si>"), (STYLES, "</fills>"), ("xl/workbook.xml", "</sheets>")]:
        path = rewritten(save(rows, "xlsx"), lambda xml, end=end: xml.replace(end, f"<x>{blanks}</x>{end}", 1), part)
        assert "more than 8 MB" in refusal(path)
    (path := tmp_path / "line.csv").write_text("D,t\n" + "1," * (len(blanks) // 2) + "1")
    assert "more than 8 MB" in refusal(path)


def test_a_small_workbook_that_unpacks_to_something_huge(rows, save, refusal):
    path = save(rows, "xlsx")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book, book.open("xl/big.xml", "w") as big:
        for _ in range(grid.MAX_UNPACKED_MB + 1):
            big.write(b" " * 2**20)
    assert "unpacks to more than 200 MB" in refusal(path)


def test_a_parquet_files_unpacked_size_is_known_before_it_is_read(tmp_path, refusal, monkeypatch):
    notes = pl.DataFrame({f"note {k}": [f"{n:02}" + "x" * 9998 for n in range(20)] for k in range(20)})
    notes.write_parquet(path := tmp_path / "tests.parquet", statistics=False, row_group_size=1)
    assert formats._unpacked_size(path.read_bytes()) == pytest.approx(400 * 10_000, rel=0.02)
    monkeypatch.setattr(grid, "MAX_UNPACKED_MB", 3)
    assert "unpacks to more than 3 MB" in refusal(path)


def test_a_parquet_file_that_is_cut_or_holds_lists_is_refused(tmp_path, refusal):
    pl.DataFrame({"D": [150], "strains": [[1, 2]]}).write_parquet(path := tmp_path / "tests.parquet")
    assert '"strains" holds lists' in refusal(path)
    path.write_bytes(path.read_bytes()[:-20])
    assert "damaged or cut short" in refusal(path)

"""An xlsx workbook's sheets, read from their XML one row at a time, with openpyxl's public helpers.

`load_workbook` would not do. In full it has no bound on memory: it makes an object for each cell of a merged range.
Read-only, it shows no merged or hidden cells and no raised digits in a sheet's own texts, and drops a row that is out
of order. Either way it fails on styles, filters and charts that hold no value.
"""

import io
import warnings
import zipfile
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

from lxml import etree
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.packaging.relationship import get_dependents
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601
from openpyxl.xml.constants import ARC_STYLE, ARC_WORKBOOK, ARC_WORKBOOK_RELS, REL_NS, SHEET_MAIN_NS

from frpbench.errors import InputError
from frpbench.reading.grid import (
    LAST_COLUMN,
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_PIECE_MB,
    NO_RESULT,
    Cell,
    Grid,
    SizeCounter,
    check_size,
    check_unpacked,
    gather,
    put,
    to_cell,
)
from frpbench.reading.workbooks import DAMAGED, read_sheets, shifted, shown, unmerge

# "Strict Open XML", one of Excel's ways to save, differs from the usual form in its namespaces.
STRICT = {
    b"http://purl.oclc.org/ooxml/spreadsheetml/main": SHEET_MAIN_NS.encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": REL_NS.encode(),
}
EAST_ASIAN_DATES = dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy-mm-dd")  # built in, and unknown to openpyxl
TRUE = ("1", "true")
VALUE, FORMULA, INLINE_TEXT = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("v", "f", "is"))
CHUNK = 2**16
TOO_LARGE = f"one row, text or list of sheets takes more than {MAX_PIECE_MB} MB, the most that frpbench reads"


def read_xlsx(content: bytes, wanted: str | None) -> list[Grid]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about features that hold no values
            book = _Workbook(content)
            return read_sheets(list(book.sheets), wanted, partial(book.grid, SizeCounter()))
    except (zipfile.BadZipFile, etree.XMLSyntaxError, LookupError, OverflowError, ValueError):
        raise InputError(DAMAGED) from None


class _Archive(zipfile.ZipFile):
    def read(self, name: Any, pwd: bytes | None = None) -> bytes:
        """For a part that is parsed whole."""
        if self.getinfo(name).file_size > MAX_PIECE_MB * 2**20:
            raise InputError(TOO_LARGE)
        return self._xml(name)

    def elements(self, name: str, *tags: str) -> Iterator[Any]:
        """Each element with one of these tags. Whatever stands before it is then let go."""
        parser = etree.XMLPullParser(
            tag=[f"{{{SHEET_MAIN_NS}}}{tag}" for tag in tags], resolve_entities=False, remove_comments=True
        )
        held = 0
        for chunk in iter(partial(io.BytesIO(self._xml(name)).read, CHUNK), b""):
            parser.feed(chunk)
            held += len(chunk)
            for _, element in parser.read_events():
                yield element
                _release(element)
                held = 0
            if held > MAX_PIECE_MB * 2**20:
                raise InputError(TOO_LARGE)
        parser.close()

    def _xml(self, name: str) -> bytes:
        with self.open(name) as part:
            xml = part.read(self.getinfo(name).file_size)
        for strict, usual in STRICT.items():
            xml = xml.replace(strict, usual, 1)
        return xml


def _release(element: Any) -> None:
    element.clear()
    while (parent := element.getparent()) is not None:
        while element.getprevious() is not None:
            del parent[0]
        element = parent


class _Workbook:
    def __init__(self, content: bytes) -> None:
        self._archive = archive = _Archive(io.BytesIO(content))
        check_unpacked(sum(member.file_size for member in archive.infolist()))
        if ARC_WORKBOOK not in archive.namelist():
            raise InputError("it is not an xlsx workbook. Save it as xlsx or CSV")
        book = etree.fromstring(archive.read(ARC_WORKBOOK), etree.XMLParser(resolve_entities=False))
        links = {link.id: link for link in get_dependents(archive, ARC_WORKBOOK_RELS)}
        self.sheets = {}  # name -> its part of the archive, and whether it is visible
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            link = links.get(sheet.get(f"{{{REL_NS}}}id"))
            if link and link.Type.endswith("/worksheet"):
                self.sheets[sheet.get("name", "")] = (link.target, sheet.get("state", "visible"))
        if not self.sheets:
            raise InputError(DAMAGED)
        is_mac = any(settings.get("date1904") in TRUE for settings in book.iterfind("{*}workbookPr"))
        self._epoch = MAC_EPOCH if is_mac else WINDOWS_EPOCH
        self._awaits_calculation = any(own.get("fullCalcOnLoad") in TRUE for own in book.iterfind("{*}calcPr"))
        strings = [link.target for link in links.values() if link.Type.endswith("/sharedStrings")]
        self._strings = self._read_strings(strings[0]) if strings else []
        self._formats = self._read_formats() if ARC_STYLE in archive.namelist() else {}
        self._dates = {style for style, code in self._formats.items() if is_date_format(code)}
        self._cell = lru_cache(maxsize=2**16)(self._parsed)  # a long column holds few distinct values

    def _read_strings(self, part: str) -> list[str]:
        strings = []
        for element in self._archive.elements(part, "si"):
            strings.append(_text(CellRichText.from_tree(element)))
            check_size(cells=len(strings))
        return strings

    def _read_formats(self) -> dict[int, str]:
        """The number format of each style of cell."""
        codes, numbers = {**BUILTIN_FORMATS, **EAST_ASIAN_DATES}, []
        for element in self._archive.elements(ARC_STYLE, "numFmt", "xf", "font", "dxf", "cellStyle"):
            group = etree.QName(element.getparent()).localname
            if group == "numFmts":
                codes[int(element.get("numFmtId"))] = element.get("formatCode")
            elif group == "cellXfs":
                numbers.append(int(element.get("numFmtId", 0)))
            check_size(cells=len(codes) + len(numbers))
        return {style: codes[number] for style, number in enumerate(numbers) if number in codes}

    def grid(self, counter: SizeCounter, name: str) -> Grid:
        part, state = self.sheets[name]
        merged: list[tuple[int, int, int]] = []
        hidden_rows: set[int] = set()
        hidden_columns: set[int] = set()

        def lines() -> Iterator[tuple[int, list[Cell]]]:
            # The last three are asked for only so that long lists of them are let go.
            tags = ("row", "col", "mergeCell", "hyperlink", "conditionalFormatting", "dataValidation")
            position = -1
            for element in self._archive.elements(part, *tags):
                tag, is_hidden = etree.QName(element).localname, element.get("hidden") in TRUE
                if tag == "row":
                    position, row = self._row(element, position)
                    if row and is_hidden:
                        hidden_rows.add(position)
                    yield position, row
                elif tag == "col" and is_hidden:
                    first, last = int(element.get("min")), int(element.get("max"))
                    hidden_columns.update(range(MAX_COLUMNS)[first - 1 : last])
                elif tag == "mergeCell":
                    left, top, _, bottom = range_boundaries(element.get("ref"))
                    if top and left and bottom > top and len(merged) <= MAX_CELLS:
                        merged.append((top - 1, bottom, left - 1))

        rows = gather(lines(), counter)
        check_size(cells=len(merged))
        unmerge(rows, merged, counter)
        return Grid(rows, name, state != "visible", hidden_rows, hidden_columns)

    def _row(self, element: Any, previous: int) -> tuple[int, list[Cell]]:
        """Its position from 0, and its cells. A row or a cell with no address follows the one before it."""
        if len(element) > LAST_COLUMN:
            raise InputError(DAMAGED)
        number, column = int(float(element.get("r", previous + 2))), 0
        row: list[Cell] = []
        for cell in element:
            address = cell.get("r")
            own_row, column = coordinate_to_tuple(address) if address else (number, column + 1)
            if (content := self._content(cell)) is not None:
                put(row, column - 1, content)
                number = own_row
        if number < 1:
            raise InputError(DAMAGED)
        return number - 1, row

    def _content(self, cell: Any) -> Cell | None:
        """None for a cell that has only a style."""
        kind, style = cell.get("t", "n"), cell.get("s")
        if kind == "inlineStr":
            inline = cell.find(INLINE_TEXT)
            content = None if inline is None else to_cell(_text(CellRichText.from_tree(inline)))
        else:
            # A value mostly stands alone, and a search for it takes several times as long.
            text = only.text if len(cell) == 1 and (only := cell[0]).tag == VALUE else cell.findtext(VALUE)
            content = self._cell(kind, text, style) if text else None
        is_nothing = content is None or content == ("FALSE" if kind == "b" else 0)
        if is_nothing and cell.find(FORMULA) is not None and self._lacks_result(cell, content):
            return NO_RESULT
        return content

    def _parsed(self, kind: str, text: str, style: str | None) -> Cell:
        number = int(style or 0)
        return shown(self._value(kind, text, number), self._formats.get(number))

    def _value(self, kind: str, text: str, style: int) -> Any:
        match kind:
            case "n":
                return self._date(float(text)) if style in self._dates else float(text)
            case "s":
                return self._strings[int(text)]
            case "b":
                return bool(int(text))
            case "d":
                return from_ISO8601(text)
            case _:  # a formula's text, or an error such as #REF!
                return _text([text])

    def _date(self, days: float) -> Any:
        try:
            return from_excel(days, self._epoch)
        except (OverflowError, ValueError):
            return "#VALUE!"

    def _lacks_result(self, formula: Any, value: Any) -> bool:
        """A program that cannot calculate saves nothing or 0 as a result, and asks Excel to calculate on opening."""
        is_empty_text = formula.get("t") == "str"
        return self._awaits_calculation or (value is None and not is_empty_text)


def _text(runs: Any) -> str:
    texts = [shifted(run.text, run.font.vertAlign) if isinstance(run, TextBlock) else run for run in runs]
    return "".join(texts).replace("_x000D_", "\r")  # as Excel saves a carriage return

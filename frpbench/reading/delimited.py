"""A text file's cells: CSV and its kin, with other delimiters, other encodings and stray quotes."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from statistics import fmean

from frpbench.errors import Choice, InputError
from frpbench.reading.grid import MAX_PIECE_MB, Cell, Grid, SizeCounter, check_size, gather
from frpbench.reading.numbers import is_number

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]
DELIMITERS = ["\t", ";", "|", ","]  # in a tie, the one that is rarest within a cell
SNIFFED_LINES = 60
WEB_PAGE = re.compile(r"\s*(<(\?xml|!doctype|!--|html|head|meta|style|body|div|table)\b|MIME-Version:)", re.I)


def read_text(content: bytes, encoding: str | None) -> Grid:
    text, guessed = _decoded(content, encoding)
    if WEB_PAGE.match(text):  # as programs on the web save "Excel" files
        raise InputError("it is a web page or XML, and no workbook. Open it in Excel, and save it as xlsx")
    if declared := re.match(r"sep=(.)\r?\n", text):  # Excel's own way to name a delimiter; it shows no such row
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = _delimiter(text)
    text = text.rstrip(f"{delimiter}\r\n")  # Excel may save a million blank rows
    check_size(rows=max(map(text.count, "\r\n")) // 10)  # quick, and allows for blank rows and line breaks within cells
    text = _with_dittos_quoted(text, delimiter)
    widths: list[int] = []
    stripped = lru_cache(maxsize=2**16)(str.strip)  # so equal cells share one text in memory

    def lines() -> Iterator[list[Cell]]:
        for fields in _records(text, delimiter):
            widths.append(len(fields))
            if _swallows_a_row(fields, delimiter, max(widths[-2:])):
                raise InputError(f'row {len(widths)} opens a quote (") that it does not close')
            yield list(map(stripped, fields))

    return Grid(gather(enumerate(lines()), SizeCounter()), delimiter=delimiter, encoding=guessed, widths=tuple(widths))


def _decoded(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and its encoding if that is a guess."""
    import chardet

    found = encoding or chardet.detect(content, include_encodings=ENCODINGS, max_bytes=len(content) + 1)["encoding"]
    choice = Choice("If it is text, name its encoding", {"encoding": ...})
    if not found:
        raise InputError("it is not CSV, TSV, xlsx, xls or Parquet", choice)
    try:
        text = content.decode(found).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise InputError(f"it is not text in the encoding {found}", choice) from None
    is_sure = encoding or content.isascii() or found.lower().startswith("utf")
    return text, "" if is_sure else found


def _delimiter(text: str) -> str:
    """csv.Sniffer is often misled by decimal commas and citations, and CleverCSV lacks wheels for new Pythons."""
    lines = [line[:1000] for line in text[:200_000].splitlines()[:SNIFFED_LINES]]
    present = [delimiter for delimiter in DELIMITERS if any(delimiter in line for line in lines)]
    return max(present, key=lambda delimiter: _likeness_to_table(lines, delimiter), default=",")


def _likeness_to_table(lines: list[str], delimiter: str) -> float:
    """The number of rows of the most common width, plus each row's mean for its cells."""
    # Each line is split by itself, so that a stray quote spoils one row only.
    rows = [row for line in lines for row in _records(line, delimiter) if len(row) > 1]
    even = max(Counter(map(len, rows)).values(), default=0)
    return even + sum(fmean(map(_likeness_to_cell, row)) for row in rows)


def _likeness_to_cell(text: str) -> int:
    """2 for a number, 1 for other text, and 0 for what may be several cells. Commas are common in any text."""
    if any(delimiter in text for delimiter in DELIMITERS if delimiter != ","):
        return 0
    return 2 if is_number(text.strip()) else 1


def _records(text: str, delimiter: str) -> Iterator[list[str]]:
    held = 0  # characters of the record that is being read, which may span lines

    def lines() -> Iterator[str]:
        nonlocal held
        for line in io.StringIO(text, newline=""):
            held += len(line)
            if held > MAX_PIECE_MB * 2**20:
                raise InputError(f"one row takes more than {MAX_PIECE_MB} MB, the most that frpbench reads")
            yield line

    for fields in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True):
        held = 0
        yield fields


def _with_dittos_quoted(text: str, delimiter: str) -> str:
    """A quote alone in its cell is a ditto mark, if more rows are then of one width than if it opens a quoted cell."""
    if '"' not in text:
        return text
    inner = rf"[^{re.escape(delimiter)}\r\n]"
    lone_or_quoted = rf'(?<!{inner}) *+(?:(") *(?!{inner})|"(?:[^"]|"")*+")'
    quoted = re.sub(lone_or_quoted, lambda cell: '""""' if cell[1] else cell[0], text)
    if quoted == text:
        return text

    def even_rows(candidate: str) -> int:
        try:
            return max(Counter(map(len, _records(candidate, delimiter))).values())
        except csv.Error:  # an open quote ran on past the longest cell allowed
            return 0

    return max(text, quoted, key=even_rows)


def _swallows_a_row(fields: list[str], delimiter: str, width: int) -> bool:
    """An open quote runs on to the next one, so that the record's lines, or one cell, look like rows of their own."""
    broken = [field for field in fields if "\n" in field or "\r" in field]
    if not broken:
        return False
    lines = delimiter.join(fields).splitlines()
    if sum(line.count(delimiter) >= max(width - 1, 2) for line in lines) > 1:
        return True
    pieces = re.split(rf"[{re.escape(delimiter)}\r\n]+", delimiter.join(broken))
    numbers = sum(is_number(piece.strip()) for piece in pieces)
    return any(delimiter in field for field in broken) and numbers > 2 and 2 * numbers >= len(pieces)

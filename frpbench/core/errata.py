"""The files beside a card that change a dataset: its errata, and its added tests. Its source file never changes."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TypeVar

from frpbench.core.specimen_numbers import number_ranges
from frpbench.errors import InputError

ERRATA_FILE = "errata.csv"
ADDED_FILE = "added.csv"
ADDED_IN = "added_in"  # among a dataset's rows: the version in which a test was added
WHOLE_ROW = "(row)"
DROP = "drop"
RESTORE = "restore"

Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Erratum:
    specimen: str  # one number, or a list such as "43-45, 70"
    column: str  # the problem's name for it, "study", or WHOLE_ROW
    value: str  # in the problem's unit; empty for a missing value; DROP or RESTORE for a whole row
    reason: str
    version: str = ""  # the dataset's first version that has it

    def __post_init__(self) -> None:
        if not number_ranges(self.specimen):
            raise InputError("it names no specimen.")
        if not self.column:
            raise InputError(f"it names no column. For a whole test, write {WHOLE_ROW}.")
        if self.column == WHOLE_ROW and self.value not in (DROP, RESTORE):
            raise InputError(f"the value of {WHOLE_ROW} must be {DROP} or {RESTORE}, not {self.value!r}.")
        if not self.reason:
            raise InputError("it gives no reason. Name the second source, or the row of the file, that shows it.")
        if self.version and not self.version.isdecimal():
            raise InputError(f"its version must be a whole number, not {self.version!r}.")

    def is_in(self, version: str) -> bool:
        """Whether an earlier version of the dataset has this correction already."""
        return bool(self.version) and int(self.version) <= int(version)


@dataclass(frozen=True)
class AddedTest:
    """A test that the source file lacks."""

    study: str
    source: str  # its citation
    version: str  # the dataset's first version that has it
    cells: Mapping[str, str]  # in the problem's names and units

    def __post_init__(self) -> None:
        if not (self.study and self.source):
            raise InputError("each test needs its study, and a source in which it can be checked.")
        if not self.version.isdecimal():
            raise InputError(f"its version must be a whole number, not {self.version!r}.")


HEADERS = [own.name for own in fields(Erratum)]
ADDED_HEADERS = ("study", "source", "version")


def read_errata(path: Path) -> tuple[Erratum, ...]:
    """No file means no errata."""
    headers, lines = _read_csv(path)
    headers = [header.lower() for header in headers]
    if headers and sorted({*headers, "version"}) != sorted(HEADERS):
        raise InputError(f"{path.name} must begin with the line {','.join(HEADERS)}, and be separated by commas.")
    return _parsed(path, headers, lines, lambda cells: Erratum(*(cells.get(header, "") for header in HEADERS)))


def read_added(path: Path) -> tuple[AddedTest, ...]:
    """No file means no added tests."""
    headers, lines = _read_csv(path)
    if headers and not set(ADDED_HEADERS) <= set(headers):
        raise InputError(f"{path.name} needs the headers {', '.join(ADDED_HEADERS)}, and commas between its cells.")
    if len(set(headers)) < len(headers):
        raise InputError(f"{path.name} has a header twice.")
    tests = _parsed(path, headers, lines, _added_test)
    versions = [int(test.version) for test in tests]
    if versions != sorted(versions):
        raise InputError(f"In {path.name}, new tests go at the end, so that the others keep their specimen numbers.")
    return tests


def _added_test(cells: Mapping[str, str]) -> AddedTest:
    study, source, version = (cells.get(header, "") for header in ADDED_HEADERS)
    values = {header: cell for header, cell in cells.items() if cell and header not in ADDED_HEADERS}
    return AddedTest(study, source, version, values)


def _read_csv(path: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The headers, and each filled line below them with its number."""
    if not path.is_file():
        return [], []
    try:
        lines = csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig")), skipinitialspace=True)
        filled = [(lines.line_num, [cell.strip() for cell in cells]) for cells in lines if "".join(cells).strip()]
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f"{path.name} cannot be read. Save it as CSV UTF-8.") from None
    return (filled[0][1], filled[1:]) if filled else ([], [])


def _parsed(
    path: Path,
    headers: Sequence[str],
    lines: Sequence[tuple[int, list[str]]],
    parse: Callable[[Mapping[str, str]], Parsed],
) -> tuple[Parsed, ...]:
    parsed = []
    for number, cells in lines:
        try:
            if len(cells) > len(headers):
                raise InputError("it has too many cells. Put a text that holds a comma in quotes.")
            parsed.append(parse(dict(zip(headers, cells, strict=False))))
        except InputError as error:
            raise InputError(f"{path.name}, line {number}: {error}") from None
    return tuple(parsed)

"""A dataset's errata: corrections to its source file, which itself is never changed."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path

from frpbench.core.specimen_numbers import number_ranges
from frpbench.errors import InputError

ERRATA_FILE = "errata.csv"
WHOLE_ROW = "(row)"
DROP = "drop"
RESTORE = "restore"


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


HEADERS = [entry.name for entry in fields(Erratum)]


def read_errata(path: Path) -> tuple[Erratum, ...]:
    """No file means no errata."""
    if not path.is_file():
        return ()
    try:
        lines = csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig")), skipinitialspace=True)
        filled = [(lines.line_num, [cell.strip() for cell in cells]) for cells in lines if "".join(cells).strip()]
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f"{path.name} cannot be read. Save it as CSV UTF-8.") from None
    if not filled:
        return ()
    headers = [header.lower() for header in filled[0][1]]
    if sorted({*headers, "version"}) != sorted(HEADERS):
        raise InputError(f"{path.name} must begin with the line {','.join(HEADERS)}, and be separated by commas.")
    errata = []
    for number, cells in filled[1:]:
        try:
            if len(cells) > len(headers):
                raise InputError("it has too many cells. Put a text that holds a comma in quotes.")
            errata.append(_erratum(dict(zip(headers, cells, strict=False))))
        except InputError as error:
            raise InputError(f"{path.name}, line {number}: {error}") from None
    return tuple(errata)


def _erratum(cells: Mapping[str, str]) -> Erratum:
    return Erratum(*(cells.get(header, "") for header in HEADERS))

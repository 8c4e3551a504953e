"""How a table of tests was read, as data, and the same in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from frpbench.output.tables import aligned

MAX_HEADER_SHOWN = 40


@dataclass(frozen=True)
class ColumnRead:
    """One column that was used. `letter` and `header` are empty for one that the option `missing` supplied."""

    letter: str
    header: str
    use: str  # the problem's name for it, or "study"
    meaning: str = ""
    unit: str = ""  # the file's, where a header or an option gives one
    conversion: Sequence[str] = ()  # what was done to its cells, such as "in to mm"

    def cells(self) -> list[str]:
        meaning = "" if self.meaning == self.header else self.meaning
        details = ", ".join(filter(None, [meaning, *self.conversion]))
        return [self.letter, self.header[:MAX_HEADER_SHOWN], "->", self.use, details]


@dataclass(frozen=True)
class SkippedCell:
    """A bad cell for which `skip_bad_rows` left its test out. A test may have several."""

    row: int  # as the user sees it in the file
    specimen: int  # the number that the test would have had
    column: str  # the header
    reason: str  # such as "is not a number"; never the cell's value


@dataclass(frozen=True)
class SheetColumn:
    letter: str
    header: str
    address: str  # what an option calls it: the header, or the letter where that is blank or repeated
    samples: Sequence[str]  # its first few distinct values
    use: str = ""  # in an error: the problem's name for it, if the columns were matched by then


@dataclass(frozen=True, repr=False)
class SheetLayout:
    """A sheet as the user knows it, and where the reader found its table."""

    name: str  # empty for a text file or a frame
    rows: Sequence[Sequence[str | float]]  # all of them, even outside a range; each ends at its last filled cell
    header: int  # the row of names, from 0
    columns: Sequence[SheetColumn]


@dataclass(frozen=True)
class ReadReport:
    heading: str = ""  # which rows of which sheet
    columns: Sequence[ColumnRead] = ()
    unused: Sequence[str] = ()  # the other columns' headers
    notes: Sequence[str] = ()
    skipped: Sequence[SkippedCell] = ()  # in the file's order; one of the notes says the same in words
    sheets: Sequence[SheetLayout] = ()  # the one that was read, if the tests came from a file or a frame

    def worded(self) -> tuple[str, ...]:
        lines = [self.heading] if self.heading else []
        if self.columns:
            lines += [f"  {line}" for line in aligned([column.cells() for column in self.columns], [False] * 5)]
        if self.unused:
            lines.append(f"Columns not used: {', '.join(self.unused)}.")
        return (*lines, *self.notes)

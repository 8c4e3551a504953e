"""The options that say how a file of tests is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

from frpbench.core.options import option


@dataclass(frozen=True)
class Reading:
    """How to read a file. Each field is also a command-line option and a key of a card's [read] table."""

    problem: str | None = option(None, "NAME", "The problem that the file's tests belong to.")
    target: str | None = option(None, "COLUMN", "The column to predict, in a table of no known problem.")
    study: Sequence[str] = option((), "A,B", "The column, or columns, that name each test's study.")
    inputs: Sequence[str] = option((), "A,B", "The columns that learners see.")
    exclude: Sequence[str] = option((), "A,B", "Columns to leave out.")
    sheet: str | None = option(None, "NAME", "The workbook's sheet.")
    range: str | None = option(None, "A1:M729", "The cells that hold the header and the data.")
    map: Mapping[str, str] = option({}, "HEADER_OR_LETTER=COLUMN", "What a column of the file is.")
    unit: Mapping[str, str] = option({}, "COLUMN=UNIT", "The unit in which the file gives a column.")
    categorical: Sequence[str] = option((), "A,B", "Columns whose numbers are labels.")
    missing: Mapping[str, str] = option({}, "COLUMN=VALUE", "The value of a column's missing cells.")
    decimal: str | None = option(None, "MARK", "The decimal mark, . or , where the file does not show it.")
    encoding: str | None = option(None, "NAME", "A text file's encoding, such as cp1253, if it is misjudged.")
    where: str | None = option(None, "SQL", 'Keep the rows that meet a condition, such as "fco < 60".')
    skip_bad_rows: bool = option(False, "", "Leave out the tests that have bad cells, and name them.")
    label: Mapping[str, str] = option({}, "TEXT=LABEL", "What a cell's text means, such as a mode of failure.")

    def __post_init__(self) -> None:
        for own in fields(self):  # study="Author,Year", as on the command line
            names = getattr(self, own.name)
            if own.default == () and isinstance(names, str):
                object.__setattr__(self, own.name, tuple(name.strip() for name in names.split(",") if name.strip()))

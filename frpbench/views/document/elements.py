"""What a paper is made of, whether it is then written as LaTeX or for Word. A plain `str` is always just text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from frpbench.formulas.typeset import Typeset
from frpbench.output.page_fit import SMALL_POINTS, Need, fit
from frpbench.output.tables import Table, cell

PAGE_MM = (210, 297)
TEXT_MM = 190  # a journal's double column, so that figures appear at their true size
# How much wider than its plain text a column is set, if the page allows. Mathematics and citations need more.
PLAIN_ROOM, TYPESET_ROOM = 1.2, 1.4
SHORT_ROWS = 15
POINTS_IN_MM = 72 / 25.4
TEXT_EMS = TEXT_MM * POINTS_IN_MM / SMALL_POINTS


@dataclass(frozen=True)
class Cite:
    key: str


Inline: TypeAlias = str | Typeset | Cite
Text: TypeAlias = Sequence[Inline]


def plain_text(text: Text) -> str:
    return "".join(piece if isinstance(piece, str) else getattr(piece, "text", "") for piece in text)


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Display:
    """A formula on lines of its own."""

    lines: Sequence[Typeset]


@dataclass(frozen=True)
class Picture:
    """`stem` is the path of its files in the paper's folder."""

    stem: str
    caption: Text
    width_mm: int
    files: Mapping[str, bytes]


@dataclass(frozen=True, eq=False)
class PaperTable:
    """A numbered table. The title of `table` is its caption, and its name is the path of its files."""

    table: Table
    # By column: a header that it shares with its neighbours, and its own header under that.
    groups: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    # By column: cells with mathematics or citations, which take the place of the plain ones.
    typeset: Mapping[str, Sequence[Text]] = field(default_factory=dict)
    legend: Text = ()  # what its symbols mean
    widest: str = ""  # a column that takes all the room that the others can spare, since a formula cannot wrap

    @property
    def headers(self) -> list[tuple[str, str]]:
        named = zip(self.table.frame.columns, self.table.headers, strict=True)
        return [self.groups.get(name, ("", cell(header))) for name, header in named]

    @property
    def notes(self) -> list[Text]:
        return [text for text in (self.legend, *([note] for note in self.table.notes)) if text]

    @property
    def has_runovers(self) -> bool:
        """Whether an entry goes on in rows whose first cell is empty."""
        return not all(self.typeset.get(self.table.frame.columns[0], ()))

    @property
    def is_short(self) -> bool:
        """Whether it is kept on one page."""
        return self.table.frame.height <= SHORT_ROWS and not self.has_runovers

    def texts(self, name: str) -> list[str]:
        """A number has a true minus sign, at which no line breaks."""
        texts = self.table.texts(name)
        return [re.sub(r"-(?=\d)", "−", text) for text in texts] if name in self.table.formats else texts

    def rows(self) -> list[tuple[Text, ...]]:
        columns = []
        for name in self.table.frame.columns:
            columns.append(self.typeset.get(name) or [[text] for text in self.texts(name)])
        return list(zip(*columns, strict=True))

    def parts(self) -> list[dict[int, float]]:
        """The widths of the columns, in ems, of each part into which it is cut to fit the page."""
        needs = []
        table = self.table
        for name, (group, header), is_numeric in zip(table.frame.columns, self.headers, table.numeric, strict=True):
            need = Need.of(header, self.texts(name), is_numeric, group)
            room = TYPESET_ROOM if name in self.typeset else PLAIN_ROOM
            most = need.most * room
            if self.widest:
                most = TEXT_EMS if name == self.widest else need.least
            needs.append(replace(need, most=most))
        return fit(needs, table.numeric, TEXT_EMS)


Element: TypeAlias = Heading | Paragraph | Display | PaperTable | Picture

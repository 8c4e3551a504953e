"""What a page is made of: tables and figures, and the choices under which each is shown."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import polars as pl
from markupsafe import Markup, escape

from frpbench.output.escaping import markdown_text, spreadsheet_text
from frpbench.output.excel import to_xlsx
from frpbench.output.files import file_name
from frpbench.output.tables import Table, cell, render
from frpbench.views.figures.figure import Figure
from frpbench.views.figures.tables import ENDS
from frpbench.views.figures.view import View

DOWNLOADS = {"csv": "CSV", "md": "Markdown"}
DIGITS = 10
ESCAPES = {"csv": spreadsheet_text, "md": markdown_text}


class HtmlRow(NamedTuple):
    """The cell that names a row is left to the template. The others are many, and a template is slow."""

    before: Markup
    name: str
    name_attributes: Markup
    after: Markup


@dataclass(frozen=True)
class HtmlTable:
    """Its cells hold all that the browser needs to sort it and to save what is shown."""

    table: Table
    models: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # the scores of those in a Model column
    folded: bool = False  # shown only when asked for
    is_ranking: bool = False  # it is also written as files
    unshown: Sequence[str] = ()  # columns for downloads alone
    settings: Mapping[str, str] = field(default_factory=dict)  # shown under the name of a model that has any
    with_ties: bool = True  # whether a badge says how each model stands to the leader

    @property
    def name(self) -> str:
        return self.table.name

    @cached_property
    def name_column(self) -> int:
        """The column that says what a row is of. It stays in sight when the table scrolls sideways."""
        columns = self.table.frame.columns
        return columns.index("Model") if "Model" in columns else 0

    def head(self) -> Markup:
        """The cells of the headers."""
        cells = []
        for header, column, shared in zip(self.table.headers, self.table.frame, self._shared_attributes, strict=True):
            text = cell(header)
            own = f'{_escapes(text)} data-column="{escape(column.name)}"'
            if column.dtype.is_numeric():
                own += " data-numeric"
            cells.append(f"<th{shared}{own}><button>{escape(text)}</button></th>")
        return Markup("".join(cells))

    def rows(self) -> list[HtmlRow]:
        columns, names, at = [], [], self.name_column
        for index, (column, shared) in enumerate(zip(self.table.frame, self._shared_attributes, strict=True)):
            texts = self.table.texts(column.name)
            attributes = [shared + _data(text, number) for text, number in zip(texts, _numbers(column), strict=True)]
            cells = list(zip(texts, attributes, strict=True))
            columns.append([f"<td{own}>{_escaped(text)}</td>" for text, own in cells])
            if index == at:
                names = cells
        return [
            HtmlRow(Markup("".join(line[:at])), name, Markup(attributes), Markup("".join(line[at + 1 :])))
            for line, (name, attributes) in zip(zip(*columns, strict=True), names, strict=True)
        ]

    @cached_property
    def _shared_attributes(self) -> list[str]:
        """Those of all the cells of each column."""
        found = []
        for index, (name, is_right) in enumerate(zip(self.table.frame.columns, self.table.numeric, strict=True)):
            attributes = "" if is_right else ' class="text"'
            if index == self.name_column:
                attributes += " data-name-column"
            if name in self.unshown:
                attributes += " hidden"
            found.append(attributes)
        return found

    def csv(self) -> bytes:
        """Its byte order mark tells Excel that it is UTF-8."""
        return render([self.table.bare()], "csv").encode("utf-8-sig")

    def files(self) -> dict[str, bytes]:
        """The bare table in each form, by its file's suffix."""
        bare = self.table.bare()
        return {
            "csv": self.csv(),
            "xlsx": to_xlsx(bare),
            "md": render([bare], "md").encode(),
            "tex": render([bare], "latex").encode(),
        }


def _numbers(column: pl.Series) -> list[str | None]:
    """Each number, or the start of each span: "" where it is missing. None for text."""
    if column.dtype.is_numeric():
        numbers = column.to_list()
    elif column.dtype == ENDS:
        numbers = [ends[0] if ends else None for ends in column.to_list()]
    else:
        return [None] * len(column)
    return [f"{value:.{DIGITS}g}" if value is not None and math.isfinite(value) else "" for value in numbers]


def _data(text: str, number: str | None) -> str:
    if number is None:
        return _escapes(text)
    return "" if number == text else f' data-number="{number}"'


@lru_cache(maxsize=8192)
def _escaped(text: str) -> str:
    return str(escape(text))


@lru_cache(maxsize=4096)
def _escapes(text: str) -> str:
    """A text as each form must write it, where that differs: the browser escapes nothing itself."""
    forms = {form: write(text) for form, write in ESCAPES.items()}
    return "".join(f' data-{form}="{escape(own)}"' for form, own in forms.items() if own != text)


@dataclass(frozen=True)
class PageItem:
    """A table or a figure. With no view it is always shown."""

    item: HtmlTable | Figure
    view: View | None = None
    on_any: bool = False  # the same whichever quantity is scored
    also_under: Sequence[str] = ()  # other protocols, under which it is the same
    family: str | None = None  # of a figure that is drawn anew for each: "" stands for all
    by_kind: bool = False  # it is also made for each of the view's subsets

    @property
    def name(self) -> str:
        view = self.view.name if self.view else ""
        return "-".join(filter(None, (view, self.item.name, self.family and file_name(self.family))))

    @property
    def choices(self) -> dict[str, str | None]:
        """As attributes of its section."""
        if self.view is None:
            return {}
        scored_on = self.view.on or ""
        return {
            "data-protocol": " ".join([self.view.protocol, *self.also_under]),
            "data-on": None if self.on_any else scored_on,
            "data-family": self.family,
            "data-kind": self.view.members.key if self.by_kind else None,
        }

"""What a page is made of: tables and figures, and the choices under which each is shown."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import polars as pl
from markupsafe import Markup

from frpbench.output.escaping import markdown_text, spreadsheet_text
from frpbench.output.excel import to_xlsx
from frpbench.output.files import file_name
from frpbench.output.tables import Table, render
from frpbench.views.figures.figure import Figure
from frpbench.views.figures.view import View

DOWNLOADS = {"csv": "CSV", "md": "Markdown"}
DIGITS = 10
ESCAPES = {"csv": spreadsheet_text, "md": markdown_text}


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

    @property
    def name_column(self) -> int:
        """The column that says what a row is of. It stays in sight when the table scrolls sideways."""
        columns = self.table.frame.columns
        return columns.index("Model") if "Model" in columns else 0

    def rows(self) -> list[list[tuple[str, Markup]]]:
        """The headers and then each row: every cell's text, and its attributes."""
        headers, *lines = self.table.cells()
        columns = []
        for index, (column, is_right) in enumerate(zip(self.table.frame, self.table.numeric, strict=True)):
            shared = Markup("") if is_right else Markup(' class="text"')
            if index == self.name_column:
                shared += Markup(" data-name-column")
            if column.name in self.unshown:
                shared += Markup(" hidden")
            heading = shared + _escapes(headers[index]) + Markup(' data-column="{}"').format(column.name)
            if column.dtype.is_numeric():
                heading += Markup(" data-numeric")
            cells = [(headers[index], heading)]
            for line, number in zip(lines, _numbers(column), strict=True):
                cells.append((line[index], shared + _data(line[index], number)))
            columns.append(cells)
        return list(map(list, zip(*columns, strict=True)))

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
    numbers = column.list.first() if column.dtype == pl.List(pl.Float64) else column
    if not numbers.dtype.is_numeric():
        return [None] * len(column)
    return [f"{value:.{DIGITS}g}" if value is not None and math.isfinite(value) else "" for value in numbers]


def _data(text: str, number: str | None) -> Markup:
    if number is None:
        return _escapes(text)
    return Markup("" if number == text else f' data-number="{number}"')


@lru_cache(maxsize=4096)
def _escapes(text: str) -> Markup:
    """A text as each form must write it, where that differs: the browser escapes nothing itself."""
    escaped = {form: escape(text) for form, escape in ESCAPES.items()}
    attributes = [Markup(' data-{}="{}"').format(form, own) for form, own in escaped.items() if own != text]
    return Markup("").join(attributes)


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

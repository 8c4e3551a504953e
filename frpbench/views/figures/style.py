"""How figures look, on a screen and in print. Colours are Okabe and Ito's, which colour-blind readers tell apart."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from frpbench.core.problem import Column, Derived, Ratio
from frpbench.formulas.symbols import letters_of, symbol_for
from frpbench.formulas.typeset import axis_label, symbol_of
from frpbench.scoring.result import Result
from frpbench.views.figures.figure import Spec, grid, label, panel

BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, YELLOW = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#56b4e9",
    "#cc79a7",
    "#f0e442",
)
PALETTE = [BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, YELLOW]
INK, GREY, FAINT = "#1a1a1a", "#767676", "#e6e6e6"
SEQUENTIAL = "blues"
COUNTS = ["#f2f8fc", BLUE]
# Light enough to print black figures on.
POINTS, DIVERGING = ["#f7fbff", SKY], [ORANGE, "#ffffff", SKY]

_LABELS = {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal", "labelColor": INK, "titleColor": INK}

# A Vega-Lite `config`.
THEME: dict[str, Any] = {
    "font": "Arial, Liberation Sans, Helvetica, sans-serif",
    "background": "white",
    "padding": 8,
    "view": {"stroke": GREY},
    "title": {"fontSize": 13, "anchor": "start", "color": INK, "subtitleColor": INK, "subtitleFontSize": 11},
    "axis": {
        **_LABELS,
        "gridColor": INK,
        "gridOpacity": 0.1,
        "domainColor": GREY,
        "tickColor": GREY,
        "labelLimit": 220,
    },
    "legend": {**_LABELS, "orient": "bottom", "labelLimit": 260},
    # Vega-Lite's own description of a mark is an expression that holds the axes' titles, and so users' text, unescaped.
    "mark": {"color": BLUE, "description": ""},
    "text": {"color": INK, "fontSize": 11},
    "range": {"category": PALETTE, "heatmap": {"scheme": SEQUENTIAL}},
}

# In print
MOST_PANELS = 16  # on one page
PANEL_SIDES = {1: 270, 2: 300, 3: 180, 4: 125}  # by the number of columns
LETTER_PIXELS = 6
OVERHANG = 30  # pixels of a heading beyond its panel; more would shrink the whole figure
LINE_COLOURS = [INK, VERMILION, BLUE, GREEN, PURPLE, ORANGE]
DASHES = [[1, 0], [8, 3], [2, 2], [8, 3, 2, 3], [4, 5], [12, 2, 2, 2, 2, 2]]
MOST_SERIES = len(DASHES)
# Vega has no rich text. These invisible characters mark it in a title, and become spans in the SVG.
ITALIC, LOWERED, END = "\u2061", "\u2062", "\u2064"


@dataclass(frozen=True)
class Style:
    """What differs between `SCREEN` and `PRINT`. Print fits a journal's columns, and is legible in greyscale."""

    is_print: bool

    def label(self, quantity: Column | Derived | Ratio) -> str:
        """Its symbol and unit. In print, the symbol is in italics and has a real subscript."""
        plain = axis_label(quantity)
        if not self.is_print:
            return plain
        sides = []
        for letter, prime, subscript in letters_of(quantity.symbol or symbol_for(quantity.name)):
            lowered = f"{LOWERED}{subscript}{END}" if subscript else ""
            sides.append(f"{ITALIC}{letter}{END}{prime}{lowered}")
        return "/".join(sides) + plain.removeprefix(symbol_of(quantity).text) if sides else plain

    def model_names(self, results: Sequence[Result]) -> dict[str, str]:
        """In print, the names that papers use. Where two models share one, their code names tell them apart."""
        if not self.is_print:
            return {result.model.name: result.model.name for result in results}
        titles = {}
        for result in results:
            is_modified = result.settings and result.model.kind == "equation"
            titles[result.model.name] = f"{result.model.title}, modified" if is_modified else result.model.title
        counts = Counter(titles.values())
        return {model: f"{title} ({model})" if counts[title] > 1 else title for model, title in titles.items()}

    def series(self, field: str, names: Sequence[str], columns: int = 3) -> Spec:
        """The channels that tell lines apart: colour, and in print the dash too."""
        if not self.is_print:
            return {"color": label(field, scale={"domain": list(names)})}
        legend = {"columns": columns, "symbolType": "stroke", "symbolSize": 900, "labelLimit": 200}
        return {
            "color": label(field, scale={"domain": list(names), "range": LINE_COLOURS}, legend=legend),
            "strokeDash": label(field, scale={"domain": list(names), "range": DASHES}, legend=legend),
        }

    def panel(self, layers: list[Spec], count: int, size: tuple[int, int], title: str = "", *notes: str) -> Spec:
        """One of `count` panels. `size` is for a screen: in print it is square, and its headings are wrapped to fit."""
        if not self.is_print:
            return panel(layers, *size, title, *notes)
        side = PANEL_SIDES[_print_columns(count)]
        lines = [line for note in notes for line in textwrap.wrap(note, side // LETTER_PIXELS + 4)]
        chart = panel(layers, side, side, title, *lines)
        if title:
            wrapped = textwrap.wrap(title, side // LETTER_PIXELS, max_lines=3, placeholder="…")
            chart["title"] |= {"text": wrapped, "fontSize": 11, "limit": side + OVERHANG}
        return chart

    def pages(self, panels: Sequence[Spec], columns: int = 3) -> list[Spec]:
        """On a screen, one grid with that many `columns`. In print, grids that each fit a page."""
        if not self.is_print:
            return [grid(list(panels), columns)]
        columns, starts = _print_columns(len(panels)), range(0, len(panels), MOST_PANELS)
        return [grid(list(panels[start : start + MOST_PANELS]), columns) | {"spacing": 12} for start in starts]


SCREEN, PRINT = Style(is_print=False), Style(is_print=True)


def _print_columns(count: int) -> int:
    if count in (1, 2):
        return count
    return 3 if count in (3, 5, 6, 9) else 4

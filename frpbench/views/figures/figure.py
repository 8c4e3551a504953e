"""A figure is a Vega-Lite specification whose data are still arrays: a page shares them, and a file spells them out."""

import json
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from frpbench.core.arrays import Array
from frpbench.output.tables import cell

Spec: TypeAlias = dict[str, Any]

DIGITS = 6
# Vega shortens a long label between the two halves that JavaScript makes of such a character.
SUPPLEMENTARY = re.compile("[\U00010000-\U0010ffff]")
# Vega looks texts up in JavaScript objects, which all hold these names already.
BUILT_IN_NAMES = re.compile(
    r"constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|to\w*String|valueOf|__\w+__"
)


class Rows:
    """A chart's data, by column. Users' text goes in the cells alone, never in a field's name or an expression."""

    def __init__(self, **columns: ArrayLike) -> None:
        self.columns = {name: np.asarray(values) for name, values in columns.items()}

    @classmethod
    def of(cls, frame: pl.DataFrame) -> "Rows":
        return cls(**{column.name: column.to_numpy() for column in frame})


def cells(values: Array, digits: int = DIGITS) -> list[Any]:
    """A column as JSON can hold it."""
    if values.dtype.kind != "f":
        return values.tolist()
    with np.errstate(all="ignore"):  # what is not finite is dropped
        places = digits - 1 - np.floor(np.log10(np.abs(values) + (values == 0)))
        # Whole powers of ten are exact, and their inverses are not.
        up, down = 10 ** np.maximum(places, 0), 10 ** np.maximum(-places, 0)
        rounded = np.trunc(values * up / down + np.copysign(0.5, values)) * down / up
    rounded = np.where(np.isinf(up), values, rounded)
    is_finite = np.isfinite(rounded)
    return (rounded if is_finite.all() else np.where(is_finite, rounded, np.array(None))).tolist()


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    caption: str
    spec: Spec

    @property
    def has_panels(self) -> bool:
        return any(len(self.spec.get(way, ())) > 1 for way in ("concat", "hconcat", "vconcat"))


def standalone(spec: Spec) -> Spec:
    """Plain Vega-Lite, with its data written in."""

    def spelled_out(rows: Rows) -> Spec:
        records = zip(*map(cells, rows.columns.values()), strict=True)
        return {"values": [dict(zip(rows.columns, record, strict=True)) for record in records]}

    return drawable(json.loads(json.dumps(spec, default=spelled_out)))


def drawable(part: Any) -> Any:
    """JSON with each text as Vega and SVG can take it. One that they cannot may abort the whole process."""
    if isinstance(part, dict):
        return {key: drawable(value) for key, value in part.items()}
    if isinstance(part, list):
        return list(map(drawable, part))
    return _drawable_text(part) if isinstance(part, str) else part


@lru_cache(maxsize=4096)
def _drawable_text(given: str) -> str:
    text = SUPPLEMENTARY.sub(_plain_character, cell(given))
    return f"{text} " if BUILT_IN_NAMES.fullmatch(text) else text


def _plain_character(found: re.Match[str]) -> str:
    """The ordinary letter for a mathematical one, as Word's equations have them; or else the code point."""
    plain = unicodedata.normalize("NFKC", found[0])
    return f"[U+{ord(found[0]):X}]" if SUPPLEMENTARY.search(plain) else plain


def layer(data: Rows, mark: Spec, **encoding: Any) -> Spec:
    return {"data": data, "mark": mark, "encoding": encoding}


def panel(layers: list[Spec], width: int, height: int | Spec, title: str = "", *subtitle: str) -> Spec:
    notes = [line for line in subtitle if line]
    # Vega draws no subtitle under an empty title.
    heading = {"text": title, "subtitle": notes} if title else {"text": notes, "fontSize": 11, "fontWeight": "normal"}
    chart: Spec = {"layer": layers, "width": width, "height": height}
    if title or notes:
        chart["title"] = {**heading, "frame": "group"}
    return chart


def grid(panels: list[Spec], columns: int = 3) -> Spec:
    return {"concat": panels, "columns": columns, "spacing": 20}


def amount(field: str, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", **more}


def label(field: str, **more: Any) -> Spec:
    """A text field, in the order of its rows."""
    return {"field": field, "type": "nominal", "sort": None, "title": None, **more}


def hover(**titles: str) -> list[Spec]:
    # Vega-Lite writes a title into an expression, where a backslash would start an escape.
    escaped = {field: drawable(title).replace("\\", "\\\\") for field, title in titles.items()}
    # The colon keeps an input named "image" from being taken for the address of one.
    return [{"field": field, "type": "nominal", "title": f"{title}:"} for field, title in escaped.items()]

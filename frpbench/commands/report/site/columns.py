"""Figures for the browser. A column is written once for a page, and what pages repeat once for them all."""

import base64
import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps

from frpbench.core.arrays import Array, is_text
from frpbench.views.figures.figure import DIGITS, Rows, Spec, cells, drawable

STYLES = ("mark", "encoding")  # much the same on every model's page
DRAWN_DIGITS = 4  # the tests themselves keep more, for the reader who looks one up


def as_json(value: Any, **options: Any) -> str:
    """Safe inside a script element."""
    return htmlsafe_json_dumps(value, separators=(",", ":"), **options)


def _digest(content: bytes) -> str:
    return base64.b64encode(hashlib.sha256(content).digest()[:6]).decode()


class Columns:
    """Columns by a digest of their content. Those that an earlier page held too go to `shared`."""

    def __init__(self, columns: Iterable[Array] = (), shared: "Columns | None" = None) -> None:
        self.held: dict[str, Any] = {}
        self.shared = shared or self
        self.seen: set[str] = set()
        for values in columns:
            self._add(values, DIGITS)

    def written(self, spec: Spec) -> str:
        """A figure as JSON that names its columns and styles."""
        return as_json(self._with_keys(spec))

    def script(self) -> str:
        return f"window.sharedColumns = {as_json(self.held)};\n"

    def _with_keys(self, part: Any) -> Any:
        if isinstance(part, Rows):
            return {"columnKeys": {name: self._add(values) for name, values in part.columns.items()}}
        if isinstance(part, list):
            return list(map(self._with_keys, part))
        if not isinstance(part, dict):
            return drawable(part)
        return {name: self._share(own) if name in STYLES else self._with_keys(own) for name, own in part.items()}

    def _share(self, style: Spec) -> str:
        key = _digest(repr(style).encode())
        self.shared.held[key] = style
        return key

    def _add(self, values: Array, digits: int = DRAWN_DIGITS) -> str:
        key = _digest(values.dtype.str.encode() + np.ascontiguousarray(values).tobytes())
        if key in self.held or key in self.shared.held:
            return key
        holder = self.shared if key in self.shared.seen else self
        self.shared.seen.add(key)
        if is_text(values):
            labels, codes = np.unique(values, return_inverse=True)
            holder.held[key] = {"labels": drawable(labels.tolist()), "codes": codes.tolist()}
        else:
            holder.held[key] = cells(values, digits)
        return key

"""An axis and its classes, which end on round numbers."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from frpbench.core.arrays import Array
from frpbench.output.tables import to_figures
from frpbench.views.figures.figure import Rows, Spec, amount, layer
from frpbench.views.figures.style import INK

CLASSES = 24
LOG_FROM = 50  # the ratio of largest to smallest at which an axis turns logarithmic
DECADES = ((1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1,))


@dataclass(frozen=True, eq=False)
class Axis:
    title: str
    edges: Array
    log: bool = False

    @classmethod
    def linear(cls, title: str, low: float, high: float) -> Self:
        least = ((high - low) or abs(high) or 1) / CLASSES
        power = 10.0 ** math.floor(math.log10(least))
        step = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least)
        first = math.floor(low / step + 1e-9)
        return cls(title, _tidy(step * np.arange(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)))

    @classmethod
    def spanning(cls, title: str, values: Array) -> Self:
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        if low <= 0 or high / low < LOG_FROM:
            return cls.linear(title, low, high)
        steps = next((s for s in DECADES if len(s) * math.log10(high / low) <= 1.25 * CLASSES), DECADES[-1])
        powers = 10.0 ** np.arange(math.floor(math.log10(low)) - 1, math.ceil(math.log10(high)) + 2)
        edges = _tidy(np.outer(powers, steps).ravel())
        return cls(title, edges[np.searchsorted(edges, low, "right") - 1 : np.searchsorted(edges, high) + 1], log=True)

    @classmethod
    def of_errors(cls, errors: Array) -> Self:
        """Wide enough for 98% of the errors, up to a limit: a few outliers must not flatten the rest."""
        reach = np.quantile(np.abs(errors), 0.98)
        limit = next((limit for limit in (10, 20, 30, 50, 80, 100) if reach <= limit), 200)
        return cls.linear("Error (%)", -min(limit, 100), limit)

    @property
    def ends(self) -> list[float]:
        return [float(self.edges[0]), float(self.edges[-1])]

    def clip(self, values: Array) -> Array:
        """Values beyond the axis sit on its end."""
        return np.minimum(np.maximum(values, self.edges[0]), self.edges[-1])

    def class_of(self, values: Array) -> Array:
        return self.edges[1:-1].searchsorted(values, "right")

    def around(self, low: float, high: float) -> tuple[float, float]:
        """The edges of the classes that hold a range."""
        first, last = self.class_of(np.array([low, high]))
        return float(self.edges[first]), float(self.edges[last + 1])

    def channel(self, field: str, **axis: Any) -> Spec:
        scale = {"type": "log" if self.log else "linear", "domain": self.ends, "nice": False}
        shown = {"format": ",.7~g", "labelOverlap": "greedy", "labelSeparation": 4, **self._ticks, **axis}
        return amount(field, title=self.title, scale=scale, axis=shown)

    @cached_property
    def _ticks(self) -> Spec:
        if not self.log:
            return {"tickCount": 5}
        powers = 10.0 ** np.arange(math.floor(math.log10(self.edges[0])), math.log10(self.edges[-1]) + 1e-9)
        return {"values": _tidy(np.outer(powers, (1, 3) if len(powers) <= 3 else (1,)).ravel()).tolist()}


def _tidy(values: Array) -> Array:
    """Without the last-bit noise of a product such as 3*0.1."""
    return np.array([to_figures(value, 12) for value in values.tolist()])


def reference(axis: Axis, at: float, channel: str = "x") -> Spec:
    """A line across the panel, such as that of no error."""
    return layer(Rows(at=[at]), {"type": "rule", "color": INK}, **{channel: axis.channel("at")})

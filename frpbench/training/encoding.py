"""Turning columns into the scaled matrix that a learner sees. Every constant comes from training rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from frpbench.core.arrays import Array, Arrays, is_missing, is_text, row_count
from frpbench.errors import ModelError

# The parameters of every learner that sees a matrix, with their defaults.
ENCODING_PARAMS: dict[str, Any] = {"log_inputs": True, "log_target": True, "scaling": "standard"}
SCALINGS = ("standard", "minmax", "none")
MAX_CATEGORIES = 30


@dataclass(frozen=True)
class Scale:
    """One column of the matrix: (value - centre) / spread.

    The value is the input, or ln(max(input, floor)) if `floor` is set, or 1 or 0 for a `category`.
    `fill` stands in for a missing input.
    """

    name: str
    centre: float = 0.0
    spread: float = 1.0
    floor: float | None = None
    fill: float = 0.0
    category: str | None = None

    @classmethod
    def fit(cls, name: str, values: Array, log: bool, scaling: str, category: str | None = None) -> Self:
        if category is None:
            known = values[~is_missing(values)]
            # The floor keeps a held-out zero finite when every training value happens to be positive.
            floor = float(known.min()) / 10 if log and known.min() > 0 else None
            unscaled = cls(name, floor=floor, fill=float(np.median(known)))
        else:
            unscaled = cls(name, category=category)
        plain = unscaled.apply(values)
        extent = np.ptp(plain)
        centre, spread = 0.0, 1.0
        if scaling == "standard":
            centre, spread = plain.mean(), plain.std()
        elif scaling == "minmax":
            centre, spread = plain.min(), extent
        return cls(name, float(centre), float(spread) if extent else 1.0, unscaled.floor, unscaled.fill, category)

    @property
    def label(self) -> str:
        if self.category is not None:
            return f"{self.name}={self.category}"
        return self.name if self.floor is None else f"ln({self.name})"

    def apply(self, values: Array) -> Array:
        if self.category is not None:
            plain = (values == self.category).astype(float)
        else:
            plain = np.where(np.isnan(values), self.fill, values)
            plain = plain if self.floor is None else np.log(np.maximum(plain, self.floor))
        return (plain - self.centre) / self.spread

    def invert(self, scaled: Array) -> Array:
        plain = scaled * self.spread + self.centre
        with np.errstate(over="ignore"):
            return plain if self.floor is None else np.exp(plain)


@dataclass(frozen=True)
class Encoding:
    inputs: tuple[Scale, ...]
    target: Scale

    @classmethod
    def fit(
        cls, columns: Arrays, target: Array, log_inputs: bool = True, log_target: bool = True, scaling: str = "standard"
    ) -> Self:
        """Columns that are constant or empty in these rows are left out."""
        if scaling not in SCALINGS:
            raise ModelError(f"scaling is {scaling!r}; use one of {', '.join(SCALINGS)}")
        inputs = []
        for name, values in columns.items():
            levels, counts = np.unique(values[~is_missing(values)], return_counts=True)
            if len(levels) < 2:
                continue
            if is_text(values):
                commonest = np.sort(levels[np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]])
                inputs += [Scale.fit(name, values, False, scaling, str(level)) for level in commonest]
            else:
                inputs.append(Scale.fit(name, values, log_inputs, scaling))
        return cls(tuple(inputs), Scale.fit("target", target, log_target, scaling))

    def matrix(self, columns: Arrays) -> Array:
        if not self.inputs:
            return np.zeros((row_count(columns), 1))
        return np.column_stack([scale.apply(columns[scale.name]) for scale in self.inputs])

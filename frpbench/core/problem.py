"""A problem: a physical quantity to predict, with its columns, rules and assumptions.

Every function here takes NumPy arrays, passed by column name, as an equation does.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from frpbench.core.arrays import Array, Formula, arguments
from frpbench.core.condition import Range, Rule
from frpbench.core.model import Equation, required_arguments
from frpbench.core.reference import spelt


@dataclass(frozen=True)
class _Quantity:
    name: str
    meaning: str
    unit: str
    symbol: str = field(default="", kw_only=True)  # such as "f′_co" or "a/d", where the name does not give it

    @property
    def label(self) -> str:
        """As on an axis or over a column: "fc (MPa)"."""
        return self.name if self.unit in ("", "fraction") else f"{self.name} ({self.unit})"


@dataclass(frozen=True)
class Column(_Quantity):
    """A measured quantity, or a category if `categories` is given.

    `low` and `high` bound what is physically possible, not what is usual. `low` itself is refused unless
    `low_allowed`. A strain or ratio has the unit "fraction"; a count or other pure number has "".
    """

    unit: str = ""
    _: KW_ONLY
    low: float = 0.0
    high: float = math.inf
    low_allowed: bool = False
    required: bool = True
    known_in_design: bool = True  # if not, only the test itself shows it
    aliases: Sequence[str] = ()
    categories: Mapping[str, Sequence[str]] | None = None  # label -> other spellings; empty admits any label

    def __post_init__(self) -> None:
        object.__setattr__(self, "aliases", spelt(self.aliases))
        if self.categories is not None:
            object.__setattr__(self, "categories", {label: spelt(others) for label, others in self.categories.items()})

    def also_spelt(self, aliases: Sequence[str]) -> Self:
        """This column, with more headers that it goes by."""
        return replace(self, aliases=[*self.aliases, *spelt(aliases)])

    def admits(self, values: ArrayLike) -> Array:
        """Which values are possible. A missing one is not."""
        given = np.asarray(values)
        if self.categories is not None:
            return np.isin(given, list(self.categories)) if self.categories else given != ""
        is_above = given >= self.low if self.low_allowed else given > self.low
        return np.isfinite(given) & is_above & (given <= self.high)


optional = partial(Column, required=False)
# An optional column whose zero says that the specimen has no such thing.
amount = partial(Column, required=False, low_allowed=True)


@dataclass(frozen=True)
class Derived(_Quantity):
    """A quantity that models share, computed from columns and earlier derived quantities."""

    formula: Formula


@dataclass(frozen=True)
class Estimate:
    """Fills a column's missing cells from other columns. Unless `exact`, scores that rest on it are marked."""

    column: str
    note: str
    formula: Formula
    exact: bool = False

    @property
    def required(self) -> list[str]:
        return required_arguments(self.formula)


@dataclass(frozen=True)
class Assumption:
    """What the problem takes for granted. `evidence` pairs a column that would break it with SQL that must hold."""

    text: str
    evidence: Sequence[tuple[Column, str]] = ()
    instead: str = ""  # the problem that fits tests which break it


@dataclass(frozen=True)
class Ratio:
    """The target over one input, as another scale to score on."""

    name: str
    meaning: str
    divisor: str
    aliases: Sequence[str] = ()
    symbol: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "aliases", spelt(self.aliases))


@dataclass(frozen=True)
class Feature:
    """A dimensionless input for learners that start from mechanics.

    `trend` is +1 or -1 where physics is sure that the target, over its natural scale, rises or falls with it.
    """

    name: str
    formula: Formula
    trend: Literal[-1, 0, 1] = 0


@dataclass(frozen=True)
class Problem:
    name: str
    title: str
    target: Column
    columns: Sequence[Column]
    _: KW_ONLY
    inputs: Sequence[str] = ()  # what learners see; by default every column
    interchangeable: Sequence[tuple[str, str]] = ()  # pairs, such as two sides: models get the smaller value first
    derived: Sequence[Derived] = ()
    estimates: Sequence[Estimate] = ()
    rules: Sequence[Rule] = ()  # a row that breaks one is refused
    doubts: Sequence[Rule] = ()  # a row that breaks one is flagged by the audit, and kept
    # Bounds on the target that hold whatever the model. The audit reports a test that breaks one, and keeps it.
    statics: Sequence[Rule] = ()
    assumptions: Sequence[Assumption] = ()
    not_covered: Sequence[str] = ()  # failures of which a prediction says nothing, in a few words each
    # What a member must pass for its prediction to be usable. The target stands for the prediction.
    design_checks: Sequence[Rule] = ()
    # Columns of which more never weakens a member. A category among them lists its labels from the weakest up.
    stronger_with: Sequence[str] = ()
    ratios: Sequence[Ratio] = ()
    priors: Sequence[Equation] = field(default=(), repr=False)  # the hybrids blend these and `candidates`
    # What `validate` compares the tests with: by default the first of `priors`.
    reference: Equation | None = field(default=None, repr=False)
    # What best-equation chooses from: by default the published equations that the problem's own plugin offers.
    candidates: Sequence[Equation] = field(default=(), repr=False)
    kinds: Sequence[Range] = ()  # members that behave differently, and so get their own advice and intervals
    presumed: Mapping[str, tuple[str, Range]] = field(default_factory=dict)  # category -> a label, and when it is sure
    features: Sequence[Feature] = ()
    scale: Formula | None = None  # the target's natural scale, such as fco: target / scale is dimensionless
    # Typical specimens, target included, which `check` varies where no dataset is at hand. They are never scored.
    examples: Sequence[Mapping[str, float | str]] = field(default=(), repr=False)
    drawing: str | Path = field(default="", repr=False)  # an SVG file, or its text

    def __post_init__(self) -> None:
        for name in ("inputs", "not_covered", "stronger_with"):
            object.__setattr__(self, name, spelt(getattr(self, name)))
        if self.reference is None and self.priors:
            object.__setattr__(self, "reference", self.priors[0])

    @property
    def quantities(self) -> dict[str, Column | Derived]:
        """Everything that a model may take as an argument."""
        known: list[Column | Derived] = [*self.columns, *self.derived]
        return {quantity.name: quantity for quantity in known}

    @property
    def evidence(self) -> list[Column]:
        """The columns that can show an assumption to be broken."""
        return [column for assumption in self.assumptions for column, _ in assumption.evidence]

    @property
    def target_names(self) -> set[str]:
        """The target and its ratios: what no model may read."""
        return {self.target.name, *(ratio.name for ratio in self.ratios)}

    @property
    def learner_inputs(self) -> list[str]:
        return list(self.inputs) or [column.name for column in self.columns]

    def estimate_note(self, column: str) -> str:
        """How a column is estimated where it is missing."""
        return " Or as ".join(own.note for own in self.estimates if own.column == column and not own.exact)

    def measured_behind(self, names: Iterable[str]) -> list[str]:
        """The columns from which the named quantities come."""
        formulas = {quantity.name: quantity.formula for quantity in self.derived}
        behind: set[str] = set()
        for name in names:
            behind.update(self.measured_behind(arguments(formulas[name])) if name in formulas else [name])
        return [column.name for column in self.columns if column.name in behind]

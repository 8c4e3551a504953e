"""The two kinds of model: an equation, and a learner that is fitted on training rows."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Real
from typing import Any, Literal, Protocol, TypeAlias, get_args

import numpy as np

from frpbench.core.arrays import REQUIRED, Array, Arrays, Formula, arguments, call, complete_rows, row_count, take
from frpbench.core.condition import Condition, Range
from frpbench.core.limits import noting
from frpbench.core.reference import Reference
from frpbench.errors import InputError, ModelError

MARKS = {
    "V": "verified against code by the model's own research group",
    "C": "corroborated by third-party public code; the original was not seen",
    "P": "as printed in a survey; the original was not seen",
    "P2": "as printed in two surveys; the original was not seen",
    "N": "supported by a numerical or dimensional argument; the original was not seen",
    "R": "recalled; not checked against the original",
}
# The same levels, short enough to stand beside a number.
SHORT_LEVELS = {
    "V": "checked against its authors' code",
    "C": "checked against other programs, not the {original}",
    "P": "taken from a survey, not the {original}",
    "P2": "taken from two surveys, not the {original}",
    "N": "checked by calculation only",
    "R": "recalled, not checked against the {original}",
}
LARGEST_PREDICTION = 1e100

Sees: TypeAlias = Literal["matrix", "frame", "mechanics"]
Objective: TypeAlias = Literal["log", "relative", "absolute"]
# The error whose squares each objective sums.
OBJECTIVES = {"log": "ln(predicted/measured)", "relative": "predicted/measured − 1", "absolute": "predicted − measured"}
# For each of a formula's own symbols: its meaning, or its meaning and its unit. A function may add its value's name.
Meanings: TypeAlias = Mapping[str, str | tuple[str, str] | tuple[str, str, str]]


@dataclass(frozen=True)
class Check:
    """A worked example: what an equation gives for these inputs, found without its code.

    It must be met to its last digit, or `within` this much of the target's unit.
    """

    expected: float
    inputs: Mapping[str, float | str | None] = field(default_factory=dict)
    within: float | None = None


@dataclass(frozen=True)
class _Described:
    name: str
    _: KW_ONLY
    title: str = ""  # its name in a paper, where the reference does not give it
    description: str = ""
    reference: Reference | None = None  # gives the citation and the DOI
    citation: str = ""
    doi: str = ""
    aliases: Sequence[str] = ()
    params: Mapping[str, Any] = field(default_factory=dict)  # fixed values: neither tuned nor calibrated

    def __post_init__(self) -> None:
        """A slip in a definition is refused here, where it costs its own plugin and no other."""
        self._require(_is_list_of(self.aliases, str), "aliases must be a list of names")
        self._require(isinstance(self.params, Mapping), "params must be a dict")
        self._require(isinstance(self.reference, Reference | None), "reference must be a Reference. Text is a citation")
        if self.reference:
            object.__setattr__(self, "citation", self.citation or self.reference.text)
            object.__setattr__(self, "doi", self.doi or self.reference.doi)
        for name in ("title", "description", "citation", "doi"):
            self._require(isinstance(getattr(self, name), str), f"{name} must be text")

    @property
    def needs_problem(self) -> bool:
        """Whether it is a learner that starts from the problem's own equations."""
        return isinstance(self, Learner) and self.sees == "mechanics"

    def _require(self, holds: bool, rule: str) -> None:
        if not holds:
            raise InputError(f"{type(self).__name__} {self.name!r}: {rule}")


@dataclass(frozen=True)
class Equation(_Described):
    """A formula over NumPy arrays, which are passed by column name.

    An argument that is not one of the problem's quantities is a parameter and needs a default. Those named in
    `free` are calibrated on each training fold, on the tests within `validity`. Rows outside `scope` get no
    prediction, and those outside `validity` a warning.
    """

    formula: Formula
    problem: str
    _: KW_ONLY
    text: str = ""  # shown to users in place of the formula that is printed from the function
    meanings: Meanings = field(default_factory=dict)  # those that the formula does not use are ignored
    family: str = "equation"
    mark: str = ""  # its verification level: a key of MARKS
    mark_note: str = ""
    scope: Range | None = None
    validity: Sequence[Range] = ()
    plausible: tuple[str, Formula] | None = None  # words, and a test of `prediction` and inputs, which only flags
    free: Sequence[str] = ()
    objective: Objective = "log"  # of the calibration; see OBJECTIVES
    bounds: Mapping[str, tuple[float | None, float | None]] = field(default_factory=dict)  # of free constants
    trained_on: Sequence[str] = ()  # datasets whose tests a published network has seen
    provides_for: Sequence[str] = ()  # columns that break an assumption of the problem, but not this equation
    other_member: str = ""  # what it describes, if not the problem's member: the tests then give it no interval
    blended: bool = True  # if not, hybrids leave it out, unless it is one of the problem's base equations
    by_hand: bool = True  # a person can work it through on paper
    calibration: str = "Its authors may have calibrated it on some of these tests."  # said wherever it is advised
    checks: Sequence[Check] = ()
    # By dataset, found without this code: the MAPE, then optionally the mean and CoV of measured/predicted.
    scores: Mapping[str, float | Sequence[float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(_is_formula(self.formula), "the formula must be a function with named arguments")
        self._require(isinstance(self.problem, str), "problem must be a problem's name")
        self._require(_is_list_of(self.free, str), "free must be a list of the formula's argument names")
        self._require(_is_list_of(self.trained_on, str), "trained_on must be a list of datasets' names")
        self._require(_is_list_of(self.provides_for, str), "provides_for must be a list of columns' names")
        self._require(isinstance(self.other_member, str), "other_member must be text")
        self._require(_is_list_of(self.validity, Condition | str), "validity must be a list of Range or comparisons")
        self._require(isinstance(self.scope, Condition | str | None), "scope must be a Range or a comparison")
        self._require(_are_meanings(self.meanings), "meanings must be text, (text, unit) or (text, unit, name)")
        self._require(self.mark in ("", *MARKS), f"mark must be one of {', '.join(MARKS)}")
        self._require(_is_list_of(self.checks, Check), "checks must be a list of Check(expected, inputs)")
        self._require(isinstance(self.scores, Mapping), "scores must be a dict by dataset")
        self._require(self.objective in get_args(Objective), f"objective must be one of {', '.join(OBJECTIVES)}")
        self._check_bounds()
        object.__setattr__(self, "validity", [_as_range(condition) for condition in self.validity])
        object.__setattr__(self, "scope", _as_range(self.scope) if self.scope else None)

    def _check_bounds(self) -> None:
        are_pairs = isinstance(self.bounds, Mapping) and all(map(_is_pair_of_ends, self.bounds.values()))
        self._require(are_pairs, "bounds must be a dict of (low, high) by constant, with None for an open end")
        for name in self.bounds:
            self._require(name in self.free, f"bounds names {name}, which is not in free")
            low, high = self.bounds_of(name)
            self._require(low < high, f"the lower bound of {name} must be less than its upper bound")
            start = arguments(self.formula).get(name)
            is_outside = isinstance(start, Real) and not low <= float(start) <= high
            self._require(not is_outside, f"{name} starts at {start}, which is outside its bounds")

    def bounds_of(self, name: str) -> tuple[float, float]:
        low, high = self.bounds.get(name, (None, None))
        return -math.inf if low is None else low, math.inf if high is None else high

    @property
    def to_calibrate(self) -> list[str]:
        """The free constants that `params` does not fix."""
        return [name for name in self.free if name not in self.params]

    @property
    def required(self) -> list[str]:
        """The arguments without which a row gets no prediction."""
        return required_arguments(self.formula)

    @property
    def ranges(self) -> list[Range]:
        """Every condition that only flags: those of `validity`, and `plausible`."""
        return [*self.validity, Range(*self.plausible)] if self.plausible else list(self.validity)

    @property
    def argument_names(self) -> list[str]:
        """The arguments of the formula and of its scope, and of the ranges that choose the tests to calibrate it on."""
        conditions = filter(None, [self.scope, *(self.validity if self.to_calibrate else ())])
        functions = [self.formula, *(condition.holds for condition in conditions)]
        return list(dict.fromkeys(name for function in functions for name in arguments(function)))

    def covers(self, columns: Arrays) -> Array:
        """Which rows have the required inputs and lie in scope."""
        complete = complete_rows(self.formula, columns)
        return complete & self.scope.met(columns) if self.scope else complete

    def predict(self, columns: Arrays, params: Mapping[str, Any] | None = None) -> Array:
        """One prediction a row; NaN where the equation does not cover it."""
        covered = self.covers(columns)
        predicted = np.full(row_count(columns), math.nan)
        if covered.any():
            returned = call(self.formula, take(columns, covered), {**self.params, **(params or {})})
            predicted[covered] = checked_predictions(returned, int(covered.sum()))
        return predicted

    def governing(self, columns: Arrays, params: Mapping[str, Any] | None = None) -> dict[str, Array]:
        """For each of the formula's limits, the rows in which it governs."""
        covered = self.covers(columns)
        with noting() as noted:
            self.predict(columns, params)
        governed = {words: np.zeros(len(covered), dtype=bool) for words in noted}
        for words, rows in governed.items():
            rows[covered] = noted[words]
        return governed

    def flags(self, columns: Arrays, predicted: Array) -> dict[str, Array]:
        """For each condition of validity, the predicted rows that miss it."""
        known = {**columns, "prediction": predicted}
        return {condition.text: ~condition.met(known) & ~np.isnan(predicted) for condition in self.ranges}


@dataclass(frozen=True)
class Learner(_Described):
    """Anything with `fit` and `predict`: `factory` is a class, a function or a cloneable instance.

    `space` maps an Optuna trial to parameters. `sees` chooses what `fit` and `predict` are given:
    "matrix", the inputs encoded and scaled on the training rows, with the target scaled too;
    "frame", a polars frame of the raw inputs, with the raw target;
    "mechanics", a dict of all the problem's quantities, with the raw target, and the factory gets `problem=`.
    """

    factory: Any
    _: KW_ONLY
    problem: str | None = None  # None serves every problem
    family: str = "learner"
    space: Callable[[Any], Mapping[str, Any]] | None = None
    exhaustive: bool = False  # try each point of a finite space once
    sees: Sees = "matrix"
    groups: bool = False  # fit also gets groups=, each row's study
    max_rows: int | None = None
    cost: float = 1.0  # rough relative time of a fit, so that long jobs start first
    advised: bool = False  # named beforehand as the learner to advise, where it beats the equations

    def __post_init__(self) -> None:
        super().__post_init__()
        makes = callable(self.factory) or hasattr(self.factory, "fit")
        self._require(makes, "the factory must be a class, a function or an instance with fit and predict")
        self._require(isinstance(self.problem, str | None), "problem must be a problem's name")
        self._require(self.space is None or callable(self.space), "space must be a function of an Optuna trial")
        self._require(self.sees in get_args(Sees), f"sees must be one of {', '.join(get_args(Sees))}")
        self._require(isinstance(self.max_rows, int | None), "max_rows must be a whole number")
        self._require(isinstance(self.cost, int | float), "cost must be a number")


Model: TypeAlias = Equation | Learner


class HasFamily(Protocol):
    """A model, or the description of one that a result stores."""

    @property
    def family(self) -> str: ...


def is_recalled(model: HasFamily) -> bool:
    """Whether its formula was written from memory."""
    return getattr(model, "mark", "") == "R"


def verification_words(model: HasFamily) -> str:
    """Its verification level in a few words. Empty for a learner, and for an equation that states none."""
    original = "standard" if model.family == "guide" else "original"
    return SHORT_LEVELS.get(getattr(model, "mark", ""), "").format(original=original)


def required_arguments(formula: Formula) -> list[str]:
    return [name for name, default in arguments(formula).items() if default is REQUIRED]


def _as_range(condition: Range | str) -> Range:
    return Range(condition) if isinstance(condition, str) else condition


def _are_meanings(given: Any) -> bool:
    if not isinstance(given, Mapping):
        return False
    return all(isinstance(one, str) or _is_meaning_and_unit(one) for one in given.values())


def _is_meaning_and_unit(given: Any) -> bool:
    return _is_list_of(given, str) and len(given) in (2, 3) and all(name.isidentifier() for name in given[2:])


def _is_pair_of_ends(given: Any) -> bool:
    return _is_list_of(given, Real | None) and len(given) == 2


def _is_list_of(items: Any, kind: Any) -> bool:
    return isinstance(items, list | tuple) and all(isinstance(item, kind) for item in items)


def _is_formula(formula: Any) -> bool:
    try:
        arguments(formula)
    except (TypeError, ValueError):
        return False
    return True


def checked_predictions(returned: Any, rows: int) -> Array:
    """What a model returned, as one finite float a row."""
    values = np.asarray(returned)
    if values.shape not in ((rows,), (rows, 1)):
        raise ModelError(f"returned shape {values.shape} for {rows} rows; return one number a row")
    if values.dtype.kind not in "fiu":
        raise ModelError(f"returned values of type {values.dtype}; return real numbers")
    if bad := int((~np.isfinite(values)).sum()):
        raise ModelError(f"returned a non-finite value for {bad} of {rows} rows")
    values = values.astype(float)
    if (np.abs(values) > LARGEST_PREDICTION).any():
        raise ModelError(f"returned a value beyond {LARGEST_PREDICTION:g}, on which metrics overflow")
    return values.reshape(rows)

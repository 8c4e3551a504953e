"""Registering an equation where its formula stands."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict, TypeVar, Unpack

from frpbench.core.arrays import Formula
from frpbench.core.condition import Range
from frpbench.core.model import Check, Equation, Meanings, Objective
from frpbench.core.reference import Reference, spelt
from frpbench.errors import unknown

Function = TypeVar("Function", bound=Formula)


class EquationKeywords(TypedDict, total=False):
    """The keywords of `Equation`, for editors. `help(Equation)` explains them."""

    title: str
    description: str
    reference: Reference | None
    citation: str
    doi: str
    aliases: Sequence[str]
    params: Mapping[str, Any]
    text: str
    meanings: Meanings
    family: str
    mark: str
    mark_note: str
    scope: Range | str | None
    validity: Sequence[Range | str]
    plausible: tuple[str, Formula] | None
    free: Sequence[str]
    objective: Objective
    bounds: Mapping[str, tuple[float | None, float | None]]
    trained_on: Sequence[str]
    provides_for: Sequence[str]
    other_member: str
    blended: bool
    by_hand: bool
    calibration: str
    scores: Mapping[str, float | Sequence[float]]


class Equations:
    """A decorator that collects one problem's equations.

    `example` holds the inputs of their check values. `defaults` are the keywords that they share: see
    `help(Equation)`.
    """

    def __init__(
        self, problem: str, example: Mapping[str, float | str] | None = None, **defaults: Unpack[EquationKeywords]
    ) -> None:
        self.problem = problem
        self.example = dict(example or {})
        self.defaults = defaults
        self.registered: list[Equation] = []

    def __call__(
        self,
        name: str = "",
        *,
        check: float | Check | Sequence[float | Check] = (),
        **keywords: Unpack[EquationKeywords],
    ) -> Callable[[Function], Function]:
        """Register the function below, by default under its own name with hyphens. It stays a plain function.

        `check` is what it gives for the example. A Check's inputs replace some of the example's.
        """
        if not isinstance(name, str):
            raise TypeError("the decorator needs brackets, as in @equation(citation=...)")
        checks = [self._completed(given) for given in (check if isinstance(check, Sequence) else [check])]

        def register(formula: Function) -> Function:
            title = name or formula.__name__.replace("_", "-")
            given: dict[str, Any] = {**self.defaults, **keywords}  # Equation turns a comparison's text into a Range
            self.registered.append(Equation(title, formula, self.problem, checks=checks, **given))
            return formula

        return register

    def _completed(self, check: float | Check) -> Check:
        if isinstance(check, Check):
            return replace(check, inputs={**self.example, **check.inputs})
        return Check(check, self.example)

    def __iter__(self) -> Iterator[Equation]:
        return iter(self.registered)

    def __getitem__(self, name: str) -> Equation:
        by_name = {equation.name: equation for equation in self}
        if name not in by_name:
            raise unknown(f"equation of {self.problem}", name, by_name)
        return by_name[name]

    def named(self, names: Sequence[str]) -> list[Equation]:
        """These equations in this order, as for a problem's `priors`. The names may be written "a | b"."""
        return [self[name] for name in spelt(names)]

"""An author's own equation as a paper prints it: with its fitted numbers in place, and how they were found."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from frpbench.commands.explain.constants import calibrated, calibration_tests
from frpbench.commands.report.paper.refitting import Refit
from frpbench.commands.report.paper.tables import explained
from frpbench.core.model import OBJECTIVES, Equation
from frpbench.core.problem import Problem
from frpbench.data.specimens import Specimens
from frpbench.errors import counted
from frpbench.formulas.text import as_text, parse
from frpbench.formulas.tree import UnprintableError, literal
from frpbench.formulas.typeset import Typeset, formula_of, legend_of, spellings_of, steps_of, typeset
from frpbench.formulas.worked_example import working_of
from frpbench.output.phrases import listed
from frpbench.output.tables import to_figures
from frpbench.scoring.result import ModelInfo, Result
from frpbench.views.document.elements import Display, Element, Paragraph
from frpbench.views.text.members import condition_text

ROUNDING = 0.005  # the most by which the printed constants may change a prediction
FIGURES = range(3, 18)  # the last holds every digit of a float
HELD_OUT = "Its scores are of held-out tests, each predicted with constants that were fitted without it."


@dataclass(frozen=True)
class Calibration:
    """The constants as they are printed, and sentences on where they come from."""

    constants: Mapping[str, float]
    method: str
    intervals: pl.DataFrame | None = None  # as `explain` gives them
    warnings: Sequence[str] = ()

    @classmethod
    def on_all_tests(cls, refit: Refit) -> Self:
        fitted, equation = refit.fit(), refit.model
        assert isinstance(equation, Equation)
        sample = calibration_tests(fitted, refit.experiment)
        exact = fitted.predict(sample.columns)
        for figures in FIGURES:
            constants = {name: to_figures(value, figures) for name, value in calibrated(fitted).items()}
            if np.allclose(equation.predict(sample.columns, constants), exact, rtol=ROUNDING, atol=0):
                break
        within = " within its validity" if equation.validity else ""
        tests = f"{counted(len(exact), 'test')}{within}, in {counted(len(np.unique(sample.studies)), 'group')}"
        method = (
            f"The constants were fitted by least squares on {OBJECTIVES[equation.objective]}{_bounds(equation)}, "
            f"to {tests}. Their rounding changes no prediction of those tests by more than {ROUNDING:.1%}."
        )
        intervals, warnings = refit.constants()
        return cls(constants, method, intervals.with_columns(value=pl.Series(list(constants.values()))), warnings)

    @classmethod
    def as_saved(cls, result: Result, tests: Specimens) -> Self:
        """For an equation that cannot be fitted again."""
        constants = working_of(result, tests).constants
        return cls(constants, "The constants are those of the most typical training set, and not of all the tests.")


def _bounds(equation: Equation) -> str:
    limits = []
    for name in equation.to_calibrate:
        low, high = equation.bounds_of(name)
        above = f"{low:g} ≤ " if np.isfinite(low) else ""
        below = f" ≤ {high:g}" if np.isfinite(high) else ""
        if above or below:
            limits.append(f"{above}{name}{below}")
    return f" with {listed(limits)}" if limits else ""


def proposal(model: ModelInfo, problem: Problem, calibration: Calibration | None) -> Iterator[Element]:
    yield Display(with_numbers(model, calibration.constants if calibration else {}))
    terms = [term for term in (*legend_of(model), *steps_of(model)) if term.meaning and term.name not in model.free]
    if terms:
        yield Paragraph(explained(terms))
    sentences = []
    if model.scope:
        sentences.append(f"Its scope is {condition_text(model.scope, problem)}.")
    if model.validity:
        sentences.append(f"It is valid for {listed(condition_text(text, problem) for text in model.validity)}.")
    if calibration:
        sentences += [calibration.method, HELD_OUT]
    if sentences:
        yield Paragraph([" ".join(sentences)])


def with_numbers(model: ModelInfo, constants: Mapping[str, float]) -> list[Typeset]:
    """Its formula, with each constant's value in the place of its symbol. One in words is followed by the values."""
    try:
        steps = parse(model.formula)
    except UnprintableError:
        steps = []
    if not constants.keys() <= {step.name for step in steps if not step.value}:
        values = "\n".join(f"{name} = {value!r}" for name, value in constants.items())
        return [*formula_of(model), *typeset(values)]
    numbers = _Numbers(constants)
    filled = []
    for step in steps:
        if step.name not in constants:
            between = step.between and (numbers.visit(step.between[0]), numbers.visit(step.between[1]))
            filled.append(replace(step, value=step.value and numbers.visit(step.value), between=between))
    return typeset(as_text(filled), spellings_of(model))


class _Numbers(ast.NodeTransformer):
    """Puts in the values, and merges a value's sign with the one before it."""

    def __init__(self, constants: Mapping[str, float]) -> None:
        self._constants = constants

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return literal(self._constants[node.id]) if node.id in self._constants else node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        size = _without_minus(node.operand)
        return size if size and isinstance(node.op, ast.USub) else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        size = _without_minus(node.right)
        if size and isinstance(node.op, ast.Add | ast.Sub):
            return ast.BinOp(node.left, ast.Sub() if isinstance(node.op, ast.Add) else ast.Add(), size)
        return node


def _without_minus(term: ast.expr) -> ast.expr | None:
    """None unless the term begins with a minus sign."""
    match term:
        case ast.UnaryOp(ast.USub(), size):
            return size
        case ast.BinOp(first, ast.Mult() | ast.Div() as operator, rest) if unsigned := _without_minus(first):
            return ast.BinOp(unsigned, operator, rest)
    return None

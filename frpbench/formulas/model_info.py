"""A model in words."""

import inspect
import textwrap
from collections.abc import Sequence
from contextlib import suppress

from frpbench.core.arrays import arguments
from frpbench.core.model import MARKS, Equation, Model
from frpbench.core.problem import Derived, Problem
from frpbench.formulas.parsing import calculation_of, derivation_of, described
from frpbench.formulas.source import source_lines
from frpbench.formulas.text import as_text, parse
from frpbench.formulas.tree import Step, UnprintableError
from frpbench.scoring.result import ModelInfo
from frpbench.training.fit import needs_fitting
from frpbench.training.job import plain
from frpbench.training.parameters import parameters_of


def describe_model(model: Model, problem: Problem | None, origin: str = "") -> ModelInfo:
    try:
        parameters = parameters_of(model, problem)
    except Exception:  # a callable with no signature, or an estimator whose get_params is broken
        parameters = dict(model.params)
    shared = {
        "name": model.name,
        "title": model.title or (model.reference.short if model.reference else ""),
        "reference": model.reference,
        "family": model.family,
        "aliases": list(model.aliases),
        "description": model.description,
        "citation": model.citation,
        "doi": model.doi,
        "parameters": plain(parameters),
        "fixed": plain(dict(model.params)),
        "origin": origin,
    }
    if not isinstance(model, Equation):
        limit = f"up to {model.max_rows:,} rows" if model.max_rows else ""
        return ModelInfo(
            **shared, scope=limit, tuned=model.space is not None, by_hand=False, calibration="", advised=model.advised
        )
    quantities = problem.quantities if problem else {}
    verification = MARKS.get(model.mark, "not stated by its contributor") if model.family != "baseline" else ""
    formula, steps = _formula(model, problem)
    symbols = _symbols(model, problem) if problem else {}
    return ModelInfo(
        **shared,
        kind="calibrated" if needs_fitting(model) else "equation",
        formula=formula,
        mark=model.mark,
        other_member=model.other_member,
        by_hand=model.by_hand,
        calibration=model.calibration,
        verification=". ".join(filter(None, (verification, model.mark_note))),
        inputs={name: quantities[name].unit for name in arguments(model.formula) if name in quantities},
        free=model.to_calibrate,
        symbols=symbols,
        steps={step.name: [step.meaning, step.unit] for step in steps if step.meaning and step.name not in symbols},
        scope=model.scope.text if model.scope else "",
        validity=[limit.text for limit in model.ranges],
    )


def _symbols(equation: Equation, problem: Problem) -> dict[str, list[str]]:
    """The target, the quantities that the formula reads, and those from which they are derived."""
    wanted = arguments(equation.formula)
    for quantity in reversed(problem.derived):
        if quantity.name in wanted:
            wanted |= arguments(quantity.formula)
    shown = [problem.target, *(quantity for name, quantity in problem.quantities.items() if name in wanted)]
    return {quantity.name: [quantity.symbol, quantity.meaning, quantity.unit] for quantity in shown}


def _formula(equation: Equation, problem: Problem | None) -> tuple[str, Sequence[Step]]:
    """Its text, and the steps that the text defines."""
    if not equation.text:
        with suppress(UnprintableError):
            calculation = calculation_of(equation, problem)
            return as_text(calculation.shown), calculation.steps
    text = equation.text or _authors_words(equation)
    try:
        return text, [described(step.name, equation.meanings) for step in parse(text)]
    except UnprintableError:
        return text, []


def _authors_words(equation: Equation) -> str:
    function = inspect.unwrap(getattr(equation.formula, "__func__", equation.formula))
    if not inspect.isfunction(function):
        return ""
    if function.__doc__:
        return inspect.cleandoc(function.__doc__).split("\n\n")[0]
    return textwrap.dedent(inspect.getsource(function)).strip() if source_lines(function) else ""


def derived_text(quantity: Derived) -> str:
    """How a derived quantity is computed; empty if its function cannot be printed."""
    try:
        return as_text(derivation_of(quantity).shown)
    except UnprintableError:
        return ""

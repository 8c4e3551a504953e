"""A model in words."""

import inspect
import re
import textwrap
from collections.abc import Container
from contextlib import suppress

from frpbench.core.arrays import REQUIRED, arguments
from frpbench.core.model import MARKS, Equation, Model
from frpbench.core.notation import Definition, Printer, UnprintableError, as_text, constant, source_lines
from frpbench.core.problem import Derived, Problem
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
    formula = _formula_text(model, problem)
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
        free=[name for name in model.free if name not in model.params],
        symbols=symbols,
        steps=_steps(model, formula, symbols),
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


def _steps(equation: Equation, formula: str, symbols: Container[str]) -> dict[str, list[str]]:
    """The meanings of what the lines of the formula define, in their order. `symbols` have theirs from the problem."""
    lefts = re.findall(r"(?m)^ *([\w, ]+)", formula)
    defined = [name for name in re.findall(r"\w+", " ".join(lefts)) if name not in symbols]
    known = {name: equation.meanings[name] for name in defined if name in equation.meanings}
    return {name: [one, ""] if isinstance(one, str) else list(one) for name, one in known.items()}


def _formula_text(equation: Equation, problem: Problem | None) -> str:
    if equation.text:
        return equation.text
    with suppress(UnprintableError):
        return as_text(definitions_of(equation, problem))
    function = inspect.unwrap(getattr(equation.formula, "__func__", equation.formula))
    if not inspect.isfunction(function):
        return ""
    if function.__doc__:
        return inspect.cleandoc(function.__doc__).split("\n\n")[0]
    return textwrap.dedent(inspect.getsource(function)).strip() if source_lines(function) else ""


def definitions_of(equation: Equation, problem: Problem | None) -> list[Definition]:
    """The formula, its steps and coefficients, the problem's derived quantities that it reads, and what they call."""
    quantities = problem.quantities if problem else {}
    printer = Printer()
    definitions = printer.outermost(problem.target.name if problem else "result", equation.formula)
    for name, default in arguments(equation.formula).items():
        if name in quantities:
            continue
        if name in equation.params:
            definitions.append(constant(name, equation.params[name]))
        elif name in equation.free:
            definitions.append(Definition(name, remark="calibrated on the tests"))
        elif default is not REQUIRED:
            definitions.append(constant(name, default))

    wanted = arguments(equation.formula)
    # Last first, because a derived quantity reads only earlier ones.
    for quantity in reversed(problem.derived if problem else ()):
        if quantity.name in wanted:
            with suppress(UnprintableError):  # its meaning is listed with the inputs
                definitions += printer.outermost(quantity.name, quantity.formula)
                wanted = arguments(quantity.formula) | wanted
    for name, default in wanted.items():
        if name in quantities and default is not REQUIRED and default is not None:
            definitions.append(constant(name, default, "where it is not given"))
    return definitions + printer.shared


def derived_text(quantity: Derived) -> str:
    """How a derived quantity is computed; empty if its function cannot be printed."""
    printer = Printer()
    try:
        return as_text(printer.outermost(quantity.name, quantity.formula) + printer.shared)
    except UnprintableError:
        return ""

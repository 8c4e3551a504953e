"""A fitted model written out, from physical inputs to physical output, for a paper or a spreadsheet."""

import ast
import keyword
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from frpbench.core.arrays import arguments
from frpbench.core.model import Equation
from frpbench.core.problem import Column, Derived, Problem, Ratio
from frpbench.formulas.model_info import describe_model
from frpbench.formulas.parsing import calculation_of
from frpbench.formulas.symbols import symbol_for
from frpbench.formulas.text import as_text, parse
from frpbench.formulas.tree import Step, UnprintableError, names_in
from frpbench.formulas.typeset import distinct, latex_block, typeset, typeset_symbol, unit_text
from frpbench.output.escaping import latex_text
from frpbench.output.phrases import name_and_unit
from frpbench.output.terminal import printable
from frpbench.training.encoding import Encoding, Scale
from frpbench.training.estimators import estimators_in
from frpbench.training.fit import Fitted
from frpbench.training.parameters import parameters_of
from frpbench.training.trend import Trend

DIGITS = 6  # of a number in LaTeX
FUNCTIONS = ("sqrt", "log", "abs", "exp", "tanh", "where", "max", "min")
OUR_SYMBOLS = r"z_trend|(m\d+_)?(z_out|(u|z|g|h\d+)_\d+)"


def encoding_of(fitted: Fitted, method: str) -> Encoding | None:
    """The scaling of a fit whose estimators have this method, or None."""
    if not fitted.view or not hasattr(estimators_in(fitted.estimator)[0], method):
        return None
    encoding = fitted.view.encoding
    return encoding if encoding and encoding.inputs else None


def is_single(fitted: Fitted) -> bool:
    """Whether one estimator makes the whole prediction, with no trend under it."""
    has_trend = fitted.view is not None and fitted.view.trend is not None
    return not has_trend and len(estimators_in(fitted.estimator)) == 1


def symbols(letter: str, count: int) -> list[str]:
    return [f"{letter}_{number}" for number in range(1, count + 1)]


def _layer_symbols(network: Any) -> list[list[str]]:
    """The names of the scaled inputs, of each hidden layer's units, and of the scaled output."""
    matrices = [matrix for matrix, _ in network.layers()]
    hidden = [symbols(f"h{layer}", matrix.shape[1]) for layer, matrix in enumerate(matrices[:-1], 1)]
    return [symbols("z", len(matrices[0])), *hidden, ["z_out"]]


def scaling(encoding: Encoding, problem: Problem) -> pl.DataFrame:
    """symbol = (transformed input - centre) / spread."""
    scales = [*encoding.inputs, encoding.target]
    quantities = [*(problem.quantities[scale.name] for scale in encoding.inputs), problem.target]
    return pl.DataFrame(
        {
            "symbol": [*symbols("z", len(encoding.inputs)), "z_out"],
            "input": [quantity.name for quantity in quantities],
            "unit": [quantity.unit for quantity in quantities],
            "transform": [_transform(scale) for scale in scales],
            "category": [scale.category for scale in scales],
            "centre": [scale.centre for scale in scales],
            "spread": [scale.spread for scale in scales],
            "floor": [*(scale.floor for scale in encoding.inputs), None],
            "if_missing": [*(scale.fill if scale.category is None else None for scale in encoding.inputs), None],
        },
        schema_overrides={"category": pl.String, "floor": pl.Float64, "if_missing": pl.Float64},
    )


def _transform(scale: Scale) -> str:
    if scale.category is not None:
        return "equals"
    return "none" if scale.floor is None else "ln"


def weights(fitted: Fitted) -> list[pl.DataFrame]:
    return _layer_tables(fitted.estimator)


def _layer_tables(network: Any) -> list[pl.DataFrame]:
    """A table for each layer: a row for each unit, with a column for each of its inputs and for its bias."""
    names = _layer_symbols(network)
    return [
        pl.DataFrame({"unit": units, **dict(zip(sources, np.asarray(matrix), strict=True)), "bias": np.ravel(bias)})
        for (matrix, bias), sources, units in zip(network.layers(), names, names[1:], strict=False)
    ]


def as_learnt(problem: Problem, ratio: Ratio | None) -> Problem:
    """The problem with the ratio that learners learn, if there is one, as its target."""
    return replace(problem, target=Column(ratio.name, ratio.meaning, symbol=ratio.symbol)) if ratio else problem


def formula(fitted: Fitted, problem: Problem, learnt: Ratio | None = None) -> str | None:
    """Lines of Python for one specimen, or None for a model that has no closed form."""
    if isinstance(fitted.model, Equation):
        ratio = f"{learnt.name} = {problem.target.name}/{learnt.divisor}\n" if learnt else ""
        return _equation(fitted.model, fitted, problem) + ratio
    problem = as_learnt(problem, learnt)
    encoding = encoding_of(fitted, "formula") or encoding_of(fitted, "layers")
    if not encoding or not fitted.view:
        return None
    names, trend = python_names(problem), fitted.view.trend
    lines = legend(list(dict.fromkeys(scale.name for scale in encoding.inputs)), names, problem)
    scaled = symbols("u" if trend else "z", len(encoding.inputs))
    for symbol, scale in zip(scaled, encoding.inputs, strict=True):
        lines.append(f"{symbol} = ({_transformed(scale, names[scale.name])} {_signed(-scale.centre)})/{scale.spread!r}")
    output = f"{encoding.target.spread!r}*z_out {_signed(encoding.target.centre)}"
    if encoding.target.floor is not None:
        output = f"exp({output})"
    if trend:
        lines += _trend_lines(trend)
        output = f"z_trend*({output})"
    lines += _mean_lines(estimators_in(fitted.estimator), len(scaled))
    return "\n".join([*lines, f"{names[problem.target.name]} = {output}", ""])


def as_latex(lines: str, problem: Problem) -> str:
    """What `formula` wrote, as a display, and then the meaning and unit of each symbol."""
    code = "\n".join(line for line in lines.splitlines() if not line.startswith("#"))
    try:
        steps = parse(code)
        used = names_in(steps)
    except UnprintableError:  # an equation in its author's own words
        steps, used = [], set(re.findall(r"\w+", code))
    is_numbered = problem.target.name not in used and not problem.target_names & used
    names = python_names(problem) if is_numbered else {}
    quantities: list[Column | Derived | Ratio] = [*problem.ratios, problem.target, *problem.quantities.values()]
    shown = {names.get(quantity.name, quantity.name): quantity for quantity in quantities}
    shown = {name: quantity for name, quantity in shown.items() if name in used}
    spellings = {name: "" if is_numbered else quantity.symbol for name, quantity in shown.items()}
    for step in steps:
        member, _, own = step.name.partition("_")
        if member.startswith("m") and re.fullmatch(OUR_SYMBOLS, step.name):
            spellings[step.name] = f"{symbol_for(own)},{member}"
    spellings = distinct(spellings, used)
    terms = []
    for name, quantity in shown.items():
        symbol = typeset_symbol(spellings.get(name) or symbol_for(name)).latex
        meaning = quantity.name if is_numbered else quantity.meaning
        unit = unit_text(getattr(quantity, "unit", ""))
        terms.append(f"${symbol}$: {latex_text(name_and_unit(meaning, unit))}")
    meanings = ";\n".join(terms) + ".\n"
    if any(map(_counts_a_comparison, steps)):
        meanings += "A comparison in brackets is 1 where it holds, and otherwise 0.\n"
    return f"{latex_block(typeset(code, spellings, DIGITS))}{{\\raggedright\n{meanings}\\par}}\n"


def _counts_a_comparison(step: Step) -> bool:
    nodes = ast.walk(step.value) if step.value else ()
    return any(isinstance(node, ast.BinOp) and isinstance(node.left, ast.Compare) for node in nodes)


def _trend_lines(trend: Trend) -> list[str]:
    """From the scaled inputs, u, to the same within the range of the tests, z, and to the power law."""
    lines, terms = [], {"bias": trend.intercept}
    for index, coefficient in enumerate(trend.coefficients.tolist()):
        free, held = f"u_{index + 1}", f"z_{index + 1}"
        lines.append(f"{held} = min(max({free}, {float(trend.low[index])!r}), {float(trend.high[index])!r})")
        terms[free if trend.is_logged[index] else held] = coefficient
    return [*lines, f"z_trend = exp({_weighted_sum(terms)})"]


def _mean_lines(members: Sequence[Any], inputs: int) -> list[str]:
    """From the scaled inputs to z_out. In an ensemble, each member's own symbols begin with its number."""
    if len(members) == 1:
        return _estimator_lines(members[0], inputs)
    lines, outputs = [], []
    for number, member in enumerate(members, 1):
        for line in _estimator_lines(member, inputs):
            lines.append(re.sub(r"\b(h\d+_\d+|z_out)\b", rf"m{number}_\1", line))
        outputs.append(f"m{number}_z_out")
    return [*lines, f"z_out = ({' + '.join(outputs)})/{len(members)}"]


def _estimator_lines(estimator: Any, inputs: int) -> list[str]:
    if hasattr(estimator, "formula"):
        return [f"z_out = {estimator.formula(symbols('z', inputs))}"]
    *hidden, output = _layer_tables(estimator)
    lines = [f"{row['unit']} = tanh({_weighted_sum(row)})" for table in hidden for row in table.to_dicts()]
    return [*lines, f"z_out = {_weighted_sum(output.row(0, named=True))}"]


def _signed(value: float) -> str:
    return f"{'-' if value < 0 else '+'} {abs(value)!r}"


def _weighted_sum(row: dict[str, float]) -> str:
    terms = (f"{_signed(weight)}*{source}" for source, weight in row.items() if source not in ("unit", "bias"))
    return " ".join([repr(row["bias"]), *terms])


def _transformed(scale: Scale, name: str) -> str:
    if scale.category is not None:
        return f"({name} == {scale.category!r})"
    return name if scale.floor is None else f"log(max({name}, {scale.floor!r}))"


def python_names(problem: Problem) -> dict[str, str]:
    """A header of a user's table may be any text. If one will not do as a name, all are numbered."""
    names = [*problem.quantities, problem.target.name]
    taken = [n for n in names if n in FUNCTIONS or keyword.iskeyword(n) or re.fullmatch(OUR_SYMBOLS, n)]
    if not taken and all(name.isidentifier() and name.isascii() for name in names):
        return {name: name for name in names}
    return dict(zip(names, [*symbols("x", len(names) - 1), "y"], strict=True))


def legend(inputs: list[str], names: dict[str, str], problem: Problem) -> list[str]:
    lines = []
    for quantity in [*(problem.quantities[name] for name in inputs), problem.target]:
        meaning = quantity.meaning if names[quantity.name] == quantity.name else quantity.name
        text = f"# {names[quantity.name]}: {name_and_unit(meaning, quantity.unit)}"
        lines.append(" ".join(printable(text).splitlines()))
    return lines


def _equation(equation: Equation, fitted: Fitted, problem: Problem) -> str:
    """From the function itself: a formula in words may show a coefficient's usual value, not the fitted one."""
    inputs = problem.measured_behind(arguments(equation.formula))
    lines = legend(inputs, python_names(problem), problem)
    try:
        calculation = calculation_of(replace(equation, params=fitted.params), problem)
        lines.append(as_text([*calculation.assumed, *calculation.steps], power="**"))
    except UnprintableError:
        coefficients = parameters_of(equation, problem) | dict(fitted.params)
        lines += [f"{name} = {value!r}" for name, value in coefficients.items()]
        if fitted.params:
            lines.append("# The values above replace any that stand below.")
        lines.append(describe_model(equation, problem).formula)
    return "\n".join([*lines, ""])

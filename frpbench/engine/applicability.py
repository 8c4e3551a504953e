"""Why a model cannot run on some tests."""

from numbers import Real

from frpbench.core.arrays import REQUIRED, Arrays, arguments, complete_rows, is_missing
from frpbench.core.model import Equation, Learner, Model
from frpbench.core.problem import Problem
from frpbench.data.specimens import Specimens
from frpbench.errors import explain_error, unknown
from frpbench.scoring.result import Status


def why_not_run(model: Model, specimens: Specimens) -> tuple[Status, str] | None:
    """Why a model cannot run on these tests, if it cannot."""
    problem, columns = specimens.problem, specimens.columns
    if isinstance(model, Learner):
        if model.max_rows is not None and len(specimens) > model.max_rows:
            return "not-applicable", f"its limit is {model.max_rows:,} rows, and there are {len(specimens):,}"
        if model.sees == "mechanics" and not any(equation.covers(columns).all() for equation in problem.priors):
            return "not-applicable", "it needs a reference equation that covers every test"
        return None
    if fault := argument_fault(model, problem):
        return "failed", fault
    if empty := [name for name in model.required if name in columns and is_missing(columns[name]).all()]:
        lacking = [name for name in problem.measured_behind(empty) if is_missing(columns[name]).all()]
        return "not-applicable", f"the dataset lacks {', '.join(lacking or empty)}"
    try:
        covered = model.covers(columns)
    except (Exception, SystemExit) as error:
        return "failed", f"its scope raised {explain_error(error)}"
    return None if covered.any() else ("not-applicable", f"no test is covered: {why_uncovered(model, columns)}")


def argument_fault(equation: Equation, problem: Problem) -> str:
    """What is wrong with the names that an equation's functions take, if anything is."""
    functions = [("its formula", equation.formula, set(equation.params))]
    if equation.scope:
        functions.append(("its scope", equation.scope.holds, set()))
    functions += [(f"its range {condition.text!r}", condition.holds, {"prediction"}) for condition in equation.ranges]
    for part, function, also_given in functions:
        for name, default in arguments(function).items():
            if name in problem.target_names:
                return f"{part} takes {name}, which is what it must predict; remove that argument"
            if default is REQUIRED and name not in {*problem.quantities, *also_given}:
                hint = unknown(f"input of {problem.name}", name, problem.quantities)
                return f"in {part}: {hint} A coefficient needs a default value."
    defaults = arguments(equation.formula)
    coefficients = {name: default for name, default in defaults.items() if name not in problem.quantities}
    for name in equation.free:
        if not isinstance(coefficients.get(name), Real):
            return f"the free coefficient {name} must be an argument with a starting value, and not an input's name"
    for name in equation.params:
        if name not in coefficients:
            return f"params sets {name}, which is not a coefficient of its formula"
    return ""


def why_uncovered(equation: Equation, columns: Arrays) -> str:
    causes = []
    if equation.scope and not equation.scope.met(columns).all():
        causes.append(f"its scope is {equation.scope.text}")
    if not complete_rows(equation.formula, columns).all():
        lacking = [name for name in equation.required if name in columns and is_missing(columns[name]).any()]
        causes.append(f"some tests lack {', '.join(lacking)}")
    return "; ".join(causes)

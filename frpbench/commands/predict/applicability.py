"""What keeps a model from predicting a specimen."""

from collections.abc import Iterator

from frpbench.commands.predict.changed_inputs import base_equations_of, beyond
from frpbench.commands.predict.input_notes import with_unit
from frpbench.core.arrays import Array, any_of, is_missing, is_text, levels
from frpbench.core.model import Equation, Model
from frpbench.data.specimens import Specimens
from frpbench.engine.experiment import call_model

Exclusion = tuple[str, Array]  # a reason, and the rows that it applies to


def why_not_applicable(model: Model, new: Specimens, tests: Specimens | None) -> Iterator[Exclusion]:
    yield from _broken_assumptions(model, new)
    if isinstance(model, Equation):
        yield from _of_equation(model, new, "its scope")
        return
    for base in base_equations_of(model, tests or new):
        yield from _of_equation(base, new, f"the scope of its base equation, {base.name}")
    for column in new.problem.columns:
        if column.required and column.name in new.problem.learner_inputs:
            yield _needs(new, column.name), is_missing(new.columns[column.name])
    if tests:
        yield from _never_varied(new, tests)


def _never_varied(new: Specimens, tests: Specimens) -> Iterator[Exclusion]:
    for name in new.problem.learner_inputs:
        known = levels(tests.columns[name])
        if len(known) == 1 and not is_text(known) and name not in tests.card.stands_in_without:
            value = with_unit(f"{known[0]:.5g}", name, new.problem)
            yield f"the tests all have {name} = {value}, so its effect is unknown", beyond(new, tests, name)


def predictable(model: Model, new: Specimens, tests: Specimens | None) -> Array:
    return ~any_of((rows for _, rows in why_not_applicable(model, new, tests)), len(new))


def _broken_assumptions(model: Model, new: Specimens) -> Iterator[Exclusion]:
    provided_for = model.provides_for if isinstance(model, Equation) else ()
    for assumption, column, rows in new.broken_assumptions():
        if column.name not in provided_for:
            yield f'its {column.meaning} breaks the assumption "{assumption.text.rstrip(".")}"', rows


def _of_equation(equation: Equation, new: Specimens, whose_scope: str) -> Iterator[Exclusion]:
    problem, columns = new.problem, new.columns
    for quantity in equation.required:
        if quantity not in columns:
            continue
        absent = is_missing(columns[quantity])
        lacking = {name: is_missing(columns[name]) for name in problem.measured_behind([quantity])}
        for name, rows in lacking.items():
            yield _needs(new, name), absent & rows
        yield f"{quantity} is undefined", absent & ~any_of(lacking.values(), len(new))
    if equation.scope:
        yield f"outside {whose_scope}: {equation.scope.text}", ~call_model(equation, equation.scope.met, columns)


def _needs(new: Specimens, name: str) -> str:
    """With each other way to give it, less the parts that are given."""
    problem = new.problem
    optional = {column.name for column in problem.columns if not column.required}
    meaning = problem.quantities[name].meaning
    for column in problem.columns:
        if column.name == name and column.required and column.categories:
            meaning += f": {' or '.join(column.categories)}"
    text = f"needs {name} ({meaning})"
    for estimate in problem.estimates:
        others = [other for other in estimate.required if is_missing(new.columns[other]).any()]
        if estimate.column == name and others and not optional.isdisjoint(estimate.required):
            text += f", or {' and '.join(others)}"
    return text

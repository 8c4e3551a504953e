"""What can be said of a run's models before it starts: the usual ones, and those that will not be ranked."""

from collections.abc import Sequence

from frpbench.core.arrays import Array, is_missing
from frpbench.core.condition import ConditionText
from frpbench.core.model import Equation, Learner, Model
from frpbench.data.protocol import MIN_ROWS_UNFITTED
from frpbench.data.specimens import Specimens
from frpbench.data.sql import narrowed, sql_name
from frpbench.engine.applicability import why_uncovered
from frpbench.engine.experiment import Experiment, call_model
from frpbench.errors import Choice, InputError, Note, counted, warning

QUICK_COST = 0.5  # of a learner that is tried unasked


def is_quick(learner: Learner) -> bool:
    return learner.space is None and learner.cost <= QUICK_COST


def usual_models(models: Sequence[Model]) -> list[Model]:
    """Every equation, the advised learner and the quick learners."""
    return [model for model in models if isinstance(model, Equation) or model.advised or is_quick(model)]


def unranked(experiment: Experiment, models: Sequence[Model]) -> list[Note]:
    """A model is ranked only if it predicts every test. Each note offers the tests on which its models would be."""
    tests = experiment.tests
    names: dict[tuple[str, str, int], list[str]] = {}
    for model in models:
        if found := _why_unranked(model, experiment):
            names.setdefault(found, []).append(model.name)
    notes = []
    for (reason, condition, count), group in sorted(names.items(), key=lambda pair: -len(pair[1])):
        offer = f"Rank on the {counted(count, 'test')} where {condition}"
        choices = [Choice(offer, narrowed(tests.card.read.where, condition))] if condition else []
        notes.append(warning(f"{', '.join(group)} will not be ranked: {reason}.", *choices))
    return notes


def _why_unranked(model: Model, experiment: Experiment) -> tuple[str, str, int] | None:
    """The reason; a condition that keeps the tests which it covers, if there is one; and their number."""
    tests, entry = experiment.tests, experiment.entry(model)
    if entry.why_not_run:
        return entry.why_not_run[1], "", 0
    if entry.in_sample:
        return "it was trained on these tests", "", 0
    if not isinstance(model, Equation):
        return None
    covered = call_model(model, model.covers, tests.columns)
    if covered.all():
        return None
    count = int(covered.sum())
    reason = f"only {count:,} of {len(tests):,} tests are covered ({why_uncovered(model, tests.columns)})"
    return reason, _condition(model, tests, covered) if count >= MIN_ROWS_UNFITTED else "", count


def _condition(equation: Equation, tests: Specimens, covered: Array) -> str:
    """Empty unless it keeps exactly the covered tests."""
    from frpbench.reading.where import select

    problem, columns = tests.problem, tests.columns
    gappy = [name for name in equation.required if name in columns and is_missing(columns[name]).any()]
    lacking = [name for name in problem.measured_behind(gappy) if is_missing(columns[name]).any()]
    terms = [f"{sql_name(name)} IS NOT NULL" for name in lacking]
    scope = equation.scope
    if scope and isinstance(scope.holds, ConditionText) and not scope.met(columns).all():
        terms.insert(0, scope.statement.replace("==", "="))
    if not terms:
        return ""
    condition = narrowed(None, *terms)["where"]
    try:
        kept = select(condition, tests.frame, {column.name: column for column in problem.columns}, tests.estimated).met
    except InputError:  # a scope is written in Python, and not every one is SQL too
        return ""
    return condition if (kept.fill_null(False).to_numpy() == covered).all() else ""

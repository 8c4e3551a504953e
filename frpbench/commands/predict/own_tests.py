"""A user's own tests: reading them, refusing those of the dataset, and putting them on a specimen's terms."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from frpbench.commands.predict.applicability import Barrier, barriers
from frpbench.commands.predict.changed_inputs import columns_read, unmeasured, without
from frpbench.commands.predict.missing_inputs import is_missed
from frpbench.commands.predict.reading_options import refuse_excluding
from frpbench.core.arrays import Array, arguments, is_text
from frpbench.core.card import Card
from frpbench.core.model import Equation, Model
from frpbench.core.problem import Problem
from frpbench.core.reading import Reading
from frpbench.data.specimens import Specimens
from frpbench.errors import InputError, counted
from frpbench.reading.assembly import read_specimens
from frpbench.reading.loading import Source, load_source
from frpbench.reading.units import factor
from frpbench.registry.catalogue import Catalogue

MAX_OWN_TESTS = 500
CONVERSION_SLACK = 0.005
WORKED_OUT_SLACK = 0.05  # of a value that follows from rounded ones
MOST_NAMED = 5


def read_own(source: Source, problem: Problem, catalogue: Catalogue, reading: Reading) -> Specimens:
    if isinstance(source, Specimens):
        own = load_source(source, catalogue, reading)
    else:
        card = Card(Path(source).stem if isinstance(source, str | Path) else "own tests", read=reading)
        own = read_specimens(source, card, catalogue, problem=problem, to_score=False)
        refuse_excluding(own, problem)
    if list(own.problem.quantities) != list(problem.quantities) or problem.target.name not in own.frame:
        raise InputError(f"{own.name} holds no measured tests of {problem.name}.", option="own_tests")
    if len(own) > MAX_OWN_TESTS:
        raise InputError(
            f"{own.name} holds {len(own):,} tests, and the limit is {MAX_OWN_TESTS}. Use them as the dataset.",
            option="own_tests",
        )
    return own


def refuse_known(own: Specimens, tests: Specimens) -> None:
    """A test that is in the dataset would count twice, and a fitted model has learnt its error away."""
    problem = own.problem
    same = _agree(own, tests, problem.target.name, own.target, tests.target)
    supplied = {column.use for column in own.report.columns}
    for ratio in problem.ratios:
        if ratio.name in supplied:
            mine, theirs = (each.target / each.columns[ratio.divisor] for each in (own, tests))
            same = _agree(own, tests, ratio.name, mine, theirs)
    for name in tests.learner_inputs:
        is_unknown = unmeasured(own, name)[:, None] | unmeasured(tests, name)
        same &= is_unknown | _agree(own, tests, name, own.columns[name], tests.columns[name])
    rows = np.flatnonzero(same.any(axis=1))
    if len(rows):
        twins = same[rows].argmax(axis=1)
        lines = [
            f"  own test {own.ids[row]} is its specimen {tests.ids[twin]}"
            for row, twin in zip(rows[:MOST_NAMED], twins, strict=False)
        ]
        opening = f"{tests.name} already holds {len(rows)} of the {counted(len(own), 'test')} in {own.name}."
        raise InputError("\n".join([f"{opening} Give only tests that it lacks.", *lines]), option="own_tests")


def _agree(own: Specimens, tests: Specimens, name: str, mine: Array, theirs: Array) -> Array:
    """Own tests x tests: where one value may be the other, rounded or converted."""
    if is_text(mine):
        return np.asarray(mine[:, None] == theirs)
    slack = np.maximum(_slack(own, name, mine)[:, None], _rounding(theirs))
    return np.asarray(np.abs(mine[:, None] - theirs) <= slack)


def _slack(own: Specimens, name: str, values: Array) -> Array:
    """A value was rounded in the unit of its file."""
    units = {column.use: column.unit for column in own.report.columns}
    if units and name not in units:
        return WORKED_OUT_SLACK * np.abs(values)
    unit = own.problem.quantities.get(name, own.problem.target).unit
    size = factor(units.get(name) or unit, unit) or 1.0
    return np.asarray(np.maximum(size * _rounding(values / size), CONVERSION_SLACK * np.abs(values)))


def _rounding(values: Array) -> Array:
    """Half of each value's last figure, where it has only two or three."""
    sizes = np.abs(np.nan_to_num(values))
    first_figure = 10 ** np.floor(np.log10(np.where(sizes > 0, sizes, 1)))
    half = np.zeros(len(values))
    for step in (first_figure / 100, first_figure / 10):
        is_round = np.isclose(sizes / step, np.round(sizes / step), rtol=1e-7) & (sizes > 0)
        half = np.where(is_round, 0.5001 * step, half)
    return half


def on_terms_of(new: Specimens, own: Specimens, tests: Specimens, whole: Specimens) -> Specimens:
    """Own tests without what the specimens do without, so that the model errs alike on both.

    `tests` serve the specimens, and `whole` is the dataset from which they come.
    """
    names = {*tests.card.stands_in_without, *(name for name in whole.given if name not in tests.given)}
    numbers = {
        c.name for c in new.problem.columns if not c.required and c.categories is None and c.name not in new.given
    }
    for estimate in new.problem.estimates:
        if estimate.column in tests.card.stands_in_without:
            names |= numbers & set(arguments(estimate.formula))
    return without(own, names)


def own_barriers(model: Model, own: Specimens, new: Specimens, tests: Specimens | None) -> Iterator[Barrier]:
    yield from barriers(model, own, tests)
    if isinstance(model, Equation) and model.other_member:
        yield f"it describes {model.other_member}, and they do not", np.ones(len(own), dtype=bool)
    for name in columns_read(model, tests) if tests else ():
        lacking = unmeasured(own, name)
        if tests and lacking.any() and name in new.given and is_missed(tests, name):
            yield f"{name} is given for the member, and not for the test", lacking

"""A user's own tests: reading them, refusing those of the dataset, and putting them on a specimen's terms."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from frpbench.commands.predict.applicability import Exclusion, why_not_applicable
from frpbench.commands.predict.changed_inputs import columns_read, unmeasured, without
from frpbench.commands.predict.known_tests import copies
from frpbench.commands.predict.missing_inputs import is_missed
from frpbench.commands.predict.reading_options import refuse_excluding
from frpbench.core.arrays import arguments
from frpbench.core.card import Card
from frpbench.core.model import Equation, Model
from frpbench.core.problem import Problem
from frpbench.core.reading import Reading
from frpbench.data.specimens import Specimens
from frpbench.errors import InputError, counted
from frpbench.reading.assembly import read_specimens
from frpbench.reading.loading import Source, load_source
from frpbench.registry.catalogue import Catalogue

MAX_OWN_TESTS = 500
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
    if found := copies(own, tests):
        lines = [f"  own test {own.ids[row]} is its specimen {other}" for row, other in found.items()][:MOST_NAMED]
        opening = f"{tests.name} already holds {len(found)} of the {counted(len(own), 'test')} in {own.name}."
        raise InputError("\n".join([f"{opening} Give only tests that it lacks.", *lines]), option="own_tests")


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


def why_left_out(model: Model, own: Specimens, new: Specimens, tests: Specimens | None) -> Iterator[Exclusion]:
    yield from why_not_applicable(model, own, tests)
    if isinstance(model, Equation) and model.other_member:
        yield f"it describes {model.other_member}, and they do not", np.ones(len(own), dtype=bool)
    for name in columns_read(model, tests) if tests else ():
        lacking = unmeasured(own, name)
        if tests and lacking.any() and name in new.given and is_missed(tests, name):
            yield f"{name} is given for the member, and not for the test (give it for both, or for neither)", lacking

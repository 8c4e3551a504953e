"""New specimens that lack a column. Each is judged by tests that lack it too, or its interval would be too narrow."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import polars as pl

from frpbench.commands.predict.changed_inputs import (
    altered,
    beyond,
    columns_read,
    measured,
    rows_of,
    unmeasured,
    without,
)
from frpbench.core.arrays import Array, any_of, arguments, is_missing, is_text, levels
from frpbench.core.card import Card
from frpbench.core.model import Model
from frpbench.data.specimens import Specimens
from frpbench.errors import InputError
from frpbench.reading.loading import load_source
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.input_space import of_kind

# Each costs a whole cross-validation.
MAX_PATTERNS = 20

Served: TypeAlias = tuple[Array, Specimens | None]  # rows, and the tests that serve them


@dataclass(frozen=True, eq=False)
class MissingInputs:
    given: Specimens  # the new specimens as they were read
    filled: Specimens  # with the assumed values
    assumed: dict[str, tuple[Array, str]]  # column -> the rows that were given a value, and why that one
    tests: Specimens | None
    stand_in: Specimens | None  # the variant of the tests that does without some columns, if any specimen lacks them
    standing_in: Array  # the rows that it serves

    def bases(self, model: Model) -> list[Served]:
        """Sets of rows, each with the tests that serve it."""
        if self.tests is None:
            return [(~self.standing_in, None)]
        found: list[Served] = []
        for rows, tests in ((~self.standing_in, self.tests), (self.standing_in, self.stand_in)):
            if tests is None or not rows.any():
                continue
            required = [column.name for column in tests.problem.columns if column.required]
            names = [
                name
                for name in columns_read(model, tests)
                if name not in required and unmeasured(self.filled, name)[rows].any() and is_missed(tests, name)
            ]
            lacking = np.array([rows, *(unmeasured(self.filled, name) for name in names)]).T
            for pattern in np.unique(lacking[rows], axis=0):
                served, absent = tests, [name for name, lacks in zip(names, pattern[1:], strict=True) if lacks]
                if absent:
                    name = f"{tests.name} without {', '.join(absent)}"
                    card = replace(tests.card, name=name, variant_of=tests.card.variant_of or tests.name)
                    served = replace(without(tests, absent), card=card)
                found.append(((lacking == pattern).all(axis=1), served))
                if len(found) > MAX_PATTERNS:
                    raise InputError(
                        f"The specimens lack over {MAX_PATTERNS} different sets of inputs, and each set needs a "
                        "cross-validation of its own. Fill the empty cells, or leave those columns out."
                    )
        return found

    @cached_property
    def typed_in(self) -> "MissingInputs":
        """As if the user had given each estimate, but for what only a test can show."""
        lacked = self.stand_in.card.stands_in_without if self.stand_in else ()
        return replace(self, given=_taken_as_given(self.given, lacked), filled=_taken_as_given(self.filled, lacked))

    def bases_if_typed_in(self, model: Model, bases: Sequence[Served]) -> Iterator[Served]:
        """The sets of rows that other tests would then serve than those of the model's `bases`."""
        if self.typed_in.filled.estimated.keys() == self.filled.estimated.keys():
            return
        serving = np.full(len(self.filled), "", dtype=object)
        for rows, tests in bases:
            serving[rows] = tests.name if tests else ""
        for rows, tests in self.typed_in.bases(model):
            if tests and (moved := rows & (serving != tests.name)).any():
                yield moved, tests


def _taken_as_given(specimens: Specimens, but: Container[str]) -> Specimens:
    return replace(specimens, estimated={name: rows for name, rows in specimens.estimated.items() if name in but})


def is_missed(tests: Specimens, name: str) -> bool:
    """Whether every test gives this column, and it tells them apart.

    An estimate that is one value for all tests is a default, such as no eccentricity: leaving it out states it.
    """
    if unmeasured(tests, name).any() or len(levels(tests.columns[name])) < 2:
        return False
    return len(levels(without(tests, [name]).columns[name])) != 1


def find_missing_inputs(new: Specimens, tests: Specimens | None, stand_in: Specimens | None) -> MissingInputs:
    """`stand_in` is what `for_design` makes of the tests."""
    # Labels first: an estimate from the specimen's own data may need one, and is better than a constant.
    filled, assumed = new, {}
    for name, (label, is_sure) in new.problem.presumed.items():
        takes = is_missing(filled.columns[name]) & of_kind(is_sure, filled.columns)
        if takes.any():
            filled, assumed[name] = _filled(filled, name, takes, label), (takes, f"for {is_sure.text}")
    lacked = stand_in.card.stands_in_without if stand_in else ()
    rows = any_of((unmeasured(new, name) for name in lacked), len(new))
    if not (tests and stand_in and rows.any()):
        return MissingInputs(new, filled, assumed, tests, None, rows)
    for name in lacked:
        takes = is_missing(filled.columns[name]) & _is_akin(filled, tests, name)
        values = levels(stand_in.columns[name])
        if takes.any() and len(values) == 1:
            filled, assumed[name] = _filled(filled, name, takes, values.item()), (takes, f"as in {stand_in.name}")
    return MissingInputs(new, filled, assumed, tests, stand_in, rows)


def for_design(tests: Specimens, catalogue: Catalogue) -> Specimens:
    """The same tests without what only a test can show, where their dataset has such a variant."""
    variant = _design_variant(tests, catalogue)
    if not variant:
        return tests
    whole = load_source(variant.name, catalogue)
    return rows_of(whole, np.isin(whole.ids, tests.ids))


def _design_variant(tests: Specimens, catalogue: Catalogue) -> Card | None:
    cards = {name: dataset.card for name, dataset in catalogue.datasets.items()}
    # A user's file may bear a dataset's name.
    if tests.name not in cards or replace(tests.card, read=cards[tests.name].read) != cards[tests.name]:
        return None
    variants = [
        card for card in cards.values() if card.stands_in_without and tests.name in (card.name, card.variant_of)
    ]
    return variants[0] if variants else None


def _filled(new: Specimens, name: str, rows: Array, value: float | str) -> Specimens:
    return altered(new, {name: measured(new, name).set(pl.Series(rows), value)})


def _is_akin(new: Specimens, tests: Specimens, name: str) -> Array:
    """Which specimens are like the tests in each column that shares an estimate with this one, and state its labels."""
    families = [{e.column, *arguments(e.formula)} for e in tests.problem.estimates if not e.exact]
    kin = {other for family in families if name in family for other in family} - {name}
    unlike = [beyond(new, tests, other) for other in kin]
    unstated = [is_missing(new.columns[other]) for other in kin if is_text(new.columns[other])]
    return ~any_of([*unlike, *unstated], len(new))

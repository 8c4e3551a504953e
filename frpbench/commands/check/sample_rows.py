"""Rows to try a model on: real tests where they are at hand, and otherwise a problem's examples, varied."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import polars as pl

from frpbench.core.card import Card
from frpbench.core.problem import Problem
from frpbench.core.reading import Reading
from frpbench.data.faults import dtype_of
from frpbench.data.specimens import Specimens, build, checked
from frpbench.errors import InputError
from frpbench.reading.loading import load_dataset
from frpbench.registry.catalogue import Catalogue

COPIES = 30  # of each example
SPREAD = 0.1
STUDIES = 6


def varied_examples(problem: Problem) -> Specimens:
    """Made-up rows around the problem's examples. They exercise code, and are never scored."""
    if not problem.examples:
        raise InputError(f"{problem.name} has no examples")
    columns = {column.name: column for column in (*problem.columns, problem.target)}
    strangers = set().union(*problem.examples) - set(columns)
    if strangers:
        raise InputError(f"an example names {min(strangers)}, which is not a column of {problem.name}")
    card = Card(f"the examples of {problem.name}")
    schema = {name: dtype_of(column) for name, column in columns.items()}
    exact = pl.DataFrame([dict(example) for example in problem.examples], schema=schema)
    build(card, problem, exact)

    rows = pl.concat([exact] * COPIES)
    generator = np.random.default_rng(0)
    # In half the rows, columns of one unit move together: a square section stays square.
    together = np.arange(len(rows)) < len(rows) / 2
    by_unit: dict[str, np.ndarray] = {}
    for name, column in columns.items():
        if column.categories is not None or (not column.unit and (rows[name] % 1 == 0).all()):
            continue  # a label or a count
        own = generator.uniform(1 - SPREAD, 1 + SPREAD, len(rows))
        rows = rows.with_columns(rows[name] * np.where(together, by_unit.setdefault(column.unit, own), own))
    _, faults = checked(problem, rows, with_target=True)
    broken = [fault.row for fault in faults]
    rows = pl.concat([exact, rows.filter(~pl.int_range(pl.len()).is_in(broken))])
    return build(card, problem, rows.with_columns(study=(pl.int_range(pl.len()) // len(exact) % STUDIES)))


@dataclass
class RowsAtHand:
    """Loads each set of rows once, and downloads nothing."""

    catalogue: Catalogue
    loaded: dict[tuple[str, str], Specimens | None] = field(default_factory=dict)

    def of(self, problem: str | None) -> Iterator[Specimens]:
        """The best first: shipped datasets, downloaded ones, then examples. With no problem, those of every one."""
        cards = [dataset.card for dataset in self.catalogue.datasets.values()]
        cards.sort(key=lambda card: (not card.default, bool(card.url), bool(card.variant_of)))
        datasets = (self.dataset(card.name) for card in cards if problem in (None, card.problem))
        examples = (self._once("examples", name) for name in self.catalogue.problems if problem in (None, name))
        return filter(None, chain(datasets, examples))

    def dataset(self, name: str) -> Specimens | None:
        return self._once("dataset", name)

    def _once(self, kind: str, name: str) -> Specimens | None:
        if (kind, name) not in self.loaded:
            self.loaded[kind, name] = None
            with suppress(Exception):  # absent, or another plugin's fault, which that plugin's check reports
                self.loaded[kind, name] = self._load(kind, name)
        return self.loaded[kind, name]

    def _load(self, kind: str, name: str) -> Specimens:
        if kind == "examples":
            return varied_examples(self.catalogue.problem(name))
        return load_dataset(self.catalogue.dataset(name), self.catalogue, Reading(), download=False)

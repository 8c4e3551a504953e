"""Made-up tests of any problem: its reference equation, times a bias for each study and some scatter."""

from functools import cache

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.data.specimens import build
from frpbench.registry.discovery import discover

STUDIES, EACH = 16, 5


@pytest.fixture(scope="session")
def catalogue():
    return discover()


@pytest.fixture(scope="session")
def member(catalogue):
    """A problem's first example, less its strength and the counts that would fix other inputs."""

    def of(name):
        problem = catalogue.problem(name)
        left_out = (problem.target.name, "plies", "n_bars", "d_bar")
        inputs = {column: value for column, value in problem.examples[0].items() if column not in left_out}
        return inputs | ({"anchored": "yes"} if "anchored" in problem.quantities else {})

    return of


@pytest.fixture(scope="session")
def invented(catalogue, member):
    @cache
    def of(name):
        problem, generator = catalogue.problem(name), np.random.default_rng(0)
        study = np.repeat(np.arange(STUDIES), EACH)

        def factors(between, within):
            return generator.lognormal(0, between, STUDIES)[study] * generator.lognormal(0, within, len(study))

        rows = pl.DataFrame([member(name)] * len(study)).with_columns(study=study)
        for column in problem.columns:
            if column.name in problem.stronger_with and column.name in rows:
                labels = list(column.categories or ())
                values = generator.choice(labels, len(study)) if labels else rows[column.name] * factors(0.1, 0.08)
                rows = rows.with_columns(pl.Series(column.name, values))
        card = frpbench.Card("invented", name)
        predicted = problem.reference.predict(build(card, problem, rows, with_target=False).columns)
        return build(card, problem, rows.with_columns(pl.Series(problem.target.name, predicted * factors(0.08, 0.05))))

    return of

"""The hybrids on invented tests, whose true law and study biases are known."""

from dataclasses import replace

import numpy as np
import pytest

from frpbench import Column, Equation, Feature, Problem, Range
from frpbench.data.protocol import assign_folds
from frpbench_learners.hybrid.corrections import BoostedCorrection
from frpbench_learners.hybrid.models import HybridBoosting, HybridEnsemble, HybridProcess

PROBLEM = Problem(
    "toy",
    "Toy",
    Column("y", "strength"),
    [Column("a", "size"), Column("b", "shape")],
    priors=[
        Equation("wrong", lambda a: a**2, "toy"),
        Equation("right", lambda a: 3 * a, "toy"),
        Equation("small-only", lambda a: 3 * a, "toy", scope=Range("a < 20", lambda a: a < 20)),
    ],
    features=[Feature("shape", lambda b: b, trend=1)],
    scale=lambda a: a,
)
STUDIES = np.repeat(np.arange(20), 12)
NEW = {"a": np.linspace(2, 8, 30), "b": np.tile([1.2, 2.0, 3.5], 10)}
HYBRIDS = [HybridProcess, HybridBoosting, HybridEnsemble]


def invented(law):
    generator = np.random.default_rng(0)
    columns = {"a": generator.uniform(1, 9, 240), "b": generator.uniform(1, 4, 240)}
    return columns, law(**columns) * generator.lognormal(0, 0.02, 240) * generator.lognormal(0, 0.02, 20)[STUDIES]


def fitted(kind, columns, y):
    return kind(PROBLEM).fit(columns, y, STUDIES, assign_folds(STUDIES, 3, 0))


def error(model, law, columns=NEW):
    return np.abs(model.predict(columns) / law(**columns) - 1).mean()


@pytest.mark.parametrize("kind", HYBRIDS)
def test_it_finds_the_right_equation_and_follows_it_far_outside_the_tests(kind):
    model = fitted(kind, *invented(lambda a, b: 3 * a))
    assert "wrong" not in model.details()["prior"]
    assert error(model, lambda a, b: 3 * a, {"a": np.array([5.0, 500.0]), "b": np.array([2.0, 90.0])}) < 0.03


@pytest.mark.parametrize("kind", HYBRIDS)
def test_it_learns_what_every_study_shows_and_no_equation_has(kind):
    def law(a, b):
        return 3 * a * (b / 2.4) ** 0.5

    assert np.abs(3 * NEW["a"] / law(**NEW) - 1).mean() > 0.2
    assert error(fitted(kind, *invented(law)), law) < 0.08


@pytest.mark.parametrize("kind", HYBRIDS)
def test_one_laboratory_s_bias_and_a_bad_row_are_not_learnt_as_physics(kind):
    columns, y = invented(lambda a, b: 3 * a)
    columns["b"][STUDIES == 0] += 4  # only this laboratory tests such shapes, and it reads 50% high
    y[STUDIES == 0] *= 1.5
    y[100] *= 3
    model = fitted(kind, columns, y)
    assert error(model, lambda a, b: 3 * a) < 0.04
    assert error(model, lambda a, b: 3 * a, {"a": NEW["a"], "b": np.full(30, 6.5)}) < 0.15


def test_boosting_keeps_a_sure_trend_against_the_data():
    x = np.random.default_rng(0).normal(size=(240, 2))
    correction = BoostedCorrection(x, np.sin(3 * x[:, 0]), STUDIES, (1, 0))
    steps = np.diff(correction.predict(np.column_stack([np.linspace(-2, 2, 50), np.zeros(50)])))
    assert steps.min() >= 0 and steps.max() > 0


def test_it_blends_the_published_equations_that_are_not_priors():
    wrong, right, _ = PROBLEM.priors
    problem = replace(PROBLEM, priors=[wrong], candidates=[wrong, right])
    model = HybridProcess(problem).fit(*invented(lambda a, b: 3 * a), STUDIES, assign_folds(STUDIES, 3, 0))
    assert model.details()["prior"] == {"right": 1.0}


@pytest.mark.parametrize("kind", HYBRIDS)
def test_it_serves_a_problem_whose_only_equation_is_far_too_low(kind):
    problem = replace(PROBLEM, priors=[Equation("timid", lambda a: 1.2 * a, "toy")])
    model = kind(problem).fit(*invented(lambda a, b: 3 * a), STUDIES, assign_folds(STUDIES, 3, 0))
    assert error(model, lambda a, b: 3 * a) < 0.04

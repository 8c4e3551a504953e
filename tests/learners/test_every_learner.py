import numpy as np
import pytest

import frpbench
from frpbench.core.settings import TuningOptions
from frpbench.registry.discovery import discover
from frpbench.training.fit import fit
from frpbench.training.training_set import Sample

LEARNERS = [m for m in discover().models if getattr(m, "sees", "") == "matrix" and m.family != "baseline"]


def invented(count, seed):
    generator = np.random.default_rng(seed)
    size, kind = generator.uniform(1, 9, count), generator.choice(["glass", "carbon"], count)
    gappy = np.where(generator.random(count) < 0.3, np.nan, generator.normal(size=count))
    columns = {"size": size, "kind": kind, "gappy": gappy, "empty": np.full(count, np.nan), "same": np.ones(count)}
    return columns, 10 * size * np.where(kind == "carbon", 2, 1) * generator.lognormal(0, 0.03, count)


@pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: learner.name)
def test_it_learns_a_power_law_through_gaps_and_categories(learner):
    studies = (np.arange(120) % 12).astype(str)
    fitted = fit(learner, Sample(*invented(120, 0), studies, studies), 0, TuningOptions(trials=6))
    columns, measured = invented(50, 1)
    assert np.abs(fitted.predict(columns) / measured - 1).mean() < 0.16  # the mean alone gives 0.9
    strange = {**columns, "size": np.zeros(50), "kind": np.array(["basalt", ""] * 25)}
    assert (fitted.predict(strange) > 0).all()


def test_gpr_tuned_tries_each_kernel_once():
    studies = (np.arange(40) % 8).astype(str)
    fitted = fit(discover().model("gpr-tuned", ""), Sample(*invented(40, 0), studies, studies), 0, TuningOptions())
    assert len(fitted.history) == len({trial.params["kernel"] for trial in fitted.history}) == 5


def test_a_papers_width_and_epsilon_reach_the_bound_that_mpmr_reports():
    def odds(**params):
        run = frpbench.run(models="mpmr", repeats=1, jobs=1, params={"mpmr": params})
        bounds = np.array([fit["details"]["probability_bound"] for fit in run.contests[0].results[0].fits])
        return bounds / (1 - bounds)

    # The odds are epsilon^2 over the residual variance, and a narrower kernel fits the training rows more closely.
    paper = odds(width=0.8, epsilon=0.005)
    assert odds(width=0.8, epsilon=0.05) == pytest.approx(100 * paper, rel=1e-3)
    assert (paper > odds(width=3, epsilon=0.005)).all()

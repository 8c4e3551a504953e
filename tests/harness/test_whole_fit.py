"""The fit on every test is an ordinary job."""

import threading
import time

import numpy as np
import pytest

import frpbench
from frpbench.core.settings import Execution, Protocol, TuningOptions
from frpbench.engine.dispatch import execute
from frpbench.engine.jobs import WholeFit, problem_for, sample_for
from frpbench.registry.discovery import discover
from frpbench.training.fit import fit, job_seed

EFFORT = TuningOptions(trials=3)


def whole_fits(models, tests, **options):
    fits = [WholeFit(model, tests, Protocol(), EFFORT) for model in models]
    execute(fits, Execution(jobs=1, **options))
    return fits


def test_it_equals_a_fit_in_this_process_and_is_cached(cylinders):
    names = ["ann-tuned", "hybrid-xgboost", "genetic-programming"]
    models = [discover().model(name, "confined-circular") for name in names]
    protocol = Protocol()
    whole_fits(models, cylinders)
    for whole in whole_fits(models, cylinders, progress=lambda *_: pytest.fail("a job ran again")):
        model = whole.model
        sample = sample_for(model, cylinders, protocol)
        here = fit(model, sample, job_seed(protocol.seed, model.name), EFFORT, problem_for(model, cylinders))
        assert whole.outcomes[0, 0].fitted
        assert [trial.params for trial in whole.fitted().history] == [trial.params for trial in here.history]
        # A worker has one thread and this process may have more, which changes the last digits.
        assert whole.fitted().predict(sample.columns) == pytest.approx(here.predict(sample.columns), rel=1e-5)


def test_an_estimator_that_cannot_be_pickled_is_still_given_back(cylinders):
    class Locked:
        def fit(self, x, y):
            self.lock, self.level = threading.Lock(), np.median(y)

        def predict(self, x):
            return np.full(len(x), self.level)

    (whole,) = whole_fits([frpbench.Learner("locked", Locked, sees="frame")], cylinders)
    assert whole.fitted().predict(cylinders.columns) == pytest.approx(np.median(cylinders.target))


def test_the_sessions_own_class_comes_back_untouched(cylinders):
    class Level:
        def fit(self, x, y):
            self.level = np.median(y)

    method = Level.fit
    (whole,) = whole_fits([frpbench.Learner("level", Level, sees="frame")], cylinders)
    assert whole.outcomes[0, 0].fitted
    assert type(whole.fitted().estimator) is Level
    assert Level.fit is method


def test_a_fit_that_hangs_times_out(cylinders):
    class Endless:
        def fit(self, x, y):
            time.sleep(600)

    (whole,) = whole_fits([frpbench.Learner("endless", Endless)], cylinders, timeout=1)
    assert "timed out" in whole.error

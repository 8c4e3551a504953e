"""Whatever one model does, only its own row shows it."""

import ctypes
import json
import multiprocessing
import os
import subprocess
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import psutil
import pytest

import frpbench
from frpbench.core.settings import Execution
from frpbench.engine import workers
from frpbench.engine.dispatch import run_tasks
from frpbench.errors import ModelError
from frpbench.training.job import Outcome

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error:resource_tracker")]


def equation(name, formula, **options):
    return frpbench.Equation(name, formula, problem="confined-circular", **options)


@pytest.fixture(scope="module")
def scores():
    def raises(fco):
        raise RuntimeError("no good")

    def hangs_holding_the_interpreter(fco):
        ctypes.PyDLL(None).sleep(600) if os.name == "posix" else time.sleep(600)

    def vandal(fco):
        print("noise")
        os.write(1, b"native noise")
        fco *= 2
        return fco

    stream = (number for number in (1, 2))
    models = [
        equation("unsendable", lambda fco: next(stream) * fco),
        equation("enormous", lambda fco: 1e200 * fco),
        equation("scope-exits", lambda fco: fco, scope=frpbench.Range("any", lambda fco: sys.exit())),
        equation("raises", raises),
        equation("exits", lambda fco: sys.exit(3)),
        equation("dies", lambda fco: os._exit(7)),
        equation("hangs", hangs_holding_the_interpreter),
        equation("nan", lambda fco: np.where(fco > 100, np.nan, fco)),
        equation("short", lambda fco: fco[:-1]),
        equation("cheat", lambda fcc: fcc),
        equation("vandal", vandal),
        equation("negative", lambda fco: fco - 30),
        frpbench.Learner("too-big", object, max_rows=100),
    ]
    run = frpbench.run(models=[*models, "unconfined"], timeout=6, jobs=2)
    assert not run.ok
    return {row["model"]: row for row in run.scores().to_dicts()}


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("raises", "RuntimeError: no good"),
        ("exits", "SystemExit"),
        ("dies", "exit code 7"),
        ("hangs", "timed out after 6 s"),
        ("nan", "non-finite value for 6 of 114"),
        ("short", "shape (113,)"),
        ("cheat", "takes fcc, which is what it must predict"),
        ("unsendable", "cannot be sent to a worker"),
        ("enormous", "metrics overflow"),
        ("scope-exits", "its scope raised SystemExit"),
    ],
)
def test_a_failure_gives_its_cause_and_no_score(scores, model, cause):
    row = scores[model]
    assert (row["status"], row["rank"], row["mape"]) == ("failed", None, None)
    assert cause in row["reason"]


def test_the_others_are_scored_on_untouched_inputs(scores, cylinders):
    fco, fcc = cylinders.columns["fco"], cylinders.target
    assert scores["unconfined"]["mae"] == pytest.approx(np.abs(fco - fcc).mean())
    assert scores["vandal"]["mae"] == pytest.approx(np.abs(2 * fco - fcc).mean())
    assert (scores["negative"]["status"], scores["negative"]["non_positive"]) == ("ok", (fco <= 30).sum())


def test_a_result_names_the_tests_outside_any_range_of_validity(cylinders):
    model = equation("ranged", lambda fco: fco, validity=["fco < 60", "D > 120"])
    (result,) = frpbench.run(models=[model], jobs=1).contests[0].results
    outside = cylinders.frame.filter((pl.col("fco") >= 60) | (pl.col("D") <= 120))["specimen"]
    assert (result.invalid, result.outside_validity["any"]) == (outside.to_list(), 114 - 87)


def test_a_learner_past_its_limit_is_not_applicable(scores):
    assert (scores["too-big"]["status"], scores["too-big"]["reason"]) == (
        "not-applicable",
        "its limit is 100 rows, and there are 114",
    )


def test_the_number_of_jobs_changes_no_prediction_and_the_seed_does():
    def predict(**options):
        return frpbench.run(models="ann-tuned,gpr", repeats=1, trials=4, cache=False, **options).predictions()

    alone = predict(jobs=1)
    assert alone.equals(predict(jobs=3))
    assert not alone["prediction"].equals(predict(seed=1)["prediction"])


@pytest.mark.parametrize("then_hangs", [False, True])
def test_a_model_leaves_no_setting_and_no_process_behind(tmp_path, then_hangs):
    def state():
        settings = None if then_hangs else __import__("sklearn").get_config()  # too slow to import for a short timeout
        return [str(Path.cwd()), settings, warnings.filters[0][0] == "error"]

    def before(fco):
        (tmp_path / "before").write_text(json.dumps(state()))
        return fco

    def meddles(fco):
        os.chdir(tmp_path)
        warnings.simplefilter("error")
        (tmp_path / "pid").write_text(str(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]).pid))
        time.sleep(600 * then_hangs)
        __import__("sklearn").set_config(transform_output="polars")
        return fco

    def after(fco):
        (tmp_path / "after").write_text(json.dumps(state()))
        return fco

    models = [equation(formula.__name__, formula) for formula in (before, meddles, after)]
    assert frpbench.run(models=models, jobs=1, cache=False, timeout=3 if then_hangs else 600).ok != then_hangs
    assert (tmp_path / "after").read_text() == (tmp_path / "before").read_text()
    with suppress(psutil.NoSuchProcess):
        child = psutil.Process(int((tmp_path / "pid").read_text()))
        deadline = time.monotonic() + 20
        while child.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline, "the model's child is still running"
            time.sleep(0.05)


def test_an_estimator_that_cannot_list_its_parameters_fails_alone():
    class Secretive:
        fit = predict = None

        def get_params(self, deep=True):
            raise AttributeError("no such parameter")

    scores = frpbench.run(models=[frpbench.Learner("secretive", Secretive()), "unconfined"], jobs=1).scores()
    assert scores["reason"].to_list() == [None, "AttributeError: no such parameter"]


def test_a_worker_that_dies_before_its_first_job_costs_no_model_its_row():
    killed = []

    def kill_the_worker(done, total):
        """It is still importing its libraries, and the second task is still waiting to be sent."""
        if not killed:
            killed.extend(psutil.Process(child.pid) for child in multiprocessing.active_children())
            killed[0].kill()

    assert frpbench.run(models="mean, unconfined", repeats=1, jobs=1, cache=False, progress=kill_the_worker).ok
    assert len(killed) == 1


def test_a_crash_is_not_blamed_on_the_job_before_it():
    class SlowToRead:
        """As on a busy computer, the worker is dead before its last reply has been read."""

        def __reduce__(self):
            return time.sleep, (0.3,)

    tasks = [lambda: Outcome(details={"slow": SlowToRead()}), lambda: os._exit(7)]
    innocent, guilty = run_tasks(tasks, Execution(jobs=1, timeout=10))
    assert (innocent.error, guilty.error) == ("", "its process died with exit code 7")


def test_a_printing_scope_and_an_unparsable_import_spoil_no_output(cli, tmp_path):
    (tmp_path / "draft.py").write_text("def (")
    (tmp_path / "noisy.py").write_text(
        "import frpbench\n"
        "def unused():\n    import draft\n"
        "scope = frpbench.Range('any', lambda fco: print('noise') or fco > 0)\n"
        "@frpbench.hookimpl\n"
        "def frpbench_models():\n"
        "    return [frpbench.Equation('noisy', lambda fco: fco, problem='confined-circular', scope=scope)]\n"
    )
    done = cli("run", "--plugin", "noisy.py", "--models", "noisy", "--format", "json", cwd=tmp_path)
    assert json.loads(done.stdout)[0]["status"] == "ok"


def test_a_pause_is_not_counted(monkeypatch):
    readings = iter([0.0, 0.1, 3600.1, 3600.2])
    monkeypatch.setattr(workers, "time", SimpleNamespace(monotonic=lambda: next(readings)))
    stopwatch = workers.Stopwatch()
    counted = [stopwatch.seconds() for _ in range(3)]
    assert counted == pytest.approx([0.1, 0.1 + workers.LONGEST_GAP, 0.2 + workers.LONGEST_GAP])


def test_a_final_fit_that_hangs_is_under_the_timeout():
    class StuckOnAllTests:
        def fit(self, x, y):
            time.sleep(3600 * (len(y) == 114))

        def predict(self, x):
            return np.zeros(len(x))

    with pytest.raises(ModelError, match="timed out"):
        frpbench.explain(frpbench.Learner("stuck", StuckOnAllTests), "gfrp-cylinders", only="parameters", timeout=2)


def test_ctrl_c_names_the_plugin_that_was_loading(command, tmp_path):
    (tmp_path / "stuck.py").write_text("import signal, time\nsignal.raise_signal(signal.SIGINT)\ntime.sleep(60)")
    done = command("run", "--plugin", tmp_path / "stuck.py")
    assert done.returncode == 130
    assert f"Stopped while loading the plugin stuck ({tmp_path / 'stuck.py'})." in done.stderr

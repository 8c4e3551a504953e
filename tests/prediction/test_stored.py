"""The leaderboard's held-out predictions stand in for jobs only where the jobs would give them."""

import json
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import frpbench
from frpbench.commands.context import Context
from frpbench.engine import lockfile, stored
from frpbench.output.files import MANIFEST
from frpbench.registry.discovery import discover

ROOT = Path(__file__).resolve().parents[2]
HYBRID, DATASET = "hybrid-ensemble", "gfrp-cylinders-no-strain"
RESULT = f"{DATASET}/grouped/{HYBRID}.json"
MEMBER = {"D": 150, "t": 1, "fco": 30, "Ef": 25, "fibre": "glass"}
FOLDS = 15

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leaderboard")
    frpbench.build_leaderboard(folder, models=HYBRID, datasets=DATASET)
    return folder


@pytest.fixture(autouse=True)
def shipped(built, tmp_path, monkeypatch):
    monkeypatch.setenv("FRPBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(stored, "SHIPPED", shutil.copytree(built, tmp_path / "leaderboard"))
    return stored.SHIPPED


def folds_taken(change=lambda tests: tests, model=HYBRID, **keywords):
    context = Context.open(keywords, model)
    tests = change(context.load(DATASET))
    return len(context.experiment(tests).entry(*context.models(tests)).outcomes)


def jobs_run(command, *arguments, **keywords):
    """And what the command returns."""
    totals = []
    found = command(*arguments, progress=lambda done, total: totals.append(total * (done == total)), **keywords)
    return sum(totals), found


def test_an_answer_is_that_of_the_jobs_without_running_them():
    few, quick = jobs_run(frpbench.predict, MEMBER, HYBRID)
    many, slow = jobs_run(frpbench.predict, MEMBER, HYBRID, cache=False)
    assert many - few >= FOLDS
    assert quick["interval_from"].to_list() == [DATASET]
    for column in ("prediction", "lower", "upper"):
        np.testing.assert_allclose(quick[column], slow[column], rtol=1e-6)


def test_the_advice_and_the_answer_share_one_cross_validation():
    equations = jobs_run(frpbench.predict, MEMBER)[0] - 1  # less the hybrid's whole fit
    assert jobs_run(frpbench.predict, MEMBER, cache=False)[0] == equations + FOLDS + 1


def test_reliability_and_explain_use_them_and_a_run_does_not():
    assert jobs_run(frpbench.reliability, DATASET, models=HYBRID)[0] == 0
    assert jobs_run(frpbench.explain, HYBRID, DATASET, only=["errors"])[0] == 0
    assert jobs_run(frpbench.run, DATASET, models=HYBRID)[0] == FOLDS


@pytest.mark.parametrize(
    "keywords",
    [{"seed": 1}, {"folds": 4}, {"repeats": 2}, {"inner_folds": 4}, {"protocol": "random"}, {"cache": False}],
    ids=str,
)
def test_other_settings_take_none(keywords):
    assert (folds_taken(), folds_taken(**keywords)) == (FOLDS, 0)


def test_other_tests_under_the_same_name_take_none():
    def with_stronger_first(tests):
        return replace(tests, frame=tests.frame.with_columns(tests.frame["fcc"].clone().scatter(0, 99.0)))

    assert folds_taken(with_stronger_first) == 0
    assert folds_taken(lambda tests: tests.take(np.arange(len(tests)) > 0)) == 0


def test_other_base_equations_take_none():
    def with_fewer_equations(tests):
        return replace(tests, problem=replace(tests.problem, candidates=tests.problem.candidates[1:]))

    assert folds_taken(with_fewer_equations) == 0


def test_another_model_of_the_same_name_takes_none():
    whole = discover()
    other = replace(whole.model("hybrid-gpr", "confined-circular"), name=HYBRID, advised=True)
    assert folds_taken(plugins=replace(whole, models=[other])) == 0


@pytest.mark.parametrize("package", ["frpbench", "frpbench_learners", "frpbench_members"])
def test_edited_code_takes_none(package, monkeypatch):
    digest = lockfile.package_digest
    monkeypatch.setattr(lockfile, "package_digest", lambda name: "edited" if name == package else digest(name))
    assert folds_taken() == 0


@pytest.mark.parametrize("name", [RESULT, lockfile.LOCKFILE, MANIFEST])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:50])])
def test_a_damaged_leaderboard_gives_none(shipped, name, damage):
    damage(shipped / name)
    assert folds_taken() == 0


def test_an_edited_prediction_is_never_used(shipped):
    document = json.loads((shipped / RESULT).read_bytes())
    document["prediction"][0][0] *= 1.01
    (shipped / RESULT).write_text(json.dumps(document))
    assert folds_taken() == 0


def test_a_leaderboard_in_the_working_directory_is_not_read(shipped, monkeypatch):
    monkeypatch.chdir(shipped.parent)
    monkeypatch.setattr(stored, "SHIPPED", shipped.parent / "absent")
    assert folds_taken() == 0


def test_the_wheel_holds_the_results_of_each_advised_learner():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]["targets"]["wheel"]
    advised = [model.name for model in discover().models if getattr(model, "advised", False)]
    needed = [MANIFEST, lockfile.LOCKFILE, *(f"*/grouped/{name}.json" for name in advised)]
    assert {f"/leaderboard/{name}" for name in needed} <= set(wheel["include"])
    assert ROOT / wheel["sources"]["leaderboard"] == stored.IN_WHEEL

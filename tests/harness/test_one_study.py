"""A dozen tests of one study rank the equations that have nothing to fit."""

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.scoring.advice import advise
from frpbench.scoring.metric_names import FRACTILE

PROBLEM = "confined-circular"
MODELS = ["lam-teng-2003", "unconfined", "ridge", "mean"]


def invented(tests=12, studies=1):
    generator = np.random.default_rng(0)
    fco, t = generator.uniform(25, 50, tests).round(1), generator.uniform(0.5, 2, tests).round(2)
    fcc = ((fco + 15 * t) * generator.lognormal(0, 0.05, tests)).round(1)
    study = [f"Lab {row % studies}" for row in range(tests)]
    return pl.DataFrame({"study": study, "D": 150.0, "t": t, "fco": fco, "Ef": 30.0, "eps_h": 0.012, "fcc": fcc})


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (invented(), "has 1 study"),
        (invented(studies=2), "has 2 studies"),
        (invented(6, studies=3), "has 6 tests"),
        (invented(5).drop("study"), "has 5 tests"),
    ],
)
def test_equations_are_ranked_and_fitted_models_are_left_out_with_the_reason(table, reason):
    with pytest.warns(frpbench.FrpbenchWarning, match=f"nothing to fit are ranked, since table {reason}"):
        scores = frpbench.run(table, problem=PROBLEM, models=MODELS, jobs=1).scores()
    assert scores["model"].to_list() == ["lam-teng-2003", "unconfined", "mean", "ridge"]
    assert scores["rank"].to_list() == [1, 2, None, None]
    assert all(reason in text for text in scores["reason"][2:])
    assert scores["mape"][1] == pytest.approx(100 * (table["fco"] / table["fcc"] - 1).abs().mean())
    assert scores["mape_low"].count() == scores["tied_with_leader"].count() == scores[FRACTILE].count() == 0


def test_such_a_run_is_saved_and_reported(tmp_path):
    made = frpbench.run(invented(), problem=PROBLEM, models=MODELS, jobs=1, out=tmp_path / "run")
    opened = frpbench.load_results(tmp_path / "run")
    assert opened.scores().drop("seconds").equals(made.scores().drop("seconds"))
    assert advise(opened.contests[0]) == []
    page = frpbench.report(tmp_path / "run", tmp_path / "site")
    assert "Lam and Teng (2003)" in "".join(own.read_text(encoding="utf-8") for own in page.parent.rglob("*.html"))


def test_what_needs_a_split_is_still_refused():
    with pytest.raises(frpbench.InputError, match="has 1 study"):
        frpbench.run(invented(), problem=PROBLEM, models="ridge")
    with pytest.raises(frpbench.InputError, match="has 1 study"):
        frpbench.export(invented(), problem=PROBLEM)
    with pytest.raises(frpbench.InputError, match="a ranking needs at least 3"):
        frpbench.run(invented(2), problem=PROBLEM, models=MODELS)


def test_a_random_split_of_one_study_still_fits_learners():
    scores = frpbench.run(invented(), problem=PROBLEM, models=MODELS, protocol="random", repeats=1, jobs=1).scores()
    assert set(scores["status"]) == {"ok"}


def test_validate_says_what_such_tests_can_rank(command, tmp_path):
    invented().write_csv(tmp_path / "mine.csv")
    done = command("validate", tmp_path / "mine.csv", "--problem", PROBLEM)
    assert "Only equations with nothing to fit can be ranked, since mine has 1 study" in done.stderr

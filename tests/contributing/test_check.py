import json
import os
import threading
from functools import partial

import numpy as np
import pytest

import frpbench
from frpbench import Check, Column, InputError, Learner, Metric, Problem, Range
from frpbench.commands.check.sample_rows import varied_examples
from frpbench.registry.discovery import discover

Equation = partial(frpbench.Equation, problem="confined-circular")


CYLINDER = {"D": 150, "t": 1, "fco": 30, "Ef": 75, "eps_h": 0.01}  # fl_actual = 2*75000*1*0.01/150 = 10 MPa


def sound(fco, fl_actual, k=3.0):
    return fco + k * fl_actual


def faulty_offers():
    """Each with the one check that it must fail, and words that the message must hold."""

    class Mean:
        def fit(self, x, y):
            self.level = y.mean()

        def predict(self, x):
            return np.full(len(x), self.level)

    class Unseeded(Mean):
        def fit(self, x, y):
            self.level = np.random.default_rng().normal(scale=0.1)

    class FitsOnce(Mean):
        fits = 0

        def fit(self, x, y):
            FitsOnce.fits += 1
            self.level = [0.0][FitsOnce.fits - 1]

    class Rescales(Mean):
        def predict(self, x):
            return 0.1 * (x[:, 0] - x[:, 0].mean())

    class Squeezes(Mean):
        def predict(self, x):
            return super().predict(x).squeeze()

    class Overwrites(Mean):
        def fit(self, x, y):
            super().fit(x, y)
            x *= 2

    class SpoilsFolds(Mean):
        def __init__(self, size=1):
            pass

        def tune(self, fold, fixed):
            fold.y_valid[:] = 0
            return fold.y_valid, {}

    class Newtons(Mean):
        def fit(self, x, y):
            self.level = 1000 * y.mean()

    def in_place(fco, fl_actual):
        fco += 3 * fl_actual
        return fco

    def holding(stream):
        return lambda fco: next(stream) * fco

    def sizes(trial):
        return {"size": trial.suggest_int("size", 1, 9)}

    return [
        (Equation("reads-target", lambda fcc: fcc), "arguments", "must predict"),
        (Equation("reads-ratio", lambda fco, Ks=1.0: fco * Ks), "arguments", "takes Ks"),
        (Equation("scope-reads-target", sound, scope=Range("", lambda fcc: fcc < 90)), "arguments", "its scope"),
        (Equation("typo", lambda fco, fl_actul: fco), "arguments", "Did you mean fl_actual"),
        (Equation("range-typo", sound, validity=[Range("low", lambda fc0: fc0 < 60)]), "arguments", "fc0"),
        (Equation("free-typo", sound, free=["kk"]), "arguments", "kk"),
        (Equation("free-input", sound, free=["fco"]), "arguments", "not an input's name"),
        (Equation("params-typo", sound, params={"kk": 2}), "arguments", "kk"),
        (Equation("trained-typo", sound, trained_on=["gfrp-cylinder"]), "arguments", "gfrp-cylinders"),
        (Equation("scope-raises", sound, scope=Range("", lambda fco: 1 / 0)), "arguments", "ZeroDivisionError"),
        (Equation("lost", sound, problem="confined-circle"), "arguments", "confined-circular"),
        (Equation("scores-typo", sound, scores={"gfrp-cylinder": 14.7}), "arguments", "in scores"),
        (Equation("wrong-value", sound, checks=[Check(63.0, CYLINDER)]), "values", "is 63, but it gives 60 MPa"),
        (Equation("wrong-score", sound, scores={"gfrp-cylinders": 5.0}), "values", "MAPE on gfrp-cylinders"),
        (Equation("scalar", lambda fco: 50.0), "output", "one number a row"),
        (Equation("not-finite", lambda fco: np.log(fco - 40)), "output", "non-finite"),
        (Equation("raises", lambda fco: fco[999]), "output", "IndexError"),
        (Equation("branches", lambda fco: fco if fco > 30 else 30), "output", "np.where"),
        (Equation("dies", lambda fco: os._exit(3)), "output", "exit code 3"),
        (Equation("unsendable", holding(n for n in (1, 2))), "output", "cannot be sent"),
        (Learner("unseeded", Unseeded), "repeatable", "random_state"),
        (Learner("fits-once", FitsOnce), "repeatable", "IndexError"),
        (Equation("normalises", lambda fco: fco * (1 + fco / fco.max())), "independent", "left out"),
        (Equation("by-position", lambda fco: np.sort(fco)), "independent", "shuffled"),
        (Learner("rescales", Rescales), "independent", "learn any scaling in fit"),
        (Learner("squeezes", Squeezes), "independent", "predicted alone"),
        (Equation("in-place", in_place), "unchanged", "changes fco"),
        (Learner("overwrites", Overwrites), "unchanged", "x of fit"),
        (Learner("spoils-folds", SpoilsFolds, space=sizes), "unchanged", "fold of tune"),
        (Equation("kilopascals", lambda fco: 1000 * fco), "magnitude", "in MPa"),
        (Equation("ksi", lambda fco, fl_actual: sound(fco, fl_actual) / 6.895), "magnitude", "0.14"),
        (Equation("gain", lambda fco, fl_actual: 1 + 3 * fl_actual / fco), "magnitude", "return fcc"),
        (Equation("one-branch", lambda fco: np.where(fco > 45, 1000, 1) * fco), "magnitude", "of 114"),
        (Learner("newtons", Newtons, sees="frame"), "magnitude", "in MPa"),
        (Metric("per-row", lambda y, p: p - y, 0), "output", "TypeError"),
        (Metric("undefined", lambda y, p: np.log(-y.sum()), 0), "output", "not finite"),
        (Metric("noisy", lambda y, p: np.abs(p - y).sum() * np.random.default_rng().random(), 0), "repeatable", "seed"),
        (Metric("upside-down", lambda y, p: np.abs(p - y).max(), 1), "ideal", "set ideal"),
    ]


FAULTY = faulty_offers()


@pytest.fixture(scope="module")
def verdicts(private_cache):
    table = frpbench.check(*(offer for offer, _, _ in FAULTY), jobs=1).table()
    return [row for row in table.to_dicts() if not row["subject"].startswith("plugin ")]


def test_a_pass_says_nothing_of_units_that_were_not_checked():
    mixed = Equation("mixed", lambda fco, t, Ef: fco + t + Ef / 2)
    text = repr(frpbench.check(mixed, jobs=1))
    (passed,) = [line for line in text.splitlines() if "independent" in line]
    assert "passed" in passed and "magnitude" in passed and "units" not in passed
    assert "Not checked: whether the units" in text


def test_an_equation_with_no_valid_rows_to_calibrate_on_is_not_failed():
    def strong(fco, k=1.0):
        return k * fco

    model = Equation("strong", strong, free=["k"], validity=["fco > 900"])
    table = frpbench.check(model, jobs=1).table().filter(check="output")
    assert table["status"].item() == "not-made" and "within its validity" in table["message"].item()


@pytest.mark.parametrize(("offer", "check", "words"), FAULTY, ids=[offer.name for offer, _, _ in FAULTY])
def test_a_fault_fails_its_own_check_and_no_other(verdicts, offer, check, words):
    own = [row for row in verdicts if offer.name in row["subject"].split()]
    (failed,) = [row for row in own if row["status"] == "failed"]
    assert failed["check"] == check
    assert words in failed["message"]
    if check in ("arguments", "output"):
        assert {row["status"] for row in own[own.index(failed) + 1 :]} == {"not-made"}


def test_a_check_value_that_is_met_passes_and_a_score_that_was_not_compared_is_named(monkeypatch):
    monkeypatch.delenv("FRPBENCH_DATA", raising=False)
    report = frpbench.check(Equation("by-hand", sound, checks=[Check(60.0, CYLINDER)], scores={"frp-sheet-bond": 9}))
    (values,) = [verdict for verdict in report.verdicts if verdict.check == "values"]
    assert report.ok
    assert "frp-sheet-bond was not compared" in values.message


def test_a_hang_is_stopped():
    report = frpbench.check(Equation("hangs", lambda fco: threading.Event().wait()), timeout=1)
    assert [(v.check, "timed out" in v.message) for v in report.verdicts if v.status == "failed"] == [("output", True)]


def test_a_check_that_cannot_be_made_is_not_a_pass():
    report = frpbench.check(Equation("giants", sound, scope=Range("over 4 m", lambda D: D > 4000)))
    assert not report
    assert {v.status for v in report.verdicts} == {"passed", "not-made"}
    assert "over 4 m" in str(report)
    assert "0 failed, 5 not made" in str(report)


def plates(**more):
    columns = [
        Column("b", "width", "mm", high=100),
        Column("h", "depth", "mm"),
        Column("n", "plies"),
        Column("gap", "gap", "mm", low_allowed=True),
    ]
    examples = [{"b": 99, "h": 99, "n": 2, "gap": 0, "P": 20}]
    return Problem("plates", "Plates", Column("P", "load", "kN"), columns, **{"examples": examples} | more)


def test_varied_examples_keep_bounds_counts_zeros_and_some_squares():
    columns = varied_examples(plates()).columns
    assert len(np.unique(columns["h"])) > 10
    assert columns["b"].max() <= 100
    assert set(columns["n"]) == {2}
    assert set(columns["gap"]) == {0}
    assert 1 < (columns["b"] == columns["h"]).sum() < len(columns["b"])


def test_a_problem_with_no_dataset_is_checked_on_its_examples():
    good = Equation("good", lambda b, h: b * h / 500, problem="plates")
    report = frpbench.check(plates(), good, Equation("newtons", lambda b, h: 2 * b * h, problem="plates"), jobs=1)
    assert [(v.subject, v.check, v.on) for v in report.verdicts if v.status != "passed"] == [
        ("newtons (plates)", "magnitude", "the examples of plates")
    ]


@pytest.mark.parametrize(
    ("examples", "status", "words"),
    [([], "not-made", "give the problem examples"), ([{"b": 500, "h": 1, "n": 1, "gap": 0, "P": 1}], "failed", "100")],
)
def test_a_problem_needs_valid_rows(examples, status, words):
    last = frpbench.check(plates(examples=examples)).verdicts[-1]
    assert (last.check, last.status) == ("rows", status)
    assert words in last.message


def test_a_dataset_with_a_bad_cell_fails(write):
    write("own/tests.csv", "study,D,t,fco,Ef,eps_h,fcc\nA,150,1,-30,70,0.01,60\n")
    card = write("own/card.toml", 'format = 1\nname = "own"\nproblem = "confined-circular"\nfile = "tests.csv"\n')
    last = frpbench.check(frpbench.Dataset.from_folder(card.parent)).verdicts[-1]
    assert (last.check, last.status) == ("rows", "failed")
    assert "-30" in last.message


@pytest.mark.parametrize(
    ("old", "new", "check", "words"),
    [
        ('source = "A report"', "", "card", "must state its source"),
        ('credit = "A lab"', 'credit = " "', "card", "must state its credit"),
        ('grouping = "By letter"', "", "card", "must state its grouping"),
        ("official = true", 'variant_of = "gfrp-cylinder"', "card", "Did you mean gfrp-cylinders"),
        ("tests = 12", "tests = 13", "rows", "holds 12 tests, but its card says 13"),
        ("groups = 6", "groups = 5", "rows", "holds 6 groups, but its card says 5"),
    ],
)
def test_a_card_must_be_complete_and_true(write, old, new, check, words):
    rows = "".join(f"{'ABCDEF'[row // 2]},150,1,{30 + row},70,0.01,{60 + row}\n" for row in range(12))
    write("own/tests.csv", f"study,D,t,fco,Ef,eps_h,fcc\n{rows}")
    card = """
        format = 2
        name = "own"
        problem = "confined-circular"
        file = "tests.csv"
        official = true
        tests = 12
        groups = 6
        source = "A report"
        credit = "A lab"
        grouping = "By letter"
    """
    assert frpbench.check(frpbench.Dataset.from_folder(write("own/card.toml", card).parent))
    report = frpbench.check(frpbench.Dataset.from_folder(write("own/card.toml", card.replace(old, new)).parent))
    (failed,) = [verdict for verdict in report.verdicts if verdict.status != "passed"]
    assert (failed.check, failed.status) == (check, "failed")
    assert words in failed.message


@pytest.mark.parametrize(
    ("models", "check", "words"),
    [
        ("undefined", "loads", "NameError: name 'undefined' is not defined (line 4)"),
        ("[frpbench.Learner('My Model', dict)]", "names", "lower-case"),
        ("[frpbench.Learner('mean', dict)]", "names", "taken by frpbench"),
        ("[frpbench.Learner('one', dict), frpbench.Learner('two', dict, aliases=['one'])]", "names", "used twice"),
    ],
)
def test_the_command_reports_loading_and_names(write, command, models, check, words):
    write("mine.py", f"import frpbench\n@frpbench.hookimpl\ndef frpbench_models():\n    return {models}\n")
    done = command("check", "mine.py", "--format", "json")
    (failed,) = [row for row in json.loads(done.stdout) if row["status"] == "failed"]
    assert (done.returncode, failed["check"], failed["on"]) == (1, check, "mine.py")
    assert words in failed["message"]


@pytest.mark.parametrize(
    ("plugins", "options", "words"),
    [
        ([], {}, "Name a plugin"),
        (["absent.py"], {}, "no plugin file"),
        (["lerners"], {}, "Did you mean learners"),
        (["learners"], {"models": "lam-teng-2003"}, "Unknown model of this plugin"),
    ],
)
def test_checking_nothing_is_an_error(plugins, options, words):
    with pytest.raises(InputError, match=words):
        frpbench.check(*plugins, **options)


@pytest.mark.slow
def test_every_built_in_model_problem_and_metric_passes(monkeypatch):
    monkeypatch.delenv("FRPBENCH_DATA", raising=False)
    ours = [plugin.name for plugin in discover().plugins if not plugin.part_of]
    report = frpbench.check(*(name for name in ours if name != "datasets"))  # datasets would download
    assert [verdict for verdict in report.verdicts if verdict.status != "passed"] == []
    assert report.table().filter(check="magnitude").height == frpbench.available("models").height

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.commands.leaderboard.pages import leaderboard_pages
from frpbench.commands.report.site.pages import site_files
from frpbench.registry.discovery import discover
from frpbench.scoring.advice import advise
from frpbench.scoring.by_range import Bin, errors_by_range, errors_in
from frpbench.scoring.own_protocol import with_own_tests
from frpbench.views.figures.report import DatasetReport
from frpbench.views.text.score_table import summarise

EQUATION = {"kind": "equation"}


def advice_of(*result_sets, published=False):
    return DatasetReport(result_sets, published).advice


def text_of(*result_sets, **options):
    return " ".join(text for advice in advice_of(*result_sets, **options) for text in advice.paragraphs)


@pytest.fixture
def study(specimens):
    return np.unique(specimens.groups, return_inverse=True)[1]


@pytest.fixture
def noisy(study):
    """Errors of 5% and 18% by study, which cannot be told from a steady 10%."""
    return np.where(study % 2, 1.05, 1.18)


def with_problem(tests, **changes):
    return replace(tests, problem=replace(tests.problem, **changes))


def test_the_cost_of_choosing_is_what_a_choice_on_the_training_folds_loses(result_set_of, study):
    """Lucky is exact in one study alone. It wins where that study trains, and loses where it is held out."""
    result_set = result_set_of({"lucky": (np.where(study == 0, 1, 1.105), EQUATION), "steady": (1.1, EQUATION)})
    errors = []
    for folds in result_set.folds.assignment:
        errors.append(np.where(folds == folds[study == 0][0], 10, 10.5))
    (named,) = advice_of(result_set)[0].named
    own = 10.5 * np.mean(study != 0)
    assert (named.name, named.mape) == ("lucky", pytest.approx(own, abs=1e-3))
    assert named.cost_of_choosing == pytest.approx(np.mean(errors) - own, abs=1e-3)
    assert "That is optimistic" in str(named) and f"cost of choosing, {np.mean(errors) - own:.1f} " in str(named)


def test_a_lucky_equation_is_not_called_the_most_accurate(result_set_of, study):
    """Lucky scores 9.4%, but over 10% once it must be chosen. The learner's 9.7% needs no choice."""
    equations = {"lucky": (np.where(study == 0, 1, 1.105), EQUATION), "steady": (1.1, EQUATION)}
    (advice,) = advice_of(result_set_of({**equations, "net": 1.097}))
    assert [model.name for model in advice.named] == ["net", "lucky"]
    assert advice.verdict.endswith("net is ahead only once the cost of choosing is added.")


def test_under_own_tests_the_choice_is_made_on_the_scored_tests(result_set_of, specimens):
    noise = np.random.default_rng(0).lognormal(0, 1, len(specimens))
    grouped = result_set_of({"a": (noise**0.4, EQUATION), "b": (noise**0.02, EQUATION)})
    (advice,) = advise(with_own_tests(grouped, 2))
    assert (advice.accurate.name, advice.accurate.cost_of_choosing) == ("b", 0)


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("25 <= fco < 70", "25 ≤ f′co < 70 MPa"),
        ("a thin jacket: t/D <= 0.02", "a thin jacket (t/D ≤ 0.02)"),
        ("fibre in ('CFRP', 'GFRP') and D >= 100", "fibre is CFRP or GFRP and D ≥ 100 mm"),
        ("fibre == 'fco'", "fibre = fco"),
        ("30 <= prediction <= 200", "30 ≤ prediction ≤ 200 MPa"),
        ("words alone, with fco in them", "words alone, with fco in them"),
    ],
)
def test_a_limit_is_given_in_symbols_and_units(result_set_of, text, printed):
    assert f"It holds for: {printed}." in text_of(result_set_of({"a": (1.1, {"validity": [text], **EQUATION})}))


def test_both_models_are_named_with_whether_they_are_tied(result_set_of, noisy):
    entries = {"net": 1.1, "program": (1.5, {"by_hand": False, **EQUATION})}
    for ratio, verdict in ((noisy, "cannot tell the two apart"), (1.3, "net is clearly better")):
        result_set = result_set_of({**entries, "formula": (ratio, EQUATION)})
        roles = [(model.role, model.name) for model in advice_of(result_set)[0].named]
        assert roles == [("Most accurate", "net"), ("By hand", "formula")] and verdict in text_of(result_set)
    assert "No equation that was run here" in text_of(result_set_of(entries))


def test_the_learner_named_beforehand_stands_whichever_others_ran(result_set_of):
    few = {"named": (1.2, {"advised": True}), "formula": (1.3, EQUATION)}
    many = result_set_of({**few, "lucky": 1.1, "best-equation": (1.0, {"family": "selection"})})
    assert advise(many)[0].names == advise(result_set_of(few))[0].names == ["named", "formula"]
    assert "With hindsight, named is clearly beaten by lucky." in text_of(many)


def test_each_kind_has_its_own_models_fractile_and_range(result_set_of, specimens):
    tests = with_problem(specimens, kinds=[frpbench.Range("small: D < 200"), frpbench.Range("large: D >= 200")])
    D = tests.columns["D"]
    partial = {"status": "partial", **EQUATION}
    result_set = result_set_of({"a": (np.where(D < 200, 1.1, np.nan), partial), "b": (1.25, EQUATION)}, tests=tests)
    misused = replace(
        result_set.results[1], predictions=result_set.results[1].predictions / 1.2, invalid=tests.ids.tolist()
    )
    misused = replace(misused, model=replace(misused.model, name="invalid everywhere"))
    small, large = advice_of(replace(result_set, results=[*result_set.results, misused]))
    assert (small.members.title, small.named[0].name, large.named[0].name) == ("Small (D < 200 mm)", "a", "b")
    assert [small.named[0].fractile, large.named[0].fractile] == pytest.approx([1 / 1.1, 0.8], abs=1e-4)
    assert large.tested.startswith(f"The tests cover: D {D[D >= 200].min():.0f} to {D.max():.0f} mm;")


def test_every_fractile_weighs_studies_and_leaves_out_invalid_tests(result_set_of, specimens):
    """The lone study is a tenth of the studies, but a 64th of the tests. The first four tests are invalid."""
    ratio = np.select([specimens.groups == "lone study", specimens.ids <= 4], [1.6, 4], 1.1)
    result_set = result_set_of({"a": (ratio, {"invalid": [1, 2, 3, 4], **EQUATION})})
    saved = pl.read_csv(leaderboard_pages([result_set])["invented/scores.csv"].encode())
    shown = [result_set.scores()["fractile-5"][0], saved["fractile-5"][0], advice_of(result_set)[0].named[0].fractile]
    assert shown == pytest.approx([1 / 1.6] * 3, abs=1e-4)
    halves = {"D": [Bin("", None, None, rows) for rows in (specimens.ids <= 32, specimens.ids > 32)]}
    assert errors_in(result_set, result_set.results, halves)["fractile_5"].min() > 0.6


def test_the_advice_gives_the_range_of_the_characteristic_values_that_predict_gives(cylinders):
    result_set = frpbench.run(cylinders, models="youssef-2007", repeats=1, jobs=1).contests[0]
    table = frpbench.predict(cylinders, "youssef-2007", cylinders, repeats=1, jobs=1)
    low, high = np.quantile(table["characteristic"] / table["prediction"], [0.05, 0.95])
    assert f"mostly {low:.2f} to {high:.2f} times the prediction" in text_of(result_set)


def test_both_leaders_are_named_where_the_card_has_doubtful_tests(result_set_of, specimens):
    is_doubtful = specimens.ids <= 14
    tests = replace(specimens, card=replace(specimens.card, doubtful="1-14"))
    result_set = result_set_of({"a": (1.15, EQUATION), "b": (np.where(is_doubtful, 2, 1.05), EQUATION)}, tests=tests)
    pages = leaderboard_pages([result_set])
    rows = pl.read_csv(pages["advice.csv"].encode()).select("kind", "tests", "model", pl.col("mape").round(1)).rows()
    assert rows == [("", 64, "a", 15), ("Without the 14 doubtful tests", 50, "b", 5)]
    assert "| Without the 14 doubtful tests | Most accurate, and by hand | b | 5.0 |" in pages["README.md"]
    files = site_files([DatasetReport([result_set], published=True)], discover())
    assert "b.html#protocol=grouped&amp;kind=without-doubtful" in files["index.html"].decode()
    for page in (pages["invented/README.md"], files["pages/invented/models/a.html"].decode()):
        assert "Without the 14 doubtful tests that the card names, b leads" in page


def test_one_study_gives_no_advice_and_no_fractile(cylinders, tmp_path):
    rows = cylinders.frame.select("D", "t", "fco", "Ef", "eps_h", "fcc", study=pl.lit("mine")).head(30)
    run = frpbench.run(rows, problem="confined-circular", models="lam-teng-2003,teng-2009", jobs=1)
    assert run.scores()["fractile-5"].count() == errors_by_range(run.contests[0])["fractile_5"].count() == 0
    page = frpbench.report(run, tmp_path).read_text(encoding="utf-8")
    assert "No model is advised: table has 1 study" in page and 'class="answer"' not in page


def test_an_equation_of_another_member_is_never_advised(result_set_of):
    result_set = result_set_of({"bare": (1.01, {"other_member": "a bare beam", **EQUATION}), "own": (1.2, EQUATION)})
    assert advise(result_set)[0].names == ["own"]


def test_advice_rests_on_what_a_designer_knows(result_set_of, specimens):
    columns = [replace(column, known_in_design=column.name != "eps_h") for column in specimens.problem.columns]
    tests = with_problem(specimens, columns=columns)
    blind = replace(tests, card=replace(tests.card, name="blind", variant_of="invented", stands_in_without=["eps_h"]))
    reads = {"inputs": {"fl_actual": "MPa"}, **EQUATION}
    plain = {"inputs": {"fco": "MPa"}, **EQUATION}
    measured = result_set_of({"reads": (1.05, reads), "plain": (1.2, plain)}, tests=tests)
    designed = result_set_of({"reads": (1.3, reads), "plain": (1.2, plain)}, tests=blind)
    assert "The error of reads rests on the hoop strain in the jacket at rupture (εh)" in text_of(measured)
    assert "only the test" not in text_of(result_set_of({"plain": (1.2, plain)}, tests=tests))
    assert "only the test" not in text_of(result_set_of({"reads": (1.2, reads)}, tests=blind))
    pages = leaderboard_pages([measured, designed])
    assert pl.read_csv(pages["advice.csv"].encode()).select("advised_from", "model").rows() == [("blind", "plain")]
    assert "by hand: plain." in pages["invented/README.md"] and "reads" not in pages["README.md"]


def test_advice_never_rests_on_scores_that_cannot_be_trusted(result_set_of):
    untrusted = {"claimed": (1.0, {"kind": "self-reported"}), "seen": (1.0, {"status": "in-sample"})}
    assert advise(result_set_of({**untrusted, "honest": 1.2}))[0].names == ["honest"]
    assert advise(result_set_of(untrusted)) == []
    both = [result_set_of({"a": 1.3, "b": 1.0}, "random"), result_set_of({"a": 1.1, "b": 1.3})]
    assert advice_of(*both)[0].named[0].name == "a"
    assert "expect worse" in text_of(both[0]) and "expect worse" in text_of(result_set_of({"a": 1.1}, "holdout"))


def test_advice_says_when_a_baseline_is_as_good(result_set_of, noisy):
    for ratio, said in ((noisy, True), (1.4, False)):
        text = text_of(result_set_of({"net": 1.1, "mean": (ratio, {"family": "baseline", **EQUATION})}))
        assert ("net is not clearly better than the baseline mean" in text) == said


def test_advice_says_how_a_formula_was_fitted_and_checked(result_set_of):
    recalled = text_of(result_set_of({"formula": (1.1, {"mark": "R", **EQUATION})}))
    assert "not checked against the original" in recalled and "may have calibrated" in recalled
    own = text_of(result_set_of({"formula": (1.1, {"mark": "V", "calibration": "Nothing was fitted.", **EQUATION})}))
    assert "Nothing was fitted." in own and "calibrated" not in own and "recalled" not in own


def test_the_terminal_marks_a_model_that_is_clearly_better_than_the_leader(result_set_of, specimens):
    result_set = result_set_of({"biased": 1.3, "close": np.where(specimens.ids % 2, 1.05, 0.95)})
    table = summarise(result_set, ["r"])
    assert "biased=" in table and "close<" in table and "< Clearly better than the leader" in table
    assert "<" not in summarise(result_set, ["mape"])

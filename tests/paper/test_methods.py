from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.commands.report.paper import tables
from frpbench.commands.report.paper.comparison import ChosenModels, verdict
from frpbench.commands.report.paper.methods import methods
from frpbench.core.errata import Erratum
from frpbench.scoring.own_protocol import with_own_tests
from frpbench.views.document.elements import plain_text
from frpbench.views.document.references import Bibliography
from frpbench.views.figures.report import DatasetReport
from frpbench.views.figures.style import PRINT

PUBLISHED = {"kind": "equation", "citation": "Someone 2001"}
CODE = {"code": (1.2, PUBLISHED)}
# Each study is 10% or 30% off, so the MAPE is that of the code.
UNEVEN = np.repeat([1.1, 1.3] * 5, 6)


def view_of(result_set):
    return DatasetReport([result_set], published=False, style=PRINT).headline


def written(result_set, chosen=None):
    view = view_of(result_set)
    paragraph = methods(view, result_set, Bibliography())
    return plain_text(paragraph), plain_text(verdict(ChosenModels(view, chosen), Bibliography()))


@pytest.mark.parametrize(
    ("ratio", "outcome", "gap"),
    [
        (1.05, " beat ", "-15.00"),
        (1.5, " was less accurate than ", "30.00"),
        (UNEVEN + 0.001, " was tied with ", "0.10"),
    ],
)
def test_the_sentence_follows_the_paired_difference(result_set_of, ratio, outcome, gap):
    _, sentence = written(result_set_of({"mine": (ratio, {}), **CODE}))
    assert outcome in sentence and f"difference of {gap} percentage points" in sentence
    assert "chosen on" not in sentence and "optimistic" not in sentence


def test_a_model_that_the_user_did_not_choose_is_owned_as_chosen_afterwards(result_set_of):
    result_set = result_set_of({"good": (1.05, {"kind": "self-reported"}), "poor": (1.5, {}), **CODE})
    paragraph, sentence = written(result_set)
    assert "good (MAPE 5.00%; self-reported; chosen on these same tests" in sentence
    assert "The predictions of good were made elsewhere" in paragraph
    assert "poor (MAPE 50.00%) was less accurate" in written(result_set, "poor")[1]


def test_only_a_cited_equation_is_published(result_set_of):
    unpublished = {"guess": (1.01, {"kind": "equation"}), "plain": (1.02, {**PUBLISHED, "family": "baseline"})}
    assert "code  (MAPE 20.00%)" in written(result_set_of({"mine": (1.1, {}), **unpublished, **CODE}))[1]
    assert "no published model was ranked" in written(result_set_of({"mine": (1.1, {}), **unpublished}))[1]
    assert written(result_set_of(CODE))[1].startswith("No fitted or self-reported model was ranked")


@pytest.mark.parametrize(
    ("protocol", "words"),
    [
        ("grouped", "No group had tests on both sides"),
        ("random", "Tests of 10 studies lay"),
        ("holdout", "30 for training"),
    ],
)
def test_the_paragraph_follows_the_protocol(result_set_of, protocol, words):
    paragraph, sentence = written(result_set_of({"mine": (1.1, {}), **CODE}, protocol))
    assert words in paragraph and "60 tests" in paragraph
    assert ("optimistic" in sentence) == (protocol != "grouped")


def test_a_recalled_formula_is_called_so_beside_each_of_its_numbers(result_set_of):
    recalled = {**PUBLISHED, "family": "guide", "mark": "R"}
    result_set = result_set_of({"mine": (1.1, {}), "code": (1.2, recalled), "seen": (1.3, {**PUBLISHED, "mark": "P"})})
    paragraph, sentence = written(result_set)
    assert "The formula of code was written from recall" in paragraph
    assert "(MAPE 20.00%; formula recalled, not checked against the standard)" in sentence
    view = view_of(result_set)
    lines = tables.formulas(view, {}, Bibliography()).table.frame.rows()
    assert ("code", "This formula is recalled, not checked against the standard.") in lines
    metrics = tables.metrics(view, result_set.metrics_named(["mape"])).table
    assert metrics.frame["Model"].to_list() == ["mine", "code (recalled)", "seen"]
    assert any(note.startswith("(recalled) The formula") for note in metrics.notes)
    assert ("seen", "This formula is taken from a survey, not the original.") in lines


def with_card(result_set, **entries):
    return replace(
        result_set, specimens=replace(result_set.specimens, card=replace(result_set.specimens.card, **entries))
    )


def test_errata_are_mentioned_only_where_there_are_some(result_set_of):
    result_set = result_set_of(CODE)
    corrected = with_card(result_set, version="2", errata=[Erratum("1", "span", "2", "A second source.")])
    assert "version 2 of the dataset" in written(corrected)[0]
    assert "errata" not in written(result_set)[0]


def test_the_leader_without_the_doubtful_tests_has_its_name_in_papers(result_set_of):
    ratio = np.where(np.arange(60) < 12, 3, 1.05)
    result_set = result_set_of({"a-1": (ratio, {"title": "Abel (2001)"}), "a": (1.2, {"title": "Able"})})
    result_set = with_card(result_set, doubtful="1-12")
    view = view_of(result_set)
    assert view.other_leader.endswith("Abel (2001) leads, with a MAPE of 5.0%, and Able has 20.0%.")
    assert view.other_leader in tables.metrics(view, result_set.metrics_named(["mape"])).table.notes


def test_tests_that_were_skipped_are_named(tmp_path):
    lines = [f"s{n % 6},200,300,3,{30 + n},0.01,50,{40 + n}" for n in range(24)]
    lines[2], lines[9] = lines[2].replace(",300,", ",n/a?,"), lines[9].replace(",200,", ",wide,")
    file = tmp_path / "beams.csv"
    file.write_text("\n".join(["study,b,d,a_d,fc,rho,Ef,V", *lines]))
    run = frpbench.run(
        file, models="jsce-1997", problem="beam-shear", skip_bad_rows=True, folds=3, protocol="grouped", jobs=1
    )
    paragraph, _ = written(run.contests[0])
    assert "Another 2 tests were left out" in paragraph and "of d and b (rows 4, 11 of the file)" in paragraph


def test_a_ratio_that_learners_learnt_is_stated():
    run = frpbench.run("gfrp-cylinders", models="ridge", target="Ks", protocol="grouped", repeats=1, trials=1, jobs=1)
    assert "fitted to the ratio Ks = fcc/fco" in written(run.contests[0])[0]


def test_own_tests_are_described(result_set_of):
    paragraph, sentence = written(with_own_tests(result_set_of({"mine": (UNEVEN, {}), **CODE}), 2))
    assert "reveals 2 tests" in paragraph and "40 of the 60 tests" in paragraph
    assert sentence.startswith("After the update") and "optimistic" not in sentence


def test_a_file_with_no_studies_or_too_few_claims_nothing_of_them(result_set_of, rows):
    entries = {"mine": (1.1, {}), **CODE}
    paragraph, sentence = written(result_set_of(entries, "random", rows.drop("study")))
    assert "No studies were named" in paragraph and "optimistic" in sentence
    few = rows.with_columns(study=pl.Series(np.repeat(list("abcde"), 12)))
    paragraph, sentence = written(result_set_of(entries, table=few))
    assert "could not be tested" in sentence and "bootstrap" not in paragraph


@pytest.mark.parametrize(
    "keywords",
    [
        {"chosen": "mine"},
        {"paper": True, "chosen": "mien"},
        {"paper": True, "metrics": "mapee"},
        {"paper": True, "sweep": {"neurons": [1, 2]}},
        {"paper": True, "sweep": {"mine.neurons": [1]}},
        {"paper": True, "sweep": {"mine.neurons": [1, 2]}},
    ],
)
def test_a_bad_request_writes_nothing(result_set_of, tmp_path, keywords):
    with pytest.raises(frpbench.InputError):
        frpbench.report(frpbench.Run([result_set_of({"mine": (1.1, {})})]), tmp_path / "out", **keywords)
    assert not (tmp_path / "out").exists()

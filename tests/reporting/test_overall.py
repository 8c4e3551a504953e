"""The overall score: a learner's MAPE over best-equation's, as a geometric mean over datasets."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.commands.leaderboard.pages import leaderboard_pages
from frpbench.scoring.overall import counted_datasets

REFERENCE = "best-equation"
CARDS = Path(__file__).parents[2] / "datasets/frpbench_datasets"


@pytest.fixture
def dataset(result_set_of, specimens):
    def make(name, entries, protocol="grouped", **card):
        return result_set_of(entries, protocol, replace(specimens, card=replace(specimens.card, name=name, **card)))

    return make


def score_of(result_sets, model="net", part="exam"):
    return frpbench.overall_scores(result_sets).filter(model=model, part=part).row(0, named=True)


def test_it_is_the_geometric_mean_of_the_ratios_for_each_part_apart(dataset, tmp_path):
    """Exam: the root of 10/20 times 9/8 is 0.75. Development: 30/20."""
    result_sets = [
        dataset("one", {"net": 1.1, REFERENCE: 0.8}, part="exam"),
        dataset("two", {"net": 0.91, REFERENCE: 1.08}, part="exam"),
        dataset("seen", {"net": 1.3, REFERENCE: 1.2}, part="development"),
        dataset("seen", {"net": 1.0, REFERENCE: 1.2}, "random", part="development"),
    ]
    assert score_of(result_sets)["score"] == pytest.approx(0.75, abs=1e-4)
    assert score_of(result_sets, part="development")["score"] == pytest.approx(1.5, abs=1e-4)
    assert score_of(result_sets, REFERENCE)["score"] == 1
    pages = leaderboard_pages(result_sets)
    assert "| net | 1.500 | 1.500 to 1.500 | 0.750 | 0.750 to 0.750 |" in pages["README.md"]
    assert pl.read_csv(pages["overall.csv"].encode()).filter(model="net")["score"].to_list() == [1.5, 0.75]
    frpbench.report(frpbench.Run(result_sets), tmp_path)
    assert pl.read_csv(tmp_path / "pages/overall.csv")["Exam"].to_list() == pytest.approx([0.75], abs=1e-4)


def test_its_interval_redraws_whole_studies_in_pairs_and_each_dataset_apart(dataset, specimens):
    generator = np.random.default_rng(3)
    study = np.unique(specimens.groups, return_inverse=True)[1]
    theirs = generator.uniform(0.05, 0.5, 10)
    ours = theirs * generator.uniform(0.4, 1.2, 10)
    entries = {"net": 1 + ours[study], REFERENCE: 1 - theirs[study]}
    found = score_of([dataset(name, entries, part="exam") for name in ("one", "two")])

    picks, sizes = generator.integers(10, size=(2, 50_000, 10)), np.bincount(study)
    ratios = (ours * sizes)[picks].sum(axis=2) / (theirs * sizes)[picks].sum(axis=2)
    expected = np.percentile(np.sqrt(ratios[0] * ratios[1]), [2.5, 97.5])
    assert [found["low"], found["high"]] == pytest.approx(expected, abs=0.012)


def test_it_does_not_depend_on_the_rivals(dataset, specimens):
    entries = {"net": np.random.default_rng(4).lognormal(0, 0.2, len(specimens)), REFERENCE: 1.2}
    rivals = {"a": 1.01, "formula": (1.0, {"kind": "equation"}), "picker": (1.0, {"family": "selection"})}
    alone, among = (score_of([dataset("one", own, part="exam")]) for own in (entries, rivals | entries))
    assert alone == among and alone["low"] < alone["score"] < alone["high"]


def test_a_learner_that_misses_a_dataset_has_no_score(dataset):
    failed = (np.nan, {"status": "failed", "reason": "raised"})
    result_sets = [
        dataset("one", {"net": 1.01, "fragile": 1.01, REFERENCE: 1.2}, part="exam"),
        dataset("two", {"fragile": failed, REFERENCE: 1.2}, part="exam"),
    ]
    found = [score_of(result_sets, model) for model in ("net", "fragile")]
    assert [(row["score"], row["note"]) for row in found] == [(None, "no entry on two"), (None, "failed on two")]


def test_no_test_counts_twice_by_the_installed_cards(result_set_of, specimens):
    result_set = result_set_of({REFERENCE: 1.2})
    cards = [frpbench.Card.from_file(path) for path in CARDS.glob("*/card.toml")]
    parts = counted_datasets(replace(result_set, specimens=replace(specimens, card=card)) for card in cards)
    counted = {own.specimens.name for part in parts.values() for own in part}
    assert counted == {card.name for card in cards if card.official} - {"frp-rc-columns-concentric"}


def test_cards_of_the_first_format_share_tests_by_their_file(result_set_of, specimens):
    """They have no `based_on`. An earlier version that stands in for its dataset counts as that dataset."""
    cards = {"all": {"sha256": "0"}, "a-part": {"sha256": "0"}, "old": {"earlier_version_of": "old", "based_on": "old"}}
    result_sets = []
    for name, keys in cards.items():
        tests = specimens.take(specimens.ids > (20 if name == "a-part" else 0))
        result_sets.append(result_set_of({REFERENCE: 1.2}, tests=replace(tests, card=frpbench.Card(name, **keys))))
    assert [own.specimens.name for own in counted_datasets(result_sets)["other"]] == ["all", "old"]

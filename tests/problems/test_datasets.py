"""Every built-in dataset, through the catalogue, and then what is particular to a few."""

import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.io import savemat

import frpbench
import frpbench_datasets
from frpbench.data.protocol import joining_repeats, make_folds
from frpbench_datasets.grouping import linked_groups, links_by
from frpbench_datasets.matlab import read_sheet

FOLDER = Path(frpbench_datasets.__file__).parent
NAMES = sorted(card.parent.name for card in FOLDER.glob("*/card.toml"))


@pytest.mark.parametrize("name", NAMES)
def test_each_card_is_complete(installed, name):
    card = installed.dataset(name).card
    assert card.official or card.based_on in installed.datasets
    unsaid = [key for key in ("title", "source", "credit", "grouping", "left_out", "part") if not getattr(card, key)]
    assert unsaid == []


@pytest.mark.parametrize("name", NAMES)
def test_sizes_groups_and_the_committed_folds(dataset, name):
    tests = dataset(name)
    assert (len(tests), len(set(tests.groups))) == (tests.card.tests, tests.card.groups)
    committed = pl.read_csv(FOLDER / name / "folds.csv", schema_overrides={"group": pl.String})
    assert committed.select("specimen", "group").equals(tests.frame.select("specimen", "group"))
    dealt = make_folds(tests, frpbench.Protocol()).assignment
    assert np.array_equal(committed.select("fold_1", "fold_2", "fold_3").to_numpy().T, dealt)
    assert tests.card.earlier_version_of or not joining_repeats(tests, frpbench.Protocol())
    assert tests.problem.reference.covers(tests.columns).all()


def test_the_cylinders_are_the_articles_table(reference, cylinders):
    printed = reference("gfrp_cylinders_114.csv")
    ours = cylinders.frame.select(
        "specimen", pl.col("group").str.slice(4).cast(int), "D", "t", "fco", pl.col("eps_h") * 100, "Ef", "fcc"
    )
    assert ours.to_numpy() == approx(printed.to_numpy())
    assert list(cylinders.estimated) == ["ffu"]
    assert "ffu" not in cylinders.learner_inputs


def test_the_bond_tests_repeat_their_inputs_and_have_one_large_group(dataset):
    tests = dataset("frp-sheet-bond-as-published")
    assert tests.frame.select(tests.learner_inputs).n_unique() == 807
    assert tests.frame["group"].value_counts()["count"].max() == 550


def test_bar_designations_agree_with_the_stated_ratios(dataset):
    columns = dataset("frp-rc-columns").columns
    assert columns["n_bars"] * np.pi * columns["d_bar"] ** 2 / 4 == approx(columns["Af"], rel=0.25)


@pytest.mark.parametrize(
    ("text", "bars"),
    [
        ("8 No. 5 ", (8, 15.875)),
        ("6 No.16", (6, 15.875)),
        ("6-12 mm", (6, 12)),
        ("2x8 No. 4", (16, 12.7)),
        ("1 No. 6 + 1 No. 8", (2, 25.4 / 8 * 50**0.5)),
    ],
)
def test_bar_designations(text, bars):
    bar_set = runpy.run_path(str(FOLDER / "frp-rc-columns" / "rows.py"))["bar_set"]
    assert bar_set(text) == approx(bars)


def test_groups_follow_chains_of_shared_keys():
    rows = pl.DataFrame({"x": [1, 2, 3, 3, 4], "y": [1, 2, 3, 1, 2]})
    groups = linked_groups(5, links_by(rows, ["x"], ["y"]))
    assert groups.to_list() == ["group-01", "group-02", "group-01", "group-01", "group-02"]


def test_a_matlab_sheet_is_read_by_position_and_numbered_by_row(tmp_path):
    numbers = np.array([[np.nan, np.nan]] * 3 + [[np.nan, 150.0], [np.nan, np.nan]])
    texts = np.array([["header", "header"]] * 3 + [[" U ", ""], ["", "n/a"]], dtype=object)
    savemat(tmp_path / "sheet.mat", {"TEST_DATABASE_NUM": numbers, "tmpTXT": texts})
    rows = read_sheet(tmp_path / "sheet.mat", numbers={"b": 2}, texts={"scheme": 1})
    assert rows.to_dicts() == [{"specimen": 4, "b": 150.0, "scheme": "U"}, {"specimen": 5, "b": None, "scheme": None}]

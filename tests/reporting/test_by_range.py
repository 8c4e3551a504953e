from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import frpbench
from frpbench.errors import InputError
from frpbench.scoring.by_range import bins_of, errors_by_range


@pytest.fixture(scope="module")
def result_set():
    return frpbench.run("gfrp-cylinders", models="lam-teng-2003,ridge", repeats=2).contests[0]


def test_a_range_is_scored_as_by_hand(result_set, cylinders):
    table = errors_by_range(result_set, "lam-teng-2003")
    assert set(table["input"]) == {"D", "t", "fco", "Ef", "eps_h"}
    invalid = next(result.invalid for result in result_set.results if result.model.name == "lam-teng-2003")
    for row in table.iter_rows(named=True):
        tests = pd.DataFrame(
            cylinders.frame.filter(pl.col(row["input"]).is_between(row["low"], row["high"])).to_dicts()
        )
        predicted = tests.fco + 3.3 * 2000 * tests.Ef * tests.t * tests.eps_h / tests.D
        assert (row["n"], row["studies"]) == (len(tests), tests.group.nunique())
        assert row["mape"] == pytest.approx(100 * (predicted / tests.fcc - 1).abs().mean())
        assert row["unconservative"] == pytest.approx((predicted > tests.fcc).mean())
        assert row["ratio_mean"] == pytest.approx((predicted / tests.fcc).mean())
        valid = ~tests.specimen.isin(invalid)
        if valid.sum() < min(len(tests), 20):
            assert row["fractile_5"] is None
            continue
        ratios = (tests.fcc / predicted)[valid]
        assert (ratios < row["fractile_5"] - 1e-9).mean() < 0.05 <= (ratios < row["fractile_5"] + 1e-9).mean()
    assert table["fractile_5"].count() > 10


def test_the_ranges_of_an_input_add_up_to_the_overall_score(result_set):
    overall = dict(result_set.scores().select("model", "mape").rows())
    pooled = errors_by_range(result_set).group_by("model", "input").agg((pl.col("mape") * pl.col("n")).sum() / 114)
    assert pooled.height == 10
    assert pooled["mape"].to_list() == pytest.approx([overall[model] for model in pooled["model"]])


def test_a_holdout_split_counts_its_testing_rows_only():
    result_set = frpbench.run("gfrp-cylinders", models="ridge", protocol="holdout").contests[0]
    assert errors_by_range(result_set).filter(input="t")["n"].sum() == 34


def test_an_unknown_model_is_refused(result_set):
    with pytest.raises(InputError, match="Did you mean ridge"):
        errors_by_range(result_set, "rige")


@given(st.lists(st.sampled_from([0, 0, 0, 1, 2, 3, 5, 8, 13, np.nan]), max_size=40))
def test_ranges_hold_each_test_once_and_never_part_equal_values(values):
    values = np.array([*values, 0.0, 1.0])
    ranges = list(bins_of(values))
    assert len(ranges) > 1
    assert (np.sum([members for *_, members in ranges], axis=0) == 1).all()
    ends = [(low, high) for _, low, high, _ in ranges if low is not None]
    assert all(one[1] < other[0] for one, other in pairwise(ends))

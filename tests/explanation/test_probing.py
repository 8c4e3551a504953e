import polars as pl
import pytest

from frpbench import Card, Column, Estimate, Problem
from frpbench.commands.explain.probing import changed, inputs_of
from frpbench.data.specimens import build
from frpbench.registry.discovery import discover


def test_an_exact_column_follows_a_change_that_reaches_it_through_an_estimate():
    columns = [Column("b", "width"), Column("h", "depth", required=False), Column("A", "area", required=False)]
    estimates = [Estimate("A", "b*h.", lambda b, h: b * h, exact=True), Estimate("h", "b.", lambda b: b)]
    problem = Problem("block", "A block", Column("P", "load"), columns, estimates=estimates)
    rows = pl.DataFrame({"b": [2.0, 2.0], "h": [None, 3.0], "A": [4.0, None], "P": [1.0, 2.0]})
    wider = changed(build(Card("blocks"), problem, rows), {"b": pl.Series([4.0, 4.0])})
    assert wider.columns["A"] == pytest.approx([4 * 4, 4 * 3])


def test_an_estimated_cell_is_estimated_again_and_not_taken_as_measured():
    columns = [Column("b", "width"), Column("h", "depth", required=False), Column("A", "area", required=False)]
    estimates = [Estimate("A", "b*h.", lambda b, h: b * h, exact=True), Estimate("A", "b^2.", lambda b: b**2)]
    problem = Problem("block", "A block", Column("P", "load"), columns, estimates=estimates)
    wider = changed(build(Card("blocks"), problem, pl.DataFrame({"b": [2.0], "P": [1.0]})), {"b": pl.Series([4.0])})
    assert (wider.columns["A"].item(), wider.estimated["A"].item()) == (16, True)


def test_a_side_that_follows_from_the_other_only_in_circles_stays_an_input(dataset):
    model = discover().model("el-gamal-2005", "slab-punching")
    assert {"c1", "c2"} <= set(inputs_of(model, dataset("frp-slab-punching")))

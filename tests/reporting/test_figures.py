import io
import re
import xml.etree.ElementTree as ElementTree

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from frpbench.commands.report.site.pages import site_files
from frpbench.commands.report.site.tables import points_table
from frpbench.registry.discovery import discover
from frpbench.scoring.ranking import interval
from frpbench.views.figures import all_models, gallery, one_model
from frpbench.views.figures.axes import Axis
from frpbench.views.figures.curves import sensitivity_curves
from frpbench.views.figures.files import figure_files
from frpbench.views.figures.report import DatasetReport
from frpbench.views.figures.style import PRINT, SCREEN
from frpbench.views.figures.view import PublicData, View


@pytest.fixture(scope="module")
def views(run):
    return [view for view in DatasetReport(run.contests, published=False).views if view.on is None]


@given(st.floats(-1e6, 1e6), st.floats(0, 1e6))
def test_an_axis_holds_its_values_in_a_readable_number_of_classes(low, span):
    low, span = round(low, 3), round(span, 3)
    axis = Axis.spanning("", np.array([low, low + span]))
    assert axis.edges[0] <= low + 1e-6 and axis.edges[-1] >= low + span - 1e-6
    assert (np.diff(axis.edges) > 0).all() and 2 <= len(axis.edges) <= 34


def test_the_taylor_distance_is_the_centred_rms_error(views, run, specimens, awkward):
    measured, repeats = specimens.target, run.contests[0].results[3].predictions
    r, spread = views[0].scored[awkward[3]]["r"], views[0].spread_ratio(awkward[3], "held-out")
    assert np.sqrt(1 + spread**2 - 2 * spread * r) == pytest.approx((repeats[0] - measured).std() / measured.std())


def test_the_log_normal_has_the_mean_and_cov_of_measured_over_predicted(views, run, specimens, awkward):
    ratios = specimens.target / run.contests[0].results[3].predictions[0]
    spread = np.sqrt(np.log1p(stats.variation(ratios, ddof=1) ** 2))
    fitted = stats.lognorm(spread, scale=ratios.mean() / np.exp(spread**2 / 2))
    assert (fitted.mean(), fitted.std()) == pytest.approx((ratios.mean(), ratios.std(ddof=1)))
    columns = one_model.ratio_distribution(views[0], awkward[3]).spec["layer"][1]["data"].columns
    for curve, expected in (("Log-normal", fitted.cdf), ("Tests", stats.ecdf(ratios).cdf.evaluate)):
        own = columns["curve"] == curve
        assert columns["share"][own] == pytest.approx(expected(columns["ratio"][own]), abs=6e-4)


def test_paired_differences_agree_with_the_ranking(views, run, awkward):
    view, draws = views[0], run.contests[0].mape_draws()
    pairs = {(row["first"], row["second"]): row for row in view.differences.to_dicts()}
    row = pairs[awkward[2], awkward[1]]
    assert (row["low"], row["high"]) == pytest.approx(interval(draws[awkward[2]] - draws[awkward[1]]))
    assert row["difference"] == pytest.approx(view.scored[awkward[2]]["mape"] - view.scored[awkward[1]]["mape"])
    leader, *others = view.ranked
    assert [pairs[model, leader]["tied"] for model in others] == [view.scored[m]["tied_with_leader"] for m in others]


def test_the_band_and_the_ratio_reach_the_plot(run, specimens, awkward):
    view = View(PublicData(specimens), run.contests[0], on="Ks", band=10)
    points, lines = (
        layer["data"].columns for layer in one_model.parity_of_model(view, awkward[0]).spec["concat"][0]["layer"]
    )
    assert points["x"] == pytest.approx(specimens.target / specimens.columns["fco"])
    assert sorted(set((lines["y"] / lines["x"]).round(9))) == [0.9, 1, 1.1]
    assert "clamp" not in str(
        one_model.parity_of_model(view, awkward[0]).spec
    )  # it would bend the upper line onto the exact one


@pytest.mark.filterwarnings("ignore:overflow")
def test_counts_in_cells_lose_no_test(run, specimens):
    view = View(PublicData(specimens, min_cell_size=5), run.contests[0])
    for model in ("wild", "constant"):
        panel = one_model.parity_of_model(view, model).spec["concat"][0]
        assert panel["layer"][0]["data"].columns["tests"].sum() == len(specimens)
        assert "beyond the axis" in panel["title"]["subtitle"][1]


def test_holdout_has_a_panel_and_points_for_each_split(views, run, awkward):
    view = views[2]
    panels = one_model.parity_of_model(view, awkward[0]).spec["concat"]
    assert [panel["title"]["text"].split(", ")[-1] for panel in panels] == ["training", "testing"]
    assert [np.isfinite(panel["layer"][0]["data"].columns["y"]).sum() for panel in panels] == [45, 19]
    training, testing = (dict(run.contests[2].scores(part=p).select("model", "points").rows()) for p in view.splits)
    summed = dict(points_table(view).table.frame.select("Model", "Sum").rows())
    assert summed == {model: training[model] + testing[model] for model in view.ranked}
    assert len(all_models.rank_grid(view).spec["hconcat"]) == 3


@pytest.mark.filterwarnings("ignore:overflow", "ignore:invalid")
def test_every_figure_draws_and_names_stay_text(views, awkward):
    view = views[0]
    figures = [*gallery.of_tests(view.tests), *gallery.of_all_models(view), *gallery.of_model(view, awkward[0])]
    assert {figure.name for figure in figures} == set(gallery.NAMES)
    for figure in figures:
        drawing = ElementTree.parse(io.BytesIO(figure_files(figure.spec, "f", ["svg"])["f.svg"])).getroot()
        assert float(drawing.get("height")) > 100, figure.name
        assert not [element for element in drawing.iter() if element.tag.endswith("script")]
        assert figure.name != "taylor" or "* Rests on an estimated input." in drawing.itertext()
        if figure.name in ("violins", "studies"):
            assert all(name in "".join(drawing.itertext()) for name in awkward)


def test_print_changes_the_labels_and_no_point(result_set_of):
    result_set = result_set_of({"a-1": (1.1, {"title": "Abel (2001)"})})
    views = (DatasetReport([result_set], published=False, style=style).headline for style in (SCREEN, PRINT))
    screen, printed = (one_model.parity_of_model(view, "a-1").spec["concat"][0] for view in views)
    assert (screen["title"]["text"], printed["title"]["text"]) == ("a-1", ["Abel (2001)"])
    for panel in (screen, printed):
        points = panel["layer"][0]["data"].columns
        assert points["x"] == pytest.approx(result_set.specimens.target)
        assert points["y"] == pytest.approx(1.1 * result_set.specimens.target, abs=1e-3)


@pytest.mark.parametrize("style", [SCREEN, PRINT])
def test_a_curve_is_thin_outside_the_tests_and_has_no_gap(specimens, style):
    outside = [True, False, False, False, True]
    line = {"input": "t", "value": range(5), "prediction": [10.0, 11, 12, 13, 14], "outside_tests": outside}
    points = pl.DataFrame({"model": "a", **line})
    (chart,) = sensitivity_curves([("", points)], specimens.problem, {"a": "Abel"}, style)
    drawn = chart["concat"][0]["layer"][0]["data"].columns
    assert drawn["bold"] == pytest.approx([np.nan, 11, 12, 13, np.nan], nan_ok=True)
    assert drawn["thin"] == pytest.approx([10, 11, np.nan, 13, 14], nan_ok=True)
    assert set(drawn["model"]) == {"Abel"}


def test_a_ranking_shows_settings_under_a_name_and_nothing_else(result_set_of):
    entries = {"tuned": (1.1, {"settings": {"k": 3}}), "other": (1.2, {"status": "partial", "reason": "set to fail"})}
    page = site_files([DatasetReport([result_set_of(entries)], published=False)], discover())[
        "pages/invented/scores.html"
    ]
    assert set(re.findall(r"<small>(.*?)</small>", page.decode())) == {"set to k=3"}

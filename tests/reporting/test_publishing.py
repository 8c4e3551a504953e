"""A published site or leaderboard shows no single test of a dataset that has no licence."""

import io
import re
import zipfile
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import frpbench
from frpbench.commands.leaderboard.pages import leaderboard_pages
from frpbench.commands.report.site.pages import site_files
from frpbench.registry.discovery import discover
from frpbench.views.figures import gallery, one_model
from frpbench.views.figures import report as report_module
from frpbench.views.figures.axes import Axis
from frpbench.views.figures.disclosure import PerTest, public_bins
from frpbench.views.figures.figure import standalone
from frpbench.views.figures.report import DatasetReport

# What is planted, by the route along which it would get out.
PLANTED = {
    "the largest input": "987.61",
    "the largest target": "765.43",
    "the smallest input": "11.987",
    "an ordinary test": "43.217",
    "a prediction": "841.97",
    "a study of one test, which weighs most": "Zebedee",
    "a category of one test": "AFRP",
    "the condition": "876.54",
    "the card's doubts": "Quillon",
    "what the card left out": "Xanthe",
    "an error message": "Wyvern",
    "a model's account of its fit": "Vortigern",
}


@pytest.fixture(scope="module")
def planted(tmp_path_factory, result_set_of):
    generator, count = np.random.default_rng(5), 61
    rows = pl.DataFrame(
        {
            "study": ["Zebedee", *np.repeat(list("abcdef"), 10)],
            "D": [987.61, *generator.integers(100, 300, count - 1).astype(float)],
            "fco": [50.0, 11.987, 43.217, *generator.integers(30, 60, count - 3).astype(float)],
            "Ef": generator.integers(20, 90, count).astype(float),
            "t": generator.integers(1, 9, count).astype(float),
            "fibre": ["AFRP", *["GFRP", "CFRP"] * 30],
            "fcc": [765.43, *generator.integers(70, 140, count - 1).astype(float)],
        }
    ).with_columns(eps_h=0.01)
    card = frpbench.Card("planted", "confined-circular", doubts=["Quillon looks odd"], left_out="Xanthe's test")
    tests = frpbench.load(frpbench.Dataset(card, tmp_path_factory.mktemp("planted"), lambda path: rows))
    card = replace(tests.card, read=replace(tests.card.read, where="fcc != 876.54"))
    problem = replace(tests.problem, inputs=["D", "t", "fco", "Ef", "fibre"])
    tests = replace(tests, card=card, problem=problem)
    fits = [{"repeat": 1, "fold": 1, "seconds": 0.1, "params": {}, "details": {"nearest": "Vortigern"}}]
    entries = {
        "steady": (1.1, {"fits": fits}),
        "noisy": generator.lognormal(0, 0.2, count),
        "broken": (np.nan, {"status": "failed", "reason": "ValueError: Wyvern"}),
    }
    return frpbench.Run([result_set_of(entries, tests=tests)])


def contents(site):
    """All that a site holds but the scripts of every site. A PNG or PDF figure is drawn from the SVG."""
    files = [(path.name, path.read_bytes()) for path in site.rglob("*.*") if path.parent.name != "assets"]
    texts = []
    for name, content in files:
        if name.endswith(".xlsx"):
            book = zipfile.ZipFile(io.BytesIO(content))
            content = b"\n".join(map(book.read, book.namelist()))
        texts += [name, content.decode()]
    return "\n".join(texts)


def found_in(text):
    return {route for route, value in PLANTED.items() if re.search(rf"(?<![\d.]){re.escape(value)}\d?(?!\d)", text)}


def everything_published(run, folder):
    frpbench.report(run, folder, publish=True, figures="all", models="steady", formats="svg")
    assert len(list(folder.rglob("*.svg"))) > 10
    return contents(folder) + "\n".join(leaderboard_pages(run.contests).values())


def test_nothing_planted_is_published(planted, tmp_path):
    assert found_in(everything_published(planted, tmp_path)) == set()


def test_everything_planted_is_found_when_the_rule_is_off(planted, tmp_path, monkeypatch):
    monkeypatch.setattr(report_module, "min_cell_size_of", lambda card, published: 1)
    assert found_in(everything_published(planted, tmp_path)) == set(PLANTED)


def reachable(thing, seen):
    """The text of all that can be had from an object without naming a private attribute."""
    if id(thing) in seen or callable(thing) or isinstance(thing, frpbench.Problem):  # a problem lists every category
        return
    seen[id(thing)] = thing
    if isinstance(thing, pl.DataFrame):
        yield thing.write_json()
    elif isinstance(thing, np.ndarray):
        yield str(thing.tolist())
    elif isinstance(thing, Mapping | list | tuple):
        for item in thing.items() if isinstance(thing, Mapping) else thing:
            yield from reachable(item, seen)
    elif type(thing).__module__.startswith("frpbench."):
        for name in dir(thing):
            if not name.startswith("_"):
                yield from reachable(getattr(thing, name), seen)
    else:
        yield str(thing)


def test_a_new_view_is_handed_nothing_that_it_could_give_away(planted):
    def handed(published):
        return found_in("\n".join(reachable(DatasetReport(planted.contests, published), {})))

    assert handed(published=False) >= {"the condition", "an error message"}
    assert handed(published=True) == set()


def layers(spec):
    if isinstance(spec, dict):
        if "mark" in spec:
            yield spec
        for part in spec.values():
            yield from layers(part)
    elif isinstance(spec, list):
        for part in spec:
            yield from layers(part)


def test_no_mark_stands_for_a_few_tests_and_no_axis_reaches_the_extreme_one(planted):
    shown = DatasetReport(planted.contests, published=True)
    figures = [*gallery.of_tests(shown.tests), *gallery.of_model(shown.headline, "noisy")]
    counted = set()
    for figure in figures:
        for layer in layers(standalone(figure.spec)):
            rows = layer["data"]["values"]
            if rows and "tests" in rows[0]:
                counts = [row["tests"] for row in rows]
                assert sum(counts) == 61 and not [count for count in counts if 0 < count < 5], figure.name
                counted.add(figure.name)
            for channel in ("x", "y"):
                assert max(layer["encoding"].get(channel, {}).get("scale", {}).get("domain", [0])) <= 320, figure.name
    assert counted == {"distributions", "matrix", "predicted", "residuals"}
    curve = one_model.ratio_distribution(shown.headline, "noisy").spec["layer"][1]["data"].columns
    steps = np.diff(np.r_[0, curve["share"][curve["curve"] == "Tests"], 1]) * 61
    assert len(steps) > 5 and not [step for step in steps if 0.1 < step < 4.9]


def test_a_small_study_cannot_be_found_by_subtraction(planted):
    tests = DatasetReport(planted.contests, published=True).tests
    assert [study.count for study in tests.studies.groups(60, "rest").values()] == [10] * 5 + [11]


def test_a_range_leaves_out_four_tests_at_each_end():
    values = PerTest(np.r_[-500, 1:20, 500].astype(float), min_cell_size=5)
    assert values.span(Axis("", np.arange(-1000, 1000, 0.5))) == [4, 16.5]
    assert PerTest(np.arange(9.0), min_cell_size=5).span(Axis("", np.arange(10.0))) is None


def test_a_mean_and_sd_that_would_give_an_outlier_away_are_withheld():
    assert PerTest(np.r_[1:20, 777.0], min_cell_size=5).mean_and_sd() == (None, None)
    assert PerTest(np.r_[1:20, 777.0], min_cell_size=1).mean_and_sd()[0] == pytest.approx(48.35, abs=0.06)
    assert PerTest(np.arange(1.0, 20), min_cell_size=5).mean_and_sd() == (10, 5.63)


def test_stray_tests_do_not_flatten_a_full_class():
    cuts, counts = PerTest(np.repeat([0.5, 2.5, 7.5], [6, 2, 40]), min_cell_size=5).bins(np.arange(9.0))
    assert (cuts.tolist(), counts.tolist()) == ([0, 1, 7, 8], [6, 0, 42])


def test_errors_by_range_are_open_at_an_extreme_test(planted):
    ranges = DatasetReport(planted.contests, published=True).headline.by_range["steady"]
    assert ranges.filter(input="D")["range"][-1].endswith(" and above")
    assert ranges.filter(input="fco")["range"][0].startswith("under ")
    assert ranges.filter(input="fibre")["n"].to_list() == [30]
    assert ranges.filter(pl.col("n") < 20)["fractile_5"].count() == 0


@given(st.lists(st.floats(1, 1000), min_size=10, max_size=60))
def test_published_bins_never_overlap_and_say_what_they_hold(numbers):
    values = np.array(numbers)
    for text, _, _, rows in public_bins(values, PerTest(values, min_cell_size=5).axis(""), 5):
        ends = [float(word) for word in text.split() if word[0].isdigit()]
        if " " in text and np.ptp(np.sort(values)[4:-4]) > 1:  # five digits then tell the edges apart
            low = -np.inf if text.startswith("under") else ends[0]
            high = np.inf if text.endswith("above") else ends[-1]
            assert (rows == ((values >= low) & (values < high))).all(), text


def test_a_dozen_tests_give_no_fractile_and_trimmed_ranges_say_so(result_set_of, specimens):
    tests = specimens.take(np.isin(specimens.ids, np.arange(1, 60, 5)))
    report = DatasetReport([result_set_of({"a": np.linspace(0.8, 1.3, 12)}, tests=tests)], published=True)
    assert report.headline.scores()["fractile-5"].to_list() == [None]
    assert report.advice[0].tested.startswith("Most of the tests lie within: D ")
    assert b"tests cover" not in site_files([report], discover())["index.html"]


@given(st.lists(st.tuples(st.floats(0, 100), st.floats(0, 100)), min_size=5, max_size=80))
def test_cells_and_bars_hold_every_test_and_never_a_few(points):
    x, y = (PerTest(column, min_cell_size=5) for column in np.array(points).T)
    axis = Axis.linear("", 0, 100)
    for counts in ([count for *_, count in x.cells(axis, y, axis)], x.bins(axis.edges)[1].tolist()):
        assert sum(counts) == len(points) and not [count for count in counts if 0 < count < 5]


def test_results_saved_without_their_tests_are_published_by_default(published_site, local_site):
    assert "lone study" in contents(local_site)
    assert "lone study" not in contents(published_site)
    page = "pages/invented/models/one.html"
    assert "<b>25.0%</b>" in (local_site / page).read_text(encoding="utf-8")
    assert "It has no score under the grouped" in (published_site / page).read_text(encoding="utf-8")
    assert "The worst tests" in contents(local_site) and "The worst tests" not in contents(published_site)


def test_a_partial_model_has_no_score_on_a_split_where_it_predicts_a_few(result_set_of):
    testing = result_set_of({}, "holdout").folds.parts()["testing"]
    ratio = np.where(testing & (np.cumsum(testing) > 2), np.nan, 1.2)
    result_set = result_set_of({"a": (ratio, {"status": "partial"})}, "holdout")
    view = DatasetReport([result_set], published=True).headline
    assert [view.rows(part)["a"]["n"] for part in ("testing", "training", "all")] == [0, 45, 45]


def test_publishing_over_a_local_report_leaves_nothing_of_it(planted, tmp_path):
    frpbench.report(planted, tmp_path, figures="predicted", formats="svg")
    assert found_in(contents(tmp_path))
    (tmp_path / "CNAME").write_text("mine")
    frpbench.report(planted, tmp_path, publish=True)
    assert not found_in(contents(tmp_path)) and (tmp_path / "CNAME").read_text() == "mine"


def test_a_split_of_a_few_tests_is_not_published(invented, tmp_path):
    run = frpbench.run(invented, models="unconfined", protocol=frpbench.Protocol("holdout", test_size=0.03))
    with pytest.raises(frpbench.InputError, match="under 5 tests") as refusal:
        frpbench.report(run, tmp_path, publish=True)
    assert [choice.options for choice in refusal.value.choices] == [{"publish": False}]


def test_a_licence_lets_a_published_site_show_the_tests(planted, tmp_path):
    result_set = planted.contests[0]
    licensed = replace(result_set.specimens, card=replace(result_set.specimens.card, licence="CC0"))
    frpbench.report(frpbench.Run([replace(result_set, specimens=licensed)]), tmp_path, publish=True)
    assert "an ordinary test" in found_in(contents(tmp_path))

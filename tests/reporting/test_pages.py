"""What the first page and a model's page say."""

import html
import re
import zipfile
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.commands.leaderboard.pages import leaderboard_pages
from frpbench.commands.report.site import pages
from frpbench.engine.parallel import in_parallel
from frpbench.registry.discovery import discover
from frpbench.scoring.own_protocol import with_own_tests
from frpbench.views.figures import all_models
from frpbench.views.figures.report import DatasetReport


def words(page, start=""):
    text = page.read_text(encoding="utf-8").split("<main>")[1].split(start or "<main>")[-1]
    return " ".join(html.unescape(re.sub(r"<script.*?</script>|<[^>]+>", " ", text, flags=re.S)).split())


@pytest.fixture(scope="module")
def own_site(cylinders, tmp_path_factory):
    """Of a saved run on a file whose specimens are numbered from 101, and whose twentieth is misprinted."""
    folder = tmp_path_factory.mktemp("own")
    rows = cylinders.frame.select("D", "t", "fco", "Ef", "eps_h", "ffu", "fcc", study="group")
    rows = rows.insert_column(0, pl.Series("Specimen no.", range(101, 215)))
    rows[19, "fcc"] = rows["fcc"][19] * 0.55
    rows.write_csv(folder / "mine.csv")

    def linear(fco, fl_nominal, k=77.0):
        return fco + k * fl_nominal

    mine = frpbench.Equation("mine", linear, "confined-circular", free=["k"])
    options = {"problem": "confined-circular", "repeats": 1, "out": folder / "results"}
    frpbench.run(folder / "mine.csv", models=["lam-teng-2003", mine], **options)
    return frpbench.report(folder / "results", folder / "site").parent


def test_a_model_can_be_applied_from_its_page(own_site):
    page = own_site / "pages/mine/models/lam-teng-2003.html"
    assert "<h1>Lam and Teng (2003)</h1>" in page.read_text(encoding="utf-8")
    assert "pressure at hoop rupture (MPa)" in words(page)
    assert "That rests on the hoop strain in the jacket at rupture (εh), which only the test itself shows" in words(
        page
    )
    example = words(page).split("Worked example")[1].split("Family")[0]
    fco, *_, pressure, fcc = map(float, re.findall(r"= ([\d.]+) MPa", example))
    assert fcc == pytest.approx(fco + 3.3 * pressure, rel=1e-4)


def test_a_calibrated_equation_shows_its_fitted_constant(own_site):
    text = words(own_site / "pages/mine/models/mine.html").split("Family")[0]
    assert "pressure at coupon strength (MPa)" in text and "k = 77" not in text and "k=77" not in text
    assert 1 < float(re.search(r"k = ([\d.]+)", text)[1]) < 4


def test_the_worst_tests_go_by_the_files_own_label_and_row(own_site):
    text = words(own_site / "pages/mine/models/lam-teng-2003.html", '<table data-name="worst">')
    assert text.startswith("Label Row of the file Study") and " 120 21 " in text.split("Where it fails")[0]


def test_the_factors_are_those_of_the_reliability_command(own_site):
    options = {"problem": "confined-circular", "models": "lam-teng-2003"}
    (row,) = frpbench.reliability(own_site.parent / "mine.csv", **options).table.to_dicts()
    text = words(own_site / "pages/mine/models/lam-teng-2003.html", '<table data-name="factors">')
    assert f"All {row['n']} {row['bias']:.2f} {row['cov']:.2f}" in text
    assert f"{row['beta']:.2f} {row['phi_for_beta']:.2f} {row['phi_low']:.2f} to {row['phi_high']:.2f}" in text


def test_no_two_cards_share_a_title_and_the_page_says_how_to_cite(result_set_of, specimens, tmp_path):
    cards = [replace(specimens.card, name=name, title=title) for name, title in ("aX", "bX", "cY")]
    run = frpbench.Run([result_set_of({"m": 1.1}, tests=replace(specimens, card=card)) for card in cards])
    started = date.today()
    page = frpbench.report(run, tmp_path).read_text(encoding="utf-8")
    articles = re.findall(r"<article>.*?</article>", page, re.S)
    assert [re.search(r"<h2>(.*?)</h2>", article)[1] for article in articles] == ["a", "b", "Y"]
    assert all('class="drawing"' in article and "<b>10.0%</b>" in article for article in articles)
    assert any(f"Version {frpbench.__version__}, report of {day}" in page for day in (started, date.today()))
    citation = (Path(__file__).parents[2] / "CITATION.cff").read_text(encoding="utf-8")
    assert f"version: {frpbench.__version__}\n" in citation and re.search(r'title: "(.*)"', citation)[1] in page


def test_the_main_finding_is_of_the_median_learner(result_set_of):
    others = {"formula": (1.9, {"kind": "equation"}), "mean": (1.9, {"family": "baseline"})}
    grouped = result_set_of({"a": 1.1, "b": 1.3, "c": 1.8, **others})
    random = result_set_of({"a": 1.1, "b": 1.05, "c": 1.2, **others}, "random")
    figure = all_models.optimism_plot(
        {"both": DatasetReport([grouped, random], False).views, "one": DatasetReport([grouped], False).views}
    )
    columns = figure.spec["layer"][1]["data"].columns
    assert list(np.unique(columns["model"])) == ["both"] and list(columns["mape"]) == [30, 10]
    assert "3.0 times" in figure.caption


def test_own_tests_are_explained_wherever_they_count(tmp_path):
    grouped = frpbench.run(models="lam-teng-2003", repeats=1).contests[0]
    page = frpbench.report(frpbench.Run([with_own_tests(grouped, 3)]), tmp_path)
    assert "These errors need 3 tests of your own" in words(page)
    assert "Each held-out study reveals 3 tests" in words(tmp_path / "pages/gfrp-cylinders/scores.html")
    assert "## With 3 tests of your own" in leaderboard_pages([grouped])["gfrp-cylinders/README.md"]


def test_the_command_on_a_models_page_predicts(command, tmp_path):
    frpbench.report(frpbench.run(models="ridge", repeats=1, jobs=1), tmp_path)
    page = (tmp_path / "pages/gfrp-cylinders/models/ridge.html").read_text(encoding="utf-8")
    members = tmp_path / "members.csv"
    members.write_text("D,t,fco,Ef,eps_h\n150,1,35,70,0.015\n")
    program, *arguments = re.search(r'<pre id="command">(.*?)</pre>', page)[1].split()
    done = command(*(str(members) if word == "MEMBERS.xlsx" else word for word in arguments), "--format", "csv")
    (row,) = pl.read_csv(done.stdout.encode()).to_dicts()
    assert (program, row["model"]) == ("frpbench", "ridge") and row["prediction"] > 35


def test_a_csv_of_scores_says_which_way_up_its_ratios_are(result_set_of):
    page = leaderboard_pages([result_set_of({"a": 1.25})])["invented/scores.csv"]
    (row,) = pl.read_csv(page.encode()).to_dicts()
    assert (row["ratio-mean"], row["fractile-5"]) == (1.25, 0.8)
    assert row["ratios"] == "ratio-mean is of predicted/measured; fractile-5 is of measured/predicted"


def test_an_equation_offers_its_calculator(own_site):
    folder = own_site / "pages/mine/models"
    link = re.search(r'href="([^"]*)" download>Calculator', (folder / "lam-teng-2003.html").read_text(encoding="utf-8"))
    assert link[1].endswith("/confined-circular/lam-teng-2003.xlsx") and zipfile.is_zipfile(folder / link[1])
    assert "Calculator" not in words(folder / "mine.html")


@pytest.mark.slow
def test_workers_draw_the_same_site(result_set_of, cylinders, monkeypatch):
    other = replace(cylinders.problem, name="other")
    tests = replace(cylinders, problem=other, card=replace(cylinders.card, name="other"))
    real = frpbench.run(cylinders, models="aci-440-2r-17", repeats=1, jobs=1).contests
    result_sets = [*real, result_set_of({"a": 1.1, "b": 1.3}, tests=tests)]

    def drawn(workers):
        reports = [DatasetReport([own], published=True) for own in result_sets]
        with in_parallel(workers) as start:
            return pages.site_files(reports, discover(), start)

    alone = drawn(0)
    monkeypatch.setattr("frpbench.engine.parallel.cpu_count", lambda: 2)
    monkeypatch.setattr(pages._Pages, "dataset_pages", None)  # only a worker has it
    in_workers = drawn(2)
    assert in_workers.keys() == alone.keys() >= {"pages/calculators/confined-circular/aci-440-2r-17.xlsx"}
    assert [name for name in alone if alone[name] != in_workers[name]] == []

"""One model on one set of tests has one error, in every output. It is worked out here from the predictions alone."""

import html
import json
import re
import runpy
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.commands.leaderboard.pages import leaderboard_pages
from frpbench.commands.report.paper import comparison, tables
from frpbench.views.document.references import Bibliography
from frpbench.views.figures.report import DatasetReport
from frpbench.views.figures.style import PRINT

pytestmark = pytest.mark.slow

OPTIONS = {"repeats": 1, "jobs": 1}
MEMBERS = {
    "Slender beams (a/d ≥ 2.5)": pl.col("a_d") >= 2.5,
    "Deep beams (a/d < 2.5)": pl.col("a_d") < 2.5,
    "Slender beams (a/d ≥ 2.5), without the 6 doubtful tests": (pl.col("a_d") >= 2.5) & (pl.col("specimen") > 6),
    "Deep beams (a/d < 2.5), without the 6 doubtful tests": (pl.col("a_d") < 2.5) & (pl.col("specimen") > 6),
}


@pytest.fixture(scope="module")
def beams(tmp_path_factory):
    """Twelve studies, each of three slender and three deep beams, with a bias of its own."""
    generator, count = np.random.default_rng(0), 72
    fc, d, a_d = generator.uniform(25, 55, count), generator.uniform(200, 500, count), np.tile([1.5, 3.5], count // 2)
    rho, Ef = generator.uniform(0.005, 0.02, count), generator.uniform(40, 140, count)
    scatter = np.repeat(generator.lognormal(0, 0.2, 12), 6) * generator.lognormal(0, 0.1, count)
    V = 0.17 * d * np.cbrt(fc * rho * Ef) / a_d * scatter
    rows = pl.DataFrame({"study": np.repeat(list("abcdefghijkl"), 6), "fc": fc, "d": d, "a_d": a_d, "V": V})
    rows = rows.with_columns(b=200, rho=rho, Ef=Ef)
    card = frpbench.Card("beams", "beam-shear", part="exam", doubtful="1-6")
    return frpbench.Dataset(card, tmp_path_factory.mktemp("beams"), lambda path: rows)


@pytest.fixture(scope="module")
def run(beams):
    models = frpbench.available("models", "beam-shear").filter(pl.col("family").is_in(["equation", "guide"]))
    return frpbench.run(beams, models=[*models["model"], "hybrid-ensemble"], **OPTIONS)


@pytest.fixture(scope="module")
def error(run):
    rows = run.predictions().join(run.contests[0].specimens.frame.select("specimen", "a_d"), on="specimen")
    mape = 100 * (pl.col("prediction") / pl.col("measured") - 1).abs().mean()
    return lambda model, members="": rows.filter(MEMBERS.get(members, True), model=model).select(mape).item()


@pytest.fixture(scope="module")
def site(run, tmp_path_factory):
    return frpbench.report(run, tmp_path_factory.mktemp("site")).parent


@pytest.fixture(scope="module")
def pages(run):
    return leaderboard_pages(run.contests)


@pytest.fixture(scope="module")
def advised(pages):
    rows = pl.read_csv(pages["advice.csv"].encode())
    assert set(rows["kind"]) == set(MEMBERS) and rows["cost_of_choosing"].max() > 0.5
    return rows.to_dicts()


def follow(site, link):
    """The page that a link of the first page opens, and the choices that it makes there."""
    path, _, choices = html.unescape(link).partition("#")
    return (site / path).read_text(encoding="utf-8"), dict(parse_qsl(choices))


def card_of(site, members):
    first_page = (site / "index.html").read_text(encoding="utf-8")
    return first_page.split(f"<h3>{html.escape(members)}</h3>")[1].split("<h3>")[0]


def test_on_the_leaderboard(advised, pages, error):
    for row in advised:
        model, own = row["model"], error(row["model"], row["kind"])
        assert row["mape"] == pytest.approx(own, abs=1e-4)
        members = row["kind"].replace("<", "&lt;")
        assert f"| {members} | {row['role']} | {model} | {own:.1f} |" in pages["README.md"]
        advice = pages["beams/README.md"].split(f"### {members}\n")[1].split("##")[0]
        assert f"{row['role']}: {model}. Its average error is {own:.1f}%" in advice
    for model, mape in pl.read_csv(pages["beams/scores.csv"].encode()).filter(status="ok")["model", "mape"].rows():
        assert mape == pytest.approx(error(model), abs=1e-4)


def test_on_a_card_and_wherever_its_link_leads(advised, site, error):
    scores = (site / "pages/beams/scores.html").read_text(encoding="utf-8")
    for row in advised:
        model, own = row["model"], error(row["model"], row["kind"])
        answer = next(line for line in card_of(site, row["kind"]).split('class="answer"') if f"/{model}.html" in line)
        assert f"<b>{own:.1f}%</b>" in answer
        page, chosen = follow(site, re.search(r'href="(.*?)"', answer)[1])
        verdict = re.search(rf'<p class="verdict"[^>]*data-kind="{chosen["kind"]}" hidden>(.*?)</p>', page, re.S)[1]
        assert f"<b>{own:.1f}%</b>" in verdict
        advice = scores.split(f"<h3>{html.escape(row['kind'])}</h3>")[1].split("<h3>")[0]
        assert f"{model}</a>.</b> Its average error is {own:.1f}%" in advice
        ranking = pl.read_csv(site / f"pages/beams/beams-grouped-{chosen['kind']}-ranking.csv")
        assert ranking.filter(Model=model)["MAPE (%)"].item() == pytest.approx(own)
        if row["cost_of_choosing"] >= 0.05:
            cost = f"{row['cost_of_choosing']:.1f}"
            assert f"Optimistic. Cost of choosing: +{cost} points" in answer
            assert all(f"add the cost of choosing, {cost} " in text for text in (verdict, advice))


def test_compare_has_the_same_errors_and_the_same_verdict_as_the_advice(site, error):
    compared = 0
    for members in MEMBERS:
        found = re.search(r'<p class="pair">(.*?\.) .*?<a href="(.*?)"', card_of(site, members))
        if not found:  # one model has both roles
            continue
        page, chosen = follow(site, found[2])
        pairs = json.loads(re.search(r'id="pairs">(.*?)</script>', page)[1])
        for outcome, *places, first, second, gap, _, _ in pairs["verdicts"]["grouped"][chosen["kind"]]:
            better, worse = (pairs["models"][place] for place in places)
            assert float(second) - float(first) == pytest.approx(float(gap))
            if {better, worse} == {chosen["first"], chosen["second"]}:
                assert [float(first), float(second)] == pytest.approx(
                    [error(better, members), error(worse, members)], abs=0.05
                )
                assert (
                    pairs["sentences"][outcome]
                    .replace("{better}", better)
                    .replace("{worse}", worse)
                    .startswith(found[1])
                )
                compared += 1
    assert compared >= 2


def test_in_the_readme(advised, run, pages, beams, error, tmp_path):
    run.save(tmp_path)
    (tmp_path / "advice.csv").write_text(pages["advice.csv"], encoding="utf-8")
    headline = runpy.run_path(str(Path(__file__).parents[2] / "docs/quote_board.py"))["headline"]
    headline.__globals__.update(LEADERBOARD=tmp_path, official=lambda: [beams.card])
    quoted = dict(zip(MEMBERS, headline().frame.to_dicts(), strict=True))
    for row in advised:
        cell = quoted[row["kind"]][row["role"].split(",")[0]]
        assert cell.startswith(f"{error(row['model'], row['kind']):.1f}% ")
        assert (f"+{row['cost_of_choosing']:.1f} for choosing" in cell) == (row["cost_of_choosing"] >= 0.05)


def test_in_the_terminal_and_the_paper(run, error):
    """The app shows these same scores and this same site."""
    own = error("hybrid-ensemble")
    assert f" {own:.2f} " in next(line for line in repr(run).splitlines() if "hybrid-ensemble" in line)
    view = DatasetReport(run.contests, published=False, style=PRINT).headline
    assert f"MAPE {own:.2f}%" in str(comparison.verdict(comparison.ChosenModels(view), Bibliography()))
    table = tables.metrics(view, run.contests[0].metrics_named(["mape"])).table
    printed = table.flat().select(r"^.*MAPE \(%\)$").to_series().drop_nulls().sort()
    scored = run.scores().filter(pl.col("n") > 0)["model"]
    assert printed.to_list() == pytest.approx(sorted(map(error, scored)))


def test_predict_advises_the_same_models(advised, beams):
    members = {"b": 200, "d": 300, "fc": 40, "rho": 0.01, "Ef": 60, "a_d": [3.5, 1.5]}
    table = frpbench.predict(members, dataset=beams, **OPTIONS).drop_nulls("advised")
    for specimen, kind in enumerate(list(MEMBERS)[:2], 1):
        expected = {row["model"] for row in advised if row["kind"] == kind}
        assert set(table.filter(specimen=specimen)["model"]) == expected

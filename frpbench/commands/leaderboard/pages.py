"""The leaderboard's Markdown pages and its table of every score. They are published, so they withhold tests."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from frpbench.engine.parallel import MOST_WORKERS, in_parallel
from frpbench.output.tables import Block, Table, decimals, render, span, to_csv
from frpbench.scoring.error_statistics import RATIO
from frpbench.scoring.metric_names import FRACTILE, MAPE, SAFETY
from frpbench.scoring.overall import overall_scores
from frpbench.scoring.result_set import ResultSet
from frpbench.views.figures.report import DatasetReport, overall_of
from frpbench.views.text.advice import COST_OF_CHOOSING, HINDSIGHT
from frpbench.views.text.rankings import by_dataset
from frpbench.views.text.score_table import INTERVAL

GENERATED = "<!-- Written by `frpbench leaderboard build`. An edit here fails `frpbench leaderboard verify`. -->"
MANY_DATASETS = 4  # the pages of fewer are written before a worker has started
ADVISED: dict[str, Any] = {
    **dict.fromkeys(("dataset", "advised_from", "part", "kind"), pl.String),
    "tests": pl.Int64,
    **dict.fromkeys(("role", "model"), pl.String),
    **dict.fromkeys((MAPE, "mape_low", "mape_high", FRACTILE, "cost_of_choosing"), pl.Float64),
    "ratios": pl.String,
}


def leaderboard_pages(result_sets: Sequence[ResultSet]) -> dict[str, str]:
    """Each file's text, by its path in the leaderboard's folder."""
    reports = {name: DatasetReport(own, published=True) for name, own in by_dataset(result_sets).items()}
    with in_parallel(MOST_WORKERS if len(reports) >= MANY_DATASETS else 0) as start:
        own_tests = {name: start(partial(_own_tests, report)) for name, report in reports.items()}
        return _pages(result_sets, reports, own_tests)


def _pages(
    result_sets: Sequence[ResultSet], reports: Mapping[str, DatasetReport], own_tests: Mapping[str, Callable[[], str]]
) -> dict[str, str]:
    front = [
        "# Leaderboard",
        "Every test is predicted with its whole study held out. The method is in [scoring](../docs/scoring.md), and "
        "the way to check these figures in [the leaderboard's manual](../docs/leaderboard.md).",
        f"An error is a model's mean absolute percentage error (MAPE) on the tests of its row. {COST_OF_CHOOSING} "
        "The most accurate model has the least sum of the two.",
        "A fractile holds no safety factor. Each dataset's page gives the range of use.",
    ]
    pages, advice = {}, []
    for name, report in reports.items():
        adviser = report.adviser(reports.values())
        pages[f"{name}/README.md"] = _dataset_page(report, adviser, own_tests[name])
        pages[f"{name}/scores.csv"] = to_csv(_scores(report))
        if not report.card.variant_of:
            advice.append(_advised(report, adviser))
            about = [report.card.title, report.part_meaning, report.before_advice(adviser)]
            front += [f"## {_link(name)}", _markdown(*about, _advice_table(advice[-1]))]
            if variants := [other for other in reports if reports[other].card.variant_of == name]:
                front.append(f"Variants: {', '.join(map(_link, variants))}.")
    if overall := overall_of(list(reports.values())):
        front += [f"## {overall.title}", _markdown(replace(overall, title=""))]
    pages["overall.csv"] = to_csv(_rounded(overall_scores(result_sets)))
    pages["advice.csv"] = to_csv(_rounded(pl.concat([pl.DataFrame(schema=ADVISED), *advice])))
    return {"README.md": _page(front), **pages}


def _advised(report: DatasetReport, adviser: DatasetReport) -> pl.DataFrame:
    rows = []
    for advice in adviser.advice:
        member = (report.card.name, adviser.card.name, report.card.part, advice.members.title, advice.tests)
        for model in advice.named:
            low, high = model.interval or (None, None)
            figures = model.mape, low, high, model.fractile, model.cost_of_choosing
            rows.append((*member, model.role, model.name, *figures, f"{FRACTILE} is of {RATIO}"))
    return pl.DataFrame(rows, schema=ADVISED, orient="row")


def _advice_table(advised: pl.DataFrame) -> Block:
    if advised.is_empty():
        return ""
    columns = {
        "Members": pl.col("kind").replace("", "All"),
        "Advice": pl.col("role"),
        "Model": pl.col("model"),
        "Error (%)": pl.col(MAPE),
        "95% interval": INTERVAL,
        "Cost of choosing": pl.col("cost_of_choosing"),
        SAFETY[FRACTILE]: pl.col(FRACTILE),
    }
    formats = {"Error (%)": decimals(1), "95% interval": span(decimals(1)), SAFETY[FRACTILE]: decimals(2)}
    return Table(advised.select(**columns), formats={**formats, "Cost of choosing": decimals(1)})


def _own_tests(report: DatasetReport) -> str:
    """This section takes most of a page's time."""
    table = report.own_tests
    return f"## {table.title}\n\n{_markdown(replace(table, title=''))}" if table else ""


def _dataset_page(report: DatasetReport, adviser: DatasetReport, own_tests: Callable[[], str]) -> str:
    card, headline = report.card, report.headline
    about = [card.title, report.part_meaning, f"What counts as a study: {card.grouping}", *headline.heading]
    parts = [f"# {card.name}", _markdown(*about), "## Advice"]
    parts.append(_markdown(report.before_advice(adviser)))
    for advice in adviser.advice:
        if advice.members.title:
            parts.append(f"### {_markdown(advice.members.title)}")
        parts.append(_markdown(*advice.paragraphs))
    parts += ["## Ranking", _markdown(HINDSIGHT, report.tests.heaviest_study(), headline.ranking())]
    parts.append(own_tests())
    for view in report.views:
        if view.on and view.protocol == headline.protocol:
            parts += [f"## Scored on {view.on}", _markdown(view.ranking())]
    return _page([*parts, "Every metric, under each protocol, is in [scores.csv](scores.csv)."])


def _scores(report: DatasetReport) -> pl.DataFrame:
    scores = pl.concat(view.scores() for view in report.views if view.on is None)
    # Without ranks and in a fixed order, so that a new entry adds a line and changes no other.
    return _rounded(scores.drop("rank", "points").sort("protocol", "model"))


def _rounded(scores: pl.DataFrame) -> pl.DataFrame:
    """So that the last bits of another processor's sums do not count as an edit."""
    return scores.with_columns(pl.col(pl.Float64).round(4) + 0.0)


def _link(name: str) -> str:
    return f"[{name}]({name}/README.md)"


def _markdown(*blocks: Block) -> str:
    return render([block for block in blocks if block], "md").rstrip()


def _page(parts: Sequence[str]) -> str:
    return "\n\n".join([GENERATED, *filter(None, parts)]) + "\n"

"""Scores as people read them: the ranked table, with its units, protocol and footnotes, and who leads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from frpbench.core.metric import Metric
from frpbench.core.model import is_recalled
from frpbench.core.problem import Problem
from frpbench.data.protocol import Folds
from frpbench.data.specimens import Specimens
from frpbench.errors import counted
from frpbench.output.tables import Format, Table, decimals, decimals_for, ends_of, render, span
from frpbench.output.terminal import width
from frpbench.scoring.metric_names import MAPE, RANK_BY, SHOWN, TWO_DECIMALS
from frpbench.scoring.ranking import MIN_BOOTSTRAP_GROUPS
from frpbench.scoring.result_set import ResultSet
from frpbench.views.text.marks import marks_of, settings_text, tie_with

INTERVAL = ends_of("mape_low", "mape_high")
TIE_SYMBOLS: dict[str | None, str] = {"leader": "=", "yes": "=", "lower MAPE": "<"}
WIDTH_FOR_INTERVALS = 110
PART_TITLES = {
    "testing": "Testing rows",
    "validation": "Validation rows (also held out)",
    "training": "Training rows (not held out)",
    "all": "All rows (not held out)",
}
KINDS = {"equation": ("Best equation", "MAPE"), "learner": ("Best learner", "MAPE ")}
LEADERS_NOTE = (
    "MAPE is in per cent. Each model is the ranked one with the least, picked with hindsight on these same tests, so "
    "its error on new tests is likely to be larger."
)


def shown_metrics(result_set: ResultSet, rank_by: Sequence[str], metrics: Sequence[str] = ()) -> list[Metric]:
    """Those asked for, or the usual seven, and any that ranks."""
    ranking = () if tuple(rank_by) == RANK_BY else rank_by
    return result_set.metrics_named([*(metrics or SHOWN), *ranking])


def label_of(metric: Metric) -> str:
    return metric.label or metric.name


def scored_unit(problem: Problem, on: str | None) -> str:
    """A ratio has none."""
    return problem.target.unit if on in (None, problem.target.name) else ""


def score_table(scores: pl.DataFrame, metrics: Sequence[Metric], unit: str = "") -> Table:
    """Rank, Model, each metric, Points and Note. `unit` is that of the quantity that is scored."""
    columns = {"Rank": scores["rank"], "Model": scores["model"]}
    formats = {"Rank": Format(), "Points": Format()}
    units = {}
    for metric in metrics:
        label = label_of(metric)
        columns[label] = scores[metric.name]
        formats[label] = _format(metric, scores[metric.name])
        units[label] = unit if metric.unit == "target" else metric.unit
    notes = ["; ".join(mark.in_full for mark in marks_of(row)) for row in scores.to_dicts()]
    columns |= {"Points": scores["points"], "Note": pl.Series(notes, dtype=pl.String)}
    return Table(pl.DataFrame(columns), formats=formats, units=units)


def _format(metric: Metric, values: pl.Series) -> Format:
    """As many decimals as tell models apart."""
    if metric.unit == "target":
        typical = np.median(values.drop_nulls().to_numpy()) if values.count() else 1
        return decimals(min(decimals_for(typical, 4), 8))
    return decimals(2 if metric.unit == "%" or metric.name in TWO_DECIMALS else 3)


def heading(tests: Specimens, folds: Folds, on: str | None = None) -> list[str]:
    """The tests, the protocol, and what the problem assumes if it assumes anything."""
    problem, target = tests.problem, tests.problem.target
    ratios = {ratio.name: f"{ratio.name} = {target.name}/{ratio.divisor}" for ratio in problem.ratios}
    scored = ratios.get(on or "", target.label)
    groups = f" in {counted(len(set(tests.groups)), 'group')}" if tests.has_studies else ""
    where = f" where {tests.card.read.where}" if tests.card.read.where else ""
    if not folds.allow_fits:
        meaning = "The tests are too few to split, so only equations with nothing to fit are ranked."
    elif folds.protocol.name == "grouped":
        meaning = "Each test is predicted with its whole study held out."
    elif folds.protocol.name == "own-tests":
        meaning = folds.own_tests_meaning()
    elif tests.has_studies:
        meaning = "Studies are split between training and testing, so fitted models' scores are optimistic."
    else:
        meaning = "There is no study column: rows of equal inputs stay together, but the scores are optimistic."
    lines = [
        f"{tests.name}: {len(tests)} tests{groups}{where}, scored on {scored}",
        f"Protocol: {folds.describe()}. {meaning}",
    ]
    if problem.assumptions:
        lines.append(f"Assumes: {' '.join(assumption.text for assumption in problem.assumptions)}")
    return lines


def summarise(
    result_set: ResultSet, rank_by: Sequence[str] = RANK_BY, on: str | None = None, metrics: Sequence[str] = ()
) -> str:
    """For a terminal."""
    shown = shown_metrics(result_set, rank_by, metrics)
    unit = scored_unit(result_set.specimens.problem, on)
    by_part = {part: result_set.scores(rank_by, on, part) for part in result_set.folds.parts()}
    tables = []
    for part, scores in by_part.items():
        table = _compact(scores.filter(pl.col("n") > 0), shown, unit)
        tables.append(replace(table, title=PART_TITLES.get(part, "")))
    notes = [
        other_leader(result_set, rank_by, on),
        *_footnotes(result_set, by_part[result_set.folds.ranked_part], rank_by),
    ]
    tables[-1] = replace(tables[-1], notes=list(filter(None, notes)))
    opening = "".join(render([line], "table") for line in heading(result_set.specimens, result_set.folds, on))
    return f"{opening}\n{render(tables, 'table')}".rstrip("\n")


def _compact(scores: pl.DataFrame, metrics: Sequence[Metric], unit: str) -> Table:
    """To fit 80 columns, symbols beside the names stand for the notes."""
    table = score_table(scores, metrics, unit)
    names = []
    rows = scores.to_dicts()
    for row in rows:
        symbols = "".join(sorted(mark.symbol for mark in marks_of(row)))
        names.append(row["model"] + symbols + TIE_SYMBOLS.get(tie_with(row, rows[0]), ""))
    frame = table.frame.with_columns(Model=pl.Series(names, dtype=pl.String)).drop("Note")
    frame = frame.rename({"Rank": "#", "Model": "model", "Points": "points"})
    if width() >= WIDTH_FOR_INTERVALS and scores["mape_low"].count():
        frame = frame.hstack(scores.select(INTERVAL.alias("MAPE, 95%")))
    formats = {**table.formats, "#": Format(), "points": Format(), "MAPE, 95%": span(decimals(1))}
    return Table(frame, formats=formats, units={**table.units, "MAPE, 95%": "interval"})


def _footnotes(result_set: ResultSet, scores: pl.DataFrame, rank_by: Sequence[str]) -> list[str]:
    labels = ", ".join(map(label_of, result_set.metrics_named(rank_by)))
    notes = [f"Points: rank analysis over {labels}; more is better."]
    if scores["tied_with_leader"].count():
        notes.append("= The leader, or tied with it: the 95% interval of their MAPE difference includes 0.")
        rows = scores.to_dicts()
        if any(tie_with(row, rows[0]) == "lower MAPE" for row in rows):
            notes.append("< Clearly better than the leader by MAPE, though it has fewer points.")
    elif scores["rank"].count():
        notes.append(f"No intervals or ties: they need at least {MIN_BOOTSTRAP_GROUPS} groups.")
    specimens = result_set.specimens
    for name in dict.fromkeys(name for names in scores["estimated"] for name in names):
        how = specimens.problem.estimate_note(name)
        rests = f"* Rests on {name}, estimated for {specimens.estimated[name].sum()} tests"
        notes.append(f"{rests}: {how}" if how else rests)
    if any(is_recalled(result.model) and result.has_predictions for result in result_set.results):
        notes.append("? Our formula is recalled, and not checked against the standard or paper.")
    if (scores["kind"] == "self-reported").any():
        notes.append("+ Self-reported: made elsewhere, so nothing shows that the folds were respected.")
    notes += [f"{result.model.name} is {settings_text(result)}." for result in result_set.results if result.settings]
    for column, words in (
        ("outside_validity", "Tests outside the validity range"),
        ("non_positive", "Predictions <= 0"),
    ):
        if counts := scores.filter(pl.col(column) > 0).select("model", column).rows():
            notes.append(f"{words}, scored all the same: {', '.join(f'{model} {n}' for model, n in counts)}.")
    unranked = scores.filter(pl.col("status") != "ok").group_by("status", "reason", maintain_order=True).agg("model")
    notes += [f"Not ranked, {status}: {', '.join(models)} ({reason})." for status, reason, models in unranked.rows()]
    return notes


def other_leader(
    result_set: ResultSet,
    rank_by: Sequence[str] = RANK_BY,
    on: str | None = None,
    names: Mapping[str, str] | None = None,
) -> str:
    """Empty unless the card names doubtful tests. `names` replaces the models' code names."""
    rest = result_set.without_doubtful
    if rest is None or sum(result.status == "ok" for result in result_set.results) < 2:
        return ""
    leader = result_set.scores(rank_by, on)["model"][0]
    scores = rest.scores(rank_by, on)
    mape = dict(scores.select("model", MAPE).rows())
    second = scores["model"][0]
    first_name, second_name = (names[model] if names else model for model in (leader, second))
    opening = f"Without the {_doubtful(result_set)} that the card names,"
    if second == leader:
        return f"{opening} {first_name} still leads, with a MAPE of {mape[leader]:.1f}%."
    return (
        f"{opening} {second_name} leads, with a MAPE of {mape[second]:.1f}%, and {first_name} has {mape[leader]:.1f}%."
    )


def _doubtful(result_set: ResultSet) -> str:
    return counted(int(result_set.specimens.doubtful.sum()), "doubtful test")


def leaders_table(result_sets: Sequence[ResultSet]) -> Table:
    named = []
    for result_set in result_sets:
        named.append((result_set.specimens.name, result_set))
        if result_set.without_doubtful:
            named.append((f"  less {_doubtful(result_set)}", result_set.without_doubtful))
    rows = []
    for name, result_set in named:
        ranked = result_set.scores().filter(pl.col("status") == "ok", pl.col("family") != "selection").sort(MAPE)
        row = {"Dataset": name}
        for kind, headers in KINDS.items():
            best = ranked.filter(kind=kind).select("model", MAPE).rows() or [("-", None)]
            row.update(zip(headers, best[0], strict=True))
        rows.append(row)
    formats = {error: decimals(1) for _, error in KINDS.values()}
    return Table(pl.DataFrame(rows), "The best on each dataset", notes=[LEADERS_NOTE], formats=formats)

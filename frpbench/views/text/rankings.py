"""The rankings of the leaderboard and the site: on one dataset, and of the learners across them all."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import polars as pl

from frpbench.core.settings import PROTOCOLS
from frpbench.errors import unknown
from frpbench.output.tables import Format, Table, decimals, ends_of, span
from frpbench.scoring.metric_names import MAPE, RANK_BY
from frpbench.scoring.overall import REFERENCE, counted_datasets, overall_scores
from frpbench.scoring.result_set import ResultSet
from frpbench.views.text.marks import settings_text, tie_with
from frpbench.views.text.score_table import INTERVAL, other_leader, score_table, scored_unit, shown_metrics

OVERALL = (
    f"The geometric mean, over the datasets, of a learner's MAPE over that of {REFERENCE}, with whole studies held "
    f"out. At 0.90 its error is typically 10% below that of {REFERENCE}, which chooses a published equation on the "
    "training tests."
)
OVERALL_NOTE = (
    "Intervals come from redrawing the studies of each dataset. Two scores can be compared only if they rest on the "
    "same datasets. Our learners were designed with the development datasets in view, so cite the exam score."
)


def by_dataset(result_sets: Iterable[ResultSet]) -> dict[str, list[ResultSet]]:
    found: dict[str, list[ResultSet]] = {}
    for result_set in result_sets:
        found.setdefault(result_set.specimens.name, []).append(result_set)
    return found


def protocol_order(result_set: ResultSet) -> int:
    return PROTOCOLS.index(result_set.folds.protocol.name)


def dataset_table(
    result_sets: Sequence[ResultSet],
    protocol: str = "grouped",
    on: str | None = None,
    rank_by: Sequence[str] = RANK_BY,
    part: str | None = None,
) -> Table:
    """One dataset's ranking under one protocol, with MAPE under the other k-fold protocol beside it."""
    by_protocol = {result_set.folds.protocol.name: result_set for result_set in result_sets}
    if protocol not in by_protocol:
        raise unknown("protocol of these results:", protocol, by_protocol)
    result_set = by_protocol[protocol]
    scores = result_set.scores(rank_by, on, part)
    rows = scores.to_dicts()
    numbers = {}
    for other in ("grouped", "random"):
        if other in by_protocol and protocol not in (other, "holdout", "own-tests"):
            mape = dict(by_protocol[other].scores(rank_by).select("model", MAPE).rows())
            beside = pl.Series([mape.get(row["model"]) for row in rows], dtype=pl.Float64)
            numbers[f"{other.capitalize()}-split MAPE (%)"] = beside
    if result_set.specimens.has_studies:
        numbers["MAPE by study (%)"] = scores["mape_by_study"]
    numbers["Fit time (s)"] = scores["seconds"]
    added = {
        "MAPE 95% interval": scores.select(INTERVAL).to_series(),
        "Tied with leader": pl.Series([tie_with(row, rows[0]) or "-" for row in rows], dtype=pl.String),
        **numbers,
    }
    table = score_table(scores, shown_metrics(result_set, rank_by), scored_unit(result_set.specimens.problem, on))
    settings = {result.model.name: settings_text(result) for result in result_set.results}
    notes = ["; ".join(filter(None, (note, settings[model]))) for model, note in table.frame["Model", "Note"].rows()]
    frame = table.frame.drop("Note").hstack(pl.DataFrame({**added, "Note": pl.Series(notes, dtype=pl.String)}))
    formats = {**table.formats, "MAPE 95% interval": span(decimals(1)), **dict.fromkeys(numbers, decimals(2))}
    frame = frame.insert_column(2, scores["family"].alias("Family"))
    leader = other_leader(result_set, rank_by, on) if part in (None, result_set.folds.ranked_part) else ""
    return replace(table, frame=frame, formats=formats, captions=[leader] if leader else [])


def overall_table(result_sets: Sequence[ResultSet]) -> Table | None:
    """Every learner's overall score on each part of the datasets, sorted by the last part. None with no score."""
    scores = overall_scores(result_sets).filter(pl.col("model") != REFERENCE)
    if not scores["score"].count():
        return None
    frame = scores.select(Model="model", Family="family").unique(maintain_order=True)
    captions, titles = [OVERALL], []
    formats: dict[str, Format] = {}
    for part, own in counted_datasets(result_sets).items():
        title = part.capitalize()
        interval = f"{title}, 95% interval"
        ends = ends_of("low", "high")
        columns = scores.filter(part=part).select(pl.col("score").alias(title), ends.alias(interval), Model="model")
        frame = frame.join(columns, on="Model", how="left", maintain_order="left")
        formats |= {title: decimals(3), interval: span(decimals(3))}
        titles.append(title)
        captions.append(f"{title} datasets: {', '.join(map(_dataset_name, own))}.")
    notes = scores.group_by(Model="model").agg(
        Note=pl.col("note").drop_nulls().unique(maintain_order=True).str.join("; ")
    )
    frame = frame.join(notes, on="Model", maintain_order="left").sort([*reversed(titles), "Model"], nulls_last=True)
    frame = frame.select(pl.exclude("Family", "Note"), "Family", "Note")
    return Table(frame, "Overall score", captions, [OVERALL_NOTE], formats, name="overall")


def _dataset_name(result_set: ResultSet) -> str:
    tests = result_set.specimens
    return f"{tests.name} ({len(tests):,} of its tests)" if tests.card.read.where else tests.name

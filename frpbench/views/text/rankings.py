"""The rankings of the leaderboard and the site: on one dataset, and of the learners across them all."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import polars as pl

from frpbench.core.settings import PROTOCOLS
from frpbench.errors import unknown
from frpbench.output.tables import Table, decimals, span
from frpbench.scoring.metric_names import MAPE, RANK_BY
from frpbench.scoring.ranking import ranks_of
from frpbench.scoring.result_set import ResultSet
from frpbench.views.text.marks import settings_text, tie_with
from frpbench.views.text.score_table import INTERVAL, other_leader, score_table, scored_unit, shown_metrics


def scores_of(
    result_set: ResultSet, rank_by: Sequence[str] = RANK_BY, on: str | None = None, part: str | None = None
) -> pl.DataFrame:
    """`ResultSet.scores`, remembered: a site asks for the same ones on hundreds of pages."""
    return _remembered_scores(result_set, tuple(rank_by), on, part or result_set.folds.ranked_part)


@lru_cache(maxsize=128)
def _remembered_scores(result_set: ResultSet, rank_by: tuple[str, ...], on: str | None, part: str) -> pl.DataFrame:
    return result_set.scores(rank_by, on, part)


def by_dataset(contests: Iterable[ResultSet]) -> dict[str, list[ResultSet]]:
    found: dict[str, list[ResultSet]] = {}
    for result_set in contests:
        found.setdefault(result_set.specimens.name, []).append(result_set)
    return found


def protocol_order(result_set: ResultSet) -> int:
    return PROTOCOLS.index(result_set.folds.protocol.name)


def dataset_table(
    contests: Sequence[ResultSet],
    protocol: str = "grouped",
    on: str | None = None,
    rank_by: Sequence[str] = RANK_BY,
    part: str | None = None,
) -> Table:
    """One dataset's ranking under one protocol, with MAPE under the other k-fold protocol beside it."""
    by_protocol = {result_set.folds.protocol.name: result_set for result_set in contests}
    if protocol not in by_protocol:
        raise unknown("protocol of these results:", protocol, by_protocol)
    result_set = by_protocol[protocol]
    scores = scores_of(result_set, rank_by, on, part)
    rows = scores.to_dicts()
    numbers = {}
    for other in ("grouped", "random"):
        if other in by_protocol and protocol not in (other, "holdout", "own-tests"):
            mape = dict(scores_of(by_protocol[other], rank_by).select("model", MAPE).rows())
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


def overall_table(counted: Mapping[ResultSet, str | None], rank_by: Sequence[str] = RANK_BY) -> Table:
    """Every learner, by its mean rank among the learners of each contest, which maps to the ratio that it is scored on.

    Where a learner has no rank it counts as last, so that absence gains it nothing.
    """
    families = {r.model.name: r.model.family for c in counted for r in c.results if r.model.kind == "learner"}
    learners = sorted(families)
    totals = np.zeros(len(learners), dtype=int)
    mape: dict[str, pl.Series] = {}
    gaps: dict[str, list[str]] = {name: [] for name in learners}
    for result_set, on in counted.items():
        rows = {row["model"]: row for row in scores_of(result_set, rank_by, on).to_dicts() if row["kind"] == "learner"}
        ranked = {name: row for name, row in rows.items() if row["status"] == "ok"}
        points = np.sum(list(result_set.points(list(ranked.values()), rank_by).values()), axis=0)
        ranks = dict(zip(ranked, ranks_of(points), strict=True))
        totals += np.array([ranks.get(name, len(learners)) for name in learners], dtype=int)
        errors = [ranked[name][MAPE] if name in ranked else None for name in learners]
        mape[f"{result_set.specimens.name} MAPE (%)"] = pl.Series(errors, dtype=pl.Float64)
        for name in families.keys() - ranked.keys():
            gaps[name].append(f"{rows[name]['status'] if name in rows else 'no entry'} on {result_set.specimens.name}")
    columns = {
        "Rank": ranks_of(-totals),
        "Model": pl.Series(learners, dtype=pl.String),
        "Family": pl.Series([families[name] for name in learners], dtype=pl.String),
        "Mean rank": totals / max(len(counted), 1),
        **mape,
        "Note": pl.Series(["; ".join(gaps[name]) for name in learners], dtype=pl.String),
    }
    caption = (
        "By their mean rank among themselves, with whole studies held out. A learner that failed on a dataset, or has "
        "no entry for it, counts as last there. Equations serve one kind of member, so they are not listed."
    )
    formats = {"Mean rank": decimals(1), **dict.fromkeys(mape, decimals(2))}
    frame = pl.DataFrame(columns).sort("Rank", maintain_order=True)
    return Table(frame, "Learners across the datasets", [caption], formats=formats, name="overall")

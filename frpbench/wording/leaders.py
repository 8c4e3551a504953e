"""Who leads: the closing table of a run on several datasets, and the leader without a dataset's doubtful tests."""

from collections.abc import Sequence

import polars as pl

from frpbench.errors import counted
from frpbench.output.tables import Table, decimals
from frpbench.scoring.contest import Contest
from frpbench.scoring.metric_names import MAPE, RANK_BY

KINDS = {"equation": ("Best equation", "MAPE"), "learner": ("Best learner", "MAPE ")}
HINDSIGHT = (
    "MAPE is in per cent. Each model is the ranked one with the least, picked with hindsight on these same tests, so "
    "its error on new tests is likely to be larger."
)


def other_leader(contest: Contest, rank_by: Sequence[str] = RANK_BY, on: str | None = None) -> str:
    """Empty unless the card names doubtful tests."""
    rest = contest.without_doubtful
    if rest is None or sum(result.status == "ok" for result in contest.results) < 2:
        return ""
    leader = contest.scores(rank_by, on)["model"][0]
    scores = rest.scores(rank_by, on)
    mape = dict(scores.select("model", MAPE).rows())
    second = scores["model"][0]
    opening = f"Without the {_doubtful(contest)} that the card names,"
    if second == leader:
        return f"{opening} {leader} still leads, with a MAPE of {mape[leader]:.1f}%."
    return f"{opening} {second} leads, with a MAPE of {mape[second]:.1f}%, and {leader} has {mape[leader]:.1f}%."


def _doubtful(contest: Contest) -> str:
    return counted(int(contest.specimens.doubtful.sum()), "doubtful test")


def leaders_table(contests: Sequence[Contest]) -> Table:
    named = []
    for contest in contests:
        named.append((contest.specimens.name, contest))
        if contest.without_doubtful:
            named.append((f"  less {_doubtful(contest)}", contest.without_doubtful))
    rows = []
    for name, contest in named:
        ranked = contest.scores().filter(pl.col("status") == "ok", pl.col("family") != "selection").sort(MAPE)
        row = {"Dataset": name}
        for kind, headers in KINDS.items():
            best = ranked.filter(kind=kind).select("model", MAPE).rows() or [("-", None)]
            row.update(zip(headers, best[0], strict=True))
        rows.append(row)
    formats = {error: decimals(1) for _, error in KINDS.values()}
    return Table(pl.DataFrame(rows), "The best on each dataset", notes=[HINDSIGHT], formats=formats)

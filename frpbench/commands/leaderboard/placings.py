"""Where some models came on each dataset of the leaderboard."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from frpbench.scoring.result_set import ResultSet


def placings(contests: Sequence[ResultSet], models: Sequence[str], datasets: Sequence[str] = ()) -> list[str]:
    """A sentence for each dataset and each model that matches a name or a glob. Only unseen studies count."""
    lines = []
    for result_set in contests:
        name = result_set.specimens.name
        if result_set.folds.protocol.name != "grouped" or (datasets and name not in datasets):
            continue
        rows = result_set.scores().to_dicts()
        ranked = [row for row in rows if row["rank"] is not None]
        lines += [f"{name}: {_placing(row, ranked)}" for row in rows if _is_wanted(row, models)]
    return lines


def _is_wanted(row: dict[str, Any], patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for name in (row["model"], *row["aliases"]) for pattern in patterns)


def _placing(row: dict[str, Any], ranked: Sequence[dict[str, Any]]) -> str:
    if row["rank"] is None:
        return f"{row['model']} is not ranked ({row['status']}: {row['reason']})."
    text = f"{row['model']} ranks {row['rank']} of {len(ranked)}, with a MAPE of {row['mape']:.2f}%."
    leader = ranked[0]
    if row is leader:
        return text
    relation = "It is tied with the leader," if row["tied_with_leader"] else "The leader is"
    return f"{text} {relation} {leader['model']} ({leader['mape']:.2f}%)."

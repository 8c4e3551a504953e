"""Where some models came on each dataset of the leaderboard."""

from collections.abc import Sequence
from typing import Any

from frpbench.registry.catalogue import matches
from frpbench.scoring.result_set import ResultSet
from frpbench.views.text.score_table import other_leader


def placings(result_sets: Sequence[ResultSet], models: Sequence[str], datasets: Sequence[str]) -> list[str]:
    """A sentence for each dataset and each model that matches a name or a glob. Only unseen studies count."""
    lines = []
    for result_set in result_sets:
        name = result_set.specimens.name
        if result_set.folds.protocol.name != "grouped" or (datasets and name not in datasets):
            continue
        scored = [result.model for result in result_set.results]
        wanted = {model.name for model in scored if any(matches(model, pattern) for pattern in models)}
        rows = result_set.scores().to_dicts()
        ranked = [row for row in rows if row["rank"] is not None]
        own = [f"{name}: {_placing(row, ranked)}" for row in rows if row["model"] in wanted]
        lines += own
        if own and (other := other_leader(result_set)):
            lines.append(f"{name}: {other}")
    return lines


def _placing(row: dict[str, Any], ranked: Sequence[dict[str, Any]]) -> str:
    if row["rank"] is None:
        return f"{row['model']} is not ranked ({row['status']}: {row['reason']})."
    text = f"{row['model']} ranks {row['rank']} of {len(ranked)}, with a MAPE of {row['mape']:.2f}%."
    leader = ranked[0]
    if row is leader:
        return text
    relation = "It is tied with the leader," if row["tied_with_leader"] else "The leader is"
    return f"{text} {relation} {leader['model']} ({leader['mape']:.2f}%)."

"""What qualifies a model's score. Every table, figure and page takes its marks from here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from frpbench.core.model import is_recalled, verification_words
from frpbench.scoring.metric_names import MAPE
from frpbench.scoring.result import ModelInfo, Result

ESTIMATED = "Rests on an estimated input."
TIE_BADGES: dict[str | None, str] = {"leader": "leader", "yes": "tied with leader", "lower MAPE": "smaller error"}


@dataclass(frozen=True)
class Mark:
    word: str
    in_full: str
    symbol: str = ""  # stands for it where room is short


def marks_of(row: Mapping[str, Any]) -> list[Mark]:
    """`row` is a model's row of scores."""
    marks = []
    if row["status"] != "ok":
        marks.append(Mark(row["status"], f"{row['status']}: {row['reason']}"))
    if row["kind"] == "self-reported":
        marks.append(Mark("self-reported", "self-reported", "+"))
    if row["estimated"]:
        marks.append(Mark("estimated", f"estimated {', '.join(row['estimated'])}", "*"))
    model = ModelInfo(row["model"], family=row["family"], mark=row["verified"] or "")
    if is_recalled(model):
        marks.append(Mark("recalled", f"formula {verification_words(model)}", "?"))
    return marks


def settings_text(result: Result) -> str:
    """Empty for a model that ran as it is offered."""
    settings = ", ".join(f"{name}={value}" for name, value in result.settings.items())
    return settings and f"set to {settings}"


def tie_with(row: Mapping[str, Any], leader: Mapping[str, Any]) -> str | None:
    """Whether a model is tied with the leader: leader, yes, no or lower MAPE. None if it has no interval."""
    if row["tied_with_leader"] is None:
        return None
    if row["tied_with_leader"]:
        return "leader" if row["model"] == leader["model"] else "yes"
    return "lower MAPE" if row[MAPE] < leader[MAPE] else "no"


def tie_badge(row: Mapping[str, Any], leader: Mapping[str, Any]) -> str:
    """What stands beside a model's name on a page. Empty unless it is at least as good as the leader."""
    return TIE_BADGES.get(tie_with(row, leader), "")

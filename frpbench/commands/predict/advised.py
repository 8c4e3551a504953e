"""Which rows of a prediction are those of the advised models."""

from collections.abc import Sequence

import polars as pl

from frpbench.commands.predict.text import THREE_FIGURES
from frpbench.data.specimens import Specimens
from frpbench.errors import counted
from frpbench.scoring.advice import Advice
from frpbench.scoring.input_space import of_kind


def roles(table: pl.DataFrame, advice: Sequence[Advice], new: Specimens) -> pl.Series:
    """Each row's part in the advice."""
    found: dict[tuple[int, str], list[str]] = {}
    for own in advice:
        for specimen in new.ids[of_kind(own.kind, new.columns)].tolist():
            found.setdefault((specimen, own.accurate.name), []).append("most accurate")
            if own.by_hand:
                found.setdefault((specimen, own.by_hand.name), []).append("by hand")
    rows = table.select("specimen", "model").rows()
    return pl.Series("advised", [", ".join(found.get(row, ())) or None for row in rows], pl.String)


def with_other_leader(table: pl.DataFrame, advice: Sequence[Advice], new: Specimens, tests: Specimens) -> pl.DataFrame:
    """`advice` is that without the doubtful tests. Where it names another model, the advised row says so."""
    is_leader = roles(table, advice, new).str.contains("most accurate")
    leaders = {row["specimen"]: row for row in table.filter(is_leader).iter_rows(named=True)}
    doubtful = counted(int(tests.doubtful.sum()), "doubtful test")
    warnings = []
    for specimen, model, advised, own in table.select("specimen", "model", "advised", "warnings").rows():
        other = leaders.get(specimen)
        if other is None or other["model"] == model or "most accurate" not in (advised or ""):
            warnings.append(own)
            continue
        text = f"without the dataset's {doubtful}, {other['model']} would be advised"
        if other["characteristic"]:
            text += f", with a characteristic value of {THREE_FIGURES(other['characteristic'])} {other['unit']}"
        warnings.append([*own, text.strip()])
    return table.with_columns(pl.Series("warnings", warnings, pl.List(pl.String)))

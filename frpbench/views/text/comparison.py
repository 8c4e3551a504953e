"""Which of two models is better, and by how much, in sentences. The advice and the site's Compare page share them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from frpbench.output.tables import number

TOO_FEW = "These tests are too few to say which is better."
TIED = "These tests cannot tell the two apart."
CLEAR = "{better} is clearly better than {worse}."
SIZE = "On average {better} is off by {better_error}% and {worse} by {worse_error}%: a gap of {gap} percentage points."
# What follows each outcome. A page fills in the fields of a `Verdict`.
DETAILS = {
    TOO_FEW: f"{SIZE} That may be chance.",
    TIED: f"{SIZE} On other studies {{better}} could be {{high}} points better, or {{low}} worse (95% interval).",
    CLEAR: f"{SIZE} Its 95% interval is {{low}} to {{high}}.",
}
SMALL = 0.1  # percentage points, which one decimal would not show


class Verdict(NamedTuple):
    """`outcome` is a key of DETAILS. The numbers are as they are printed."""

    outcome: str
    better: str
    worse: str
    better_error: str
    worse_error: str
    gap: str
    low: str = ""
    high: str = ""

    @property
    def in_brief(self) -> str:
        return self.outcome.format(**self._asdict())


def verdict_of(pair: Mapping[str, Any], mape: Mapping[str, float]) -> Verdict:
    """`pair` is a row of `ResultSet.differences`, and `mape` has each model's error."""
    better, worse = sorted((pair["first"], pair["second"]), key=lambda model: (model != pair["better"], mape[model]))
    ends = []
    if pair["tied"] is not None:
        ends = [pair["low"], pair["high"]] if pair["first"] == worse else [-pair["high"], -pair["low"]]
    places = 2 if min(map(abs, [pair["difference"], *ends])) < SMALL else 1
    errors = [mape[better], mape[worse]]
    figures = [*errors, printed_gap(mape[worse], mape[better], places), *map(abs, ends)]
    outcome = {None: TOO_FEW, True: TIED, False: CLEAR}[pair["tied"]]
    return Verdict(outcome, better, worse, *(number(figure, places) for figure in figures))


def printed_gap(first: float, second: float, places: int) -> float:
    """The difference of two errors as they are printed, so that a reader's own subtraction agrees."""
    return round(first, places) - round(second, places)

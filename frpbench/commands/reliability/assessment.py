"""One model's factors on one dataset, or the reason why it has none that could be trusted."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from frpbench.commands.reliability.criteria import Criteria
from frpbench.commands.reliability.factors import Factors, factors_of, why_no_factors
from frpbench.core.condition import Range
from frpbench.data.specimens import Specimens
from frpbench.scoring.advice import unknown_in_design
from frpbench.scoring.error_statistics import MIN_STUDIES, ErrorStatistics
from frpbench.scoring.input_space import of_kind
from frpbench.scoring.result import Result
from frpbench.views.text.marks import settings_text


@dataclass(frozen=True, eq=False)
class Assessment:
    result: Result
    tests: Specimens
    statistics: ErrorStatistics  # of the tests that count
    within_validity: bool
    outside_validity: int  # tests left out for that
    factors: Factors | None
    reason: str  # why there are no factors

    @property
    def model(self) -> str:
        return self.result.model.name

    @property
    def moments(self) -> tuple[float, float] | tuple[None, None]:
        """The bias and the CoV, unless they would be optimistic or are not defined."""
        if (
            _why_not_held_out(self.result, self.tests)
            or self.statistics.tests < 2
            or not math.isfinite(self.statistics.cov)
        ):
            return None, None
        return self.statistics.bias, self.statistics.cov

    @property
    def mixed_kinds(self) -> Sequence[Range]:
        """The kinds of member among its tests, if there is more than one."""
        kinds = [
            kind for kind in self.tests.problem.kinds if of_kind(kind, self.tests.columns)[self.statistics.rows].any()
        ]
        return kinds if len(kinds) > 1 else []

    @property
    def hindsight(self) -> list[str]:
        return unknown_in_design(self.result, self.tests)

    def remarks(self) -> Iterator[str]:
        """What must be said beside its numbers."""
        if self.factors is None:
            concerns_valid = self.outside_validity and self.reason == why_no_factors(self.statistics)
            yield f"no factor: {self.reason} within its validity" if concerns_valid else f"no factor: {self.reason}"
            return
        if not self.tests.has_studies:
            yield "no interval: the tests name no studies"
        elif self.factors.phi_low is None:
            yield f"fewer than {MIN_STUDIES} studies, so there is no interval, and the factors may be too high"
        if self.factors.beta is None:
            yield "no index: at this factor, failure is all but certain or all but impossible"
        if self.mixed_kinds:
            yield "fitted to more than one kind of member"
        if self.hindsight:
            yield f"uses {', '.join(self.hindsight)} from the test itself, so the factors may be too high for design"
        if self.result.reason:
            yield self.result.reason
        if self.result.estimated:
            yield f"rests on estimates of {', '.join(self.result.estimated)}"
        if self.result.settings:
            yield settings_text(self.result)


def assess(result: Result, tests: Specimens, criteria: Criteria, within_validity: bool = True) -> Assessment:
    statistics = ErrorStatistics.of(result, tests, within_validity)
    outside = ErrorStatistics.of(result, tests, within_validity=False).tests - statistics.tests
    reason = _why_not_held_out(result, tests) or why_no_factors(statistics)
    if reason:
        return Assessment(result, tests, statistics, within_validity, outside, None, reason)
    factors = factors_of(statistics, criteria, seed_of(result, tests))
    return Assessment(result, tests, statistics, within_validity, outside, factors, "")


def seed_of(result: Result, tests: Specimens) -> int | None:
    """For `factors_of`. None where no study is named: drawing single tests would give too narrow an interval."""
    return result.folds.protocol.seed if tests.has_studies else None


def _why_not_held_out(result: Result, tests: Specimens) -> str:
    if not result.has_predictions or result.status == "in-sample":
        return result.reason
    if result.model.kind == "equation":
        return ""
    if not tests.has_studies:
        return "it is fitted, and the tests name no studies to hold out"
    if result.folds.split_groups(tests.group_numbers):
        return "it is fitted, and this protocol trains it on the studies that it is tested on"
    return ""

"""Which model to use for each kind of member, and what it costs to choose one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from frpbench.core.arrays import Array, arguments
from frpbench.core.condition import Range
from frpbench.data.specimens import Specimens
from frpbench.scoring.ranking import interval, percentage_errors
from frpbench.scoring.result import Result
from frpbench.scoring.result_set import ResultSet


@dataclass(frozen=True, eq=False)
class Recommendation:
    """The candidate with the least error on the tests of one kind of member.

    `mape` is its own error there, as every table gives it. That is optimistic by `cost_of_choosing`, since it won on
    those tests.
    """

    result_set: ResultSet  # of that kind alone
    candidates: Sequence[Result]

    @cached_property
    def result(self) -> Result:
        return self._best_on(self.result_set.folds.held_out)

    @property
    def name(self) -> str:
        return self.result.model.name

    @cached_property
    def mape(self) -> float:
        return self.result_set.mape(self.result.predictions)

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        draws = self.result_set.mape_draws()
        return interval(draws[self.name]) if draws else None

    @cached_property
    def nested_mape(self) -> float:
        """Of making the choice on each training fold, and predicting the fold that was held out."""
        folds = self.result_set.folds
        predicted = np.any(list(folds.parts().values()), axis=0)
        predictions = np.full(folds.assignment.shape, np.nan)
        for repeat, fold in folds.places():
            training, predicting = folds.split(repeat, fold)
            # Where one fold holds every test of a kind, the others cannot choose: the first candidate stands in.
            best = self._best_on(training & predicted) if (training & predicted).any() else self.candidates[0]
            predictions[repeat - 1, predicting] = best.predictions[repeat - 1, predicting]
        return self.result_set.mape(predictions)

    @property
    def cost_of_choosing(self) -> float:
        """In percentage points. A lucky nested selection never makes a model look better than it scored."""
        return max(0.0, self.nested_mape - self.mape)

    def _best_on(self, rows: Array) -> Result:
        return self.candidates[int(self._errors[:, rows].mean(axis=1).argmin())]

    @cached_property
    def _errors(self) -> Array:
        """Candidates x tests."""
        measured = self.result_set.specimens.target
        return np.array([percentage_errors(measured, result.predictions) for result in self.candidates])


@dataclass(frozen=True, eq=False)
class Advice:
    kind: Range | None  # None stands for every test
    accurate: Recommendation  # with the cost of choosing added, it has the least error
    by_hand: Recommendation | None
    rivals: Sequence[Result]  # every model that could have been named
    baselines: Sequence[Result]

    @property
    def picks(self) -> list[Recommendation]:
        return [pick for pick in (self.accurate, self.by_hand) if pick]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(pick.name for pick in self.picks))


def advise(result_set: ResultSet) -> list[Advice]:
    """For each kind of member; or for all together, unless the tests are enough to judge every kind that they hold."""
    if not result_set.folds.allow_fits:  # with no training tests, the cost of choosing is unknown
        return []
    found = (_advise(kind, own) for kind, own in result_set.by_kind.items())
    return [advice for advice in found if advice]


def unknown_in_design(result: Result, tests: Specimens) -> list[str]:
    """The measurements behind a model's predictions that only a test can show. A learner may read any."""
    problem = tests.problem
    read = list(result.model.inputs or tests.given)
    for estimate in problem.estimates:
        if estimate.column in result.estimated:
            read += arguments(estimate.formula)
    measured = set(problem.measured_behind(read)) & set(tests.given)
    measured -= set(tests.card.stands_in_without)
    return [column.name for column in problem.columns if column.name in measured and not column.known_in_design]


def _advise(kind: Range | None, result_set: ResultSet) -> Advice | None:
    covering = [result for result in result_set.ranked.values() if _is_trusted(result)]
    covering.sort(key=lambda result: result.model.name)
    baselines = [result for result in covering if result.model.family == "baseline"]
    rivals = [result for result in covering if result.model.family not in ("baseline", "selection")]
    rivals = [result for result in rivals if not result.model.other_member]
    if not rivals:
        return None
    equations = [result for result in rivals if result.model.kind == "equation"]
    plain = [result for result in equations if result.model.by_hand]
    fitted = [result for result in rivals if result.model.kind != "equation"]
    # Choosing among dozens of learners on a few studies mostly picks up chance, so one was named beforehand.
    learners = [result for result in fitted if result.model.advised] or fitted
    picks = [Recommendation(result_set, candidates) for candidates in (plain, equations, learners) if candidates]
    accurate = min(picks, key=lambda pick: pick.mape + pick.cost_of_choosing)
    return Advice(kind, accurate, picks[0] if plain else None, rivals, baselines)


def _is_trusted(result: Result) -> bool:
    return result.model.kind != "self-reported" and bool(result.is_valid.any())

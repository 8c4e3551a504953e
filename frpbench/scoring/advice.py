"""Which model to use for each kind of member, and the error of choosing it without hindsight."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from frpbench.core.arrays import Array, arguments
from frpbench.core.condition import Range
from frpbench.data.specimens import Specimens
from frpbench.scoring.model_error import why_too_few
from frpbench.scoring.prediction_interval import PredictionInterval, of_kind
from frpbench.scoring.ranking import bootstrap_mape, interval, paired, percentage_errors
from frpbench.scoring.result import Result
from frpbench.scoring.result_set import ResultSet


@dataclass(frozen=True, eq=False)
class Recommendation:
    """The candidate with the least error on some tests.

    Its own error flatters it, since it won on those tests. `mape` is that of making the choice on each training fold
    and predicting the fold that was held out.
    """

    result_set: ResultSet
    rows: Array
    candidates: Sequence[Result]

    @cached_property
    def result(self) -> Result:
        return self._best_on(self.rows & self._held_out)

    @property
    def name(self) -> str:
        return self.result.model.name

    @cached_property
    def predictions(self) -> Array:
        folds = self.result_set.folds
        predictions = np.full(folds.assignment.shape, np.nan)
        for repeat, fold in folds.places():
            training, predicting = folds.split(repeat, fold)
            # Where one fold holds every test of a kind, the others cannot choose: the first candidate stands in.
            best = self._best_on(self.rows & training) if (self.rows & training).any() else self.candidates[0]
            predictions[repeat - 1, predicting] = best.predictions[repeat - 1, predicting]
        return predictions

    @cached_property
    def mape(self) -> float:
        return self.error_of(self.predictions)

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        draws = self._draws([self.predictions])
        return None if draws is None else interval(draws[0])

    @cached_property
    def bounds(self) -> PredictionInterval:
        return self.result_set.bounds[self.name]

    def error_of(self, predictions: Array, rows: Array | None = None) -> float:
        rows = self.rows & self._held_out if rows is None else rows
        return float(percentage_errors(self.result_set.specimens.target[rows], predictions[:, rows]).mean())

    def beaten_by(self, others: Sequence[Result]) -> list[Result]:
        """Those whose error is clearly smaller than the picked model's, the smallest first."""
        draws = self._draws([result.predictions for result in (self.result, *others)])
        if draws is None:
            return []
        better = [other for other, own in zip(others, draws[1:], strict=True) if paired(own, draws[0]).high < 0]
        return sorted(better, key=lambda result: self.error_of(result.predictions))

    def beats(self, other: Result) -> bool:
        """Clearly, and without hindsight."""
        draws = self._draws([self.predictions, other.predictions])
        return draws is not None and paired(draws[0], draws[1]).high < 0

    def is_tied_with(self, other: "Recommendation") -> bool:
        draws = self._draws([self.predictions, other.predictions])
        return draws is None or paired(draws[0], draws[1]).tied

    @property
    def _held_out(self) -> Array:
        return self.result_set.folds.parts()[self.result_set.folds.ranked_part]

    def _best_on(self, rows: Array) -> Result:
        return min(self.candidates, key=lambda result: self.error_of(result.predictions, rows))

    def _draws(self, predictions: Sequence[Array]) -> Array | None:
        tests, rows = self.result_set.specimens, self.rows & self._held_out
        own = [predicted[:, rows] for predicted in predictions]
        return bootstrap_mape(tests.target[rows], own, tests.groups[rows], self.result_set.folds.protocol.seed)


@dataclass(frozen=True, eq=False)
class Advice:
    kind: Range | None  # None stands for every test
    rows: Array
    accurate: Recommendation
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
    tests = result_set.specimens
    held_out = result_set.folds.parts()[result_set.folds.ranked_part]
    kinds: dict[Range | None, Array] = {kind: of_kind(kind, tests.columns) for kind in tests.problem.kinds}
    kinds = {kind: rows for kind, rows in kinds.items() if rows.any()}
    if not kinds or any(why_too_few(tests.groups[rows & held_out]) for rows in kinds.values()):
        kinds = {None: np.ones(len(tests), dtype=bool)}
    found = (_advise(result_set, kind, rows) for kind, rows in kinds.items())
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


def _advise(result_set: ResultSet, kind: Range | None, rows: Array) -> Advice | None:
    predicted = rows & result_set.folds.with_role("scored") if result_set.folds.roles else rows
    covering = [result for result in result_set.results if _is_trusted_on(result, predicted)]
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
    picks = [Recommendation(result_set, rows, candidates) for candidates in (plain, equations, learners) if candidates]
    by_hand = picks[0] if plain else None
    return Advice(kind, rows, min(picks, key=lambda pick: pick.mape), by_hand, rivals, baselines)


def _is_trusted_on(result: Result, rows: Array) -> bool:
    if result.status not in ("ok", "partial") or result.model.kind == "self-reported":
        return False
    return bool(np.isfinite(result.predictions[:, rows]).all() and result.is_valid[rows].any())

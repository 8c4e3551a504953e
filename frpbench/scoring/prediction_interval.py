"""From a model's errors on held-out studies to the factors that bound a new prediction."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from frpbench.core.arrays import Array, Arrays, row_count, take
from frpbench.core.condition import Range
from frpbench.data.specimens import Specimens
from frpbench.scoring.error_model import ErrorModel
from frpbench.scoring.error_statistics import ErrorStatistics, why_too_few
from frpbench.scoring.input_space import by_inputs_given, inputs_of, of_kind
from frpbench.scoring.result import Result


@dataclass(frozen=True, eq=False)
class PredictionInterval:
    tests: Specimens
    statistics: ErrorStatistics  # within the model's validity, if enough tests are
    everywhere: ErrorStatistics  # within it or not
    is_within_validity: bool
    fault: str  # why there are no factors, if there are none
    _error_models: dict[tuple[str, ...], ErrorModel] = field(default_factory=dict)  # by their inputs

    @classmethod
    def of(cls, result: Result, tests: Specimens) -> Self:
        valid, everywhere = ErrorStatistics.of(result, tests), ErrorStatistics.of(result, tests, within_validity=False)
        is_within = valid.tests == everywhere.tests or not why_too_few(valid.studies)
        statistics = valid if is_within else everywhere
        return cls(tests, statistics, everywhere, is_within, _fault(result, statistics))

    def for_kind(self, kind: Range | None) -> ErrorStatistics:
        """That of all kinds stands in where a kind has too few tests of its own."""
        own = self.statistics.among(of_kind(kind, self.tests.columns))
        return self.statistics if why_too_few(own.studies) else own

    def error_model(self, inputs: Sequence[str] | None = None) -> ErrorModel:
        """On these inputs, by default all. For use where there is no `fault`.

        It learns from every predicted test, since those beyond an equation's range show what happens near its ends.
        """
        key = tuple(inputs_of(self.tests) if inputs is None else inputs)
        if key not in self._error_models:
            errors = np.log(self.everywhere.all_ratios).mean(axis=0)
            self._error_models[key] = ErrorModel.fit(self.tests, errors, self.everywhere.rows, key)
        return self._error_models[key]

    def factors(self, columns: Arrays) -> tuple[Array, Array]:
        """For each member, what multiplies its prediction to give the ends of its 90% interval.

        A member that lacks an input is judged by the tests without that input.
        """
        ends = np.full((2, row_count(columns)), np.nan)
        for inputs, rows in () if self.fault else by_inputs_given(inputs_of(self.tests), columns):
            model = self.error_model(inputs)
            ends[:, rows] = model.interval(model.space.place(take(columns, rows)))
        return np.exp(ends[0]), np.exp(ends[1])


def _fault(result: Result, statistics: ErrorStatistics) -> str:
    if result.model.other_member:
        return f"it describes {result.model.other_member}, and the tests do not"
    if result.status == "in-sample":
        return "the model was trained on these tests, so its errors on them are not held out"
    if not result.has_predictions:
        return result.reason
    if few := why_too_few(statistics.studies):
        return few
    return "" if np.isfinite(statistics.high) else "too many of its held-out predictions are zero or less"

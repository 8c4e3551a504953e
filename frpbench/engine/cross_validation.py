"""One model on one dataset: its job on each fold, and the result that they make."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from frpbench.core.arrays import Array, any_of, portable, take
from frpbench.core.model import Equation
from frpbench.data.protocol import Folds, why_no_fits
from frpbench.engine.applicability import why_uncovered
from frpbench.engine.jobs import ALL_ROWS, FoldId, JobSet, digest_of_arrays, names_seen, problem_for
from frpbench.errors import explain_error
from frpbench.formulas.model_info import describe_model
from frpbench.scoring.result import ModelInfo, Result, Status
from frpbench.training.fit import needs_fitting
from frpbench.training.job import Job, plain


@dataclass(eq=False)
class CrossValidation(JobSet):
    folds: Folds
    origin: str = ""
    in_sample: bool = False
    settings: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def why_not_run(self) -> tuple[Status, str] | None:
        if needs_fitting(self.model) and not self.folds.allow_fits:
            return "not-applicable", why_no_fits(self.specimens, self.protocol)
        return super().why_not_run

    def places(self) -> list[FoldId]:
        """The (repeat, fold) of each job. An equation with nothing to fit has one job, for all rows."""
        if self.why_not_run:
            return []
        return self.folds.places() if needs_fitting(self.model) else [ALL_ROWS]

    def job(self, place: FoldId) -> Job:
        if place == ALL_ROWS:
            return Job(self.model, None, self.sample.columns, self.seed(place), self.tuning_options)
        training, predicting = self.folds.split(*place)
        columns = take(self.sample.columns, predicting)
        problem = problem_for(self.model, self.specimens)
        return Job(self.model, self.sample.take(training), columns, self.seed(place), self.tuning_options, problem)

    @property
    def provenance(self) -> dict[str, Any]:
        return {
            "data": self.specimens.digest,
            "folds": self.folds.digest,
            "inputs": digest_of_arrays((name, portable(values)) for name, values in self.sample.columns.items()),
            "source": self.fingerprint.source,
            **self.tuning_that_matters(),
            "versions": self.fingerprint.versions,
        }

    @cached_property
    def description(self) -> ModelInfo:
        return describe_model(self.model, self.specimens.problem, self.origin)

    def result(self) -> Result:
        if self.why_not_run:
            return self._unscored(*self.why_not_run)
        if self.error:
            return self._unscored("failed", self.error)
        scored = self._scored()
        return self._with_validity(self.model, scored) if isinstance(self.model, Equation) else scored

    def _unscored(self, status: Status, reason: str) -> Result:
        return Result(
            dataset=self.specimens.name,
            model=self.description,
            folds=self.folds,
            specimens=self.specimens.ids,
            predictions=np.full(self.folds.assignment.shape, np.nan),
            status=status,
            reason=reason,
            settings=plain(self.settings),
            provenance=self.provenance,
        )

    def _scored(self) -> Result:
        result = self._unscored("ok", "")
        fits = []
        for (repeat, fold), outcome in sorted(self.outcomes.items()):
            predicted = np.array(outcome.predictions, dtype=float)
            if (repeat, fold) == ALL_ROWS:
                result.predictions[:] = predicted
            else:
                _, held_out = self.folds.split(repeat, fold)
                result.predictions[repeat - 1, held_out] = predicted
            made = {"seconds": round(outcome.seconds, 4), "params": outcome.params, "details": outcome.details}
            fits.append({"repeat": repeat, "fold": fold, **made})
        estimated = self.specimens.estimates_behind(names_seen(self.model, self.specimens))
        return replace(result, fits=fits, estimated=estimated)

    def _with_validity(self, equation: Equation, result: Result) -> Result:
        """With the tests that lie outside the equation's validity, and the status that its coverage gives it."""
        predicted = result.predictions[0]
        try:
            flags = equation.flags(self.specimens.columns, predicted)
            status, reason = self._status(equation, predicted)
        except (Exception, SystemExit) as error:
            return self._unscored("failed", f"its validity range raised {explain_error(error)}")
        invalid = any_of(flags.values(), len(predicted))
        counts = {text: int(rows.sum()) for text, rows in (flags | {"any": invalid}).items() if rows.any()}
        ids = self.specimens.ids[invalid].tolist()
        return replace(result, status=status, reason=reason, outside_validity=counts, invalid=ids)

    def _status(self, equation: Equation, predicted: Array) -> tuple[Status, str]:
        status: Status = "ok"
        reasons = []
        covered = int((~np.isnan(predicted)).sum())
        if covered < len(predicted):
            status = "partial"
            why = why_uncovered(equation, self.specimens.columns)
            reasons.append(f"scored on {covered} of {len(predicted)} tests: {why}")
        if self.in_sample:
            status = "in-sample"
            reasons.insert(0, "it was trained on these tests")
        return status, "; ".join(reasons)

"""What a model has learnt from one set of tests. It does not depend on the specimens, so it can be kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from frpbench.core.model import Model
from frpbench.core.settings import Settings
from frpbench.data.specimens import Specimens
from frpbench.engine.cross_validation import CrossValidation
from frpbench.engine.dispatch import execute
from frpbench.engine.experiment import Experiment, call_model
from frpbench.engine.jobs import JobSet, WholeFit
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.error_statistics import why_too_few
from frpbench.scoring.prediction_interval import PredictionInterval
from frpbench.scoring.result import Result
from frpbench.training.fit import Fitted, needs_fitting


@dataclass(eq=False)
class FittedModel:
    """`fitted` waits for the jobs of `whole_fit`, and `bounds` for those of `entry`.

    Without tests there is no `experiment`.
    """

    model: Model
    experiment: Experiment | None

    @property
    def tests(self) -> Specimens | None:
        return self.experiment.tests if self.experiment else None

    @cached_property
    def whole_fit(self) -> WholeFit | None:
        if not (self.experiment and needs_fitting(self.model)):
            return None
        self.experiment.require(self.model)
        return self.experiment.whole_fit(self.model)

    @cached_property
    def entry(self) -> CrossValidation | None:
        if not self.experiment or why_too_few(self.experiment.tests.groups):
            return None
        return self.experiment.entry(self.model)

    @property
    def work(self) -> list[JobSet]:
        return [work for work in (self.whole_fit, self.entry) if work]

    @cached_property
    def fitted(self) -> Fitted:
        return (
            call_model(self.model, self.whole_fit.fitted) if self.whole_fit else Fitted(self.model, self.model.params)
        )

    @cached_property
    def result(self) -> Result:
        assert self.entry
        return self.entry.result()

    @property
    def bounds(self) -> PredictionInterval | None:
        """None if there is no interval."""
        return None if self.why_no_bounds else self._interval

    @property
    def why_no_bounds(self) -> str:
        """Empty too if there are no tests at all."""
        if self._interval:
            return self._interval.fault
        return why_too_few(self.tests.groups) if self.tests else ""

    @cached_property
    def _interval(self) -> PredictionInterval | None:
        return PredictionInterval.of(self.result, self.entry.specimens) if self.entry else None


def is_pending(work: JobSet | None) -> bool:
    return work is not None and not work.outcomes.keys() >= set(work.places())


@dataclass(eq=False)
class FittedModels:
    """One for each model and set of tests, so that the advice and every answer share their work."""

    catalogue: Catalogue
    settings: Settings
    _experiments: dict[tuple[str, str], Experiment] = field(default_factory=dict)
    _kept: dict[tuple[str, Experiment | None], FittedModel] = field(default_factory=dict)

    def experiment(self, tests: Specimens) -> Experiment:
        fresh = Experiment(self.catalogue, tests, self.settings, uses_stored=True)
        return self._experiments.setdefault((tests.name, tests.digest), fresh)

    def of(self, model: Model, tests: Specimens | None) -> FittedModel:
        experiment = self.experiment(tests) if tests else None
        return self._kept.setdefault((model.name, experiment), FittedModel(model, experiment))

    def run(self, work: Sequence[JobSet], meanwhile: Callable[[], None] | None = None) -> None:
        """A model that fails is forgotten, so that the next question tries it again."""
        execution = self.settings.execution
        if not (execution.scheduler or any(needs_fitting(own.model) and is_pending(own) for own in work)):
            execution = replace(execution, jobs=1)  # fixed equations take less time than a second worker's start
        try:
            execute(work, execution, meanwhile)
        finally:
            failed = {own.model.name for own in work if own.error}
            self._kept = {key: own for key, own in self._kept.items() if own.model.name not in failed}

"""What a model has learnt from one set of tests. It does not depend on the specimens, so it can be kept."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module

from frpbench.core.model import Model
from frpbench.core.plugin_output import prints_to_stderr
from frpbench.engine.cross_validation import CrossValidation
from frpbench.engine.experiment import Experiment, call_model
from frpbench.engine.fingerprint import ALWAYS_USED
from frpbench.engine.jobs import JobSet, WholeFit
from frpbench.scoring.error_statistics import why_too_few
from frpbench.scoring.prediction_interval import PredictionInterval
from frpbench.training.fit import Fitted, needs_fitting


@dataclass(eq=False)
class FittedModel:
    """Its `work` must have run before anything else is asked of it. Without tests there is no `experiment`."""

    model: Model
    experiment: Experiment | None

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

    @property
    def is_cross_validated(self) -> bool:
        """If so, `bounds` may be asked for before the rest of the `work` has run."""
        return self.entry is not None and self.entry.outcomes.keys() >= set(self.entry.places())

    def import_libraries(self) -> None:
        """Those that the fit will need here, once a worker has made it."""
        for library in set(self.whole_fit.fingerprint.libraries if self.whole_fit else ()).difference(ALWAYS_USED):
            with suppress(Exception), prints_to_stderr():  # the fit says what is wrong, if it matters
                import_module(library)

    @cached_property
    def fitted(self) -> Fitted:
        return (
            call_model(self.model, self.whole_fit.fitted) if self.whole_fit else Fitted(self.model, self.model.params)
        )

    @cached_property
    def bounds(self) -> PredictionInterval | None:
        return PredictionInterval.of(self.entry.result(), self.entry.specimens) if self.entry else None

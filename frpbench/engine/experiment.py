"""Tests with their settings: the one way to a model's cross-validation, held-out result and fit."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

from frpbench.core.model import Model
from frpbench.core.plugin_output import prints_to_stderr
from frpbench.core.settings import Protocol, Settings
from frpbench.data.protocol import Folds, folds_for_ranking, make_folds
from frpbench.data.specimens import Specimens
from frpbench.engine.applicability import why_not_run
from frpbench.engine.cross_validation import CrossValidation
from frpbench.engine.dispatch import execute
from frpbench.engine.jobs import JobSet, WholeFit
from frpbench.engine.selection import has_seen, params_for
from frpbench.engine.stored import stored_outcomes
from frpbench.errors import InputError, ModelError, explain_error
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.result import Result
from frpbench.scoring.result_set import ResultSet
from frpbench.training.fit import Fitted, needs_fitting
from frpbench.training.parameters import with_params

Returned = TypeVar("Returned")


@dataclass(frozen=True, eq=False)
class Experiment:
    catalogue: Catalogue
    tests: Specimens
    settings: Settings
    # If not, tests that are too few to split still score the equations that have nothing to fit.
    needs_fits: bool = field(default=True, kw_only=True)
    # Whether the leaderboard's predictions may stand in for jobs. Never for a command that scores or saves results.
    uses_stored: bool = field(default=False, kw_only=True)

    @classmethod
    def to_rank(cls, catalogue: Catalogue, tests: Specimens, settings: Settings, models: Iterable[Model]) -> Self:
        """Tests that are too few to split are refused only if every model needs a fit."""
        return cls(catalogue, tests, settings, needs_fits=all(map(needs_fitting, models)))

    @cached_property
    def protocol(self) -> Protocol:
        return self.settings.splitting.resolve_protocol(self.tests.has_studies)

    @cached_property
    def folds(self) -> Folds:
        split = make_folds if self.needs_fits else folds_for_ranking
        return split(self.tests, self.protocol)

    @cached_property
    def _data_digests(self) -> dict[Any, str]:
        return {}

    def entries(self, models: Iterable[Model]) -> list[CrossValidation]:
        """For models of the catalogue, with the parameters that the settings fix."""
        entries = []
        for model in models:
            fixed = params_for(model, self.settings.params)
            plugin = self.catalogue.offered_by(model)
            origin = f"{plugin.origin} {plugin.version}" if plugin and plugin.version else "given by the user"
            entry = self.entry(with_params(model, fixed, self.tests.problem) if fixed else model)
            entries.append(replace(entry, origin=origin, settings=fixed))
        return entries

    def entry(self, model: Model) -> CrossValidation:
        """For a model as it stands. Every command makes the same jobs, so they share a cache."""
        in_sample = has_seen(model, self.tests, self.catalogue)
        shared = model, self.tests, self.folds.protocol, self.settings.tuning_options
        entry = CrossValidation(*shared, self.folds, in_sample=in_sample, data_digests=self._data_digests)
        if self.uses_stored and self.settings.execution.cache:
            entry.outcomes.update(stored_outcomes(entry, self.catalogue))
        return entry

    def result_set(self, results: Sequence[Result]) -> ResultSet:
        return ResultSet(self.tests, self.folds, results, self.catalogue.metrics)

    def whole_fit(self, model: Model) -> WholeFit:
        return WholeFit(model, self.tests, self.protocol, self.settings.tuning_options)

    def execute(self, job_sets: Sequence[JobSet]) -> None:
        execute(job_sets, self.settings.execution)
        refuse_failed(job_sets)

    def held_out(self, model: Model) -> Result:
        entry = self.entry(model)
        self.execute([entry])
        return entry.result()

    def require(self, model: Model) -> None:
        """Refuse a model that cannot run on these tests."""
        if found := why_not_run(model, self.tests):
            status, reason = found
            kind = ModelError if status == "failed" else InputError
            raise kind(f"{model.name} cannot run on {self.tests.name}: {reason}.")

    def fit(self, model: Model) -> Fitted:
        """The model fitted on every test."""
        if needs_fitting(model):
            self.require(model)
        whole = self.whole_fit(model)
        self.execute([whole])
        return call_model(model, whole.fitted)


def refuse_failed(job_sets: Iterable[JobSet]) -> None:
    for own in job_sets:
        if own.error:
            raise ModelError(f"{own.model.name} failed on {own.specimens.name}: {own.error}")


def call_model(model: Model, function: Callable[..., Returned], *arguments: Any) -> Returned:
    """Call what runs a model's code in this process. Its errors name the model."""
    try:
        with prints_to_stderr():
            return function(*arguments)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise ModelError(f"{model.name} failed: {explain_error(error)}") from error

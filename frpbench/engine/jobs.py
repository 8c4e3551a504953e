"""The jobs of one model on one set of tests: what each is shown, and its key in the cache."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import KW_ONLY, asdict, dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from frpbench.core.arrays import Array
from frpbench.core.model import Equation, Learner, Model
from frpbench.core.problem import Problem
from frpbench.core.settings import Protocol, TuningOptions
from frpbench.data.protocol import blocks_of
from frpbench.data.specimens import Specimens
from frpbench.engine.applicability import why_not_run
from frpbench.engine.fingerprint import Fingerprint, fingerprint
from frpbench.engine.origins import sha256
from frpbench.engine.serialization import deserialize_fit
from frpbench.scoring.result import Status
from frpbench.training.fit import Fitted, job_seed, needs_fitting, seed_global_generators
from frpbench.training.job import Job, Outcome, Purpose
from frpbench.training.training_set import Sample

FoldId = tuple[int, int]  # a repeat and a fold, each counted from 1
ALL_ROWS: FoldId = (0, 0)


def names_seen(model: Model, specimens: Specimens) -> list[str]:
    """The quantities that a model is shown."""
    if isinstance(model, Equation):
        return [name for name in model.argument_names if name in specimens.columns] or list(specimens.columns)[:1]
    return list(specimens.columns) if model.sees == "mechanics" else specimens.learner_inputs


def sample_for(model: Model, specimens: Specimens, protocol: Protocol) -> Sample:
    columns = {name: specimens.columns[name] for name in names_seen(model, specimens)}
    learns_ratio = isinstance(model, Learner) and model.sees != "mechanics"
    divisor = specimens.learnt.divisor if specimens.learnt and learns_ratio else ""
    return Sample(columns, specimens.target, specimens.groups, blocks_of(specimens, protocol), divisor)


def problem_for(model: Model, specimens: Specimens) -> Problem | None:
    """Only a learner that starts from mechanics depends on the problem's own code."""
    return specimens.problem if model.needs_problem else None


def digest_of_arrays(arrays: Iterable[tuple[str, Array]]) -> str:
    digest = hashlib.sha256()
    for name, values in arrays:
        digest.update(f"{name},{values.dtype},{len(values)}".encode() + values.tobytes())
    return digest.hexdigest()


@dataclass(eq=False)
class JobSet(ABC):
    """The jobs of one model on one set of tests, and what has come of them."""

    model: Model
    specimens: Specimens
    protocol: Protocol
    tuning_options: TuningOptions
    _: KW_ONLY
    data_digests: dict[Any, str] = field(default_factory=dict)  # may be shared by the job sets on one set of folds
    outcomes: dict[FoldId, Outcome] = field(default_factory=dict)
    purpose: ClassVar[Purpose] = "predict"

    @abstractmethod
    def places(self) -> list[FoldId]: ...

    @abstractmethod
    def job(self, place: FoldId) -> Job: ...

    @cached_property
    def why_not_run(self) -> tuple[Status, str] | None:
        return why_not_run(self.model, self.specimens)

    @property
    def subject(self) -> tuple[Model, Problem | None]:
        return self.model, problem_for(self.model, self.specimens)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return fingerprint(self.subject)

    @cached_property
    def sample(self) -> Sample:
        return sample_for(self.model, self.specimens, self.protocol)

    @property
    def error(self) -> str:
        return next((outcome.error for outcome in self.outcomes.values() if outcome.error), "")

    @property
    def cost(self) -> float:
        return getattr(self.model, "cost", 0.01) * len(self.specimens)

    def seed(self, place: FoldId) -> int:
        return job_seed(self.protocol.seed, self.model.name, *place)

    def key(self, place: FoldId) -> str:
        """Covers the rows that the job sees and no others, so that editing a cell reruns only what it reaches."""
        shown = (place, *names_seen(self.model, self.specimens))
        if shown not in self.data_digests:
            job = self.job(place)
            arrays = list(job.columns.items())
            if rows := job.training:
                arrays += [*rows.columns.items(), ("", rows.target), ("", rows.studies), ("", rows.blocks)]
            self.data_digests[shown] = digest_of_arrays(arrays)
        settings = [self.purpose, self.seed(place), self.tuning_that_matters(), self.sample.divisor]
        return sha256(json.dumps([self.fingerprint.key, self.data_digests[shown], settings]).encode())

    def tuning_that_matters(self) -> dict[str, int]:
        if isinstance(self.model, Equation):
            return {}
        return asdict(self.tuning_options) if self.model.space else {"inner_folds": self.tuning_options.inner_folds}


class WholeFit(JobSet):
    """A model's fit on every test. It needs no folds."""

    purpose = "fit"

    def places(self) -> list[FoldId]:
        return [ALL_ROWS] if needs_fitting(self.model) and not self.why_not_run else []

    def job(self, place: FoldId) -> Job:
        problem = problem_for(self.model, self.specimens)
        return Job(self.model, self.sample, {}, self.seed(place), self.tuning_options, problem, self.purpose)

    def fitted(self) -> Fitted:
        """For use once the job has run without an error."""
        if not needs_fitting(self.model):
            return Fitted(self.model, self.model.params)
        job = self.job(ALL_ROWS)
        try:
            parts = deserialize_fit(self.outcomes[ALL_ROWS].fitted)
        except Exception:  # the estimator cannot leave its process; the worker has shown that its fit ends
            return job.fit()
        seed_global_generators(job.seed)
        return Fitted(self.model, *parts)

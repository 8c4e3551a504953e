"""Running the jobs of many models: from the cache where it can, the rest in workers, longest first."""

import functools
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from frpbench.core.settings import Execution
from frpbench.engine import cache
from frpbench.engine.fingerprint import Fingerprint, fingerprint
from frpbench.engine.jobs import ALL_ROWS, FoldId, JobSet
from frpbench.engine.kept_workers import local_workers
from frpbench.engine.origins import user_modules
from frpbench.engine.task import Reply, Task
from frpbench.errors import InputError, explain_error
from frpbench.training.job import Outcome

if TYPE_CHECKING:
    from frpbench.engine.cluster import DaskWorkers
    from frpbench.engine.workers import LocalWorkers


@dataclass(eq=False)
class _SingleTask:
    """A task that is no model's job, and is never cached."""

    subject: Callable[[], Outcome]
    outcomes: dict[FoldId, Outcome] = field(default_factory=dict)

    @functools.cached_property
    def fingerprint(self) -> Fingerprint:
        return fingerprint(self.subject)

    def job(self, place: FoldId) -> Callable[[], Outcome]:
        return self.subject


Owner: TypeAlias = JobSet | _SingleTask
JobId: TypeAlias = tuple[Owner, FoldId]


def execute(job_sets: Sequence[JobSet], execution: Execution, meanwhile: Callable[[], None] | None = None) -> None:
    """Fill in the outcomes that each lacks. `meanwhile` is called at most once, while the workers do the first jobs."""
    job_ids: list[JobId] = []
    for job_set in sorted(job_sets, key=lambda job_set: -job_set.cost):
        for place in job_set.places():
            if place in job_set.outcomes:
                continue
            if _is_cached(job_set, execution) and (outcome := cache.recall(job_set.key(place))):
                job_set.outcomes[place] = outcome
            else:
                job_ids.append((job_set, place))
    _Queue(job_ids, execution).work_through(meanwhile)


def run_tasks(
    tasks: Sequence[Callable[[], Outcome]], execution: Execution, meanwhile: Callable[[], None] | None = None
) -> list[Outcome]:
    """Call each in a worker, under the timeout. A task that raises, dies or hangs has an outcome that says so."""
    owners = [_SingleTask(task) for task in tasks]
    _Queue([(owner, ALL_ROWS) for owner in owners], execution).work_through(meanwhile)
    return [owner.outcomes[ALL_ROWS] for owner in owners]


def _is_cached(job_set: JobSet, execution: Execution) -> bool:
    return execution.cache and job_set.fingerprint.key is not None


class _Queue:
    def __init__(self, job_ids: list[JobId], execution: Execution) -> None:
        self.execution = execution
        self.total = len(job_ids)
        self.waiting = deque(job_ids)
        self.running: dict[Future[Reply], JobId] = {}
        self.failed: set[Owner] = set()  # one failed fold decides a model's row
        self.late_imports: defaultdict[Owner, set[str]] = defaultdict(set)  # the user's modules that its jobs asked for
        self.retried: set[JobId] = set()

    def work_through(self, meanwhile: Callable[[], None] | None = None) -> None:
        if not self.total:
            return
        with self._open_workers() as workers:
            while self.waiting or self.running:
                # Jobs are built just ahead of need, so that memory holds a few folds and not all of them.
                ahead = 2 * workers.slots
                while self.waiting and len(self.running) < ahead:
                    job_id = self.waiting.popleft()
                    if task := self._task(*job_id):
                        self.running[workers.submit(task)] = job_id
                if self.running:
                    self._tell_progress()
                    if meanwhile:
                        meanwhile()
                        meanwhile = None
                    self._collect(workers.finished(self.running))
        self._tell_progress()

    def _open_workers(self) -> "AbstractContextManager[LocalWorkers | DaskWorkers]":
        if self.execution.scheduler:
            from frpbench.engine.cluster import DaskWorkers

            return closing(DaskWorkers(self.execution.scheduler, self.execution.timeout))
        return local_workers(self.execution.jobs, self.total, self.execution.timeout)

    def _tell_progress(self) -> None:
        if self.execution.progress:
            self.execution.progress(self.total - len(self.waiting) - len(self.running), self.total)

    @functools.cached_property
    def _user_modules(self) -> frozenset[str]:
        return user_modules()

    def _task(self, owner: Owner, place: FoldId) -> Task | None:
        if owner in self.failed:
            return None
        try:
            return Task.of(owner.job(place), owner.fingerprint, self._user_modules, self.late_imports[owner])
        except Exception as error:
            self._record(owner, place, Outcome(error=f"it cannot be sent to a worker: {explain_error(error)}"))
            return None

    def _collect(self, replies: dict[Future[Reply], Reply]) -> None:
        """No future outlives this call: Dask would compute a result again if it were lost while still referred to."""
        for future, reply in replies.items():
            self._receive(self.running.pop(future), reply)

    def _receive(self, job_id: JobId, reply: Reply) -> None:
        owner, place = job_id
        if reply.refusal and self.execution.scheduler:
            advice = "Install the same on every machine."
            raise InputError(f"a worker has {reply.refusal}. {advice}", option="scheduler")
        if reply.refusal:
            raise InputError(f"This computer now has {reply.refusal}. Restart Python, and run again.")
        if reply.missing:
            self.late_imports[owner] |= reply.missing
            self.waiting.appendleft(job_id)
        elif reply.blameless and job_id not in self.retried:
            self.retried.add(job_id)
            self.waiting.appendleft(job_id)
        else:
            self._record(owner, place, reply.outcome)

    def _record(self, owner: Owner, place: FoldId, outcome: Outcome) -> None:
        owner.outcomes[place] = outcome
        if outcome.error:
            self.failed.add(owner)
        elif isinstance(owner, JobSet) and _is_cached(owner, self.execution):
            cache.remember(owner.key(place), outcome)

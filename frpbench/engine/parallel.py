"""Other work than fitting, such as drawing a site, shared among the same kind of workers."""

import math
import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import cloudpickle
from loky import cpu_count

from frpbench.engine.origins import is_user_code
from frpbench.engine.serialization import modules_in
from frpbench.engine.workers import LocalWorkers

Made = TypeVar("Made")


@dataclass(frozen=True)
class _Call:
    payload: bytes

    def run(self) -> Any:
        return pickle.loads(self.payload)()


@contextmanager
def in_parallel(calls: Iterable[Callable[[], Made]], count: int) -> Iterator[Iterator[Made]]:
    """Start each of `count` calls as it comes, and give their results in order. Meanwhile this process is free.

    A call that holds the user's own code is made here, since a worker may be unable to load it. A function that goes
    to a worker may lose its source there.
    """
    slots = min(count, cpu_count())
    if slots < 2:
        yield (call() for call in calls)
        return
    with closing(LocalWorkers(slots, timeout=math.inf)) as workers:
        started = [_start(workers, call) for call in calls]
        yield (result() for result in started)


def _start(workers: LocalWorkers, call: Callable[[], Made]) -> Callable[[], Made]:
    """What waits for the call's result."""
    if any(is_user_code(*module) for module in modules_in(call).items()):
        return call
    task: Any = _Call(cloudpickle.dumps(call))
    return partial(_result, workers, workers.submit(task))


def _result(workers: LocalWorkers, future: Future[Any]) -> Any:
    while not future.done():
        workers.finished([future])
    return future.result()

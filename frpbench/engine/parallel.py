"""Other work than fitting, such as drawing a site, shared among the same kind of workers."""

import math
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

import cloudpickle
from loky import cpu_count

from frpbench.engine.origins import is_user_code
from frpbench.engine.serialization import modules_in
from frpbench.engine.workers import LocalWorkers

Made = TypeVar("Made")

MOST_WORKERS = 6  # that are worth starting: each takes about 300 MB


class Start(Protocol):
    """Starts a call, and returns what waits for its result."""

    def __call__(self, call: Callable[[], Made]) -> Callable[[], Made]: ...


def here(call: Callable[[], Made]) -> Callable[[], Made]:
    """The call is made in this process, once its result is wanted."""
    return call


@dataclass(frozen=True)
class _Call:
    payload: bytes

    def run(self) -> Any:
        return pickle.loads(self.payload)()


@contextmanager
def in_parallel(count: int) -> Iterator[Start]:
    """Calls go to at most `count` workers, in the order in which they are started. Meanwhile this process is free.

    A call that holds the user's own code is made here, since a worker may be unable to load it. A function that goes
    to a worker may lose its source there.
    """
    if not count or cpu_count() < 2:
        yield here
        return
    with closing(LocalWorkers(min(count, cpu_count()), timeout=math.inf)) as workers:
        yield partial(_start, workers)


def _start(workers: LocalWorkers, call: Callable[[], Made]) -> Callable[[], Made]:
    if any(is_user_code(*module) for module in modules_in(call).items()):
        return call
    task: Any = _Call(cloudpickle.dumps(call))
    return partial(_result, workers, workers.submit(task))


def _result(workers: LocalWorkers, future: Future[Any]) -> Any:
    while not future.done():
        workers.finished([future])
    return future.result()

"""One set of local workers for several steps, so that each worker starts and imports its libraries once."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from frpbench.engine.workers import LocalWorkers

_idle: ContextVar[list["LocalWorkers"] | None] = ContextVar("idle_workers", default=None)


@contextmanager
def keeping_workers() -> Iterator[None]:
    """Workers that start within it end with the outermost such block. It can decorate a function too."""
    if _idle.get() is not None:
        yield
        return
    idle: list[LocalWorkers] = []
    token = _idle.set(idle)
    try:
        yield
    finally:
        _idle.reset(token)
        for workers in idle:
            workers.close()


@contextmanager
def local_workers(jobs: int | None, tasks: int, timeout: float) -> Iterator["LocalWorkers"]:
    """As many as `jobs`, or as the cores, unless there are fewer tasks. Every task must have ended when it is left."""
    from loky import cpu_count

    from frpbench.engine.workers import LocalWorkers

    most = jobs or cpu_count()
    needed = min(most, tasks)
    idle = _idle.get()
    if idle is None:
        with closing(LocalWorkers(needed, timeout)) as workers:
            yield workers
        return
    if idle and not needed <= idle[-1].slots <= most:
        idle.pop().close()
    workers = idle.pop() if idle else LocalWorkers(needed, timeout)
    workers.timeout = timeout
    try:
        yield workers
    except BaseException:  # some may still be at work
        workers.close()
        raise
    idle.append(workers)

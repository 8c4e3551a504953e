"""Workers behind a Dask scheduler."""

import logging
import multiprocessing
import threading
import uuid
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from typing import Any

from frpbench.engine.task import Reply, Task
from frpbench.engine.workers import TICK, LocalWorkers, lost
from frpbench.errors import InputError
from frpbench.training.job import Outcome

_on_dask_thread = threading.local()


def _run_in_child(task: Task, timeout: float, run: str) -> Reply:
    """Each Dask thread hands its jobs to a child, for the same isolation and timeouts as at home.

    Each run gets a new child, which imports the plugins as they are now.
    """
    if getattr(_on_dask_thread, "run", None) != run:
        multiprocessing.current_process().daemon = False  # Dask starts workers as daemons, which may have no child
        if hasattr(_on_dask_thread, "workers"):
            _on_dask_thread.workers.close()
        _on_dask_thread.workers = LocalWorkers(1, timeout)
        _on_dask_thread.run = run
    workers: LocalWorkers = _on_dask_thread.workers
    future = workers.submit(task)
    while True:
        if replies := workers.finished([future]):
            return replies[future]


class DaskWorkers:
    def __init__(self, address: str, timeout: float) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('needs Dask. In the clone, run: pip install ".[dask]"', option="scheduler") from None
        try:
            self._client: Any = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}", option="scheduler") from None
        self._executor = self._client.get_executor(pure=False)
        self._address, self._timeout, self._run = address, timeout, uuid.uuid4().hex
        self._is_lost = False
        # Dask logs a traceback for a lost connection, which we report in words.
        self._log = logging.getLogger("distributed.client")
        self._was_silent, self._log.disabled = self._log.disabled, True

    @property
    def slots(self) -> int:
        """Asked afresh, because a batch queue's workers join late."""
        if not self._check_lost():
            with suppress(OSError, RuntimeError):
                return max(1, sum(self._client.nthreads().values()))
        return 1

    def submit(self, task: Task) -> Future[Reply]:
        if not self._check_lost():
            with suppress(OSError, RuntimeError):
                return self._executor.submit(_run_in_child, task, self._timeout, self._run)
            self._is_lost = True
        return Future()

    def _check_lost(self) -> bool:
        self._is_lost |= self._client.status != "running"
        return self._is_lost

    def finished(self, futures: Collection[Future[Reply]]) -> dict[Future[Reply], Reply]:
        done = futures if self._check_lost() else wait(futures, timeout=TICK, return_when=FIRST_COMPLETED).done
        return {future: self._reply(future) for future in done}

    def _reply(self, future: Future[Reply]) -> Reply:
        if future.cancelled() or not future.done():  # Dask cancels every job when it loses its scheduler
            self._is_lost = True
            return Reply(Outcome(error=f"the Dask scheduler at {self._address} was lost; run again to resume"))
        error = future.exception()
        return lost(error) if error else future.result()

    def close(self) -> None:
        try:
            with suppress(OSError, RuntimeError):
                self._client.close()
        finally:
            self._log.disabled = self._was_silent

"""Spawned worker processes that can be killed."""

import atexit
import os
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import chdir, suppress
from copy import copy
from dataclasses import replace
from multiprocessing import resource_tracker
from typing import Any

import numpy as np
from loky.backend import get_context
from pebble import CONSTS, ProcessExpired, ProcessPool

from frpbench.engine import reaper
from frpbench.engine.garbage_collection import collect_less_often
from frpbench.engine.task import Reply, Task
from frpbench.errors import explain_error
from frpbench.training.job import Outcome

# One thread a worker: jobs fill the cores, and sums come out the same whatever their number is.
THREAD_LIMITS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM", "NUMEXPR_NUM", "POLARS_MAX")
WORKER_ENVIRONMENT = {f"{library}_THREADS": "1" for library in THREAD_LIMITS} | {
    "PYTHONSAFEPATH": "1",  # nothing is imported from the working directory
    "PYTHONHASHSEED": "0",
}
# Unlike the standard library's, loky's children do not rerun the user's script, so it needs no main guard.
LOKY: Any = get_context("loky")
CONSTS.sleep_unit = 0.02  # pebble takes up to two of these to stop
TICK = 0.1  # seconds between looks at the running jobs
LONGEST_GAP = 1.0
LAST_MESSAGES = 1.0  # seconds for reading what a worker sent before it died


class Stopwatch:
    """Counts only the time in which the machine ran. Read it often: a long gap is taken for a pause."""

    def __init__(self) -> None:
        self._seconds = 0.0
        self._last_read = time.monotonic()

    def seconds(self) -> float:
        now = time.monotonic()
        self._seconds += min(now - self._last_read, LONGEST_GAP)
        self._last_read = now
        return self._seconds


class _Worker(LOKY.Process):
    def __init__(self, reaper_input: int, **options: Any) -> None:
        super().__init__(env=WORKER_ENVIRONMENT, **options)
        self.reaper_input = reaper_input
        self._terminated = False
        self._since_death: Stopwatch | None = None

    def start(self) -> None:
        if sys.platform == "win32":
            super().start()
        else:
            self._start_deaf_to_ctrl_c()
        with suppress(OSError):
            os.write(self.reaper_input, f"{self.pid}\n".encode())

    def _start_deaf_to_ctrl_c(self) -> None:
        """Ctrl-C reaches a terminal's every process. A worker inherits this block, and starts with no traceback."""
        assert sys.platform != "win32"
        resource_tracker.ensure_running()  # which would lift the block if it started later
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            super().start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def is_alive(self) -> bool:
        """Pebble hears of a crash late, or it would blame the last job that it had read of, maybe another model's."""
        if super().is_alive():
            return True
        if self._terminated:
            return False
        self._since_death = self._since_death or Stopwatch()
        return self._since_death.seconds() < LAST_MESSAGES

    def kill_descendants(self) -> None:
        if super().is_alive():
            reaper.kill_descendants(self.pid)

    def terminate(self) -> None:
        self._terminated = True
        self.kill_descendants()
        super().terminate()


def _start_worker() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a Python handler would never run during a native hang
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):  # a model's prints must not reach the results
        os.dup2(nowhere, stream)
    # The old objects would fail on Windows, where they write to a console or in a code page.
    sys.stdout = sys.stderr = os.fdopen(nowhere, "w", encoding="utf-8", errors="replace")
    atexit.register(reaper.kill_descendants, os.getpid())
    collect_less_often()


def _run_and_tidy(task: Task) -> Reply:
    """The next job in this worker may be another model's, so the settings that a model may change are put back."""
    try:
        with chdir("."), np.errstate(), warnings.catch_warnings():
            return task.run()
    finally:
        if sklearn := sys.modules.get("sklearn"):
            with ThreadPoolExecutor(1) as fresh:  # its settings belong to a thread, so a new one has the defaults
                sklearn.set_config(**fresh.submit(sklearn.get_config).result())


def lost(error: BaseException) -> Reply:
    return Reply(Outcome(error=f"its worker was lost ({explain_error(error)})"))


class LocalWorkers:
    def __init__(self, count: int, timeout: float) -> None:
        self.slots, self.timeout = count, timeout
        self._stopwatches: dict[Future[Reply], Stopwatch] = {}
        self._locks: list[Any] = []
        self._processes: list[_Worker] = []
        self._unfinished: set[Future[Reply]] = set()
        self._reaper = subprocess.Popen(
            [sys.executable, "-P", reaper.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # out of Ctrl-C's reach
        )
        self._pool = self._new_pool()

    def _new_pool(self) -> ProcessPool:
        context = copy(LOKY)
        context.Process = self._new_process
        context.RLock = self._new_lock
        return ProcessPool(self.slots, initializer=_start_worker, context=context)

    def _new_process(self, **options: Any) -> _Worker:
        assert self._reaper.stdin
        self._processes.append(_Worker(self._reaper.stdin.fileno(), **options))
        return self._processes[-1]

    def _new_lock(self) -> Any:
        """Pebble drops its locks before it stops its workers, and one that is still starting would fail aloud."""
        self._locks.append(LOKY.RLock())
        return self._locks[-1]

    def submit(self, task: Task) -> Future[Reply]:
        self._replace_broken_pool()
        future = self._pool.schedule(_run_and_tidy, args=(task,))
        self._unfinished.add(future)
        return future

    def _replace_broken_pool(self) -> None:
        """Pebble gives up when a worker dies between jobs, and never answers the tasks that it had not yet sent."""
        if self._pool.active:
            return
        self._stop_pool()
        for future in self._unfinished:
            if not future.done():
                future.set_exception(BrokenExecutor("it ended before it took up the job"))
        self._pool = self._new_pool()

    def finished(self, futures: Collection[Future[Reply]]) -> dict[Future[Reply], Reply]:
        """Waits a moment. Call it again and again: it also ends the jobs that have outlasted the timeout."""
        self._replace_broken_pool()
        for future in futures:
            # Pebble's own timeout goes by the clock, so it would count a pause.
            if future.running() and self._stopwatches.setdefault(future, Stopwatch()).seconds() > self.timeout:
                future.cancel()
        done = wait(futures, timeout=TICK, return_when=FIRST_COMPLETED).done
        for future in done:
            self._stopwatches.pop(future, None)
            self._unfinished.discard(future)
        return {future: self._reply(future) for future in done}

    def _reply(self, future: Future[Reply]) -> Reply:
        if future.cancelled():
            return Reply(Outcome(error=f"timed out after {self.timeout:g} s on one fit; a longer timeout may help"))
        error = future.exception()
        if isinstance(error, ProcessExpired):
            return Reply(Outcome(error=f"its process died with exit code {error.exitcode}"))
        if error:
            return replace(lost(error), blameless=isinstance(error, BrokenExecutor))
        return future.result()

    def _stop_pool(self) -> None:
        # First, since an idle worker ends as soon as the pool stops, and its children can then no longer be found.
        for process in self._processes:
            process.kill_descendants()
        self._pool.stop()
        self._pool.join()
        self._locks.clear()
        self._processes.clear()

    def close(self) -> None:
        self._stop_pool()
        self._reaper.kill()
        self._reaper.communicate()

import os

import psutil
import pytest

from frpbench.core.settings import Execution
from frpbench.engine.dispatch import run_tasks
from frpbench.engine.kept_workers import keeping_workers, local_workers
from frpbench.training.job import Outcome


def worker_ids(**options):
    outcomes = run_tasks([lambda: Outcome(details={"id": os.getpid()})] * 2, Execution(**options))
    return {outcome.details["id"] for outcome in outcomes}


def test_workers_serve_every_step_of_a_block_and_end_with_it():
    with keeping_workers():
        with keeping_workers():
            first = worker_ids(jobs=1)
        assert worker_ids(jobs=1) == first
    assert not any(map(psutil.pid_exists, first))


def test_kept_workers_obey_each_step_s_jobs_and_timeout():
    with keeping_workers():
        with local_workers(2, 5, 60) as two:
            pass
        with local_workers(2, 1, 7) as again:
            assert (again, again.timeout) == (two, 7)
        with local_workers(1, 5, 60) as one:
            assert one.slots == 1
        with local_workers(2, 5, 60) as more:
            assert more.slots == 2


def test_workers_are_not_kept_after_an_interruption():
    with keeping_workers():
        first = worker_ids(jobs=1)
        with pytest.raises(KeyboardInterrupt), local_workers(1, 1, 60):
            raise KeyboardInterrupt
        assert not any(map(psutil.pid_exists, first))
        assert worker_ids(jobs=1)

"""A program that ends a run's workers when the run ends without doing so, as after a kill -9.

It reads their process ids until its input closes. A worker could not do this itself: native code may hold its
interpreter, and a timer would also go off after a pause.
"""

import sys
from contextlib import suppress

import psutil


def kill_descendants(pid: int) -> None:
    """The processes that a model started, such as joblib's or another program."""
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def main() -> None:
    workers = []
    for line in sys.stdin:
        with suppress(psutil.Error):
            workers.append(psutil.Process(int(line)))
    for worker in workers:
        with suppress(psutil.Error):
            if worker.is_running():  # false too if its id has gone to another process
                kill_descendants(worker.pid)
                worker.kill()


if __name__ == "__main__":
    main()

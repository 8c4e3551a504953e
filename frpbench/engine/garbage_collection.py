"""Python's search for reference cycles, in the processes that are ours: a command's and its workers'."""

import atexit
import gc

COLLECT_AFTER = 20_000  # new objects. At Python's usual 700, a twentieth of the time goes on looking for cycles.


def collect_less_often() -> None:
    """And not at all as the process ends, where the search takes a third of a second and frees nothing of use."""
    gc.set_threshold(COLLECT_AFTER)
    atexit.register(gc.freeze)

"""Standard output is for results, so what a plugin prints goes to standard error."""

import sys
import threading
from contextlib import AbstractContextManager, nullcontext, redirect_stdout


def prints_to_stderr() -> AbstractContextManager[object]:
    """In the main thread alone: two threads that swapped the stream in turn could leave it swapped."""
    return redirect_stdout(sys.stderr) if threading.current_thread() is threading.main_thread() else nullcontext()

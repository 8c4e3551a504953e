"""A process that runs models for the app. It can be killed with its workers, and a crash ends only it."""

import asyncio
import os
import pickle
import subprocess
import sys
import traceback
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any, TypeAlias

import psutil

from frpbench.engine.reaper import kill_descendants
from frpbench.errors import FrpbenchWarning, InputError, ModelError, explain_error

Listener: TypeAlias = Callable[..., None]

_living: set["Child"] = set()


class StoppedError(ModelError):
    """The user stopped the work."""


class Progress:
    """In the child: the way to the page that is waiting."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def __call__(self, done: int, total: int) -> None:
        _send(self._stream, ("progress", (done, total)))

    def preview(self, content: Any) -> None:
        """A part of the result, to show meanwhile."""
        _send(self._stream, ("preview", (content,)))


class Child:
    """It starts at the first call, keeps its memory between calls, and starts afresh after an end."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = asyncio.Lock()
        self._waiter = ThreadPoolExecutor(1)  # its own, or children that hang would use up a shared pool

    @property
    def is_busy(self) -> bool:
        return self._turn.locked()

    async def call(self, function: Callable[..., Any], *arguments: Any, **listeners: Listener | None) -> Any:
        """`function(*arguments, progress)` in the child. It raises only InputError and ModelError.

        The listeners, `progress` and `preview`, are called on the event loop.
        """
        loop = asyncio.get_running_loop()

        def tell(kind: str, content: Sequence[Any]) -> None:
            if listener := listeners.get(kind):
                loop.call_soon_threadsafe(listener, *content)

        async with self._turn:
            process = self._started()
            reply = self._waiter.submit(_exchange, process, (function, arguments), tell)
            try:
                kind, content = await asyncio.wrap_future(reply)
            except (EOFError, OSError, pickle.UnpicklingError):
                if self._process is not process:
                    raise StoppedError("It was stopped.") from None
                self.stop()
                raise ModelError(f"The process that ran the models crashed (code {process.returncode}).") from None
        if kind == "error":
            raise content
        return content

    def _started(self) -> "subprocess.Popen[bytes]":
        if self._process is None or self._process.poll() is not None:
            # -P keeps the working directory's files from being imported. Ctrl-C goes to the app alone.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import main; main()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            _living.add(self)
        return self._process

    def stop(self) -> None:
        process, self._process = self._process, None
        _living.discard(self)
        if process is None or process.poll() is not None:
            return
        with suppress(psutil.Error):
            psutil.Process(process.pid).suspend()  # or it would replace each worker that is killed
        kill_descendants(process.pid)
        process.kill()
        process.wait()


async def call_once(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a child of its own."""
    child = Child()
    try:
        return await child.call(function, *arguments)
    finally:
        child.stop()


def stop_children() -> None:
    for child in list(_living):
        child.stop()


def _send(stream: IO[bytes], message: Any) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


def _exchange(process: "subprocess.Popen[bytes]", request: Any, tell: Listener) -> tuple[str, Any]:
    assert process.stdin and process.stdout
    _send(process.stdin, request)
    while True:
        kind, content = pickle.load(process.stdout)
        if kind in ("result", "error"):
            return kind, content
        tell(kind, content)


def main() -> None:
    # The pipes are taken out of reach of a model that prints or reads.
    incoming = os.fdopen(os.dup(0), "rb")
    outgoing = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    warnings.simplefilter("ignore", FrpbenchWarning)  # each is shown as a note
    requests = SimpleQueue[Any]()
    Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    while True:
        function, arguments = requests.get()
        try:
            reply = "result", function(*arguments, Progress(outgoing))
        except (InputError, ModelError) as error:
            reply = "error", error
        except Exception as error:
            traceback.print_exc()
            reply = "error", ModelError(explain_error(error))
        _send(outgoing, reply)


def _listen(incoming: IO[bytes], requests: "SimpleQueue[Any]") -> None:
    """The pipe closes when the app ends, however it ends."""
    try:
        while True:
            requests.put(pickle.load(incoming))
    finally:
        kill_descendants(os.getpid())
        os._exit(1)

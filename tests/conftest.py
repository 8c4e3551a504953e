"""No test reaches the network, and only those that ask for the downloaded datasets can see them."""

import gc
import os
import signal
import socketserver
import subprocess
import sys
import threading
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import settings

import frpbench
from frpbench.engine.kept_workers import keeping_workers
from frpbench.errors import UnavailableError

settings.register_profile("quick", max_examples=50, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

sys.path.append(str(Path(__file__).parent / "offline"))
import_module("network_guard").pass_on(os.environ)

# As the command does. Threads that wait for each other on busy cores make small matrices many times slower.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

DOWNLOADED_DATA = os.environ.get("FRPBENCH_DATA")
NEW_WORKERS = {"app", "contributing", "test_isolation.py", "test_kept_workers.py", "test_survival.py"}


def pytest_configure(config):
    # A suite that a shell starts in the background ignores Ctrl-C, and so would the commands that the tests start.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    config.addinivalue_line("markers", "downloaded_data: sees FRPBENCH_DATA, and must pass or skip without it")
    config.addinivalue_line("markers", "slow: takes over 3 s, so `python start.py test` leaves it to .ci/run")


def pytest_collectstart():
    os.environ.pop("FRPBENCH_DATA", None)


def pytest_itemcollected(item):
    if "dataset" in item.fixturenames:
        item.add_marker("downloaded_data")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with pytest.MonkeyPatch.context() as patch:
        if DOWNLOADED_DATA and item.get_closest_marker("downloaded_data"):
            patch.setenv("FRPBENCH_DATA", DOWNLOADED_DATA)
        return (yield)


@pytest.fixture(scope="session", autouse=True)
def closed_proxy():
    """The guard sees only Python's sockets. Browsers and native libraries get a proxy that hangs up on them.

    It also replaces the machine's own proxy, which may be on loopback and lead outside.
    """
    with (
        socketserver.TCPServer(("127.0.0.1", 0), socketserver.BaseRequestHandler) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        address = f"http://127.0.0.1:{server.server_address[1]}"
        variables = {f"{scheme}_proxy": address for scheme in ("http", "https", "all")}
        variables["no_proxy"] = "localhost,127.0.0.1,::1"
        for name, value in variables.items():
            patch.setenv(name, value)
            patch.setenv(name.upper(), value)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield
        server.shutdown()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FRPBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module", autouse=True)
def shared_workers(request):
    """A worker takes a second to start. The tests of workers and of plugins' files need new ones each time."""
    needs_new = NEW_WORKERS.intersection(request.path.parts[-2:])
    with nullcontext() if needs_new else keeping_workers():
        yield


@pytest.fixture
def no_garbage():
    """For a test that counts warnings: what another test left may warn when it is collected."""
    gc.collect()


@pytest.fixture(scope="session")
def cli(private_cache):
    """Runs the real command in a process of its own."""

    def run(*arguments, cwd=None, env=None):
        return subprocess.run(
            [sys.executable, "-m", "frpbench", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            cwd=cwd,
            env={**os.environ, "COLUMNS": "80", **(env or {})},
            timeout=300,
        )

    return run


@pytest.fixture
def command(monkeypatch, capsys, private_cache):
    """Runs the command in this process, which is quicker, and returns what `cli` does."""
    from frpbench.cli import invoke

    def run(*arguments):
        capsys.readouterr()
        code = invoke([str(argument) for argument in arguments])
        return subprocess.CompletedProcess(arguments, code, *capsys.readouterr())

    monkeypatch.setenv("COLUMNS", "80")
    return run


@pytest.fixture(scope="session")
def installed():
    from frpbench.registry.discovery import discover  # NumPy must not load before its threads are limited

    return discover()


@pytest.fixture(scope="session")
def cylinders(private_cache):
    return frpbench.load("gfrp-cylinders")


@pytest.fixture(scope="session")
def dataset(private_cache, installed):
    """Loads a dataset by name, or skips the test where its file is absent. It marks the test `downloaded_data`."""

    def load(name):
        try:
            installed.dataset(name).path(download=False)
        except UnavailableError:
            pytest.skip(f"the file of {name} is not in the folder that FRPBENCH_DATA names")
        return frpbench.load(name)

    return load


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Where everything is installed, a skipped test is a hole and not a pass."""
    report = yield
    if report.skipped and os.environ.get("FRPBENCH_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped under FRPBENCH_NO_SKIPS: {report.longrepr}"
    return report

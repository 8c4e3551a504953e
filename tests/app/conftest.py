"""The real command on loopback, with a plugin of an invented member, and headless Chromium."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

PLUGIN = '''
import os, time
from pathlib import Path
import polars as pl
from frpbench import Card, Column, Dataset, Equation, Estimate, Learner, Problem, at_most, hookimpl, optional

HERE = Path(__file__).parent
TIE = Problem(
    "tie", "Strength of an invented tie", Column("P", "strength", "kN"),
    [Column("w", "width", "mm"), Column("t", "total thickness", "mm"),
     optional("plies", "number of plies"), optional("t_ply", "thickness of one ply", "mm")],
    inputs=["w", "t"],
    estimates=[Estimate("t", "plies times one ply", lambda t_ply, plies: t_ply * plies, exact=True)],
    examples=[{"w": 50, "t": 2, "plies": 2, "P": 100}],
)

def rows(path):
    """Each study is stronger than w*t by a bias of its own, from 0.8 to 1.2."""
    tests = [(f"S{n}", 40.0 + 5 * k + 4 * n % 11, 1.0 + k, 0.8 + 0.04 * n) for n in range(11) for k in range(6)]
    return pl.DataFrame([{"study": s, "w": w, "t": t, "P": w * t * bias} for s, w, t, bias in tests])

def guide(w, t):
    if (w == 666).any():
        os._exit(7)
    return w * at_most(t, 8, "the cap on thickness")

class Hangs:
    def fit(self, X, y):
        (HERE / "hung.pid").write_text(str(os.getpid()))
        time.sleep(600)

    def predict(self, X):
        return X[:, 0]

@hookimpl
def frpbench_problems():
    return [TIE]

@hookimpl
def frpbench_datasets():
    return [Dataset(Card("ties", "tie", "Invented ties", official=True), HERE, rows)]

@hookimpl
def frpbench_models():
    return [Equation("tie-guide", guide, "tie", family="guide"), Learner("hangs", Hangs, problem="tie")]
'''


@pytest.fixture(scope="session")
def start_app(tmp_path_factory, private_cache):
    pytest.importorskip("nicegui", reason="needs the extra named app")
    folder = tmp_path_factory.mktemp("app")
    (folder / "ties.py").write_text(PLUGIN)

    @contextmanager
    def start(port=0):
        command = [sys.executable, "-m", "frpbench", "app", "--no-browser", "--port", str(port), "--plugin", "ties.py"]
        env = {**os.environ, "FRPBENCH_HOME": str(folder / "home"), "FRPBENCH_DATA": ""}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=folder, env=env) as process:
            try:
                yield SimpleNamespace(url=process.stdout.readline().strip(), process=process, folder=folder)
            finally:
                process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)

    return start


@pytest.fixture(scope="session")
def app(start_app):
    with start_app() as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    sync_api.expect.set_options(timeout=90_000)
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """Fails its test on any script error, request beyond loopback, or text that ran as code."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(90_000)
    own = ("http://127.0.0.1:", "ws://127.0.0.1:", "blob:", "data:")
    context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    context.expose_function("ran", lambda: faults.append("text ran as code"))
    page = context.new_page()
    page.on("websocket", lambda socket: socket.url.startswith(own) or faults.append(socket.url))
    yield page
    context.close()
    assert not faults

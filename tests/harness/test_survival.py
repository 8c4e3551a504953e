"""The cache, interruptions and Dask, with real processes."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import polars as pl
import psutil
import pytest

import frpbench
from frpbench.engine import origins, reaper
from frpbench.engine.workers import LocalWorkers

MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "workers.md"

# Each fit leaves a mark, and all but the first two wait while the gate exists.
PLUGIN = """
import os, time, uuid
from contextlib import suppress
from pathlib import Path
import numpy as np
import frpbench

def take_ticket(folder):
    for ticket in ("first", "second"):
        with suppress(FileExistsError):
            (folder / ticket).touch(exist_ok=False)
            return True
    return False

class Slow:
    def fit(self, x, y):
        folder = Path({folder!r})
        (folder / "fits" / f"{{os.getpid()}}-{{uuid.uuid4()}}").touch()
        late = not take_ticket(folder)
        while late and (folder / "gate").exists():
            time.sleep(0.05)
        self.level = np.random.choice(y) + {offset}
    def predict(self, x):
        return np.full(len(x), self.level)

@frpbench.hookimpl
def frpbench_models():
    return [frpbench.Learner("slow", Slow)]
"""

pytestmark = pytest.mark.slow


class Bench:
    """Holds the plugin as an installed package, which is what the cache keeps."""

    def __init__(self, folder):
        self.folder, self.plugin, self.gate = folder, folder / "installed" / "slow.py", folder / "gate"
        (write_metadata(self.plugin.parent, "slow") / "entry_points.txt").write_text("[frpbench]\nslow = slow\n")
        (folder / "fits").mkdir()
        self.write_plugin(0)

    def write_plugin(self, offset):
        self.plugin.write_text(PLUGIN.format(folder=str(self.folder), offset=offset))
        forget_plugin()

    @property
    def fits(self):
        return [int(mark.name.split("-")[0]) for mark in (self.folder / "fits").iterdir()]

    def run(self, *tests, **options):
        """The scores, and how many fits they took."""
        before = len(self.fits)
        run = frpbench.run(*tests, models="slow", repeats=1, jobs=1, **options)
        return run.scores()["mape"][0], len(self.fits) - before

    def start(self, *more, **options):
        command = ["run", "--models", "slow", "--repeats", "1", "--format", "json", *more]
        return psutil.Popen(
            [sys.executable, "-m", "frpbench", *command], stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
        )

    def entries(self):
        return [path for path in (self.folder / "cache").glob("jobs/*/*") if not path.name.startswith(".")]


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.setenv("FRPBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    made = Bench(tmp_path)
    monkeypatch.syspath_prepend(made.plugin.parent)
    monkeypatch.setenv("PYTHONPATH", str(made.plugin.parent), prepend=os.pathsep)
    yield made
    forget_plugin()


def forget_plugin():
    """As a new Python process would."""
    sys.modules.pop("slow", None)
    for remembered in (origins.plugin_packages, origins.package_digest, origins._distribution):
        remembered.cache_clear()


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def upgrade(folder, library, monkeypatch):
    """Makes a library report another version, here and in workers."""
    write_metadata(folder, library)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(origins, "version_of", origins.version_of.__wrapped__)
    monkeypatch.setattr(origins, "_distribution", cache(origins._distribution.__wrapped__))


def write_metadata(folder, name):
    record = folder / f"{name}-99.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 99\n")
    return record


def test_only_what_a_change_reaches_is_run_again(bench, cylinders, monkeypatch):
    mape, fits = bench.run()
    assert fits == 5
    assert bench.run() == (mape, 0)

    damaged = bench.entries()[0]
    damaged.write_bytes(damaged.read_bytes().replace(b'"predictions": [', b'"predictions": [1'))
    assert bench.run() == (mape, 1)

    # The fold that holds the edited test out never sees its measured value.
    edited = cylinders.frame.with_columns(cylinders.frame["fcc"].clone().scatter(0, 58.0))
    assert bench.run(replace(cylinders, frame=edited))[1] == 4
    assert bench.run(params={"slow": {"log_inputs": False}})[1] == 5
    with monkeypatch.context() as patch:
        upgrade(bench.folder / "site", "optuna", patch)
        assert bench.run() == (mape, 5)

    bench.write_plugin(1)
    other, fits = bench.run()
    assert other != mape and fits == 5


def test_a_plugin_file_is_run_every_time(bench):
    file = bench.folder / "loose.py"
    file.write_text(bench.plugin.read_text().replace('"slow"', '"loose"'))
    for fits in (5, 10):
        assert frpbench.run(models="loose", plugins=[file], repeats=1, jobs=1).ok
        assert (len(bench.fits), bench.entries()) == (fits, [])


def test_a_package_that_changed_after_its_import_is_not_run(bench):
    bench.run()
    bench.plugin.write_text(bench.plugin.read_text() + "OFFSET = 1")
    with pytest.raises(frpbench.InputError, match=r"another revision of slow\. Restart Python"):
        bench.run(seed=1)
    assert len(bench.entries()) == 5


def test_a_failure_is_not_cached(bench):
    bench.write_plugin("None")
    assert bench.run()[0] is None
    assert not bench.entries()


@pytest.mark.parametrize("how", ["kill", "ctrl-c"] if os.name == "posix" else ["kill"])
def test_an_interrupted_run_leaves_no_worker_and_resumes(bench, how):
    bench.gate.touch()
    process = bench.start("--jobs", "1")
    until(lambda: len(bench.fits) == 3 and len(bench.entries()) == 2)
    family = process.children(recursive=True)
    process.kill() if how == "kill" else process.send_signal(signal.SIGINT)
    until(lambda: all(map(is_gone, [process, *family])))
    errors = process.communicate()[1]
    assert how == "kill" or (process.returncode == 130 and b"Traceback" not in errors)
    bench.gate.unlink()
    mape, fits = bench.run()
    assert fits == 3
    assert bench.run(cache=False) == (mape, 5)


@pytest.mark.skipif(os.name != "posix", reason="it signals a process group")
def test_ctrl_c_at_a_terminal_while_workers_start_prints_nothing(bench):
    bench.gate.touch()
    process = bench.start("--jobs", "2", start_new_session=True)
    until(lambda: sum("popen_loky" in " ".join(child.cmdline()) for child in process.children()) == 2)
    time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    assert (process.communicate(timeout=60), process.returncode) == ((b"", b""), 130)


@pytest.mark.skipif(os.name != "posix", reason="it calls the C library's sleep")
def test_a_killed_runs_worker_ends_though_native_code_holds_its_interpreter(bench):
    bench.write_plugin("__import__('ctypes').PyDLL(None).sleep(600)")
    process = bench.start("--jobs", "1")
    until(lambda: bench.fits)
    worker = psutil.Process(bench.fits[0])
    process.kill()
    until(lambda: is_gone(worker))
    process.communicate()


@pytest.mark.skipif(os.name != "posix", reason="it stops a process group")
def test_a_pause_longer_than_the_timeout_fails_no_model(bench):
    bench.gate.touch()
    process = bench.start("--jobs", "1", "--timeout", "5", start_new_session=True)
    until(lambda: len(bench.fits) == 3)
    os.killpg(process.pid, signal.SIGSTOP)
    time.sleep(6)
    os.killpg(process.pid, signal.SIGCONT)
    time.sleep(0.5)
    bench.gate.unlink()
    assert json.loads(process.communicate(timeout=60)[0])[0]["status"] == "ok"


def test_two_runs_at_once_agree(bench):
    one, other = (json.loads(process.communicate()[0])[0]["mape"] for process in [bench.start(), bench.start()])
    assert bench.run() == (one, 0) == (other, 0)


def stop(process):
    if not is_gone(process):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


class Cluster:
    """Started by the commands of docs/reference/workers.md, but on free ports."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        card = folder / "scheduler.json"
        self.scheduler = self.launch("scheduler", "--port", "0", "--scheduler-file", card)
        until(lambda: card.exists() and card.read_text().endswith("}"))
        self.address = json.loads(card.read_text())["address"]

    def launch(self, role, *more, env=None):
        (recipe,) = re.findall(rf"^dask {role} .*?(--host.*?) &$", MANUAL.read_text(encoding="utf-8"), re.MULTILINE)
        command = [sys.executable, "-m", "dask", role, *more, *recipe.split()]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = psutil.Popen(command, cwd=self.folder, env={**os.environ, **(env or {})}, **quiet)
        self.stack.callback(stop, process)
        return process

    def add_worker(self, env=None):
        return self.launch("worker", self.address, "--nthreads", "1", env=env)


@pytest.fixture
def cluster(tmp_path):
    pytest.importorskip("distributed", reason="the dask extra is not installed")
    with ExitStack() as stack:
        yield Cluster(tmp_path, stack)


def listening_hosts(*processes):
    family = [member for process in processes for member in [process, *process.children(recursive=True)]]
    sockets = [socket for member in family for socket in member.net_connections()]
    return {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN}


def test_dask_gives_the_same_predictions_though_a_worker_is_killed(bench, cluster):
    workers = [cluster.add_worker() for _ in range(2)]
    bench.gate.touch()
    process = bench.start("--scheduler", cluster.address, "--models", "ann-tuned", "--trials", "3")
    until(lambda: len(bench.fits) == 4 and len(bench.entries()) == 5 + 2)  # both workers are inside a fit
    assert listening_hosts(cluster.scheduler, process, *workers) == {"127.0.0.1"}
    stop(workers[0])
    bench.gate.unlink()
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    assert len(bench.fits) == 6
    at_home = frpbench.run(models="slow,ann-tuned", repeats=1, trials=3, cache=False).scores()
    assert pl.read_json(output)["model", "mape", "rmse"].equals(at_home["model", "mape", "rmse"])


def test_a_lost_scheduler_is_named_and_finished_jobs_are_kept(bench, cluster):
    cluster.add_worker()
    bench.gate.touch()
    process = bench.start("--scheduler", cluster.address)
    until(lambda: len(bench.fits) == 3 and len(bench.entries()) == 2)
    stop(cluster.scheduler)
    output, errors = process.communicate(timeout=120)
    assert (process.returncode, b"Traceback" in errors) == (1, False), errors
    assert f"scheduler at {cluster.address} was lost" in json.loads(output)[0]["reason"]
    bench.gate.unlink()
    assert bench.run()[1] == 3


INSTALLED = """
import frpbench

def formula(fco):
    return {gain} * fco

@frpbench.hookimpl
def frpbench_models():
    return [frpbench.Equation("mine", formula, "confined-circular")]
"""


def test_a_dask_worker_with_another_revision_is_refused(bench, cluster, cli):
    def install(site, gain):
        record = bench.folder / site / "mine-99.dist-info"
        if not record.exists():
            write_metadata(bench.folder / site, "mine")
        (record / "entry_points.txt").write_text("[frpbench]\nmine = mine\n")
        (bench.folder / site / "mine.py").write_text(INSTALLED.format(gain=gain))
        return {"PYTHONPATH": os.pathsep.join([str(bench.folder / site), os.environ["PYTHONPATH"]])}

    def run(env):
        return cli("run", "--models", "mine", "--scheduler", cluster.address, "--format", "json", env=env)

    home = install("home", 2)
    cluster.add_worker(install("away", 3.5))
    refused = run(home)
    assert (refused.returncode, "another revision of mine" in refused.stderr) == (2, True)

    install("away", 2)
    assert not bench.entries()
    assert run(home).returncode == 0

    write_metadata(bench.folder / "away", "optuna")
    assert "a worker has optuna 99" in run(home | {"FRPBENCH_CACHE": str(bench.folder / "other")}).stderr


def test_workers_that_are_stopped_while_they_start_print_nothing(monkeypatch, capfd):
    waits = iter([0, 1.5])  # time to start, between the pool's stop and the kill
    monkeypatch.setattr(reaper, "kill_descendants", lambda pid: time.sleep(next(waits)))
    workers = LocalWorkers(1, timeout=5)
    workers.submit(None)
    workers.close()
    assert capfd.readouterr() == ("", "")

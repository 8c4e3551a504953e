"""A score belongs to the code, values and files that the user has now."""

import functools
import importlib
import os
import py_compile
import sys
from pathlib import Path

import pytest

import frpbench
from frpbench.engine.origins import file_of

pytestmark = pytest.mark.slow


@pytest.fixture
def session(write, tmp_path, monkeypatch):
    """Writes modules into a folder on the path, and imports the first."""
    monkeypatch.setenv("FRPBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    before = set(sys.modules)

    def start(folder="code", **sources):
        for name, source in sources.items():
            write(f"{folder}/{name.replace('__', '/')}.py", source)
        monkeypatch.syspath_prepend(tmp_path / folder)
        return importlib.import_module(next(iter(sources)).replace("__", "."))

    yield start
    for name in set(sys.modules) - before:
        if str(tmp_path) in (file_of(name) or ""):
            del sys.modules[name]


@pytest.fixture
def gains(cylinders):
    """Runs formulas of the form k * fco in one worker, and gives each k."""

    def run(formulas, **options):
        models = [frpbench.Equation(name, formula, "confined-circular") for name, formula in formulas.items()]
        results = frpbench.run(cylinders, models=models, repeats=1, jobs=1, **options).contests[0].results
        fco = cylinders.columns["fco"]
        return {r.model.name: r.reason or round((r.predictions[0] / fco).mean(), 9) for r in results}

    return run


def formulas_in(module):
    return {name[2:].replace("_", "-"): value for name, value in vars(module).items() if name.startswith("f_")}


VALUES = """
import functools
K = 2
def gain(): return K
def set_up():
    global READY
    READY = K
@functools.cache
def remembered(): return K
class Settings:
    def __init__(self): self.k, self.me = 2, self
    @property
    def gain(self): return K
settings = Settings()
"""
ROUTES = """
import importlib
import values, kit.inner
from values import gain, remembered, settings
K = 2
__K = 2
def f_private(fco): return __K * fco
def f_own(fco): return K * fco
def f_module(fco): return values.K * fco
def f_name(fco): return gain() * fco
def f_memoised(fco): return remembered() * fco
def f_instance(fco): return settings.me.k * fco
def f_property(fco): return settings.gain * fco
def f_package(fco): return kit.inner.K * fco
def f_by_text(fco): return importlib.import_module("values").K * fco
def f_shared_globals(fco):
    values.set_up()
    return values.READY * fco
def f_inside(fco):
    import values as late
    return late.K * fco
def f_from_inside(fco):
    from kit.inner import K
    return K * fco
def f_through_unimported(fco):
    import unimported
    return unimported.gain() * fco
"""


def test_a_value_changed_in_the_session_is_used_by_every_route(session, gains):
    unimported = "import values\ndef gain(): return values.K"
    routes = session(routes=ROUTES, values=VALUES, kit__inner="K = 2", unimported=unimported)
    formulas = formulas_in(routes)
    for k in (2, 3, 2, 3):
        routes.K = routes.__K = routes.values.K = routes.settings.k = routes.kit.inner.K = k
        assert gains(formulas) == dict.fromkeys(formulas, k)


def test_a_global_that_cannot_be_pickled_hides_no_other(session, gains):
    helper = session(
        helper="""
        import threading
        K, LOCK, STREAM, calls = 2, threading.Lock(), (n for n in (1, 2)), []
        def locked(fco):
            with LOCK:
                return K * fco
        def counting(fco):
            calls.append(STREAM)
            return 2 * len(calls) * fco
        """
    )
    assert gains({"first": helper.counting, "second": helper.counting}) == {"first": 2, "second": 2}
    helper.K = 3
    found = gains({"locked": helper.locked, "beside": lambda fco: helper.K * fco})
    assert found == {"locked": 3, "beside": 3}


def test_a_librarys_decorator_and_a_packages_data_file_go_with_the_model(session, write, gains):
    write("code/lab/gain", "2")
    source = """
        import importlib.resources
        import numpy as np
        @np.errstate(all="ignore")
        def decorated(fco): return 2 * fco
        def reading(fco): return float(importlib.resources.files("lab").joinpath("gain").read_text()) * fco
    """
    write("code/lab/__init__.py", "")
    lab = session(lab__rules=source)
    assert gains({"decorated": lab.decorated, "reading": lab.reading}) == {"decorated": 2, "reading": 2}


def test_a_file_edited_after_its_import_changes_nothing_until_it_is_reloaded(session, write, gains):
    helper = session(helper="def formula(fco): return 2 * fco")
    for edit in ("def (", "def formula(fco): return 3 * fco"):
        write("code/helper.py", edit)
        assert gains({"mine": helper.formula}) == {"mine": 2}
    assert gains({"mine": importlib.reload(helper).formula}) == {"mine": 3}


def test_an_edit_as_a_run_starts_is_not_stored_for_the_unedited_code(session, write, gains):
    late = "def formula(fco):\n    from constants import K\n    return K * fco"
    sources = {"helper": "def formula(fco): return 2 * fco", "late": late, "constants": "K = 2"}
    formulas = {"early": session(**sources).formula, "late": importlib.import_module("late").formula}

    def write_all(number):
        for name, source in sources.items():
            write(f"code/{name}.py", source.replace("2", number))

    edit_once = functools.cache(lambda: write_all("3"))  # a second writing could empty a file as a worker reads it
    assert gains(formulas, progress=lambda *_: edit_once()) == {"early": 2, "late": 3}
    write_all("2")
    assert gains(formulas) == {"early": 2, "late": 2}


@pytest.mark.parametrize("folder", ["code", "site-packages", "released/site-packages"])
def test_a_file_read_on_import_is_part_of_the_model(session, write, gains, folder):
    if folder.startswith("released"):
        write(f"{folder}/shop-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: shop\nVersion: 1\n")
    name = "shop" if folder.startswith("released") else "helper"
    source = "import pathlib\nK = float(pathlib.Path(__file__).with_name('gain').read_text())"
    write(f"{folder}/gain", "2")
    helper = session(folder, **{name: source})
    for k in (2, 2, 3):
        write(f"{folder}/gain", str(k))
        importlib.reload(helper)
        assert gains({"mine": lambda fco: helper.K * fco}) == {"mine": k}


READERS = """
import functools, os, tempfile
from pathlib import Path
import numpy as np
NAME = "gain"
def f_open(fco): return float(Path(NAME).read_text()) * fco
def f_numpy(fco): return np.loadtxt(NAME) * fco
def f_variable(fco): return float(os.getenv("FRP_GAIN")) * fco
def f_listing(fco): return len(list(Path("plies").glob("*"))) * fco
def f_exists(fco): return (3 if Path("three.txt").exists() else 2) * fco
def f_optional(fco):
    try:
        return float(Path("three" + NAME).read_text()) * fco
    except FileNotFoundError:
        return 2 * fco
def f_logging(fco):
    with open("log.txt", "a") as log, tempfile.TemporaryDirectory() as scratch:
        log.write("called")
        Path(scratch, "copy").write_text(Path(NAME).read_text())
        return float(Path(scratch, "copy").read_text()) * fco
@functools.cache
def once(): return float(Path(NAME).read_text())
def f_first_to_ask(fco): return once() * fco
def f_second_to_ask(fco): return once() * fco
"""


def test_a_job_reads_todays_files_and_variables(session, write, gains, monkeypatch):
    formulas = formulas_in(session(readers=READERS))
    for k in (2, 2, 3):
        write("gain", str(k))
        monkeypatch.setenv("FRP_GAIN", str(k))
        for ply in range(k):
            write(f"plies/{ply}", "")
        if k == 3:
            write("three.txt", "")
            write("threegain", "3")
        assert gains(formulas) == dict.fromkeys(formulas, k)


def test_the_same_code_in_another_folder_reads_that_folders_files(write, tmp_path, monkeypatch, cylinders):
    source = """
        from pathlib import Path
        import frpbench
        def beside(fco): return float(Path(__file__).with_name("gain").read_text()) * fco
        @frpbench.hookimpl
        def frpbench_models():
            return [frpbench.Equation("beside", beside, "confined-circular")]
    """
    here = frpbench.Equation("here", lambda fco: float((Path.cwd() / "gain").read_text()) * fco, "confined-circular")
    for k in (2, 3):
        write(f"lab-{k}/gain", str(k))
        monkeypatch.chdir(tmp_path / f"lab-{k}")
        run = frpbench.run(cylinders, models=["beside", here], plugins=[write(f"lab-{k}/mine.py", source)], jobs=1)
        for result in run.contests[0].results:
            assert result.predictions[0] == pytest.approx(k * cylinders.columns["fco"])


def test_stale_bytecode_of_a_late_import_is_not_run(session, write, gains):
    late = session(late="def formula(fco):\n    from constants import K\n    return K * fco")
    before = write("code/constants.py", "K = 2").stat()
    py_compile.compile("code/constants.py")
    os.utime(write("code/constants.py", "K = 3"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert gains({"late": late.formula}) == {"late": 3}


OUTSIDE = {
    "program": """
        import subprocess, sys
        def formula(fco): return float(subprocess.check_output([sys.executable, "-Sc", "print(2)"])) * fco""",
    "process": """
        import loky
        def formula(fco):
            with loky.ProcessPoolExecutor(1) as pool:
                return pool.submit(abs, -2).result() * fco""",
    "network": """
        import socket
        def formula(fco):
            with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()):
                return 2 * fco""",
    "native": """
        import polars
        def formula(fco): return polars.read_csv("gain").item() * fco""",
    "changing": """
        from pathlib import Path
        def formula(fco):
            Path("count").write_text(Path("count").read_text() + "1")
            return 2 * fco""",
    "locked": """
        import threading
        LOCK = threading.Lock()
        def formula(fco):
            with LOCK:
                return 2 * fco""",
}


def test_a_model_may_use_other_programs_files_and_locks(session, write, gains):
    write("gain", "k\n2\n")
    write("count", "")
    session(**{f"uses_{name}": source for name, source in OUTSIDE.items()})
    formulas = {name: importlib.import_module(f"uses_{name}").formula for name in OUTSIDE}
    formulas["plain"] = lambda fco: 2 * fco
    for _ in range(2):
        assert gains(formulas) == dict.fromkeys(formulas, 2)


def test_every_built_in_model_is_imported_by_workers_as_it_is_and_is_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("FRPBENCH_CACHE", str(tmp_path))
    monkeypatch.setattr("frpbench.engine.serialization.cloudpickle.register_pickle_by_value", pytest.fail)
    options = {"folds": 2, "repeats": 1, "trials": 1}
    assert frpbench.run(**options).ok
    frpbench.run(**options, progress=lambda *_: pytest.fail("a job ran again"))

"""start.py in a copy of its folder. pip and frpbench are replaced by the exit codes that a test gives them."""

import ast
import io
import runpy
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parents[1]
PROMPT = "Press Enter to close."


class Console(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "José Müller").mkdir()
    for name in ("start.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path / "José Müller")
    return tmp_path / "José Müller"


@pytest.fixture
def start(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a double click may start it anywhere
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)

    def create(environment, **options):
        for name in ("bin/python", "bin/pip", "Scripts/python.exe", "Scripts/pip.exe"):
            (environment / name).parent.mkdir(parents=True, exist_ok=True)
            (environment / name).touch()

    def run(*arguments, stdin=Console, stdout=Console, typed="\n", **outcomes):
        calls = {}

        def call(words, cwd=None, **options):
            module, *rest = words[words.index("-m") + 1 :]
            calls[module] = SimpleNamespace(words=rest, cwd=cwd)
            outcome = outcomes.get(module, 0)
            if isinstance(outcome, BaseException):
                raise outcome
            return outcome

        screen = stdout()
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ended:
            patch.setattr(venv, "create", create)
            patch.setattr(subprocess, "call", call)
            patch.setattr(sys, "argv", ["start.py", *arguments])
            patch.setattr(sys, "stdin", stdin and stdin(typed))
            patch.setattr(sys, "stdout", screen)
            patch.setattr(sys, "stderr", screen)
            runpy.run_path(str(folder / "start.py"), run_name="__main__")
        return SimpleNamespace(code=ended.value.code, screen=screen.getvalue(), calls=calls)

    return run


def test_with_no_argument_it_installs_the_app_once_and_opens_it(start, folder):
    first, second = start(), start()
    assert (first.calls["pip"].words[-1], first.calls["pip"].cwd) == (".[app]", folder)
    assert first.calls["frpbench"].words == second.calls["frpbench"].words == ["app"]
    assert list(second.calls) == ["frpbench"]
    assert (second.code, second.screen) == (0, "")


FAULTS = [
    ({"pip": 1}, 1, "The installation failed"),
    ({"frpbench": 2}, 2, ""),
    ({"frpbench": PermissionError("blocked by policy")}, 1, "PermissionError: blocked by policy"),
]


@pytest.mark.parametrize(("fault", "code", "words"), FAULTS)
def test_the_window_of_a_double_click_stays_open_after_an_error(start, fault, code, words):
    done = start(**fault)
    assert done.code == code
    assert words in done.screen and done.screen.endswith(PROMPT)


@pytest.mark.parametrize(("fault", "code", "words"), FAULTS)
@pytest.mark.parametrize(
    ("arguments", "streams"),
    [(["app"], {}), ([], {"stdin": io.StringIO}), ([], {"stdout": io.StringIO}), ([], {"stdin": None})],
)
def test_a_script_never_waits(start, arguments, streams, fault, code, words):
    done = start(*arguments, **streams, **fault)
    assert done.code == code
    assert words in done.screen and PROMPT not in done.screen


def test_a_console_with_no_keyboard_keeps_the_exit_code(start):
    assert start(typed="", frpbench=2).code == 2


def test_ctrl_c_is_no_error_to_wait_on(start):
    done = start(frpbench=KeyboardInterrupt())
    assert done.code == 130 and PROMPT not in done.screen


def test_an_old_python_is_told_so(start, monkeypatch):
    ast.parse((ROOT / "start.py").read_bytes(), feature_version=(3, 7))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, 10, 4))
        done = start()
    assert (done.code, done.calls) == (1, {})
    assert "needs Python 3.11 or newer" in done.screen and done.screen.endswith(PROMPT)


def test_started_from_inside_a_zip_file_it_asks_for_the_whole_folder(start, folder):
    (folder / "pyproject.toml").unlink()
    done = start()
    assert (done.code, done.calls) == (1, {})
    assert "extract all of it" in done.screen and done.screen.endswith(PROMPT)


def test_an_interrupted_installation_is_taken_up_again(start, folder):
    assert "ensurepip" not in start(pip=KeyboardInterrupt()).calls
    for script in folder.glob(".venv/*/pip*"):
        script.unlink()
    assert list(start().calls) == ["ensurepip", "pip", "frpbench"]


def test_frpbench_is_found_in_a_folder_whose_name_is_not_ascii(start, folder, monkeypatch):
    libraries = folder / ".venv/Lib/site-packages"
    libraries.mkdir(parents=True)
    (folder / "plugins").mkdir()
    listing = libraries / "_editable_impl_frpbench.pth"  # as hatchling writes it
    listing.write_text(f"{folder}\n{folder / 'plugins'}", encoding="utf-8")
    start()
    assert listing.read_bytes().isascii()  # and so the same in every code page
    monkeypatch.setattr(sys, "path", [])
    site.addsitedir(str(libraries))
    assert sys.path == [str(libraries), str(folder), str(folder / "plugins")]

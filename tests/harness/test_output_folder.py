import errno
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frpbench import InputError
from frpbench.output import files
from frpbench.output.files import MANIFEST, OutputFolder, file_name, write_atomically


def contents(folder):
    found = {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}
    assert set(json.loads(found.pop(MANIFEST))) == set(found)
    return found


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def cut_off(path, content):
        path.write_text("half")
        raise OSError("disk full")

    write_atomically(tmp_path / "a", "old")
    monkeypatch.setattr(Path, "write_bytes", cut_off)
    with pytest.raises(OSError, match="disk full"):
        write_atomically(tmp_path / "a", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_locked_target_is_tried_again_but_not_for_ever(tmp_path, monkeypatch):
    real, refusals = Path.replace, [PermissionError("in use")] * 3

    def locked_at_first(path, target):
        if refusals:
            raise refusals.pop()
        return real(path, target)

    monkeypatch.setattr(Path, "replace", locked_at_first)
    monkeypatch.setattr(files, "PAUSES", (0, 0, 0))
    write_atomically(tmp_path / "a", "first")
    refusals += [PermissionError("in use")] * 4
    with pytest.raises(PermissionError):
        write_atomically(tmp_path / "a", "second")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["first"]


def test_the_line_endings_of_a_checkout_on_windows_are_no_edit(tmp_path):
    OutputFolder(tmp_path).write({"kept": "a\nb\n", "edited": "a\nb\n", "binary": b"\x89PNG\r\n"})
    for name in ("kept", "edited", MANIFEST):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(b"\n", b"\r\n"))
    (tmp_path / "edited").write_bytes(b"a\r\nc\r\n")
    OutputFolder(tmp_path).write({"kept": "new", "binary": "new"})
    with pytest.raises(InputError, match="has been edited"):
        OutputFolder(tmp_path).write({"edited": "new"})
    assert contents(tmp_path) == {"kept": "new", "binary": "new", "edited": "a\nc\n"}


KILLED_WRITE = """
import os, sys
from frpbench.output.files import OutputFolder
import filelock

steps = int(sys.argv[2])
def die(event, arguments):
    global steps
    if event in ("os.rename", "os.remove"):
        steps -= 1
        if steps < 0:
            os._exit(9)
sys.addaudithook(die)
OutputFolder(sys.argv[1]).write({"d/a": "new", "e/c": "new"}, remove=["d/b"])
"""


def test_a_kill_at_any_step_of_a_write_leaves_all_the_old_files_or_all_the_new(tmp_path):
    old, new, seen = {"d/a": "old", "d/b": "old"}, {"d/a": "new", "e/c": "new"}, []
    for steps in range(40):
        folder = tmp_path / str(steps)
        OutputFolder(folder).write(old)
        code = subprocess.call([sys.executable, "-c", KILLED_WRITE, folder, str(steps)])
        OutputFolder(folder).check([*old, *new])
        assert contents(folder) in (old, new)
        if code == 0:
            break
        seen.append(contents(folder))
    assert code == 0 and old in seen and new in seen


def test_processes_that_share_a_folder_lose_nothing_from_its_manifest(tmp_path):
    script = "import sys; from frpbench.output.files import OutputFolder; folder = OutputFolder(sys.argv[1])\n"
    script += "for n in range(30): folder.write({f'{sys.argv[2]}/{n}': 'x'})"
    with ThreadPoolExecutor(3) as pool:
        codes = pool.map(lambda name: subprocess.call([sys.executable, "-c", script, tmp_path, name]), "abc")
    assert list(codes) == [0, 0, 0]
    assert len(contents(tmp_path)) == 90


@pytest.mark.parametrize("damage", ['{"a": ["1"', "", "[]", '{"a": 1}', '{"../a": []}', '{"/a": []}', '{"C:/a": []}'])
def test_a_damaged_manifest_is_named_and_nothing_is_touched(tmp_path, damage):
    OutputFolder(tmp_path).write({"a": "old"})
    (tmp_path / MANIFEST).write_text(damage)
    with pytest.raises(InputError, match=f"{MANIFEST} is damaged"):
        OutputFolder(tmp_path).write({"a": "new"})
    assert ((tmp_path / "a").read_text(), (tmp_path / MANIFEST).read_text()) == ("old", damage)


def test_a_check_finds_a_subfolder_that_cannot_be_written(tmp_path, monkeypatch):
    OutputFolder(tmp_path).write({"shut/a": "old"})
    real = os.open

    def refuse(path, *arguments, **options):  # permissions do not bind root, nor work on Windows
        if Path(path).parent.name == "shut":
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path, *arguments, **options)

    monkeypatch.setattr(os, "open", refuse)
    OutputFolder(tmp_path).check(["open/a"])
    with pytest.raises(InputError, match="cannot be written"):
        OutputFolder(tmp_path).check(["shut/deeper/b"])


def test_a_check_makes_no_folder(tmp_path):
    OutputFolder(tmp_path / "new").check(["a/b"])
    assert not list(tmp_path.iterdir())


def test_names_stay_inside_their_folder_and_apart():
    texts = ("../x", "x", "X", "con", "", "..", "a/b", "a\\b", "模型甲", "模型乙", "é", "e\u0301", "É", "\udcff")
    names = [file_name(text) for text in texts]
    assert len({name.casefold() for name in names}) == len(texts) and "con" not in names
    assert all(name.isascii() and name.replace("-", "").isalnum() for name in names)


@given(st.text(min_size=1))
def test_a_name_in_other_case_gets_another_file_where_case_is_ignored(text):
    assert (file_name(text).casefold() == file_name(text.swapcase()).casefold()) == (text == text.swapcase())

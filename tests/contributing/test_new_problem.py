"""`new problem`, for an outsider and in a checkout, and what one broken dataset costs."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import frpbench
import frpbench_datasets
from frpbench import InputError
from frpbench.engine.origins import package_digest

pytestmark = pytest.mark.slow


def fill_in(table):
    """Invented blocks that carry 0.68 fc*b*h, so that the template's 0.85 is 25% too high."""
    sizes = [(200 + 5 * row, 300, 20 + row) for row in range(12)]
    lines = [f"study {row // 2},{b},{h},{fc},{0.68 * fc * b * h / 1000}\n" for row, (b, h, fc) in enumerate(sizes)]
    with table.open("a") as stream:
        stream.writelines(lines)


def mape_of_the_equation(command, *words):
    done = command("run", *words, "--models", "squash-load", "--repeats", 1, "--jobs", 1, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)[0]["mape"]


def suggested(done):
    return [shlex.split(line)[1:] for line in done.stderr.splitlines() if line.startswith("  frpbench ")]


@pytest.fixture
def checkout(write, tmp_path, monkeypatch):
    """A checkout whose two folders stand in for the installed ones, with the cylinders as its datasets."""
    members, datasets = tmp_path / "plugins/frpbench_members", tmp_path / "datasets/frpbench_datasets"
    members.mkdir(parents=True)
    for folder in Path(frpbench_datasets.__file__).parent.glob("gfrp-cylinders*"):
        shutil.copytree(folder, datasets / folder.name)
    monkeypatch.syspath_prepend(members.parent)
    package_digest.cache_clear()
    monkeypatch.setattr(frpbench_datasets, "__file__", str(datasets / "__init__.py"))
    yield tmp_path
    package_digest.cache_clear()
    for name in [name for name in sys.modules if name.startswith("frpbench_members.my_block")]:
        del sys.modules[name]


def test_an_outsiders_problem_passes_the_check_unedited_and_runs_as_a_file_and_as_a_package(write, command, install):
    check, run = suggested(command("new", "problem", "my-block"))
    checked = command(*check, "--jobs", 1)
    assert checked.returncode == 0, checked.stdout
    for part in ("problem my-block", "dataset my-block-tests", "no tests yet", "values", "magnitude"):
        assert part in checked.stdout
    assert "holds no tests" in command(*run).stderr

    fill_in(Path("frpbench-my-block/frpbench_my_block/my-block-tests/tests.csv"))
    assert mape_of_the_equation(command, *run[1:]) == pytest.approx(25)
    equations = Path("frpbench-my-block/frpbench_my_block/equations.py")
    equations.write_text(equations.read_text().replace("0.85", "1.02"))
    assert mape_of_the_equation(command, *run[1:]) == pytest.approx(50)
    assert "check value 1 is 1530, but it gives 1836" in command(*check, "--jobs", 1).stdout
    equations.write_text(equations.read_text().replace("1.02", "0.85"))
    assert command("check", "frpbench-my-block", "--jobs", 1).returncode == 0  # by its folder
    install(Path("frpbench-my-block"))
    assert mape_of_the_equation(command, "my-block-tests") == pytest.approx(25)


def test_in_a_checkout_the_files_are_found_with_nothing_else_edited(checkout, command):
    before = set(checkout.rglob("*.*"))
    check, run = suggested(command("new", "problem", "my-block", "--dataset", "blocks"))
    assert {path.relative_to(checkout).as_posix() for path in set(checkout.rglob("*.*")) - before} == {
        "plugins/frpbench_members/my_block/problem.py",
        "plugins/frpbench_members/my_block/equations.py",
        "datasets/frpbench_datasets/blocks/card.toml",
        "datasets/frpbench_datasets/blocks/rows.py",
        "datasets/frpbench_datasets/blocks/tests.csv",
    }
    checked = command(*check, "--jobs", 1)
    assert (checked.returncode, "squash-load (my-block)" in checked.stdout) == (0, True), checked.stdout
    fill_in(checkout / "datasets/frpbench_datasets/blocks/tests.csv")
    assert mape_of_the_equation(command, *run[1:]) == pytest.approx(25)


def test_an_empty_dataset_cannot_be_official(write):
    files = {path.name: path for path in frpbench.new_problem("my-block")}
    files["card.toml"].write_text(files["card.toml"].read_text().replace("official = false", "official = true"))
    report = frpbench.check(files["plugin.py"], jobs=1)
    assert [verdict.check for verdict in report.verdicts if verdict.status == "failed"] == ["card", "rows"]


@pytest.mark.parametrize(("file", "check"), [("card.toml", "loads"), ("rows.py", "rows")])
def test_a_broken_file_costs_its_own_dataset_alone(checkout, file, check):
    (checkout / "datasets/frpbench_datasets/gfrp-cylinders-no-strain" / file).write_text("not = = right")
    with pytest.raises(InputError):
        frpbench.load("gfrp-cylinders-no-strain")
    assert len(frpbench.load("gfrp-cylinders")) == len(frpbench.load("gfrp-cylinders-as-published")) == 114
    (failed,) = [verdict for verdict in frpbench.check("datasets").verdicts if verdict.status == "failed"]
    assert (failed.subject.split()[1], failed.check) == ("gfrp-cylinders-no-strain", check)
    assert file in failed.message


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("../escape", {}, "not valid"),
        ("block", {"dataset": "../escape"}, "not valid"),
        ("sheet-bond", {}, "problem named sheet-bond already"),
        ("block", {"dataset": "gfrp-cylinders"}, "dataset named gfrp-cylinders already"),
        ("block", {"dataset": "nul"}, "device"),
        ("2-way", {}, "cannot name a folder"),
        ("class", {}, "cannot name a folder"),
        ("learners", {"package": True}, "clash"),
        ("members", {"package": True}, "clash"),
        ("started", {}, "left alone"),
        ("started", {"package": True}, "left alone"),
    ],
)
def test_a_bad_name_writes_nothing(checkout, write, name, options, words):
    write("datasets/frpbench_datasets/started-tests/notes.txt", "my work")
    write("frpbench-started/notes.txt", "my work")
    before = set(checkout.rglob("*"))
    with pytest.raises(InputError, match=words):
        frpbench.new_problem(name, **options)
    assert set(checkout.rglob("*")) == before

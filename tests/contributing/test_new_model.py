import json
from importlib.resources import files
from pathlib import Path

import pytest

import frpbench
from frpbench import InputError


def test_an_equation_for_every_problem_passes_the_check_unedited(tmp_path, monkeypatch):
    monkeypatch.delenv("FRPBENCH_DATA", raising=False)
    problems = frpbench.available("problems")["problem"]
    written = [frpbench.new_model(f"new-{problem}", tmp_path, problem=problem) for problem in problems]
    report = frpbench.check(*written, jobs=1)
    assert report.ok, str(report)
    assert report.table().filter(check="magnitude").height == len(problems)


@pytest.mark.slow
def test_a_packaged_learner_passes_the_check_and_appears_in_a_run(write, command, install):
    assert command("new", "model", "2nd-try", "--learner", "--package").stdout.strip() == "frpbench-2nd-try"
    assert command("check", "frpbench-2nd-try").returncode == 0  # by its folder, before it is installed
    install(Path("frpbench-2nd-try"))
    done = command(
        "run", "--models", "2nd-*", "--folds", 2, "--repeats", 1, "--trials", 2, "--jobs", 1, "--format", "json"
    )
    assert [(row["model"], row["status"]) for row in json.loads(done.stdout)] == [("2nd-try", "ok")]


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("../escape", {}, "not valid"),
        ("My Model", {}, "not valid"),
        ("lam-teng-2003", {}, "already"),
        ("lam-teng-2003", {"learner": True}, "already"),
        ("random", {}, "clash"),
        ("nul", {}, "clash"),
        ("learners", {"package": True}, "clash"),
        ("mine", {"problem": "confined"}, "Did you mean"),
    ],
)
def test_a_bad_name_writes_nothing(tmp_path, name, options, words):
    with pytest.raises(InputError, match=words):
        frpbench.new_model(name, tmp_path, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("existing", "package"), [("mine.py", False), ("frpbench-mine/pyproject.toml", True)])
def test_earlier_work_is_left_alone(write, tmp_path, existing, package):
    path = write(existing, "# my work")
    with pytest.raises(InputError, match="left alone"):
        frpbench.new_model("mine", package=package)
    assert [found for found in tmp_path.rglob("*") if found.is_file()] == [path]
    assert path.read_text() == "# my work"


def test_type_checkers_see_the_package():
    assert files("frpbench").joinpath("py.typed").is_file()

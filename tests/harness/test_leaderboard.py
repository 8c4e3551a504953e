import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import frpbench
from frpbench.cli import options
from frpbench.output.files import OutputFolder
from frpbench.registry.catalogue import Catalogue, Plugin
from frpbench.registry.discovery import discover

ENTRY = "gfrp-cylinders/grouped/ridge.json"
EQUATION = "gfrp-cylinders/grouped/lam-teng-2003.json"

pytestmark = pytest.mark.slow


def small_catalogue():
    whole = discover()
    models = [m for m in whole.models if m.name in ("lam-teng-2003", "ridge", "mean")]
    return replace(whole, models=models, datasets={"gfrp-cylinders": whole.dataset("gfrp-cylinders")})


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("board")
    assert len(frpbench.build_leaderboard(folder, plugins=small_catalogue())) == 6
    return folder


@pytest.fixture
def board(built, tmp_path):
    return shutil.copytree(built, tmp_path / "board")


def faults(board, catalogue: Catalogue | None = None, **options):
    return " | ".join(frpbench.verify_leaderboard(board, plugins=catalogue or small_catalogue(), **options))


def build(board, catalogue: Catalogue | None = None, **options):
    results = frpbench.build_leaderboard(board, plugins=catalogue or small_catalogue(), **options)
    return sorted(result.model.name for result in results)


def test_a_model_that_does_not_apply_is_sound_once_built(tmp_path):
    whole = small_catalogue()
    catalogue = replace(whole, models=[discover().model("ann-kumar-2023", "confined-circular")])
    assert {result.status for result in frpbench.build_leaderboard(tmp_path, plugins=catalogue)} == {"not-applicable"}
    assert faults(tmp_path, catalogue) == ""


def snapshot(board):
    return {path.relative_to(board).as_posix(): path.read_bytes() for path in board.rglob("*") if path.is_file()}


def changed(board, before):
    after = snapshot(board)
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


def altered(name, **changes):
    catalogue = small_catalogue()
    return replace(catalogue, models=[replace(m, **changes) if m.name == name else m for m in catalogue.models])


def test_a_fresh_board_verifies_holds_no_tests_and_needs_no_more_work(board):
    assert faults(board, rerun=["ridge", "lam-*"]) == ""
    before = snapshot(board)
    assert build(board) == [] and snapshot(board) == before
    assert "| 14.70 |" in (board / "gfrp-cylinders/README.md").read_text()
    assert not list(board.rglob("dataset.json"))


def test_a_gap_is_found_and_only_it_is_rebuilt(board):
    (board / ENTRY).unlink()
    assert faults(board) == f"{ENTRY}: missing"
    assert build(board) == ["ridge"]
    assert faults(board) == ""


def test_an_edited_table_and_a_stray_file_are_found(board):
    page = board / "gfrp-cylinders/README.md"
    page.write_bytes(page.read_bytes().replace(b"14.70", b"12.70"))
    (board / "extra.md").write_text("I win")
    assert faults(board).startswith("gfrp-cylinders/README.md: differs")
    assert faults(board).endswith("extra.md: is no part of the leaderboard")


def test_forged_predictions_are_found_however_well_they_are_hidden(board, cylinders):
    forged = json.loads((board / ENTRY).read_text()) | {"prediction": [cylinders.target.tolist()] * 3}
    forged["provenance"]["versions"]["numpy"] = "0.1"
    (board / ENTRY).write_text(json.dumps(forged))
    assert "edited since it was built" in faults(board)
    (board / ENTRY).unlink()
    OutputFolder(board).write({ENTRY: json.dumps(forged)})
    assert "scores.csv: differs" in faults(board)
    build(board)
    assert re.search("a rerun's predictions differ by .* other versions: numpy 0.1$", faults(board, rerun=["ridge"]))


def test_changed_data_and_a_withdrawn_model_are_found(board):
    catalogue = small_catalogue()
    dataset = catalogue.datasets["gfrp-cylinders"]
    card = replace(dataset.card, tests=0, read=frpbench.Reading(where="fco < 60"))
    fewer = replace(catalogue, datasets={dataset.name: replace(dataset, card=card)})
    assert f"{ENTRY}: stale: its data and folds changed" in faults(board, fewer)
    others = [model for model in catalogue.models if model.name != "lam-teng-2003"]
    assert "lam-teng-2003.json: no installed model" in faults(board, replace(catalogue, models=others))


def test_an_equation_is_stale_if_a_single_prediction_moves_and_not_if_it_is_only_rewritten(board):
    def rewritten(fco, fl_actual):
        return fco * (1 + 3.3 * fl_actual / fco)

    def nudged(fco, fl_actual):
        return rewritten(fco, fl_actual) * np.where(np.arange(len(fco)) == 7, 1.00001, 1)

    before = json.loads((board / EQUATION).read_text())
    assert build(board, altered("lam-teng-2003", formula=rewritten)) == []
    assert json.loads((board / EQUATION).read_text())["prediction"] == before["prediction"]
    catalogue = altered("lam-teng-2003", formula=nudged)
    assert f"{EQUATION}: stale: its predictions now differ by 0.001%" in faults(board, catalogue)
    assert build(board, catalogue) == ["lam-teng-2003"] * 2
    assert faults(board, catalogue) == ""


def test_a_changed_parameter_or_derived_quantity_is_stale(board):
    assert f"{ENTRY}: stale: its predictions" in faults(board, altered("ridge", params={"log_inputs": False}))
    catalogue = small_catalogue()
    problem = catalogue.problem("confined-circular")
    derived = [replace(d, formula=lambda fco: fco / 5) if d.name == "fl_actual" else d for d in problem.derived]
    catalogue = replace(catalogue, problems={problem.name: replace(problem, derived=derived)})
    assert f"{EQUATION}: stale: its predictions" in faults(board, catalogue)


@pytest.mark.parametrize(
    ("name", "changes", "key"),
    [
        ("ridge", {"citation": "A later edition"}, "model"),
        ("mean", {"description": "In other words"}, "model"),
        ("lam-teng-2003", {"validity": [frpbench.Range("weak", lambda fco: fco < 30)]}, "outside_validity"),
    ],
)
def test_a_changed_description_is_mended_without_a_refit_and_keeps_the_times(board, name, changes, key):
    path, catalogue = board / f"gfrp-cylinders/grouped/{name}.json", altered(name, **changes)
    before = json.loads(path.read_text())
    assert f"{name}.json: outdated: its description" in faults(board, catalogue)
    assert build(board, catalogue) == []
    after = json.loads(path.read_text())
    assert after[key] != before[key]
    assert (after["prediction"], after["fits"]) == (before["prediction"], before["fits"])
    assert faults(board, catalogue) == ""


class Level:
    """Predicts the mean, times `factor` where a study was split between training and testing."""

    def __init__(self, factor):
        self.factor = factor

    def fit(self, X, y, groups):
        self.level = y.mean() * (self.factor if len(set(groups)) > 18 else 1)

    def predict(self, X):
        return np.full(len(X), self.level)


def with_level(factor):
    catalogue = small_catalogue()
    catalogue.add(
        Plugin("level", "level"), [frpbench.Learner("level", lambda: Level(factor), sees="frame", groups=True)]
    )
    return catalogue


def test_a_model_that_moved_in_one_entry_is_stale_in_all(board):
    build(board, with_level(1))
    found = faults(board, with_level(2))
    assert "random/level.json: stale: its predictions now differ by 100%" in found
    assert "grouped/level.json: stale: its model's predictions moved in gfrp-cylinders/random/level.json" in found


def test_a_failed_rerun_keeps_the_result_and_the_fault(board):
    before, broken = snapshot(board), altered("lam-teng-2003", formula=lambda fco: 1 / 0)
    with pytest.warns(frpbench.FrpbenchWarning, match="stays as it was"):
        assert build(board, broken) == ["lam-teng-2003"] * 2
    assert changed(board, before) == set()
    assert "it now fails: ZeroDivisionError" in faults(board, broken)


def test_confirmed_code_is_not_refitted_and_a_partial_build_confirms_nothing(board, monkeypatch):
    def refits():
        totals = [0]
        assert faults(board, progress=lambda done, total: totals.append(total)) == ""
        return max(totals) - 2  # the equation is recomputed under each protocol

    assert refits() == 0
    catalogue = small_catalogue()
    variant = discover().dataset("gfrp-cylinders-no-strain")
    catalogue.datasets[variant.name] = variant
    build(board, catalogue)
    monkeypatch.setattr("frpbench.engine.lockfile.code_digest", lambda offers, catalogue: "other code")
    assert build(board, catalogue, datasets=[variant.name]) == []
    assert json.loads((board / "confirmed.json").read_text())["ridge"]["code"] == ""
    assert build(board, catalogue) == []
    assert json.loads((board / "confirmed.json").read_text())["ridge"]["code"] == "other code"


IN_EDITED_COPY = """
import json, sys
from dataclasses import replace
import frpbench
from frpbench.registry.discovery import discover

if __name__ == "__main__":
    whole = discover()
    models = [m for m in whole.models if m.name in ("lam-teng-2003", "ridge", "mean")]
    options = {"plugins": replace(whole, models=models, datasets={"gfrp-cylinders": whole.dataset("gfrp-cylinders")})}
    found = frpbench.verify_leaderboard(sys.argv[1], jobs=1, **options)
    ran = [result.model.name for result in frpbench.build_leaderboard(sys.argv[1], jobs=1, **options)]
    left = frpbench.verify_leaderboard(sys.argv[1], jobs=1, **options)
    print(json.dumps([found, ran, left]))
"""


@pytest.fixture
def code(tmp_path):
    """A copy of the harness and of its plugins, to edit."""
    for package in ("frpbench", "frpbench_learners", "frpbench_members"):
        folder = Path(next(iter(find_spec(package).submodule_search_locations)))
        shutil.copytree(folder, tmp_path / "code" / folder.name)
    (tmp_path / "code/go.py").write_text(IN_EDITED_COPY)
    return tmp_path / "code"


def verify_build_verify(code, board):
    environment = {**os.environ, "PYTHONPATH": str(code), "PYTHONDONTWRITEBYTECODE": ""}
    return json.loads(subprocess.check_output([sys.executable, code / "go.py", board], env=environment))


@pytest.mark.parametrize("factor", [10, 1.001])
def test_an_edit_to_the_harness_that_moves_predictions_fails_verify_and_build_mends_it(board, code, factor):
    encoding = code / "frpbench/training/encoding.py"
    text = encoding.read_text(encoding="utf-8")
    assert ".std()" in text
    encoding.write_text(text.replace(".std()", f".std() * {factor}"), encoding="utf-8")
    before = snapshot(board)
    found, ran, left = verify_build_verify(code, board)
    assert [fault.partition(": stale")[0] for fault in found] == [ENTRY, ENTRY.replace("grouped", "random")]
    assert (ran, left) == (["ridge", "ridge"], [])
    assert json.loads(before[ENTRY])["prediction"] != json.loads((board / ENTRY).read_text())["prediction"]
    assert not any("mean" in name or "lam-teng" in name for name in changed(board, before))


@pytest.mark.parametrize(
    ("added", "rewritten"), [(b"", set()), (b"UNUSED = 1\n", {"confirmed.json", ".frpbench-files.json"})]
)
def test_an_edit_that_moves_nothing_rewrites_no_result(board, code, added, rewritten):
    for path in code.glob("*/**/*.py"):
        path.write_bytes((path.read_bytes() + added).replace(b"\n", b"\r\n"))
    before = snapshot(board)
    assert verify_build_verify(code, board) == [[], [], []]
    assert changed(board, before) == rewritten


def test_the_commands_say_where_a_model_came_and_exit_1_on_a_fault(board, command, monkeypatch):
    monkeypatch.setattr(options, "open_catalogue", lambda files: small_catalogue())
    (board / EQUATION).unlink()
    failed = command("leaderboard", "verify", "--dir", board)
    assert (failed.returncode, failed.stdout) == (1, f"{EQUATION}: missing\n")
    built = command("leaderboard", "build", "--dir", board, "--models", "lam-*,mean")
    assert "gfrp-cylinders: lam-teng-2003 ranks 1 of 3, with a MAPE of 14.70%.\n" in built.stdout
    assert re.search(r"mean ranks 3 of 3, .* The leader is lam-teng-2003 \(14.70%\)", built.stdout)
    assert command("leaderboard", "verify", "--dir", board).returncode == 0


def test_the_official_board_stays_under_20_megabytes():
    sizes = [path.stat().st_size for path in (Path(__file__).parents[2] / "leaderboard").rglob("*")]
    assert 0 < sum(sizes) < 20e6


def test_a_build_removes_a_withdrawn_model_but_not_one_whose_package_is_absent_or_broken(board):
    catalogue = small_catalogue()
    without = replace(catalogue, models=[model for model in catalogue.models if model.name != "ridge"])
    broken = [replace(catalogue.plugins[0], fault="ImportError"), *catalogue.plugins[1:]]
    for plugins in ([], broken):
        frpbench.build_leaderboard(board, plugins=replace(without, plugins=plugins))
        assert (board / ENTRY).exists()
    frpbench.build_leaderboard(board, plugins=without)
    assert not (board / ENTRY).exists()


def test_a_build_leaves_a_folder_of_a_runs_results_alone(tmp_path):
    frpbench.run(models="unconfined", out=tmp_path)
    with pytest.raises(frpbench.InputError, match="results of a run"):
        frpbench.build_leaderboard(tmp_path, plugins=small_catalogue())
    assert frpbench.load_results(tmp_path).scores()["model"].to_list() == ["unconfined"]

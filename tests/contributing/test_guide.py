"""The examples of CONTRIBUTING.md and docs/reference/plugins.md, as printed."""

import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.core.model import Model
from frpbench.registry.catalogue import Catalogue

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?:^`(?P<file>[^`\n]+)`:\n\n)?^```(?P<language>\w+)\n(?P<text>.*?)^```$", re.MULTILINE | re.DOTALL)

pytestmark = pytest.mark.slow


def blocks(page):
    return list(BLOCK.finditer((ROOT / page).read_text(encoding="utf-8")))


def fill_in(table):
    """Invented tests, under the headers that `new` wrote."""
    headers = {header.split()[0]: header for header in pl.read_csv(table).columns}
    typical = {"b": 200, "h": 300, "fc": 30, "P": 1500}
    if "fcc" in headers:
        typical = {"D": 150, "t": 1, "fco": 35, "Ef": 70, "ffu": 1500, "eps_h": 0.012, "fcc": 80}
    generator = np.random.default_rng(0)
    rows = {headers[name]: value * generator.uniform(0.8, 1.2, 24) for name, value in typical.items()}
    pl.DataFrame({"study": [f"study {row // 4}" for row in range(24)], **rows}).write_csv(table)


@pytest.fixture
def few_built_in_models(monkeypatch):
    """A board of every model takes minutes."""
    add = Catalogue.add

    def add_few(catalogue, plugin, offers):
        if plugin.origin == "frpbench":
            offers = [o for o in offers if not isinstance(o, Model) or o.name in ("linear", "lam-teng-2003")]
        add(catalogue, plugin, offers)

    monkeypatch.setattr(Catalogue, "add", add_few)


@pytest.mark.usefixtures("few_built_in_models")
def test_contributing_goes_from_an_empty_folder_to_the_board(write, command, install):
    def carry_out(words):
        match words:
            case ["frpbench", *rest]:
                # The other official datasets would be downloaded.
                if rest[0] == "leaderboard" and "--datasets" not in rest:
                    rest += ["--datasets", "gfrp-cylinders"]
                done = command(*rest)
                assert done.returncode == 0, f"{words}\n{done.stdout}{done.stderr}"
                if rest[0] == "new":
                    for table in Path().rglob("tests.csv"):
                        if pl.read_csv(table).is_empty():
                            fill_in(table)
                return done.stdout
            case ["python", "-m", "pip", "install", "-e", folder]:
                install(Path(folder))
            case ["python", "-m", "pytest", folder]:
                (tests,) = Path(folder).glob("tests/test_*.py")
                runpy.run_path(str(tests))["test_passes_every_check"]()
            case [program, source, destination]:
                {"cp": shutil.copy, "mv": shutil.move}[program](source, destination)
            case _:
                pytest.fail(f"The guide has a command that this test cannot run: {words}")
        return ""

    printed = carry_out(["frpbench", "leaderboard", "build"])  # the board that a clone comes with
    for block in blocks("CONTRIBUTING.md"):
        if block["language"] == "shell":
            printed += "".join(carry_out(shlex.split(line)) for line in block["text"].splitlines())
        else:
            write(block["file"], block["text"])

    assert "worst-error" in printed
    board = frpbench.load_results("leaderboard").scores().filter(protocol="grouped")
    ranked = set(board.filter(pl.col("rank").is_not_null()).select("dataset", "model").iter_rows())
    assert ranked >= {
        ("gfrp-cylinders", "my-equation"),
        ("my-tests", "my-equation"),
        ("my-block-tests", "squash-load"),
        ("my-block-tests", "linear"),
    }
    scored = frpbench.run("my-block-tests", models="squash-load", repeats=1, plugins="worst_error.py")
    (result_set,) = scored.contests
    by_hand = max(abs(result_set.results[0].predictions[0] - result_set.specimens.target))
    assert scored.scores()["worst-error"].item() == pytest.approx(by_hand)


def test_the_reference_example_scores_alike_from_a_file_a_package_and_a_notebook(write, command, package, cylinders):
    source = blocks("docs/reference/plugins.md")[0]["text"]
    quick = {"folds": 2, "repeats": 1, "trials": 2, "jobs": 1}

    def from_command(*more):
        options = [word for name, value in quick.items() for word in (f"--{name}", value)]
        done = command("run", "--models", "my-*", "--no-cache", "--format", "json", *options, *more)
        return {row["model"]: row["mape"] for row in json.loads(done.stdout) if row["status"] == "ok"}

    from_file = from_command("--plugin", write("example.py", source))
    cell = {"__name__": "__main__"}
    exec(source, cell)
    from_objects = frpbench.run(models=[*cell["equation"], *cell["frpbench_models"]()], cache=False, **quick).scores()
    package("example", source)

    assert set(from_file) == {"my-equation", "my-knn"}
    assert from_command() == from_file == pytest.approx(dict(from_objects.select("model", "mape").iter_rows()))
    by_hand = cylinders.columns["fco"] + 3 * cylinders.columns["fl_actual"]
    assert from_file["my-equation"] == pytest.approx(100 * np.mean(np.abs(by_hand / cylinders.target - 1)))

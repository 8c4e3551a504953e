"""Time and peak memory of each command, on the cylinders, the bond tests and 15,000 invented bond tests.

    python benchmarks/commands.py [--learners]

--learners times one fit of each learner on the 15,000 rows instead.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from measuring import FRPBENCH, measure

import frpbench
from frpbench.output.tables import Table, render

SOME_MODELS = "*teng*,mean,ridge,ann,xgboost"
API_RELIABILITY = "import frpbench, sys; frpbench.reliability(sys.argv[1], problem=sys.argv[2])"
API_PAPER = "import frpbench, sys; frpbench.report(sys.argv[1], sys.argv[2], paper=True)"
API_ESTIMATOR = """
import frpbench, sys
from sklearn.model_selection import cross_val_predict
tests = frpbench.load(sys.argv[1], problem=sys.argv[2])
cross_val_predict(frpbench.estimator("ann", problem=sys.argv[2]), tests.X, tests.y, cv=tests.cv(repeats=1))
"""
MEMBERS = {
    "confined-circular": ("D=150", "t=1", "fco=30", "Ef=25", "eps_h=0.015", "fibre=glass"),
    "sheet-bond": ("bc=150", "fc=35", "Ef=230", "tf=0.167", "bf=50", "lf=150"),
}
API = "import frpbench, sys; frpbench.run(sys.argv[1], problem=sys.argv[2], models=sys.argv[3]).scores()"


def invented_bond_tests(count: int) -> pl.DataFrame:
    """For timing only: Chen and Teng's strength, with scatter by study and by test."""
    generator = np.random.default_rng(0)
    ranges = {"bc": (150, 300), "fc": (20, 70), "Ef": (70, 250), "tf": (0.1, 1.4), "bf": (25, 100), "lf": (60, 400)}
    table = pl.DataFrame({name: generator.uniform(*limits, count).round(2) for name, limits in ranges.items()})
    study = np.sort(generator.integers(count // 30, size=count))
    scatter = generator.lognormal(0, 0.12, count) * generator.lognormal(0, 0.15, count)[study]
    strength = frpbench.predict(table, "chen-teng-2001")["prediction"].to_numpy() * scatter
    return table.with_columns(study=pl.Series([f"study {number}" for number in study]), Pu=strength.round(2))


def commands(file: Path, problem: str, target: str) -> Iterator[tuple[str, Sequence[object]]]:
    tests, folder = (file, "--problem", problem), file.with_suffix("")
    run = (*FRPBENCH, "run", *tests, "--models", SOME_MODELS)
    yield "run", (*run, "--out", folder / "results")
    yield "run, cached", run
    yield "run, cached, from Python", (sys.executable, "-c", API, file, problem, SOME_MODELS)
    yield "validate", (*FRPBENCH, "validate", *tests)
    yield "validate, xlsx", (*FRPBENCH, "validate", file.with_suffix(".xlsx"), *tests[1:])
    yield "export", (*FRPBENCH, "export", *tests, "--out", folder / "folds.csv")
    scaled = pl.read_csv(folder / "folds.csv").select("specimen", target, prediction=pl.col(target).shuffle(0))
    scaled.write_csv(folder / "mine.csv")
    yield "score", (*FRPBENCH, "score", file, folder / "mine.csv", *tests[1:], "--models", SOME_MODELS)
    yield "predict", (*FRPBENCH, "predict", *tests, "--dataset", file, "--model", "ann")
    member = (*FRPBENCH, "predict", *MEMBERS[problem], "--dataset", *tests, "--model", "ann")
    yield "predict one member, again", member
    own = folder / "own.csv"
    unseen = pl.read_csv(file).drop("specimen", strict=False).head(3)
    unseen.with_columns(pl.col(target, "Ef") * 1.1).write_csv(own)
    yield "predict --own-tests", (*member, "--own-tests", own)
    yield "explain", (*FRPBENCH, "explain", "--dataset", *tests, "--model", "ann", "--out", folder / "explained")
    yield "report", (*FRPBENCH, "report", folder / "results", "--out", folder / "site")
    yield "report --paper", (*FRPBENCH, "report", folder / "results", "--out", folder / "paper", "--paper")
    yield "report --paper, from Python", (sys.executable, "-c", API_PAPER, folder / "results", folder / "paper")
    yield "reliability", (*FRPBENCH, "reliability", *tests)
    yield "reliability, from Python", (sys.executable, "-c", API_RELIABILITY, file, problem)
    yield "run --protocol own-tests", (*run, "--protocol", "own-tests")
    yield "cross_val_predict, in scikit-learn", (sys.executable, "-c", API_ESTIMATOR, file, problem)


def shown(command: Sequence[object]) -> str:
    measured = measure(command)
    return f"{measured.seconds:.1f} s, {measured.megabytes:.0f} MB"


def time_commands(folder: Path) -> None:
    tables = {name: frpbench.export(name).drop("^fold_.*$") for name in ("gfrp-cylinders", "frp-sheet-bond")}
    inputs = [(tables["gfrp-cylinders"], "confined-circular", "fcc"), (tables["frp-sheet-bond"], "sheet-bond", "Pu")]
    columns: dict[str, list[str]] = {}
    for table, problem, target in [*inputs, (invented_bond_tests(15_000), "sheet-bond", "Pu")]:
        file = folder / f"tests-{len(table)}.csv"
        table.write_csv(file)
        table.write_excel(file.with_suffix(".xlsx"))
        times = {label: shown(command) for label, command in commands(file, problem, target)}
        columns |= {"Command": list(times), f"{len(table):,} rows": list(times.values())}
    print(render([Table(pl.DataFrame(columns))], "md"))

    measure([*FRPBENCH, "new", "model", "mine", "--out", folder])
    others = {
        "--help": (*FRPBENCH, "--help"),
        "importing polars and pandera": (sys.executable, "-c", "import polars, pandera.polars"),
        "run, every model on the cylinders": (*FRPBENCH, "run"),
        "the same, cached": (*FRPBENCH, "run"),
        "list models": (*FRPBENCH, "list", "models"),
        "show": (*FRPBENCH, "show", "gpr"),
        "check": (*FRPBENCH, "check", folder / "mine.py"),
        "leaderboard verify": (*FRPBENCH, "leaderboard", "verify"),
        "report, the leaderboard": (*FRPBENCH, "report", "--out", folder / "site"),
    }
    os.environ["FRPBENCH_CACHE"] = str(folder / "another-cache")
    table = pl.DataFrame({"Command": list(others), "Time": list(map(shown, others.values()))})
    print(render([Table(table)], "md"))


def time_learners(folder: Path) -> None:
    invented_bond_tests(15_000).write_csv(file := folder / "tests.csv")
    run = (*FRPBENCH, "run", file, "--problem", "sheet-bond", "--test-size", 0.2, "--format", "json")
    rows = []
    for model in frpbench.available("models").filter(problem="any")["model"]:
        measured = measure([*run, "--models", model])
        result = pl.read_json(measured.output.encode()).row(0, named=True)
        rows.append((model, f"{measured.seconds:.1f}", f"{measured.megabytes:.0f}", result["reason"]))
    print(render([Table(pl.DataFrame(rows, ["Learner", "Seconds", "MB", "Not run because"], orient="row"))], "md"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", action="store_true")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FRPBENCH_CACHE"] = str(Path(folder, "cache"))
        (time_learners if parser.parse_args().learners else time_commands)(Path(folder))


if __name__ == "__main__":
    main()

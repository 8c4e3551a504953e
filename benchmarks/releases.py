"""Runs one task of `in_release.py` on the same tests and folds, by this tree or by release 0.2.0."""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

import frpbench
from frpbench.cli.output import note
from frpbench.commands.predict.changed_inputs import measured
from frpbench.core.settings import Protocol
from frpbench.data.protocol import make_folds
from frpbench.errors import UnavailableError
from frpbench.registry.catalogue import Catalogue
from frpbench.registry.discovery import discover

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "ff61f87"  # 0.2.0
BEST, CODES = "best equation", "design codes"


def parser_of(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--datasets", help="by default, the official ones and those that stand in for them")
    parser.add_argument("--part", choices=["development", "exam"])
    parser.add_argument("--learners", default="hybrid-ensemble", help='NAME,... or "" for none, which is quicker')
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-release", action="store_true", help="measure this tree alone")
    return parser


def measure(task: str, options: argparse.Namespace, with_codes: bool) -> pl.DataFrame:
    """The task's rows for each dataset, with its `part`, each model's `role`, and the `release`: now or 0.2.0."""
    catalogue = discover()
    frames = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        trees = {"now": ROOT} if options.no_release else {"now": ROOT, "0.2.0": _unpacked(folder / "release")}
        for tests in _datasets(catalogue, options):
            roles = _roles(tests, catalogue, with_codes)
            roles += [(name, name) for name in options.learners.split(",") if name]
            _export(tests, list(dict(roles)), options.seed, folder)
            for release, tree in trees.items():
                note(f"{tests.name}, {release}")
                rows = _run(task, tree, folder).join(pl.DataFrame(roles, ["model", "role"], orient="row"), on="model")
                about = {"dataset": tests.name, "part": tests.card.part, "release": release}
                frames.append(rows.with_columns(**{name: pl.lit(value) for name, value in about.items()}))
    return pl.concat(frames)


def _datasets(catalogue: Catalogue, options: argparse.Namespace) -> Iterator[frpbench.Specimens]:
    cards = [dataset.card for dataset in catalogue.datasets.values()]
    usual = [card.name for card in cards if card.official or card.stands_in_without]
    for name in options.datasets.split(",") if options.datasets else usual:
        if options.part in (None, catalogue.dataset(name).card.part):
            try:
                yield frpbench.load(name, plugins=catalogue)
            except UnavailableError as error:
                note(f"Not measured: {name}. {error}")


def _roles(tests: frpbench.Specimens, catalogue: Catalogue, with_codes: bool) -> list[tuple[str, str]]:
    """The best equation is picked with hindsight, among those that cover every test and have nothing to fit."""
    equations = [model for model in catalogue.models_of(tests.problem.name) if isinstance(model, frpbench.Equation)]
    plain = [e for e in equations if not (e.free or e.trained_on or e.other_member or e.family == "baseline")]
    covering = [equation for equation in plain if equation.covers(tests.columns).all()]
    best = min(covering, key=lambda equation: np.abs(equation.predict(tests.columns) / tests.target - 1).mean())
    codes = [equation for equation in covering if equation.family == "guide" and with_codes]
    return [(best.name, BEST), *((equation.name, CODES) for equation in codes)]


def _export(tests: frpbench.Specimens, models: Sequence[str], seed: int, folder: Path) -> None:
    folds = make_folds(tests, Protocol(repeats=1, seed=seed)).assignment[0]
    rows = tests.frame.select("specimen", tests.problem.target.name, study="group")
    rows = rows.with_columns(*(measured(tests, name) for name in tests.given), fold=folds)
    rows.write_parquet(folder / "tests.parquet")
    about = {"problem": tests.problem.name, "lacks": list(tests.card.stands_in_without), "models": models, "seed": seed}
    (folder / "task.json").write_text(json.dumps(about))


def _unpacked(folder: Path) -> Path:
    archive = ["git", "archive", RELEASE, "frpbench", "plugins", "datasets"]
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(archive, cwd=ROOT))) as files:
        files.extractall(folder, filter="data")
    return folder


def _run(task: str, tree: Path, folder: Path) -> pl.DataFrame:
    paths = os.pathsep.join(map(str, (tree, tree / "plugins", tree / "datasets")))
    command = [sys.executable, "-W", "ignore", str(Path(__file__).with_name("in_release.py")), task, str(folder)]
    subprocess.run(command, env={**os.environ, "PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"}, check=True)
    return pl.read_parquet(folder / "rows.parquet")

"""Regenerates all folds, the leaderboard, and the pages and the figure that are made from them."""

import argparse
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import frpbench

ROOT = Path(__file__).resolve().parents[1]
FIGURE_DATASET = "gfrp-cylinders"


def run_script(name: str) -> None:
    runpy.run_path(str(ROOT / name), run_name="__main__")


def draw_splits(destination: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        results, site = Path(scratch, "results"), Path(scratch, "site")
        shutil.copytree(ROOT / "leaderboard" / FIGURE_DATASET, results / FIGURE_DATASET)
        frpbench.report(results, site, figures=["splits"], formats=["svg"])
        shutil.copyfile(site / "figures" / FIGURE_DATASET / "grouped" / "splits.svg", destination)


def renew(docs_only: bool) -> None:
    if not docs_only:
        run_script("datasets/write_folds.py")
        if subprocess.call([sys.executable, "-P", "-m", "frpbench", "leaderboard", "build"], cwd=ROOT):
            sys.exit("The leaderboard was not built, so the docs were left as they are.")
    run_script("docs/generate.py")
    run_script("docs/quote_board.py")
    draw_splits(ROOT / "docs" / "splits.svg")
    print("Regenerated. `git status` shows what changed.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python start.py renew", description=__doc__)
    parser.add_argument("--docs", action="store_true", help="regenerate the docs alone")
    try:
        renew(parser.parse_args().docs)
    except frpbench.InputError as error:
        sys.exit(f"Error: {error}")

"""The waits that users feel, for several checkouts side by side, each time with an empty cache.

    python benchmarks/waiting.py CHECKOUT... [--rounds 3] [--build]

Each checkout is used as `python start.py app` has set it up. They take turns, and the median time is shown.
--build adds one `leaderboard build` from an empty folder, which takes minutes.
"""

import argparse
import os
import tempfile
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from statistics import median

import polars as pl
from measuring import Measured, measure

from frpbench.output.tables import Table, render

PYTHON = ".venv/Scripts/python.exe" if os.name == "nt" else ".venv/bin/python"
NEW_FOLDER = "FOLDER"
JOBS = (
    "run",
    "run frp-rc-beam-shear --repeats 1",
    "predict bc=150 fc=35 Ef=230 tf=0.167 bf=50 lf=150",
    f"report --out {NEW_FOLDER}",
)
BUILD = f"leaderboard build --dir {NEW_FOLDER}"


def first_time(job: str, checkout: Path) -> Measured:
    with tempfile.TemporaryDirectory() as scratch, chdir(checkout):
        words = [Path(scratch, "out") if word == NEW_FOLDER else word for word in job.split()]
        environment = os.environ | {"FRPBENCH_CACHE": str(Path(scratch, "cache"))}
        return measure([checkout / PYTHON, "-P", "-m", "frpbench", *words], environment)


def compare(job: str, checkouts: Sequence[Path], rounds: int) -> dict[str, str]:
    turns = [[first_time(job, checkout) for checkout in checkouts] for _ in range(rounds)]
    row, times = {"Command": job}, []
    for checkout, measured in zip(checkouts, zip(*turns, strict=True), strict=True):
        times.append(median(one.seconds for one in measured))
        row[checkout.name] = f"{times[-1]:.1f} s, {max(one.megabytes for one in measured):.0f} MB"
    return row | {"Last over first": f"{times[-1] / times[0]:.2f}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkouts", nargs="+", type=lambda text: Path(text).absolute(), metavar="CHECKOUT")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--build", action="store_true")
    options = parser.parse_args()
    rows = [compare(job, options.checkouts, options.rounds) for job in JOBS]
    if options.build:
        rows.append(compare(BUILD, options.checkouts, rounds=1))
    print(render([Table(pl.DataFrame(rows))], "md"))


if __name__ == "__main__":
    main()

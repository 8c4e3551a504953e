"""Rewrites folds.csv beside each card. When a dataset's rows or groups change, raise the card's version too."""

from pathlib import Path

import polars as pl

import frpbench
from frpbench.data.protocol import make_folds


def write_folds() -> None:
    for card in sorted(Path(__file__).parent.glob("frpbench_datasets/*/card.toml")):
        tests = frpbench.load(card.parent.name)
        repeats = make_folds(tests, frpbench.Protocol()).assignment
        folds = [pl.Series(f"fold_{number}", assigned) for number, assigned in enumerate(repeats, 1)]
        tests.frame.select("specimen", "group", *folds).write_csv(card.with_name("folds.csv"))


if __name__ == "__main__":
    write_folds()

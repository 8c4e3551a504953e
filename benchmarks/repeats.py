"""The search for repeated tests: how many planted copies it finds, and its time on large tables.

python benchmarks/repeats.py
"""

import time
import warnings

import numpy as np
import polars as pl

import frpbench

DATASETS = {"gfrp-cylinders": "fco", "frp-rc-columns": "fc", "frp-rc-beam-shear": "fc", "frp-sheet-bond": "fc"}
FAULTS = ("rounded", "cube", "one wrong input", "doubled")
DRAWS, COPIES = 6, 5
SIZES = (10_000, 100_000)


def table_of(tests: frpbench.Specimens) -> pl.DataFrame:
    measured = [name for name in tests.given if name not in tests.estimated]
    return tests.frame.select(*measured, tests.problem.target.name, study="group")


def spoiled(rows: pl.DataFrame, fault: str, strength: str, target: str) -> pl.DataFrame:
    if fault == "rounded":
        numbers = pl.col(pl.Float64)
        return rows.with_columns(pl.when(numbers >= 10).then(numbers.round()).otherwise(numbers.round_sig_figs(2)))
    factors = {"cube": (strength, 1.25), "one wrong input": ("Ef", 0.7), "doubled": (target, 2)}
    column, factor = factors[fault]
    return rows.with_columns(pl.col(column) * factor)


def share_found(name: str, fault: str, study: pl.Expr) -> float:
    tests = frpbench.load(name)
    rows = table_of(tests)
    found = 0
    for seed in range(DRAWS):
        copies = spoiled(rows.sample(COPIES, seed=seed), fault, DATASETS[name], tests.problem.target.name)
        planted = pl.concat([rows, copies.with_columns(study=study)])
        repeats = frpbench.load(planted, problem=tests.problem.name, skip_bad_rows=True).repeats
        found += len({repeat.row for repeat in repeats if repeat.row >= len(rows)})
    return found / DRAWS / COPIES


def large_table(size: int) -> pl.DataFrame:
    """Real beams, each varied by 10% and rounded: a crowded table, which is the hard case."""
    random = np.random.default_rng(0)
    rows = table_of(frpbench.load("frp-rc-beam-shear")).drop("ffu", "Af", strict=False)
    rows = rows[random.integers(len(rows), size=size)]
    varied = [column * random.lognormal(0, 0.1, size) for column in rows if column.dtype == pl.Float64]
    studies = pl.Series("study", [f"study {row // 20}" for row in range(size)])
    return rows.with_columns(*(column.round_sig_figs(3) for column in varied), studies)


def main() -> None:
    warnings.simplefilter("ignore", frpbench.FrpbenchWarning)
    for place, study in {"another study": pl.lit("another"), "the same study": pl.col("study")}.items():
        print(f"Planted copies found, in {place}: {', '.join(FAULTS)}")
        for name in DATASETS:
            print(f"  {name:20}", *(f"{share_found(name, fault, study):5.0%}" for fault in FAULTS))
    for size in SIZES:
        tests = frpbench.load(large_table(size), problem="beam-shear", skip_bad_rows=True)
        start = time.perf_counter()
        repeats = tests.repeats
        seconds = time.perf_counter() - start
        sure = sum(repeat.is_sure for repeat in repeats)
        print(f"{size:,} rows with no copy: {seconds:.1f} s, {len(repeats)} pairs listed, {sure} as sure")


if __name__ == "__main__":
    main()

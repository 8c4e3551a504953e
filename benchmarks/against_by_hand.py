"""frpbench against the by-hand script, side by side, on the same columns and folds of the development datasets.

    python benchmarks/against_by_hand.py [--seeds 0,1,2]

Each side gets one process for each dataset and seed, which runs all four models. For a model's own time, frpbench gets
a further whole process, start-up included, while the by-hand figure is the script's own clock, which leaves it out.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import polars as pl
from measuring import FRPBENCH, measure

import frpbench
from frpbench.output.tables import Table, render

MODELS = ("gpr", "ann-tuned", "svr-tuned", "xgboost-tuned")
DEVELOPMENT = ("gfrp-cylinders", "frp-rc-columns-concentric", "frp-rc-columns", "frp-rc-beam-shear", "frp-sheet-bond")
OPTIONS = ("--trials", 30, "--jobs", 2)
BY_HAND = (sys.executable, Path(__file__).with_name("by_hand.py"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", default="0,1,2")
    seeds = [int(seed) for seed in parser.parse_args().seeds.split(",")]
    processes, scores, alone = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            run = (*FRPBENCH, "run", *OPTIONS, "--repeats", 1, "--seed", seed, "--no-cache", "--format", "json")
            for name in DEVELOPMENT:
                table = Path(folder, f"{name}-{seed}.csv")
                table_of(name, seed).write_csv(table)
                theirs = measure([*BY_HAND, table, "--target", frpbench.load(name).problem.target.name, *OPTIONS])
                ours = measure([*run, name, "--models", ",".join(MODELS)])
                processes.append((name, theirs.seconds, ours.seconds, theirs.megabytes, ours.megabytes))
                print(seed, *processes[-1], file=sys.stderr)
                by_hand = json.loads(theirs.output)
                for row in json.loads(ours.output):
                    scores.append(
                        (row["model"], name, *map(by_hand[row["model"]].get, ("seconds", "mape")), row["mape"])
                    )
            alone += [(model, measure([*run, *DEVELOPMENT, "--models", model]).seconds) for model in MODELS]
    report(processes, scores, alone, len(seeds))


def table_of(name: str, seed: int) -> pl.DataFrame:
    """Without the columns after the folds: our learners do not see them, and the script would take them for inputs."""
    exported = frpbench.export(name, seed=seed)
    return exported.select(exported.columns[: exported.columns.index("fold_1") + 1])


def report(processes: list, scores: list, alone: list, seeds: int) -> None:
    times = pl.DataFrame(
        processes, ["Dataset", "By hand, s", "frpbench, s", "By hand, MB", "frpbench, MB"], orient="row"
    )
    totals = (pl.col("^.*, s$").sum() / seeds, pl.col("^.*, MB$").max())
    times = pl.concat(
        [
            times.group_by("Dataset", maintain_order=True).agg(totals),
            times.select(pl.lit("all").alias("Dataset"), *totals),
        ]
    )
    times = times.with_columns((pl.col("By hand, s") / pl.col("frpbench, s")).alias("Times faster"))
    each = pl.DataFrame(scores, ["Model", "Dataset", "By hand, s", "By hand, MAPE", "frpbench, MAPE"], orient="row")
    own = pl.DataFrame(alone, ["Model", "frpbench, s"], orient="row").group_by("Model").agg(pl.all().mean())
    geometric = pl.col("^.*, MAPE$").log().mean().exp()
    models = each.group_by("Model").agg(pl.col("By hand, s").sum() / seeds, geometric).join(own, on="Model")
    models = models.with_columns((pl.col("frpbench, MAPE") / pl.col("By hand, MAPE")).alias("MAPE ratio"))
    for table in (
        times,
        models.sort("Model"),
        each.group_by("Model", "Dataset").agg(geometric).sort("Model", "Dataset"),
    ):
        print(render([Table(table.with_columns(pl.col(pl.Float64).round_sig_figs(4)))], "md"))


if __name__ == "__main__":
    main()

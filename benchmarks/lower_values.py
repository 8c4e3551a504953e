"""How safe and how tight the characteristic values of `frpbench predict` are on unseen studies, beside 0.2.0's.

    python benchmarks/lower_values.py [--part development] [--learners ""] [--save FILE.parquet]

Each fold's tests are given to `predict`, with the other folds' studies as its dataset. Plate ends count as anchored.
It needs git, from which it takes release 0.2.0.
"""

import polars as pl
from releases import measure, parser_of

from frpbench.output.tables import Table, decimals, render
from frpbench.scoring.error_statistics import TAIL


def pinball(end: str) -> pl.Expr:
    """The loss of a 5% fractile, on a log scale. The true fractile has the least."""
    margin = (pl.col("measured") / pl.col(end)).log()
    return pl.max_horizontal(TAIL * margin, (TAIL - 1) * margin).mean()


def scores(rows: pl.DataFrame) -> pl.DataFrame:
    """For each dataset and role, as means over its models, on the tests to which each release gives an interval."""
    rows = rows.filter(pl.col("lower").is_not_null().all().over("dataset", "model", "specimen"))
    is_ok, is_below = pl.col("status") == "ok", pl.col("measured") < pl.col("characteristic")
    figures = {
        "Below (%)": 100 * is_below.mean(),
        "Below among ok (%)": 100 * is_below.filter(is_ok).mean(),
        "Below the interval (%)": 100 * (pl.col("measured") < pl.col("lower")).mean(),
        "Inside (%)": 100 * pl.col("measured").is_between("lower", "upper").mean(),
        "ok (%)": 100 * is_ok.mean(),
        "loss": pinball("lower"),
    }
    keys = ["role", "part", "dataset", "model"]
    by_model = rows.group_by("release", *keys, maintain_order=True).agg(**figures)
    now, before = (by_model.filter(release=release).drop("release") for release in ("now", "0.2.0"))
    before = before.select(*keys, "loss", **{"0.2.0: below (%)": "Below (%)", "0.2.0: ok (%)": "ok (%)"})
    both = now.join(before, on=keys, how="left", maintain_order="left")
    both = both.with_columns((pl.col("loss") / pl.col("loss_right")).alias("Loss over 0.2.0's"))
    return both.drop("loss", "loss_right", "model").group_by("role", "part", "dataset", maintain_order=True).mean()


def main() -> None:
    parser = parser_of(__doc__)
    parser.add_argument("--save", help="keep each test's row in this Parquet file")
    options = parser.parse_args()
    rows = measure("lower_values", options, with_codes=True)
    if options.save:
        rows.write_parquet(options.save)
    tables = []
    for (role,), frame in scores(rows).group_by("role", maintain_order=True):
        frame = frame.drop("role").sort("part", maintain_order=True)
        means = frame.drop("dataset").group_by("part", maintain_order=True).mean()
        overall = frame.drop("part", "dataset").mean().with_columns(part=pl.lit("all"))
        shown = pl.concat([frame, means, overall], how="diagonal").with_columns(pl.col("dataset").fill_null("Mean"))
        formats = {name: decimals(1 if name.endswith("(%)") else 2) for name in shown.columns[2:]}
        tables.append(Table(shown, role, formats=formats))
    print(render(tables, "md"), end="")


if __name__ == "__main__":
    main()

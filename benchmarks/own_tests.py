"""What three own tests gain on unseen studies, as a mean over ten draws, beside 0.2.0's update.

    python benchmarks/own_tests.py [--part development] [--learners ""]

Each figure is an updated model's MAPE over that of the best equation with no update, on the same tests. It needs git,
from which it takes release 0.2.0.
"""

import polars as pl
from releases import BEST, measure, parser_of

from frpbench.output.tables import Table, decimals, render


def main() -> None:
    rows = measure("own_tests", parser_of(__doc__).parse_args(), with_codes=False)
    best = rows.filter(role=BEST).select("dataset", "release", "draw", best="before")
    rows = rows.join(best, on=["dataset", "release", "draw"], maintain_order="left").sort("part", maintain_order=True)
    rows = rows.with_columns(share=pl.col("after") / pl.col("best"), column=pl.format("{}, {}", "role", "release"))
    frame = rows.pivot("column", index=["part", "dataset"], values="share", aggregate_function="mean")
    means = frame.drop("dataset").group_by("part", maintain_order=True).mean()
    overall = frame.drop("part", "dataset").mean().with_columns(part=pl.lit("all"))
    shown = pl.concat([frame, means, overall], how="diagonal").with_columns(pl.col("dataset").fill_null("Mean"))
    print(render([Table(shown, formats=dict.fromkeys(shown.columns[2:], decimals(3)))], "md"), end="")


if __name__ == "__main__":
    main()

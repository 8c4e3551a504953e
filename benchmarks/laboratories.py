"""How often `predict` calls a laboratory unusual, and takes a test for a known one, on the development datasets.

Each study is given as new tests, with the other studies as the dataset. One in ten should be unusual. Then a few of
the dataset's own tests are given, rounded to two and to three figures. All should be named as known.

python benchmarks/laboratories.py
"""

import warnings
from dataclasses import replace

import numpy as np
import polars as pl

import frpbench
from frpbench.commands.predict.answer import already_known
from frpbench.commands.predict.laboratory import laboratories
from frpbench.data.read_report import ReadReport
from frpbench.registry.discovery import discover
from frpbench.scoring.error_model import ErrorModel
from frpbench.scoring.input_space import inputs_of

DRAWS = 10


def rounded(tests: frpbench.Specimens, figures: int) -> frpbench.Specimens:
    frame = tests.frame.with_columns(pl.col(pl.Float64).round_sig_figs(figures))
    return replace(tests, frame=frame, report=ReadReport())


def measure(tests: frpbench.Specimens) -> dict[str, object]:
    errors, generator = tests.reference_errors, np.random.default_rng(0)
    unusual, mistaken = [], 0
    for study in np.unique(tests.groups):
        own = tests.groups == study
        new = tests.take(own)
        mistaken += already_known(new, new.target, [tests.take(~own)]).count()
        model = ErrorModel.fit(tests, errors, ~own & np.isfinite(errors), inputs_of(tests))
        unusual += [found.is_unusual for found in laboratories(model, new, errors[own], new.groups)]
    row = {"dataset": tests.name, "studies": len(unusual), "unusual": np.mean(unusual)}
    row["new, taken as known"] = mistaken / len(tests)
    for figures in (3, 2):
        drawn = [rounded(tests.take(generator.permutation(len(tests)) < 3), figures) for _ in range(DRAWS)]
        found = [already_known(new, new.target, [tests]).count() / len(new) for new in drawn]
        row[f"found at {figures} figures"] = np.mean(found)
    return row


def main() -> None:
    warnings.simplefilter("ignore", frpbench.FrpbenchWarning)
    cards = [dataset.card for dataset in discover().datasets.values()]
    rows = [measure(frpbench.load(card.name)) for card in cards if card.official and card.part == "development"]
    with pl.Config(float_precision=3, tbl_cols=-1, tbl_width_chars=140):
        print(pl.DataFrame(rows))


if __name__ == "__main__":
    main()

"""Seconds to fit the error model at 15,000 rows, and to answer for one member once the models are fitted.

python benchmarks/prediction_speed.py [DATASET]
"""

import sys
import time
from dataclasses import replace

import numpy as np
import polars as pl

import frpbench
from frpbench.commands.predict.changed_inputs import rows_of
from frpbench.commands.predict.predicting import Predictor
from frpbench.scoring.error_model import ErrorModel
from frpbench.scoring.input_space import inputs_of

ROWS, STUDIES = 15_000, 500


def main(dataset: str = "frp-rc-beam-shear") -> None:
    tests = frpbench.load(dataset)
    generator = np.random.default_rng(0)
    many = rows_of(tests, generator.integers(0, len(tests), ROWS))
    strengths = pl.Series(tests.problem.target.name, many.target * generator.lognormal(0, 0.1, ROWS))
    studies = pl.Series("group", generator.integers(0, STUDIES, ROWS)).cast(pl.String)
    many = replace(many, frame=many.frame.with_columns(strengths, studies, specimen=pl.int_range(ROWS)))
    start = time.perf_counter()
    repeats = len(many.repeats)  # the folds need them too, so a command has found them before any fit
    print(f"The search for repeats, which finds {repeats:,}: {time.perf_counter() - start:.2f} s")
    start = time.perf_counter()
    model = ErrorModel.fit(many, many.reference_errors, np.isfinite(many.reference_errors), inputs_of(many))
    model.interval(model.space.place(tests.columns))
    print(f"A fit at {ROWS:,} rows, with SciPy's import: {time.perf_counter() - start:.2f} s")

    predictor = Predictor.of(tests.problem.name, tests)
    for words, row in (("The first answer, by every default model", 0), ("Another member", len(tests) // 2)):
        start = time.perf_counter()
        predictor.predict(rows_of(tests, np.array([row])))
        print(f"{words}: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])

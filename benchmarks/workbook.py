"""Times a checked schedule once the models are fitted: python benchmarks/workbook.py [MEMBERS...]"""

import sys
import time

import numpy as np
import polars as pl

from frpbench.commands.predict.predicting import Predictor
from frpbench.commands.predict.workbook.schedule import schedule_workbook


def beams(count: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    ranges = {"b (mm)": (150, 450), "d (mm)": (180, 600), "a/d": (2.5, 6), "fc (MPa)": (25, 60)}
    ranges |= {"rho (%)": (0.4, 2), "Ef (GPa)": (40, 60), "V_Ed (kN)": (20, 90)}
    columns = {header: random.uniform(low, high, count).round(1) for header, (low, high) in ranges.items()}
    return pl.DataFrame({"Member": [f"B{number + 1}" for number in range(count)], **columns})


def main() -> None:
    predictor = Predictor.of("beam-shear", note=lambda text: None)
    predictor.answer(beams(5))  # the fits
    for count in map(int, sys.argv[1:] or (30, 1_000, 10_000)):
        start = time.perf_counter(), time.process_time()
        answer = predictor.answer(beams(count), demand="V_Ed")
        predicted = time.perf_counter(), time.process_time()
        content = schedule_workbook(answer)
        written = time.perf_counter(), time.process_time()
        predicting, writing = np.diff([start, predicted, written], axis=0)
        print(
            f"{count:>6,} members: {predicting[0]:.1f} s to predict ({predicting[1]:.1f} s of CPU), "
            f"{writing[0]:.1f} s for the workbook ({writing[1]:.1f} s of CPU), {len(content) / 1e6:.2f} MB"
        )


if __name__ == "__main__":
    main()

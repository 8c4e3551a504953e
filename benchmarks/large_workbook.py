"""Time and memory to read a table at the limits, 100,000 tests of 30 columns, as xlsx and as CSV.

python benchmarks/large_workbook.py [TESTS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from measuring import measure

COLUMNS = 30
READ = "import sys, frpbench; print(len(frpbench.load(sys.argv[1], problem='beam-shear')))"


def invented_beams(tests: int) -> pl.DataFrame:
    chance = np.random.default_rng(0)
    spans = {"b": (150, 400), "d": (200, 500), "a_d": (2.5, 6), "fc": (25, 60), "rho (%)": (0.5, 2), "Ef": (40, 140)}
    spans |= {"V": (30, 150)}
    spans |= {f"reading {number}": (1, 9) for number in range(COLUMNS - len(spans) - 1)}
    columns = {name: chance.uniform(*span, tests).round(2) for name, span in spans.items()}
    return pl.DataFrame({"study": [f"Study {row // 50}" for row in range(tests)], **columns})


def main() -> None:
    tests = int(sys.argv[1]) if len(sys.argv) > 1 else 99_999  # the header's cells count too
    beams = invented_beams(tests)
    with tempfile.TemporaryDirectory() as folder:
        workbook, text = Path(folder, "beams.xlsx"), Path(folder, "beams.csv")
        beams.write_excel(workbook)
        beams.write_csv(text)
        for path in (workbook, text):
            taken = measure([sys.executable, "-c", READ, path])
            size = path.stat().st_size / 1e6
            print(
                f"{path.name}: {size:.1f} MB, {int(taken.output):,} tests of {COLUMNS} columns, "
                f"{taken.seconds:.1f} s, {taken.megabytes:.0f} MB of memory"
            )


if __name__ == "__main__":
    main()

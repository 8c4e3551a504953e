"""Invented tests, and results whose errors are known."""

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.data.protocol import make_folds
from frpbench.registry.discovery import discover
from frpbench.scoring.result import ModelInfo
from frpbench.views.figures.figure import Rows, amount, layer, panel
from frpbench.views.figures.files import FORMATS, printed


@pytest.fixture(scope="session")
def rows():
    generator = np.random.default_rng(0)
    span = generator.uniform(1, 9, 60).round(3) + 0.0007
    studies = np.repeat([f"s{number}" for number in range(10)], 6)
    return pl.DataFrame(
        {"study": studies, "span": span, "load": (20 * span * generator.lognormal(0, 0.1, 60)).round(4)}
    )


@pytest.fixture(scope="session")
def result_set_of(rows):
    """`entries` maps a name to its predicted/measured and fields of its ModelInfo."""

    def make(entries, protocol="grouped", table=rows):
        tests = frpbench.load(table, target="load")
        folds = make_folds(tests, frpbench.Protocol(protocol, repeats=1, validation_size=0.2))
        results = []
        for name, (ratio, fields) in entries.items():
            predictions = (tests.target * ratio)[None, :]
            results.append(frpbench.Result(tests.name, ModelInfo(name, **fields), folds, tests.ids, predictions))
        return frpbench.ResultSet(tests, folds, results, discover().metrics)

    return make


@pytest.fixture(scope="module")
def blank_pictures():
    """Drawing takes most of a paper's time, and test_files.py checks it."""
    blank = printed(panel([layer(Rows(x=[1]), {"type": "circle"}, x=amount("x"))], 20, 5), FORMATS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("frpbench.commands.report.paper.building.printed", lambda spec, formats: blank)
        yield

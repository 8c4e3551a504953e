"""Invented cylinders with awkward names, and results made to order."""

import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.data.protocol import make_folds
from frpbench.registry.discovery import discover
from frpbench.scoring.result import ModelInfo

# Firefox is a second opinion on the site, beside Chromium. It is optional, so its absence is no skipped test.
collect_ignore = [] if shutil.which("firefox-esr") else ["test_firefox.py"]

AWKWARD = ["<script>window.ran=1</script>", "=1+1", "../x", "a_b & 5%", "Öztürk ε 王 {\"'"]


def invented_rows():
    """Every value has five digits that no score is likely to share. The last study has one test."""
    generator = np.random.default_rng(1)
    studies = [*np.repeat([*AWKWARD, "s6", "s7", "s8", "s9"], 7), "lone study"]

    def between(low, high):
        return generator.uniform(low, high, len(studies)).round(2) + 0.003

    rows = pl.DataFrame({"study": studies, "D": between(100, 300), "fco": between(20, 60), "Ef": between(20, 90)})
    rows = rows.with_columns(t=between(10, 20), eps_h=0.01, fibre=pl.lit("GFRP"), fcc=2 * rows["fco"] + between(10, 40))
    return rows.with_columns(pl.col(pl.Float64).round(3))


@pytest.fixture(scope="session")
def awkward():
    return AWKWARD


@pytest.fixture(scope="session")
def invented(tmp_path_factory):
    rows = invented_rows()
    card = frpbench.Card(
        "invented",
        "confined-circular",
        title="<img src=x onerror='window.ran=1'>",
        credit="Müller & Søn {2020, 100%",
        doubts=[f"Specimen 1 has fcc = {rows['fcc'][0]}"],
    )
    return frpbench.Dataset(card, tmp_path_factory.mktemp("invented"), lambda path: rows)


@pytest.fixture(scope="session")
def specimens(invented):
    return frpbench.load(invented)


@pytest.fixture(scope="session")
def result_set_of(specimens):
    """`entries` maps a name to its predicted/measured, or to that and fields of its Result and ModelInfo."""
    metrics = discover().metrics

    def make(entries, protocol="grouped", tests=specimens):
        folds = make_folds(tests, frpbench.Protocol(protocol, repeats=2))
        results = []
        for name, entry in entries.items():
            ratio, fields = entry if isinstance(entry, tuple) else (entry, {})
            described = {key: value for key, value in fields.items() if key in ModelInfo.__dataclass_fields__}
            predictions = np.broadcast_to(tests.target * ratio, folds.assignment.shape).round(3)
            result = frpbench.Result(tests.name, ModelInfo(name, **described), folds, tests.ids, predictions)
            rest = {key: value for key, value in fields.items() if key not in described}
            results.append(replace(result, provenance={"data": tests.digest, "folds": folds.digest}, **rest))
        return frpbench.ResultSet(tests, folds, results, metrics)

    return make


@pytest.fixture(scope="session")
def entries(specimens):
    generator, first = np.random.default_rng(2), specimens.target[0]

    def off_by(spread):
        return generator.lognormal(0, spread, len(specimens))

    fits = [{"repeat": 1, "fold": 1, "seconds": 0.1, "params": {"k": 3}, "details": {"centre": first}}]
    return {
        AWKWARD[0]: (off_by(0.05), {"family": "<b>trees</b>", "formula": AWKWARD[0], "fits": fits}),
        AWKWARD[1]: (off_by(0.1), {"family": "guide", "kind": "equation", "estimated": ["ffu"]}),
        AWKWARD[2]: (off_by(0.2), {"family": "guide", "kind": "self-reported"}),
        AWKWARD[3]: (off_by(0.4), {"citation": "Łuk_a & Ng 2001}", "doi": "10.0/a_b{"}),
        AWKWARD[4]: (off_by(0.1), {"status": "in-sample", "reason": "trained on these"}),
        "half": (np.where(specimens.ids % 2, off_by(0.1), np.nan), {"status": "partial", "reason": "out of scope"}),
        "one": (np.where(specimens.ids == 1, 1.25, np.nan), {"status": "partial", "reason": "out of scope"}),
        "constant": -1 / specimens.target,
        "wild": np.where(specimens.ids == 3, 1e200, 1.5),
        "broken": (np.nan, {"status": "failed", "reason": f"ValueError: cannot take {first}"}),
    }


@pytest.fixture(scope="session")
def run(result_set_of, entries):
    return frpbench.Run([result_set_of(entries, protocol) for protocol in ("grouped", "random", "holdout")])


@pytest.fixture(scope="session")
def local_site(run, tmp_path_factory):
    return frpbench.report(run, tmp_path_factory.mktemp("local") / "site").parent


@pytest.fixture(scope="session")
def published_site(run, invented, tmp_path_factory):
    """Built as the leaderboard is: from results that were saved without their tests, and with no option."""
    folder = tmp_path_factory.mktemp("published")
    run.save(folder / "leaderboard")
    (folder / "leaderboard/invented/dataset.json").unlink()
    return frpbench.report(folder / "leaderboard", folder / "site", plugins=[invented]).parent

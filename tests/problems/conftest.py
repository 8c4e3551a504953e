import json
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.optimize import brentq

from frpbench import Card
from frpbench.data.specimens import build


@pytest.fixture(scope="session")
def reference():
    """Reads a file of reference values."""

    def read(name):
        path = Path(__file__).parents[1] / "data" / name
        return json.loads(path.read_bytes()) if path.suffix == ".json" else pl.read_csv(path, infer_schema_length=None)

    return read


@pytest.fixture(scope="session")
def specimens(installed):
    """Validates rows, given as dicts in a problem's names and units. They need no target."""

    def make(problem, *rows):
        frame, problem = pl.DataFrame(rows, infer_schema_length=None), installed.problem(problem)
        return build(Card("rows"), problem, frame, with_target=problem.target.name in frame.columns)

    return make


@pytest.fixture(scope="session")
def predict(installed):
    return lambda name, tests, **params: installed.model(name, tests.problem.name).predict(tests.columns, params)


@pytest.fixture(scope="session")
def fibre_analysis():
    """A column's peak load by another route: thin strips, with the curvature stepped and the top strain solved for."""

    def peak_load(circular, Ag, Af, depth, bar_offset, H, e_0, f_0, eps_0, eps_max, E, ffu):
        y = (np.arange(400) + 0.5) / 400 * depth - depth / 2
        width = np.sqrt(depth**2 / 4 - y**2) if circular else np.ones_like(y)
        bars = bar_offset * depth * (np.sin((np.arange(8) + 0.5) * np.pi / 4) if circular else np.array([-1, 1]))

        def concrete(strain):
            return f_0 * np.where(strain > eps_0, 1, 1 - (1 - np.maximum(strain, 0) / eps_0) ** 2)

        def state(top, curvature):
            strips = concrete(top + curvature * (y - depth / 2)) * Ag * width / width.sum()
            strain = top + curvature * (bars - depth / 2)
            forces = (E * strain - concrete(strain)) * Af / len(bars)
            load = strips.sum() + forces.sum()
            return strips @ y + forces @ bars - load * (e_0 + curvature * H**2 / np.pi**2), load

        loads = []
        for curvature in np.geomspace(1e-5, 0.05, 1200) / depth:
            if state(eps_max, curvature)[0] < 0 < state(1e-9, curvature)[0]:
                top = brentq(lambda top, k=curvature: state(top, k)[0], 1e-9, eps_max, xtol=1e-9)
                if E * (curvature * (0.5 + bar_offset) * depth - top) <= ffu:
                    loads.append(state(top, curvature)[1])
        return max(loads)

    return peak_load


@pytest.fixture(scope="session")
def seeded_rows(installed):
    """A problem's worked examples, with their numbers scattered and their labels drawn, to reach every branch."""

    @cache
    def rows_of(name):
        problem, random = installed.problem(name), np.random.default_rng(0)
        ours = [model for model in installed.models_of(name) if installed.offered_by(model).origin == "frpbench"]
        checks = [check for model in ours for check in getattr(model, "checks", ())]
        typical = [{key: value for key, value in one.items() if key in problem.quantities} for one in problem.examples]
        examples = list({str(inputs): inputs for inputs in [*(check.inputs for check in checks), *typical]}.values())
        labels = {column.name: list(column.categories) for column in problem.columns if column.categories}
        may_be_zero = {column.name for column in problem.columns if column.low_allowed and column.low == 0}

        def varied(name, value):
            if name in labels:
                return value if value and random.random() < 0.5 else str(random.choice(labels[name]))
            if name in may_be_zero and value and random.random() < 0.03:
                return 0.0
            scattered = value * (random.lognormal(0, 0.8) if random.random() < 0.6 else 1.0)
            return float(min(scattered, problem.quantities[name].high))

        chosen = [dict.fromkeys(labels, "") | dict(examples[at]) for at in random.integers(len(examples), size=600)]
        rows = [{name: varied(name, value) for name, value in row.items() if value is not None} for row in chosen]
        return pl.DataFrame(rows, infer_schema_length=None)

    return rows_of

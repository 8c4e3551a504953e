"""What is said of a run's models before it starts."""

import polars as pl
import pytest

import frpbench
from frpbench.core.settings import Settings
from frpbench.engine.experiment import Experiment
from frpbench.engine.model_choice import unranked
from frpbench.registry.discovery import discover

pytestmark = pytest.mark.filterwarnings("ignore::frpbench.FrpbenchWarning")

MODELS = ["aci-440-11-22", "section-analysis"]
COLUMNS = pl.DataFrame(
    {"study": f"S{n // 6}", "D": 300, "e": 40 * (n % 3 == 0), "fc": 30 + n, "rho": 0.02, "Ef": 55, "Pu": 1800 + 50 * n}
    for n in range(24)
).with_columns(H=1500, ffu=1200)


def test_an_equation_that_covers_some_tests_is_offered_those_on_which_a_run_ranks_it():
    def notes(**options):
        tests = frpbench.load(COLUMNS, problem="column-axial", **options)
        models = [catalogue.model(name, "column-axial") for name in MODELS]
        return unranked(Experiment(catalogue, tests, Settings()), models)

    catalogue = discover()
    (note,) = notes(where="fc < 51")
    assert note.text.startswith("aci-440-11-22 will not be ranked: only 14 of 21 tests")
    (offer,) = note.choices
    assert "14 tests" in offer.meaning and not notes(**offer.options)
    scores = frpbench.run(COLUMNS, problem="column-axial", models=MODELS[0], jobs=1, **offer.options).scores()
    assert scores.select("status", "n").row(0) == ("ok", 14)

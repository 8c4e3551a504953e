"""What a few own tests gain on a dataset, worked out from its grouped results."""

from dataclasses import replace

import polars as pl

from frpbench.core.arrays import Array
from frpbench.core.settings import USUAL_OWN
from frpbench.errors import InputError
from frpbench.output.tables import Table, decimals
from frpbench.scoring.own_protocol import own_folds, simply_scaled, with_own_tests
from frpbench.scoring.ranking import percentage_errors
from frpbench.scoring.result_set import ResultSet

SHOWN_FAMILIES = ("selection", "hybrid")
COLUMNS = ("MAPE without (%)", "Simply scaled (%)", "Updated (%)")


def own_tests_table(grouped: ResultSet) -> Table | None:
    """For the best equation, its choice without hindsight, and the hybrids; None with too few tests."""
    tests = grouped.specimens
    ranked = [result for result in grouped.results if result.status == "ok"]
    try:
        folds = own_folds(tests, grouped.folds, USUAL_OWN)
    except InputError:
        return None
    scored = folds.with_role("scored")

    def mape(predictions: Array) -> float:
        return float(percentage_errors(tests.target[scored], predictions).mean())

    equations = [result for result in ranked if result.model.kind == "equation"]
    best = sorted(equations, key=lambda result: mape(result.predictions[:, scored]))[:1]
    others = [result for result in ranked if result.model.family in SHOWN_FAMILIES]
    shown = list(dict.fromkeys([*best, *others]))
    if not shown:
        return None
    rows = []
    for before, after in zip(shown, with_own_tests(replace(grouped, results=shown), USUAL_OWN).results, strict=True):
        scaled = simply_scaled(tests, folds, before.predictions)
        errors = map(mape, (before.predictions[:, scored], scaled, after.predictions[:, scored]))
        rows.append((before.model.name, *errors))
    notes = ["Simply scaled: times the mean measured/predicted of the revealed tests."]
    notes += [f"{result.model.name} is the best equation on these tests, picked with hindsight." for result in best]
    return Table(
        pl.DataFrame(rows, schema=["Model", *COLUMNS], orient="row"),
        f"With {USUAL_OWN} tests of your own",
        [folds.own_tests_meaning()],
        notes,
        dict.fromkeys(COLUMNS, decimals(2)),
        name="own-tests",
    )

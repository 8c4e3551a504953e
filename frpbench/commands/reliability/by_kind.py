"""One model's resistance factors under the usual criteria, as a table for a report."""

import polars as pl

from frpbench.commands.reliability.assessment import assess, seed_of
from frpbench.commands.reliability.criteria import Criteria
from frpbench.commands.reliability.factors import factors_of, why_no_factors
from frpbench.commands.reliability.text import LIMITS, method
from frpbench.data.specimens import Specimens
from frpbench.output.tables import Format, Table, decimals, span
from frpbench.scoring.error_statistics import RATIO
from frpbench.scoring.input_space import of_kind
from frpbench.scoring.prediction_interval import PredictionInterval
from frpbench.scoring.result import Result
from frpbench.views.text.members import kind_text


def factors_by_kind(result: Result, tests: Specimens) -> Table:
    """For each kind of member, where the tests hold several. They are statistics of twenty tests or more."""
    criteria, bounds = Criteria(), PredictionInterval.of(result, tests)
    found = assess(result, tests, criteria)
    remarks = "; ".join(found.remarks())
    rows = []
    for kind in (None, *found.mixed_kinds) if found.factors else ():
        statistics = found.statistics.among(of_kind(kind, tests.columns))
        if why_no_factors(statistics):
            continue
        own = factors_of(statistics, criteria, seed_of(result, tests)) if kind else found.factors
        assert own is not None
        rows.append(
            {
                "Members": kind_text(kind, tests.problem) or "All",
                "Tests": statistics.tests,
                f"Mean {RATIO}": statistics.bias,
                "Its CoV": statistics.cov,
                "Its 5% fractile": None if bounds.fault else bounds.for_kind(kind).low,
                f"β at φ = {criteria.phi:g}": own.beta,
                f"φ for β = {criteria.target:g}": own.phi_for_beta,
                "95% interval of φ": None if own.phi_low is None else [own.phi_low, own.phi_high],
                "φ by the whole sample": own.phi_whole_sample,
                "φ by the lower half": own.phi_lower_half,
                "EN 1990 characteristic factor": own.characteristic_factor,
                "EN 1990 design factor": own.design_factor,
                "Tests below that design value": own.below_design,
            }
        )
    frame = pl.DataFrame(rows)
    formats: dict[str, Format] = {column.name: decimals(2) for column in frame if not column.dtype.is_integer()}
    formats.pop("Members", None)
    formats["95% interval of φ"] = span(decimals(2))
    captions = [
        "A factor φ multiplies the prediction, and β is the reliability index. Each is the safer of two fits: to the "
        "whole sample, and to its lower half. Tests within validity count."
    ]
    if not rows:
        captions = []
    if remarks:
        captions.append(f"{remarks[0].upper()}{remarks[1:]}.")
    notes = [*method(criteria), LIMITS] if rows else []
    return Table(frame, "Resistance factors", captions, notes, formats, name="factors")

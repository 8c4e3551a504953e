"""Resistance factors as tables, with what must be said beside them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import polars as pl

from frpbench.commands.reliability.assessment import Assessment
from frpbench.commands.reliability.criteria import DEAD_BIAS, DEAD_COV, LIVE_BIAS, LIVE_COV, Criteria
from frpbench.errors import counted
from frpbench.output.tables import Format, Table, decimals, span
from frpbench.scoring.error_statistics import RATIO

LIMITS = (
    "This is no verdict on a standard. It counts the model's error alone, at measured strengths. A calibration adds "
    "the scatter of materials and dimensions, and the margin of real over specified strength. Errors in the tests "
    "raise the CoV, and an equation's authors may have calibrated it on some of them. Where more tests lie below the "
    "design value than expected, the weakest tests are further off than either fit allows, and even the lower factor "
    "may be too high."
)
MARK = "*"  # of a model that has remarks
SCHEMA = {
    **dict.fromkeys(["dataset", "model"], pl.String),
    **dict.fromkeys(["n", "studies", "outside_validity"], pl.Int64),
    **dict.fromkeys(["bias", "cov", "phi", "beta", "target_beta", "phi_for_beta", "phi_low", "phi_high"], pl.Float64),
    **dict.fromkeys(["phi_closed_form", "characteristic_factor", "design_factor"], pl.Float64),
    "below_design": pl.Int64,
    "expected_below_design": pl.Float64,
    **dict.fromkeys(["beta_whole_sample", "phi_whole_sample", "phi_closed_form_whole_sample"], pl.Float64),
    **dict.fromkeys(["characteristic_factor_whole_sample", "design_factor_whole_sample"], pl.Float64),
    **dict.fromkeys(["bias_lower_half", "cov_lower_half", "phi_lower_half"], pl.Float64),
    "loads": pl.String,
    "live_to_dead": pl.Float64,
    "remarks": pl.String,
}


def combination_text(criteria: Criteria) -> str:
    combination = criteria.combination
    recalled = ", as recalled" if combination.mark == "R" else ""
    return f"{combination.dead:g} D + {combination.live:g} L ({criteria.loads}{recalled})"


def method(criteria: Criteria) -> list[str]:
    return [
        f"Loads: {combination_text(criteria)}, with L/D = {criteria.live_to_dead:g}. "
        f"D is normal, with bias {DEAD_BIAS:.2f} and CoV {DEAD_COV:.2f}. "
        f"L, the largest in 50 years, is Gumbel, with bias {LIVE_BIAS:.2f} and CoV {LIVE_COV:.2f}.",
        f"Method: {RATIO} is lognormal, and is fitted twice: to the whole sample, and to the lower half of its "
        "logarithms with their mirror image about the median. Each index and factor is the lower of the two, unless it "
        "is marked as one fit's. beta and phi are by the first-order reliability method (FORM), and the interval is "
        "from resampling whole studies. The closed form is "
        "bias*exp(-0.7*beta*CoV). The characteristic (5%) and design (0.12%) factors follow EN 1990, Annex D, "
        "whatever the loads and the target.",
    ]


def frame_of(assessments: Sequence[Assessment], criteria: Criteria) -> pl.DataFrame:
    return pl.DataFrame([_row(found, criteria) for found in assessments], schema=SCHEMA)


def _row(found: Assessment, criteria: Criteria) -> dict[str, Any]:
    bias, cov = found.moments
    return {
        "dataset": found.tests.name,
        "model": found.model,
        "n": found.statistics.tests,
        "studies": found.statistics.study_count if found.tests.has_studies else None,
        "outside_validity": found.outside_validity,
        "bias": bias,
        "cov": cov,
        "phi": criteria.phi,
        "target_beta": criteria.target,
        **(asdict(found.factors) if found.factors else {}),
        "loads": criteria.loads,
        "live_to_dead": criteria.live_to_dead,
        "remarks": "; ".join(found.remarks()),
    }


def remarks_on(assessments: Sequence[Assessment]) -> list[str]:
    """Each remark once, after the models of one dataset that it concerns."""
    concerned = defaultdict(list)
    for found in assessments:
        for remark in found.remarks():
            concerned[remark].append(found.model)
    with_factors = [found.model for found in assessments if found.factors]
    lines = []
    for remark, models in concerned.items():
        is_of_all = len(models) > 1 and models == with_factors
        lines.append(f"{'Every model with a factor' if is_of_all else ', '.join(models)}: {remark}.")
    return lines


def tables_of(assessments: Sequence[Assessment], criteria: Criteria) -> list[Table]:
    """Of one dataset. There are three, so that each fits a narrow terminal."""
    frame = frame_of(assessments, criteria).with_columns(model=pl.Series(map(marked, assessments)))
    ends = pl.when(pl.col("phi_low").is_not_null()).then(pl.concat_list("phi_low", "phi_high"))
    by_form = Table(
        frame.select("model", "n", "studies", "beta", phi="phi_for_beta", interval=ends, whole="phi_whole_sample"),
        captions=_captions(assessments, criteria),
        formats={
            **dict.fromkeys(["n", "studies"], decimals(0)),
            **dict.fromkeys(["phi", "whole"], decimals(3)),
            "beta": decimals(2),
            "interval": span(decimals(2)),
        },
        units={"interval": "95%, of phi", "whole": "phi"},
    )
    target = assessments[0].tests.problem.target.name
    fits = _table(
        frame,
        {
            "bias": ("bias", "whole", decimals(3)),
            "cov": ("CoV", "whole", decimals(3)),
            "beta_whole_sample": ("beta", "whole", decimals(2)),
            "bias_lower_half": ("lower bias", "", decimals(3)),
            "cov_lower_half": ("lower CoV", "", decimals(3)),
            "phi_lower_half": ("lower phi", "", decimals(3)),
        },
        f"The two fits of {RATIO} {target}: to the whole sample, and to its lower half. Bias is the mean.",
    )
    others = _table(
        frame,
        {
            "phi_closed_form": ("phi", "closed", decimals(3)),
            "characteristic_factor": ("charact.", "EN 1990", decimals(3)),
            "design_factor": ("design", "EN 1990", decimals(3)),
            "below_design": ("below", "design", decimals(0)),
            "expected_below_design": ("expected", "below", decimals(1)),
            "outside_validity": ("left out", "invalid", decimals(0)),
        },
        "Other ways to a factor, the tests below EN 1990's design value, and those outside validity:",
    )
    return [by_form, fits, replace(others, notes=[f"{MARK} {remark}" for remark in remarks_on(assessments)])]


def _table(frame: pl.DataFrame, headers: Mapping[str, tuple[str, str, Format]], caption: str) -> Table:
    """`headers` gives each column's name, unit and format, by its key."""
    return Table(
        frame.select("model", *(pl.col(key).alias(name) for key, (name, _, _) in headers.items())),
        captions=[caption],
        formats={name: form for name, _, form in headers.values()},
        units={name: unit for name, unit, _ in headers.values()},
    )


def marked(found: Assessment) -> str:
    return f"{found.model} {MARK}" if any(found.remarks()) else found.model


def tests_text(found: Assessment) -> str:
    where = found.tests.card.read.where
    return f"{found.tests.name} where {where}" if where else found.tests.name


def _captions(assessments: Sequence[Assessment], criteria: Criteria) -> list[str]:
    first = assessments[0]
    counting = "within each model's validity" if first.within_validity else "within a model's validity or not"
    captions = [
        f"{tests_text(first)}: {counted(len(first.tests), 'test')}. n counts those {counting}.",
        f"beta is the index with a factor of {criteria.phi:g} on the prediction. phi is the factor that reaches an "
        f"index of {criteria.target:g}. Both are the safer of two fits; whole is phi by the whole sample alone.",
    ]
    folds = first.result.folds
    if folds.protocol.name == "holdout" or any(found.result.model.kind != "equation" for found in assessments):
        captions.append(f"Only held-out predictions count: {folds.describe()}.")
    return captions

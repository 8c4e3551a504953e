"""The protocol own-tests: held-out predictions, updated from the tests that each study reveals."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from frpbench.core.arrays import Array, take
from frpbench.data.protocol import Folds, draw_roles
from frpbench.data.specimens import Specimens
from frpbench.scoring.error_model import ErrorModel, log_errors, one_thread
from frpbench.scoring.input_space import inputs_of
from frpbench.scoring.result import Result
from frpbench.scoring.result_set import ResultSet
from frpbench.scoring.update import Conditioning


def with_own_tests(result_set: ResultSet, own: int) -> ResultSet:
    """From the predictions of grouped folds. Nothing is fitted again but the update."""
    tests = result_set.specimens
    folds = own_folds(tests, result_set.folds, own)
    found = _updated(tests, folds, result_set.results)
    results = [_restated(result, folds, values) for result, values in zip(result_set.results, found, strict=True)]
    return replace(result_set, folds=folds, results=results)


def own_folds(tests: Specimens, grouped: Folds, own: int) -> Folds:
    protocol = replace(grouped.protocol, name="own-tests", own=own)
    return Folds(protocol, grouped.assignment, draw_roles(tests, protocol))


def simply_scaled(tests: Specimens, folds: Folds, predictions: Array) -> Array:
    """Repeats x scored tests: each prediction times the mean measured/predicted of its study's revealed tests."""
    scored = np.flatnonzero(folds.with_role("scored"))
    own = revealed_for(tests, folds, scored)
    return predictions[:, scored] * (tests.target[own] / predictions[:, own]).mean(axis=2)


def revealed_for(tests: Specimens, folds: Folds, rows: Array) -> Array:
    """For each of some scored rows, the rows that its study reveals."""
    revealed = np.flatnonzero(folds.with_role("revealed"))
    revealed = revealed[np.argsort(tests.groups[revealed], kind="stable")]
    first = np.searchsorted(tests.groups[revealed], tests.groups[rows])
    return revealed[first[:, None] + np.arange(folds.protocol.own)]


class _Study(NamedTuple):
    """Of one kind of member in one held-out study."""

    revealed: Array
    scored: Array
    conditioning: Conditioning


@one_thread()
def _updated(tests: Specimens, folds: Folds, results: Sequence[Result]) -> Array:
    found = np.full((len(results), *folds.assignment.shape), np.nan)
    inputs = inputs_of(tests)
    is_scored, is_revealed = folds.with_role("scored"), folds.with_role("revealed")
    for repeat, fold in folds.places():
        training, held_out = folds.split(repeat, fold)
        scored = held_out & is_scored
        if not scored.any():
            continue
        stand_in = None
        by_stand_in: dict[bytes, list[_Study]] = {}  # models that predict the same revealed tests share these
        for result, values in zip(results, found, strict=True):
            predicted = result.predictions[repeat - 1]
            errors = log_errors(tests.target, predicted)
            known, revealed = training & np.isfinite(errors), held_out & is_revealed & np.isfinite(errors)
            # A fitted model's errors on the training studies come from fits that saw this fold, so they are not used.
            has_own_model = result.model.kind == "equation" and result.status != "in-sample" and known.any()
            if has_own_model:
                studies = _studies(ErrorModel.fit(tests, errors, known, inputs), tests, revealed, scored)
            else:
                stand_in = stand_in or _stand_in(tests, training, inputs)
                if revealed.tobytes() not in by_stand_in:
                    by_stand_in[revealed.tobytes()] = _studies(stand_in, tests, revealed, scored)
                studies = by_stand_in[revealed.tobytes()]
            for own, rows, conditioning in studies:
                # Only an error model of the same model can screen the revealed tests.
                suspect = conditioning.implausible(errors[own]) if has_own_model else np.zeros(len(own), dtype=bool)
                values[repeat - 1, rows] = predicted[rows] * np.exp(conditioning.middle(errors[own], suspect))
    return found


@one_thread()
def by_study(model: ErrorModel, tests: Specimens, folds: Folds, held_out: Array, errors: Array) -> Array:
    """As `update.updated`, for each held-out, scored test, from those that its study reveals. Other rows are NaN."""
    revealed = held_out & folds.with_role("revealed") & np.isfinite(errors)
    found = np.full((3, len(tests)), np.nan)
    for own, rows, conditioning in _studies(model, tests, revealed, held_out & folds.with_role("scored")):
        suspect = conditioning.implausible(errors[own])
        found[0, rows] = conditioning.middle(errors[own], suspect)
        found[1:, rows] = conditioning.ends(errors[own], suspect)
    return found


def _studies(model: ErrorModel, tests: Specimens, revealed: Array, scored: Array) -> list[_Study]:
    rows = np.flatnonzero(revealed | scored)
    points = model.space.place(take(tests.columns, rows))
    expected = model.expect(points)
    alike = defaultdict(list)
    for place, study_and_kind in enumerate(zip(tests.groups[rows].tolist(), points.kind.tolist(), strict=True)):
        alike[study_and_kind].append(place)
    studies = []
    for places in map(np.array, alike.values()):
        own, members = places[revealed[rows[places]]], places[scored[rows[places]]]
        conditioning = Conditioning(model, expected.take(own), expected.take(members))
        studies.append(_Study(rows[own], rows[members], conditioning))
    return studies


def _stand_in(tests: Specimens, training: Array, inputs: Sequence[str]) -> ErrorModel:
    """The variances of the reference equation's errors; without one, those of the strengths themselves."""
    errors = tests.reference_errors if np.isfinite(tests.reference_errors[training]).any() else np.log(tests.target)
    return ErrorModel.fit(tests, errors, training & np.isfinite(errors), inputs).without_trend()


def _restated(result: Result, folds: Folds, predictions: Array) -> Result:
    """With its counts taken among the scored tests."""
    scored = folds.with_role("scored")
    invalid = result.specimens[scored & ~result.is_valid].tolist()
    reason = result.reason
    if result.status == "partial":
        covered = np.isfinite(predictions).all(axis=0).sum()
        reason = f"scored on {covered} of {scored.sum()} tests: it does not cover the whole dataset"
    return replace(
        result,
        folds=folds,
        predictions=predictions,
        reason=reason,
        invalid=invalid,
        outside_validity={"any": len(invalid)} if invalid else {},
        provenance={**result.provenance, "folds": folds.digest},
    )

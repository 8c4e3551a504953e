"""The rows of a prediction: each value with its interval, and all that its reader must be told."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

from frpbench.commands.predict import input_notes
from frpbench.commands.predict.applicability import predictable, why_not_applicable
from frpbench.commands.predict.applicability_domain import too_strong, unlike, with_strength
from frpbench.commands.predict.changed_inputs import rows_of
from frpbench.commands.predict.fitted_model import FittedModel, FittedModels, is_pending
from frpbench.commands.predict.input_notes import Remarks, gathered
from frpbench.commands.predict.libraries import import_all, libraries_of
from frpbench.commands.predict.missing_inputs import MissingInputs, Served, find_missing_inputs
from frpbench.commands.predict.own_tests import on_terms_of
from frpbench.commands.predict.reversals import NOTICED, reversals
from frpbench.commands.predict.slips import Slip
from frpbench.commands.predict.updating import NOT_LEARNT, Learning
from frpbench.core.arrays import Array, any_of, take
from frpbench.core.model import Equation, Model, verification_words
from frpbench.data.specimens import Specimens
from frpbench.engine.experiment import call_model, refuse_failed
from frpbench.errors import Note
from frpbench.reading.matching import is_study
from frpbench.scoring.prediction_interval import PredictionInterval
from frpbench.training.fit import needs_fitting

TEXTS = pl.List(pl.String)
NO_STUDIES = "the tests name no studies, so the interval is too narrow for another laboratory's specimen"
CAPPED = "the characteristic value is held down to the prediction"
HELD = "the lower end that the member would get if its estimated inputs were given"


# Before a fit is waited for, it is given the fixed equations' predictions: `specimen`, `model` and `prediction`.
Preview: TypeAlias = Callable[[pl.DataFrame], None]


class OwnTests(NamedTuple):
    tests: Specimens
    slips: Sequence[Slip]


class Forecasts(NamedTuple):
    table: pl.DataFrame
    notes: list[Note]
    fits: list[tuple[FittedModel, Array]]  # each with the specimens that it predicted


def forecast(
    models: Sequence[Model],
    gaps: MissingInputs,
    kept: FittedModels,
    *,
    untested: str,
    own: OwnTests | None,
    answering: Container[str],
    preview: Preview | None = None,
) -> Forecasts:
    """A row for each specimen and model. Without tests, `untested` says why there are none.

    `answering` names the models that are not there only for comparison.
    """

    def prepare(model: Model, gaps: MissingInputs, base: Served, twins: Sequence[_Forecast] = ()) -> _Forecast:
        rows, tests = base
        return _Forecast(kept.of(model, tests), gaps, rows, untested, own, twins)

    forecasts = []
    for model in models:
        bases = gaps.bases(model)
        twins = [prepare(model, gaps.typed_in, base) for base in gaps.bases_if_typed_in(model, bases)]
        forecasts += [prepare(model, gaps, base, twins) for base in bases]
    _fit([each for one in forecasts for each in (*one.twins, one) if each.able.any()], kept, None if own else preview)
    unlikeness = unlike(gaps.filled, gaps.tests)
    table = pl.concat(each.table(unlikeness, each.model.name in answering) for each in forecasts)
    notes = dict.fromkeys(note for each in forecasts if each.learning for note in each.learning.notes())
    fits = [(each.fitted_model, each.predicted_rows) for each in forecasts if each.predicted_rows.any()]
    return Forecasts(table.sort("position", maintain_order=True).drop("position"), list(notes), fits)


def _fit(forecasts: Sequence["_Forecast"], kept: FittedModels, preview: Preview | None) -> None:
    fitted_models = list(dict.fromkeys(each.fitted_model for each in forecasts))
    if preview and any(is_pending(own.whole_fit) for own in fitted_models):
        fixed = [each.in_brief() for each in forecasts if not needs_fitting(each.model)]
        if fixed:
            preview(pl.concat(fixed).unique(["specimen", "model"], keep="last", maintain_order=True))

    def look_ahead() -> None:
        """While the workers fit, this process does what waits for no fit."""
        for fitted_model in fitted_models:
            if fitted_model.whole_fit:
                import_all(libraries_of(fitted_model.whole_fit.fingerprint))
        for each in forecasts:
            if not is_pending(each.fitted_model.entry):
                each.factors_before_own_tests  # noqa: B018

    work = [work for fitted_model in fitted_models for work in fitted_model.work]
    kept.run(work, look_ahead)
    refuse_failed(work)


@dataclass(eq=False)
class _Forecast:
    """One model, for the specimens that one set of tests serves."""

    fitted_model: FittedModel
    gaps: MissingInputs
    rows: Array
    untested: str
    own: OwnTests | None
    twins: Sequence["_Forecast"]  # of the same model, for specimens with their estimates typed in

    @property
    def model(self) -> Model:
        return self.fitted_model.model

    @cached_property
    def new(self) -> Specimens:
        return rows_of(self.gaps.filled, self.rows)

    @property
    def tests(self) -> Specimens | None:
        return self.fitted_model.tests

    @cached_property
    def able(self) -> Array:
        return predictable(self.model, self.new, self.tests)

    @property
    def bounds(self) -> PredictionInterval | None:
        """None if there is no interval."""
        return self.fitted_model.bounds if self.able.any() else None

    @cached_property
    def learning(self) -> Learning | None:
        if not (self.own and self.able.any()):
            return None
        own = self.own.tests
        if self.tests and self.gaps.tests:
            own = on_terms_of(rows_of(self.gaps.given, self.rows), own, self.tests, self.gaps.tests)
        filled = find_missing_inputs(own, self.gaps.tests, self.gaps.stand_in).filled
        return Learning(self.fitted_model, filled, self.own.slips, rows_of(self.gaps.given, self.rows), self.new)

    @cached_property
    def predicted(self) -> Array:
        predicted = np.full(len(self.new), np.nan)
        if self.able.any():
            predicted[self.able] = call_model(
                self.model, self.fitted_model.fitted.predict, take(self.new.columns, self.able)
            )
        return predicted

    @property
    def plain(self) -> Array:
        """Before any own tests, and NaN where the model gives no strength."""
        return np.where(self.predicted > 0, self.predicted, np.nan)

    @property
    def predicted_rows(self) -> Array:
        """Among all the specimens."""
        rows = self.rows.copy()
        rows[self.rows] = self.predicted > 0
        return rows

    @cached_property
    def flags(self) -> dict[str, Array]:
        if not isinstance(self.model, Equation):
            return {}
        return call_model(self.model, self.model.flags, self.new.columns, self.predicted)

    @property
    def is_breach(self) -> Array:
        return any_of(self.new.breaches.values(), len(self.new))

    def in_brief(self) -> pl.DataFrame:
        """With no room for a remark, it leaves out what lies outside the equation's range or fails a design check."""
        checks = [~rule.met(with_strength(self.new, self.plain)) for rule in self.new.problem.design_checks]
        is_doubtful = any_of([*self.flags.values(), *checks, self.is_breach, np.isnan(self.plain)], len(self.new))
        table = pl.DataFrame({"specimen": self.new.ids, "model": self.model.name, "prediction": self.plain})
        return table.filter(~is_doubtful)

    def table(self, unlikeness: Remarks, is_answer: bool) -> pl.DataFrame:
        new, target = self.new, self.new.problem.target
        plain = self.plain
        predicted = plain * self.learning.middle if self.learning else plain
        low, high = self.factors
        # Tests that lack an input may err on the safe side for that very reason, and the specimen need not.
        ceiling = self._lower_if_typed_in()
        lower = np.where(ceiling < plain * low, ceiling, plain * low)
        is_capped = lower > predicted
        is_held = (lower < NOTICED * plain * low) & ~is_capped
        lists = self._remarks(unlikeness, predicted, is_answer, is_held)
        source = self.tests.name if self.tests else None
        sources = [source if known else None for known in np.isfinite(lower)]
        columns = [
            pl.Series("position", np.flatnonzero(self.rows)),
            pl.Series("specimen", new.ids),
            pl.Series("label", _labels(new), pl.String),
            pl.Series("model", [self.model.name] * len(new)),
            pl.Series("target", [target.name] * len(new)),
            pl.Series("unit", [target.unit] * len(new)),
            pl.Series("prediction", predicted),
            *(pl.Series(ratio.name, predicted / new.columns[ratio.divisor]) for ratio in new.problem.ratios),
            pl.Series("lower", lower),
            pl.Series("upper", plain * high),
            pl.Series("characteristic", np.minimum(lower, predicted)),
            pl.Series("interval_from", sources, pl.String),
            pl.Series("status", self._status(plain > 0, low, lists)),
            *(_lists(name, each) for name, each in lists.items()),
            pl.Series("reason", self._reasons(is_capped), pl.String),
            _lists("not_covered", [list(new.problem.not_covered)] * len(new)),
            pl.Series("verified", [getattr(self.model, "mark", "") or None] * len(new), pl.String),
            pl.Series("verification", [verification_words(self.model) or None] * len(new), pl.String),
        ]
        table = pl.DataFrame(columns)
        if self.own:
            table = table.with_columns(self.learning.columns(plain) if self.learning else NOT_LEARNT)
        return table.fill_nan(None)

    def _remarks(self, unlikeness: Remarks, predicted: Array, is_answer: bool, is_held: Array) -> dict[str, Remarks]:
        count = len(self.new)
        too_high = gathered(count, too_strong(self.new, predicted))
        lists = {
            "outside_tests": [unlikeness[row] + too_high[at] for at, row in enumerate(np.flatnonzero(self.rows))],
            "outside_range": gathered(count, self.flags.items()),
            "unreliable": gathered(count, self._unreliable(predicted)),
            "warnings": gathered(count, self._warnings() if is_answer and self.able.any() else ()),
            "governed_by": gathered(count, [*self._governing(), (HELD, is_held)]),
            "ignored": gathered(count, input_notes.ignored(self.model, self.gaps, self.rows, self.tests)),
            "assumed": input_notes.assumptions(self.model, self.gaps, self.rows, self.tests),
        }
        for each in lists.values():
            for row in np.flatnonzero(np.isnan(predicted)):
                each[row] = []
        return lists

    def _reasons(self, is_capped: Array) -> list[str | None]:
        """Why there is no prediction; or else what there is to say of its interval."""
        no_strength = ("it gives zero or less, which is no strength", self.predicted <= 0)
        barred = gathered(len(self.new), [*why_not_applicable(self.model, self.new, self.tests), no_strength])
        caveats = gathered(len(self.new), [(CAPPED, is_capped), *self._caveats()])
        return ["; ".join(own or other) or None for own, other in zip(barred, caveats, strict=True)]

    def _lower_if_typed_in(self) -> Array:
        lower = np.full(len(self.rows), np.nan)
        for twin in self.twins:
            lower[twin.rows] = twin.plain * twin.factors[0]
        return lower[self.rows]

    @cached_property
    def factors_before_own_tests(self) -> tuple[Array, Array] | None:
        return self.bounds.factors(self.new.columns) if self.bounds else None

    @cached_property
    def factors(self) -> tuple[Array, Array]:
        """No test tells how far off a model is for a member of a sort that was never tested."""
        unknown = np.full(len(self.new), np.nan)
        if not self.factors_before_own_tests:
            return unknown, unknown
        low, high = self.factors_before_own_tests
        if self.learning:
            low, high = np.where(np.isnan(self.learning.factors[1:]), [low, high], self.learning.factors[1:])
        return np.where(self.is_breach, unknown, low), np.where(self.is_breach, unknown, high)

    def _status(self, made: Array, low: Array, lists: dict[str, Remarks]) -> list[str]:
        has = {name: np.array([bool(own) for own in each]) for name, each in lists.items()}
        cases = {
            "not-predicted": ~made,
            "not-benchmarked": self.is_breach,
            "unreliable": has["unreliable"],
            "outside": has["outside_tests"] | has["outside_range"],
        }
        otherwise = np.where(np.isnan(low), "not-benchmarked", "ok")
        return np.select(list(cases.values()), list(cases), otherwise).tolist()

    def _unreliable(self, predicted: Array) -> Iterator[tuple[str, Array]]:
        if self.learning:
            yield from self.learning.unreliable()
        for rule in self.new.problem.design_checks:
            yield rule.text, ~rule.met(with_strength(self.new, predicted))
        if self.bounds and not self.bounds.is_within_validity:
            is_valid = ~any_of(self.flags.values(), len(self.new))
            yield "too few tests lie within its range, so its interval is from tests outside it", is_valid

    def _warnings(self) -> Iterator[tuple[str, Array]]:
        yield from call_model(self.model, list, reversals(self.fitted_model.fitted, self.new, self.plain))
        if self.bounds and self.bounds.tests.card.warning:
            yield self.bounds.tests.card.warning, self.able & ~self.is_breach

    def _governing(self) -> Iterator[tuple[str, Array]]:
        if isinstance(self.model, Equation) and self.able.any():
            yield from call_model(
                self.model, self.model.governing, self.new.columns, self.fitted_model.fitted.params
            ).items()

    def _caveats(self) -> Iterator[tuple[str, Array]]:
        """What there is to say of an interval, or of its absence."""
        for assumption, column, rows in self.new.broken_assumptions():
            yield f'no test is like it, as its {column.meaning} breaks "{assumption.text.rstrip(".")}"', rows
        bounded = self.able & ~self.is_breach
        if self.bounds and not self.bounds.tests.has_studies:
            yield NO_STUDIES, bounded
        elif bounded.any() and not self.bounds:
            yield f"no interval: {self.fitted_model.why_no_bounds or self.untested}", bounded


def _lists(name: str, remarks: Remarks) -> pl.Series:
    """Polars is slow to take in each list, and few of them differ."""
    distinct: dict[tuple[str, ...], int] = {}
    places = [distinct.setdefault(tuple(texts), len(distinct)) for texts in remarks]
    return pl.Series(name, list(map(list, distinct)), TEXTS).gather(places)


def _labels(new: Specimens) -> Array | list[None]:
    """The first spare column of text, though a specimen's name says more than its study's."""
    return new.labels[min(new.labels, key=is_study)] if new.labels else [None] * len(new)

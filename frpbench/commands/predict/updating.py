"""What a user's own tests do to one model's predictions, and the words for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from frpbench.commands.predict.applicability_domain import out_of_range
from frpbench.commands.predict.fitted_model import FittedModel
from frpbench.commands.predict.own_tests import why_left_out
from frpbench.commands.predict.slips import Slip, own_tests_text, too_far_off
from frpbench.core.arrays import Array, any_of, is_missing, levels, take
from frpbench.data.specimens import Specimens
from frpbench.engine.experiment import call_model
from frpbench.errors import Note, counted, warning
from frpbench.scoring.error_model import ErrorModel, log_errors
from frpbench.scoring.error_statistics import RATIO
from frpbench.scoring.input_space import InputSpace, by_inputs_given, inputs_of, kinds_of
from frpbench.scoring.prediction_interval import PredictionInterval
from frpbench.scoring.update import implausible, updated

# The columns of a model that predicts none of the specimens.
NOT_LEARNT = [
    pl.lit(0, pl.Int64).alias("own_tests"),
    pl.lit(None, pl.Float64).alias("without_own"),
    pl.lit(None, pl.Float64).alias("moved"),
    pl.lit(None, pl.String).alias("update"),
]


class Update(NamedTuple):
    """Of some members, by the same own tests."""

    rows: Array
    own: Array  # which own tests bear on them
    factors: Array  # 3 x those members: what multiplies the prediction to give the update and its interval's ends
    slips: Sequence[str]


@dataclass(eq=False)
class Learning:
    fitted_model: FittedModel
    own: Specimens
    slips: Sequence[Slip]  # what the audit found
    given: Specimens  # the new specimens as they were read
    new: Specimens  # with the assumed values

    @property
    def _tests(self) -> Specimens | None:
        return self.fitted_model.tests

    @property
    def _bounds(self) -> PredictionInterval | None:
        return self.fitted_model.bounds

    @cached_property
    def _exclusions(self) -> list[tuple[str, Array]]:
        return list(why_left_out(self.fitted_model.model, self.own, self.given, self._tests))

    @cached_property
    def _predicted(self) -> Array:
        able = ~any_of((rows for _, rows in self._exclusions), len(self.own))
        predicted = np.full(len(self.own), np.nan)
        if able.any():
            predicted[able] = call_model(
                self.fitted_model.model, self.fitted_model.fitted.predict, take(self.own.columns, able)
            )
        return predicted

    @cached_property
    def errors(self) -> Array:
        return log_errors(self.own.target, self._predicted)

    @cached_property
    def updates(self) -> list[Update]:
        """Members that no own test bears on are in none."""
        kinds = self.new.problem.kinds
        own_kinds, new_kinds = kinds_of(kinds, self.own.columns), kinds_of(kinds, self.new.columns)
        applies = np.array([np.ones(len(self.new), dtype=bool), *map(self._applies, self.slips)]).T
        found = []
        for kind in np.unique(new_kinds):
            own = np.isfinite(self.errors) & (own_kinds == kind)
            if not own.any():
                continue
            names = inputs_of(self._bounds.tests if self._bounds else self.own)
            shared = [name for name in names if not is_missing(self.own.columns[name][own]).any()]
            for inputs, alike in by_inputs_given(shared, self.new.columns):
                for pattern in np.unique(applies[alike & (new_kinds == kind)], axis=0):
                    rows = alike & (new_kinds == kind) & (applies == pattern).all(axis=1)
                    slips = [slip for slip, counts in zip(self.slips, pattern[1:], strict=True) if counts]
                    found.append(self._update(rows, own, inputs, slips))
        return found

    def _applies(self, slip: Slip) -> Array:
        if not (slip.input and self._tests):
            return np.ones(len(self.new), dtype=bool)
        return ~out_of_range(self.new.columns[slip.input], levels(self._tests.columns[slip.input]))

    def _update(self, rows: Array, own: Array, inputs: Sequence[str], slips: Sequence[Slip]) -> Update:
        model = self._error_model(inputs, own)
        every = model.expect(model.space.place(self.own.columns))
        expected, errors = every.take(own), self.errors[own]
        slips = [slip for slip in slips if (slip.rows & own).any()]
        is_far_off = np.zeros(len(own), dtype=bool)
        is_far_off[own] = implausible(model, expected, errors)
        # A slip in an input explains the strength, which is then not blamed too.
        is_far_off &= ~any_of((slip.rows for slip in slips if slip.input), len(own))
        slips = [*too_far_off(self.own, is_far_off, self.errors, every.mean), *slips]
        suspect = any_of((slip.rows for slip in slips), len(own))[own]
        members = take(self.new.columns, rows)
        factors = np.exp(updated(model, expected, errors, model.space.place(members), suspect))
        if slips and self._bounds:  # the members may give inputs that the own tests lack
            factors[1:] = np.minimum(factors[1:], self._bounds.factors(members))
        return Update(rows, own, factors, [slip.worded(self.own.ids, own) for slip in slips])

    def _error_model(self, inputs: Sequence[str], own: Array) -> ErrorModel:
        if self._bounds:
            return self._bounds.error_model(inputs)
        columns = take(self.own.columns, own)
        space = InputSpace.of(columns, inputs, self.own.problem.kinds)
        return ErrorModel.without_tests(space, space.place(columns))

    @cached_property
    def factors(self) -> Array:
        """3 x members, as in an Update; NaN where no own test bears on the member."""
        factors = np.full((3, len(self.new)), np.nan)
        for update in self.updates:
            factors[:, update.rows] = update.factors
        return factors

    @property
    def middle(self) -> Array:
        return np.nan_to_num(self.factors[0], nan=1)

    def unreliable(self) -> Iterator[tuple[str, Array]]:
        for update in self.updates:
            yield from ((text, update.rows) for text in update.slips)

    def notes(self) -> Iterator[Note]:
        name = self.fitted_model.model.name
        for why, rows in self._left_out if self.updates else ():  # otherwise each row's `update` says it
            yield warning(f"{name} leaves out {own_tests_text(self.own.ids[rows])}: {why}.")
        if self.updates and not self._bounds:
            yield warning(f"{name}: no dataset shows how far own tests carry over, so usual constants are taken.")

    @property
    def _left_out(self) -> list[tuple[str, Array]]:
        causes = [*self._exclusions, ("it gives zero or less", self._predicted <= 0)]
        return [(why, rows) for why, rows in causes if rows.any()]

    def columns(self, before: Array) -> list[pl.Series]:
        """`before` holds the model's own predictions."""
        moved = np.where(np.isnan(before), np.nan, self.middle - 1)
        counts = np.zeros(len(before), dtype=int)
        sentences: list[str | None] = [f"own tests were not used: {self._why_unused}"] * len(before)
        for update in self.updates:
            counts[update.rows] = update.own.sum()
            for row in np.flatnonzero(update.rows):
                sentences[row] = self._sentence(update, moved[row])
        for row in np.flatnonzero(np.isnan(before)):
            counts[row], sentences[row] = 0, None
        return [
            pl.Series("own_tests", counts, pl.Int64),
            pl.Series("without_own", before),
            pl.Series("moved", moved),
            pl.Series("update", sentences, pl.String),
        ]

    @property
    def _why_unused(self) -> str:
        if np.isfinite(self.errors).any():
            return "they are of another kind of member"
        return "; ".join(why for why, _ in self._left_out)

    def _sentence(self, update: Update, moved: float) -> str:
        errors = self.errors[update.own]
        ends = dict.fromkeys(f"{np.exp(end):.2f}" for end in (errors.min(), errors.max()))
        count = counted(len(errors), "own test") if update.own.all() else f"{len(errors)} of {len(self.own)} own tests"
        evidence = f"{count}, with {RATIO} of {' to '.join(ends)},"
        if update.slips and moved == 0:
            return f"{evidence} raised nothing, as a slip is suspected"
        return f"{evidence} {'lowered' if moved < 0 else 'raised'} the prediction by {abs(moved):.1%}"

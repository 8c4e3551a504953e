"""Which of a user's tests a dataset holds already."""

from typing import NamedTuple

import numpy as np

from frpbench.commands.predict.changed_inputs import unmeasured
from frpbench.commands.validate.copies import shared
from frpbench.core.arrays import Array, is_text
from frpbench.data.repeats.records import rounding_of
from frpbench.data.specimens import Specimens
from frpbench.reading.units import factor

CONVERSION_SLACK = 0.005
WORKED_OUT_SLACK = 0.05  # of a value that follows from rounded ones
MARGIN = 1.0002  # so that a value which was rounded from a half still agrees
BATCH = 100  # own tests at a time


def likely_copies(own: Specimens, tests: Specimens) -> dict[int, int]:
    """As `copies`, with those that the audit finds in spite of a difference, such as a cube's strength."""
    audited = {found.row: found.other_specimen for found in shared(own, tests)}
    return copies(own, tests) | {row: other for row, other in audited.items() if row is not None and other is not None}


def copies(own: Specimens, tests: Specimens) -> dict[int, int]:
    """The position of each own test that is one of the `tests`, but for rounding or units, and that one's number."""
    strength, inputs = _strengths(own, tests), [_input(own, tests, name) for name in tests.learner_inputs]
    found: dict[int, int] = {}
    for batch in np.array_split(np.argsort(strength.mine), 1 + len(own) // BATCH):
        rows, others = strength.agreeing(batch)
        for quantity in inputs:
            agree = quantity.agree(rows, others)
            rows, others = rows[agree], others[agree]
        rows, first = np.unique(rows, return_index=True)
        found.update(zip(rows.tolist(), tests.ids[others[first]].tolist(), strict=True))
    return dict(sorted(found.items()))


class _Quantity(NamedTuple):
    """Its values in the own tests and in the dataset, and how far each may lie from the same value elsewhere."""

    mine: Array
    theirs: Array
    my_slack: Array
    their_slack: Array

    def agree(self, rows: Array, others: Array) -> Array:
        """For pairs of tests: whether one value may be the other, rounded or converted. An unknown one may be any."""
        slack = np.maximum(self.my_slack[rows], self.their_slack[others])
        mine, theirs = self.mine[rows], self.theirs[others]
        return np.asarray(np.isinf(slack) | (mine == theirs if is_text(mine) else np.abs(mine - theirs) <= slack))

    def agreeing(self, rows: Array) -> tuple[Array, Array]:
        """The pairs that agree, of some own tests of like value. Only the dataset's tests near those are compared."""
        values = self.mine[rows]
        reach = np.maximum(self.their_slack, np.nanmax(self.my_slack[rows], initial=0))
        least, most = np.nanmin(values, initial=np.inf), np.nanmax(values, initial=-np.inf)
        near = np.flatnonzero((least - self.theirs <= reach) & (self.theirs - most <= reach))
        at_row, at_near = np.nonzero(self.agree(rows[:, None], near))
        return rows[at_row], near[at_near]


def _strengths(own: Specimens, tests: Specimens) -> _Quantity:
    """The target, or the ratio that the user's file gave in its place."""
    name, mine, theirs = own.problem.target.name, own.target, tests.target
    supplied = {column.use for column in own.report.columns}
    for ratio in own.problem.ratios:
        if ratio.name in supplied:
            name = ratio.name
            mine, theirs = (each.target / each.columns[ratio.divisor] for each in (own, tests))
    return _Quantity(mine, theirs, _slack(own, name, mine), _rounding(theirs))


def _input(own: Specimens, tests: Specimens, name: str) -> _Quantity:
    mine, theirs = own.columns[name], tests.columns[name]
    my_slack = np.where(unmeasured(own, name), np.inf, 0 if is_text(mine) else _slack(own, name, mine))
    their_slack = np.where(unmeasured(tests, name), np.inf, 0 if is_text(theirs) else _rounding(theirs))
    return _Quantity(mine, theirs, my_slack, their_slack)


def _slack(own: Specimens, name: str, values: Array) -> Array:
    """A value was rounded in the unit of its file."""
    units = {column.use: column.unit for column in own.report.columns}
    if units and name not in units:
        return WORKED_OUT_SLACK * np.abs(values)
    unit = own.problem.quantities.get(name, own.problem.target).unit
    size = factor(units.get(name) or unit, unit) or 1.0
    return np.asarray(np.maximum(size * _rounding(values / size), CONVERSION_SLACK * np.abs(values)))


def _rounding(values: Array) -> Array:
    """Half of each value's last figure. Zeros may be rounding too, since to miss a known test is the worse fault."""
    return np.asarray(MARGIN * np.abs(values) * rounding_of(values, coarsest=np.inf))

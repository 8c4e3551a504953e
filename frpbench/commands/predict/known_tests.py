"""Which of a user's tests a dataset holds already."""

import numpy as np

from frpbench.commands.predict.changed_inputs import unmeasured
from frpbench.commands.validate.copies import shared
from frpbench.core.arrays import Array, is_text
from frpbench.data.specimens import Specimens
from frpbench.reading.units import factor

CONVERSION_SLACK = 0.005
WORKED_OUT_SLACK = 0.05  # of a value that follows from rounded ones
BATCH = 500  # tests at a time, which bounds the memory


def likely_copies(own: Specimens, tests: Specimens) -> dict[int, int]:
    """As `copies`, with those that the audit finds in spite of a difference, such as a cube's strength."""
    audited = {found.row: found.other_specimen for found in shared(own, tests)}
    return copies(own, tests) | {row: other for row, other in audited.items() if row is not None and other is not None}


def copies(own: Specimens, tests: Specimens) -> dict[int, int]:
    """The position of each own test that is one of the `tests`, but for rounding or units, and that one's number."""
    found: dict[int, int] = {}
    for start in range(0, len(own), BATCH):
        same = _same(own.take(np.arange(len(own)) // BATCH == start // BATCH), tests)
        found |= {start + row: int(tests.ids[same[row].argmax()]) for row in np.flatnonzero(same.any(axis=1)).tolist()}
    return found


def _same(own: Specimens, tests: Specimens) -> Array:
    """Own tests x tests."""
    problem = own.problem
    same = _agree(own, tests, problem.target.name, own.target, tests.target)
    supplied = {column.use for column in own.report.columns}
    for ratio in problem.ratios:
        if ratio.name in supplied:
            mine, theirs = (each.target / each.columns[ratio.divisor] for each in (own, tests))
            same = _agree(own, tests, ratio.name, mine, theirs)
    for name in tests.learner_inputs:
        is_unknown = unmeasured(own, name)[:, None] | unmeasured(tests, name)
        same &= is_unknown | _agree(own, tests, name, own.columns[name], tests.columns[name])
    return same


def _agree(own: Specimens, tests: Specimens, name: str, mine: Array, theirs: Array) -> Array:
    """Own tests x tests: where one value may be the other, rounded or converted."""
    if is_text(mine):
        return np.asarray(mine[:, None] == theirs)
    slack = np.maximum(_slack(own, name, mine)[:, None], _rounding(theirs))
    return np.asarray(np.abs(mine[:, None] - theirs) <= slack)


def _slack(own: Specimens, name: str, values: Array) -> Array:
    """A value was rounded in the unit of its file."""
    units = {column.use: column.unit for column in own.report.columns}
    if units and name not in units:
        return WORKED_OUT_SLACK * np.abs(values)
    unit = own.problem.quantities.get(name, own.problem.target).unit
    size = factor(units.get(name) or unit, unit) or 1.0
    return np.asarray(np.maximum(size * _rounding(values / size), CONVERSION_SLACK * np.abs(values)))


def _rounding(values: Array) -> Array:
    """Half of each value's last figure, where it has only two or three."""
    sizes = np.abs(np.nan_to_num(values))
    first_figure = 10 ** np.floor(np.log10(np.where(sizes > 0, sizes, 1)))
    half = np.zeros(len(values))
    for step in (first_figure / 100, first_figure / 10):
        is_round = np.isclose(sizes / step, np.round(sizes / step), rtol=1e-7) & (sizes > 0)
        half = np.where(is_round, 0.5001 * step, half)
    return half

"""Whether new tests are stronger or weaker than the known studies lead one to expect, by the error model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from frpbench.commands.predict.slips import Slip, too_far_off
from frpbench.core.arrays import Array
from frpbench.data.specimens import Specimens
from frpbench.errors import Note, counted, warning
from frpbench.scoring.error_model import NORMAL_FRACTILE, ErrorModel
from frpbench.scoring.input_space import sample_of
from frpbench.scoring.update import implausible, laboratory_bias

MOST_TESTS = 500  # of one study; more say nothing more of its bias
MOST_NAMED = 12


@dataclass(frozen=True, eq=False)
class Laboratory:
    study: str
    tests: int
    bias: float  # the mean log error of its tests, less that expected of such members
    deviation: float  # of that bias, among laboratories
    slips: Sequence[Slip]

    @property
    def is_unusual(self) -> bool:
        """Nine laboratories in ten are not."""
        return abs(self.bias) > NORMAL_FRACTILE * self.deviation


def laboratories(model: ErrorModel, new: Specimens, errors: Array, studies: Array) -> Iterator[Laboratory]:
    """One for each study. `errors` are one model's log errors, and NaN for the tests that do not count."""
    counts = np.isfinite(errors)
    expected = model.expect(model.space.place(new.columns))
    for study in dict.fromkeys(studies[counts].tolist()):
        every = np.flatnonzero(counts & (studies == study))
        rows = every[sample_of(studies[every], MOST_TESTS)]
        own = expected.take(rows)
        is_far_off = np.zeros(len(new), dtype=bool)
        is_far_off[rows] = implausible(model, own, errors[rows])
        slips = list(too_far_off(new, is_far_off, errors, expected.mean))
        yield Laboratory(study, len(every), *laboratory_bias(model, own, errors[rows]), slips)


def verdict(found: Sequence[Laboratory], model: str) -> Note:
    """It warns if any is unusual."""
    unusual = [laboratory for laboratory in found if laboratory.is_unusual]
    if len(found) == 1:
        (own,) = found
        kind = "not unusual" if not unusual else f"unusually {'strong' if own.bias > 0 else 'weak'}"
        margin = NORMAL_FRACTILE * own.deviation
        text = (
            f"This laboratory is {kind} among the known studies. Judged by {model} on "
            f"{counted(own.tests, 'new test')}, its results are {_change(own.bias)} than those studies lead one "
            "to expect of such members. "
            f"Nine laboratories in ten would lie between {_change(-margin)} and {_change(margin)}."
        )
    else:
        text = (
            f"Judged by {model}, {len(unusual)} of these {len(found):,} studies {'is' if len(unusual) == 1 else 'are'} "
            "unusual among the known studies. One in ten is so by chance."
        )
        text += "".join(f" {own.study}: {_change(own.bias)} than expected." for own in unusual[:MOST_NAMED])
    return warning(text) if unusual else Note(text)


def _change(log_ratio: float) -> str:
    return f"{abs(np.expm1(log_ratio)):.0%} {'stronger' if log_ratio > 0 else 'weaker'}"

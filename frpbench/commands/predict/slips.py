"""Own tests that cannot be believed as they stand, and the slip that is likeliest in each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from frpbench.commands.predict.applicability_domain import out_of_range, range_text
from frpbench.commands.predict.input_notes import value_text
from frpbench.commands.validate.report import validate
from frpbench.core.arrays import Array, is_text, levels
from frpbench.core.problem import Column, Derived
from frpbench.data.specimens import Specimens
from frpbench.errors import Note, warning
from frpbench.reading.units import alternatives
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.error_statistics import RATIO
from frpbench.scoring.input_space import inputs_of

# The audit's other findings compare a few tests with each other or with an equation, which the error model does better.
GRAVE_FINDINGS = ("forbidden by statics", "doubtful", "likely unit slip")
FAR_BEYOND = 1.5  # the factor by which an own test's input must lie beyond the dataset's range to be suspect
FITS_WITHIN = 1.5  # the factor within which a slip must explain a strength
MOST_NAMED = 5
# What would put a value right, and the slip that it would undo.
DECIMAL_SLIPS = dict.fromkeys((0.1, 10), "its decimal mark may be misplaced")
STRENGTH_SLIPS = {
    0.5: "it may be the total load, where the force on one side is meant",
    2: "it may be half of the value that is meant",
}


@dataclass(frozen=True, eq=False)
class Slip:
    rows: Array  # of the own tests
    text: str
    input: str = ""  # if they are suspect for this input alone, they are not so for a member that is as unusual in it

    def worded(self, ids: Array, among: Array) -> str:
        """`among` are the own tests that bear on the member."""
        return f"{own_tests_text(ids[self.rows & among])}: {self.text}"


def own_tests_text(ids: Array) -> str:
    more = f" and {len(ids) - MOST_NAMED} more" if len(ids) > MOST_NAMED else ""
    return f"own {'tests' if len(ids) > 1 else 'test'} {', '.join(map(str, ids[:MOST_NAMED]))}{more}"


def audited(own: Specimens, tests: Specimens | None, catalogue: Catalogue) -> tuple[list[Slip], list[Note]]:
    """What makes some own tests suspect under any model, and the audit's lesser findings."""
    slips, notes = list(_far_inputs(own, tests)) if tests else [], []
    findings = validate(own, plugins=catalogue).findings
    for (kind, column, detail), found in findings.group_by("kind", "column", "detail", maintain_order=True):
        rows = np.isin(own.ids, found["specimen"].to_list()) | found["specimen"].has_nulls()
        is_named = column is None or column in str(detail).split()
        text = str(detail) if is_named else f"{column}: {detail}"
        if kind in GRAVE_FINDINGS:
            slips.append(Slip(rows, text))
        else:
            notes.append(warning(f"Check {own_tests_text(own.ids[rows])} ({kind}): {text}."))
    return slips, notes


def too_far_off(own: Specimens, rows: Array, errors: Array, expected: Array) -> Iterator[Slip]:
    """Of tests whose log errors are implausible, the strong ones and the weak ones."""
    for side, word in ((rows & (errors > expected), "stronger"), (rows & (errors <= expected), "weaker")):
        if not side.any():
            continue
        ratio, correction = np.exp(np.median(errors[side])), np.exp(np.median((expected - errors)[side]))
        slips = STRENGTH_SLIPS | _slips_of(own.problem.target)
        likeliest = min(slips, key=lambda factor: abs(np.log(factor / correction)))
        fits = abs(np.log(likeliest / correction)) < np.log(FITS_WITHIN)
        cause = slips[likeliest] if fits else "look at each unit"
        finding = f"{RATIO} is {ratio:.2f}, {word} than a laboratory can plausibly be"
        yield Slip(side, f"{finding}. Check {own.problem.target.name}: {cause}")


def _far_inputs(own: Specimens, tests: Specimens) -> Iterator[Slip]:
    for name in inputs_of(tests):
        values, known = own.columns[name], levels(tests.columns[name])
        if is_text(values):
            continue
        rows = out_of_range(values, known, FAR_BEYOND) & (values != 0)  # zero is no slip of a unit
        if rows.any():
            value = value_text(own, name, int(rows.argmax()))
            text = f"{value}, where the dataset has {range_text(known, name, own.problem)}"
            causes = _explaining(own.problem.quantities[name], values[rows], known)
            yield Slip(rows, ": ".join([text, *causes[:1]]), name)


def _explaining(quantity: Column | Derived, values: Array, known: Array) -> Sequence[str]:
    return [cause for factor, cause in _slips_of(quantity).items() if not out_of_range(values * factor, known).any()]


def _slips_of(quantity: Column | Derived) -> dict[float, str]:
    """A unit that differs by about ten is less likely than a misplaced decimal mark."""
    units = alternatives(quantity.unit).items()
    slips = {factor: f"it may be in {unit}" for unit, factor in units if not 0.9 < abs(np.log10(factor)) < 1.1}
    return slips | DECIMAL_SLIPS

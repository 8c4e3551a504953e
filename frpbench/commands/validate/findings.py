"""What an audit looks for in tests that are valid: broken bounds, odd values and misses of the reference."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from frpbench.core.arrays import Array, arguments, is_text, levels
from frpbench.core.condition import Rule
from frpbench.data.faults import broken_rows
from frpbench.data.specimens import Specimens

MIN_VALUES = 8
FAR = 3.5  # robust standard deviations, on a log scale
MAX_BY_LABEL = 20  # no material sets a column further apart than this; a unit does
DECIMAL_SLIPS: dict[float, str] = {
    1000: "a thousand, as from a misplaced decimal mark",
    100: "100, as from a misplaced decimal mark",
    10: "10, as from a misplaced decimal mark",
}
UNIT_SLIPS: dict[str, dict[float, str]] = {
    "mm": {1000: "a thousand, as between m and mm", 25.4: "25.4, as between inches and mm"},
    "fraction": {100: "100, as between per cent and a fraction"},
    "MPa": {1000: "a thousand, as between MPa and GPa", 145: "145, as between psi and MPa"},
    "GPa": {1000: "a thousand, as between MPa and GPa"},
    "kN": {1000: "a thousand, as between N and kN"},
}


class Finding(NamedTuple):
    kind: str
    row: int | None  # position in the frame; None for the table as a whole
    column: str | None
    value: float | None
    detail: str
    other_specimen: int | None = None  # the same test, in this table or in the one that it is compared with


def measured_values(specimens: Specimens) -> dict[str, Array]:
    """The numeric columns and the target, with NaN in place of each estimate."""
    columns = {name: values for name, values in specimens.measured.items() if not is_text(values)}
    return columns | {specimens.problem.target.name: specimens.target}


def units_of(specimens: Specimens) -> dict[str, str]:
    return {column.name: column.unit for column in (*specimens.problem.columns, specimens.problem.target)}


def impossible(specimens: Specimens) -> Iterator[Finding]:
    return _breaking(specimens, specimens.problem.statics, "forbidden by statics")


def doubts(specimens: Specimens) -> Iterator[Finding]:
    return _breaking(specimens, specimens.problem.doubts, "doubtful")


def _breaking(specimens: Specimens, rules: Sequence[Rule], kind: str) -> Iterator[Finding]:
    values = measured_values(specimens)
    for rule in rules:
        name = next(iter(arguments(rule.holds)))
        for row in broken_rows(rule, specimens.frame):
            value = values[name][row] if name in values else math.nan
            yield Finding(kind, row, name, None if math.isnan(value) else value, rule.text)


def odd_values(specimens: Specimens) -> Iterator[Finding]:
    vouched = _vouched_for(specimens)
    units = units_of(specimens)
    for name, values in measured_values(specimens).items():
        rows = np.flatnonzero(values > 0)
        if len(rows) < MIN_VALUES:
            continue
        logs = np.log(values[rows])
        centre, spread = _centre_and_spread(logs)
        is_odd = (np.abs(logs - centre) > max(FAR * spread, math.log(2.5))) | _stand_alone(values[rows])
        is_odd &= ~_usual_for_label(specimens, rows, logs, centre)
        sharing = Counter(logs)
        slips = {**DECIMAL_SLIPS, **UNIT_SLIPS.get(units[name], {})}
        for row, log in zip(rows[is_odd].tolist(), logs[is_odd], strict=True):
            distance = abs(log - centre)
            side = "above" if log > centre else "below"
            detail = f"{math.exp(distance):.3g} times {side} the median, {math.exp(centre):.4g}"
            slip = min(slips, key=lambda factor: abs(distance - math.log(factor)))
            would_fit = distance > math.log(7) and abs(distance - math.log(slip)) <= max(spread, 0.1)
            if would_fit and not (name in vouched and vouched[name][row]):
                detail += f"; it would fit by a factor of {slips[slip]}"
                yield Finding("likely unit slip", row, name, values[row], detail)
            elif sharing[log] < 3 or distance > math.log(7):  # a size that several tests share was meant
                yield Finding("unusual value", row, name, values[row], detail)


def _usual_for_label(specimens: Specimens, rows: Array, logs: Array, centre: float) -> Array:
    """Which of these rows' values are like all others with the same label, as glass fibres have a low modulus."""
    is_usual = np.zeros(len(rows), dtype=bool)
    for name in specimens.given:
        labels = specimens.columns[name][rows]
        if not is_text(labels):
            continue
        for label in levels(labels):
            alike = labels == label
            own_centre = np.median(logs[alike])
            if alike.sum() > 1 and abs(own_centre - centre) < math.log(MAX_BY_LABEL):
                is_usual |= alike & (np.abs(logs - own_centre) < math.log(1.5))
    return is_usual


def _stand_alone(values: Array) -> Array:
    """The few largest values, if a wide gap sets them apart. A log scale makes too little of them."""
    top = np.sort(values)[-(2 + len(values) // 50) :]
    centre, spread = _centre_and_spread(values)
    apart = top[1:][(top[1:] > 1.5 * top[:-1]) & (top[1:] > centre + FAR * spread)]
    return values >= apart.min(initial=math.inf)


def _vouched_for(specimens: Specimens) -> dict[str, Array]:
    """For each column that the reference equation reads, the tests that it fits: their units must be right."""
    reference = specimens.problem.reference
    errors = specimens.reference_errors
    if reference is None or np.isnan(errors).all():
        return {}
    centre, spread = _centre_and_spread(errors[~np.isnan(errors)])
    names = [*specimens.problem.measured_behind(reference.argument_names), specimens.problem.target.name]
    return dict.fromkeys(names, np.abs(errors - centre) < 1.5 * spread)


def misses(specimens: Specimens) -> Iterator[Finding]:
    """Tests far from the reference equation, allowing for its bias and scatter on these tests."""
    reference, name = specimens.problem.reference, specimens.problem.target.name
    if reference is None:
        return
    errors = specimens.reference_errors
    known = errors[~np.isnan(errors)]
    centre, spread = _centre_and_spread(known) if len(known) >= MIN_VALUES else (0.0, 0.2)
    if abs(centre) > math.log(2.5):
        detail = f"the median test is {math.exp(centre):.3g} times what {reference.name} gives: check each unit"
        yield Finding("likely unit slip", None, name, None, detail)
    for row in np.flatnonzero(np.abs(errors - centre) > max(3 * spread, math.log(1.5))).tolist():
        measured, ratio = specimens.target[row], math.exp(errors[row])
        detail = f"{ratio:.2f} times the {measured / ratio:.4g} that {reference.name} gives"
        yield Finding("far from the reference", row, name, measured, detail)


def _centre_and_spread(values: Array) -> tuple[float, float]:
    """The median, and a standard deviation from the middle 80%: quartiles coincide where most tests share a size."""
    low, centre, high = np.quantile(values, [0.1, 0.5, 0.9])
    return float(centre), float(high - low) / 2.563

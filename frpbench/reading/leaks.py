"""Columns that give the target away, alone or together. They are only ever named to the user, never dropped."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

import numpy as np

from frpbench.core.arrays import Array

MIN_ROWS = 8
MAX_ROWS = 2000
# Shares of the target's variance that are left unexplained. Real tests scatter by more than this.
ALONE = 0.02
TOGETHER = 0.001
SHADOW = 0.4  # by a column taken as it stands, with no line fitted
SHADOW_BIAS = 1.5


def leaking_columns(columns: Mapping[str, Array], target: Array, measured: Collection[str]) -> dict[str, str]:
    """Each suspect column, with the reason.

    Where several give the target together, those known to be `measured` are spared: fco is not to blame for fcc/fco.
    """
    step = len(target) // MAX_ROWS + 1
    target = target[::step]
    plain = {name: values[::step] for name, values in columns.items()}
    logs, log_target = {name: _log(values) for name, values in plain.items()}, _log(target)

    def unexplained(*names: str) -> float:
        on_logs = _unexplained([logs[name] for name in names], log_target)
        return min(on_logs, _unexplained([plain[name] for name in names], target))

    def is_arithmetic(one: str, other: str) -> bool:
        """Whether the target is their product, quotient, sum or difference, and no power of them."""
        combined = [(logs[one] + sign * logs[other], log_target) for sign in (1, -1)]
        combined += [(plain[one] + sign * plain[other], target) for sign in (1, -1)]
        return any(_unexplained([values], goal) < TOGETHER for values, goal in combined)

    alone = {name: unexplained(name) for name in columns}
    found = {name: "follows the target almost exactly" for name in columns if alone[name] < ALONE}
    pairs = [
        pair
        for pair in combinations([name for name in columns if alone[name] > TOGETHER], 2)
        if unexplained(*pair) < min(TOGETHER, *(alone[name] / 10 for name in pair))
    ]
    # A design code's k*sqrt(fc) and the ratio to it give the target. So do fc and that ratio, through no fault of fc.
    arithmetic = [pair for pair in pairs if is_arithmetic(*pair)]
    accounted_for = {name for pair in arithmetic for name in pair if name not in measured}
    for pair in [*arithmetic, *filter(accounted_for.isdisjoint, pairs)]:
        found = _suspects(pair, measured) | found
    rest = [name for name in columns if name not in found and (columns[name] > 0).all()]
    if len(rest) > 2 and len(target) > 3 * len(rest) and unexplained(*rest) < TOGETHER / 2:
        for name in list(rest):  # such as a stress, with the width and depth that turn it into the load
            if unexplained(*(other for other in rest if other != name)) < TOGETHER / 2:
                rest.remove(name)
        found |= _suspects(rest, measured)
    for name in columns:
        if name not in measured and _shadows(logs[name], log_target):
            found.setdefault(name, "stays close to the target, as a prediction does")
    return {name: found[name] for name in columns if name in found}


def _suspects(together: Sequence[str], measured: Collection[str]) -> dict[str, str]:
    suspects = [name for name in together if name not in measured] or together
    partners = {name: ", ".join(other for other in together if other != name) for name in suspects}
    return {name: f"gives the target together with {others}" for name, others in partners.items()}


def _shadows(logs: Array, log_target: Array) -> bool:
    """Whether a column has the target's size, test by test, as even a rough prediction has."""
    is_known = ~np.isnan(logs - log_target)
    if is_known.sum() < max(MIN_ROWS, len(logs) / 2):
        return False
    errors = (logs - log_target)[is_known]
    return bool(abs(np.median(errors)) < np.log(SHADOW_BIAS) and errors.var() < SHADOW * log_target[is_known].var())


def _log(values: Array) -> Array:
    return np.log(np.where(values > 0, values, np.nan))


def _unexplained(columns: list[Array], target: Array) -> float:
    """1 - R² of a straight-line fit, on the rows that are complete."""
    table = np.column_stack([*columns, target])
    table = table[(np.abs(table) < 1e100).all(axis=1)]
    if not columns or len(table) < max(MIN_ROWS, len(target) / 4) or len(np.unique(table[:, -1])) < MIN_ROWS:
        return 1.0
    table = (table - table.mean(axis=0)) / np.where(np.ptp(table, axis=0) > 0, table.std(axis=0), np.inf)
    fitted = table[:, :-1] @ np.linalg.lstsq(table[:, :-1], table[:, -1])[0]
    return float(np.mean((table[:, -1] - fitted) ** 2))

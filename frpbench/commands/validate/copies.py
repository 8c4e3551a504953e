"""Findings of rows that were copied: repeated tests, tests that another table holds, and spreadsheet fills."""

import math
from collections.abc import Iterator

import numpy as np

from frpbench.commands.validate.findings import Finding
from frpbench.core.arrays import Array, is_missing, is_text
from frpbench.core.errata import ADDED_IN
from frpbench.data.repeats.evidence import EQUAL
from frpbench.data.repeats.records import Records, rounding_of
from frpbench.data.repeats.search import Repeat, find_shared
from frpbench.data.specimens import Specimens

AGREES = "agrees with the other table"
DIFFERS = "differs from the other table"
CUBE_OVER_CYLINDER = (1.1, 1.3)
MIN_FILL = 4  # rows
FINE_STEP = 0.005  # of the value: no series of tests is planned in finer steps


def duplicates(tests: Specimens) -> Iterator[Finding]:
    """Identical rows are always listed, though they may be twins."""
    pairs = {(repeat.row, repeat.other): repeat for repeat in tests.repeats}
    explained = {row for row, _ in pairs}
    names = [*tests.given, tests.problem.target.name]
    first: dict[tuple[object, ...], int] = {}
    for row, values in enumerate(tests.frame.select(names).iter_rows()):
        other = first.setdefault(values, row)
        if other != row and row not in explained:
            pairs[row, other] = Repeat(row, other, series=1, is_sure=False)
    for repeat in pairs.values():
        partner = f"specimen {tests.ids[repeat.other]}"
        if not tests.has_studies:
            kind = "duplicate"
        elif tests.groups[repeat.row] == tests.groups[repeat.other]:
            kind = "duplicate within a study"
        else:
            kind = "duplicate across studies"
            partner += f" of {tests.groups[repeat.other]}"
        detail = _repeat_text(repeat, partner, _differences(tests, repeat.row, tests, repeat.other))
        yield Finding(kind, repeat.row, None, None, detail, int(tests.ids[repeat.other]))


def _repeat_text(repeat: Repeat, other: str, differences: list[str] | None) -> str:
    if differences is None:
        return f"equals {other}"
    text = f"{'repeats' if repeat.is_sure else 'may repeat'} {other}"
    if repeat.series > 1:
        text += f", in a series of {repeat.series}"
    return f"{text}: {'; '.join(differences) or 'they differ only by rounding'}"


def repeated_additions(tests: Specimens) -> list[tuple[int, int]]:
    """Each added test that the dataset held before its version, under any study: its number, and the earlier one's."""
    pairs = []
    versions = np.array([int(version or 0) for version in tests.labels.get(ADDED_IN, ())])
    for version in np.unique(versions[versions > 0]):
        added, earlier = tests.take(versions == version), tests.take(versions < version)
        for row, other_row in _shared_rows(added, earlier):
            pairs.append((int(added.ids[row]), int(earlier.ids[other_row])))
    return pairs


def _shared_rows(tests: Specimens, other: Specimens) -> list[tuple[int, int]]:
    names = [name for name in tests.measured if name in other.measured]
    inputs = {name: np.concatenate([tests.measured[name], other.measured[name]]) for name in names}
    target = np.concatenate([tests.target, other.target])
    table = np.arange(len(target)) >= len(tests)
    repeats = find_shared(Records.of(inputs, target, table), len(tests))
    return [(repeat.other, repeat.row - len(tests)) for repeat in repeats]


def shared(tests: Specimens, other: Specimens) -> Iterator[Finding]:
    """One finding for each pair of rows that are the same test in both tables."""
    for row, other_row in _shared_rows(tests, other):
        specimen = int(other.ids[other_row])
        partner = f"specimen {specimen} of {other.name}"
        if differences := _differences(tests, row, other, other_row):
            kind, detail = DIFFERS, f"seems to be {partner}: {'; '.join(differences)}"
        else:
            kind, detail = AGREES, f"is {partner}"
        yield Finding(kind, row, None, None, detail, specimen)


def _differences(tests: Specimens, row: int, other: Specimens, other_row: int) -> list[str] | None:
    """Those beyond rounding, in words. None if the rows are identical."""
    target = tests.problem.target.name
    ours = {**tests.measured, target: tests.target}
    theirs = {**other.measured, target: other.target}
    unequal = {}
    for name in ours:
        if name in theirs:
            values = np.array([ours[name][row], theirs[name][other_row]])
            if values[0] != values[1] and not is_missing(values).any():
                unequal[name] = values
    if not unequal:
        return None
    differences = []
    for name, (value, against) in unequal.items():
        if is_text(unequal[name]):
            differences.append(f"{name} is {value} against {against}")
        elif not math.isclose(value, against, rel_tol=max(EQUAL, 1.02 * rounding_of(unequal[name]).max())):
            differences.append(f"{name} is {value:.4g} against {against:.4g}{_cause(tests, name, value, against)}")
    return differences


def _cause(tests: Specimens, name: str, value: float, against: float) -> str:
    low, high = sorted((value, against))
    if name == tests.problem.target.name:
        return ", as between a total load and its half" if math.isclose(high, 2 * low, rel_tol=0.01) else ""
    quantity = tests.problem.quantities[name]
    is_concrete = quantity.unit == "MPa" and "concrete" in quantity.meaning
    if is_concrete and CUBE_OVER_CYLINDER[0] * low <= high <= CUBE_OVER_CYLINDER[1] * low:
        return ", as between a cube and a cylinder"
    return ""


def fills(tests: Specimens) -> Iterator[Finding]:
    """Values that grow from row to row as when a cell is dragged down, which adds 1 in the file's own unit."""
    study = tests.groups if tests.has_studies else np.zeros(len(tests))
    for name, values in {**tests.measured, tests.problem.target.name: tests.target}.items():
        if is_text(values):
            continue
        for rows in _even_runs(values, study):
            start, step = values[rows[0]], values[rows[1]] - values[rows[0]]
            is_count = start < 10 and start % 1 == 0  # such as 1 to 5 plies
            if (math.isclose(step, 1) and not is_count) or step < FINE_STEP * start:
                span = f"specimens {tests.ids[rows[0]]} to {tests.ids[rows[-1]]}"
                detail = f"grows by {step:.3g} at each row, in {span}"
                yield from (Finding("spreadsheet fill", row, name, values[row], detail) for row in rows)


def _even_runs(values: Array, study: Array) -> Iterator[range]:
    """Runs of rows in one study whose values rise by equal steps."""
    steps = np.where(study[1:] == study[:-1], np.diff(values), np.nan)
    goes_on = (steps[1:] > 0) & np.isclose(steps[1:], steps[:-1], rtol=1e-6, atol=0)
    edges = np.flatnonzero(np.diff(goes_on, prepend=False, append=False))
    for first, end in edges.reshape(-1, 2).tolist():
        if len(rows := range(first, end + 2)) >= MIN_FILL:
            yield rows

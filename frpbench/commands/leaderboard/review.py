"""Whether the leaderboard's results are what today's code gives. That is judged by predictions, never by source."""

import random
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

import numpy as np

from frpbench.core.arrays import Array
from frpbench.core.settings import Execution
from frpbench.engine.cross_validation import CrossValidation
from frpbench.engine.dispatch import execute
from frpbench.engine.jobs import FoldId
from frpbench.engine.lockfile import Record, read_lockfile
from frpbench.engine.stored import changed_since, outcomes_of, predictions_at
from frpbench.output.files import OutputFolder
from frpbench.output.tables import to_figures
from frpbench.scoring.result import Result
from frpbench.scoring.store import read_result
from frpbench.training.fit import needs_fitting
from frpbench.training.job import plain

STORED_DIGITS = 8
EXACT_TOLERANCE = 1e-6  # the largest |new / stored - 1|
# Another processor or library release rounds differently, and tuning or early stopping may then take another path.
RERUN_TOLERANCE = 0.02  # the mean of the same, when a fitted model is rerun whole
PROBE_SECONDS = 0.1  # an entry has as many folds refitted as took this long when it was built, and one at least


@dataclass(frozen=True)
class StaleResult:
    text: str
    restated: Result | None = None  # the corrected result, where its predictions stand and only its words do not


@dataclass(eq=False)
class _Probe(CrossValidation):
    """An entry cut down to some of its folds."""

    chosen: list[FoldId] = field(default_factory=list)

    def places(self) -> list[FoldId]:
        return self.chosen


def review(
    leaderboard: OutputFolder,
    entries: Mapping[str, CrossValidation],
    records: Mapping[str, Record],
    execution: Execution,
) -> dict[str, StaleResult]:
    """The faults of these entries, by path. `records` describes the models as they are now."""
    faults: dict[str, StaleResult] = {}
    stored: dict[str, Result] = {}
    with leaderboard.for_reading():
        lockfile = read_lockfile(leaderboard)
        for path in entries:
            if leaderboard.is_ours(path):
                stored[path] = read_result(leaderboard.path / path)
            else:
                faults[path] = StaleResult(
                    "edited since it was built" if (leaderboard.path / path).exists() else "missing"
                )
    probes: dict[str, _Probe] = {}
    for path, result in stored.items():
        entry = entries[path]
        code = records[entry.model.name].code
        confirmed = bool(code) and lockfile.get(entry.model.name, Record()).code == code
        if text := _plain_fault(result, entry):
            faults[path] = StaleResult(text)
        else:
            probes[path] = _probe(entry, _places_to_refit(result, entry, confirmed, seed=path + code))
    execute(list(probes.values()), replace(execution, cache=False))

    moves = {path: _move(stored[path], probe) for path, probe in probes.items()}
    moves = {path: text for path, text in moves.items() if text}
    # A change that shows in one fold may hide in another, so it taints every entry of a fitted model.
    witnesses = {probes[path].model.name: path for path in moves if not probes[path].error}
    for path, probe in probes.items():
        if path in moves:
            faults[path] = StaleResult(moves[path])
        elif probe.model.name in witnesses and needs_fitting(probe.model):
            faults[path] = StaleResult(f"stale: its model's predictions moved in {witnesses[probe.model.name]}")
        else:
            restated = _restated(stored[path], probe)
            if restated.status == "failed":
                faults[path] = StaleResult(f"stale: it now fails: {restated.reason}")
            elif changed := _changes(stored[path], restated):
                faults[path] = StaleResult(f"outdated: its {' and '.join(changed)} changed", restated)
    return {path: faults[path] for path in entries if path in faults}


def as_stored(entry: CrossValidation) -> Result:
    """The result of an entry that has run, with its predictions cut to the digits that the leaderboard keeps."""
    result = entry.result()
    values = [to_figures(value, STORED_DIGITS) for value in result.predictions.ravel()]
    rounded = replace(result, predictions=np.reshape(values, result.predictions.shape))
    return _restated(rounded, entry) if rounded.has_predictions else rounded


def rerun_fault(stored: Result, fresh: Result) -> str:
    if fresh.status != stored.status:
        return f"a rerun is {fresh.status} ({fresh.reason or 'every row'}), and the stored result {stored.status}"
    gaps = _gaps(stored.predictions, fresh.predictions)
    gap, limit = (gaps.max(), EXACT_TOLERANCE) if stored.model.kind == "equation" else (gaps.mean(), RERUN_TOLERANCE)
    if gap <= limit:
        return ""
    return f"a rerun's predictions {_differ(gap)}, and {100 * limit:g}% is allowed{_other_versions(stored, fresh)}"


def _plain_fault(stored: Result, entry: CrossValidation) -> str:
    """A fault that needs no fit to be seen."""
    if changed := changed_since(stored, entry):
        return f"stale: its {' and '.join(changed)} changed"
    if stored.status == "failed":
        return f"failed: {stored.reason}"
    if entry.why_not_run and entry.why_not_run[0] != stored.status:
        return f"stale: it is now {entry.why_not_run[0]}, as {entry.why_not_run[1]}"
    if not entry.why_not_run and not stored.has_predictions:
        return "stale: the model now applies"
    if (stored.model.kind == "equation") != (entry.description.kind == "equation"):
        return "stale: its kind changed"
    return ""


def _places_to_refit(stored: Result, entry: CrossValidation, confirmed: bool, seed: str) -> list[FoldId]:
    places = entry.places()
    if not places or not needs_fitting(entry.model):
        return places
    same_inputs = stored.provenance.get("inputs") == entry.provenance["inputs"]
    if confirmed and same_inputs and _same_parameters(stored, entry.description.parameters):
        return []
    affordable = int(PROBE_SECONDS / stored.seconds) if stored.seconds else len(places)
    # Sorted by random(), the one method whose sequence Python promises to keep.
    generator = random.Random(seed)
    return sorted(places, key=lambda place: generator.random())[: max(affordable, 1)]


def _probe(entry: CrossValidation, chosen: list[FoldId]) -> _Probe:
    given = {each.name: getattr(entry, each.name) for each in fields(entry) if each.init}
    return _Probe(**{**given, "outcomes": {}, "chosen": chosen})


def _move(stored: Result, probe: _Probe) -> str:
    if probe.error:
        return f"stale: it now fails: {probe.error}"
    gap = 0.0
    for place, outcome in probe.outcomes.items():
        gap = max(gap, _gaps(predictions_at(stored, place), np.array(outcome.predictions, dtype=float)).max())
    if gap <= EXACT_TOLERANCE:
        return ""
    return f"stale: its predictions now {_differ(gap)}{_other_versions(stored, probe)}"


def _gaps(old: Array, new: Array) -> Array:
    """Relative differences of the tests that either predicts; infinite where only one does."""
    old, new = np.broadcast_arrays(old, new)
    either = ~(np.isnan(old) & np.isnan(new))
    if not either.any():
        return np.zeros(1)
    with np.errstate(over="ignore"):
        gaps = np.abs(new - old)[either] / np.maximum(np.abs(old[either]), np.finfo(float).tiny)
    return np.where(np.isnan(gaps), np.inf, gaps)


def _differ(gap: float) -> str:
    return f"differ by {100 * gap:.3g}%" if np.isfinite(gap) else "differ in the tests that they cover"


def _other_versions(stored: Result, fresh: Result | CrossValidation) -> str:
    then, now = stored.provenance["versions"], fresh.provenance["versions"]
    others = ", ".join(f"{name} {version}" for name, version in then.items() if now.get(name, version) != version)
    return f"; it was built with other versions: {others}" if others else ""


def _restated(stored: Result, entry: CrossValidation) -> Result:
    """The stored predictions, fits and times, in today's words. An equation with nothing to fit must have run."""
    if needs_fitting(entry.model):
        entry = replace(entry, outcomes=outcomes_of(stored))
    now = entry.result()
    if now.status == "failed":
        return now
    provenance = {**stored.provenance, "inputs": now.provenance["inputs"]}
    return replace(now, predictions=stored.predictions, fits=stored.fits, provenance=provenance)


def _changes(stored: Result, now: Result) -> list[str]:
    def described(result: Result) -> Any:
        return plain(asdict(replace(result.model, origin="", parameters={})))

    same = {
        "description": described(stored) == described(now),
        "parameters": _same_parameters(stored, now.model.parameters),
        "status": (stored.status, stored.reason) == (now.status, now.reason),
        "flagged tests": (stored.outside_validity, list(stored.invalid)) == (now.outside_validity, list(now.invalid)),
        "inputs": stored.provenance.get("inputs") == now.provenance["inputs"],
        "estimates": list(stored.estimated) == list(now.estimated),
    }
    return [part for part, unchanged in same.items() if not unchanged]


def _same_parameters(stored: Result, now: Mapping[str, Any]) -> bool:
    then = stored.model.parameters
    if stored.model.kind != "learner":
        return then == now
    return all(then[name] == now[name] for name in then.keys() & now.keys())  # a library's release may add one

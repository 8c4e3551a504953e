"""Adding results to a folder, so that none is lost unasked and none is ranked beside results that it does not fit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from frpbench.core.settings import RankingOptions
from frpbench.data.protocol import Folds
from frpbench.data.specimens import Specimens
from frpbench.errors import Choice, InputError, Note, notify, warning
from frpbench.output.files import OutputFolder
from frpbench.scoring.result import ModelInfo, Result
from frpbench.scoring.result_set import ResultSet
from frpbench.scoring.store import (
    RANKING_FILE,
    Listener,
    dump_ranking,
    dump_table,
    ratio_learnt,
    read_results,
    read_saved_table,
    result_path,
    table_path,
)
from frpbench.training.job import plain

TUNING_KEYS = {"trials", "inner_folds"}
MAX_NAMED = 6


@dataclass(frozen=True)
class Planned:
    """What is known of a result before the work."""

    model: ModelInfo
    settings: Mapping[str, Any]
    provenance: Mapping[str, Any]


def check_saving(
    folder: str | Path, specimens: Specimens, folds: Folds, coming: Iterable[Planned | Result], replace: bool = False
) -> None:
    """Before any work, refuse what `save_results` would refuse."""
    out = OutputFolder(folder)
    with out.for_reading():
        _PendingSave(out, specimens, folds, list(coming)).check(replace)


def save_results(
    folder: str | Path,
    result_sets: Sequence[ResultSet],
    ranking: RankingOptions,
    replace: bool = False,
    note: Listener = None,
) -> None:
    """Save all the result sets or none. With `replace`, the results that they do not fit are removed."""
    _refuse_same_names(result_sets)
    out = OutputFolder(folder)
    files: dict[str, str] = {}
    remove: list[str] = []
    notes: list[Note] = []
    with out.locked():
        for result_set in result_sets:
            pending = _PendingSave(out, result_set.specimens, result_set.folds, result_set.results)
            pending.check(replace)
            good_conflicts = [path for path in pending.conflicts if pending.stored[path].has_predictions]
            if good_conflicts and not any(result.has_predictions for result in result_set.results):
                name = result_set.specimens.name
                notes.append(warning(f"No model gave a result on {name}, so its earlier results in {out.path} stay."))
                continue
            for result in result_set.results:
                if pending.has_better_than(result):
                    outcome = f"{result.model.name} gave no result on {result.dataset} ({result.reason})"
                    notes.append(warning(f"{outcome}, so its earlier result in {out.path} stays."))
                else:
                    files[pending.path_of(result)] = result.to_json()
            if not pending.keeps_table:
                files[table_path(result_set.specimens.name)] = dump_table(result_set.specimens)
            remove += pending.conflicts
            if good_conflicts:
                notes.append(Note(f"Removed from {out.path}: {pending.describe(pending.conflicts, good_conflicts)}."))
        if files:
            out.write({**files, RANKING_FILE: dump_ranking(ranking)}, remove)
    notify(notes, note)


@dataclass(frozen=True, eq=False)
class _PendingSave:
    """The results of one dataset and protocol, beside what the folder holds under the same dataset's name."""

    folder: OutputFolder
    specimens: Specimens
    folds: Folds
    coming: Sequence[Planned | Result]

    def path_of(self, result: Planned | Result) -> str:
        return result_path(self.specimens.name, self.folds.protocol.name, result.model.name)

    def check(self, replace: bool) -> None:
        self.folder.check([RANKING_FILE, table_path(self.specimens.name), *map(self.path_of, self.coming)])
        self.folder.check(self.conflicts)
        differences = self._remade() | self.conflicts
        lost = [path for path in differences if self.stored[path].has_predictions]
        if lost and not replace:
            raise InputError(
                f"{self.folder.path} holds {self.describe(differences, lost)}. Saving this run there would lose them.",
                Choice("To keep both, use another folder", {"out": ...}),
                Choice("To replace them", {"replace": True}),
            )

    def describe(self, differences: Mapping[str, str], paths: Sequence[str]) -> str:
        names = sorted({self.stored[path].model.name for path in paths})
        if len(names) > MAX_NAMED:
            names = [*names[:MAX_NAMED], f"and {len(names) - MAX_NAMED} more"]
        causes = " or ".join(sorted({differences[path] for path in paths}))
        return f"results for {self.specimens.name} that were made with other {causes} ({', '.join(names)})"

    def has_better_than(self, result: Result) -> bool:
        path = self.path_of(result)
        if result.has_predictions or path not in self.stored or path in self.conflicts:
            return False
        return self.stored[path].has_predictions

    @cached_property
    def stored(self) -> dict[str, Result]:
        return read_results(self.folder.path, self.specimens.name)

    @cached_property
    def conflicts(self) -> dict[str, str]:
        """The stored results that cannot stay beside the new ones, each with what differs."""
        differences = {path: self._conflict(result) for path, result in self.stored.items()}
        return {path: difference for path, difference in differences.items() if difference}

    @property
    def keeps_table(self) -> bool:
        """The table says what the learners saw and learnt, so a run of equations alone must not change that."""
        staying = [result for path, result in self.stored.items() if path not in self.conflicts]
        return bool(self._learning_difference) and any(result.model.kind == "learner" for result in staying)

    def _conflict(self, stored: Result) -> str:
        if stored.provenance.get("data") != self.specimens.digest:
            return "tests"
        old, new = stored.folds, self.folds
        are_alike = old.digest == new.digest and old.protocol.seed == new.protocol.seed
        if old.protocol.name == new.protocol.name and not are_alike:
            return "folds"
        if stored.model.kind == "learner" and self._brings_learners:
            return self._learning_difference
        return ""

    @cached_property
    def _brings_learners(self) -> bool:
        learners = [result for result in self.coming if result.model.kind == "learner"]
        return any(isinstance(result, Planned) or result.has_predictions for result in learners)

    @cached_property
    def _learning_difference(self) -> str:
        """How the new learners' task differs from that of the stored ones; empty if it does not."""
        path = self.folder.path / table_path(self.specimens.name)
        if path.exists():
            table = read_saved_table(path)
            inputs_differ = table["problem"]["inputs"] != self.specimens.learner_inputs
            learnt = ratio_learnt(table)
        else:  # results without a table are a leaderboard's, made on the usual inputs and target
            inputs_differ = bool(self.specimens.card.read.inputs or self.specimens.card.read.exclude)
            learnt = None
        if inputs_differ:
            return "inputs"
        return "" if learnt == (self.specimens.learnt and self.specimens.learnt.name) else "targets"

    def _remade(self) -> dict[str, str]:
        """The stored results whose names the new ones take for something else, each with what differs."""
        differences = {}
        for result in self.coming:
            path = self.path_of(result)
            if path in self.stored and (difference := _difference(self.stored[path], result)):
                differences[path] = difference
        return differences


def _difference(stored: Result, new: Planned | Result) -> str:
    if "self-reported" in (stored.model.kind, new.model.kind):
        same = isinstance(new, Result) and np.array_equal(stored.predictions, new.predictions, equal_nan=True)
        return "" if same else "predictions"
    if stored.settings != plain(dict(new.settings)) or stored.model.fixed != new.model.fixed:
        return "settings"
    tuning_keys = TUNING_KEYS & stored.provenance.keys() & new.provenance.keys()
    if any(stored.provenance[name] != new.provenance[name] for name in tuning_keys):
        return "numbers of trials or inner folds"
    return ""


def _refuse_same_names(result_sets: Sequence[ResultSet]) -> None:
    """A Run that was put together by hand may hold result sets that one folder cannot."""
    tests: dict[str, tuple[str, list[str]]] = {}
    folds: dict[tuple[str, str], str] = {}
    for result_set in result_sets:
        name = result_set.specimens.name
        identity = (result_set.specimens.digest, result_set.specimens.learner_inputs)
        same_tests = tests.setdefault(name, identity) == identity
        same_folds = (
            folds.setdefault((name, result_set.folds.protocol.name), result_set.folds.digest) == result_set.folds.digest
        )
        if not (same_tests and same_folds):
            raise InputError(
                f"Two sets of results named {name} differ in tests, inputs or folds. Save them in two folders."
            )

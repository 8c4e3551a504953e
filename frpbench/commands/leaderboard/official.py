"""The official leaderboard: building what is missing or stale, and verifying what is stored."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Unpack

from frpbench.commands.context import Context
from frpbench.commands.leaderboard.pages import leaderboard_pages
from frpbench.commands.leaderboard.review import StaleResult, as_stored, rerun_fault, review
from frpbench.core.card import Card
from frpbench.core.keywords import ExecutionKeywords
from frpbench.core.settings import Settings, SplitOptions, as_list
from frpbench.core.signatures import with_keywords
from frpbench.engine.cross_validation import CrossValidation
from frpbench.engine.dispatch import execute
from frpbench.engine.experiment import Experiment
from frpbench.engine.lockfile import LOCKFILE, Record, current_records, lockfile_text, read_lockfile
from frpbench.engine.selection import check_selection, select
from frpbench.errors import InputError, counted, warning
from frpbench.output.files import LOCK, MANIFEST, OutputFolder, file_name
from frpbench.reading.loading import load_source
from frpbench.registry.catalogue import Catalogue, matches
from frpbench.registry.hooks import GROUP
from frpbench.scoring.result import Result
from frpbench.scoring.store import TABLE_FILE, load_result_sets, read_result, result_path


@with_keywords
def build_leaderboard(
    folder: str | Path = "leaderboard",
    *,
    models: Sequence[str] | None = None,
    datasets: Sequence[str] | None = None,
    **keywords: Unpack[ExecutionKeywords],
) -> list[Result]:
    """Run the entries that are missing or stale, write the tables, and return the results of those that ran."""
    context = Context.open(keywords)
    settings = context.settings
    leaderboard = _Leaderboard(OutputFolder(folder), context.catalogue, settings)
    if any(leaderboard.folder.path.glob(f"*/{TABLE_FILE}")):
        raise InputError(
            f"{leaderboard.folder.path} holds the results of a run, not a leaderboard. Choose another folder."
        )
    entries = leaderboard.entries(as_list(models) or None, as_list(datasets))
    retired = [] if models or datasets else leaderboard.withdrawn(entries)
    leaderboard.folder.check([LOCKFILE, *entries, *retired])
    faults = leaderboard.review(entries)
    due = {path: entries[path] for path, fault in faults.items() if fault.restated is None}
    execute(list(due.values()), settings.execution)
    ran = {path: as_stored(entry) for path, entry in due.items()}
    restated = {path: fault.restated for path, fault in faults.items() if fault.restated is not None}
    leaderboard.save(entries, ran | restated, retired)
    if restated:
        settings.notify(f"Brought the description of {counted(len(restated), 'result')} up to date, with no refit.")
    leaderboard.write_changed(leaderboard.pages())
    return list(ran.values())


@with_keywords
def verify_leaderboard(
    folder: str | Path = "leaderboard",
    *,
    rerun: Sequence[str] = (),
    datasets: Sequence[str] | None = None,
    **keywords: Unpack[ExecutionKeywords],
) -> list[str]:
    """Every edit, gap or stale entry, in words. Models that match `rerun` are refitted whole, and compared.

    Nothing is taken from the cache.
    """
    context = Context.open(keywords)
    settings = context.settings
    leaderboard = _Leaderboard(OutputFolder(folder), context.catalogue, settings)
    stored = leaderboard.stored()
    if not stored:
        raise InputError(f"{leaderboard.folder.path} holds no leaderboard. Make one with: frpbench leaderboard build")
    entries = {
        path: entry
        for path, entry in leaderboard.entries(None, as_list(datasets)).items()
        if leaderboard.expects(entry)
    }
    again = _matching(leaderboard.catalogue, entries, as_list(rerun))
    faults = [f"{path}: {fault.text}" for path, fault in leaderboard.review(entries).items()]
    if not datasets:
        strays = [path for path in stored if path not in entries]
        faults += [f"{path}: no installed model and official dataset has it" for path in strays]
    if faults:
        return faults
    faults = leaderboard.other_files_faults()
    settings.notify(f"Checked {counted(len(entries), 'result')}, and recomputed the tables from their predictions.")
    if again:
        execute(list(again.values()), replace(settings.execution, cache=False))
        for path, entry in again.items():
            if text := rerun_fault(read_result(leaderboard.folder.path / path), entry.result()):
                faults.append(f"{path}: {text}")
        settings.notify(f"Refitted {len(again)} of them whole.")
    return faults


def _matching(
    catalogue: Catalogue, entries: Mapping[str, CrossValidation], patterns: Sequence[str]
) -> dict[str, CrossValidation]:
    if patterns:
        check_selection(catalogue, [entry.specimens.problem.name for entry in entries.values()], patterns, {})
    return {path: entry for path, entry in entries.items() if any(matches(entry.model, want) for want in patterns)}


@dataclass(frozen=True, eq=False)
class _Leaderboard:
    folder: OutputFolder
    catalogue: Catalogue
    settings: Settings

    @cached_property
    def cards(self) -> list[Card]:
        """Of the official datasets and their variants."""
        cards = [dataset.card for dataset in self.catalogue.datasets.values()]
        official = {card.name for card in cards if card.official}
        return [card for card in cards if card.official or card.variant_of in official]

    @cached_property
    def records(self) -> dict[str, Record]:
        return current_records(self.catalogue, {card.problem for card in self.cards})

    def entries(self, models: Sequence[str] | None, datasets: Sequence[str]) -> dict[str, CrossValidation]:
        """By path. An official dataset runs under both protocols, and its variants under grouped."""
        for name in datasets:
            if self.catalogue.dataset(name).card not in self.cards:
                raise InputError(f"{name} is not an official dataset.", option="datasets")
        cards = [card for card in self.cards if card.name in datasets or not datasets]
        check_selection(self.catalogue, [card.problem for card in cards], models, {})
        entries = {}
        for card in cards:
            tests = load_source(card.name, self.catalogue)
            for protocol in ("grouped", "random") if card.official else ("grouped",):
                experiment = Experiment(self.catalogue, tests, replace(self.settings, splitting=SplitOptions(protocol)))
                for entry in experiment.entries(select(self.catalogue, card.problem, models)):
                    entries[result_path(card.name, protocol, entry.model.name)] = entry
        return entries

    def stored(self, model: str | None = None) -> list[str]:
        """The paths of one model's results, or of all."""
        found = self.folder.path.glob(f"[!.]*/*/{'*' if model is None else file_name(model)}.json")
        return sorted(path.relative_to(self.folder.path).as_posix() for path in found)

    def expects(self, entry: CrossValidation) -> bool:
        """Installing somebody's plugin does not put it on the leaderboard."""
        return GROUP in self.records[entry.model.name].packages or bool(self.stored(entry.model.name))

    def review(self, entries: Mapping[str, CrossValidation]) -> dict[str, StaleResult]:
        return review(self.folder, entries, self.records, self.settings.execution)

    def withdrawn(self, entries: Collection[str]) -> list[str]:
        """Results that their own package no longer offers. Those of a package that is absent or broken are kept."""
        plugins = self.catalogue.plugins
        sound = {plugin.origin for plugin in plugins} - {plugin.origin for plugin in plugins if plugin.fault}
        paths = []
        for name, record in read_lockfile(self.folder).items():
            if record.packages and sound.issuperset(record.packages):
                paths += [path for path in self.stored(name) if path not in entries]
        return paths

    def save(
        self, entries: Mapping[str, CrossValidation], results: Mapping[str, Result], retired: Sequence[str]
    ) -> None:
        """Write the results, and in the same step note which models are now confirmed with today's code."""
        with self.folder.locked():
            failed = {path for path, result in results.items() if result.status == "failed"}
            kept = {path for path in failed if self._holds_better(path, results[path])}
            lockfile = read_lockfile(self.folder)
            for name in {entry.model.name for entry in entries.values()}:
                paths = {*self.stored(name), *(path for path in results if results[path].model.name == name)}
                unsure = paths.difference(entries, retired) | (paths & failed)
                lockfile[name] = _updated(lockfile.get(name, Record()), self.records[name], whole=not unsure)
            present = {Path(path).stem for path in {*self.stored(), *results}.difference(retired)}
            lockfile = {name: record for name, record in lockfile.items() if file_name(name) in present}
            files = {path: result.to_json() for path, result in results.items() if path not in kept}
            self.write_changed({**files, LOCKFILE: lockfile_text(lockfile)}, retired)
        self.settings.notify(*(warning(f"{path} stays as it was, because its rerun failed.") for path in sorted(kept)))

    def _holds_better(self, path: str, failure: Result) -> bool:
        if not self.folder.is_ours(path):
            return False
        stored = read_result(self.folder.path / path)
        fits = all(stored.provenance[key] == failure.provenance[key] for key in ("data", "folds"))
        return fits and stored.has_predictions

    def pages(self) -> dict[str, str]:
        return leaderboard_pages(load_result_sets(self.folder.path, self.catalogue, self.settings.note))

    def _holds(self, name: str, text: str) -> bool:
        path = self.folder.path / name
        return path.is_file() and path.read_bytes() == text.encode()

    def write_changed(self, files: Mapping[str, str], remove: Sequence[str] = ()) -> None:
        changed = {name: text for name, text in files.items() if not self._holds(name, text)}
        if changed or remove:
            self.folder.write(changed, remove)

    def other_files_faults(self) -> list[str]:
        """Of all that is not a result: the tables, the lockfile and strays."""
        pages, root = self.pages(), self.folder.path
        wrong = [name for name, text in pages.items() if not self._holds(name, text)]
        faults = [f"{name}: differs from what the stored predictions give" for name in wrong]
        if (root / LOCKFILE).exists() and not self.folder.is_ours(LOCKFILE):
            faults.append(f"{LOCKFILE}: edited since it was built")
        present = {path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()}
        strays = present - {*self.stored(), *pages, LOCKFILE, LOCK, MANIFEST}
        return faults + [f"{name}: is no part of the leaderboard" for name in sorted(strays)]


def _updated(before: Record, now: Record, whole: bool) -> Record:
    """Where only some of a model's results were confirmed with new code, no digest vouches for them all."""
    if whole:
        return now
    packages = sorted({*before.packages, *now.packages})
    return Record(packages, now.code if before.code == now.code else "")

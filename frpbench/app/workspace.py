"""What the app keeps for its user: drafts, which are dropped files with their page's state, and runs.

A page names these by keys, which are looked up among the folders that exist. It never gives a path.
"""

import hashlib
import json
import os
import re
import secrets
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any, Self, TypeVar

import platformdirs
from pydantic import TypeAdapter

from frpbench.app.child import Child
from frpbench.app.folder_format import check_format, upgraded
from frpbench.app.states import PredictState, RankState, TableState, Upload
from frpbench.errors import InputError
from frpbench.output.files import WINDOWS_DEVICES, write_atomically
from frpbench.registry.catalogue import Catalogue

RECORD = "record.json"
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".parquet")
LONGEST_STEM = 32  # a report's paths hold it twice, and Windows refuses a path of 260 characters


class DeletedError(InputError):
    """A draft or run is gone from the app's folder."""


@dataclass(frozen=True)
class Draft:
    folder: Path
    title: str
    state: RankState | PredictState = field(default_factory=RankState)
    started: str = field(default_factory=lambda: f"{datetime.now():%Y-%m-%d %H:%M}")

    @property
    def key(self) -> str:
        return self.folder.name

    @property
    def address(self) -> str:
        return f"/{self.state.job}/{self.key}"

    @property
    def source(self) -> str | Path:
        return self.source_of(self.state.table)

    def source_of(self, table: TableState) -> str | Path:
        return self.folder / table.file.path if table.file else table.dataset

    @classmethod
    def read(cls, folder: Path) -> Self:
        record = upgraded(json.loads((folder / RECORD).read_bytes()))
        kept: Self = _adapter(cls).validate_json(json.dumps({**record, "folder": str(folder)}))
        return kept

    def reloaded(self) -> Self:
        """As it is stored now. Another tab may have changed or deleted it."""
        try:
            return self.read(self.folder)
        except FileNotFoundError:
            raise DeletedError(f"{self.title} has been deleted, perhaps in another tab.") from None

    def saved(self) -> Self:
        write_atomically(self.folder / RECORD, _adapter(type(self)).dump_json(self, exclude={"folder"}, indent=1))
        return self.reloaded()

    def changed(self, change: Callable[[Any], Any]) -> Self:
        """The change is made to the stored state, so that no tab undoes another's. Files that it drops are removed."""
        before = self.reloaded()
        state = change(before.state)
        title = state.table.file.name if state.table.file else state.table.dataset
        after = replace(before, state=state, title=title).saved()
        for path in {own.path for own in before.state.uploads} - {own.path for own in state.uploads}:
            (self.folder / path).unlink(missing_ok=True)
        return after

    def keep(self, name: str, content: bytes) -> Upload:
        path = f"{hashlib.sha256(content).hexdigest()[:12]}/{stored_name(name)}"
        write_atomically(self.folder / path, content)
        return Upload(name, path)

    def as_named(self, message: str) -> str:
        """With each file under the user's own name for it, and not the one under which it is kept."""
        for upload in self.state.uploads:
            path = self.folder / upload.path
            message = message.replace(str(path), path.name).replace(path.name, upload.name)
        return message


@dataclass(frozen=True)
class Outcome:
    """What tells one finished run from another in a list."""

    problem: str
    tests: int
    leader: str  # in a sentence or two


@dataclass(frozen=True)
class RankingRun(Draft):
    """A draft that was run."""

    state: RankState = field(default_factory=RankState)
    status: str = "interrupted"  # until it is "finished", "stopped" or "failed"
    notes: Sequence[str] = ()
    outcome: Outcome | None = None

    @property
    def address(self) -> str:
        return f"/runs/{self.key}"

    @property
    def results(self) -> Path:
        return self.folder / "results"

    @property
    def report(self) -> Path:
        return self.folder / "report"

    def report_files(self) -> dict[str, Path]:
        return {path.relative_to(self.report).as_posix(): path for path in self.report.rglob("*") if path.is_file()}


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass
class RunningTask:
    """What a child is doing. It is known only while the app lives."""

    child: Child = field(default_factory=Child)
    is_running: bool = True
    done: int = 0
    total: int = 0
    error: Exception | None = None

    def advance(self, done: int, total: int) -> None:
        self.done, self.total = done, total


Kept = TypeVar("Kept", bound=Draft)


def _home() -> Path:
    return Path(os.environ.get("FRPBENCH_HOME") or platformdirs.user_data_dir("frpbench")).resolve()


@dataclass
class Workspace:
    catalogue: Catalogue
    plugins: Sequence[Path]  # the files in the catalogue, for a child to load too
    command_line: Callable[[Sequence[str], Mapping[str, Any]], str]  # words arguments and keywords as a command
    home: Path = field(default_factory=_home)
    tasks: dict[str, RunningTask] = field(default_factory=dict)  # by the run's key
    checkers: dict[str, Child] = field(default_factory=dict)  # by problem
    spare: Child | None = None  # for the next problem

    def __post_init__(self) -> None:
        check_format(self.home)

    def new_draft(self, state: RankState | PredictState, name: str = "", content: bytes = b"") -> Draft:
        """Of the state's dataset, or of a file that was dropped."""
        draft = Draft(self._new_folder("drafts"), name or state.table.dataset, state)
        if not state.table.dataset:
            state = replace(state, table=replace(state.table, file=draft.keep(name, content)))
        return replace(draft, state=state).saved()

    def reopened(self, ranking: RankingRun) -> Draft:
        return _copied(ranking, Draft(self._new_folder("drafts"), ranking.title, ranking.state))

    def new_ranking(self, origin: Draft, state: RankState) -> RankingRun:
        return _copied(origin, RankingRun(self._new_folder("runs"), origin.title, state))

    def _new_folder(self, parent: str) -> Path:
        return self.home / parent / f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"

    def drafts(self) -> dict[str, Draft]:
        return _listed(Draft, self.home / "drafts")

    def rankings(self) -> dict[str, RankingRun]:
        return _listed(RankingRun, self.home / "runs")

    def status(self, ranking: RankingRun) -> str:
        task = self.tasks.get(ranking.key)
        return "running" if task and task.is_running else ranking.status

    def take_spare(self) -> Child:
        child, self.spare = self.spare or Child(), None
        return child

    def delete(self, kept: Draft) -> None:
        if kept.folder.exists():
            shutil.rmtree(kept.folder)


def _copied(origin: Draft, copy: Kept) -> Kept:
    """Each has its own files, so that changing or deleting one leaves the other whole."""
    origin.reloaded()
    for upload in copy.state.uploads:
        write_atomically(copy.folder / upload.path, (origin.folder / upload.path).read_bytes())
    return copy.saved()


def _listed(kind: type[Kept], parent: Path) -> dict[str, Kept]:
    """The newest first. A damaged record hides no other."""
    found = {}
    for path in sorted(parent.glob(f"*/{RECORD}"), reverse=True):
        try:
            found[path.parent.name] = kind.read(path.parent)
        except (OSError, ValueError, TypeError, KeyError):
            continue
    return found


def stored_name(name: str) -> str:
    """An upload's name, as near as is safe in a path and a command. The reader goes by content, not by suffix."""
    given = PureWindowsPath(name)
    stem = "-".join(re.findall(r"\w+", given.stem))[:LONGEST_STEM] or "table"
    if WINDOWS_DEVICES.fullmatch(stem.lower()):
        stem += "-table"
    suffix = given.suffix.lower()
    return stem + (suffix if suffix in TABLE_SUFFIXES else ".txt")


def is_here(catalogue: Catalogue, name: str) -> bool:
    """Whether a dataset can be read with no download."""
    try:
        catalogue.dataset(name).path(download=False)
    except InputError:
        return False
    return True


def offline(catalogue: Catalogue) -> Catalogue:
    """Without the datasets that would be downloaded: the app contacts no host unless its user asks it to."""
    here = {name: dataset for name, dataset in catalogue.datasets.items() if is_here(catalogue, name)}
    return replace(catalogue, datasets=here)

"""What the app keeps for its user: uploaded files, the choices made for them, and runs.

A page names these by keys, which are looked up among the folders that exist. It never gives a path.
"""

import json
import os
import re
import secrets
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import datetime
from pathlib import Path, PureWindowsPath
from typing import Any, Self, TypeVar

import platformdirs

from frpbench.app.child import Child
from frpbench.errors import InputError
from frpbench.output.files import WINDOWS_DEVICES, write_atomically
from frpbench.registry.catalogue import Catalogue

RECORD = "record.json"
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".parquet")
LONGEST_STEM = 50


@dataclass
class Draft:
    """Tests, and the choices made so far. Paths are relative to the folder."""

    folder: Path
    title: str
    dataset: str = ""  # an installed one, or else
    file: str = ""
    predictions: str = ""
    options: dict[str, Any] = field(default_factory=dict)  # keywords of `run`
    started: str = field(default_factory=lambda: f"{datetime.now():%Y-%m-%d %H:%M}")

    @property
    def key(self) -> str:
        return self.folder.name

    @property
    def source(self) -> str | Path:
        return self.dataset or self.folder / self.file

    def save(self) -> None:
        record = asdict(self)
        del record["folder"]
        write_atomically(self.folder / RECORD, json.dumps(record, indent=1))

    def choose(self, options: Mapping[str, Any]) -> None:
        """Pairs of names are added to those chosen before. A value of None takes a choice back."""
        for name, value in options.items():
            if value is None:
                self.options.pop(name, None)
            elif isinstance(value, Mapping):
                self.options[name] = {**self.options.get(name, {}), **value}
            else:
                self.options[name] = value
        self.save()

    def among(self, *groups: type) -> dict[str, Any]:
        names = {option.name for group in groups for option in fields(group)}
        return {name: value for name, value in self.options.items() if name in names}

    def keep(self, role: str, name: str, content: bytes) -> str:
        path = f"{role}/{stored_name(name)}"
        write_atomically(self.folder / path, content)
        return path

    def copy_to(self, other: "Draft") -> None:
        """Each has its own files, so that changing or deleting one leaves the other whole."""
        for name in ("dataset", "file", "predictions"):
            setattr(other, name, getattr(self, name))
        other.options = dict(self.options)
        for path in filter(None, (self.file, self.predictions)):
            write_atomically(other.folder / path, (self.folder / path).read_bytes())
        other.save()

    @classmethod
    def new(cls, parent: Path, title: str) -> Self:
        return cls(parent / f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(4)}", title)


@dataclass
class RankingRun(Draft):
    """A draft that was run."""

    state: str = "interrupted"  # until it is "finished", "stopped" or "failed"
    notes: list[str] = field(default_factory=list)

    @property
    def results(self) -> Path:
        return self.folder / "results"

    @property
    def report(self) -> Path:
        return self.folder / "report"

    def report_files(self) -> dict[str, Path]:
        return {path.relative_to(self.report).as_posix(): path for path in self.report.rglob("*") if path.is_file()}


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
    work: dict[str, RunningTask] = field(default_factory=dict)  # by the run's key
    checkers: dict[str, Child] = field(default_factory=dict)  # by problem

    def new_draft(self, title: str) -> Draft:
        return Draft.new(self.home / "drafts", title)

    def new_ranking(self, draft: Draft) -> RankingRun:
        ranking = RankingRun.new(self.home / "runs", draft.title)
        draft.copy_to(ranking)
        return ranking

    def drafts(self) -> dict[str, Draft]:
        return _listed(Draft, self.home / "drafts")

    def rankings(self) -> dict[str, RankingRun]:
        return _listed(RankingRun, self.home / "runs")

    def state(self, ranking: RankingRun) -> str:
        work = self.work.get(ranking.key)
        return "running" if work and work.is_running else ranking.state

    def delete(self, kept: Draft) -> None:
        shutil.rmtree(kept.folder)


def _listed(kind: type[Kept], parent: Path) -> dict[str, Kept]:
    """The newest first. A damaged record hides no other."""
    found = {}
    for path in sorted(parent.glob(f"*/{RECORD}"), reverse=True):
        try:
            found[path.parent.name] = kind(path.parent, **json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError):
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

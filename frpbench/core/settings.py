"""The settings that commands share, each declared once.

A field with `help` is a keyword of the Python API and an option of the command line.
"""

# ruff: noqa: RUF009

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

from frpbench.core.reading import Reading
from frpbench.errors import Choice, InputError, notify, unknown

PROTOCOLS = ("grouped", "own-tests", "random", "holdout")
USUAL_OWN = 3
MAX_OWN = 50
MAX_REPEATS = 1000
PROTOCOL_OF_OPTION = {"split": "holdout", "test_size": "holdout", "validation_size": "holdout", "own": "own-tests"}

Params: TypeAlias = Mapping[str, Mapping[str, Any]]  # model -> parameter -> value


def _option(default: Any, metavar: str, meaning: str) -> Any:
    return field(default=default, metadata={"metavar": metavar, "help": meaning})


def _require(holds: bool, option: str, rule: str) -> None:
    if not holds:
        raise InputError(rule, option=option)


def as_list(items: Any) -> list[Any]:
    """One item or several, as a list. Names may be joined by commas, as on the command line."""
    if items is None:
        return []
    if isinstance(items, str):
        return [name.strip() for name in items.split(",") if name.strip()]
    if not isinstance(items, Iterable):
        return [items]
    return [item for given in items for item in as_list(given)]


@dataclass(frozen=True)
class Protocol:
    """How rows become folds."""

    name: str = "grouped"
    folds: int = 5
    repeats: int = 3
    seed: int = 0
    test_size: float = 0.3
    validation_size: float = 0.0
    split: str | None = None  # a column that names each row's part
    own: int = USUAL_OWN  # under own-tests: how many tests each held-out study reveals

    def __post_init__(self) -> None:
        if self.name not in PROTOCOLS:
            raise unknown("protocol", self.name, PROTOCOLS)
        _require(self.folds >= 2, "folds", "must be at least 2.")
        _require(1 <= self.repeats <= MAX_REPEATS, "repeats", f"must be from 1 to {MAX_REPEATS}.")
        _require(0 < self.test_size < 1, "test_size", "must be a fraction, such as 0.15.")
        leaves_training = 0 <= self.validation_size < 1 - self.test_size
        _require(leaves_training, "validation_size", "must be a fraction that leaves some rows for training.")
        _require(1 <= self.own <= MAX_OWN, "own", f"must be from 1 to {MAX_OWN}.")

    @property
    def holds_out_studies(self) -> bool:
        return self.name in ("grouped", "own-tests")


@dataclass(frozen=True)
class SplitOptions:
    """The protocol as it was asked for. What is left out is settled by the tests, and by Protocol's defaults."""

    protocol: str | Protocol | None = _option(None, "NAME", "grouped (the default), random, holdout or own-tests.")
    folds: int | None = _option(None, "N", f"Outer folds; {Protocol.folds} by default.")
    repeats: int | None = _option(None, "N", f"Repeats of the outer folds; {Protocol.repeats} by default.")
    seed: int | None = _option(None, "N", f"Seeds the folds, the fits and the bootstrap; {Protocol.seed} by default.")
    test_size: float | None = _option(None, "SHARE", f"Under holdout: for testing; {Protocol.test_size} by default.")
    validation_size: float | None = _option(None, "SHARE", "Under holdout: for validation.")
    split: str | None = _option(None, "COLUMN", "Under holdout: a column that says train, validation or test.")
    own: int | None = None  # of `run` alone

    def __post_init__(self) -> None:
        self.settle(has_studies=True)

    def settle(self, has_studies: bool) -> Protocol:
        """An option of one protocol implies that protocol. One that the protocol would ignore is refused."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        owners = {name: owner for name, owner in PROTOCOL_OF_OPTION.items() if name in given}
        usual = "grouped" if has_studies else "random"
        asked = given.pop("protocol", next(iter(owners.values()), usual))
        protocol = asked if isinstance(asked, Protocol) else Protocol(asked)
        for name, owner in owners.items():
            _require(protocol.name == owner, name, f"belongs to the protocol {owner}, not {protocol.name}.")
        if protocol.name == "holdout":
            _require(self.folds is None, "folds", "a holdout split has no folds.")
            _require(self.repeats in (None, 1), "repeats", "a holdout split is made once.")
        if self.split:
            _require(len(owners) == 1, "split", "names each row's part, so it cannot go with a size.")
        return replace(protocol, **given)

    def refuse_own_tests(self) -> None:
        if self.settle(has_studies=True).name == "own-tests":
            raise InputError(
                "own-tests serves only to run and rank models.",
                Choice("For the same folds and fits, with no update", {"protocol": "grouped"}),
                option="protocol",
            )


@dataclass(frozen=True)
class TuningOptions:
    """How hard a tuned learner searches."""

    trials: int = _option(30, "N", "Optuna trials in each training fold.")
    inner_folds: int = _option(3, "N", "Folds on which trials are judged.")

    def __post_init__(self) -> None:
        _require(self.trials >= 1, "trials", "must be at least 1.")
        _require(self.inner_folds >= 2, "inner_folds", "must be at least 2.")


@dataclass(frozen=True)
class Execution:
    """Where and how jobs run. None of it changes a prediction."""

    jobs: int | None = _option(None, "N", "Worker processes; one a core by default.")
    timeout: float = _option(600.0, "SECONDS", "The longest that one fit may take.")
    cache: bool = _option(True, "", "Neither read nor write the cache.")
    scheduler: str | None = _option(None, "ADDRESS", "Run the jobs on a Dask cluster.")
    progress: Callable[[int, int], None] | None = None  # told of jobs done and in all

    def __post_init__(self) -> None:
        _require(self.jobs is None or self.jobs >= 1, "jobs", "must be at least 1.")
        _require(
            not (self.jobs and self.scheduler), "jobs", "is for this computer. A Dask cluster has its own workers."
        )
        _require(0 < self.timeout < math.inf, "timeout", "must be a number of seconds above 0.")


@dataclass(frozen=True)
class Ranking:
    rank_by: Sequence[str] = _option((), "METRIC,...", "The metrics that earn points.")
    score_on: str | None = _option(None, "RATIO", "Score a ratio, not the target.")


@dataclass(frozen=True)
class Saving:
    out: str | Path | None = _option(None, "DIR", "Save each prediction in this folder.")
    replace: bool = _option(False, "", "Replace saved results that were made on other tests, folds or inputs.")

    def __post_init__(self) -> None:
        _require(self.out is not None or not self.replace, "replace", "needs a folder to save in.")


@dataclass(frozen=True)
class Settings:
    splitting: SplitOptions = field(default_factory=SplitOptions)
    effort: TuningOptions = field(default_factory=TuningOptions)
    execution: Execution = field(default_factory=Execution)
    reading: Reading = field(default_factory=Reading)
    ranking: Ranking = field(default_factory=Ranking)
    saving: Saving = field(default_factory=Saving)
    params: Params = field(default_factory=dict)  # fixed by the user; taken wherever Effort is
    plugins: Any = ()  # files or objects, or a catalogue that holds them already
    note: Callable[[str], None] | None = None  # hears every note; cautions are also raised as warnings

    @classmethod
    def of(cls, *taken: type, **keywords: Any) -> Self:
        """From a function's keywords. It takes those of the groups that it names, by default all, and no others."""
        groups = {name: group for name, group in vars(cls()).items() if type(group) in (taken or GROUPS)}
        whole = ["plugins", "note"]
        if "effort" in groups:
            whole.append("params")
        if "reading" in groups:
            groups["reading"] = keywords.pop("reading", None) or Reading()
        known = [*whole, *(option.name for group in groups.values() for option in fields(group))]
        for name in keywords:
            if name not in known:
                raise unknown("keyword", name, known)
        given = {name: value for name, value in keywords.items() if value is not None}
        for name, group in groups.items():
            groups[name] = replace(group, **_among(given, vars(group)))
        settings = cls(**groups, **_among(given, whole))
        if taken:
            settings.splitting.refuse_own_tests()
        return settings

    def notify(self, *notes: str) -> None:
        notify(notes, self.note)


GROUPS = (SplitOptions, TuningOptions, Execution, Reading, Ranking, Saving)


def _among(keywords: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: keywords[name] for name in names if name in keywords}

"""The settings that commands share, each declared once.

After a change to one, run `python docs/write_keywords.py`.
"""

# ruff: noqa: RUF009

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Integral
from pathlib import Path
from typing import Any, Self, TypeAlias

from frpbench.core.options import keyword, option
from frpbench.core.reading import Reading
from frpbench.errors import Choice, InputError, notify, unknown

PROTOCOLS = ("grouped", "own-tests", "random", "holdout")
USUAL_OWN = 3
MAX_OWN = 50
MAX_REPEATS = 1000
PROTOCOL_OF_OPTION = {"split": "holdout", "test_size": "holdout", "validation_size": "holdout", "own": "own-tests"}

Params: TypeAlias = Mapping[str, Mapping[str, Any]]  # model -> parameter -> value


def _require(holds: bool, option: str, rule: str) -> None:
    if not holds:
        raise InputError(rule, option=option)


def _require_whole(options: object, *names: str) -> None:
    for name in names:
        _require(isinstance(getattr(options, name), Integral), name, "must be a whole number.")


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
        _require_whole(self, "folds", "repeats", "seed", "own")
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
    """The protocol as it was asked for. What is left out is decided by the tests, and by Protocol's defaults."""

    protocol: str | Protocol | None = option(None, "NAME", "grouped (the default), random, holdout or own-tests.")
    folds: int | None = option(None, "N", f"Outer folds; {Protocol.folds} by default.")
    repeats: int | None = option(None, "N", f"Repeats of the outer folds; {Protocol.repeats} by default.")
    seed: int | None = option(None, "N", f"Seeds the folds, the fits and the bootstrap; {Protocol.seed} by default.")
    test_size: float | None = option(None, "SHARE", f"Under holdout: for testing; {Protocol.test_size} by default.")
    validation_size: float | None = option(None, "SHARE", "Under holdout: for validation.")
    split: str | None = option(None, "COLUMN", "Under holdout: a column that says train, validation or test.")
    own: int | None = keyword(None, f"Under own-tests: tests that a study reveals; {USUAL_OWN} by default.")

    def __post_init__(self) -> None:
        self.resolve_protocol(has_studies=True)

    def resolve_protocol(self, has_studies: bool) -> Protocol:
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
        if self.resolve_protocol(has_studies=True).name == "own-tests":
            raise InputError(
                "own-tests serves only to run and rank models.",
                Choice("For the same folds and fits, with no update", {"protocol": "grouped"}),
                option="protocol",
            )


def options_of(protocol: str) -> list[str]:
    """The fields of SplitOptions that a protocol uses."""
    unused = ("protocol", "folds", "repeats") if protocol == "holdout" else ("protocol",)
    names = [own.name for own in fields(SplitOptions) if own.name not in unused]
    return [name for name in names if PROTOCOL_OF_OPTION.get(name, protocol) == protocol]


@dataclass(frozen=True)
class TuningOptions:
    """How hard a tuned learner searches."""

    trials: int = option(30, "N", "Optuna trials in each training fold.")
    inner_folds: int = option(3, "N", "Folds on which trials are scored.")

    def __post_init__(self) -> None:
        _require_whole(self, "trials", "inner_folds")
        _require(self.trials >= 1, "trials", "must be at least 1.")
        _require(self.inner_folds >= 2, "inner_folds", "must be at least 2.")


@dataclass(frozen=True)
class Execution:
    """Where and how jobs run. None of it changes a prediction."""

    jobs: int | None = option(None, "N", "Worker processes; one a core by default.")
    timeout: float = option(600.0, "SECONDS", "The longest that one fit may take.")
    cache: bool = option(True, "", "Use the cache of earlier fits.")
    scheduler: str | None = option(None, "ADDRESS", "Run the jobs on a Dask cluster.")
    progress: Callable[[int, int], None] | None = keyword(None, "Is called with the jobs done, and in all.")

    def __post_init__(self) -> None:
        _require(self.jobs is None or self.jobs >= 1, "jobs", "must be at least 1.")
        _require(
            not (self.jobs and self.scheduler), "jobs", "is for this computer. A Dask cluster has its own workers."
        )
        _require(0 < self.timeout < math.inf, "timeout", "must be a number of seconds above 0.")


@dataclass(frozen=True)
class RankingOptions:
    rank_by: Sequence[str] = option((), "METRIC,...", "The metrics that earn points.")
    score_on: str | None = option(None, "RATIO", "Score a ratio, not the target.")


@dataclass(frozen=True)
class Saving:
    out: str | Path | None = option(None, "DIR", "Save each prediction in this folder.")
    replace: bool = option(False, "", "Replace saved results that were made on other tests, folds or inputs.")

    def __post_init__(self) -> None:
        _require(self.out is not None or not self.replace, "replace", "needs a folder to save in.")


@dataclass(frozen=True)
class Settings:
    splitting: SplitOptions = field(default_factory=SplitOptions)
    tuning_options: TuningOptions = field(default_factory=TuningOptions)
    execution: Execution = field(default_factory=Execution)
    reading: Reading = field(default_factory=Reading, metadata={"help": "All the options for reading, as one object."})
    ranking: RankingOptions = field(default_factory=RankingOptions)
    saving: Saving = field(default_factory=Saving)
    params: Params = keyword({}, 'Fixed parameters by model, such as {"ann": {"neurons": 12}}.')
    plugins: Any = keyword((), "Plugin files or objects to load, besides the installed ones.")
    note: Callable[[str], None] | None = keyword(None, "Is called with each note and warning.")

    @classmethod
    def of(cls, **keywords: Any) -> Self:
        """From a function's keywords, which `with_keywords` has checked. None stands for the default."""
        given = {name: value for name, value in keywords.items() if value is not None}
        whole = cls(**_among(given, vars(cls())))
        groups = {name: group for name, group in vars(whole).items() if type(group) in GROUPS}
        return replace(whole, **{name: replace(group, **_among(given, vars(group))) for name, group in groups.items()})

    def notify(self, *notes: str) -> None:
        notify(notes, self.note)


GROUPS = (SplitOptions, TuningOptions, Execution, Reading, RankingOptions, Saving)


def _among(keywords: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: keywords[name] for name in names if name in keywords}

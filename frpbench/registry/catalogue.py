"""Everything that the plugins offer, by name."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeVar

from frpbench.core.metric import Metric
from frpbench.core.model import Model
from frpbench.core.problem import Problem
from frpbench.errors import InputError, Note, unknown, warning
from frpbench.registry.dataset import Dataset

NAME = re.compile(r"[a-z0-9]+([-_][a-z0-9]+)*")

Named = TypeVar("Named")


class NamingError(InputError):
    """A name is not valid, or is taken."""


@dataclass(frozen=True)
class Plugin:
    name: str
    origin: str  # the package or file that it came from
    version: str = ""
    fault: str = ""  # why it was left out; empty if it loaded
    misnamed: bool = False  # the fault lies in one of its names
    file: Path | None = None  # its module, or a member's folder, if it could be imported
    part_of: str = ""  # the plugin that named it as one of its parts


@dataclass
class Catalogue:
    problems: dict[str, Problem] = field(default_factory=dict)
    datasets: dict[str, Dataset] = field(default_factory=dict)
    metrics: dict[str, Metric] = field(default_factory=dict)
    models: list[Model] = field(default_factory=list)
    plugins: list[Plugin] = field(default_factory=list)
    _offered_by: dict[int, Plugin] = field(default_factory=dict)

    def add(self, plugin: Plugin, offers: Sequence[Any]) -> None:
        """Take all that a plugin offers, or raise InputError and take none of it."""
        present = self.offers()
        holders: dict[str, list[Any]] = {}
        for position, offer in enumerate([*present, *offers]):
            for name in _names(offer):
                if position >= len(present):
                    check_spelling(name)
                    self._check_free(name, offer, holders.get(name, []))
                holders.setdefault(name, []).append(offer)
        for offer in offers:
            self._offered_by[id(offer)] = plugin
            match offer:
                case Problem():
                    self.problems[offer.name] = offer
                case Dataset():
                    self.datasets[offer.name] = offer
                case Metric():
                    self.metrics[offer.name] = offer
                case _:
                    self.models.append(offer)
        self.plugins.append(plugin)

    def load_warnings(self) -> list[Note]:
        broken = [plugin for plugin in self.plugins if plugin.fault]
        return [warning(f"The plugin {p.name} ({p.origin}) was left out: {p.fault}") for p in broken]

    def withdraw(self, plugin: Plugin, fault: str) -> None:
        """Leave out a plugin whose fault shows only once all the others are in."""
        gone = {id(offer) for offer in self.offers(plugin)}
        self.models = [model for model in self.models if id(model) not in gone]
        for named in (self.problems, self.datasets, self.metrics):
            for name in [name for name, offer in named.items() if id(offer) in gone]:
                del named[name]
        self._offered_by = {key: owner for key, owner in self._offered_by.items() if key not in gone}
        self.plugins = [replace(plugin, fault=fault) if other is plugin else other for other in self.plugins]

    def offers(self, plugin: Plugin | None = None) -> list[Any]:
        """The problems, datasets, metrics and models of one plugin, or of all."""
        everything = [*self.problems.values(), *self.datasets.values(), *self.metrics.values(), *self.models]
        return [offer for offer in everything if plugin is None or self.offered_by(offer) is plugin]

    def _check_free(self, name: str, offer: Any, holders: Iterable[Any]) -> None:
        for holder in holders:
            if _collide(offer, holder):
                owner = self._offered_by.get(id(holder))
                clash = f"taken by {owner.origin}" if owner else "used twice"
                raise NamingError(f"the name {name!r} is {clash}: choose another")

    def offered_by(self, offer: Any) -> Plugin | None:
        return self._offered_by.get(id(offer))

    def problem(self, name: str) -> Problem:
        return _find("problem", name, self.problems)

    def dataset(self, name: str) -> Dataset:
        return _find("dataset", name, self.datasets)

    def metric(self, name: str) -> Metric:
        return find_metric(name, self.metrics.values())

    def models_of(self, problem: str) -> list[Model]:
        return [model for model in self.models if model.problem in (None, problem)]

    def model(self, name: str, problem: str) -> Model:
        known = _by_name(self.models_of(problem))
        others = [str(model.problem) for model in self.models if name in _names(model)]
        if others and name not in known:
            raise InputError(f"{name} is a model of {' and '.join(others)}, not of {problem}.")
        return _find("model", name, known)


def find_metric(name: str, metrics: Iterable[Metric]) -> Metric:
    return _find("metric", name.lower(), _by_name(metrics))


def check_spelling(name: str) -> None:
    if not isinstance(name, str) or not NAME.fullmatch(name) or len(name) > 60:
        raise NamingError(f"the name {name!r} is not valid: use up to 60 lower-case letters, digits and hyphens")


def matches(model: Any, pattern: str) -> bool:
    """Whether a model, or a result's description of one, has this name, alias or glob."""
    return any(fnmatchcase(name, pattern) for name in _names(model))


def _names(offer: Any) -> list[str]:
    return [offer.name, *getattr(offer, "aliases", ())]


def _by_name(offers: Iterable[Named]) -> dict[str, Named]:
    return {name: offer for offer in offers for name in _names(offer)}


def _collide(one: Any, other: Any) -> bool:
    """A model's identity is (problem, name), and a learner of no one problem has that name in all of them."""
    if isinstance(one, Model) and isinstance(other, Model):
        return None in (one.problem, other.problem) or one.problem == other.problem
    return type(one) is type(other)


def _find(kind: str, name: str, known: dict[str, Named]) -> Named:
    if name not in known:
        raise unknown(kind, name, known)
    return known[name]

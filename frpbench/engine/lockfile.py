"""For each model of the leaderboard: who offers it, and the code with which its results were last confirmed."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

from frpbench.engine.fingerprint import fingerprint
from frpbench.engine.origins import is_user_code, package_digest, places_of, plugin_packages, sha256
from frpbench.output.files import OutputFolder, json_by_line
from frpbench.registry.catalogue import Catalogue, Plugin
from frpbench.training.fit import needs_fitting

LOCKFILE = "confirmed.json"


@dataclass(frozen=True)
class Record:
    packages: Sequence[str] = ()
    code: str = ""  # empty where no digest can vouch for the results, or none is needed


def read_lockfile(leaderboard: OutputFolder) -> dict[str, Record]:
    """A lockfile that was edited vouches for nothing."""
    if not leaderboard.is_ours(LOCKFILE):
        return {}
    return {name: Record(**record) for name, record in json.loads((leaderboard.path / LOCKFILE).read_bytes()).items()}


def lockfile_text(lockfile: Mapping[str, Record]) -> str:
    return json_by_line({name: asdict(record) for name, record in lockfile.items()})


def current_records(catalogue: Catalogue, problems: Iterable[str]) -> dict[str, Record]:
    """What the lockfile would say of each installed model. `problems` are those of the whole leaderboard."""
    mechanics = [catalogue.problems.get(name) for name in problems]
    records = {}
    for name in {model.name for model in catalogue.models}:
        models = [model for model in catalogue.models if model.name == name]
        packages = sorted({plugin.origin for plugin in map(catalogue.offered_by, models) if plugin})
        offers: list[object] = [model for model in models if needs_fitting(model)]
        if any(model.needs_problem for model in models):
            offers += filter(None, mechanics)
        records[name] = Record(packages, code_digest(offers, catalogue) if offers else "")
    return records


def code_digest(offers: Sequence[object], catalogue: Catalogue) -> str:
    """Of the installed packages that offer these, and of those that they use. Empty for what is never cached."""
    used = fingerprint(offers)
    offering = {_package_of(catalogue.offered_by(offer)) for offer in offers}
    if used.key is None or "" in offering:
        return ""
    packages = sorted({*used.packages, *offering})
    return sha256("".join(map(package_digest, packages)).encode())[:20]


def _package_of(plugin: Plugin | None) -> str:
    """Empty for a plugin file, and for an object that was made in Python."""
    if plugin is None or plugin.file is None:
        return ""
    for package in sorted(plugin_packages()):
        if any(map(plugin.file.is_relative_to, places_of(package))):
            return "" if is_user_code(package, str(plugin.file)) else package
    return ""

"""What a model's predictions depend on besides its data, and whether they may be cached.

A model whose code all comes from installed packages is cached by those packages' files, its parameters and the
libraries' versions. Any other model is run every time.
"""

import ast
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from frpbench.engine import origins
from frpbench.engine.origins import is_library, is_user_code, locate, package_digest, sha256, text_digest, top_of
from frpbench.engine.serialization import modules_in, value_digest
from frpbench.registry.hooks import GROUP

ALWAYS_USED = (GROUP, "numpy", "scipy", "optuna")


@dataclass(frozen=True)
class Fingerprint:
    key: str | None  # None if the model is not to be cached
    packages: dict[str, str]  # the digest of frpbench, and of each installed plugin that the model uses
    libraries: tuple[str, ...]  # by the names under which they are imported
    versions: dict[str, str]
    source: str  # of the model's own modules alone, for a result to record

    def mismatch(self) -> str:
        """In a worker: what it has in another version than the main process, if anything."""
        versions = versions_of(self.libraries)
        for name, version in self.versions.items():
            if versions.get(name) != version:
                return f"{name} {versions.get(name, 'missing')}, where this session has {version}"
        for package, digest in self.packages.items():
            if package_digest(package) != digest:
                return f"another revision of {package}"
        return ""


def fingerprint(subject: Any) -> Fingerprint:
    modules = _with_imports(modules_in(subject))
    own = {name: file for name, file in modules.items() if not is_library(name, file)}
    installed = {name for name, file in own.items() if not is_user_code(name, file)}
    packages = {package: package_digest(package) for package in sorted({GROUP, *map(top_of, installed)})}
    libraries = tuple(sorted({*ALWAYS_USED, *map(top_of, modules.keys() - own.keys())}))
    versions = versions_of(libraries)
    values = value_digest(subject) if installed == own.keys() else None
    key = sha256(f"{packages}{versions}{values}".encode()) if values else None
    digests = sorted(text_digest(content) for content in map(_content, own.values()) if content is not None)
    return Fingerprint(key, packages, libraries, versions, sha256("".join(digests).encode()))


def versions_of(libraries: Iterable[str]) -> dict[str, str]:
    versions = dict(sorted(filter(None, map(origins.version_of, libraries))))
    return versions | {"python": sys.version.split()[0]}


def _content(file: str | None) -> bytes | None:
    return Path(file).read_bytes() if file and Path(file).is_file() else None


def _with_imports(modules: Mapping[str, str | None]) -> dict[str, str | None]:
    """These modules and those that they import, with their files. A learner imports its library only to fit."""
    found = dict(modules)
    pending = list(modules.items())
    while pending:
        name, file = pending.pop()
        if not file or is_library(name, file):
            continue
        package = name if Path(file).stem == "__init__" else name.rpartition(".")[0]
        for candidates in _imports(_content(file) or b"", package):
            for imported in candidates:
                if imported in found:
                    break
                if path := locate(imported, beside=Path(file).parent):
                    found[imported] = str(path)
                    pending.append((imported, str(path)))
                    break
    return found


@cache
def _imports(source: bytes, package: str) -> list[tuple[str, ...]]:
    """For each name that a file imports, the modules that may be meant: `from a import b` gives a.b and then a."""
    try:
        return [names for node in ast.walk(ast.parse(source)) for names in _imported_by(node, package)]
    except (SyntaxError, ValueError, ImportError):  # the model fails by itself if it ever imports this file
        return []


def _imported_by(node: ast.AST, package: str) -> Iterator[tuple[str, ...]]:
    if isinstance(node, ast.Import):
        yield from ((alias.name,) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = resolve_name("." * node.level + (node.module or ""), package)
        yield from ((f"{base}.{alias.name}", base) for alias in node.names)

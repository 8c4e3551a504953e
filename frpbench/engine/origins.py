"""Where code comes from: a library, an installed plugin, or the user's own files.

A library is known by its version, and an installed plugin by its files. The user's code may change at any time.
"""

import hashlib
import os
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path

from frpbench.registry.hooks import GROUP

LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
STANDARD_LIBRARY = Path(os.__file__).parent
# The parts of frpbench that lie between the tests and a prediction.
FITTING_PARTS = ("core", "data", "engine", "registry", "training")
NOT_RUN = (".md", ".pyc", ".pyi", ".typed", ".orig", "~")


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def text_digest(content: bytes) -> str:
    """The same for a checkout on Windows."""
    return sha256(content.replace(b"\r\n", b"\n"))


def top_of(module: str) -> str:
    return module.partition(".")[0]


@cache
def is_user_code(module: str, file: str | None) -> bool:
    """Whether it is a script's, a notebook's, or that of an editable install other than frpbench's own."""
    package = top_of(module)
    if package in sys.stdlib_module_names or package in _own_packages():
        return False
    if file is None or package == "__main__":
        return True
    path = Path(file)
    if LIBRARY_FOLDERS & set(path.parts) or path.is_relative_to(STANDARD_LIBRARY):
        return False
    found = _distribution(package)
    return found is None or not _holds(found, package, path)


def _holds(distribution: metadata.Distribution, package: str, file: Path) -> bool:
    """Whether the file lies beside the distribution's metadata, as after `pip install --target`."""
    place = Path(str(distribution.locate_file(package)))
    has_record = distribution.read_text("METADATA") is not None  # a build leaves PKG-INFO beside the sources
    return has_record and (file.is_relative_to(place) or file == place.with_suffix(".py"))


def file_of(module: str) -> str | None:
    """An imported module's file. A module that has none is judged by its package's file or folder."""
    for name in (module, top_of(module)):
        members = getattr(sys.modules.get(name), "__dict__", {})
        if isinstance(file := members.get("__file__"), str):
            return file
    return next(iter(members.get("__path__") or ()), None)


def user_modules() -> frozenset[str]:
    """The imported modules that can go to a worker by value. A package with compiled parts cannot."""
    files = {name: file_of(name) for name in list(sys.modules) if not name.startswith("__")}
    own = {name: file or "" for name, file in files.items() if is_user_code(name, file)}
    compiled = {top_of(name) for name, file in own.items() if file.endswith(tuple(EXTENSION_SUFFIXES))}
    return frozenset(name for name in own if top_of(name) not in compiled and sys.modules.get(name) is not None)


def is_library(module: str, file: str | None) -> bool:
    """Whether a version identifies it. What was installed from a folder can change under one version."""
    package = top_of(module)
    if package == GROUP or package in sys.stdlib_module_names:
        return True
    if is_user_code(module, file) or package in plugin_packages():
        return False
    found = _distribution(package)
    if found is None:
        return False
    # Conda builds every package from a folder.
    return found.read_text("direct_url.json") is None or "conda" in (found.read_text("INSTALLER") or "")


@cache
def plugin_packages() -> frozenset[str]:
    return frozenset(top_of(point.module) for point in metadata.entry_points(group=GROUP))


@cache
def _own_packages() -> frozenset[str]:
    return frozenset(top_of(point.module) for point in metadata.distribution(GROUP).entry_points)


@cache
def version_of(package: str) -> tuple[str, str] | None:
    """The name and version of what installed a top-level package."""
    found = _distribution(package)
    if found is None:
        return None
    about = found.metadata
    return about["Name"], about["Version"]


@cache
def _distribution(package: str) -> metadata.Distribution | None:
    if package in sys.stdlib_module_names or not package:
        return None
    try:
        return metadata.distribution(package)
    except metadata.PackageNotFoundError:
        # Another name, as with sklearn. metadata.packages_distributions() would parse every file list: too slow here.
        for distribution in metadata.distributions():
            files = f"\n{distribution.read_text('RECORD')}"
            packages = (distribution.read_text("top_level.txt") or "").split()
            if f"\n{package}/" in files or f"\n{package}." in files or package in packages:
                return distribution
    return None


def locate(module: str, beside: Path | None = None) -> Path | None:
    """A module's file, found without importing it or its package. `beside` is one more folder to look in."""
    top, *rest = module.split(".")
    spec = _spec(top)
    if spec is None and beside and top not in sys.stdlib_module_names:
        spec = PathFinder.find_spec(top, [str(beside)])
    for part in rest:
        folders = spec and spec.submodule_search_locations
        spec = PathFinder.find_spec(part, list(folders)) if folders else None
    return Path(spec.origin) if spec and spec.origin and spec.has_location else None


def _spec(package: str) -> ModuleSpec | None:
    if package in sys.stdlib_module_names or not package:
        return None
    # find_spec would refuse a module that has no spec, such as a notebook's.
    return getattr(sys.modules[package], "__spec__", None) if package in sys.modules else find_spec(package)


def places_of(package: str) -> list[Path]:
    """A package's folders, or a lone module's file."""
    spec = _spec(package)
    if spec is None:
        return []
    return [Path(place).resolve() for place in spec.submodule_search_locations or [str(spec.origin)]]


@cache
def package_digest(package: str) -> str:
    """Of an installed package's code and data. It is the same in any folder, and however the package was installed."""
    places = places_of(package)
    if package == GROUP:
        places = [places[0] / part for part in FITTING_PARTS]
    files: dict[str, Path] = {}
    for place in places:
        for path in _files_in(place):
            files.setdefault(path.relative_to(place.parent).as_posix(), path)
    return sha256(ascii([(name, text_digest(files[name].read_bytes())) for name in sorted(files)]).encode())


def _files_in(place: Path) -> Iterable[Path]:
    if place.is_file():
        yield place
    for folder, inner, names in os.walk(place):
        inner[:] = [name for name in inner if not name.startswith((".", "__pycache__"))]
        yield from (Path(folder, name) for name in names if not name.startswith(".") and not name.endswith(NOT_RUN))

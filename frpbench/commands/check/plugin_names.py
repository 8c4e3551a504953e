"""Which plugins a user means by a file, an object, a package's name or its folder."""

import re
import tomllib
from pathlib import Path
from typing import Any

from frpbench.errors import InputError, unknown
from frpbench.registry.catalogue import Catalogue, Plugin
from frpbench.registry.discovery import add_given
from frpbench.registry.hooks import GROUP

# Stands for a package that is not installed yet.
PLUGIN_FILE = "plugin.py"


def plugins_meant(given: Any, catalogue: Catalogue) -> list[Plugin]:
    """With their parts. One that is not installed is added to the catalogue."""
    found = []
    for plugin in _wholes(given, catalogue):
        parts = [part for part in catalogue.plugins if (part.part_of, part.origin) == (plugin.name, plugin.origin)]
        found += [plugin, *parts]
    return found


def _wholes(given: Any, catalogue: Catalogue) -> list[Plugin]:
    if not isinstance(given, str | Path) or Path(given).is_file() or str(given).endswith(".py"):
        return [add_given(catalogue, given)]
    if installed := _installed(str(given), catalogue):
        return installed
    if Path(given, "pyproject.toml").is_file():
        return _of_package(Path(given), catalogue)
    names = [name for plugin in catalogue.plugins for name in (plugin.name, plugin.origin)]
    raise unknown("plugin file or package", str(given), names)


def _of_package(folder: Path, catalogue: Catalogue) -> list[Plugin]:
    manifest = folder / "pyproject.toml"
    try:
        project = tomllib.loads(manifest.read_text(encoding="utf-8")).get("project", {})
    except ValueError as error:
        raise InputError(f"{manifest}: {error}") from None
    modules = project.get("entry-points", {}).get(GROUP, {}).values()
    if not modules:
        raise InputError(f"{manifest} has no [project.entry-points.{GROUP}] table.")
    if installed := _installed(project.get("name", ""), catalogue):
        return installed
    for files in ([folder / f"{module}.py" for module in modules], [folder / PLUGIN_FILE]):
        if all(file.is_file() for file in files):
            return [add_given(catalogue, file) for file in files]
    raise InputError(f"Install the package first: python -m pip install -e {folder}")


def _installed(name: str, catalogue: Catalogue) -> list[Plugin]:
    def spelled(text: str) -> str:
        return re.sub(r"[-_.]+", "-", text).lower()

    installed = [plugin for plugin in catalogue.plugins if plugin.version]
    return [p for p in installed if spelled(name) in map(spelled, (p.name, p.origin, f"{GROUP}-{p.name}"))]

"""Writing new files from templates, and never over anything that is there."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2

from frpbench.errors import InputError
from frpbench.output.files import WINDOWS_DEVICES, write_new
from frpbench.registry.hooks import GROUP


def refuse_clash(module: Path) -> None:
    """A file or a package's folder may not hide one of Python's modules."""
    found = find_spec(module.stem)
    is_plugin = found and found.submodule_search_locations and found.name.startswith(f"{GROUP}_")
    hides = found and found.origin and Path(found.origin) != module.resolve()
    if is_plugin or hides or WINDOWS_DEVICES.fullmatch(module.stem):
        raise InputError(f"{module.name} would clash with a Python module or a device. Choose another name.")


def write_templates(templates: Mapping[Path, str], values: Mapping[str, Any]) -> None:
    loader = jinja2.PackageLoader("frpbench.commands.new")
    environment = jinja2.Environment(loader=loader, trim_blocks=True, keep_trailing_newline=True)
    for path, template in templates.items():
        write_new(path, environment.get_template(f"{template}.jinja").render(values))

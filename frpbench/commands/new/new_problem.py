"""`new problem`: a working problem, an equation and a dataset that waits for its tests."""

import keyword
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from frpbench.commands.check.plugin_names import PLUGIN_FILE
from frpbench.commands.new.scaffold import refuse_clash, write_templates
from frpbench.core.card import CARD_FILE, CARD_FORMAT
from frpbench.errors import InputError
from frpbench.output.files import WINDOWS_DEVICES, refuse_existing
from frpbench.registry.catalogue import Catalogue, check_spelling
from frpbench.registry.dataset import ROWS_FILE
from frpbench.registry.discovery import catalogue_with

MEMBERS = Path("plugins", "frpbench_members")
DATASETS = Path("datasets", "frpbench_datasets")


def new_problem(
    name: str,
    folder: str | Path = ".",
    *,
    dataset: str | None = None,
    package: bool = False,
    plugins: Iterable[Any] | Catalogue = (),
) -> list[Path]:
    """Write problem.py, equations.py, card.toml and rows.py, with an empty table of tests. Returns every new file.

    In a checkout of frpbench they join the built-in ones. Elsewhere, or with `package`, they make a package of their
    own in `folder`. The dataset is named NAME-tests unless `dataset` names it.
    """
    dataset = dataset or f"{name}-tests"
    _check_names(name, dataset, catalogue_with(plugins))
    identifier = name.replace("-", "_")
    checkout = None if package else _checkout_around(Path(folder))
    if checkout:
        if not identifier.isidentifier() or keyword.iskeyword(identifier) or WINDOWS_DEVICES.fullmatch(identifier):
            raise InputError(f"{identifier} cannot name a folder of Python code. Choose another name.")
        module = f"{MEMBERS.name}.{identifier}"
        code, tests = checkout / MEMBERS / identifier, checkout / DATASETS / dataset
        refuse_existing(code, tests)
        packaging = {}
    else:
        module, root = f"frpbench_{identifier}", Path(folder, f"frpbench-{name}")
        code, tests = root / module, root / module / dataset
        refuse_existing(root)
        refuse_clash(code)
        packaging = {
            code / "__init__.py": "problem/hooks.py",
            root / "pyproject.toml": "pyproject.toml",
            root / PLUGIN_FILE: "problem/plugin.py",
        }
    templates = {code / file: f"problem/{file}" for file in ("problem.py", "equations.py")}
    templates |= {tests / file: f"problem/{file}" for file in (CARD_FILE, ROWS_FILE, "tests.csv")}
    templates |= packaging
    values = {"name": name, "dataset": dataset, "module": module, "format": CARD_FORMAT, "built_in": bool(checkout)}
    write_templates(templates, {**values, "kind": "problem", "code": module})
    return list(templates)


def _check_names(name: str, dataset: str, catalogue: Catalogue) -> None:
    for kind, given, taken in (("problem", name, catalogue.problems), ("dataset", dataset, catalogue.datasets)):
        check_spelling(given)
        if given in taken:
            raise InputError(f"There is a {kind} named {given} already. Choose another name.")
    if WINDOWS_DEVICES.fullmatch(dataset):
        raise InputError(f"{dataset} is the name of a device on Windows. Choose another name.", option="dataset")


def _checkout_around(folder: Path) -> Path | None:
    for place in (folder, *folder.resolve().parents):
        if (place / MEMBERS).is_dir() and (place / DATASETS).is_dir():
            return place
    return None

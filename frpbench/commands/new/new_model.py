"""`new model`: a working plugin to start from."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from frpbench.commands.check.sample_rows import RowsAtHand
from frpbench.commands.new.scaffold import refuse_clash, write_templates
from frpbench.core.arrays import is_text
from frpbench.core.problem import Problem
from frpbench.errors import Choice, InputError
from frpbench.output.files import refuse_existing
from frpbench.output.tables import to_figures
from frpbench.registry.catalogue import Catalogue, check_spelling, matches
from frpbench.registry.discovery import catalogue_with

MAX_INPUTS = 4


def new_model(
    name: str,
    folder: str | Path = ".",
    *,
    problem: str | None = None,
    learner: bool = False,
    package: bool = False,
    plugins: Iterable[Any] | Catalogue = (),
) -> Path:
    """Write an equation or a learner into `folder`, as one file or as a package, and return its path.

    By default an equation is of the default dataset's problem, and a learner serves every problem.
    """
    catalogue = catalogue_with(plugins)
    if problem is None and not learner:
        problem = next((d.card.problem for d in catalogue.datasets.values() if d.card.default), "")
    chosen = None if problem is None else catalogue.problem(problem)
    _check_name(name, chosen, catalogue)
    module = (f"frpbench_{name}" if package else name).replace("-", "_")
    root = Path(folder, f"frpbench-{name}") if package else Path(folder)
    source = root / f"{module}.py"
    refuse_clash(source)

    values: dict[str, Any] = {"kind": "model", "name": name, "module": module, "code": source.name, "problem": chosen}
    if chosen and not learner:
        values |= _power_law(chosen, catalogue)
    templates = {source: "learner.py" if learner else "equation.py"}
    if package:
        refuse_existing(root)
        templates |= {root / "pyproject.toml": "pyproject.toml", root / "tests" / f"test_{module}.py": "test.py"}
    write_templates(templates, values)
    return root if package else source


def _check_name(name: str, problem: Problem | None, catalogue: Catalogue) -> None:
    check_spelling(name)
    rivals = catalogue.models_of(problem.name) if problem else catalogue.models
    if any(matches(model, name) for model in rivals):
        raise InputError(f"There is a model named {name} already. Choose another name.")


def _power_law(problem: Problem, catalogue: Catalogue) -> dict[str, Any]:
    """Typical values of the target and of a few inputs: by preference, those of the problem's reference equation."""
    tests = next(RowsAtHand(catalogue).of(problem.name), None)
    if not tests:
        raise InputError(f"{problem.name} has no dataset at hand and no examples to start an equation from.")
    usable = [name for name, values in tests.columns.items() if not is_text(values) and (values > 0).all()]
    preferred = problem.reference.required if problem.reference else []
    names = [name for name in preferred if name in usable]
    if not names:
        names = [name for name in problem.learner_inputs if name in usable]
    if not names:
        instead = Choice("To write a learner instead", {"learner": True})
        raise InputError(f"{problem.name} has no positive input to start an equation from.", instead)
    inputs = {name: to_figures(np.median(tests.columns[name]), 2) for name in names[:MAX_INPUTS]}
    return {"level": to_figures(np.median(tests.target), 2), "typical": inputs, "c": _coefficient_letter(problem)}


def _coefficient_letter(problem: Problem) -> str:
    """A coefficient may not share a name with a quantity, such as a column's side c1."""
    taken = {name[:-1] for name in (*problem.quantities, *problem.target_names) if name[-1].isdigit()}
    return next((letter for letter in "ckp" if letter not in taken), "coefficient")

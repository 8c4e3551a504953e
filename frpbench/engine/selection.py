"""Choosing the models of a run, and finding whether one has seen the tests."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from frpbench.core.model import Equation, Model
from frpbench.core.problem import Problem
from frpbench.core.reading import Reading
from frpbench.core.settings import Params
from frpbench.data.specimens import Specimens
from frpbench.errors import InputError, UnavailableError
from frpbench.reading.loading import load_dataset
from frpbench.registry.catalogue import Catalogue, matches
from frpbench.training.parameters import with_params

# A few chance matches in rounded values are no sign of shared tests.
MIN_SHARED_TESTS = 3


def params_for(model: Model, params: Params) -> dict[str, Any]:
    return {name: value for want in params if matches(model, want) for name, value in params[want].items()}


def select(catalogue: Catalogue, problem: str, wanted: Sequence[str | Model] | None) -> list[Model]:
    """Those that match a name, an alias or a glob, or that were given as objects."""
    return [
        model
        for model in catalogue.models_of(problem)
        if wanted is None or any(matches(model, want) if isinstance(want, str) else want is model for want in wanted)
    ]


def check_selection(
    catalogue: Catalogue, problems: Sequence[str], wanted: Sequence[str | Model] | None, params: Params
) -> None:
    """Refuse a name that selects nothing, and parameters for a model that will not run."""
    chosen = [model for problem in problems for model in select(catalogue, problem, wanted)]
    for want in [*(wanted or ()), *params]:
        if not isinstance(want, str):
            if not any(want is model for model in chosen):
                raise InputError(f"{want.name} is a model of {want.problem!r}, not of {' or '.join(problems)}.")
        elif not any(matches(model, want) for model in chosen):
            catalogue.model(want, problems[0])
            raise InputError(f"{want} is not among the models that will run.", option="params")
    if not chosen:
        raise InputError("No model is selected.")


def choose(catalogue: Catalogue, problem: Problem, wanted: Sequence[str | Model], params: Params) -> list[Model]:
    """The models in the order asked for, with their parameters fixed."""
    check_selection(catalogue, [problem.name], wanted, params)
    chosen = {model.name: model for want in wanted for model in select(catalogue, problem.name, [want])}
    return [with_params(model, params_for(model, params), problem) for model in chosen.values()]


def has_seen(model: Model, specimens: Specimens, catalogue: Catalogue) -> bool:
    """Whether a published model was trained on these tests, under their own name or copied into a user's file."""
    names = model.trained_on if isinstance(model, Equation) else ()
    if {specimens.card.name, specimens.card.variant_of} & set(names):
        return True
    for dataset in (catalogue.datasets[name] for name in names if name in catalogue.datasets):
        try:
            known = load_dataset(dataset, catalogue, Reading(), download=False)
        except UnavailableError:
            continue
        if known.problem.name == specimens.problem.name and _shared_tests(known, specimens) >= MIN_SHARED_TESTS:
            return True
    return False


def _shared_tests(one: Specimens, other: Specimens) -> int:
    columns = [c.name for c in (*one.problem.columns, one.problem.target) if c.required and c.categories is None]
    rounded = [tests.frame.select(pl.col(columns).round_sig_figs(3)) for tests in (one, other)]
    return rounded[0].join(rounded[1], on=columns, how="semi").height

"""Importing ahead of need the libraries that an answer would otherwise wait for."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module

from frpbench.core.model import Learner
from frpbench.core.plugin_output import prints_to_stderr
from frpbench.core.settings import Execution
from frpbench.engine.dispatch import run_tasks
from frpbench.engine.fingerprint import ALWAYS_USED, Fingerprint, fingerprint
from frpbench.registry.catalogue import Catalogue
from frpbench.training.job import Outcome

OF_EVERY_ANSWER = ("frpbench.data.schema", "scipy.optimize", "scipy.spatial")


def libraries_of(model: Fingerprint) -> list[str]:
    return [library for library in model.libraries if library not in ALWAYS_USED]


def import_all(modules: Sequence[str]) -> Outcome:
    """It can be a worker's task."""
    for module in modules:
        with suppress(Exception), prints_to_stderr():  # whatever needs the module says what is wrong with it
            import_module(module)
    return Outcome()


def import_for_advice(catalogue: Catalogue) -> None:
    """Here, and in one worker. That is of use only within `keeping_workers`."""
    advised = [model for model in catalogue.models if isinstance(model, Learner) and model.advised]
    libraries = libraries_of(fingerprint(advised))

    def import_here() -> None:
        import_all([*OF_EVERY_ANSWER, *libraries])

    run_tasks([partial(import_all, libraries)], Execution(jobs=1), import_here)

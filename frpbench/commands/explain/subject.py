"""One model under explanation: how each topic's tables are made, with the work that topics share done once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from frpbench.commands.explain import formulas, importance, parameters, shapley
from frpbench.commands.explain.probing import inputs_of
from frpbench.core.model import Model
from frpbench.engine.experiment import Experiment, call_model
from frpbench.errors import Choice, Note
from frpbench.output.files import file_name
from frpbench.scoring.by_range import errors_by_range
from frpbench.training.encoding import Encoding
from frpbench.training.fit import Fitted

Tables = dict[str, pl.DataFrame]
Sweep = tuple[str, Sequence[Any]]  # a parameter, and its values


@dataclass(eq=False)
class Subject:
    model: Model
    experiment: Experiment
    sweep: Sweep | None

    @cached_property
    def fitted(self) -> Fitted:
        return self.experiment.fit(self.model)

    @cached_property
    def importance(self) -> pl.DataFrame:
        return importance.permutation_importance(self.model, self.experiment)

    @cached_property
    def network_scaling(self) -> Encoding | None:
        """None unless the model is one network: the weights of a part would not give its predictions."""
        encoding = formulas.encoding_of(self.fitted, "layers")
        if not encoding or formulas.is_single(self.fitted):
            return encoding
        name = self.model.name
        single = Choice("For a single tuned network", {"params": {name: {"trend": False, "ensemble": 1}}})
        text = f"{name} is not a single network, so it has no weights or Garson's importance. Its formula is whole."
        self.experiment.settings.notify(Note(text, single))
        return None

    def read(self, reader: Callable[..., Any], *arguments: Any) -> Any:
        """Reading a fit runs its estimator's own code."""
        return call_model(self.model, reader, self.fitted, *arguments)


def _errors(subject: Subject) -> Tables:
    result_set = subject.experiment.result_set([subject.experiment.held_out(subject.model)])
    return {"errors": errors_by_range(result_set)}


def _sweep(subject: Subject) -> Tables:
    assert subject.sweep
    return {"sweep": parameters.sweep(subject.model, *subject.sweep, subject.experiment)}


def _shap(subject: Subject) -> Tables:
    tests = subject.experiment.tests
    if not inputs_of(subject.model, tests):
        return {}
    return {"shap": shapley.shap_values(subject.fitted, tests, subject.experiment.protocol.seed)}


def _garson(subject: Subject) -> Tables:
    if not subject.network_scaling:
        return {}
    return {"garson": subject.read(importance.garson)}


def _weights(subject: Subject) -> Tables:
    encoding = subject.network_scaling
    if not encoding:
        return {}
    tests = subject.experiment.tests
    tables = {"scaling": formulas.scaling(encoding, formulas.as_learnt(tests.problem, tests.learnt))}
    for layer, table in enumerate(subject.read(formulas.weights), 1):
        tables[f"weights-{file_name(subject.model.name)}-{layer}"] = table
    return tables


# Curves overlay all the models, and a formula is no table.
TABLES_OF: dict[str, Callable[[Subject], Tables]] = {
    "importance": lambda subject: {"importance": subject.importance},
    "garson": _garson,
    "shap": _shap,
    "errors": _errors,
    "parameters": lambda subject: {"parameters": subject.read(parameters.chosen, subject.experiment.tests.problem)},
    "tuning": lambda subject: {"tuning": parameters.tuning_history(subject.fitted)},
    "sweep": _sweep,
    "weights": _weights,
}

"""Any model as a scikit-learn regressor."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import cloudpickle
import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from frpbench.core.arrays import Array, is_missing
from frpbench.core.card import Card
from frpbench.core.model import Equation, Learner, Model
from frpbench.core.problem import Column, Problem
from frpbench.core.reading import Reading
from frpbench.core.settings import Protocol, TuningOptions
from frpbench.data.design_matrix import Register, as_frame, with_labels
from frpbench.data.faults import bounds_text
from frpbench.data.specimens import Specimens, equal_input_groups, unchecked
from frpbench.engine.jobs import WholeFit
from frpbench.errors import Choice, InputError, UnavailableError, notify, unknown, warning
from frpbench.reading.headers import key, split_header
from frpbench.reading.labels import labels_by_key
from frpbench.reading.loading import load_dataset
from frpbench.reading.matching import Vocabulary, is_study
from frpbench.reading.units import factor
from frpbench.registry.catalogue import Catalogue
from frpbench.registry.discovery import catalogue_with
from frpbench.training.fit import Fitted, needs_fitting
from frpbench.training.parameters import with_params


class ArrayError(InputError, ValueError):
    """X or y is malformed. scikit-learn's tools expect a ValueError for that."""


@contextmanager
def _as_array_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ArrayError(str(error)) from None


class Estimator(RegressorMixin, BaseEstimator):
    """Made by `estimator`. `set_params` also takes the model's own parameters, so a grid search can vary them."""

    def __init__(
        self,
        model: Model,
        problem: Problem | None = None,
        params: Mapping[str, Any] | None = None,
        trials: int = TuningOptions.trials,
        inner_folds: int = TuningOptions.inner_folds,
        seed: int = Protocol.seed,
        registers: Sequence[Register] = (),
    ) -> None:
        self.model = model
        self.problem = problem
        self.params = params
        self.trials = trials
        self.inner_folds = inner_folds
        self.seed = seed
        self.registers = registers

    def __repr__(self) -> str:
        return f"frpbench.estimator({self.model.name!r})"

    def set_params(self, **params: Any) -> Self:
        ours = {name: params.pop(name) for name in self.get_params(deep=False) if name in params}
        super().set_params(**ours)
        if params:
            self.params = {**(self.params or {}), **params}
            self.frpbench_model()
        return self

    def frpbench_model(self) -> Model:
        """The model with its parameters fixed, as `run` takes it."""
        return with_params(self.model, self.params or {}, self.problem)

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each row's study. It is not needed for rows of `tests.X`."""
        frame, model = self._frame(X, reset=True), self.frpbench_model()
        with _as_array_error():
            measured = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=float, input_name="y")
        if len(measured) != len(frame):
            raise ArrayError("y must hold one number for each row of X.")
        self.problem_ = self._problem_of(frame)
        inputs = self._inputs(frame)
        tests = self._specimens(inputs)
        groups = study_column(frame) if groups is None else groups
        studies = pl.Series("group", self._studies(frame, inputs, measured, groups, tests))
        rows = tests.frame.with_columns(studies, pl.Series(self.problem_.target.name, measured))
        tests = replace(tests, frame=rows)
        whole_fit = WholeFit(model, tests, Protocol(seed=self.seed), TuningOptions(self.trials, self.inner_folds))
        if whole_fit.why_not_run:
            raise InputError(f"{model.name} cannot run on these rows: {whole_fit.why_not_run[1]}.")
        self.fitted_ = whole_fit.job((0, 0)).fit() if needs_fitting(model) else Fitted(model, model.params)
        self.params_ = dict(self.fitted_.params)
        self.inputs_ = [name for name in tests.learner_inputs if name in inputs.columns and isinstance(model, Learner)]
        return self

    def predict(self, X: Any) -> Array:
        """In the target's unit; NaN for a row that an equation does not cover."""
        check_is_fitted(self)
        inputs = self._inputs(self._frame(X, reset=False))
        if absent := [name for name in self.inputs_ if name not in inputs.columns]:
            raise ArrayError(f"X lacks {', '.join(absent)}, on which {self.model.name} was fitted.")
        return self.fitted_.predict(self._specimens(inputs).columns)

    def _frame(self, X: Any, reset: bool) -> pl.DataFrame:
        """A frame's columns are found by name, in any order. An array's are known only by their place."""
        with _as_array_error():
            if not hasattr(X, "columns"):
                return as_frame(validate_data(self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan"))
            if reset:
                validate_data(self, X, skip_check_array=True)
            return as_frame(X)

    @property
    def _needs_names(self) -> bool:
        return isinstance(self.model, Equation) or self.model.sees == "mechanics"

    def _problem_of(self, frame: pl.DataFrame) -> Problem:
        """To a learner, an X with any column that is not the problem's is a table like any other: it uses them all."""
        if self.problem and (self._needs_names or not read_columns(frame, self.problem).unknown):
            return self.problem
        columns = [
            Column(series.name, "", low=-np.inf, required=False, categories=None if series.dtype.is_numeric() else {})
            for series in possible_inputs(frame, self.problem)
        ]
        return Problem("table", "", Column("measured y", ""), columns)

    def _inputs(self, frame: pl.DataFrame) -> pl.DataFrame:
        if self.problem is None or self.problem_.name != self.problem.name:
            return frame
        read = read_columns(frame, self.problem)
        if not read.inputs.width:
            raise ArrayError(
                f"{self.model.name} reads columns by name and in their units: give it a frame like tests.X."
            )
        unread = [name for name in read.unknown if name not in self.problem.quantities]
        if unread:
            notify(
                [warning(f"{self.model.name} does not read {', '.join(unread)}: not inputs of {self.problem.name}.")]
            )
        return read.inputs

    def _specimens(self, inputs: pl.DataFrame) -> Specimens:
        """Rules across columns are not asked, because tools such as permutation importance break them on purpose."""
        problem = self.problem_
        rows, estimated = unchecked(problem, inputs)
        rows = rows.with_columns(specimen=pl.int_range(1, len(rows) + 1))
        tests = Specimens(Card("X"), problem, rows, estimated=estimated)
        for column in problem.columns:
            values = tests.columns[column.name]
            impossible = values[~is_missing(values) & ~column.admits(values)]
            if column.name in inputs.columns and len(impossible):
                raise InputError(f"X has {column.name} = {impossible[0]}, which must be {bounds_text(column)}.")
        return tests

    def _studies(
        self, frame: pl.DataFrame, inputs: pl.DataFrame, measured: Array, groups: Any, tests: Specimens
    ) -> Array:
        """A row whose study is not known stays with the rows that have the same inputs."""
        if groups is not None:
            if len(groups) != len(measured):
                raise InputError("groups must name one study for each row of X.")
            return np.asarray(groups, dtype=str)
        traced = [register.trace(X, measured) for register in self.registers for X in (frame, inputs)]
        studies = min(traced, key=lambda found: (found == "").sum(), default=np.full(len(measured), ""))
        if (studies == "").any() and isinstance(self.model, Learner) and (self.model.space or self.model.groups):
            text = f"{self.model.name} does not know the studies of these rows, so its inner folds may split one."
            notify([warning(f"{text} Give the loaded tests as its problem, or groups to its fit.")])
        return np.where(studies == "", equal_input_groups(tests.problem, tests.frame, tests.frame["specimen"]), studies)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __getstate__(self) -> dict[str, bytes]:
        """A problem holds lambdas, which the standard pickle refuses."""
        return {"state": cloudpickle.dumps(vars(self))}

    def __setstate__(self, state: Mapping[str, bytes]) -> None:
        self.__dict__.update(cloudpickle.loads(state["state"]))


def estimator(
    model: str | Model,
    problem: str | Problem | Specimens | None = None,
    *,
    plugins: Any = (),
    trials: int = TuningOptions.trials,
    inner_folds: int = TuningOptions.inner_folds,
    seed: int = Protocol.seed,
    **params: Any,
) -> Estimator:
    """A model as a scikit-learn regressor, which fits as it does in a run.

    `problem` is a problem, its name, or loaded tests. `plugins`, `trials`, `inner_folds` and `seed` are as in `run`.
    Other keywords are the model's own parameters, which `show` lists.
    """
    catalogue = catalogue_with(plugins)
    tests = problem if isinstance(problem, Specimens) else None
    chosen = problem.problem if isinstance(problem, Specimens) else problem
    if isinstance(chosen, str):
        chosen = catalogue.problem(chosen)
    if isinstance(model, str):
        model = catalogue.model(model, chosen.name) if chosen else _only_model(model, catalogue)
    if chosen is None and model.problem:
        chosen = catalogue.problem(model.problem)
    if chosen is None and model.needs_problem:
        raise InputError(f"{model.name} starts from a problem's equations.", Choice("Name it", {"problem": ...}))
    if chosen and model.problem not in (None, chosen.name):
        raise InputError(f"{model.name} is a model of {model.problem}, not of {chosen.name}.")
    known = [tests] if tests else []
    if not tests and chosen and isinstance(model, Learner):
        known = list(_tests_at_hand(chosen, catalogue))
    registers = [Register.of(one) for one in known]
    return Estimator(model, chosen, None, trials, inner_folds, seed, registers).set_params(**params)


def _only_model(name: str, catalogue: Catalogue) -> Model:
    found = [model for model in catalogue.models if name in (model.name, *model.aliases)]
    if not found:
        raise unknown("model", name, [model.name for model in catalogue.models])
    if len(found) > 1:
        choices = [Choice(f"For {model.problem}", {"problem": model.problem}) for model in found]
        raise InputError(f"Several problems have a model named {name}.", *choices)
    return found[0]


def _tests_at_hand(problem: Problem, catalogue: Catalogue) -> Iterator[Specimens]:
    for dataset in catalogue.datasets.values():
        if dataset.card.problem == problem.name:
            with suppress(InputError, UnavailableError):
                yield load_dataset(dataset, catalogue, Reading(), download=False)


@dataclass(frozen=True)
class InputColumns:
    inputs: pl.DataFrame  # the problem's, in its names, units and labels
    unknown: list[str]  # the headers that are none of the problem's columns


def study_column(frame: pl.DataFrame) -> pl.Series | None:
    return next((series for series in frame if _names_study(series.name)), None)


def _names_study(header: str) -> bool:
    return header == "group" or is_study(header)


def possible_inputs(frame: pl.DataFrame, problem: Problem | None) -> pl.DataFrame:
    """Without the study, the specimen's number and the problem's target, from which nothing may be learnt."""
    barred = [name for name in frame.columns if _names_study(name) or name == "specimen"]
    if problem:
        vocabulary = Vocabulary(problem)
        for header in frame.columns:
            meanings = _meanings(header, vocabulary)
            if meanings and set(meanings) <= set(vocabulary.outcomes):
                barred.append(header)
    return frame[[name for name in frame.columns if name not in barred]]


def read_columns(frame: pl.DataFrame, problem: Problem) -> InputColumns:
    frame = with_labels(possible_inputs(frame, problem), problem)
    vocabulary = Vocabulary(problem)
    own = {column.name: column for column in problem.columns}
    senses = {header: [name for name in _meanings(header, vocabulary) if name in own] for header in frame.columns}
    headers: dict[str, str] = {}
    for header in sorted(filter(senses.get, senses), key=lambda header: len(senses[header])):
        name, *others = [name for name in senses[header] if name not in headers] or senses[header][:1]
        if others:
            raise InputError(f"In X, {header} could be {' or '.join([name, *others])}. Give it one of these names.")
        if name in headers:
            raise InputError(f"In X, {headers[name]} and {header} both give {name}. Drop or rename one.")
        headers[name] = header
    inputs = pl.DataFrame([_converted(frame[header], own[name]) for name, header in headers.items()])
    return InputColumns(inputs, [header for header in frame.columns if not senses[header]])


def _meanings(header: str, vocabulary: Vocabulary) -> list[str]:
    """A bracket that holds no unit may change the meaning, as in "t (per layer)", so such a header has none."""
    if header in vocabulary.columns or header in vocabulary.problem.quantities:
        return [header]
    parts = split_header(header)
    meanings = vocabulary.meanings(header)
    if parts.remark and meanings == vocabulary.meanings(parts.stem):
        return []
    return [parts.name] if parts.name in meanings else meanings


def _converted(values: pl.Series, column: Column) -> pl.Series:
    if column.categories is not None:
        known = labels_by_key(column.categories)
        labels = [text and known.get(key(text), text) for text in values.cast(pl.String)]
        return pl.Series(column.name, labels, dtype=pl.String)
    if values.dtype == pl.String:
        raise InputError(f"In X, {values.name} holds text, and must hold numbers.")
    unit = "" if values.name == column.name else split_header(values.name).unit
    scale = factor(unit, column.unit) if unit else 1.0
    if scale is None:
        raise InputError(f"In X, {values.name} is in {unit}, which is no unit of the {column.meaning}.")
    return (values.cast(pl.Float64) * scale).alias(column.name)

"""Predictions for new specimens."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeGuard, Unpack

import polars as pl

from frpbench.commands.context import Context, Models
from frpbench.commands.predict.advised import roles, with_other_leader
from frpbench.commands.predict.answer import Answer, with_ratios, with_utilisation
from frpbench.commands.predict.comparison import findings_of
from frpbench.commands.predict.fitted_model import FittedModel, FittedModels
from frpbench.commands.predict.forecasts import OwnTests, Preview, forecast
from frpbench.commands.predict.missing_inputs import find_missing_inputs, for_design
from frpbench.commands.predict.own_tests import read_own, refuse_known
from frpbench.commands.predict.reading import problems_that_fit
from frpbench.commands.predict.reading_options import OF_FILES_ALONE, only, share_reading
from frpbench.commands.predict.saving import check_out, save
from frpbench.commands.predict.schedule import read_schedule
from frpbench.commands.predict.slips import audited
from frpbench.core.keywords import ExperimentKeywords, FitKeywords
from frpbench.core.model import Equation, Learner, Model
from frpbench.core.problem import Problem
from frpbench.core.reading import Reading
from frpbench.core.settings import Settings
from frpbench.core.signatures import with_keywords
from frpbench.data.specimens import Specimens
from frpbench.engine.cross_validation import CrossValidation
from frpbench.engine.kept_workers import keeping_workers
from frpbench.engine.model_choice import is_quick
from frpbench.engine.selection import choose, params_for
from frpbench.errors import Choice, InputError, Note, UnavailableError, notify, unknown, warning
from frpbench.reading.known_names import KnownNames
from frpbench.reading.loading import Source, load_source
from frpbench.reading.plan import headers_of
from frpbench.registry.catalogue import Catalogue, matches
from frpbench.registry.given_models import as_models
from frpbench.scoring.advice import Advice, advise
from frpbench.scoring.error_statistics import why_too_few
from frpbench.scoring.input_space import of_kind
from frpbench.scoring.result_set import ResultSet
from frpbench.training.fit import needs_fitting
from frpbench.training.parameters import with_params

Wanted: TypeAlias = Models | None

OWN_TESTS = Choice("With a file of your own tests", {"dataset": ...})


@with_keywords
def predict(
    specimens: Any,
    model: Wanted = None,
    dataset: Source = None,
    *,
    own_tests: Source = None,
    own_reading: Reading | None = None,
    details: bool = False,
    demand: str | None = None,
    out: str | Path | None = None,
    **keywords: Unpack[ExperimentKeywords],
) -> pl.DataFrame:
    """One row for each specimen and model: a research estimate, with no safety factor.

    `specimens` is a file, a frame, or a mapping from names to values or lists. The models are by default the advised
    ones and every design code. They are fitted on `dataset`, by default the problem's official one, and their errors
    on its held-out studies give the intervals. `own_tests`, a few measured specimens of the same laboratory, update
    both; `own_reading` says how to read them. With `details`, `note` also hears how each of their columns was read.

    `demand` names the column of the load to be carried, and adds `utilisation`: it over the characteristic value. A
    measured column adds `ratio`: measured/predicted. `out` is a new workbook, FILE.xlsx, or else a folder for the
    comparison with the measured values.

    The keywords that say how to read a file apply to `specimens`; if that is a mapping,
    `sheet`, `range`, `encoding` and `skip_bad_rows` apply to the files. For more, pass a file through `load`.
    """
    answer = answer_for(specimens, model, dataset, own_tests, own_reading, details, demand, out, keywords)
    return _as_frame(answer, keywords.get("note"))


def answer_for(
    specimens: Any,
    model: Wanted,
    dataset: Source,
    own_tests: Source,
    own_reading: Reading | None,
    details: bool,
    demand: str | None,
    out: str | Path | None,
    keywords: Mapping[str, Any],
) -> Answer:
    """As `predict`, but with all that lies behind the table."""
    context = Context.open(keywords, model)
    settings, catalogue, wanted = context.settings, context.catalogue, context.wanted or []
    reading, of_dataset = settings.reading, Reading()
    if isinstance(specimens, Mapping):
        to_read = None if own_reading else own_tests
        shared = share_reading(only(reading, OF_FILES_ALONE), specimens, dataset, to_read, catalogue)
        settings.notify(*shared.notes)
        reading = replace(reading, **{name: getattr(shared.specimens, name) for name in OF_FILES_ALONE})
        of_dataset, own_reading = shared.dataset, own_reading or shared.own_tests
    tests = None if dataset is None else load_source(dataset, catalogue, of_dataset)
    problem = problem_of(specimens, wanted, tests, catalogue, reading, demand)
    predictor = Predictor(problem, catalogue, settings, tests)
    return predictor.answer(
        specimens, wanted, own_tests, reading=reading, own_reading=own_reading, details=details, demand=demand, out=out
    )


def _as_frame(answer: Answer, listener: Callable[[str], None] | None) -> pl.DataFrame:
    """What a printed answer says in words, and a frame would leave for its reader to find."""
    table = answer.table
    for (status,), rows in table.filter(pl.col("status") != "ok").group_by("status", maintain_order=True):
        models = ", ".join(rows["model"].unique(maintain_order=True))
        notify([warning(f"{rows.height} of {table.height} predictions are {status} ({models}). Their rows say why.")])
    notify(findings_of(answer), listener)
    return table


@dataclass(eq=False)
class Predictor:
    """Answers one question after another about a problem. It keeps the tests, fits, intervals and advice."""

    problem: Problem
    catalogue: Catalogue
    settings: Settings
    dataset: Specimens | None = None  # by default, the official tests

    @classmethod
    @with_keywords
    def of(cls, problem: str, dataset: Source = None, **keywords: Unpack[FitKeywords]) -> Self:
        """For a problem's official tests, or for `dataset`."""
        context = Context.open(keywords)
        settings, catalogue = context.settings, context.catalogue
        tests = None if dataset is None else load_source(dataset, catalogue)
        return cls(problem_of(None, (), tests, catalogue, Reading(problem=problem)), catalogue, settings, tests)

    def predict(self, specimens: Any, model: Wanted = None, own_tests: Source = None, **options: Any) -> pl.DataFrame:
        """As `frpbench.predict`. The options are those of `answer`."""
        answer = self.answer(specimens, model, own_tests, **options)
        return _as_frame(answer, options.get("note") or self.settings.note)

    @keeping_workers()
    def answer(
        self,
        specimens: Any,
        model: Wanted = None,
        own_tests: Source = None,
        *,
        reading: Reading | None = None,
        own_reading: Reading | None = None,
        note: Callable[[str], None] | None = None,
        details: bool = False,
        demand: str | None = None,
        out: str | Path | None = None,
        preview: Preview | None = None,
    ) -> Answer:
        wanted, listener = as_models(model), note or self.settings.note
        schedule = read_schedule(specimens, self.problem, self.catalogue, reading or Reading(), demand)
        new = schedule.specimens
        tests, untested = self._source
        notify([*(tests.notes if tests else ()), *schedule.notes], listener)
        if out is not None:
            check_out(Path(out), schedule)
        own = None if own_tests is None else self._own(own_tests, own_reading or Reading(), listener, details)
        gaps = find_missing_inputs(new, tests, self._for_design)
        advice = [] if wanted else _for_kinds(self._advice, gaps.filled)
        if_sound = [] if wanted else _for_kinds(self._advice_without_doubtful, gaps.filled)
        advised = [name for each in advice for name in each.names]
        wanted = wanted or [*_side_by_side(self.problem, self.catalogue, [*advice, *if_sound])]
        models = choose(self.catalogue, self.problem, wanted, self.settings.params)
        if not tests:
            _require_no_fit(models, untested)
            notify(
                [warning(f"There is no interval, and no check against known tests: {untested}.", OWN_TESTS)], listener
            )
        answering = advised or [model.name for model in models]
        table, notes, fits = forecast(
            models, gaps, self._fitted, untested=untested, own=own, answering=answering, preview=preview
        )
        notify(notes, listener)
        _refuse_if_empty(table, new)
        table = table.insert_column(table.columns.index("model") + 1, roles(table, advice, gaps.filled))
        if tests and if_sound:
            table = with_other_leader(table, if_sound, gaps.filled, tests)
        table = with_utilisation(table, schedule)
        table = with_ratios(table, schedule, [*filter(None, [tests, own and own.tests])])
        answer = Answer(table, schedule, gaps.filled, models, tests, fits)
        if out is not None:
            save(answer, Path(out), listener)
        return answer

    def _own(self, source: Source, reading: Reading, listener: Callable[[str], None] | None, details: bool) -> OwnTests:
        own = read_own(source, self.problem, self.catalogue, reading)
        notify((note for note in own.notes if details or (isinstance(note, Note) and note.warns)), listener)
        tests, _ = self._source
        if tests:
            refuse_known(own, tests)
        slips, findings = audited(own, tests, self.catalogue)
        notify(findings, listener)
        return OwnTests(own, slips)

    @cached_property
    def _fitted(self) -> FittedModels:
        return FittedModels(self.catalogue, self.settings)

    @cached_property
    def _source(self) -> tuple[Specimens | None, str]:
        return (self.dataset, "") if self.dataset else official_tests(self.problem, self.catalogue, self.settings.note)

    @cached_property
    def _for_design(self) -> Specimens | None:
        tests, _ = self._source
        return for_design(tests, self.catalogue) if tests else None

    @cached_property
    def _advice(self) -> list[Advice]:
        """It is the leaderboard's advice, made in the same way from the same candidates."""
        return advise(self._candidates) if self._candidates else []

    @cached_property
    def _advice_without_doubtful(self) -> list[Advice]:
        rest = self._candidates.without_doubtful if self._candidates else None
        return advise(rest) if rest else []

    @cached_property
    def _candidates(self) -> ResultSet | None:
        tests = self._for_design
        if not tests or why_too_few(tests.groups):
            return None
        models = self.catalogue.models_of(self.problem.name)
        equations = [model for model in models if isinstance(model, Equation) and not needs_fitting(model)]
        learners = [model for model in models if isinstance(model, Learner) and model.advised]
        if not equations:  # the advised learner starts from one
            learners = [model for model in models if _is_candidate(model)]
            names = ", ".join(model.name for model in learners)
            notify([f"With no equation to start from, the most accurate is chosen among {names}."], self.settings.note)
        fixed = [self._fitted.of(self._as_set(model), tests) for model in equations]
        fitted = [self._fitted.of(self._as_set(model), tests) for model in learners]

        def look_ahead() -> None:
            """While a worker starts: the stored predictions are checked, and the formulas are parsed."""
            for entry in _entries([*fitted, *fixed]):
                entry.description  # noqa: B018

        self._fitted.run(_entries(fixed), look_ahead)
        self._fitted.run(_entries(fitted))
        return self._fitted.experiment(tests).result_set([own.result for own in (*fixed, *fitted)])

    def _as_set(self, model: Model) -> Model:
        params = params_for(model, self.settings.params)
        return with_params(model, params, self.problem) if params else model


def _entries(fitted_models: Sequence[FittedModel]) -> list[CrossValidation]:
    return [own.entry for own in fitted_models if own.entry]


def _for_kinds(advice: Sequence[Advice], new: Specimens) -> list[Advice]:
    return [each for each in advice if of_kind(each.kind, new.columns).any()] or list(advice)


def problem_of(
    specimens: Any,
    wanted: Sequence[str | Model],
    tests: Specimens | None,
    catalogue: Catalogue,
    reading: Reading,
    demand: str | None = None,
) -> Problem:
    """That of the tests, or the one that is named; otherwise what the models and the inputs leave."""
    if tests and reading.problem not in (None, tests.problem.name):
        raise InputError(f"the dataset is of {tests.problem.name}, not of {reading.problem}.", option="problem")
    if tests:
        return tests.problem
    if reading.problem:
        return catalogue.problem(reading.problem)
    if isinstance(specimens, Specimens):
        return specimens.problem
    problems = _served_by(wanted, catalogue)
    if len(problems) > 1:
        if isinstance(specimens, Mapping):
            names = [reading.map.get(name, name) for name in specimens if name != demand]
        else:
            names = headers_of(specimens, reading, KnownNames(catalogue))
        problems = problems_that_fit(names, problems)
    if len(problems) > 1:
        choices = [Choice(problem.title, {"problem": problem.name}) for problem in problems]
        raise InputError("These inputs fit more than one problem.", *choices)
    return problems[0]


def _served_by(wanted: Sequence[str | Model], catalogue: Catalogue) -> list[Problem]:
    names = set(catalogue.problems)
    for want in wanted:
        found = [model for model in catalogue.models if matches(model, want)] if isinstance(want, str) else [want]
        if not found:
            raise unknown("model", str(want), (model.name for model in catalogue.models))
        if all(model.problem for model in found):
            names &= {model.problem for model in found}
    if not names:
        raise InputError("These models share no problem.")
    return [problem for problem in catalogue.problems.values() if problem.name in names]


def official_tests(
    problem: Problem, catalogue: Catalogue, listener: Callable[[str], None] | None = None
) -> tuple[Specimens | None, str]:
    """The problem's largest official dataset, or why there is none."""
    cards = [dataset.card for dataset in catalogue.datasets.values()]
    cards = [card for card in cards if card.problem == problem.name and not card.variant_of]
    if not cards:
        return None, f"no dataset holds tests of {problem.name}"
    card = max(cards, key=lambda card: (card.official, card.tests))
    try:
        return load_source(card.name, catalogue), ""
    except UnavailableError as error:
        notify([warning(str(error))], listener)  # it says where to put the file
        return None, f"the file of {card.name} could not be downloaded"


def _is_candidate(model: Model) -> TypeGuard[Learner]:
    if not isinstance(model, Learner) or model.family == "baseline":
        return False
    return is_quick(model) and model.sees != "mechanics"


def _side_by_side(problem: Problem, catalogue: Catalogue, advice: Sequence[Advice]) -> list[str]:
    equations = [model for model in catalogue.models_of(problem.name) if isinstance(model, Equation)]
    codes = [equation.name for equation in equations if equation.family == "guide" and not equation.other_member]
    names = [*(name for own in advice for name in own.names), *codes]
    names = list(dict.fromkeys(names)) or [equation.name for equation in problem.candidates]
    if not names:
        raise InputError("There are too few tests or studies to advise a model.", Choice("To name one", {"model": ...}))
    return names


def _require_no_fit(models: Sequence[Model], untested: str) -> None:
    for model in models:
        if needs_fitting(model):
            raise InputError(f"{model.name} is fitted on tests, and {untested}.", OWN_TESTS)


def _refuse_if_empty(table: pl.DataFrame, new: Specimens) -> None:
    if table["prediction"].count():
        return
    causes = table.group_by("reason", maintain_order=True).agg(pl.col("model").unique(maintain_order=True)).head(10)
    lines = [f"{', '.join(models)}: {reason}" for reason, models in causes.rows()]
    others = {assumption.instead: None for assumption, _, _ in new.broken_assumptions() if assumption.instead}
    choices = [Choice("For such a member", {"problem": name}) for name in others]
    if new.report.unused:
        choices.append(Choice(f"If one of {', '.join(new.report.unused)} is an input", {"map": {...: ...}}))
    raise InputError("\n  ".join(["No prediction can be made.", *lines]), *choices)

"""An explanation: the tables and formulas that say what some models have learnt from a dataset."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

import polars as pl

from frpbench.commands.context import Context, Models
from frpbench.commands.explain import constants, formulas, parameters, shapley
from frpbench.commands.explain.curves import Curves, trace
from frpbench.commands.explain.short_formula import short_formula
from frpbench.commands.explain.subject import TABLES_OF, Subject, Sweep, Tables
from frpbench.commands.explain.topics import TOPICS
from frpbench.core.keywords import ExperimentKeywords
from frpbench.core.model import Model
from frpbench.core.problem import Problem
from frpbench.core.settings import as_list
from frpbench.core.signatures import with_keywords
from frpbench.engine.experiment import Experiment
from frpbench.engine.selection import params_for
from frpbench.errors import Choice, InputError, unknown, warning
from frpbench.output.files import OutputFolder, file_name
from frpbench.output.tables import for_excel, to_csv
from frpbench.reading.loading import Source
from frpbench.views.text.score_table import heading


@dataclass(frozen=True, eq=False)
class Explanation:
    """Each table begins with a `model` column. `explanation["importance"]` is short for its entry in `tables`."""

    problem: Problem
    tables: Mapping[str, pl.DataFrame]
    formulas: Mapping[str, str] = field(default_factory=dict)  # model -> its lines
    held: str = ""  # the inputs that the curves hold still
    topics: Mapping[str, str] = field(default_factory=dict)  # table -> the topic that it belongs to
    short_formulas: Mapping[str, str] = field(default_factory=dict)  # of linear and symbolic models, rounded

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self.tables:
            raise unknown("table", name, self.tables)
        return self.tables[name]

    def for_reading(self, model: str) -> str:
        """A model's short formula, or else its whole one."""
        if model not in self.formulas:
            raise unknown("formula", model, self.formulas)
        return self.short_formulas.get(model, self.formulas[model])

    def latex(self, model: str) -> str:
        """A model's formula as mathematics, with its symbols defined. It needs the package amsmath."""
        return formulas.as_latex(self.for_reading(model), self.problem)

    def save(self, folder: str | Path, formats: Sequence[str] = ("svg", "png", "pdf")) -> list[str]:
        """Write each table as CSV, each formula as text and each plot. Returns the files' names."""
        from frpbench.commands.explain.charts import charts
        from frpbench.views.figures.files import figure_files

        out = OutputFolder(folder)
        files: dict[str, str | bytes] = {f"formula-{file_name(m)}.txt": text for m, text in self.formulas.items()}
        files |= {f"short-formula-{file_name(model)}.txt": text for model, text in self.short_formulas.items()}
        files |= {f"{name}.csv": for_excel(to_csv(table)) for name, table in self.tables.items()}
        for name, chart in charts(self.tables, self.problem, self.held):
            files |= figure_files(chart, name, formats)
        out.write(files)
        return sorted(files)


@with_keywords
def explain(
    model: Models,
    dataset: Source,
    *,
    only: Sequence[str] = (),
    curves: Curves | None = None,
    sweep: Sweep | None = None,
    shap: bool = False,
    **keywords: Unpack[ExperimentKeywords],
) -> Explanation:
    """Explain models on a dataset, file or frame: every topic that applies, or `only` some.

    `sweep` is a parameter with its values.
    """
    context = Context.open(keywords, model)
    topics = _topics(as_list(only), curves, sweep, shap)
    curves = curves or Curves()
    experiment = context.experiment(context.load(dataset))
    models = context.models(experiment.tests)
    _refuse_before_work(models, experiment, curves, sweep)
    context.settings.notify(*_introduction(models, experiment, topics))
    return _explanation([Subject(chosen, experiment, sweep) for chosen in models], topics, curves)


def _topics(only: Sequence[str], curves: Curves | None, sweep: Sweep | None, shap: bool) -> list[str]:
    for name in only:
        if name not in TOPICS:
            raise unknown("topic", name, TOPICS)
    if "sweep" in only and not sweep:
        raise InputError("A sweep needs a parameter and its values.", Choice("For example", {"sweep": "neurons=2,4,8"}))
    topics = set(only or TOPICS.keys() - {"sweep", "shap"})
    topics |= {name for name, asked in (("curves", curves), ("sweep", sweep), ("shap", shap)) if asked}
    if "shap" in topics:
        shapley.import_shap()
    return [name for name in TOPICS if name in topics]


def _refuse_before_work(models: Sequence[Model], experiment: Experiment, curves: Curves, sweep: Sweep | None) -> None:
    curves.check(experiment.tests)
    for model in models:
        experiment.require(model)
        if sweep:
            parameters.at_each_value(model, *sweep, experiment.tests.problem)
        if sweep and sweep[0] in params_for(model, experiment.settings.params):
            raise InputError(f"{sweep[0]} cannot be both swept and fixed.", option="sweep")


def _introduction(models: Sequence[Model], experiment: Experiment, topics: Sequence[str]) -> Iterator[str]:
    if {"importance", "errors", "sweep"} & set(topics):
        yield from heading(experiment.tests, experiment.folds)[:2]
        for model in models:
            if experiment.entry(model).in_sample:
                yield warning(f"{model.name} was trained on these tests, so none of its scores is held out.")
    if "sweep" in topics:
        yield warning("The best value of a sweep was chosen on the held-out rows, so its score is optimistic.")


def _explanation(subjects: Sequence[Subject], topics: Sequence[str], curves: Curves) -> Explanation:
    problem, learnt = subjects[0].experiment.tests.problem, subjects[0].experiment.tests.learnt
    tables: Tables = {}
    topic_of: dict[str, str] = {}
    texts, short_texts, held = {}, {}, ""
    makers = TABLES_OF | {"constants": _constants}
    if {"parameters", "constants", "formula"} & set(topics):
        for subject in subjects:
            sets = subject.read(constants.undetermined, subject.experiment)
            subject.experiment.settings.notify(*constants.warnings_of(subject.model.name, sets))
    for topic in topics:
        if topic == "formula":
            written = {subject.model.name: subject.read(formulas.formula, problem, learnt) for subject in subjects}
            texts = {name: lines for name, lines in written.items() if lines}
            written = {
                subject.model.name: subject.read(short_formula, subject.experiment.tests) for subject in subjects
            }
            short_texts = {name: lines for name, lines in written.items() if lines}
            continue
        if topic == "curves":
            found, held = _curves(subjects, curves)
        else:
            found = _stacked(subjects, makers[topic])
        tables |= found
        topic_of |= dict.fromkeys(found, topic)
    if not tables and not texts:
        names = ", ".join(subject.model.name for subject in subjects)
        meanings = "; ".join(f"{topic} is {TOPICS[topic]}" for topic in topics)
        raise InputError(f"Nothing applies to {names}: {meanings}.")
    return Explanation(problem, tables, texts, held, topic_of, short_texts)


def _constants(subject: Subject) -> Tables:
    sets = subject.read(constants.undetermined, subject.experiment)
    return {"constants": constants.constants_table(subject.fitted, subject.experiment, sets)}


def _stacked(subjects: Sequence[Subject], make: Callable[[Subject], Tables]) -> Tables:
    """A topic's tables, with the rows of each model under one another."""
    parts: dict[str, list[pl.DataFrame]] = {}
    for subject in subjects:
        model = pl.lit(subject.model.name).alias("model")
        for name, table in make(subject).items():
            if not table.is_empty():
                parts.setdefault(name, []).append(table.select(model, pl.exclude("model")))
    return {name: pl.concat(tables) for name, tables in parts.items()}


def _curves(subjects: Sequence[Subject], curves: Curves) -> tuple[Tables, str]:
    tests = subjects[0].experiment.tests
    ranked = [] if curves.vary and curves.by else subjects[0].importance["input"].to_list()
    if curves == Curves() and all(tests.frame[name].dtype == pl.String for name in ranked):
        return {}, ""
    table, held = trace([subject.fitted for subject in subjects], tests, curves, ranked)
    return {"curves": table}, held

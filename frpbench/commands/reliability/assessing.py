"""`reliability`: datasets and models in, factors out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

import polars as pl

from frpbench.commands.context import Context, Models
from frpbench.commands.reliability.assessment import Assessment, assess
from frpbench.commands.reliability.criteria import Criteria
from frpbench.commands.reliability.text import LIMITS, frame_of, method, remarks_on, tables_of
from frpbench.commands.run.run import load_all
from frpbench.core.condition import ConditionText, Range
from frpbench.core.keywords import ExperimentKeywords
from frpbench.core.model import Model
from frpbench.core.settings import as_list
from frpbench.core.signatures import with_keywords
from frpbench.data.sql import narrowed
from frpbench.engine.cross_validation import CrossValidation
from frpbench.engine.dispatch import execute
from frpbench.engine.experiment import Experiment
from frpbench.engine.selection import check_selection, select
from frpbench.errors import Choice, InputError, UnavailableError, notify, warning
from frpbench.output.files import OutputFolder, file_name
from frpbench.output.tables import DATA_FORMS, Table, for_excel, render, to_csv
from frpbench.reading.loading import Source
from frpbench.training.fit import needs_fitting


@dataclass(frozen=True, eq=False, repr=False)
class Reliability:
    assessments: dict[str, Sequence[Assessment]]  # by dataset
    criteria: Criteria
    unavailable: dict[str, str] = field(default_factory=dict)  # dataset -> why it could not be had

    @property
    def table(self) -> pl.DataFrame:
        """One row for each dataset and model."""
        return pl.concat(frame_of(of_dataset, self.criteria) for of_dataset in self.assessments.values())

    @property
    def ok(self) -> bool:
        statuses = [found.result.status for of_dataset in self.assessments.values() for found in of_dataset]
        return not self.unavailable and "failed" not in statuses

    def render(self, form: str = "table") -> str:
        if form in DATA_FORMS:
            return render([Table(self.table)], form)
        tables = [table for of_dataset in self.assessments.values() for table in tables_of(of_dataset, self.criteria)]
        return render([*tables, *method(self.criteria), LIMITS], form)

    def save(self, folder: str | Path, formats: Sequence[str] = ("svg", "png", "pdf")) -> list[str]:
        """Write the table, and two plots for each dataset. Returns the files' names."""
        from frpbench.commands.reliability.charts import against_factor, against_load_ratio
        from frpbench.views.figures.files import figure_files

        out = OutputFolder(folder)
        files: dict[str, str | bytes] = {
            "reliability.csv": for_excel(to_csv(self.table)),
            "reliability.md": self.render("md"),
        }
        for dataset, of_dataset in self.assessments.items():
            if drawn := [found for found in of_dataset if found.factors]:
                for name, draw in (("phi", against_factor), ("load-ratio", against_load_ratio)):
                    stem = f"beta-against-{name}-{file_name(dataset)}"
                    files |= figure_files(draw(drawn, self.criteria), stem, as_list(formats))
        # An earlier plot would be taken for one of this table.
        stale = [name for name in out.written if name.startswith("beta-against-") and out.is_ours(name)]
        out.write(files, remove=stale)
        return sorted(files)

    def __repr__(self) -> str:
        return self.render()


@with_keywords
def reliability(
    *datasets: Source,
    models: Models | None = None,
    beta: float | None = None,
    phi: float = Criteria.phi,
    loads: str = Criteria.loads,
    live_to_dead: float = Criteria.live_to_dead,
    ignore_validity: bool = False,
    out: str | Path | None = None,
    **keywords: Unpack[ExperimentKeywords],
) -> Reliability:
    """The reliability index at the factor `phi`, and the factor that reaches the index `beta`.

    With no `models`, of the equations that have nothing to fit. `loads` is aci, csa or eurocode.
    """
    criteria = Criteria(loads, live_to_dead, beta, phi)
    context = Context.open(keywords, models)
    settings, catalogue, wanted = context.settings, context.catalogue, context.wanted
    if out is not None:
        OutputFolder(out).check(["reliability.csv", "reliability.md"])
    loaded, unavailable = load_all(datasets, False, catalogue, settings)
    if not loaded:
        raise UnavailableError("\n".join(unavailable.values()))
    experiments = [context.experiment(tests) for tests in loaded]
    if wanted is None:
        chosen = {experiment: _fixed_equations(experiment) for experiment in experiments}
    else:
        chosen = {experiment: select(catalogue, experiment.tests.problem.name, wanted) for experiment in experiments}
    selection = wanted if wanted is not None else [model for models in chosen.values() for model in models]
    check_selection(catalogue, [tests.problem.name for tests in loaded], selection, settings.params)
    for tests in loaded:
        settings.notify(*tests.notes)
    planned_for = {experiment: experiment.entries(own) for experiment, own in chosen.items() if own}
    execute([own for validations in planned_for.values() for own in validations], settings.execution)
    assessments = {
        experiment.tests.name: _assessed(experiment, validations, criteria, ignore_validity)
        for experiment, validations in planned_for.items()
    }
    settings.notify(*(warning(f"Not run: {name}. {cause}") for name, cause in unavailable.items()))
    finished = Reliability(assessments, criteria, unavailable)
    if out is not None:
        finished.save(out)
    return finished


def _fixed_equations(experiment: Experiment) -> list[Model]:
    problem = experiment.tests.problem.name
    models = experiment.catalogue.models_of(problem)
    equations = [model for model in models if not needs_fitting(model) and model.family != "baseline"]
    if not equations:
        raise InputError(f"{problem} has no fixed equation.", Choice("To name other models", {"models": ...}))
    return equations


def _assessed(
    experiment: Experiment, validations: list[CrossValidation], criteria: Criteria, ignore_validity: bool
) -> Sequence[Assessment]:
    assessments = [assess(own.result(), experiment.tests, criteria, not ignore_validity) for own in validations]
    experiment.settings.notify(*_ways_on(experiment, assessments))
    notify(
        warning(f"{experiment.tests.name}, {remark}") for remark in remarks_on(assessments)
    )  # a table prints its own
    return assessments


def _ways_on(experiment: Experiment, assessments: Sequence[Assessment]) -> Iterator[str]:
    """What the user can do about the remarks."""
    tests = experiment.tests
    with_factors = [found for found in assessments if found.factors]
    if not tests.has_studies:
        yield warning(
            f"{tests.name} names no studies, so no factor has an interval, and a fitted model has no factor.",
            Choice("If a column names them", {"study": ...}),
        )
    mixed = dict.fromkeys(kind for found in with_factors for kind in found.mixed_kinds)
    if mixed:
        yield warning(
            f"{tests.name} mixes kinds of member, and one factor for all may be unsafe for some. Fit each apart.",
            *(_only(kind, experiment.settings.reading.where) for kind in mixed),
        )
    if any(found.hindsight for found in with_factors):
        for dataset in experiment.catalogue.datasets.values():
            if dataset.card.stands_in_without and dataset.card.variant_of == tests.name:
                yield warning(f"{tests.name} holds what a designer cannot know. For design, use {dataset.card.name}.")


def _only(kind: Range, where: str | None) -> Choice:
    if not isinstance(kind.holds, ConditionText):
        return Choice(f"For {kind.text}", {"where": ...})
    name = kind.text.rpartition(":")[0] or kind.text
    return Choice(f"For {name}", narrowed(where, kind.holds.text.replace("==", "=")))

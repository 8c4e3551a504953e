"""What a model's page holds."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from frpbench.commands.predict.workbook.calculator import calculator
from frpbench.commands.reliability.by_kind import factors_by_kind
from frpbench.commands.report.site import tables
from frpbench.commands.report.site.items import HtmlTable, PageItem
from frpbench.core.model import Equation
from frpbench.core.options import flag_of
from frpbench.core.problem import Problem
from frpbench.formulas.worked_example import Example, WorkedEquation, working_of
from frpbench.output.files import file_name
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.result import Result
from frpbench.views.figures import gallery
from frpbench.views.figures.report import DatasetReport
from frpbench.views.figures.view import PublicData
from frpbench.views.text.facts import info_facts
from frpbench.views.text.marks import settings_text
from frpbench.views.text.members import condition_text, quantities_text


class Use(NamedTuple):
    """How to apply a model. The last two are empty where it has none."""

    working: WorkedEquation
    calculator: str  # the path of its workbook in the site
    command: str


@dataclass(frozen=True)
class Uses:
    """What needs the installed models and their source, and so is never left to a worker."""

    catalogue: Catalogue
    calculators: dict[str, bytes] = field(default_factory=dict)  # by their paths

    def of(self, reports: Iterable[DatasetReport]) -> dict[str, dict[str, Use]]:
        return {report.card.name: {model: self._use(report, model) for model in report.results} for report in reports}

    def _use(self, report: DatasetReport, model: str) -> Use:
        view, result = report.results[model]
        working = view.summary(model, partial(working_of, catalogue=self.catalogue))
        path = self._calculator(working.equation, report.tests.problem, working.example) if working.equation else ""
        return Use(replace(working, equation=None), path, _predict_command(result, report.tests, self.catalogue))

    def _calculator(self, equation: Equation, problem: Problem, example: Example | None) -> str:
        """The datasets of a problem share it, unless a run gave the equation other constants."""
        name = file_name(f"{equation.name} {equation.params}" if equation.params else equation.name)
        path = f"pages/calculators/{file_name(problem.name)}/{name}.xlsx"
        if path not in self.calculators and (content := calculator(equation, problem, example)):
            self.calculators[path] = content
        return path if path in self.calculators else ""


def blocks_of(report: DatasetReport, model: str) -> Iterator[PageItem]:
    """The tables are those of the most demanding protocol. An equation's figures serve both k-fold protocols."""
    strictest, result = report.results[model]
    views = [view for view in report.views if model in view.scored]
    is_repeated = result.model.kind == "equation" and {view.protocol for view in views} >= {"grouped", "random"}
    for view in views:
        also_under = ["random"] if is_repeated and view.protocol == "grouped" else []
        has_tables = view.protocol == strictest.protocol and view.on is None
        if has_tables:
            yield PageItem(HtmlTable(view.summary(model, factors_by_kind)), view, True, also_under)
        is_drawn_already = is_repeated and view.protocol == "random"
        for figure in gallery.of_model(view, model, gallery.OF_RIVALS if is_drawn_already else gallery.NAMES):
            on_any = figure.name not in gallery.OF_A_RATIO
            yield PageItem(figure, view, on_any, [] if figure.name in gallery.OF_RIVALS else also_under)
        if has_tables:
            own = tables.worst_tests(view, model), tables.by_range(view, model), tables.fits(view, model)
            yield from (PageItem(table, view, True, also_under) for table in own if table)


def facts_of(result: Result, tests: PublicData) -> Mapping[str, str]:
    """A model's facts, with what its result adds to them."""
    model, facts = result.model, {}
    if result.status != "ok":
        facts["Not ranked"] = f"{result.status}: {result.reason}"
    if model.kind == "self-reported":
        facts["Self-reported"] = "Made elsewhere: nothing shows that the folds were respected."
    facts |= {"Family": model.family, "Settings": settings_text(result)}
    if result.estimated:
        facts["Estimated"] = quantities_text(result.estimated, tests.problem)
    facts |= info_facts(model)
    if model.formula:
        del facts["Inputs"]  # the legend has them
    facts["Scope"] = condition_text(model.scope, tests.problem)
    if model.validity:
        outside = {text: tests.count_text(result.outside_validity.get(text, 0)) for text in model.validity}
        lines = [f"{condition_text(text, tests.problem)}: {count} tests lie outside" for text, count in outside.items()]
        facts["Validity"] = "\n".join(lines)
    return facts


def _predict_command(result: Result, tests: PublicData, catalogue: Catalogue) -> str:
    """Empty for a model that cannot predict here. Words in capitals are for the reader to replace."""
    model, card, problem = result.model, tests.card, tests.problem
    if model.kind == "self-reported" or not result.has_predictions:
        return ""
    options = {"model": _quoted(model.name)}
    if problem.name in catalogue.problems:
        options["problem"] = _quoted(problem.name)
    installed = catalogue.datasets.get(card.name)
    if installed is None:
        options["dataset"] = "TESTS.xlsx"
    elif not (installed.card.official or installed.card.stands_in_without):  # predict finds those itself
        options["dataset"] = _quoted(card.name)
    return " ".join(["frpbench predict MEMBERS.xlsx", *(f"{flag_of(name)} {text}" for name, text in options.items())])


def _quoted(name: str) -> str:
    """No one way of quoting is safe in every shell, so the reader types an unusual name."""
    return name if re.fullmatch(r"\w[\w.-]*", name) else "NAME"

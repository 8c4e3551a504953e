"""The page that checks a member: its form, the models' answers, one input varied, and a sheet to print."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import polars as pl
from nicegui import run, ui

import frpbench
from frpbench.app import charts, checking_tasks
from frpbench.app.checking_tasks import Answer, Question, Subject
from frpbench.app.child import Child
from frpbench.app.member_form import MemberForm
from frpbench.app.questions import Questions, meanings_of
from frpbench.app.sweep_panel import SweepPanel
from frpbench.app.widgets import (
    Chart,
    box,
    download_offer,
    drop_zone,
    frame,
    not_found,
    part,
    quiet_button,
    section,
    text,
    waiting,
)
from frpbench.app.workspace import Draft, RunningTask, Workspace, offline
from frpbench.commands.predict.text import CAUTION, leading, model_text, not_covered, remarks_of, texts_of
from frpbench.core.model import is_recalled
from frpbench.core.problem import Problem
from frpbench.core.reading import Reading
from frpbench.errors import InputError, ModelError
from frpbench.formulas.model_info import describe_model
from frpbench.output.tables import for_excel

IDLE_CHECKERS = 2  # each holds a problem's fitted models in memory


async def show(workspace: Workspace, name: str) -> None:
    problem = workspace.catalogue.problems.get(name)
    if problem is None:
        not_found("member")
        return
    here = await run.io_bound(offline, workspace.catalogue)
    subject = Subject(name, tuple(workspace.plugins), tuple(here.datasets))
    with frame(problem.title, "/check"):
        of_problem = [own for own in workspace.catalogue.datasets.values() if own.card.problem == name]
        absent = [own for own in of_problem if own.name not in here.datasets and own.card.url]
        if absent:
            download_offer(max(absent, key=lambda own: own.card.tests), "Without them there is no interval.")
        page = CheckPage(workspace, problem, subject)
    await ui.context.client.connected(timeout=60)
    await page.begin(ui.context.client.request.query_params)


def _checker(workspace: Workspace, problem: str) -> Child:
    """Each problem has its own, so that a model that hangs holds up no other member."""
    child = workspace.checkers.pop(problem, None) or Child()
    for other in list(workspace.checkers.values())[:-IDLE_CHECKERS]:
        if not other.is_busy:
            other.stop()
    workspace.checkers[problem] = child
    return child


@dataclass
class CheckPage:
    workspace: Workspace
    problem: Problem
    subject: Subject
    own_tests: Draft | None = None
    asked: int = 0  # questions so far: only the last one's answer is shown
    example: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        models = self.workspace.catalogue.models_of(self.problem.name)
        self.infos = {model.name: describe_model(model, self.problem) for model in models}
        self.titles = {
            name: f"{info.title} (formula recalled)" if is_recalled(info) else info.title
            for name, info in self.infos.items()
        }
        with box("check"):
            with ui.element():
                self.form = MemberForm(self.problem, self.ask)
                quiet_button("Fill in the example", self.use_example)
            with box("outputs"):
                self.status = box("status")
                self.results = box("results")
                with box("follow-ups") as self.follow_ups:
                    with section("Vary one input"):
                        self.sweep = SweepPanel(self.problem, self.titles, self.call)
                    with section("Add your own tests"):
                        self._own_tests_panel()
        self.follow_ups.visible = False
        self.sheet = box("printed")

    async def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """In the problem's child, with progress and a way to stop if it takes long."""
        child = _checker(self.workspace, self.problem.name)

        work = RunningTask(child)

        def refresh() -> None:
            if work.done < work.total:
                words.text = f"Testing the models on unseen studies, once only: {work.done} of {work.total} fits."

        with self.status, waiting() as line:
            words = ui.label("Working it out.")
            quiet_button("Stop", child.stop)
            ui.timer(0.5, refresh)
        try:
            return await child.call(function, *arguments, progress=work.advance)
        finally:
            line.delete()

    async def begin(self, given: Mapping[str, str]) -> None:
        try:
            self.example = await self.call(checking_tasks.example, self.subject)
        except (InputError, ModelError) as error:
            self.form.fill(given)
            self._refuse(error)
            return
        self.form.fill(given or self.example)
        await self.ask()

    async def use_example(self) -> None:
        self.form.fill(self.example)
        await self.ask()

    async def ask(self) -> None:
        self.asked += 1
        turn, inputs = self.asked, self.form.inputs
        ui.navigate.history.replace(f"/check/{self.problem.name}?{urlencode(inputs)}")
        question = Question(self.subject, inputs)
        if own := self.own_tests:
            question = Question(self.subject, inputs, Path(own.source), Reading(**own.among(Reading)))
        self.results.classes("stale")
        self.sweep.withdraw()
        self.sheet.clear()
        try:
            if not inputs:
                raise InputError("Fill in the form to see the member's strength.")
            answer = await self.call(checking_tasks.answer, question)
        except (InputError, ModelError) as error:
            if turn == self.asked:
                self._refuse(error)
            return
        if turn == self.asked:
            self._show(answer)
            await self.sweep.follow(answer)

    def _refuse(self, error: Exception) -> None:
        self.results.clear()
        self.sweep.results.clear()
        with self.results.classes(remove="stale"):
            self._questions().error(error, self.own_tests.folder if self.own_tests else None)
            with box("line"):
                quiet_button("Try again", self.ask)
                if self.own_tests:
                    quiet_button("Go on without my tests", self._forget_own_tests)

    def _questions(self) -> Questions:
        async def answer(options: Mapping[str, Any]) -> None:
            if "problem" in options:
                ui.navigate.to(f"/check/{options['problem']}?{urlencode(self.form.inputs)}")
                return
            if self.own_tests:
                self.own_tests.choose(options)
            await self.ask()

        problems = {name: problem.title for name, problem in self.workspace.catalogue.problems.items()}
        offers = vars(Reading()) if self.own_tests else ["problem"]
        return Questions(answer, problems, meanings=meanings_of(self.problem), offers=offers)

    def _show(self, answer: Answer) -> None:
        table, target = answer.table, self.problem.target
        lead = leading(table).row(0, named=True)
        table = table.sort(pl.col("model") != lead["model"], maintain_order=True)
        chart = charts.predictions(table, self.titles, target)
        titled = table.with_columns(table["model"].replace(self.titles))
        whose = model_text(lead | {"model": self.infos[lead["model"]].title})
        verdict = lead, target, [whose, not_covered(table)], list(texts_of(lead, details=False)), CAUTION
        load_warnings = [note for note in answer.notes if note.warns]
        remarks = remarks_of(titled)
        if self.problem.assumptions:
            remarks.append(f"All assume: {' '.join(own.text for own in self.problem.assumptions)}")
        warnings = [*remarks, *(note.text for note in load_warnings)]
        self.results.clear()
        self.follow_ups.visible = True
        with self.results.classes(remove="stale"):
            part("verdict", *verdict)
            Chart(chart, "Each model's prediction and interval, and the characteristic value")
            part("key", titled)
            part("strengths", titled, target)
            with ui.expansion("Notes on every model"):
                part("remarks", remarks)
            for note in load_warnings:
                self._questions().note(note)
            if answer.among_tests:
                with section("Your member among the tests"):
                    Chart(answer.among_tests, "Each input among those of the tests")
            with box("line actions"):
                ui.button("Print a one-page sheet").on("click", js_handler="() => window.print()")
        with self.sheet:
            own = self.own_tests.title if self.own_tests else ""
            part("sheet_head", self.problem, answer.values, frpbench.__version__, date.today(), own)
            part("verdict", *verdict)
            with box("beside"):
                part("strengths", titled, target)
                self.sweep.printed = ui.element()
            accounts = [note.text for note in answer.notes if not note.warns]
            part("sheet_foot", warnings, accounts, [self.infos[name] for name in table["model"]])

    def _own_tests_panel(self) -> None:
        async def receive(name: str, content: bytes) -> None:
            self.own_tests = self.workspace.new_draft(name)
            self.own_tests.file = self.own_tests.keep("tests", name, content)
            self.own_tests.save()
            self.own_chip.clear()
            with self.own_chip:
                ui.chip(name, removable=True, on_value_change=self._forget_own_tests).props("outline")
            ui.run_javascript("scrollTo({top: 0, behavior: 'smooth'})")
            await self.ask()

        text("A few tests of your own show your laboratory's bias. Every answer above then moves with them.")
        drop_zone("Drop a table of your tests here, with their measured strengths", receive)
        with box("line"):
            quiet_button("Download a table to fill in", self._download_blank_table)
            self.own_chip = box("line")

    async def _forget_own_tests(self) -> None:
        self.own_tests = None
        self.own_chip.clear()
        with self.results:  # the button that was clicked is gone
            await self.ask()

    def _download_blank_table(self) -> None:
        columns = [column for column in self.problem.columns if column.name in self.form.inputs]
        header = ",".join(column.label for column in (*columns, self.problem.target))
        ui.download.content(for_excel(f"{header}\n"), "my-tests.csv")

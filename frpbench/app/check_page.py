"""The page that checks a member: its form, the models' answers, one input varied, and a sheet to print."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from nicegui import ui

from frpbench.app import checking_tasks
from frpbench.app.cards import unpacked
from frpbench.app.checker import Checker
from frpbench.app.checking_tasks import Question, TableFile
from frpbench.app.child import Listener
from frpbench.app.draft_page import WATCH_SECONDS
from frpbench.app.member_answer import AnswerView, model_title
from frpbench.app.member_form import MemberForm
from frpbench.app.questions import Questions
from frpbench.app.states import CheckState, PredictState, TableState
from frpbench.app.sweep_panel import SweepPanel, read_sizing
from frpbench.app.table_panel import OF_PREDICTING, TablePanel, chip
from frpbench.app.widgets import box, drop_zone, frame, name_state, not_found, part, quiet_button, section, text
from frpbench.app.workspace import DeletedError, Draft, Workspace
from frpbench.commands.predict.form import Form, contradicted, read_form
from frpbench.core.problem import Problem
from frpbench.errors import InputError, ModelError
from frpbench.formulas.model_info import describe_model
from frpbench.output.tables import Table, cell, for_excel

OF_OWN_TESTS = [option for option in OF_PREDICTING if option != "problem"]  # they are of the member's problem


async def show(workspace: Workspace, name: str) -> None:
    problem = workspace.catalogue.problems.get(name)
    if problem is None:
        not_found("member")
        return
    checker = await Checker.of(workspace, name)
    with frame(problem.title, "/check"):
        checker.offer_download()
        page = CheckPage(checker, problem, CheckState.from_query(name, ui.context.client.request.query_params))
    await ui.context.client.connected(timeout=60)
    await page.open()


@dataclass(frozen=True)
class Asked:
    """All that the member's answer depends on."""

    inputs: Mapping[str, str]
    own_key: str
    own_tests: Draft | None  # None if they have been deleted


class CheckPage:
    """Every edit makes a new state. An answer is shown only while what it was asked for is the page's own state."""

    def __init__(self, checker: Checker, problem: Problem, state: CheckState) -> None:
        self.checker, self.workspace, self.problem, self.state = checker, checker.workspace, problem, state
        models = self.workspace.catalogue.models_of(problem.name)
        self.infos = {model.name: describe_model(model, problem) for model in models}
        self.asked: Asked | None = None
        self.view: AnswerView | None = None  # the answer to `asked`, once it has come
        with box("check") as self.body:
            with ui.element():
                self.form = MemberForm(problem, lambda inputs: self.change(inputs=inputs))
                quiet_button("Fill in the example", self.use_example)
            with box("outputs"):
                self.status = box("status")
                self.preview = box("preview")
                self.results = box("results").props("id=answer")
                with section("Vary one input"):
                    self.sweep = SweepPanel(problem, state.sizing, lambda sizing: self.change(sizing=sizing))
                with section("Add your own tests"):
                    text(
                        "A few tests of your own show your laboratory's bias. Every answer above then moves with them."
                    )
                    self.own_panel = ui.element()
        self.brief = box("brief")
        self.sheet = box("printed")

    async def open(self) -> None:
        ui.timer(WATCH_SECONDS, self._follow_own_tests, immediate=False)
        inputs = dict(self.state.inputs)
        for name in contradicted(self.problem, inputs):
            words = f"{name} = {inputs.pop(name)} in the address is left out: the other inputs give another value."
            ui.notify(words, type="warning", close_button=True, timeout=0)
        self.form.fill(inputs)
        await (self.change(inputs=inputs) if inputs else self.use_example())

    async def call(self, function: Callable[..., Any], *arguments: Any, preview: Listener | None = None) -> Any:
        return await self.checker.call(self.status, function, *arguments, preview=preview)

    async def use_example(self) -> None:
        before = self.state.inputs
        try:
            example = await self.call(checking_tasks.example, self.checker.subject)
        except (InputError, ModelError) as error:
            self._refuse(error)
            return
        if self.state.inputs == before:  # or the user has begun to type
            inputs = {name: cell(value) for name, value in example.items()}
            self.form.fill(inputs)
            self.asked = None
            await self.change(inputs=inputs)

    async def change(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)
        with self.body:  # the element that was clicked may be gone by the end
            ui.navigate.history.replace(self.state.address)
            for answer in (self.sweep.results, self.sheet):
                name_state(answer, None)
            if (asked := self._to_ask()) != self.asked:
                await self._ask(asked)
            if self.view:
                await self._size(self.view)

    def _to_ask(self) -> Asked:
        key = self.state.own_tests
        return Asked(self.state.inputs, key, self.workspace.drafts().get(key) if key else None)

    async def _follow_own_tests(self) -> None:
        """Another tab may change how they are read, or delete them."""
        if self.asked and self._to_ask() != self.asked:
            await self.change()

    async def _again(self) -> None:
        self.asked = None
        await self.change()

    async def _ask(self, asked: Asked) -> None:
        self.asked, self.view = asked, None
        self.preview.clear()
        for answer in (self.results, self.brief):
            name_state(answer, None)
        form = read_form(self.problem, asked.inputs)
        self.form.annotate(form)
        self.sweep.member = form.values
        own, file, listed = None, None, None
        if draft := asked.own_tests:
            file = TableFile(Path(draft.source), draft.state.table.reading)
            own, listed = await self._read_own_tests(draft, file)
        if asked is not self.asked:
            return
        self._show_own_tests(own)
        try:
            _refuse_unanswerable(asked, form)
            if own and isinstance(own.outcome, Exception):
                raise own.outcome
            question = Question(self.checker.subject, form.values, file)
            answer = await self.call(checking_tasks.answer, question, preview=partial(self._show_preview, asked))
        except (InputError, ModelError) as error:
            if asked is self.asked:
                self.form.annotate(form, needed=bool(asked.inputs))
                self._refuse(error, own)
            return
        if asked is self.asked:
            self._show(AnswerView(answer, self.problem, self.infos), own, listed)

    async def _read_own_tests(self, draft: Draft, file: TableFile) -> tuple[TablePanel, Table | None]:
        async def change(change: Callable[[Any], Any]) -> None:
            with suppress(DeletedError):  # the page then says so
                draft.changed(change)
            await self.change()

        try:
            outcome, listed = await self.call(checking_tasks.own_tests, self.checker.subject, file)
        except (InputError, ModelError) as error:
            outcome, listed = error, None
        return TablePanel(draft, self.workspace.catalogue, change, OF_OWN_TESTS, outcome, self.problem), listed

    def _show_preview(self, asked: Asked, table: pl.DataFrame) -> None:
        if asked is self.asked and table.height:
            with self.preview.clear():
                predictions = [(model_title(self.infos[row["model"]]), row["prediction"]) for row in table.to_dicts()]
                part("preview", predictions, self.problem.target)
            name_state(self.preview, self.form.typed)

    def _show(self, view: AnswerView, own: TablePanel | None, listed: Table | None) -> None:
        self.view = view
        self.preview.clear()
        with self.results.clear():
            view.on_screen(own.questions if own else self._questions())
        with self.brief.clear():
            part("brief", view.lead, self.problem.target)
        with self.sheet.clear():
            self.printed_sizing = view.on_paper(own.draft.title if own else "", listed)
        for answer in (self.results, self.brief):
            name_state(answer, self.form.typed)

    def _refuse(self, error: Exception, own: TablePanel | None = None) -> None:
        self.preview.clear()
        self.sheet.clear()
        self.sweep.refuse(None)
        with self.results.clear():
            if own and error is own.outcome:
                text(f"Your tests in {own.draft.title} cannot be used yet.", "lead")
                own.refusal()
            else:
                self._questions().error(error)
            with box("line"):
                if isinstance(error, ModelError):
                    quiet_button("Try again", self._again)
                if self.state.own_tests:
                    quiet_button("Go on without my tests", lambda: self.change(own_tests=""))
        with self.brief.clear():
            ui.link("There is no answer. See why.", "#answer")
        for answer in (self.results, self.brief):
            name_state(answer, self.form.typed)

    def _questions(self) -> Questions:
        def to_other_member(options: Mapping[str, Any]) -> None:
            names = self.workspace.catalogue.problem(options["problem"]).quantities
            inputs = {name: own for name, own in self.state.inputs.items() if name in names}
            ui.navigate.to(CheckState(options["problem"], inputs).address)

        return Questions(to_other_member, self.workspace.catalogue, ["problem"], self.problem)

    async def _size(self, view: AnswerView) -> None:
        state, answer = self.state, view.answer
        question, table, refusal = None, None, None
        try:
            if question := read_sizing(self.problem, state.sizing, answer.question.values):
                if not answer.table["characteristic"].count():
                    raise InputError("This needs a characteristic value, and no model has one for this member.")
                table = await self.call(checking_tasks.sweep, answer.question, question.sweep)
        except (InputError, ModelError) as error:
            refusal = error
        if state is not self.state or view is not self.view:
            return
        self.printed_sizing.clear()
        if question and table is not None:
            self.sweep.show(question, table, view.titles, self.printed_sizing)
        else:
            self.sweep.refuse(refusal)
        for shown in (self.sweep.results, self.sheet):
            name_state(shown, self.form.typed | self.sweep.typed)

    def _show_own_tests(self, own: TablePanel | None) -> None:
        async def receive(name: str, content: bytes) -> None:
            dropped = unpacked(name, content)
            if dropped.content is None:
                raise InputError(f"{name} holds no table.")
            table = (dropped.answers or TableState()).answered({"problem": self.problem.name})
            draft = self.workspace.new_draft(PredictState("compare", table), dropped.name, dropped.content)
            ui.run_javascript("document.getElementById('answer').scrollIntoView({behavior: 'smooth'})")
            await self.change(own_tests=draft.key)

        with self.own_panel.clear():
            if own is None:
                drop_zone("Drop a table of your tests here, with their measured strengths", receive).classes("small")
                quiet_button("Download a table to fill in", self._download_blank_table)
                return
            chip(own.draft.title, lambda: self.change(own_tests=""))
            own.answers()
            own.reading(())
            own.corrections()

    def _download_blank_table(self) -> None:
        columns = [column for column in self.problem.columns if column.name in self.state.inputs]
        header = ",".join(column.label for column in (*columns, self.problem.target))
        ui.download.content(for_excel(f"{header}\n"), "my-tests.csv")


def _refuse_unanswerable(asked: Asked, form: Form) -> None:
    if form.faults:
        raise InputError("\n".join(f"{name}: {fault}" for name, fault in form.faults.items()))
    if not asked.inputs:
        raise InputError("Fill in the form to see the member's strength.")
    if asked.own_key and asked.own_tests is None:
        raise InputError("The own tests of this member have been deleted. Drop them again, or go on without them.")

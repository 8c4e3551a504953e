"""The page that ranks tests: from a sheet, through the reader's questions and the audit, to a run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from nicegui import run, ui

import frpbench
from frpbench.app import run_page
from frpbench.app.cards import card_archive
from frpbench.app.draft_page import DraftPage
from frpbench.app.questions import error_text, option_title
from frpbench.app.run_plan import RunPlan, chosen_models, plan_run
from frpbench.app.states import RANK_OPTIONS, SETTINGS, RankState
from frpbench.app.table_panel import TablePanel, chip
from frpbench.app.widgets import (
    annotate,
    box,
    download_offer,
    drop_zone,
    field,
    frame,
    not_found,
    part,
    quiet_button,
    section,
    text,
)
from frpbench.app.workspace import Draft, Workspace, is_here
from frpbench.commands.validate.report import Audit
from frpbench.core.model import Equation, Model
from frpbench.core.settings import PROTOCOLS, SplitOptions
from frpbench.engine.model_choice import usual_models
from frpbench.errors import InputError, ModelError, counted
from frpbench.output.tables import Table, figures, for_excel, to_csv

PROTOCOL_WORDS = {
    "grouped": "Hold out whole studies. This shows the error to expect in a new laboratory.",
    "random": "Split the tests at random, as most papers do. The scores of learners are then optimistic.",
    "holdout": "Split once, into training and testing rows.",
    "own-tests": "Hold out whole studies, but let each model learn from a few of their tests.",
}
MOST_FINDINGS = 200  # of one kind


async def show(workspace: Workspace, key: str) -> None:
    draft = workspace.drafts().get(key)
    if draft is None or not isinstance(draft.state, RankState):
        not_found("file")
        return
    dataset = draft.state.table.dataset
    with frame(draft.title, "/rank") as heading:
        if dataset in workspace.catalogue.datasets and not is_here(workspace.catalogue, dataset):
            download_offer(workspace.catalogue.dataset(dataset))
            return
        page = RankPage(workspace, draft, heading)
    await page.open()


class RankPage(DraftPage):
    """An answer on the table draws all of it again. Any other choice draws only the plan of the run."""

    is_tuning = False

    @property
    def state(self) -> RankState:
        assert isinstance(self.draft.state, RankState)
        return self.draft.state

    async def draw(self) -> None:
        draft, catalogue = self.draft, self.workspace.catalogue
        audit = await run.io_bound(self._audit, draft)
        if draft is not self.draft:
            return
        outcome = audit.specimens.report if isinstance(audit, Audit) else audit
        named = catalogue.problems.get(draft.state.table.answers.problem or "")
        problem = audit.specimens.problem if isinstance(audit, Audit) else named
        self.table = TablePanel(draft, catalogue, self.change, RANK_OPTIONS, outcome, problem)
        with self.cleared():
            with section("1. How your tests were read" if draft.state.table.file else "1. The tests"):
                self._reading(audit)
            if not isinstance(audit, Audit):
                return
            self.tests = audit.specimens
            with section("2. What looks wrong in them"):
                _show_audit(audit)
            with section("3. Models and protocol"):
                self._models()
                self._protocol()
                self._own_predictions()
            with section("4. The run"):
                self.summary = box("plan")
        await self._plan()

    def _audit(self, draft: Draft) -> Audit | Exception:
        try:
            return frpbench.validate(draft.source, reading=draft.state.table.reading, plugins=self.workspace.catalogue)
        except (InputError, ModelError) as error:
            return error

    def _reading(self, audit: Audit | Exception) -> None:
        self.table.answers()
        self.table.refusal()
        if isinstance(audit, Audit) and not self.state.table.file:
            text(f"{audit.specimens.card.title}.")
        self.table.reading(audit.specimens.report.notes if isinstance(audit, Audit) else ())
        self.table.corrections().bind_value(self, "is_correcting")

    async def _choose(self, change: Callable[[RankState], RankState]) -> None:
        if await self.save(change):
            await self._plan()

    def _models(self) -> None:
        def preset(words: str, chosen: Sequence[Model]) -> None:
            quiet_button(words, lambda: select.set_value([model.name for model in chosen]))

        models = self.workspace.catalogue.models_of(self.tests.problem.name)
        text("The usual models are every equation, the advised learner and the quick learners.", "caption")
        with box("line"):
            preset("The usual", usual_models(models))
            preset("Equations only", [model for model in models if isinstance(model, Equation)])
            preset("All (slow)", models)
            preset("None", [])
        names = [model.name for model in models]
        chosen = [model.name for model in chosen_models(self.state, models)]
        select = ui.select(names, label="Models", value=chosen, multiple=True, with_input=True)
        select.props("use-chips").classes("models")
        select.on_value_change(lambda event: self._choose(lambda state: replace(state, models=tuple(event.value))))

    def _protocol(self) -> None:
        text("How should the models be tested?", tag="h3")
        usual = SplitOptions().resolve_protocol(self.tests.has_studies).name
        words = {name: PROTOCOL_WORDS.get(name, name) for name in PROTOCOLS}
        ui.radio(words, value=self.state.protocol or usual, on_change=partial(self._set, "protocol"))
        with ui.expansion("Folds, repeats and tuning").bind_value(self, "is_tuning"), box("fields"):
            self.fields = {
                name: field(option_title(name), name, self.state.settings.get(name, "")) for name in SETTINGS
            }
        for name, entry in self.fields.items():
            entry.props(remove="debounce").on_value_change(partial(self._set, name))

    async def _set(self, name: str, event: Any) -> None:
        await self._choose(lambda state: state.answered({name: event.value}))

    def _own_predictions(self) -> None:
        async def receive(name: str, content: bytes) -> None:
            upload = self.draft.reloaded().keep(name, content)
            await self._choose(lambda state: replace(state, predictions=upload, predictions_sheet=None))

        with ui.expansion("Add your own model, from Excel or MATLAB", value=bool(self.state.predictions)):
            text(
                "Download the tests with their folds, and predict each fold from the others. "
                "Add your values to that table as prediction_1, prediction_2 and so on, one column for each "
                "repeat, and drop it here. For an equation, one column named prediction is enough."
            )
            quiet_button("Download the tests and folds", self._export)
            drop_zone("Drop your predictions here", receive).classes("small")

    async def _export(self) -> None:
        try:
            table = await run.io_bound(frpbench.export, self.tests, **self.state.options(SplitOptions))
        except InputError as error:
            ui.notify(error_text(error), type="negative")
        else:
            ui.download.content(for_excel(to_csv(table)), "tests-and-folds.csv")

    async def _plan(self) -> None:
        draft, summary = self.draft, self.summary.classes("stale")
        plan = await run.io_bound(plan_run, draft.folder, self.state, self.tests, self.workspace.catalogue)
        if draft is not self.draft or summary.is_deleted:
            return
        at_fault = plan.error.option if isinstance(plan.error, InputError) else ""
        self.is_tuning |= at_fault in self.fields
        for name, entry in self.fields.items():
            annotate(
                entry,
                error_text(plan.error) if plan.error and name == at_fault else "",
                SETTINGS[name].metadata["help"],
            )
            next(entry.ancestors()).visible = name in self.state.shown_settings
        summary.clear()
        with summary.classes(remove="stale"):
            self._show_plan(plan)

    def _show_plan(self, plan: RunPlan) -> None:
        def without(**nothing: Any) -> Callable[[], Any]:
            return lambda: self._choose(lambda state: replace(state, **nothing))

        state, questions = self.state, replace(self.table.questions, as_named=self.draft.as_named)
        with box("line"):
            if state.predictions:
                words = "Your predictions" if plan.error else "Joins the ranking"
                chip(f"{words}: {state.predictions.name}", without(predictions=None, predictions_sheet=None))
            if state.score_on:
                chip(questions.worded("score_on", state.score_on), without(score_on=None))
        if plan.error:
            questions.error(plan.error)
        text(plan.protocol)
        for note in plan.notes:
            questions.note(note)
        with box("line actions"):
            button = ui.button(f"Rank the models on {counted(len(self.tests), 'test')}").props("size=lg")
            button.on_click(partial(self._start, self.draft, plan)).set_enabled(not plan.error)
            if state.table.file:
                quiet_button("Save as a dataset card", self._download_card)

    async def _start(self, planned: Draft, plan: RunPlan) -> None:
        """A click runs the plan that stood above the button, or nothing."""
        if await self.follow() and planned is self.draft:
            run_page.start(self.workspace, planned, plan.state)

    async def _download_card(self) -> None:
        if await self.follow():
            card = card_archive(Path(self.draft.source), self.state.table.reading, self.tests.problem)
            ui.download.content(card, "dataset.zip")


def _show_audit(audit: Audit) -> None:
    findings = []
    for (kind,), found in audit.findings.group_by("kind", maintain_order=True):
        filled = [column.name for column in found.drop("kind") if column.count()]
        shown = found.select(filled).head(MOST_FINDINGS)
        count = f"the first {shown.height} of {found.height}" if shown.height < found.height else found.height
        findings.append(Table(shown, f"{kind.capitalize()} ({count})"))
    numbers = [column.name for column in audit.statistics if column.dtype.is_float()]
    part("audit", audit.findings.height, findings, Table(audit.statistics, formats=dict.fromkeys(numbers, figures(4))))

"""The page that ranks tests: from a sheet, through the reader's questions and the audit, to a run."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any, get_args

from nicegui import run, ui

import frpbench
from frpbench.app import ranking_tasks, run_page
from frpbench.app.questions import Questions, meanings_of, option_title
from frpbench.app.sheet import Sheet, sheets_of
from frpbench.app.widgets import (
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
from frpbench.app.workspace import Draft, Workspace, is_here
from frpbench.commands.validate.report import Audit
from frpbench.core.model import Equation, Model
from frpbench.core.reading import Reading
from frpbench.core.settings import PROTOCOLS, USUAL_OWN, SplitOptions, TuningOptions
from frpbench.data.protocol import make_folds
from frpbench.data.specimens import Specimens
from frpbench.errors import Choice, InputError, ModelError, counted
from frpbench.output.tables import Table, figures, for_excel, to_csv

PROTOCOL_WORDS = {
    "grouped": "Hold out whole studies. This shows the error to expect in a new laboratory.",
    "random": "Split the tests at random, as most papers do. This flatters learners.",
    "holdout": "Split once, into training and testing rows.",
    "own-tests": "Hold out whole studies, but let each model learn from a few of their tests.",
}
ROWS_CHOICE = Choice("Keep only some tests", {"where": ...})
CORRECTIONS = [
    Choice("Say what a column is", {"map": {...: ...}}),
    Choice("Give a column's unit", {"unit": {...: ...}}),
    Choice("Fill a column's empty cells", {"missing": {...: ...}}),
    Choice("Name the study of each test", {"study": ...}),
    Choice("Hide columns from learners", {"exclude": ...}),
    Choice("Read another sheet", {"sheet": ...}),
    Choice("Read only some cells", {"range": ...}),
    Choice("Choose the kind of member", {"problem": ...}),
    ROWS_CHOICE,
]
OWN_HELP = f"When models learn from a study's tests: from how many; {USUAL_OWN} by default."
QUICK_COST = 0.5
MOST_FINDINGS = 200  # of one kind


async def show(workspace: Workspace, key: str) -> None:
    draft = workspace.drafts().get(key)
    if draft is None:
        not_found("file")
        return
    with frame(draft.title, "/rank"):
        if draft.dataset and not is_here(workspace.catalogue, draft.dataset):
            download_offer(workspace.catalogue.dataset(draft.dataset))
            return
        page = RankPage(workspace, draft, box("steps"))
    with page.body:
        waiting("Reading the tests")
    await ui.context.client.connected(timeout=60)
    await page.read()


@dataclass
class RankPage:
    workspace: Workspace
    draft: Draft
    body: ui.element
    is_correcting: bool = False  # the panel stays open when the page is redrawn, for a second try

    async def answer(self, options: Mapping[str, Any]) -> None:
        if {"problem", "target"} & set(options):
            self.draft.choose({"models": None})  # another problem has other equations
        self.draft.choose(options)
        await self.read()

    async def read(self) -> None:
        self.body.classes("stale")
        try:
            outcome, sheets = await run.io_bound(self._outcome)
        finally:
            self.body.classes(remove="stale")
        tests = outcome.specimens if isinstance(outcome, Audit) else None
        questions = self._questions(sheets, tests)
        self.body.clear()
        with self.body:
            with section("1. How your tests were read" if self.draft.file else "1. The tests"):
                self._answers(questions)
                if not isinstance(outcome, Audit):
                    questions.error(outcome, self.draft.folder)
                self._reading(questions, sheets, tests)
            if isinstance(outcome, Audit):
                with section("2. What looks wrong in them"):
                    _show_audit(outcome)
                    if outcome.obstacle:
                        questions.note(outcome.obstacle)
                with section("3. Models and protocol"):
                    self._models(outcome.specimens)
                    self._protocol(outcome.specimens)
                    self._own_predictions()
                self._start(questions, outcome.specimens)

    def _outcome(self) -> tuple[Audit | Exception, list[Sheet]]:
        catalogue, reading = self.workspace.catalogue, Reading(**self.draft.among(Reading))
        outcome: Audit | Exception
        try:
            outcome = frpbench.validate(self.draft.source, reading=reading, plugins=catalogue)
        except (InputError, ModelError) as error:
            outcome = error
        if not self.draft.file:
            return outcome, []
        marks = outcome.specimens if isinstance(outcome, Audit) else outcome
        return outcome, sheets_of(Path(self.draft.source), reading, catalogue, marks)

    def _questions(self, sheets: list[Sheet], tests: Specimens | None) -> Questions:
        problems = self.workspace.catalogue.problems
        problem = tests.problem if tests else problems.get(self.draft.options.get("problem", ""))
        return Questions(
            self.answer,
            problems={name: own.title for name, own in problems.items()},
            file_columns=sheets[0].columns if len(sheets) == 1 else {},
            meanings=meanings_of(problem),
        )

    def _answers(self, questions: Questions) -> None:
        """Each can be taken back."""
        with box("line"):
            for name, value in self.draft.options.items():
                if isinstance(value, Mapping):
                    singles = [({left: right}, partial(self._forget, name, left)) for left, right in value.items()]
                elif name in (*self.draft.among(Reading), "score_on", "predictions_sheet"):
                    singles = [(value, partial(self.answer, {name: None}))]
                else:
                    continue
                for single, take_back in singles:
                    chip = ui.chip(questions.worded({name: single}), removable=True, on_value_change=take_back)
                    chip.props("outline remove-aria-label='Take back'")

    async def _forget(self, option: str, name: str) -> None:
        del self.draft.options[option][name]
        await self.answer({option: self.draft.options[option] or None})

    def _reading(self, questions: Questions, sheets: list[Sheet], tests: Specimens | None) -> None:
        if tests:
            text(tests.report.heading or f"{tests.card.title}.")
        for sheet in sheets:
            part("sheet", sheet)
        for note in tests.report.notes if tests else ():
            questions.note(note)
        title = "Change how it is read" if self.draft.file else "Keep only some tests"
        with ui.expansion(title).bind_value(self, "is_correcting"):
            questions.choices(CORRECTIONS if self.draft.file else [ROWS_CHOICE])
        if self.draft.file and not tests:
            drop_zone("Mended the file? Drop it here again", self._replace_file)

    async def _replace_file(self, name: str, content: bytes) -> None:
        self.draft.file = self.draft.keep("tests", name, content)
        self.draft.title = name
        self.draft.save()
        ui.navigate.reload()

    def _models(self, tests: Specimens) -> None:
        models = self.workspace.catalogue.models_of(tests.problem.name)
        names = [model.name for model in models]
        presets = {
            "The usual": [model.name for model in models if _is_usual(model)],
            "Equations only": [model.name for model in models if isinstance(model, Equation)],
            "All (slow)": names,
            "None": [],
        }
        chosen = [name for name in self.draft.options.get("models", ()) if name in names] or presets["The usual"]
        self.draft.choose({"models": chosen})
        text("The usual models are every equation, the advised learner and the quick learners.", "caption")
        with box("line"):
            for words, preset in presets.items():
                quiet_button(words, partial(lambda preset: select.set_value(preset), preset))
        select = ui.select(names, label="Models", value=chosen, multiple=True, with_input=True)
        select.props("use-chips").classes("models")
        select.on_value_change(lambda event: self.draft.choose({"models": event.value}))

    def _protocol(self, tests: Specimens) -> None:
        text("How should the models be tested?", tag="h3")
        usual = SplitOptions().settle(tests.has_studies).name
        ui.radio(
            {name: PROTOCOL_WORDS.get(name, name) for name in PROTOCOLS},
            value=self.draft.options.get("protocol", usual),
            on_change=lambda event: self.draft.choose({"protocol": event.value}),
        )
        with ui.expansion("Folds, repeats and tuning"), box("fields"):
            for option in (*fields(SplitOptions), *fields(TuningOptions)):
                if option.name != "protocol":
                    self._setting(option)

    def _setting(self, option: Field[Any]) -> None:
        admitted = get_args(option.type) or (option.type,)
        kind = next((number for number in (int, float) if number in admitted), str)

        def change(event: Any) -> None:
            self.draft.choose({option.name: None if event.value in (None, "") else kind(event.value)})

        make: Any = ui.input if kind is str else ui.number
        entry = make(option_title(option.name), value=self.draft.options.get(option.name), on_change=change)
        entry.props["hint"] = option.metadata.get("help", OWN_HELP)

    def _own_predictions(self) -> None:
        def receive(name: str, content: bytes) -> None:
            attach(self.draft.keep("predictions", name, content))

        def attach(path: str) -> None:
            self.draft.predictions = path
            self.draft.choose({"predictions_sheet": None})
            attached.refresh()

        @ui.refreshable
        def attached() -> None:
            if self.draft.predictions:
                words = f"Joins the ranking: {Path(self.draft.predictions).name}"
                ui.chip(words, removable=True, on_value_change=lambda: attach("")).props("outline")

        with ui.expansion("Add your own model, from Excel or MATLAB", value=bool(self.draft.predictions)):
            text(
                "Download the tests with their folds, and predict each fold from the others. "
                "Add your values to that table as prediction_1, prediction_2 and so on, one column for each "
                "repeat, and drop it here. For an equation, one column named prediction is enough."
            )
            quiet_button("Download the tests and folds", self._export)
            drop_zone("Drop your predictions here", receive)
            attached()

    async def _export(self) -> None:
        keywords = self.draft.among(Reading, SplitOptions)
        try:
            table = await run.io_bound(frpbench.export, self.draft.source, plugins=self.workspace.catalogue, **keywords)
        except InputError as error:
            ui.notify(error.message, type="negative")
        else:
            ui.download.content(for_excel(to_csv(table)), "tests-and-folds.csv")

    def _start(self, questions: Questions, tests: Specimens) -> None:
        def start() -> None:
            refusal.clear()
            try:
                make_folds(tests, SplitOptions(**self.draft.among(SplitOptions)).settle(tests.has_studies))
                if not self.draft.options["models"]:
                    raise InputError("Choose at least one model.")
            except InputError as error:
                with refusal:
                    questions.error(error)
            else:
                run_page.start(self.workspace, self.draft)

        refusal = box("refusal")
        with box("line actions"):
            ui.button(f"Rank the models on {counted(len(tests), 'test')}", on_click=start).props("size=lg")
            if self.draft.file:
                card = partial(ranking_tasks.card, self.draft, tests.problem)
                quiet_button("Save as a dataset card", lambda: ui.download.content(card(), "dataset.zip"))


def _show_audit(audit: Audit) -> None:
    findings = []
    for (kind,), found in audit.findings.group_by("kind", maintain_order=True):
        filled = [column.name for column in found.drop("kind") if column.count()]
        shown = found.select(filled).head(MOST_FINDINGS)
        count = f"the first {shown.height} of {found.height}" if shown.height < found.height else found.height
        findings.append(Table(shown, f"{kind.capitalize()} ({count})"))
    numbers = [column.name for column in audit.statistics if column.dtype.is_float()]
    part("audit", audit.findings.height, findings, Table(audit.statistics, formats=dict.fromkeys(numbers, figures(4))))


def _is_usual(model: Model) -> bool:
    if isinstance(model, Equation):
        return True
    return model.advised or (model.space is None and model.cost <= QUICK_COST)

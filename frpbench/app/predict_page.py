"""The page of a table to predict: a schedule of members to check, or measured tests to compare with the codes."""

from functools import partial
from pathlib import Path

from nicegui import run, ui

from frpbench.app import predict_tasks
from frpbench.app.cards import archive
from frpbench.app.checker import Checker
from frpbench.app.checking_tasks import TableFile
from frpbench.app.draft_page import DraftPage
from frpbench.app.predict_tasks import TableAnswer, TableQuestion
from frpbench.app.states import PredictState
from frpbench.app.table_panel import OF_PREDICTING, TablePanel
from frpbench.app.widgets import box, download_button, frame, not_found, part, quiet_button, section, text
from frpbench.app.workspace import Draft, Workspace
from frpbench.commands.predict.comparison_files import PAGE, STEM
from frpbench.commands.predict.predicting import problem_of
from frpbench.commands.predict.text import for_reading, leading
from frpbench.core.problem import Problem
from frpbench.errors import Choice, InputError, ModelError

OFFERS = {"schedule": [*OF_PREDICTING, "demand"], "compare": OF_PREDICTING}
MOST_MEMBERS = 500  # on the page; the workbook holds all


async def show(workspace: Workspace, key: str) -> None:
    draft = workspace.drafts().get(key)
    if draft is None or not isinstance(draft.state, PredictState):
        not_found("file")
        return
    with frame(draft.title, f"/{draft.state.job}") as heading:
        page = PredictPage(workspace, draft, heading)
    await page.open()


class PredictPage(DraftPage):
    def __init__(self, workspace: Workspace, draft: Draft, heading: ui.label) -> None:
        super().__init__(workspace, draft, heading)
        self.status = box("status")

    async def draw(self) -> None:
        draft, state, catalogue = self.draft, self.draft.state, self.workspace.catalogue
        assert isinstance(state, PredictState)
        file = TableFile(Path(draft.source), state.table.reading)
        problem, checker = None, None
        answer: TableAnswer | Exception
        try:
            problem = await run.io_bound(problem_of, file.path, (), None, catalogue, file.reading)
            checker = await Checker.of(self.workspace, problem.name)
            question = TableQuestion(checker.subject, file, state.table.demand)
            answer = await checker.call(self.status, predict_tasks.answer, question, state.job == "compare")
        except (InputError, ModelError) as error:
            answer = error
        if draft is not self.draft:
            return
        outcome = answer.report if isinstance(answer, TableAnswer) else answer
        table = TablePanel(draft, catalogue, self.change, OFFERS[state.job], outcome, problem)
        with self.cleared():
            text(problem.title if problem else "", "lead")
            if checker:
                checker.offer_download()
            with section("1. How your table was read"):
                self._reading(table, answer)
            if not (isinstance(answer, TableAnswer) and problem and checker):
                return
            if state.job == "schedule":
                self._schedule(table, answer, checker)
            else:
                _comparison(table, answer, problem)

    def _reading(self, table: TablePanel, answer: TableAnswer | Exception) -> None:
        table.answers()
        table.refusal()
        if isinstance(answer, ModelError):
            quiet_button("Try again", lambda: self.change(lambda state: state))
        table.reading(answer.notes if isinstance(answer, TableAnswer) else ())
        table.corrections().bind_value(self, "is_correcting")

    def _schedule(self, table: TablePanel, answer: TableAnswer, checker: Checker) -> None:
        with section("2. The members"):
            if not answer.question.demand:
                with box("question"):
                    text("For each member's utilisation, choose the column of the load that it must carry.")
                    table.questions.choices([Choice("The demand", {"demand": ...})])
            with box("line actions"):
                content = partial(checker.call, self.status, predict_tasks.workbook, answer.question)
                download_button("Download the checker's workbook", "checked.xlsx", content)
                text("It keeps your rows, and adds each design code as live formulas.", "caption")
            members = leading(answer.table)
            part("blocks", for_reading(members.head(MOST_MEMBERS)))
            if members.height > MOST_MEMBERS:
                text(f"Only the first {MOST_MEMBERS} of {members.height:,} members are shown. The workbook holds all.")


def _comparison(table: TablePanel, answer: TableAnswer, problem: Problem) -> None:
    files, target = answer.comparison, problem.target
    with section("2. Your tests against the design codes"):
        if not files:
            message = f"No column was read as the measured {target.name} ({target.meaning})."
            table.questions.error(InputError(message, Choice("Choose its column", {"target": ...})))
            return
        word = f"{STEM}.docx"
        everything = {f"{STEM}/{name}": content for name, content in files.items()}
        with box("line actions"):
            ui.button("Download for Word", on_click=lambda: ui.download.content(files[word], word))
            quiet_button("Download for LaTeX", lambda: ui.download.content(archive(everything), f"{STEM}.zip"))
        page = {"srcdoc": files[PAGE].decode(), "sandbox": "", "title": "The comparison"}
        ui.element("iframe").classes("report").props.update(page)

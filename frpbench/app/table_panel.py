"""A dropped table on any page: the answers so far, the reader's question, the sheet, and ways to change them."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from nicegui import run, ui

from frpbench.app.cards import unpacked
from frpbench.app.questions import Questions
from frpbench.app.replacing import carried_over
from frpbench.app.sheet import Sheet, sheets_of
from frpbench.app.states import READING, Given
from frpbench.app.widgets import box, drop_zone, part, quiet_button, text
from frpbench.app.workspace import Draft
from frpbench.core.problem import Problem
from frpbench.data.read_report import ReadReport
from frpbench.errors import Choice, InputError
from frpbench.registry import downloads
from frpbench.registry.catalogue import Catalogue

Change = Callable[[Callable[[Any], Any]], Awaitable[None]]  # saves a change of the draft's state, and shows it

ROWS_CHOICE = Choice("Keep only some tests", {"where": ...})
CORRECTIONS = [
    Choice("Say what a column is", {"map": {...: ...}}),
    Choice("Give a column's unit", {"unit": {...: ...}}),
    Choice("Give one value for a column's empty cells, or for a column that the file lacks", {"missing": {...: ...}}),
    Choice("Name the study of each test", {"study": ...}),
    Choice("Hide columns from learners", {"exclude": ...}),
    Choice("Read another sheet", {"sheet": ...}),
    Choice("Read only some cells", {"range": ...}),
    Choice("Choose the kind of member", {"problem": ...}),
    ROWS_CHOICE,
]
OF_PREDICTING = [option for option in READING if option not in ("study", "inputs", "exclude")]  # nothing is trained


@dataclass(frozen=True)
class TablePanel:
    """It draws one state of a draft, and how that was read: the reader's report, or its refusal."""

    draft: Draft
    catalogue: Catalogue
    change: Change
    offers: Collection[str]
    outcome: ReadReport | Exception
    problem: Problem | None

    @cached_property
    def sheets(self) -> list[Sheet]:
        return sheets_of(self.outcome) if self.draft.state.table.file else []

    @cached_property
    def questions(self) -> Questions:
        columns = self.sheets[0].layout.columns if len(self.sheets) == 1 else ()
        read = self.outcome.columns if isinstance(self.outcome, ReadReport) else columns
        headers = {column.use: column.header for column in read if column.header and column.use}
        return Questions(self.answer, self.catalogue, self.offers, self.problem, columns, headers, self.draft.as_named)

    async def answer(self, options: Mapping[str, Any]) -> None:
        if "dataset" in options:  # the file is that dataset's own, so it need not be downloaded
            downloads.keep(self.catalogue.dataset(options["dataset"]).card, Path(self.draft.source))

        def answered(state: Any) -> Any:
            table = state.table.without_superseded(options, self.questions.headers)
            return replace(state, table=table).answered(options)

        await self.change(answered)

    async def _take_back(self, given: Given) -> None:
        await self.change(lambda state: replace(state, table=state.table.without(given)))

    def answers(self) -> None:
        with box("line"):
            for given in self.draft.state.table.given:
                if given.option in self.offers:
                    chip(self.questions.worded(given.option, given.value), partial(self._take_back, given))

    def refusal(self) -> None:
        """If the reader refused an answer, a click takes it back."""
        if isinstance(self.outcome, ReadReport):
            return
        option = self.outcome.option if isinstance(self.outcome, InputError) else ""
        with self.questions.error(self.outcome), box("line"):
            for given in self.draft.state.table.given:
                if given.option == option:
                    words = self.questions.worded(given.option, given.value)
                    quiet_button(f"Take back “{words}”", partial(self._take_back, given))

    def reading(self, notes: Sequence[str]) -> None:
        if isinstance(self.outcome, ReadReport) and self.outcome.heading:
            text(self.outcome.heading)
        for sheet in self.sheets:
            part("sheet", sheet)
        for note in notes:
            self.questions.note(note)

    def corrections(self) -> ui.expansion:
        has_file = self.draft.state.table.file is not None
        with ui.expansion("Change how it is read" if has_file else ROWS_CHOICE.meaning) as panel:
            self.questions.choices(CORRECTIONS if has_file else [ROWS_CHOICE])
        if has_file:
            drop_zone("Changed the file? Drop it here again, and your answers stay", self._replace).classes("small")
        return panel

    async def _replace(self, name: str, content: bytes) -> None:
        draft, dropped = self.draft.reloaded(), unpacked(name, content)
        table = draft.state.table
        file = table.file if dropped.content is None else draft.keep(dropped.name, dropped.content)
        assert file
        answers = dropped.answers
        if answers is None:
            answers = await run.io_bound(
                carried_over, table, Path(draft.source), draft.folder / file.path, self.catalogue
            )
            if len(list(answers.given)) < len(list(table.given)):
                message = "Some columns have moved or changed their headers, so check how the file is read."
                ui.notify(message, type="warning", close_button=True, timeout=0)
        await self.change(lambda state: replace(state, table=replace(answers, file=file)))


def chip(words: str, take_back: Callable[[], Awaitable[None]]) -> None:
    ui.chip(words, removable=True, on_value_change=take_back).props("outline remove-aria-label='Take back'")

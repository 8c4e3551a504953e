"""A page that shows a draft, and follows its stored state whichever tab changes it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from nicegui import ui

from frpbench.app.widgets import box, text, waiting
from frpbench.app.workspace import DeletedError, Draft, Workspace

WATCH_SECONDS = 1


class DraftPage(ABC):
    def __init__(self, workspace: Workspace, draft: Draft, heading: ui.label) -> None:
        self.workspace, self.draft, self._heading = workspace, draft, heading
        self.is_correcting = False  # the panel stays open when the page is drawn again, for a second try
        self.body = box("steps")
        with self.body:
            waiting("Reading the table")

    @abstractmethod
    async def draw(self) -> None:
        """Shows `self.draft`, unless that has changed again in the meantime."""

    async def open(self) -> None:
        await ui.context.client.connected(timeout=60)
        self._watch = ui.timer(WATCH_SECONDS, self.follow, immediate=False)
        await self._show(self.draft)

    async def change(self, change: Callable[[Any], Any]) -> None:
        if await self.save(change):
            await self._show(self.draft)

    async def save(self, change: Callable[[Any], Any]) -> bool:
        """For a change that the page shows already. False if it had to be drawn again, for another tab's sake."""
        try:
            expected, stored = self.draft.state, self.draft.reloaded().state
            self.draft = self.draft.changed(change)
        except DeletedError as error:
            self._end(error)
            return False
        if stored != expected:
            await self._show(self.draft)
        return stored == expected

    async def follow(self) -> bool:
        """Whether the page showed the stored state already."""
        try:
            stored = self.draft.reloaded()
        except DeletedError as error:
            self._end(error)
            return False
        if stored == self.draft:
            return True
        await self._show(stored)
        return False

    async def _show(self, draft: Draft) -> None:
        self.draft = draft
        self._heading.text = draft.title
        with self.body.classes("stale"):  # the element that was clicked will be gone
            await self.draw()

    def cleared(self) -> ui.element:
        self.body.clear()
        return self.body.classes(remove="stale")

    def _end(self, error: DeletedError) -> None:
        self._watch.cancel()
        with self.cleared():
            show_deleted(error)


def show_deleted(error: DeletedError) -> None:
    with box("question").props("role=alert"):
        text(error.message)
        ui.link("Go to My runs", "/runs")

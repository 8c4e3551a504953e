"""A page's way to the child that predicts for its problem."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from nicegui import run, ui

from frpbench.app.checking_tasks import Subject
from frpbench.app.child import Child, Listener
from frpbench.app.widgets import download_offer, quiet_button, waiting
from frpbench.app.workspace import RunningTask, Workspace, offline

IDLE_CHECKERS = 2  # each holds a problem's fitted models in memory


@dataclass(frozen=True)
class Checker:
    workspace: Workspace
    subject: Subject

    @classmethod
    async def of(cls, workspace: Workspace, problem: str) -> Self:
        here = await run.io_bound(offline, workspace.catalogue)
        return cls(workspace, Subject(problem, tuple(workspace.plugins), tuple(here.datasets)))

    def offer_download(self) -> None:
        """If the problem's tests are not on this computer."""
        datasets = [
            own for own in self.workspace.catalogue.datasets.values() if own.card.problem == self.subject.problem
        ]
        if absent := [own for own in datasets if own.name not in self.subject.datasets and own.card.url]:
            download_offer(max(absent, key=lambda own: own.card.tests), "Without them there is no interval.")

    async def call(
        self, status: ui.element, function: Callable[..., Any], *arguments: Any, preview: Listener | None = None
    ) -> Any:
        """With progress in `status`, and a way to stop if it takes long."""
        task = RunningTask(self._child())

        def refresh() -> None:
            if task.done < task.total:
                words.text = f"Fitting and testing the models, once only: {task.done} of {task.total} fits."

        with status, waiting() as line:
            words = ui.label("Working it out.")
            quiet_button("Stop", task.child.stop)
            ui.timer(0.5, refresh)
        try:
            return await task.child.call(function, *arguments, progress=task.advance, preview=preview)
        finally:
            line.delete()

    def _child(self) -> Child:
        """Each problem has its own, so that a model that hangs holds up no other member."""
        checkers = self.workspace.checkers
        child = checkers.pop(self.subject.problem, None) or self.workspace.take_spare()
        for other in list(checkers.values())[:-IDLE_CHECKERS]:
            if not other.is_busy:
                other.stop()
        checkers[self.subject.problem] = child
        return child

"""A run: its progress while it lasts, and then its report and downloads."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from fnmatch import filter as matching
from functools import partial
from typing import Any

from nicegui import background_tasks, run, ui

from frpbench.app import ranking_tasks
from frpbench.app.child import StoppedError, call_once
from frpbench.app.draft_page import WATCH_SECONDS, show_deleted
from frpbench.app.questions import Questions, error_text
from frpbench.app.states import RANK_OPTIONS, RankState
from frpbench.app.widgets import box, download_button, frame, not_found, part, quiet_button, text
from frpbench.app.workspace import DeletedError, Draft, RankingRun, RunningTask, Workspace
from frpbench.errors import InputError, ModelError

ENDINGS = {
    "stopped": "You stopped this run. If you run it again, it goes on from the fits that were done.",
    "interrupted": "The app ended before this run did. If you run it again, it goes on from the fits that were done.",
    "failed": "This run failed.",
}
REFRESH_SECONDS = 0.3


def start(workspace: Workspace, origin: Draft, state: RankState) -> None:
    """The run belongs to the app, and so outlives the page that starts it. A state that is running is not run twice."""
    running = [own for own in workspace.rankings().values() if workspace.status(own) == "running"]
    ranking = next((own for own in running if own.state == state), None)
    if ranking is None:
        ranking = workspace.new_ranking(origin, state)
        workspace.tasks[ranking.key] = RunningTask()
        background_tasks.create(_see_through(workspace, ranking))
    ui.navigate.to(ranking.address)


async def _see_through(workspace: Workspace, ranking: RankingRun) -> None:
    task = workspace.tasks[ranking.key]
    try:
        ranking = await task.child.call(ranking_tasks.rank, ranking, workspace.plugins, progress=task.advance)
    except StoppedError:
        ranking = replace(ranking, status="stopped")
    except (InputError, ModelError) as error:
        task.error = error
        ranking = replace(ranking, status="failed", notes=[error_text(error)])
    finally:
        task.child.stop()
        task.is_running = False
        ranking.saved()


def show(workspace: Workspace, key: str) -> None:
    def watch() -> None:
        try:
            ranking.reloaded()
        except DeletedError as error:
            timer.cancel()
            with body.clear():
                show_deleted(error)

    found = workspace.rankings().get(key)
    if found is None:
        not_found("run")
        return
    ranking, status = found, workspace.status(found)
    with frame(f"Ranking on {ranking.title}", "/runs"), box("run") as body:
        if status == "running":
            _progress(workspace.tasks[key])
        elif status == "finished":
            _downloads(workspace, ranking)
            _report(ranking)
        else:
            _ending(workspace, ranking)
        _command(workspace, ranking)
    timer = ui.timer(WATCH_SECONDS, watch)


def _command(workspace: Workspace, ranking: RankingRun) -> None:
    arguments = ["run", str(ranking.source)]
    if predictions := ranking.state.predictions:
        arguments = ["score", str(ranking.source), str(ranking.folder / predictions.path)]
    with suppress(InputError):  # format 1 could start a run with an impossible setting
        part("command", workspace.command_line(arguments, ranking.state.keywords))


def _progress(task: RunningTask) -> None:
    def refresh() -> None:
        if not task.is_running:
            timer.cancel()
            ui.navigate.reload()
        elif task.done < task.total:
            bar.value = task.done / task.total
            words.text = f"{task.done:,} of {task.total:,} fits are done."
        elif task.total:
            bar.value = 1
            words.text = "Writing the report."

    words = text("Starting the models.", "lead")
    bar = ui.linear_progress(0, show_value=False, size="12px").props("rounded")
    with box("line actions"):
        ui.button("Stop", on_click=task.child.stop, color="negative")
        text("You may close this page. The run goes on, and is kept under My runs.", "caption")
    timer = ui.timer(REFRESH_SECONDS, refresh)


def _reopen(workspace: Workspace, ranking: RankingRun, options: Mapping[str, Any]) -> None:
    draft = workspace.reopened(ranking).changed(lambda state: state.answered(options))
    ui.navigate.to(draft.address)


def _ending(workspace: Workspace, ranking: RankingRun) -> None:
    text(ENDINGS[ranking.status], "lead")
    if ranking.status == "failed":
        task = workspace.tasks.get(ranking.key)
        error = task.error if task and task.error else ModelError("\n".join(ranking.notes))
        answer = partial(_reopen, workspace, ranking)
        Questions(answer, workspace.catalogue, RANK_OPTIONS, as_named=ranking.as_named).error(error)
    with box("line actions"):
        ui.button("Run it again", on_click=lambda: start(workspace, ranking, ranking.state))
        quiet_button("Change the choices", lambda: _reopen(workspace, ranking, {}))


def _downloads(workspace: Workspace, ranking: RankingRun) -> None:
    def reading(function: Callable[..., bytes], *arguments: Any) -> Callable[[], Awaitable[bytes]]:
        async def content() -> bytes:
            ranking.reloaded()
            return await run.io_bound(function, *arguments)

        return content

    async def paper() -> bytes:
        archive: bytes = await call_once(ranking_tasks.paper, ranking.reloaded(), workspace.plugins)
        return archive

    with box("line actions"):
        download_button("Download the paper (Word and LaTeX)", "paper.zip", paper)
        for words, name, content in (
            ("Download the results", "results.xlsx", reading(ranking_tasks.workbook, ranking, workspace.catalogue)),
            ("Download the report", "report.zip", reading(ranking_tasks.zipped, ranking.report)),
            ("Download the JSON files", "results.zip", reading(ranking_tasks.zipped, ranking.results)),
        ):
            download_button(words, name, content).props("outline")
        quiet_button("Change the choices", lambda: _reopen(workspace, ranking, {}))
    for note in ranking.notes:
        text(note, "note caution lines")


def _report(ranking: RankingRun) -> None:
    first, *_ = *matching(ranking.report_files(), "pages/*/scores.html"), "index.html"
    address = f"/runs/{ranking.key}/report/{first}"
    ui.link("Open the report in a tab of its own", address, new_tab=True)
    ui.element("iframe").classes("report").props.update({"src": address, "title": "The report"})

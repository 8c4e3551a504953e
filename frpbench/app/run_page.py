"""A run: its progress while it lasts, and then its report and downloads."""

from collections.abc import Mapping
from fnmatch import filter as matching
from functools import partial
from typing import Any

from nicegui import background_tasks, run, ui

from frpbench.app import ranking_tasks
from frpbench.app.child import Child, StoppedError
from frpbench.app.questions import Questions
from frpbench.app.widgets import box, frame, not_found, part, quiet_button, text
from frpbench.app.workspace import Draft, RankingRun, RunningTask, Workspace
from frpbench.errors import InputError, ModelError

ENDINGS = {
    "stopped": "You stopped this run. If you run it again, it goes on from the fits that were done.",
    "interrupted": "The app ended before this run did. If you run it again, it goes on from the fits that were done.",
    "failed": "This run failed.",
}
REFRESH_SECONDS = 0.3


def start(workspace: Workspace, draft: Draft) -> None:
    """The run belongs to the app, and so outlives the page that starts it."""
    ranking = workspace.new_ranking(draft)
    workspace.work[ranking.key] = RunningTask()
    background_tasks.create(_see_through(workspace, ranking))
    ui.navigate.to(f"/runs/{ranking.key}")


async def _see_through(workspace: Workspace, ranking: RankingRun) -> None:
    work = workspace.work[ranking.key]
    try:
        ranking.notes = await work.child.call(ranking_tasks.rank, ranking, workspace.plugins, progress=work.advance)
        ranking.state = "finished"
    except StoppedError:
        ranking.state = "stopped"
    except (InputError, ModelError) as error:
        ranking.state, work.error = "failed", error
        ranking.notes = [error.message if isinstance(error, InputError) else str(error)]
    finally:
        work.child.stop()
        work.is_running = False
        ranking.save()


def show(workspace: Workspace, key: str) -> None:
    ranking = workspace.rankings().get(key)
    if ranking is None:
        not_found("run")
        return
    state = workspace.state(ranking)
    with frame(f"Ranking on {ranking.title}", "/runs"):
        if state == "running":
            _progress(workspace.work[key])
        elif state == "finished":
            _downloads(workspace, ranking)
        else:
            _ending(workspace, ranking)
        if state == "finished":
            _report(ranking)
        arguments = ["run", str(ranking.source)]
        if ranking.predictions:
            arguments = ["score", str(ranking.source), str(ranking.folder / ranking.predictions)]
        part("command", workspace.command_line(arguments, ranking.options))


def _progress(work: RunningTask) -> None:
    def refresh() -> None:
        if not work.is_running:
            timer.cancel()
            ui.navigate.reload()
        elif work.done < work.total:
            bar.value = work.done / work.total
            words.text = f"{work.done:,} of {work.total:,} fits are done."
        elif work.total:
            bar.value = 1
            words.text = "Writing the report."

    words = text("Starting the models.", "lead")
    bar = ui.linear_progress(0, show_value=False, size="12px").props("rounded")
    with box("line actions"):
        ui.button("Stop", on_click=work.child.stop, color="negative")
        text("You may close this page. The run goes on, and is kept under My runs.", "caption")
    timer = ui.timer(REFRESH_SECONDS, refresh)


def _reopen(workspace: Workspace, ranking: RankingRun, options: Mapping[str, Any]) -> None:
    draft = workspace.new_draft(ranking.title)
    ranking.copy_to(draft)
    draft.choose(options)
    ui.navigate.to(f"/rank/{draft.key}")


def _ending(workspace: Workspace, ranking: RankingRun) -> None:
    text(ENDINGS[ranking.state], "lead")
    if ranking.state == "failed":
        work = workspace.work.get(ranking.key)
        error = work.error if work and work.error else ModelError("\n".join(ranking.notes))
        Questions(partial(_reopen, workspace, ranking)).error(error, ranking.folder)
    with box("line actions"):
        ui.button("Run it again", on_click=lambda: start(workspace, ranking))
        quiet_button("Change the choices", lambda: _reopen(workspace, ranking, {}))


def _downloads(workspace: Workspace, ranking: RankingRun) -> None:
    async def folder(name: str) -> None:
        ui.download.content(await run.io_bound(ranking_tasks.zipped, ranking.folder / name), f"{name}.zip")

    async def paper() -> None:
        child = Child()
        button.props("loading")
        try:
            ui.download.content(await child.call(ranking_tasks.paper, ranking, workspace.plugins), "paper.zip")
        except (InputError, ModelError) as error:
            ui.notify(str(error), type="negative", close_button=True, timeout=0)
        finally:
            child.stop()
            button.props(remove="loading")

    with box("line actions"):
        button = ui.button("Download the paper (Word and LaTeX)", on_click=paper)
        quiet_button("Download the results", lambda: folder(ranking.results.name))
        quiet_button("Download the report", lambda: folder(ranking.report.name))
        quiet_button("Change the choices", lambda: _reopen(workspace, ranking, {}))
    for note in ranking.notes:
        text(note, "note caution lines")


def _report(ranking: RankingRun) -> None:
    first, *_ = *matching(ranking.report_files(), "pages/*/scores.html"), "index.html"
    address = f"/runs/{ranking.key}/report/{first}"
    ui.link("Open the report in a tab of its own", address, new_tab=True)
    ui.element("iframe").classes("report").props.update({"src": address, "title": "The report"})

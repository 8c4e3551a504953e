"""The pages on which one chooses: a job, a table, a member or a run."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal

from nicegui import run, ui

from frpbench.app import ranking_tasks
from frpbench.app.cards import unpacked
from frpbench.app.preparing import prepare_spare
from frpbench.app.states import PredictState, RankState, TableState
from frpbench.app.widgets import JOBS, box, drop_zone, frame, part, quiet_button, section, text
from frpbench.app.workspace import Draft, RankingRun, Workspace
from frpbench.errors import InputError, counted
from frpbench.reading.grid import MAX_FILE_MB

RECENT = 3
MODELS_NAMED = 4
OPENINGS = {
    "schedule": "Give a table with one member in each row. You get each member's strength and utilisation, and a "
    "workbook in which a checker can trace every formula.",
    "compare": "Give a table with one test in each row, with its measured strength. You get measured/predicted by each "
    "design code, as a page and for Word and LaTeX. One study is enough.",
}


def start(workspace: Workspace) -> None:
    with frame("Which model should you trust?"):
        text("frpbench scores strength models for FRP-concrete members on studies that they have never seen.", "lead")
        part("jobs")
        if rankings := list(workspace.rankings().values())[:RECENT]:
            with section("Your latest runs"):
                for ranking in rankings:
                    _run_entry(workspace, ranking)


def choose_tests(workspace: Workspace) -> None:
    def open_dataset(name: str) -> None:
        ui.navigate.to(workspace.new_draft(RankState(table=TableState(name))).address)

    with frame(JOBS["/rank"], "/rank"):
        text("Give a table with one test in each row. It is read as it is, and you are asked where it is unclear.")
        _first_drop(workspace, RankState())
        with section("Or pick an official dataset"), box("datasets"):
            cards = [dataset.card for dataset in workspace.catalogue.datasets.values() if dataset.card.official]
            for card in sorted(cards, key=lambda card: not card.default):
                quiet_button(card.title or card.name, partial(open_dataset, card.name)).props("align=left")


def choose_table(workspace: Workspace, job: Literal["schedule", "compare"]) -> None:
    prepare_spare(workspace)
    with frame(JOBS[f"/{job}"], f"/{job}"):
        text(OPENINGS[job])
        _first_drop(workspace, PredictState(job))


def _first_drop(workspace: Workspace, state: RankState | PredictState) -> None:
    def open_file(name: str, content: bytes) -> None:
        dropped = unpacked(name, content)
        if dropped.content is None:
            raise InputError(f"{name} holds no table. Drop the table first, and then this card on the table's page.")
        answered = replace(state, table=dropped.answers or state.table)
        ui.navigate.to(workspace.new_draft(answered, dropped.name, dropped.content).address)

    drop_zone("Drop a spreadsheet here, or click to choose one", open_file)
    text(f"Excel, CSV or Parquet, or a dataset card that you saved, up to {MAX_FILE_MB} MB.", "caption")


def choose_member(workspace: Workspace) -> None:
    prepare_spare(workspace)
    with frame(JOBS["/check"], "/check"):
        text("Choose your member.", "lead")
        part("members", workspace.catalogue.problems.values())


async def runs(workspace: Workspace) -> None:
    for ranking in workspace.rankings().values():
        if ranking.status == "finished" and not ranking.outcome:
            with suppress(InputError):  # its plugin may be gone, or the run itself by now
                outcome = await run.io_bound(ranking_tasks.stored_outcome, ranking, workspace.catalogue)
                replace(ranking.reloaded(), outcome=outcome).saved()
    with frame(JOBS["/runs"], "/runs"):
        rankings = workspace.rankings().values()
        text(f"They are kept in {workspace.home}." if rankings else "There is no run yet.", "caption")
        for ranking in rankings:
            with _run_entry(workspace, ranking):
                if workspace.status(ranking) != "running":
                    _delete_button(workspace, ranking)
        if drafts := [draft for draft in workspace.drafts().values() if draft.state.uploads]:
            with section("Files that you dropped"):
                for draft in drafts:
                    files = [upload.name for upload in draft.state.uploads if upload.name != draft.title]
                    facts = [JOBS[f"/{draft.state.job}"], _problem_title(workspace, draft), *files]
                    with _entry(draft, draft.started, facts):
                        _delete_button(workspace, draft)


def _run_entry(workspace: Workspace, ranking: RankingRun) -> ui.element:
    state, outcome = ranking.state, ranking.outcome
    models = [*([state.predictions.name] if state.predictions else []), *(state.models or ())]
    facts = [
        f"{outcome.problem}, {counted(outcome.tests, 'test')}" if outcome else _problem_title(workspace, ranking),
        f"Only where {state.table.reading.where}" if state.table.conditions else "",
        ", ".join(models) if len(models) <= MODELS_NAMED else counted(len(models), "model"),
        f"Protocol: {state.protocol}" if state.protocol else "",
    ]
    return _entry(ranking, f"{ranking.started}, {workspace.status(ranking)}", facts, outcome.leader if outcome else "")


def _problem_title(workspace: Workspace, kept: Draft) -> str:
    table, catalogue = kept.state.table, workspace.catalogue
    dataset = catalogue.datasets.get(table.dataset)
    problem = catalogue.problems.get(dataset.card.problem if dataset else table.answers.problem or "")
    return problem.title if problem else ""


def _entry(kept: Draft, when: str, facts: Sequence[str], leader: str = "") -> ui.element:
    with box("entry") as entry, ui.element():
        with box("line"):
            ui.link(kept.title, kept.address)
            ui.label(when).classes("caption")
        text(" · ".join(filter(None, facts)), "caption")
        text(leader)
    return entry


def _delete_button(workspace: Workspace, kept: Draft) -> None:
    def delete() -> None:
        workspace.delete(kept)
        ui.navigate.reload()

    with ui.button("Delete").props("flat dense"), ui.menu():
        ui.menu_item("Yes, delete it for good", delete)

"""The pages' states and their storage, with no browser."""

import io
import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import openpyxl
import pytest

import frpbench
from frpbench.core.settings import SplitOptions
from frpbench.registry.discovery import discover

pytest.importorskip("nicegui", reason="needs the extra named app")

from frpbench.app import ranking_tasks
from frpbench.app.cards import archive, card_archive, unpacked
from frpbench.app.replacing import carried_over
from frpbench.app.run_plan import plan_run
from frpbench.app.states import RANK_OPTIONS, CheckState, RankState, Sizing, TableState
from frpbench.app.table_panel import TablePanel
from frpbench.app.workspace import DeletedError, Workspace

pytestmark = pytest.mark.filterwarnings("ignore::frpbench.FrpbenchWarning")

CATALOGUE = discover()
OF_DATASET = RankState(table=TableState("gfrp-cylinders"), models=("lam-teng-2003",))


def opened(home):
    return Workspace(CATALOGUE, [], lambda *_: "", home)


@pytest.fixture
def earlier(tmp_path):
    """A folder that 0.2.0 wrote, less most of its report's files."""
    return opened(shutil.copytree(Path(__file__).with_name("folder-format-1"), tmp_path / "home"))


@pytest.fixture
def draft(earlier):
    """Its answers are by letter: column G, headed x, is fco."""
    return next(own for own in earlier.drafts().values() if own.state.table.file)


def records(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def loaded(source, table):
    return frpbench.load(source, reading=table.reading)


def test_a_second_condition_or_hidden_column_joins_the_first_and_each_can_be_taken_back():
    table = TableState().answered({"condition": "fco < 60 OR t > 1", "exclude": ["H"]})
    table = table.answered({"condition": "D = 150", "exclude": ["Ef"]})
    assert table.keywords == {"where": "(fco < 60 OR t > 1) AND (D = 150)", "exclude": ("H", "Ef")}
    for given in list(table.given)[::2]:
        table = table.without(given)
    assert table.keywords == {"where": "D = 150", "exclude": ("Ef",)}


def test_a_corrected_answer_takes_the_place_of_the_earlier_one():
    table = TableState().answered({"map": {"x": "fco", "a": "-"}, "unit": {"fco": "psi"}})
    table = table.answered({"map": {"y": "fco", "b": "-"}, "unit": {"fco": "ksi"}})
    assert table.keywords == {"map": {"a": "-", "y": "fco", "b": "-"}, "unit": {"fco": "ksi"}}


@pytest.mark.parametrize(("first", "second"), [("x", "fco"), ("fco", "x")])
def test_a_unit_is_corrected_under_either_name_even_while_the_file_is_refused(draft, first, second):
    async def change(change):
        changed.append(change(draft.state).table)

    draft, changed = draft.changed(lambda state: state.answered({"unit": {first: "psi", "D": "mm"}})), []
    with pytest.raises(frpbench.InputError) as refused:
        loaded(draft.source, replace(draft.state.table, conditions=()))
    panel = TablePanel(draft, CATALOGUE, change, RANK_OPTIONS, refused.value, None)
    assert panel.questions.worded("unit", {first: "psi"}) == "Unit: x → psi"
    with pytest.raises(StopIteration):  # nothing in it waits, and playwright may hold this thread's event loop
        panel.answer({"unit": {second: "MPa"}}).send(None)
    assert changed[0].answers.unit == {"D": "mm", second: "MPa"}


def test_the_protocol_that_is_shown_is_the_one_that_is_run(cylinders, tmp_path):
    state = OF_DATASET.answered({"test_size": "0,25", "folds": "4", "seed": "0"})
    assert "test_size" not in state.shown_settings
    assert state.options(SplitOptions) == {"folds": 4, "seed": 0}
    assert "grouped, 4 folds" in plan_run(tmp_path, state, cylinders, CATALOGUE).protocol
    holdout = state.answered({"protocol": "holdout"})
    assert holdout.options(SplitOptions) == {"protocol": "holdout", "seed": 0, "test_size": 0.25}


@pytest.mark.parametrize(("name", "text"), [("folds", "2.9"), ("trials", "0"), ("seed", "x")])
def test_a_bad_setting_is_refused_at_its_field_before_the_run(cylinders, tmp_path, name, text):
    assert plan_run(tmp_path, OF_DATASET.answered({name: text}), cylinders, CATALOGUE).error.option == name


def test_predictions_are_checked_before_the_run(cylinders, tmp_path):
    def plan(content, **options):
        state = replace(OF_DATASET, predictions=draft.keep("mine.csv", content)).answered(options)
        return plan_run(draft.folder, state, cylinders, CATALOGUE)

    draft = opened(tmp_path).new_draft(OF_DATASET)
    assert plan(b"Dear Sir").error
    folds = frpbench.export(cylinders, seed=0)
    content = folds.with_columns(prediction=1.1 * folds["fcc"]).write_csv().encode()
    assert "not those being scored" in plan(content, seed="7").error.message
    assert "5 folds x 1 repeat, seed 0" in plan(content, seed="0").protocol


def test_a_draft_of_format_1_opens_with_all_its_answers(earlier, draft):
    assert json.loads((earlier.home / "format.json").read_text()) == {"format": 2}
    stored = json.loads((draft.folder / "record.json").read_text())
    assert (draft.title, draft.started) == (stored["title"], stored["started"])
    assert json.loads(json.dumps(draft.state.keywords)) == stored["options"]
    plan = plan_run(draft.folder, draft.state, loaded(draft.source, draft.state.table), CATALOGUE)
    assert not plan.error and plan.state.predictions.name == "matlab.csv"
    assert draft.changed(lambda state: state) == draft
    assert "options" not in json.loads((draft.folder / "record.json").read_text())


def test_runs_of_format_1_open_with_their_results(earlier):
    failed, finished = earlier.rankings().values()
    assert (failed.status, list(failed.notes)) == ("failed", ["must be at least 1."])
    assert (failed.state.protocol, failed.state.settings) == ("holdout", {"test_size": "0.25", "trials": "0"})
    assert finished.status == "finished" and "index.html" in finished.report_files()
    assert ranking_tasks.stored_outcome(finished, CATALOGUE).tests == 22
    assert Path(earlier.reopened(finished).source).read_bytes() == Path(finished.source).read_bytes()

    book = openpyxl.load_workbook(io.BytesIO(ranking_tasks.workbook(finished, CATALOGUE)))
    assert book.sheetnames == ["Ranking", "Predictions", "Tests", "Notes"]
    ranking, predictions = map(records, book.worksheets[:2])
    errors = [abs(row["by lam-teng-2003 (MPa)"] / row["measured (MPa)"] - 1) for row in predictions]
    (mape,) = (row["MAPE (%)"] for row in ranking if row["Model"] == "lam-teng-2003")
    assert mape == pytest.approx(100 * sum(errors) / 22)


def test_a_folder_of_format_2_opens_with_its_drafts_and_its_run(tmp_path):
    """0.3.0 wrote it, with more files in its report. Never write it again."""
    workspace = opened(shutil.copytree(Path(__file__).with_name("folder-format-2"), tmp_path / "home"))
    schedule, draft = workspace.drafts().values()
    assert (schedule.state.job, schedule.state.table.demand) == ("schedule", "V_Ed (kN)")
    assert Path(schedule.source).is_file()
    assert draft.state.table.keywords == {
        "problem": "confined-circular",
        "map": {"x": "fco", "F": "-"},
        "where": "fco < 47",
    }
    assert draft.state.options(SplitOptions) == {"folds": 3, "repeats": 1}
    assert not plan_run(draft.folder, draft.state, loaded(draft.source, draft.state.table), CATALOGUE).error

    (run,) = workspace.rankings().values()
    assert (run.status, run.state, run.outcome.tests, len(run.notes)) == ("finished", draft.state, 22, 2)
    scores = frpbench.load_results(run.results).scores()
    assert sorted(scores["model"]) == ["lam-teng-2003", "matlab", "mean"]
    assert f"a MAPE of {scores['mape'][0]:.1f}%" in run.outcome.leader


def test_the_folder_of_a_later_release_is_refused_and_left_alone(tmp_path):
    (tmp_path / "format.json").write_text('{"format": 3}')
    with pytest.raises(frpbench.InputError, match="has format 3"):
        opened(tmp_path)
    assert (tmp_path / "format.json").read_text() == '{"format": 3}'


def test_answers_follow_their_headers_or_are_asked_again(draft, tmp_path):
    def dropped_again(table, old, lines):
        new = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        new.write_text("\n".join(lines))
        return new, carried_over(table, old, new, CATALOGUE)

    old, table = Path(draft.source), draft.state.table
    header, *rows = old.read_text().splitlines()
    assert dropped_again(table, old, [header, *rows[1:]])[1] == table
    moved, followed = dropped_again(table, old, [f"No.,{header}", *(f"{n},{row}" for n, row in enumerate(rows))])
    assert followed.answers.map == {"x": "fco", "notes": "-"}
    assert loaded(moved, followed).frame.equals(loaded(old, table).frame)
    assert "H" not in loaded(moved, followed).learner_inputs
    assert dropped_again(table, old, [header.replace(",x,", ",y,"), *rows])[1].answers.map == {"notes": "-"}
    blank, _ = dropped_again(table, old, [header.replace(",x,", ",,"), *rows])
    assert dropped_again(table, blank, moved.read_text().splitlines())[1].answers.map == {"notes": "-"}


def test_the_demand_follows_its_header_or_is_asked_again(tmp_path):
    def demand_after(old_header, new_header):
        old, new = tmp_path / "old.csv", tmp_path / "new.csv"
        old.write_text(f"D,t,fco,{old_header}\n150,1,30,45,50")
        new.write_text(f"No.,D,t,fco,{new_header}\n1,150,1,30,45,50")
        return carried_over(table, old, new, CATALOGUE).demand

    table = TableState().answered({"problem": "confined-circular", "demand": "E"})
    assert demand_after("dead,total", "dead,total") == "total"
    assert demand_after("dead,total", "dead,live") is None
    assert demand_after("load,load", "load,load") is None


def test_two_tabs_keep_each_others_answers_and_hear_of_a_deletion(earlier, draft):
    draft.changed(lambda state: state.answered({"condition": "t > 0.2"}))
    both = draft.changed(lambda state: state.answered({"seed": 4}))
    assert both.state.table.conditions == ("fco < 47", "t > 0.2") and both.state.settings["seed"] == "4"
    removed = draft.folder / draft.state.predictions.path
    draft.changed(lambda state: replace(state, predictions=None))
    assert not removed.exists()
    earlier.delete(draft)
    with pytest.raises(DeletedError, match="has been deleted"):
        draft.changed(lambda state: state)
    assert not draft.folder.exists()


def test_a_message_calls_a_file_by_the_users_name_for_it(tmp_path):
    draft = opened(tmp_path).new_draft(RankState(), "pic.png", b"\x89PNG\r\n\x1a\n\0\0")
    with pytest.raises(frpbench.InputError) as refused:
        frpbench.validate(draft.source)
    message = draft.as_named(refused.value.message)
    assert "pic.png" in message and "pic.txt" not in message and str(tmp_path) not in message


def test_a_saved_card_gives_back_its_file_and_answers(draft):
    table, file = TableState().answered(draft.state.table.keywords), Path(draft.source)
    saved = card_archive(file, table.reading, CATALOGUE.problem("confined-circular"))
    dropped = unpacked("dataset.zip", saved)
    assert dropped.content == file.read_bytes() and dropped.answers.keywords == table.keywords
    card = zipfile.ZipFile(io.BytesIO(saved)).read("my-my-cylinders/card.toml")
    assert unpacked("card.toml", card).answers.keywords == table.keywords
    for content in (b"PK", archive({"a.csv": b""}), archive({"card.toml": card}), archive({"card.toml": b"= ="})):
        with pytest.raises(frpbench.InputError, match=r"other\.zip"):
            unpacked("other.zip", content)


def test_a_members_whole_state_is_in_its_address():
    state = CheckState("tie", {"w": "2 in", "rho": "1.5%"}, "key", Sizing("w", "62,5", "1", "9", "2"))
    assert CheckState.from_query("tie", dict(parse_qsl(urlsplit(state.address).query))) == state

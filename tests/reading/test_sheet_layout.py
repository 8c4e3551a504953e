"""The reader returns the sheet that it saw, with its errors too, so that nobody need open the file again."""

import pickle

import pytest

import frpbench


def raised_by(load, path, **options):
    with pytest.raises(frpbench.InputError) as raised:
        load(path, **options)
    return pickle.loads(pickle.dumps(raised.value))  # as on its way from the app's child process


def test_tests_come_with_their_whole_sheet(rows, save, load):
    (sheet,) = load(save([["A title"], *rows], "xlsx"), range="A2:H30").report.sheets
    assert (sheet.name, sheet.header, len(sheet.rows)) == ("Tests", 1, 116)
    column = sheet.columns[1]
    assert (column.letter, column.header, column.address) == ("B", "D", "D")
    assert column.samples[:2] == ["102", "150"]


def test_bad_cells_come_with_their_sheet(rows, save, load):
    rows[3][3], rows[3][4] = "38*", (0.0174, "0.00%")
    error = raised_by(load, save(rows, "xlsx"))
    assert error.sheets[0].rows[3][3] == "38*"
    assert error.sheets[0].rows[3][4].unit == "%"


def test_a_question_of_sheets_shows_each(rows, save, load):
    error = raised_by(load, save(rows, "xlsx", sheets={"Old": rows, "New": rows, "Empty": []}))
    assert [(sheet.name, sheet.columns[0].header) for sheet in error.sheets] == [("Old", "study"), ("New", "study")]


def test_a_table_with_no_tests_shows_its_sheet(rows, save, load):
    assert len(raised_by(load, save(rows[:1])).sheets[0].columns) == 8


def test_a_study_that_is_handed_down_from_a_heading_is_not_written_into_the_sheet(rows, save, load):
    tests = load(save([rows[0], ["Lam 2004"], *(["", *row[1:]] for row in rows[1:13])]))
    assert set(tests.groups) == {"Lam 2004"}
    assert tests.report.sheets[0].rows[2][0] == ""


def test_an_answer_names_the_header_and_survives_moved_columns(rows, save, load, cylinders):
    rows[0][1] = "Diametre (mm)"
    choice = raised_by(load, save(rows)).choices[0]
    assert list(choice.columns) == ["B"]
    assert load(save([row[::-1] for row in rows]), **choice.options).digest == cylinders.digest


def test_a_repeated_or_blank_header_goes_by_its_letter(rows, save, load):
    rows = [[*row, *more] for row, more in zip(rows, [["Note", "Note", ""], *[["a", "b", "c"]] * 114], strict=True)]
    assert [column.address for column in load(save(rows)).report.sheets[0].columns[-3:]] == ["I", "J", "K"]


def test_bars_that_run_in_blocks_are_no_study(rows, save, load):
    layouts = ["Layout", *(f"{4 + number // 10} No. 5" for number in range(114))]
    assert not load(save([[layout, *row[1:]] for layout, row in zip(layouts, rows, strict=True)])).has_studies

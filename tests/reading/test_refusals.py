"""What is ambiguous or wrong stops the run, with its cause and the way out."""

import datetime
import random
import re

import openpyxl
import polars as pl
import pytest

import frpbench
from frpbench.data.faults import BadCell, BadCellsError
from frpbench.errors import FrpbenchWarning
from frpbench.reading import grid


def with_column(rows, header, values):
    return [[*rows[0], header], *([*row, values(n, row)] for n, row in enumerate(rows[1:]))]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_all_bad_cells_come_at_once_as_the_user_sees_them(suffix, rows, save, refusal):
    rows[0][3] = "f'co (MPa)"
    rows[2][3], rows[5][3], rows[7][1], rows[9][7], rows[114][2] = "38*", -4.0, "", "#DIV/0!", ""
    message = refusal(save([["Title"], [], *rows], suffix))
    assert "5 bad cells" in message
    assert """row 5, column D "f'co (MPa)" = 38*: is not a number""" in message
    assert """row 8, column D "f'co (MPa)" = -4: must be""" in message
    assert 'row 10, column B "D" = (blank): is required' in message
    assert 'row 12, column H "fcc" = #DIV/0!: is an Excel error' in message
    assert 'row 117, column C "t"' in message


@pytest.mark.parametrize("suffix", ["xlsx", "xls"])
def test_a_number_turned_into_a_date(suffix, rows, save, refusal):
    rows[3][2] = (datetime.datetime(2024, 5, 1), "d-mmm")
    assert 'row 4, column C "t" = 2024-05-01: is a date' in refusal(save(rows, suffix))


@pytest.mark.parametrize(("index", "name", "times", "unit"), [(5, "Ef", 1000, "MPa"), (4, "eps_h", 100, "%")])
def test_a_unit_is_never_guessed(index, name, times, unit, rows, save, choices, load, cylinders):
    for row in rows[1:]:
        row[index] *= times
    assert {"unit": {name: unit}} in choices(save(rows))
    assert load(save(rows), unit={name: unit}).digest == cylinders.digest


@pytest.mark.parametrize(
    ("header", "cause"), [("t (MPa)", "does not convert to mm"), ("t (guessed)", "no unit that frpbench knows")]
)
def test_a_bracket_that_is_no_length(header, cause, rows, save, refusal):
    rows[0][2] = header
    assert cause in refusal(save(rows))


@pytest.mark.parametrize("at", [50, 115])
@pytest.mark.parametrize("cells", [["150x", "1x", "30x", "", "20x", "", "50x"], ["-"] * 7, [150.0]])
def test_a_spoilt_test_is_not_taken_for_a_note(cells, at, rows, save, refusal):
    rows.insert(at, ["ref-9", *cells])
    assert f'row {at + 1}, column H "fcc"' in refusal(save(rows))


def test_a_second_table_in_another_order_is_not_read_on(rows, save, refusal):
    second = [[*row[:3], row[7], *row[4:7], row[3]] for row in rows]
    assert "If the tests end above row 117" in refusal(save([*rows, [], *second]))


def test_a_mark_that_could_be_either(save, refusal, load):
    table = [["D", "t", "fco", "Ef", "ffu", "fcc"], *[[150, "1.250", 30, 230, 3000, 60]] * 3]
    assert "could be 1.25 or 1250" in refusal(save(table, delimiter=";"))
    assert load(save(table, delimiter=";"), decimal=".").columns["t"][0] == 1.25


def test_an_unquoted_delimiter_shifts_no_cell(rows, save, refusal):
    path = save(rows)
    path.write_text(path.read_text().replace("39.4", "39,4", 1))
    assert "more in row 3" in refusal(path)


def test_an_unclosed_quote_swallows_no_row(rows, save, refusal):
    path = save(rows)
    path.write_text(path.read_text().replace("ref-29", '"ref-29', 1).replace("ref-30", 'ref-30"', 1))
    assert "row 2 opens a quote" in refusal(path)


def test_a_formula_without_a_result_is_no_blank(rows, save, refusal):
    book = openpyxl.load_workbook(path := save(rows, "xlsx"))
    book.active["E3"] = "=E2*2"
    book.save(path)
    assert 'row 3, column E "eps_h" = =...: is a formula' in refusal(path)


def test_several_sheets(rows, save, choices, load):
    path = save(None, "xlsx", sheets={"About": [["Tests of", 2020.0, 2021.0]], "Old": rows[:30], "New": rows})
    assert choices(path) == [{"sheet": "Old"}, {"sheet": "New"}]
    assert len(load(path, sheet="old")) == 29
    book = openpyxl.load_workbook(path)
    book["Old"].sheet_state = "hidden"
    book.save(path)
    tests = load(path)
    assert len(tests) == 114
    assert 'Other sheets, not read: "About", "Old" (hidden).' in tests.notes


def test_range_keeps_the_sheets_row_numbers(rows, save, load):
    tests = load(save([[], *(["", *row] for row in rows)], "xlsx"), range="B2:I12")
    assert list(tests.row_numbers) == list(range(3, 13))


def test_two_columns_for_one_quantity(rows, save, choices, load, cylinders):
    path = save(with_column(rows, "f'cc", lambda n, row: row[7] + 1))
    assert choices(path) == [{"map": {"fcc": "fcc"}}, {"map": {"f'cc": "fcc"}}]
    assert load(path, map={"fcc": "fcc"}).digest == cylinders.digest


@pytest.mark.parametrize(("thickness", "count"), [("tf", "n"), ("t", "plies"), ("Thickness (mm)", "Layers")])
def test_a_thickness_beside_a_ply_count(thickness, count, rows, save, choices, load):
    rows = with_column(rows, count, lambda n, row: 1 + n % 3)
    rows[0][2] = thickness
    assert choices(save(rows)) == [{"map": {thickness: "t"}}, {"map": {thickness: "t_ply"}}]
    assert load(save(rows), map={"C": "t_ply"}).columns["t"][:3].tolist() == [1.42, 2.84, 4.26]


def test_depth_and_height_differ_by_case(refusal, load):
    known = {"b": [150], "r": [25], "t": [0.5], "fco": [30], "Ef": [230], "ffu": [3500], "fcc": [45]}
    both = load(pl.DataFrame({"H": [600], "h": [200], **known}), problem="confined-rectangular")
    assert (both.columns["h"][0], both.columns["H"][0]) == (200, 600)
    assert load(pl.DataFrame({"h": [100], **known}), problem="confined-rectangular").frame["b", "h"].row(0) == (
        100,
        150,
    )
    assert "--map H=h" in refusal(pl.DataFrame({"H": [200], **known}), problem="confined-rectangular")


def test_a_broken_assumption_suggests_a_where_that_works(rows, save, refusal, load):
    rows[1][7] = "not tested"
    path = save(with_column(rows, "e (mm)", lambda n, row: 25 if n < 4 else "-" if n < 8 else 0))
    message = refusal(path)
    assert "rows 2, 3, 4, 5" in message
    tests = load(path, where=re.search('--where "(.*)"', message)[1])
    assert tests.ids.tolist() == list(range(5, 115))


def test_where_reads_the_problems_names_and_extra_columns(rows, save, load):
    rows[0][5] = "Efrp"
    path = save(with_column(rows, "Test year", lambda n, row: 1900 + n))
    tests = load(path, where='Ef < 21 AND "Test year" < 1902 AND Ks > 1')
    assert tests.ids.tolist() == [1, 2]
    assert "Test year" not in tests.frame.columns


def test_where_hides_no_bad_cell_that_it_reads(rows, save, refusal):
    rows[2][3] = "about 40"
    assert "about 40" in refusal(save(rows), where="fco < 60")


def test_a_bad_cell_in_an_extra_column_matters_only_to_a_where_that_reads_it(rows, save, refusal, load):
    path = save(with_column(rows, "Year", lambda n, row: 2004 if n else "2004a"))
    assert 'row 2, column I "Year" = 2004a' in refusal(path, where="Year > 2000")
    assert len(load(path, where="D > 0")) == 114


def test_a_gap_among_named_studies_is_not_filled(rows, save, refusal, load):
    rows[4][0] = ""
    assert 'row 5, column A "study" = (blank): names no study' in refusal(save(rows))
    assert load(save(rows), missing={"study": "other"}).groups[3] == "other"


def test_one_study_under_two_spellings_is_one(rows, save, load, cylinders):
    rows[2][0] = " REF-29"
    assert load(save(rows)).digest == cylinders.digest


def test_inputs_and_exclude_change_what_learners_see(rows, save, load, refusal):
    path = save(with_column(rows, "Age (days)", lambda n, row: 28 + n % 7))
    assert "Age (days)" not in load(path).learner_inputs
    assert load(path, inputs=["Age", "fco", "D"]).learner_inputs == ["D", "fco", "Age (days)"]
    assert "eps_h" not in load(path, exclude=["eps_h"]).learner_inputs
    assert "no measured input" in refusal(path, inputs=["D", "fcc"])


def test_a_text_column_can_name_the_split(rows, save, load):
    tests = load(save(with_column(rows, "Set", lambda n, row: "test" if n < 30 else "train")))
    parts = frpbench.export(tests, protocol=frpbench.Protocol("holdout", split="Set"))["part"]
    assert parts.to_list() == ["testing"] * 30 + ["training"] * 84


def test_the_likely_problem_is_named(rows, save, choices):
    assert choices(save(rows), problem=None) == [{"problem": "confined-circular"}, {"target": ...}]


def test_no_problem_is_named_whose_columns_the_table_mostly_lacks(rows, save, choices):
    rows[0][1:] = "ABCJKNO"
    assert choices(save(rows), problem=None) == [{"problem": ...}, {"target": ...}]


def test_bad_cells_are_data(rows, save, load):
    rows[2][3], rows[5][1] = "38*", ""
    with pytest.raises(BadCellsError) as raised:
        load(save([["Title"], *rows]))
    assert raised.value.cells == (
        BadCell(4, "D", "fco", "38*", "is not a number"),
        BadCell(7, "B", "D", None, "is required"),
    )


def test_the_report_holds_each_column_as_data(rows, save, load):
    rows[0][1] = "Diameter (cm)"
    tests = load(save(with_column(rows, "Age", lambda n, row: 28)), where="D < 2000")
    diameter = tests.report.columns[1]
    assert (diameter.letter, diameter.header, diameter.use, diameter.unit) == ("B", "Diameter (cm)", "D", "cm")
    assert (diameter.conversion, tests.report.unused) == (("cm to mm",), ("Age",))


@pytest.mark.parametrize("function", [frpbench.load, frpbench.validate])
def test_python_users_are_warned_of_guesses_and_told_the_rest(function, rows, save, no_garbage):
    heard = []
    with pytest.warns(FrpbenchWarning) as caught:
        function(save([row[1:] for row in rows]), problem="confined-circular", note=heard.append)
    warned = [str(warning.message) for warning in caught]
    assert [" ".join(text.split()[:3]) for text in warned] == [
        "Units are assumed",
        "ffu is estimated",
        "No study column",
    ]
    assert set(warned) < set(heard)
    with pytest.raises(frpbench.InputError, match="Did you mean where"):
        function("gfrp-cylinders", wher="D > 0")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: [], "is empty"),
        (lambda rows: rows[:1], "no tests below it"),
        (lambda rows: rows[1:], "has no header"),
        (lambda rows: rows[:6], "at least 10"),
        (lambda rows: [rows[0], *(["one", *row[1:]] for row in rows[1:])], "has 1 study"),
        (lambda rows: [rows[0], *([*row[:-1], 250.0] for row in rows[1:])], "same in every row"),
    ],
)
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_tables_that_cannot_be_scored(change, cause, suffix, rows, save):
    with pytest.raises(frpbench.InputError, match=cause):
        frpbench.export(save(change(rows), suffix), problem="confined-circular")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "xls"])
def test_a_damaged_file_is_read_or_refused_but_never_crashes(suffix, rows, save, load):
    path, chance, refused = save(rows[:12], suffix), random.Random(0), 0
    whole = path.read_bytes()
    for _ in range(15):
        at = chance.randrange(len(whole))
        path.write_bytes(whole[:at] + chance.randbytes(6) + whole[at + chance.choice([6, 10**6]) :])
        try:
            load(path)
        except frpbench.InputError:
            refused += 1
    assert refused


def test_limits(tmp_path, save, refusal):
    assert "100,000 rows" in refusal(pl.DataFrame({"D": range(grid.MAX_ROWS + 1)}))
    assert "500 columns" in refusal(save([list(range(grid.MAX_COLUMNS + 1))] * 2))
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "D", 1
    book.save(tmp_path / "corners.xlsx")
    assert "the most that frpbench reads" in refusal(tmp_path / "corners.xlsx")


def test_a_number_of_the_problem_cannot_be_called_a_label(rows, save, refusal):
    assert 'column B "D" is D, which confined-circular takes as a number' in refusal(save(rows), categorical="D")


def test_all_questions_about_headers_come_at_once(rows, save, choices):
    rows[0][1] = "Diametre (mm)"
    offered = choices(save(with_column(rows, "f'cc", lambda n, row: row[7] + 1)))
    assert offered[:3] == [{"map": {"fcc": "fcc"}}, {"map": {"f'cc": "fcc"}}, {"map": {"Diametre (mm)": "D"}}]


def test_a_column_that_needs_only_its_decimal_mark_is_not_offered_to_be_ignored(rows, save, choices):
    rows = [[*row[:4], *row[5:]] for row in rows]
    assert choices(save(with_column(rows, "ffu", lambda n, row: "1,042"), "xlsx")) == [
        {"decimal": "."},
        {"decimal": ","},
    ]

"""`skip_bad_rows` leaves out the tests with bad cells, names them, and changes no other test."""

import random

import polars as pl
import pytest

import frpbench
from frpbench.data.read_report import SkippedCell
from frpbench.errors import FrpbenchWarning

SKIP = {"skip_bad_rows": True}


@pytest.fixture
def spoilt(rows):
    rows[3][7], rows[5][3], rows[5][1], rows[6][0] = "-", "38*", "", ""
    return rows


def test_it_is_offered_and_never_the_default(spoilt, save, refusal):
    assert "To leave out 3 of 114 tests: --skip-bad-rows" in refusal(save(spoilt))


def test_what_was_left_out_is_data_and_a_warning(spoilt, save, load):
    with pytest.warns(FrpbenchWarning) as caught:
        tests = load(save([["Title"], *spoilt]), **SKIP)
    assert [(cell.row, cell.specimen, cell.column) for cell in tests.report.skipped] == [
        (5, 3, "fcc"),
        (7, 5, "D"),
        (7, 5, "fco"),
        (8, 6, "study"),
    ]
    assert tests.report.skipped[2] == SkippedCell(7, 5, "fco", "is not a number")
    warned = "\n".join(str(warning.message) for warning in caught)
    assert "Left out, for bad cells: 3 of 114 tests." in warned
    assert 'row 7, column D "fco" = 38*: is not a number' in warned


@pytest.mark.parametrize("seed", range(3))
def test_the_other_tests_keep_their_numbers_and_values(seed, rows, save, load, cylinders):
    chance = random.Random(seed)
    numbers = chance.sample(range(1, 115), 21)
    for number in numbers:
        rows[number][chance.choice([1, 3, 7])] = chance.choice(["", "#REF!", -1.0, "<5"])
    tests = load(save(rows), where="specimen > 9", **SKIP)
    expected = cylinders.frame.filter(~pl.col("specimen").is_in(numbers), pl.col("specimen") > 9)
    assert tests.frame.equals(expected)
    assert list(tests.row_numbers) == (expected["specimen"] + 1).to_list()
    assert {cell.specimen for cell in tests.report.skipped} == {number for number in numbers if number > 9}


def test_a_clean_file_loses_nothing(rows, save, load, cylinders):
    tests = load(save(rows), **SKIP)
    assert (tests.digest, tests.report.skipped) == (cylinders.digest, ())


def test_a_column_in_another_unit_is_not_skipped_down_to_its_few_possible_cells(rows, save, choices, refusal, load):
    for row in rows[1:]:
        row[4] *= 100
    rows[1][4] = 0.04  # per cent, and possible as a fraction too
    path = save(rows)
    assert SKIP not in choices(path)
    assert "until the unit is known" in refusal(path, **SKIP)
    assert load(path, unit={"eps_h": "fraction"}, **SKIP).frame[0, "eps_h"] == 0.04


def test_it_is_refused_where_no_test_would_be_left(rows, save, choices, refusal):
    for row in rows[1:]:
        row[3] = -row[3]
    assert SKIP not in choices(save(rows))
    assert "none would be left" in refusal(save(rows), **SKIP)


def test_a_test_that_breaks_a_rule_of_the_problem_can_be_left_out(choices, load):
    bars = pl.DataFrame({"Ef": [50, 200, 45], "ffu": [1000, 500, 900]}).with_columns(db=12, lb=60, c=40, fc=35, tau=12)
    assert SKIP in choices(bars, problem="bar-bond")
    assert load(bars, problem="bar-bond", **SKIP).ids.tolist() == [1, 3]


def test_a_card_and_the_command_line_take_it(spoilt, save, command, tmp_path):
    path = save(spoilt)
    card = 'format = 2\nname = "mine"\nproblem = "confined-circular"\nfile = "tests.csv"\n[read]\nskip_bad_rows = true'
    (tmp_path / "card.toml").write_text(card)
    assert len(frpbench.load(tmp_path)) == 111
    done = command("export", path, "--problem", "confined-circular", "--skip-bad-rows", "--out", tmp_path / "o.csv")
    assert (done.returncode, pl.read_csv(tmp_path / "o.csv").height) == (0, 111)


def test_a_cards_errata_fix_bad_cells_and_drop_tests_before_the_checks(spoilt, save, tmp_path):
    save(spoilt)
    (tmp_path / "card.toml").write_text('format = 3\nname = "mine"\nproblem = "confined-circular"\nfile = "tests.csv"')
    errata = [
        "specimen,column,value,reason",
        "3,(row),drop,Lost",
        "5,fco,38,Paper",
        "5,D,150,Paper",
        "6,study,Own,Paper",
    ]
    (tmp_path / "errata.csv").write_text("\n".join(errata))
    tests = frpbench.load(tmp_path, where="specimen < 8")
    assert tests.ids.tolist() == [1, 2, 4, 5, 6, 7]
    assert (tests.frame[3, "fco"], tests.frame[3, "D"], tests.groups[4]) == (38, 150, "Own")
    assert "Applied 4 errata from errata.csv." in tests.notes

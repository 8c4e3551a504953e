"""Properties of header, number and unit parsing."""

import math
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils import get_column_letter

from frpbench.data.specimens import tidy
from frpbench.reading.grid import Date, Measure, index_of, letter, map_cells, text_of
from frpbench.reading.headers import key, split_header
from frpbench.reading.matching import Vocabulary
from frpbench.reading.numbers import parse, readings
from frpbench.reading.units import factor
from frpbench.registry.discovery import discover

DECIMALS = st.decimals(-(10**9), 10**9, places=4)


@given(DECIMALS, st.sampled_from([(".", ","), (",", "."), (",", " "), (",", "\xa0"), (".", "'"), (".", ""), (",", "")]))
def test_a_number_survives_any_separators(value, marks):
    decimal, group = marks
    assert parse(f"{value:,f}".translate({ord("."): decimal, ord(","): group}), decimal) == float(value)


@given(st.integers(1, 999), st.integers(1, 999), st.sampled_from(".,"))
def test_three_digits_after_one_mark_are_never_guessed(whole, rest, mark):
    with pytest.raises(ValueError, match="could be"):
        parse(f"{whole}{mark}{rest:03}", None)


@given(st.text("0123456789.,-+e %", max_size=9) | st.text(max_size=9))
@pytest.mark.slow
def test_any_text_is_a_finite_number_or_missing_or_refused(text):
    try:
        value = parse(text, ".")
    except ValueError as error:
        assert str(error).startswith(("is ", "does not fit"))
    else:
        assert value is None or math.isfinite(value)


@pytest.mark.parametrize("text", ["38²", "1,23,4", "1 2", "3-4", "<5", "1e999", "inf", "1_000", "12.5.1", "½"])
def test_what_only_resembles_a_number(text):
    with pytest.raises(ValueError):
        parse(text, ".")


@given(DECIMALS)
def test_per_cent_converts_to_the_fraction_that_one_would_type(value):
    assert tidy(float(value) * factor("%", "fraction")) == float(value / Decimal(100))


@pytest.mark.parametrize(
    ("given", "wanted", "expected"),  # NIST Special Publication 811's factors
    [("in", "mm", 25.4), ("psi", "MPa", 6.894757e-3), ("Msi", "GPa", 6.894757), ("kips", "kN", 4.448222)],
)
def test_us_units(given, wanted, expected):
    assert factor(given, wanted) == pytest.approx(expected, rel=1e-6)


@given(
    st.sampled_from(["f'co", "f′co", "f’co", "f`co", "f_co", "$f'_{co}$", "f co", "fʹco"]),
    st.sampled_from(
        ["{} ({})", "{}[{}]", "{}, {}", "{}\n({})", "{} / {}", "{}_{}", "{} in {}", "{}（{}）", " {}  {} "]
    ),
    st.sampled_from([("MPa", "MPa"), ("N/mm²", "MPa"), ("N/mm^2", "MPa"), ("ksi", "ksi")]),
    st.sampled_from([str, str.upper, str.lower]),
)
def test_a_header_in_any_dress(name, pattern, unit, case):
    header = split_header(case(pattern.format(name, unit[0])))
    assert (key(header.name), header.unit) == ("fco", unit[1])


@pytest.mark.parametrize("text", ["f_cm", "a/d", "V_n", "hoop strain", "ε_h,rup"])
def test_a_subscript_is_no_unit(text):
    assert split_header(text).name == text


@given(st.text())
def test_a_headers_name_is_never_lost(text):
    assert bool(split_header(text).name) == bool(text.split())


@given(st.integers(0, 16383))
def test_column_letters_are_excels(index):
    assert (letter(index), index_of(letter(index))) == (get_column_letter(index + 1), index)


def test_every_alias_of_every_problem_is_recognised_with_its_unit():
    for problem in discover().problems.values():
        vocabulary = Vocabulary(problem)
        for column in vocabulary.columns.values():
            for spelling in (column.name, *column.aliases):
                for header in (spelling, f"{spelling} ({column.unit or '-'})"):
                    assert column.name in vocabulary.meanings(header), (problem.name, header)


def test_cells_that_are_equal_but_for_their_unit_or_kind_are_judged_apart():
    cells = [5.0, Measure(5, "mm"), Measure(5, "in"), 5.0]
    assert map_cells(text_of, cells) == ["5", "5 mm", "5 in", "5"]
    assert map_cells(type, ["2020-01-02", Date("2020-01-02")]) == [str, Date]


@given(st.from_regex(r"-?[0-9]{1,5}\.[0-9]{1,6}", fullmatch=True))
def test_a_plain_decimal_is_read_as_it_is_after_a_space(text):
    """The space takes it past the short cut for plain decimals."""
    assert readings(text) == readings(f" {text}")

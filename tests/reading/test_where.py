"""`where` does what it says, or is refused."""

import operator
from itertools import product

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import frpbench
from frpbench.reading.where import includes, select

SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "!=": operator.ne}


@pytest.fixture
def tests():
    return pl.DataFrame(
        {
            "Reference": ["Lam and Teng 2004", "Lam & Teng (2004)", "Wu 2008", "Wu 2008", "Müller 2010", "Müller 2010"],
            "D": [100, 150, 150, 150, 200, 200],
            "t": [1.0] * 6,
            "f'co (ksi)": [4.0, 5, 5.1, 6, 7, 8],
            "eps_h (%)": [1.5, 1.74, 2.0, 2.5, None, 1.0],
            "Ef": [20] * 6,
            "ffu": [500] * 6,
            "Fiber": ["glass", "GFRP", "carbon", "CFRP", "GFRP", "GFRP"],
            "fcc": [70, 71, 72, 73, 74, 75],
            "Cure": ["Wet", "wet", "Dry", None, "Dry", "Dry"],
            "Order": [6, 5, 4, 3, 2, 1],
        }
    )


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("30 <= fco <= 45", [2, 3, 4]),
        ("45 > fco > 30 AND NOT 72 <= fcc < 73", [2, 4]),
        ("fco NOT BETWEEN 30 AND 45", [1, 5, 6]),
        ("(D = 100) | (D = 200)", [1, 5, 6]),
        ("(D = 100) | (D = 200) & (fcc > 74)", [1, 6]),
        ("NOT (D = 100) & (fcc < 72)", [2]),
        ("fco < 40 && D > 100 || fcc = 75", [2, 3, 6]),
        ("log10(D) = 2 OR fcc > avg(fcc) + 2", [1, 6]),
        ("sqrt(fcc - 73) > 0.5", [5, 6]),
        ("Order < 3", [5, 6]),
        ('"eps_h (%)" < 2', [1, 2, 6]),
        ('"eps_h (%)" = 1.74', [2]),
        ("eps_h = 0.0174", [2]),
        ('"f\'co (ksi)" IN (5, 5.1)', [2, 3]),
        ("eps_h IS NULL", [5]),
        ("eps_h IS NOT NULL", [1, 2, 3, 4, 6]),
        ("study != 'wu 2008'", [1, 2, 5, 6]),
        ("Reference = 'lam, teng 2004'", [1, 2]),
        ("'MULLER 2010' = study", [5, 6]),
        ("study NOT LIKE 'lam%'", [3, 4, 5, 6]),
        ("fibre = 'Carbon'", [3, 4]),
        ("Fiber NOT IN ('glass', 'aramid')", [3, 4]),
        ("Cure = 'WET'", [1, 2]),
    ],
)
def test_a_condition_keeps_what_it_says(where, kept, tests, load):
    assert load(tests, where=where).ids.tolist() == kept


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("fco", "is no condition"),
        ("fco IN (SELECT fco FROM read_csv('other.csv'))", "holds no SELECT"),
        ("fco > (FROM read_csv('other.csv'))", "holds no SELECT|cannot be read"),
        ("D = 100 OR 150", "150 is no condition"),
        ("NOT D", "is no condition"),
        ("fco < 40 MPa", "cannot be read at 'MPa'"),
        ("fco < 40 -- AND D > 100", "no comment"),
        ("fco < 40; D > 100", "semicolon"),
        ("D & 4 = 4", "D is no condition"),
        ("specimen^2 > 4", "no power"),
        ("(30 <= fco) <= 45", "cannot be compared"),
        ("CASE WHEN 30 < fco < 45 THEN 1 ELSE 0 END = 1", "two comparisons"),
        ("fco > '40'", "cannot be compared"),
        ("study = 2008", "cannot be compared"),
        ("study > '2008'", "is text"),
        ("eps_h != NULL", "IS NULL"),
        ("D NOT IN (100, NULL)", "IS NULL"),
        ("Cure != ''", "IS NULL"),
        ("study != 'Wu 2009'", "Did you mean Wu 2008"),
        ("study NOT LIKE 'Wu'", "No test has"),
        ('fibre = "GFRP"', "single quotes"),
        ("fc0 < 40", "Did you mean fco"),
        ("study = 'Wu", "open"),
        ("nothing(D) > 1", "cannot be computed"),
        ("D > 500", "keeps no test"),
    ],
)
def test_what_sql_would_misread_is_refused(where, cause, tests, load):
    with pytest.raises(frpbench.InputError, match=cause) as raised:
        load(tests, where=where)
    assert raised.value.option == "where"


def warnings_of(tests):
    return [note for note in tests.notes if getattr(note, "warns", False)]


def test_rows_left_out_for_an_empty_cell_are_counted_and_can_be_kept(tests, load):
    read = load(tests, where="Cure != 'dry'")
    (note,) = [note for note in warnings_of(read) if note.startswith("1 of 6 tests have no Cure")]
    assert read.ids.tolist() == [1, 2]
    assert load(tests, **note.choices[0].options).ids.tolist() == [1, 2, 4]


def test_a_unit_other_than_the_files_and_an_estimate_are_cautioned(tests, load):
    notes = "\n".join(warnings_of(load(tests, where="eps_h < 2")))
    assert "eps_h is a fraction, though the file gives it in %" in notes
    assert "judges 1 test by an estimate of eps_h" in notes


def test_a_column_that_is_named_like_a_derived_quantity_stays_itself(tests, load):
    tests = tests.rename({"Order": "K (mm)"})
    assert load(tests, where='"K (mm)" < 3').ids.tolist() == [5, 6]
    assert any("write K_K" in note for note in warnings_of(load(tests, where="K > 3")))


def test_a_header_over_percentages_is_in_per_cent(tests, load):
    tests = tests.with_columns(pl.format("{}%", "eps_h (%)").alias("Hoop strain")).drop("eps_h (%)")
    assert load(tests, where='"Hoop strain" < 2').ids.tolist() == [1, 2, 6]


def test_an_official_dataset_is_judged_alike(cylinders):
    fco = cylinders.columns["fco"]
    expected = cylinders.ids[(fco >= 30) & (fco <= 50) & (cylinders.groups != "ref-29")]
    read = frpbench.load("gfrp-cylinders", where="30 <= fco <= 50 AND study != 'REF-29' AND fibre = 'glass'")
    assert read.ids.tolist() == expected.tolist()


def test_tests_that_are_loaded_already_ignore_no_option(cylinders):
    with pytest.raises(frpbench.InputError, match="loaded already"):
        frpbench.load(cylinders, where="fco < 40")
    some = frpbench.load("gfrp-cylinders", where="fco < 40")
    assert frpbench.load(some, where="fco < 40", problem="confined-circular") is some
    for loaded in ("fco < 40 OR fco > 60", "fco < 400", "NOT fco < 40"):
        with pytest.raises(frpbench.InputError, match="loaded already"):
            frpbench.run(frpbench.load("gfrp-cylinders", where=loaded), where="fco < 40", models="lam-teng-2003")


@pytest.mark.parametrize(
    ("whole", "part", "is_included"),
    [
        ("fco < 40 OR fco > 60", "fco < 40", False),
        ("fco < 400", "fco < 40", False),
        ("NOT fco < 40", "fco < 40", False),
        ("fco < 40 + D", "fco < 40", False),
        ("D > 1 | D < 1 & fco < 40", "fco < 40", False),
        ("study = 'A' AND fco < 40", "fco < 40 AND D > 1", False),
        ("(D > 1 OR t > 1) AND (fco < 40)", "fco<40", True),
        ("(D > 1 OR t > 1) AND (fco < 40)", "D > 1 OR t > 1", True),
    ],
)
def test_conditions_are_compared_by_their_terms(whole, part, is_included):
    assert includes(whole, part, ["fco", "D", "t"]) == is_included


def kept_of(condition, frame):
    """No row is kept where the condition is refused for that. Any other refusal is an error."""
    try:
        return select(condition, frame, {}, {}).met.to_list()
    except frpbench.InputError as error:
        assert "keeps no test" in error.message
        return [False] * len(frame)


@pytest.mark.parametrize("first", SIGNS)
@pytest.mark.parametrize("second", SIGNS)
def test_a_chain_means_what_it_means_in_mathematics(first, second):
    for low, high in ((3, 6), (6, 3), (4, 4)):
        expected = [SIGNS[first](low, x) and SIGNS[second](x, high) for x in range(10)]
        assert kept_of(f"{low} {first} x {second} {high}", pl.DataFrame({"x": range(10)})) == expected


TERMS = st.tuples(st.sampled_from(["{}", "({})", "NOT {}", "NOT ({})"]), st.sampled_from("abcd"))
JOINTS = {"&": "and", "&&": "and", "AND": "and", "|": "or", "||": "or", "OR": "or"}


@given(TERMS, st.lists(st.tuples(st.sampled_from(list(JOINTS)), TERMS), min_size=2, max_size=4))
def test_signs_and_words_bind_as_pythons_and_and_or_do(first, rest):
    def text(term):
        form, name = term
        return form.format(f"{name} > 0")

    frame = pl.DataFrame(list(product([0, 1], repeat=4)), schema=list("abcd"), orient="row")
    condition = text(first) + "".join(f" {joint} {text(term)}" for joint, term in rest)
    python = text(first) + "".join(f" {JOINTS[joint]} {text(term)}" for joint, term in rest)
    assert kept_of(condition, frame) == [eval(python.lower(), row) for row in frame.to_dicts()]

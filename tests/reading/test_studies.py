"""Studies are found under any header, and one study's spellings are one."""

import random

import polars as pl
import pytest

import frpbench
from frpbench.reading.labels import folded

N = pl.int_range(16)
NAMES = ["Abel", "Brun", "Cruz", "Dorn"]


def beams(**more):
    return pl.select(width=150 + 50 * (N % 3), depth=200 + 17 * (N * 7 % 16), Mu=20.0 + N * 5 % 13, **more)


def in_blocks(labels, size=4):
    return pl.Series([label for label in labels for _ in range(size)])


def test_text_in_blocks_is_the_study_and_is_cautioned(rows, save, load, cylinders):
    rows[0][0] = "Gruppe"
    tests = load(save(rows))
    assert tests.digest == cylinders.digest
    (note,) = [note for note in tests.notes if "run in blocks" in note]
    assert note.warns
    assert not load(save(rows), **note.choices[-1].options).has_studies


@pytest.mark.parametrize("labels", [in_blocks(NAMES), pl.Series([NAMES[n // 4] * (n % 4 == 0) for n in range(16)])])
def test_surnames_are_no_input(labels):
    tests = frpbench.load(beams(Forscher=labels), target="Mu")
    assert (tests.groups.tolist(), tests.learner_inputs) == (in_blocks(NAMES).to_list(), ["width", "depth"])


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("Faser", in_blocks(["carbon", "glass", "aramid", "basalt"])),
        ("Fiber type", in_blocks("NHCS")),
        ("Bar surface", in_blocks(["ribbed", "sanded", "wound", "plain"])),
        ("Failure", in_blocks(["crushing", "peeling", "splitting", "yield"])),
        ("Set", in_blocks(["train", "train", "validation", "test"])),
        ("Kind", pl.Series(NAMES * 4)),
        ("Probe", pl.format("B{}", N)),
    ],
)
def test_other_text_is_no_study(header, labels):
    assert not frpbench.load(beams(**{header: labels}), target="Mu").has_studies


def test_labels_in_a_random_order_are_seldom_taken_for_the_study():
    chance = random.Random(0)
    tables = [beams(Kind=pl.Series(chance.choices(NAMES, k=16))) for _ in range(30)]
    assert sum(frpbench.load(table, target="Mu").has_studies for table in tables) <= 1


def test_a_column_that_the_user_names_as_an_input_stays_one():
    assert not frpbench.load(beams(Mix=in_blocks(NAMES)), target="Mu", inputs="width,Mix").has_studies


def test_two_columns_in_blocks_are_asked_about(choices):
    tests = beams(Forscher=in_blocks(NAMES), Serie=in_blocks("abcdefgh", 2))
    offered = choices(tests, problem=None, target="Mu")
    read = [frpbench.load(tests, target="Mu", **options) for options in offered]
    assert [len(set(one.groups)) if one.has_studies else None for one in read] == [None, 4, 8]


def test_numbers_in_blocks_are_only_offered(rows, save, load):
    rows = [["Nr. der Arbeit", *rows[0][1:]], *([int(row[0][4:]), *row[1:]] for row in rows[1:])]
    assert load(save(rows)).notes[-1].choices[0].options == {"study": ["Nr. der Arbeit"]}


def test_numbers_in_no_order_are_not_offered_and_any_column_can_be_named(rows, save, load):
    strengths = [[640 + int(row[0][4:]) * 389 % 700, *row[1:]] for row in rows[1:]]
    note = load(save([["Ties", *rows[0][1:]], *strengths])).notes[-1]
    assert [choice.options for choice in note.choices] == [{"study": ...}]


@pytest.mark.parametrize(
    ("one", "other", "are_one"),
    [
        ("Lam and Teng 2004", "Lam & Teng (2004)", True),
        ("Berthet et al. (2005)", "Berthet 2005", True),
        ("Lam und Teng 2004", "LAM-TENG, 2004", True),
        ("Müller et al. 2010", "Muller et al 2010", True),
        ("Yılmaz 2010", "YILMAZ 2010", True),
        ("İlki 2008", "Ilki 2008", True),
        ("Kałuża and Sørensen", "Kaluza & Sorensen", True),
        ("O’Neil 2001", "O'Neil 2001", True),
        ("Lam (2004)¹", "Lam 2004", True),
        ("Lam 2004a", "Lam 2004b", False),
        ("Series 1.5", "Series 15", False),
        ("ref-1-2", "ref-12", False),
        ("Anderson 2001", "Erson 2001", False),
    ],
)
def test_spellings_of_a_study(one, other, are_one):
    assert (folded(one) == folded(other)) == are_one


def test_and_and_an_ampersand_name_one_study():
    labels = pl.Series(["Lam and Teng", "Lam & Teng"] * 2 + in_blocks(NAMES[1:]).to_list())
    assert len(set(frpbench.load(beams(Study=labels), target="Mu").groups)) == 4


@pytest.mark.parametrize("mark", ["″", "〃", "”", "＂", "''", "′′", '-"-', "-//-", "Ditto", "idem"])
def test_a_ditto_mark_is_the_study_above(mark):
    labels = pl.Series([mark if n % 4 else NAMES[n // 4] for n in range(16)])
    assert frpbench.load(beams(Study=labels), target="Mu").groups.tolist() == in_blocks(NAMES).to_list()


def test_an_unknown_sign_is_no_study_of_its_own(refusal):
    labels = pl.Series(["↑" if n % 4 else NAMES[n // 4] for n in range(16)])
    assert "↑: names no study" in refusal(beams(Study=labels), problem=None, target="Mu")

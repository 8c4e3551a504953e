"""Each way of saving the cylinders, alone and combined, must give the very same tests."""

import random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frpbench
from frpbench.reading.delimited import read_text

LITERATURE = ["Reference", "D (mm)", "t [mm]", "f′co (MPa)", "ε_h,rup", "Efrp [GPa]", "FRP type", "f'cc, MPa"]


def literature_headers(rows):
    return [LITERATURE, *rows[1:]]


def words_and_symbols(rows):
    head = ["Author(s)", "Diameter D (mm)", "Thickness, t", "fco (unconfined strength)", "Hoop strain εh", "E_frp"]
    return [[*head, "Fiber", "Confined strength (fcc) (MPa)"], *rows[1:]]


def other_units(rows):
    head = ["Ref.", "D (in)", "t (cm)", "fco (psi)", "eps_h (%)", "Ef (N/mm²)", "fibre", "fcc (ksi)"]
    ksi = 4448.2216152605 / 25.4**2
    return [
        head,
        *(
            [study, D / 25.4, t / 10, fco * 1000 / ksi, round(eps * 100, 6), Ef * 1000, fibre, fcc / ksi]
            for study, D, t, fco, eps, Ef, fibre, fcc in rows[1:]
        ),
    ]


def typed_percent(rows):
    return [rows[0], *([*row[:4], f"{row[4] * 100:.6g} %", *row[5:]] for row in rows[1:])]


def units_row(rows):
    return [rows[0], ["-", "[mm]", "(mm)", "Mpa", "-", "GPa", "", "N/mm2"], *rows[1:]]


def upper_case(rows):
    return [[header.upper() for header in rows[0]], *rows[1:]]


def study_once_a_block(rows):
    above = [None, None, *(row[0] for row in rows[1:])]
    return [["" if row[0] == above[n] else row[0], *row[1:]] for n, row in enumerate(rows)]


def names_and_remarks(rows):
    marks = ["-", "N/A", "", "n/a"]
    return [
        [*row, *(["Specimen", "Remarks", "Remarks", "ffu"] if n == 0 else ["C1", "a, b", "", marks[n % 4]])]
        for n, row in enumerate(rows)
    ]


def reversed_columns(rows):
    return [row[::-1] for row in rows]


def blank_columns(rows):
    return [["", *row[:1], "", *row[1:3], "", *row[3:]] for row in rows]


def repeated_header(rows):
    return [*rows[:50], rows[0], *rows[50:]]


def blank_rows(rows):
    return [*rows[:20], [], *rows[20:70], [], [], *rows[70:]]


def table_beside(side):
    def form(rows):
        width = max(map(len, rows))
        return [
            [*row, *[""] * (width + 1 - len(row)), *(side[n] if n < len(side) else [])] for n, row in enumerate(rows)
        ]

    return form


summary_beside = table_beside(
    [["Statistic", "D", "fco", "fcc"], ["min", 76.0, 25.0, 33.7], ["max", 406.0, 188.2, 299.0]]
)
bibliography_beside = table_beside([["Reference", "Title"], *([f"[{n}]", f"Paper {n}"] for n in range(20))])


def summary_below(rows):
    typical = next(row for row in rows if sum(isinstance(cell, float) for cell in row) > 3)
    numbers = [cell if isinstance(cell, float) else "" for cell in typical]
    free = numbers.index("")
    return [*rows, *([*numbers[:free], word, *numbers[free + 1 :]] for word in ("Mean", "St. Dev."))]


def notes_below(rows):
    return [*rows, [], ["Notes: D = diameter; t = thickness"], ["Tests in all", 114.0], ["* from coupons"]]


def titles(rows):
    return [["Table 2. Cylinders wrapped in GFRP, 1997-2015"], ["Compiled", 2024.0], [], *rows]


# Forms of one group exclude each other. Groups apply in this order.
GROUPS = [
    [literature_headers, words_and_symbols, other_units, typed_percent, units_row, upper_case],
    [study_once_a_block],
    [names_and_remarks],
    [reversed_columns],
    [blank_columns],
    [repeated_header],
    [blank_rows],
    [summary_below],
    [summary_beside, bibliography_beside],
    [notes_below],
    [titles],
]
FILES = {
    "csv": {},
    "semicolons": {"delimiter": ";", "decimal": ",", "encoding": "utf-8-sig"},
    "unicode-text": {"suffix": "txt", "delimiter": "\t", "encoding": "utf-16"},
    "xlsx": {"suffix": "xlsx"},
    "xls": {"suffix": "xls"},
}


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize("form", [form for group in GROUPS for form in group])
def test_each_form_alone(form, kind, rows, save, load, cylinders):
    assert_frame_equal(load(save(form(rows), **FILES[kind])).frame, cylinders.frame, check_exact=True)


@pytest.mark.parametrize("seed", range(40))
def test_forms_combined(seed, rows, save, load, cylinders):
    chance = random.Random(seed)
    forms = [chance.choice(group) for group in GROUPS if seed < len(FILES) or chance.random() < 0.5]
    if units_row in forms and names_and_remarks in forms:
        forms.remove(names_and_remarks)
    for form in forms:
        rows = form(rows)
    path = save(rows, **list(FILES.values())[seed % len(FILES)])
    assert_frame_equal(load(path).frame, cylinders.frame, check_exact=True)


def test_a_messy_file_gets_the_clean_scores(rows, save):
    path = save(titles(reversed_columns(study_once_a_block(other_units(rows)))), "xlsx")
    options = {"models": "lam-teng-2003,ridge", "repeats": 1, "trials": 2, "jobs": 1}
    messy, clean = (frpbench.run(source, problem="confined-circular", **options) for source in (path, "gfrp-cylinders"))
    assert messy.scores().drop("dataset", "seconds").equals(clean.scores().drop("dataset", "seconds"))


@pytest.mark.parametrize("suffix", ["xlsx", "xls"])
@pytest.mark.parametrize("header", ["eps_h", "eps_h (%)"])
def test_a_cell_formatted_as_per_cent_is_scaled_once(suffix, header, rows, save, load, cylinders):
    rows[0][4] = header
    for row in rows[1:]:
        row[4] = (row[4], "0.00%")
    assert load(save(rows, suffix)).digest == cylinders.digest


def test_a_per_cent_sign_that_is_only_a_suffix_scales_nothing(rows, save, load, cylinders):
    rows[0][4] = "eps_h (%)"
    for row in rows[1:]:
        row[4] = (row[4] * 100, '0.00"%"')
    assert load(save(rows, "xlsx")).digest == cylinders.digest


@pytest.mark.parametrize(("decimal", "group"), [(".", ","), (",", "."), (",", "\u202f"), (".", "'")])
def test_thousands_separators(decimal, group, rows, save, load, cylinders):
    rows[0][5] = "Ef (MPa)"
    for row in rows[1:]:
        row[5] = f"{row[5] * 1000:,.0f}".replace(",", group)
    assert load(save(rows, delimiter=";", decimal=decimal)).digest == cylinders.digest


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Muñoz – Çelik", "cp1252"), ("张三等", "utf-8"), ("Thériault", "cp1252"), ("Müller", "cp1252")],
)
def test_excels_encodings(name, encoding, rows, save, load):
    for row in rows[1:4]:
        row[0] = name
    assert load(save(rows, encoding=encoding)).groups[0] == name


def test_accents_from_a_mac_are_the_same_letters(rows, save, load):
    rows[1][0], rows[2][0] = "The\u0301riault", "Thériault"
    assert load(save(rows)).groups[:2].tolist() == ["Thériault"] * 2


def test_another_encoding_can_be_named(rows, save, load):
    rows[0][4] = "εh,rup"
    assert "eps_h" in load(save(rows, encoding="cp1253"), encoding="cp1253").given


def test_merged_cells_and_a_header_of_two_rows(rows, save, load, cylinders):
    import openpyxl

    path = save([["study", "Geometry", "", "Materials", "", "", "", "fcc"], ["", *rows[0][1:-1]], *rows[1:]], "xlsx")
    book = openpyxl.load_workbook(path)
    for cells in ("A1:A2", "B1:C1", "D1:G1", "H1:H2", "A3:A5", "B3:B5"):
        book.active.merge_cells(cells)
    book.save(path)
    assert load(path).digest == cylinders.digest


def test_a_study_on_a_row_of_its_own(rows, save, load, cylinders):
    headed = [rows[0]]
    for row in study_once_a_block(rows)[1:]:
        headed += [[row[0]]] * bool(row[0]) + [["", *row[1:]]]
    assert load(save(headed)).digest == cylinders.digest


def test_an_unlabelled_row_of_means_is_no_test(rows, save, load, cylinders):
    means = [sum(row[c] for row in rows[1:]) / 114 if c not in (0, 6) else "" for c in range(8)]
    tests = load(save([*study_once_a_block(rows), means]))
    assert tests.digest == cylinders.digest
    assert any("mean or sum" in note and "row 116" in note for note in tests.notes)


def test_parquet_and_frames(rows, tmp_path, load, cylinders):
    import pandas

    frame = pl.DataFrame(rows[1:], schema=rows[0], orient="row")
    frame.cast({"eps_h": pl.Float32}).write_parquet(tmp_path / "tests.parquet")
    indexed = pandas.DataFrame(rows[1:], columns=rows[0]).set_index("study")
    for source in (frame, tmp_path / "tests.parquet", indexed):
        assert_frame_equal(load(source).frame, cylinders.frame, check_exact=True)


def test_a_ratio_stands_in_for_the_target(rows, save, load, cylinders):
    table = [[*rows[0][:-1], "Ks"], *([*row[:-1], row[-1] / row[3]] for row in rows[1:])]
    assert load(save(table)).target.tolist() == cylinders.target.tolist()


def test_an_export_reads_back(save, load):
    tests = frpbench.load("gfrp-cylinders", where="fco < 60")
    table = frpbench.export(tests)
    assert load(save([table.columns, *table.rows()])).digest == tests.digest


def test_an_export_without_studies_gains_none(rows, save, load):
    tests = load(save([row[1:] for row in rows]))
    again = load(frpbench.export(tests))
    assert (again.digest, again.has_studies) == (tests.digest, False)


@pytest.mark.parametrize("name", ["frp-rc-columns", "frp-rc-beam-shear", "frp-sheet-bond"])
def test_the_export_of_each_problem_reads_back(name, dataset, load):
    tests = dataset(name)
    table = frpbench.export(tests)
    assert frpbench.export(load(table, problem=tests.problem.name)).equals(table)


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
@pytest.mark.parametrize(
    "table",
    [
        [["t, mm", "fcc, MPa"], ["1,5", "250,5"], ["2,5", "310,5"]],
        [["Source", "t", "fcc"], ["Wu, Y., 2009, 12, 3", "1", "50"], ["Wu, Y., 2009, 12, 4", "2", "60"]],
        [["Source", "t", "fcc"], ["Lam; Teng; Wu", "1.5", "50"], ["A|B|C", "2.5", "60"]],
        [["Table 1, tests; by us", "", ""], ["D", "t", "fcc"], ["150", "1,5", "50"], ["150", "2,5", "60"]],
        [["fibre", "shape"], ["glass, woven", "circular"]],
    ],
    ids=["decimal commas", "citations", "other delimiters", "a title", "no numbers"],
)
def test_the_delimiter_is_found_among_others_within_cells(table, delimiter, save):
    assert read_text(save(table, delimiter=delimiter).read_bytes(), None).delimiter == delimiter


def test_a_line_that_names_the_delimiter_for_excel_is_no_row(rows, save, load):
    path = save(rows, delimiter="|")
    clean = load(path)
    path.write_bytes(b"sep=|\r\n" + path.read_bytes())
    declared = load(path)
    assert declared.frame.equals(clean.frame)
    assert list(declared.row_numbers) == list(range(2, 116))

"""Every filled row is a test or is named as not read, and no cell changes meaning unseen."""

import random
import re

import openpyxl
import pandera.config
import polars as pl
import pytest
import xlsxwriter
import xlwt

import frpbench
from frpbench.core.reading import Reading
from frpbench.reading import grid
from frpbench.reading.layout import read_table

KSI = 6.894757  # MPa, from NIST Special Publication 811
SHEET = "xl/worksheets/sheet1.xml"


def warnings_of(tests):
    return [note.text for note in tests.notes if getattr(note, "warns", False)]


def rows_named(tests):
    named = []
    for text in warnings_of(tests):
        if found := re.fullmatch(r"Not read, .*: rows? ([-\d, ]+)\.", text):
            for span in found[1].split(", "):
                first, _, last = span.partition("-")
                named += range(int(first), int(last or first) + 1)
    return named


@pytest.mark.parametrize("seed", range(12))
def test_rows_in_are_rows_out(seed, rows, save, load, cylinders):
    chance = random.Random(seed)
    header, *body = rows
    for _ in range(30):
        stray = chance.choice([[], list(header), ["", "", "", "", "", "", "Carbon"], [*[""] * 9, "see photo"]])
        body.insert(chance.randrange(1, len(body)), stray)
    sheet = [["Table 2"], [], header, *body, [], ["* from coupons"]]
    tests = load(save(sheet, ["csv", "xlsx", "xls"][seed % 3]))
    filled = [number for number, row in enumerate(sheet, 1) if row]
    assert sorted([3, *tests.row_numbers, *rows_named(tests)]) == filled
    assert tests.digest == cylinders.digest


def test_rows_outside_a_range_are_named(rows, save, load):
    assert rows_named(load(save(rows), range="A1:H100")) == list(range(101, 116))


def test_tests_above_the_header_are_not_lost(rows, save, choices):
    assert choices(save([*rows[1:20], rows[0], *rows[20:]])) == [{"range": ...}]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("columns", [[0], [1], [0, 1], [0, 1, 2, 6], [7]])
@pytest.mark.parametrize("most", [1, 2, 114])
def test_a_lone_quote_is_a_ditto_mark(most, columns, delimiter, rows, tmp_path, load, cylinders):
    rows = [[*row[:6], row[7], row[6]] for row in rows]
    lines = [list(map(str, row)) for row in rows]
    for column in columns:
        for row in [row for row in range(2, 115) if rows[row][column] == rows[row - 1][column]][:most]:
            lines[row][column] = '"'
    (path := tmp_path / "tests.csv").write_text("\n".join(delimiter.join(line) for line in lines))
    assert load(path).digest == cylinders.digest


@pytest.mark.parametrize(
    "remark", [",", ", torn", "torn,", "\ntorn", "torn\n", 'a 6" cube', "Lam, L., 2004,\nJ. Comp., 8"]
)
def test_a_quoted_cell_is_no_ditto_mark(remark, rows, save, load, cylinders):
    table = [[*row[:3], remark if number % 3 else "Remarks", *row[3:]] for number, row in enumerate(rows)]
    assert load(save(table)).digest == cylinders.digest


@pytest.mark.parametrize(("column", "gap"), [(0, 1), (0, 9), (6, 1), (6, None)])
def test_an_open_quote_swallows_no_row(column, gap, rows, tmp_path, refusal):
    rows[20][column] = '"' + rows[20][column]
    if gap:
        rows[20 + gap][column] += '"'
    (path := tmp_path / "tests.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    assert "row 21 opens a quote" in refusal(path)


def strict(xml):
    xml = xml.replace("schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml")
    return xml.replace("schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument")


DIALECTS = {
    "strict": strict,
    "attributes in another order": lambda xml: re.sub(r'<c (r="[A-Z]1\d\d") ([^>/]+)', r"<c \2 \1", xml),
    "an empty fill": lambda xml: xml.replace('<fill><patternFill patternType="none"/></fill>', "<fill/>"),
    "a wrong size": lambda xml: re.sub("<dimension [^>]*>", '<dimension ref="A1:C9"/>', xml),
    "no addresses": lambda xml: re.sub(r'<(c|row) r="\w+"', r"<\1", xml),
    "rows out of order": lambda xml: re.sub('(<row r="2".*?</row>)(<row r="3".*?</row>)', r"\2\1", xml),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_workbooks_of_other_programs_keep_their_rows_and_formats(dialect, rows, save, rewritten, load, cylinders):
    rows[0][4] = "eps_h (%)"
    for row in rows[1:]:
        row[4] = (row[4], "0.00%")
    assert load(rewritten(save(rows, "xlsx"), DIALECTS[dialect])).digest == cylinders.digest


@pytest.fixture
def with_formula(rows, save, rewritten):
    def write(cell, awaits_calculation):
        path = rewritten(save(rows, "xlsx"), lambda xml: re.sub('<c r="E3".*?</c>', cell, xml), SHEET)
        return path if awaits_calculation else rewritten(path, lambda xml: xml.replace(' fullCalcOnLoad="1"', ""))

    return write


@pytest.mark.parametrize(
    ("cell", "awaits_calculation"),
    [
        ('<c r="E3"><f>E2*2</f><v>0</v></c>', True),
        ('<c r="E3" t="n"><f>E2*2</f><v/></c>', True),
        ('<c r="E3"><f>E2*2</f></c>', False),
        ('<c r="E3"><f t="shared" si="0"/><v/></c>', False),
    ],
)
def test_a_formula_that_was_never_calculated_is_a_bad_cell(cell, awaits_calculation, with_formula, refusal):
    message = refusal(with_formula(cell, awaits_calculation))
    assert 'row 3, column E "eps_h" = =...: is a formula with no saved result' in message


def test_a_calculated_formula_gives_its_result(with_formula, load, refusal):
    assert load(with_formula('<c r="E3"><f>1/50</f><v>0.02</v></c>', True)).frame[1, "eps_h"] == 0.02
    assert load(with_formula('<c r="E3" t="str"><f>""</f><v></v></c>', False)).frame[1, "eps_h"] is None
    assert '"eps_h" = 0: must be' in refusal(with_formula('<c r="E3"><f>1-1</f><v>0</v></c>', False))


@pytest.mark.parametrize("suffix", ["xlsx", "xls"])
def test_hidden_rows_and_columns_are_read_and_named(suffix, rows, save, tmp_path, load, cylinders):
    if suffix == "xlsx":
        book = openpyxl.load_workbook(path := save(rows, "xlsx"))
        book.active.row_dimensions.group(5, 7, hidden=True)
        book.active.column_dimensions.group("C", "D", hidden=True)
    else:
        book, path = xlwt.Workbook(), tmp_path / "tests.xls"
        sheet = book.add_sheet("Tests")
        for r, row in enumerate(rows):
            sheet.row(r).hidden = 4 <= r <= 6
            for c, cell in enumerate(row):
                sheet.write(r, c, cell)
        sheet.col(2).hidden = sheet.col(3).hidden = True
    book.save(str(path))
    tests = load(path)
    assert tests.digest == cylinders.digest
    assert "3 hidden rows were read, as a filter leaves no test out: rows 5-7." in warnings_of(tests)
    assert 'Hidden columns are read like the others: column C "t", column D "fco".' in warnings_of(tests)


def test_a_huge_sheet_does_not_block_another(rows, save, load, monkeypatch, choices):
    monkeypatch.setattr(grid, "MAX_CELLS", 2000)
    path = save(None, "xlsx", sheets={"Log": [[1.0, 2.0]] * 1001, "Tests": rows})
    assert choices(path) == [{"sheet": "Tests"}]
    assert len(load(path, sheet="Tests")) == 114


def test_formatted_blanks_at_the_sheets_edge_are_no_cells(rows, tmp_path, load):
    with xlsxwriter.Workbook(path := tmp_path / "tests.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        sheet.set_column(9, 16_383, options={"hidden": True})
        sheet.write_blank(200_000, 16_383, None, book.add_format({"bold": True}))
    assert len(load(path)) == 114


def test_the_limit_counts_tests_and_not_titles(tmp_path):
    path = tmp_path / "tests.csv"
    path.write_text("Title,\n\nD,t\n" + "150,1\n" * 100_000)
    assert len(read_table(path, Reading(), {"D": "D", "t": "t"}.get).rows) == 100_000
    with pytest.raises(frpbench.InputError, match="more than 100,000 rows"):
        read_table(pl.DataFrame({"D": range(100_001)}), Reading(), {"D": "D"}.get)


@pytest.mark.parametrize("header", ["(ksi)", "[ksi]", "ksi"])
def test_a_header_that_is_only_a_unit(header, rows, save, load):
    rows[0][3], rows[1][3] = header, 5.0
    for row in rows[2:]:
        row[3] /= KSI
    assert load(save(rows), map={"D:D": "fco"}).frame[0, "fco"] == pytest.approx(5 * KSI)


def test_a_mil_is_a_thousandth_of_an_inch(rows, save, load):
    rows[0][2] = "t (mil)"
    for row in rows[1:]:
        row[2] = 50.0
    assert load(save(rows)).frame[0, "t"] == 1.27


@pytest.mark.parametrize(
    ("cell", "header"),
    [("160 mm", "D"), ("160mm", "D (mm)"), ("16 cm", "D (mm)"), ("0,16 m", "D (mm)"), ((16.0, '0.0" cm"'), "D (mm)")],
)
def test_a_cell_with_its_own_unit(cell, header, rows, save, load):
    rows[0][1], rows[1][1] = header, cell
    assert load(save(rows, "xlsx")).frame["D"][:2].to_list() == [160, 102]


def test_a_unit_that_only_a_format_shows(rows, save, load, cylinders):
    for row in rows[1:]:
        row[5] = (row[5] * 1000, '#,##0,\\ "GPa"')
    assert load(save(rows, "xls")).digest == cylinders.digest


def test_units_in_cells_are_never_mixed_or_guessed(rows, save, load, refusal, choices):
    rows[1][1] = "160 MPa"
    assert "160 MPa: is in MPa, and D is in mm" in refusal(save(rows))
    rows[1][1] = "6 in"
    assert choices(save(rows)) == [{"unit": {"D": "mm"}}, {"unit": {"D": "in"}}]
    assert load(save(rows), unit={"D": "mm"}).frame["D"][:2].to_list() == [152.4, 102]


def own_table(rows, header, cells):
    table = [[*row[:4], row[7], cells[number % len(cells)]] for number, row in enumerate(rows)]
    table[0][-1] = header
    return table


def test_cells_give_their_unit_to_a_column_of_no_known_problem(rows, save):
    tests = frpbench.load(save(own_table(rows, "width", ["160 mm", "200 mm", "30 cm"])), target="fcc")
    assert set(tests.frame["width"]) == {160, 200, 300}


def test_na_and_none_are_labels_among_labels_and_gaps_among_numbers(rows, save):
    labels = frpbench.load(save(own_table(rows, "Coating", ["NA", "None", "sand", "-"])), target="fcc")
    assert set(labels.frame["Coating"]) == {"NA", "None", "sand", None}
    numbers = frpbench.load(save(own_table(rows, "cover", ["NA", 20.0, 30.0, "None", 40.0])), target="fcc")
    assert set(numbers.frame["cover"]) == {20, 30, 40, None}


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-16-le"])
def test_greek_headers_in_any_encoding(encoding, rows, save):
    rows[0][2], rows[0][7] = "ρ", "τ"
    assert "ρ" in frpbench.load(save(rows, encoding=encoding), target="τ", inputs="D,ρ").learner_inputs


def test_a_garbled_header_offers_the_encoding(rows, save, choices):
    rows[0][7] = "Прочность"
    path = save(rows, encoding="cp1251")
    assert {"encoding": ...} in choices(path, problem=None, target="Прочность")
    assert len(frpbench.load(path, target="Прочность", encoding="cp1251", inputs="D")) == 114


@pytest.mark.parametrize("switch", [{"validation_enabled": False}, {"validation_depth": "SCHEMA_ONLY"}])
def test_the_users_own_pandera_settings_switch_no_check_off(switch, rows, save, refusal):
    rows[4][3] = -42.0
    with pandera.config.config_context(**switch):
        assert "-42: must be above" in refusal(save(rows))


def test_the_environment_switches_no_check_off(rows, save, cli):
    rows[4][3] = -42.0
    switches = {
        "PANDERA_VALIDATION_ENABLED": "False",
        "PANDERA_VALIDATION_DEPTH": "SCHEMA_ONLY",
        "PANDERA_USE_NARWHALS_BACKEND": "True",
    }
    done = cli("validate", save(rows), "--problem", "confined-circular", env=switches)
    assert (done.returncode, "-42: must be above" in done.stderr) == (2, True)


@pytest.mark.parametrize("lacking", [114, 40])
def test_an_export_keeps_its_estimates_marked(lacking, rows, save, load, command, tmp_path):
    rows[0].append("ffu")
    for number, row in enumerate(rows[1:]):
        row.append(round(1500 * row[4] * row[5]))
        if number < lacking:
            row[4] = ""
    path, out = save(rows), tmp_path / "folds.csv"
    assert command("export", path, "--problem", "confined-circular", "--out", out).returncode == 0
    original, again = load(path), load(out)
    assert again.estimated["eps_h"].tolist() == [True] * lacking + [False] * (114 - lacking)
    assert again.frame.equals(original.frame)
    assert (again.digest, again.learner_inputs) == (original.digest, original.learner_inputs)
    assert pl.read_csv(out)["eps_h"].null_count() == 0


@pytest.mark.parametrize("options", [{"target": "H"}, {"problem": "confined-circular"}])
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_first_test_is_not_taken_for_the_header(suffix, options, rows, save):
    with pytest.raises(frpbench.InputError, match="has no header"):
        frpbench.load(save(rows[1:], suffix), **options)


def test_a_header_that_counts_the_columns_is_one(rows, save):
    assert len(frpbench.load(save([[0, 1, 2], *(row[1:4] for row in rows[1:])]), target="C", inputs="A,B")) == 114


def test_a_name_in_the_upper_header_row_alone_names_its_column(rows, save):
    upper = ["Source", "Section", "", "Concrete", "Coating", "Result"]
    table = [[*row[:4], ["sand", "none"][number % 2], row[7]] for number, row in enumerate(rows)]
    table[0][4] = ""
    assert frpbench.load(save([upper, *table]), target="fcc").learner_inputs == ["D", "t", "fco", "Coating"]


def test_a_footnote_mark_makes_no_header_another(load):
    beams = pl.DataFrame({"c¹": [300], "shape": ["circular"], "d": [150], "fc": [40], "rho": [0.01], "Ef": [50]})
    with pytest.raises(frpbench.InputError, match="needs c1"):
        load(beams.with_columns(V=400), problem="slab-punching")

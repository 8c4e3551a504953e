"""One table in each form, and each command's table as Markdown and LaTeX."""

import io
import json
import re

import openpyxl
import polars as pl
import pytest

import frpbench
from frpbench.cli.output import print_result
from frpbench.output.excel import to_xlsx
from frpbench.output.tables import Table, Verbatim, decimals, render, span

FRAME = pl.DataFrame(
    {"model": ["a_b", "=1+1"], "code": ["007", "-1"], "error": [12.3456, None], "range": [[1.04, 2.06], None]}
)
FORMATS = {"error": decimals(2), "range": span(decimals(1))}
TABLE = Table(FRAME, "Errors", ["In 100%\nof tests"], ["* A note"], FORMATS, units={"error": "%"})
EXPECTED = {
    "table": """Errors
In 100% of tests
model  code  error       range
                 %
a_b    007   12.35  1.0 to 2.1
=1+1   -1        -           -

* A note
""",
    "md": r"""### Errors

In 100% of tests

| model | code | error (%) | range |
| --- | --- | ---: | ---: |
| a\_b | 007 | 12.35 | 1.0 to 2.1 |
| =1+1 | -1 | - | - |

\* A note
""",
    "latex": r"""% Errors
% In 100% of tests
\noindent
\begin{tabular}{llrr}
\hline
model & code & error (\%) & range \\
\hline
a\_b & 007 & 12.35 & 1.0 to 2.1 \\
=1+1 & -1 & - & - \\
\hline
\end{tabular}

% * A note
""",
    "csv": "model,code,error (%),range\na_b,007,12.3456,1.0 to 2.1\n'=1+1,-1,,-\n",
}


@pytest.mark.parametrize("form", EXPECTED)
def test_a_table_in_each_form(form):
    assert render([TABLE], form) == EXPECTED[form]


def test_json_is_a_list_of_rows_or_an_object_of_named_tables():
    assert json.loads(render([TABLE, "Prose", TABLE], "json")) == 2 * FRAME.to_dicts()
    named = [Table(pl.DataFrame({"x": [value]}), name=name) for name, value in (("a", 1.5), ("b", float("nan")))]
    assert json.loads(render(named, "json", {"held": "t"})) == {"a": [{"x": 1.5}], "b": [{"x": None}], "held": "t"}
    with pytest.raises(frpbench.InputError, match="one table"):
        render(named, "csv")


def test_no_line_of_a_formula_escapes_its_latex_comment():
    assert render([Verbatim("f", "a\n\\input{b}")], "latex") == "% f\n% a\n% \\input{b}\n"


def test_excel_takes_its_types_from_the_frame_and_not_from_the_look_of_a_cell():
    sheet = openpyxl.load_workbook(io.BytesIO(to_xlsx(TABLE))).active
    assert list(sheet.values)[1:] == [("a_b", "007", 12.3456, "1.0 to 2.1"), ("=1+1", "-1", None, "-")]
    assert (sheet["A3"].data_type, sheet["C2"].number_format) == ("s", "0.00")


def first_row(text, form):
    """Of the first table, by its headers. Everything outside a LaTeX table or formula must be a comment."""
    if form == "md":
        header, _, row, *_ = (line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("|"))
    else:
        text = re.sub(r"\\parbox\[t\]\{.*?\}\{\\ragged\w+ (.*?)\\strut\}", r"\1", text)
        text = re.sub(r"\\begin\{align\*\}.*?\\end\{align\*\}", "", text, flags=re.S)
        outside = re.sub(r"\\noindent.*?\\end\{tabular\}|\\begingroup[^\n]*|\\par[^\n]*", "", text, flags=re.S)
        assert all(line.startswith("% ") for line in outside.splitlines() if line)
        header, row, *_ = (line[:-3].split(" & ") for line in text.splitlines() if line.endswith(r" \\"))
    return dict(zip((name.replace("\\", "") for name in header), row, strict=False))


@pytest.mark.parametrize("form", ["md", "latex"])
def test_run_prints_the_scores_of_a_hand_calculation(command, cylinders, form):
    done = command("run", "--models", "unconfined", "--format", form)
    errors = cylinders.columns["fco"] - cylinders.target
    row = first_row(done.stdout, form)
    assert (row["Model"], row["RMSE (MPa)"]) == ("unconfined", f"{(errors**2).mean() ** 0.5:.2f}")
    assert row["MAPE (%)"] == f"{100 * abs(errors / cylinders.target).mean():.2f}"
    assert "Protocol: grouped" in done.stdout


@pytest.mark.parametrize("form", ["md", "latex"])
def test_predict_prints_the_value_of_a_hand_calculation(command, tmp_path, form):
    (tmp_path / "one.csv").write_text("D,t,fco,Ef,eps_h\n150,1,30,25,0.015\n")
    done = command("predict", tmp_path / "one.csv", "--model", "lam-teng-2003", "--format", form)
    row = first_row(done.stdout, form)  # 30 + 3.3 * 2 * 25,000 * 1 * 0.015 / 150
    assert (row["fcc (MPa)"], row["Ks"]) == ("46.5", "1.55") and "not design values" in done.stdout


@pytest.mark.parametrize("form", ["md", "latex"])
def test_explain_prints_its_tables_and_formula(command, cylinders, form):
    options = ["--dataset", "gfrp-cylinders", "--only", "errors,formula", "--format", form]
    done = command("explain", "--model", "lam-teng-2003", *options)
    row = first_row(done.stdout.partition("% formula")[0], form)
    assert (row["input"], row["range"], row["n"]) == ("D", "76 to 150", str((cylinders.columns["D"] <= 150).sum()))
    assert "formula: lam-teng-2003" in done.stdout


def test_holdout_json_gives_each_model_its_own_scores_on_each_part(command):
    done = command("run", "--models", "unconfined,ridge,lam-teng-2003", "--protocol", "holdout", "--format", "json")
    rows = json.loads(done.stdout)
    assert len(rows) == 3
    for row in rows:
        assert {part: (own["model"], own["n"]) for part, own in row["parts"].items()} == {
            part: (row["model"], n) for part, n in (("testing", 34), ("training", 80), ("all", 114))
        }
        assert row["parts"]["testing"]["mape"] == row["mape"]


@pytest.mark.parametrize(("study", "warns"), [("王", True), ("Öz", False)])
def test_latex_that_lacks_a_character_says_so(capsys, study, warns):
    print_result(render([Table(pl.DataFrame({"study": [study]}))], "latex"))
    printed = capsys.readouterr()
    assert ("pdfLaTeX cannot set 王" in printed.err) == warns
    assert printed.out.startswith("% pdfLaTeX cannot set some characters") == warns
    assert printed.out.isascii()

"""No text of a user's breaks a figure, a Word file, a workbook or LaTeX."""

import io
import json
import zipfile
from xml.etree import ElementTree

import numpy as np
import openpyxl
import polars as pl
import pytest

import frpbench
from frpbench.commands.report.site.columns import Columns
from frpbench.output.escaping import latex_text
from frpbench.output.excel import to_xlsx
from frpbench.output.tables import Table
from frpbench.views.figures.figure import Rows, amount, hover, label, layer, panel
from frpbench.views.figures.files import figure_files

SHOWN_AS = {
    "a\x00b\x02": r"a\x00b\x02",
    "a\ufffe": r"a\ufffe",
    "two\nlines\u2028more": "two lines more",
    r"\varepsilon \beta \xi": r"\varepsilon \beta \xi",
    "]]><r>&\"'</r>": "]]><r>&\"'</r>",
    "constructor": "constructor",
    "__proto__": "__proto__",
}


def chart_with(text):
    channels = {"y": label("name"), "x": amount("size", title=text), "color": label("name")}
    bars = layer(Rows(name=[text, "b"], size=[1.0, 2.0]), {"type": "bar"}, **channels, tooltip=hover(size=text))
    return panel([bars], 200, 200, text)


def texts_drawn(text):
    files = figure_files(chart_with(text), "chart", ["svg", "pdf"])
    assert files["chart.pdf"].startswith(b"%PDF")
    return [(element.text or "").strip() for element in ElementTree.fromstring(files["chart.svg"]).iter()]


@pytest.mark.parametrize(("text", "shown"), SHOWN_AS.items(), ids=range(len(SHOWN_AS)))
def test_each_writer_shows_the_text(text, shown):
    assert texts_drawn(text).count(shown) == 4  # the title, both axes and the legend
    on_page = Columns()
    assert json.loads(on_page.written(chart_with(text)))["title"]["text"].strip() == shown
    sheet = openpyxl.load_workbook(io.BytesIO(to_xlsx(Table(pl.DataFrame({text: [text]}))))).active
    assert (sheet["A1"].value, sheet["A2"].value) == (shown, shown)
    assert latex_text(text).isascii() and latex_text(text).isprintable()


def test_characters_of_two_halves_are_drawn_even_where_a_label_is_cut():
    assert "fc [U+1F600]" in texts_drawn("\U0001d453\U0001d450 \U0001f600")
    assert any(text.endswith("…") for text in texts_drawn("a" + "\U0001f600" * 80))
    assert r"a\udc80" in texts_drawn("a\udc80")  # as in the name of a file that is not UTF-8


@pytest.mark.slow
def test_a_paper_is_written_of_a_file_whose_every_text_is_awkward(command, tmp_path, monkeypatch):
    monkeypatch.setattr("frpbench.views.figures.files.DOTS_PER_INCH", 20)  # only to draw sooner
    monkeypatch.chdir(tmp_path)
    awkward = "\x02\ufffe\\varepsilon\U0001f600"
    generator = np.random.default_rng(0)
    size = generator.uniform(1, 9, 24).round(2)
    columns = {
        "Reference": [f"Lab{awkward} {row // 4}" for row in range(24)],
        f"Size{awkward}": size,
        f"Kind{awkward}": [f"{'ab'[row % 2]}{awkward}" for row in range(24)],
        f"Load{awkward}": (20 * size * generator.lognormal(0, 0.1, 24)).round(1),
    }
    _, *inputs, target = columns
    tests = frpbench.load(pl.DataFrame(columns), target=target, inputs=inputs)
    run = frpbench.run(tests, models="mean,ridge", folds=3, repeats=1, jobs=1)
    run.save(tmp_path / "run")
    done = command("report", "run", "--out", "site", "--paper", "--figure-formats", "svg")
    assert done.returncode == 0, done.stderr
    documents = [path.read_bytes() for path in tmp_path.glob("site/**/*.svg")]
    for path in [tmp_path / "site/paper/paper.docx", *tmp_path.glob("site/**/*.xlsx")]:
        with zipfile.ZipFile(path) as archive:
            documents += [archive.read(name) for name in archive.namelist() if name.endswith(".xml")]
    assert sum(r"Size\x02" in "".join(ElementTree.fromstring(xml).itertext()) for xml in documents) > 1
    for path in tmp_path.glob("site/**/*.tex"):
        assert path.read_text(encoding="utf-8").replace("\n", "").isprintable()

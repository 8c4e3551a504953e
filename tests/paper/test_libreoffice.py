"""A paper of every problem, with every equation, as LibreOffice prints it."""

import re
import shutil
import subprocess
from collections import Counter
from typing import NamedTuple

import docx
import numpy as np
import pypdf
import pytest

import frpbench
from frpbench.commands.check.sample_rows import varied_examples
from frpbench.commands.report.paper.building import start_paper
from frpbench.commands.report.paper.request import Request
from frpbench.data.protocol import make_folds
from frpbench.formulas.model_info import describe_model
from frpbench.registry.catalogue import Catalogue
from frpbench.registry.discovery import discover

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice Writer and Math"),
]

PROBLEMS = [name for name, problem in discover().problems.items() if problem.examples]
ERROR_SIGNS = "¿❑"  # LibreOffice puts the first where it gives up, and the second for a missing operand
LEAST_POINTS = 8
LEAST_SCRIPT_POINTS = 6
RIGHT_MARGIN = 200 / 25.4 * 72  # in points from the left of the page


class Piece(NamedTuple):
    text: str
    points: float
    left: float


def invented_results(problem, catalogue):
    """Its predictions are invented, so that an equation is printed even if it covers none of the examples."""
    tests = varied_examples(problem)
    folds = make_folds(tests, frpbench.Protocol("random", repeats=1))
    scatter = np.random.default_rng(0).lognormal(0, 0.1, (1, len(tests)))
    equations = [model for model in catalogue.models_of(problem.name) if isinstance(model, frpbench.Equation)]
    described = [describe_model(equation, problem) for equation in equations]
    results = [frpbench.Result(tests.name, info, folds, tests.ids, tests.target * scatter) for info in described]
    return frpbench.ResultSet(tests, folds, results, catalogue.metrics)


def break_a_formula(source, target):
    """A sign with no operand, as a line break once left it."""
    document = docx.Document(source)
    last = document.element.xpath("(//w:tc//m:oMath/m:r[not(m:rPr)]/m:t[. = '='])[1]")[0]
    for following in list(last.getparent().itersiblings()):
        following.getparent().remove(following)
    document.save(target)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, blank_pictures):
    folder, catalogue = tmp_path_factory.mktemp("libreoffice"), discover()
    for name in PROBLEMS:
        result_set = invented_results(catalogue.problem(name), catalogue)
        chosen = result_set.results[0].model.name
        files = start_paper([result_set], (), None, Request(chosen, models=[chosen]), Catalogue())()
        (folder / f"{name}.docx").write_bytes(files["paper.docx"])
    break_a_formula(min(folder.glob("*.docx"), key=lambda path: path.stat().st_size), folder / "broken.docx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", *(path.name for path in folder.glob("*.docx"))]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder


def pieces_of(path):
    pieces = []

    def note(text, page_matrix, text_matrix, _, size):
        if text.strip():
            left = page_matrix[0] * text_matrix[4] + page_matrix[4]
            pieces.append(Piece(text, size * abs(page_matrix[3] * text_matrix[3]), left))

    for page in pypdf.PdfReader(path).pages:
        page.extract_text(visitor_text=note)
    return pieces


def digits(text):
    return Counter(re.findall("[0-9]", text))


@pytest.mark.parametrize("problem", PROBLEMS)
def test_no_formula_is_broken_and_the_type_is_legible(folder, problem):
    pieces = pieces_of(folder / f"{problem}.pdf")
    printed = "".join(piece.text for piece in pieces)
    assert not set(ERROR_SIGNS) & set(printed)

    document = docx.Document(folder / f"{problem}.docx").element
    assert document.xpath("//w:tc//m:oMath//m:f | //w:tc//m:oMath//m:sSup")
    assert digits(printed) >= digits("".join(document.xpath("//w:t/text() | //m:t/text()")))

    scripts = "".join(document.xpath("//m:sub//m:t/text() | //m:sup//m:t/text()"))
    small = "".join(piece.text for piece in pieces if piece.points < LEAST_POINTS - 0.05)
    assert Counter(filter(str.isalnum, small)) <= Counter(scripts)
    assert min(piece.points for piece in pieces if any(map(str.isalnum, piece.text))) >= LEAST_SCRIPT_POINTS
    assert RIGHT_MARGIN / 2 < max(piece.left for piece in pieces) < RIGHT_MARGIN


def test_a_broken_formula_would_be_seen(folder):
    assert set(ERROR_SIGNS) & set("".join(piece.text for piece in pieces_of(folder / "broken.pdf")))

"""A reader of `help()`, and an editor, see every keyword of a public function."""

import inspect
import pydoc
import runpy
from pathlib import Path

import pytest

import frpbench
from frpbench.core.signatures import OPTIONS

FUNCTIONS = [name for name in frpbench.__all__ if inspect.isfunction(getattr(frpbench, name))]
OPEN_ENDED = {"estimator"}  # a model's parameters are its own


@pytest.mark.parametrize("name", sorted(set(FUNCTIONS) - OPEN_ENDED))
def test_no_public_function_hides_its_keywords(name):
    for parameter in inspect.signature(getattr(frpbench, name)).parameters.values():
        assert parameter.kind != parameter.VAR_KEYWORD
        assert parameter.annotation is not parameter.empty


def test_help_gives_each_option_with_its_type_default_and_meaning():
    text = " ".join(pydoc.render_doc(frpbench.run, renderer=pydoc.plaintext).split())
    assert "trials: int = 30 Optuna trials in each training fold." in text
    assert "sheet: str | None = None The workbook's sheet." in text
    assert set(OPTIONS) <= set(inspect.signature(frpbench.run).parameters)


def test_the_keywords_that_editors_read_are_up_to_date():
    writer = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "write_keywords.py"))
    assert writer["FILE"].read_text(encoding="utf-8") == writer["source"](), "run: python docs/write_keywords.py"

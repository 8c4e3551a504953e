"""An edit to a model, wherever it is made, must never be answered from the cache."""

import sys
import types

import pytest

import frpbench
from frpbench.engine.fingerprint import fingerprint
from frpbench.registry.discovery import discover

HOOK = """
import frpbench
@frpbench.hookimpl
def frpbench_models():
    return [model]
"""
EQUATION = "\nimport frpbench\nmodel = frpbench.Equation('mine', formula, 'confined-circular')"
LEARNER = "\nimport frpbench\nmodel = frpbench.Learner('mine', factory)"

# In each, NUMBER is what the user edits.
CELLS = {
    "constant": "formula = lambda fco: NUMBER * fco" + EQUATION,
    "global": "k = NUMBER\nformula = lambda fco: k * fco" + EQUATION,
    "closure": "formula = (lambda k: lambda fco: k * fco)(NUMBER)" + EQUATION,
    "default": "formula = lambda fco, k=NUMBER: k * fco" + EQUATION,
    "partial": "from functools import partial\nformula = partial(lambda fco, k: k * fco, k=NUMBER)" + EQUATION,
    "array": "import numpy\nk = numpy.array([NUMBER])\nformula = lambda fco: k[0] * fco" + EQUATION,
    "called": "def k(): return NUMBER\nformula = lambda fco: k() * fco" + EQUATION,
    "comprehension": "k = NUMBER\nformula = lambda fco: [k * f for f in fco]" + EQUATION,
    "vectorised": "import numpy\neach = numpy.vectorize(lambda f: NUMBER * f)\nformula = lambda fco: each(fco)"
    + EQUATION,
    "decorated": "import numpy\n@numpy.errstate(all='ignore')\ndef formula(fco): return NUMBER * fco" + EQUATION,
    "attribute": "def formula(fco): return formula.k * fco\nformula.k = NUMBER" + EQUATION,
    "method": "class factory:\n    def predict(self, x): return NUMBER * x" + LEARNER,
    "special-method": "class K:\n    def __mul__(self, f): return NUMBER * f\nformula = lambda fco: K() * fco"
    + EQUATION,
    "post-init": "from dataclasses import dataclass\n@dataclass\nclass factory:\n"
    "    def __post_init__(self): self.k = NUMBER" + LEARNER,
    "base-class": "class Base:\n    k = NUMBER\nclass factory(Base): pass" + LEARNER,
    "instance": "from sklearn.linear_model import Ridge\nfactory = Ridge(alpha=NUMBER)" + LEARNER,
}

FILES = {
    "own-file": {"plugin.py": "formula = lambda fco: NUMBER * fco"},
    "imported-name": {
        "plugin.py": "from neighbour import k\nformula = lambda fco: k * fco",
        "neighbour.py": "k = NUMBER",
    },
    "module": {"plugin.py": "import neighbour\nformula = lambda fco: neighbour.k * fco", "neighbour.py": "k = NUMBER"},
    "module-of-module": {
        "plugin.py": "import neighbour\nformula = lambda fco: neighbour.gain() * fco",
        "neighbour.py": "import further\ndef gain(): return further.k",
        "further.py": "k = NUMBER",
    },
}


@pytest.fixture
def notebook(monkeypatch):
    """Runs a cell in a __main__ that has no file, and returns its model."""
    main = types.ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", main)

    def run_cell(source):
        exec(source, vars(main))
        return main.model

    return run_cell


def gain(**options):
    run = frpbench.run(**options, repeats=1, jobs=1)
    return (run.contests[0].results[0].predictions[0] / run.contests[0].specimens.columns["fco"]).mean()


@pytest.mark.parametrize("cell", CELLS.values(), ids=CELLS)
def test_an_edited_cell_is_never_found_under_the_old_key(notebook, cell):
    two, three = (fingerprint(notebook(cell.replace("NUMBER", number))).key for number in "23")
    assert two is three is None or (cell == CELLS["instance"] and two != three)


def test_each_formula_of_a_notebook_reaches_the_worker_with_its_values(notebook):
    cells = {name: cell for name, cell in CELLS.items() if cell.endswith(EQUATION)}
    models = []
    for name, cell in cells.items():
        scope = {"__name__": "__main__"}
        exec(cell.replace("NUMBER", "2").replace("'mine'", repr(name)), scope)
        models.append(scope["model"])
    result_set = frpbench.run(models=models, repeats=1, jobs=1).contests[0]
    gains = {r.model.name: (r.predictions[0] / result_set.specimens.columns["fco"]).mean() for r in result_set.results}
    assert gains == pytest.approx(dict.fromkeys(cells, 2))


def test_a_changed_global_is_rerun_with_the_same_model_object(notebook):
    model = notebook(CELLS["global"].replace("NUMBER", "2"))
    assert gain(models=[model]) == pytest.approx(2)
    assert notebook("k = 3") is model
    assert gain(models=[model]) == pytest.approx(3)


def write_all(write, files, number):
    for name, source in files.items():
        write(f"mine/{name}", source.replace("NUMBER", str(number)) + (EQUATION + HOOK) * (name == "plugin.py"))


@pytest.mark.parametrize("files", FILES.values(), ids=FILES)
def test_an_edited_file_is_not_cached_and_its_result_records_another_source(write, files):
    found = []
    for number in (2, 3, 2):
        write_all(write, files, number)
        found.append(fingerprint(discover(["mine/plugin.py"]).models[-1]))
    assert found[0].source == found[2].source != found[1].source
    assert {each.key for each in found} == {None}


def test_an_edited_neighbour_reaches_the_worker(write):
    for number in (2, 3):
        write_all(write, FILES["module-of-module"], number)
        assert gain(models="mine", plugins=["mine/plugin.py"]) == pytest.approx(number)


def test_a_module_that_a_package_imports_late_is_rerun(package, write):
    package("late", "def formula(fco):\n    from late_constants import k\n    return k * fco" + EQUATION + HOOK)
    for number in (2, 3.5):
        write("late-package/late_constants.py", f"k = {number}")
        assert gain(models="mine") == pytest.approx(number)

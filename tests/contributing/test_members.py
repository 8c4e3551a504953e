"""Members are found by their files, and a fault in one costs that one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import frpbench
from frpbench.errors import FrpbenchWarning
from frpbench.registry.discovery import discover

ROOT = Path(__file__).parents[2]
PROBLEM = """
import frpbench
PROBLEM = frpbench.Problem("{name}", "A rod", frpbench.Column("P", "load", "kN"), [frpbench.Column("A", "area", "mm2")])
"""
EQUATIONS = """
import frpbench
equation = frpbench.Equations("{name}", example={{"A": 100}})

@equation(check=50)
def half_area(A):
    return 0.5 * A
"""


@pytest.fixture
def copy_of_members(tmp_path):
    shutil.copytree(ROOT / "plugins/frpbench_members", tmp_path / "frpbench_members", ignore=lambda *_: ["__pycache__"])
    return tmp_path / "frpbench_members"


def python(code, folder):
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    done = subprocess.run([sys.executable, "-c", code], env=environment, cwd=folder, capture_output=True, text=True)
    return done.stdout + done.stderr


def add_member(folder, name, equations=EQUATIONS):
    (folder / name).mkdir(parents=True)
    (folder / name / "problem.py").write_text(PROBLEM.format(name=name))
    (folder / name / "equations.py").write_text(equations.format(name=name))


def test_a_syntax_error_costs_one_built_in_member_and_a_new_folder_is_found(copy_of_members):
    (copy_of_members / "__init__.py").touch()  # so that the copy hides the real members
    with (copy_of_members / "confinement/circular_equations.py").open("a") as file:
        file.write("def (")
    add_member(copy_of_members, "rod")
    code = "from frpbench.registry.discovery import discover; c = discover()"
    code += "; print(*c.problems); print(*c.load_warnings())"
    problems, warning = python(code, copy_of_members.parent).splitlines()
    sound = {name for name in discover().problems if not name.startswith("confined")}
    assert set(problems.split()) == {*sound, "rod"}
    assert warning.startswith("The plugin confinement (frpbench) was left out: SyntaxError")
    assert "circular_equations.py" in warning


def test_the_contracts_see_a_new_member(copy_of_members):
    pytest.importorskip("importlinter")
    add_member(copy_of_members, "rod", "import frpbench_members.bond.equations\nimport frpbench.core.model\n")
    code = "from importlinter.cli import lint_imports; "
    code += f"lint_imports({str(ROOT / 'pyproject.toml')!r}, no_cache=True)"
    report = python(code, copy_of_members.parent)
    assert "Members keep out of each other BROKEN" in report
    assert "Plugins use public names only BROKEN" in report
    assert "frpbench_members.rod.equations -> frpbench_members.bond.equations" in report


def test_an_outsiders_members_load_apart_and_python_users_are_warned(write, install):
    manifest = '[project]\nname = "rods"\nversion = "1"\n[project.entry-points.frpbench]\nrods = "my_rods"'
    folder = write("rods/pyproject.toml", manifest).parent
    hook = "import frpbench\n@frpbench.hookimpl\ndef frpbench_parts():\n    return frpbench.members_of(__name__)"
    write("rods/my_rods/__init__.py", hook)
    add_member(folder / "my_rods", "sound")
    add_member(folder / "my_rods", "raises", "\n1 / 0")
    install(folder)

    with pytest.warns(FrpbenchWarning) as warned:
        problems = frpbench.available("problems")["problem"].to_list()
    assert {"sound", "raises"} & set(problems) == {"sound"}
    assert [str(warning.message) for warning in warned] == [
        "The plugin raises (rods) was left out: ZeroDivisionError: division by zero (equations.py, line 2)",
    ]


def test_a_file_with_no_hook_offers_its_problem_and_equations(write):
    catalogue = discover([write("rod.py", (PROBLEM + EQUATIONS).format(name="rod"))])
    assert catalogue.model("half-area", "rod").checks == [frpbench.Check(50, {"A": 100})]
    assert (catalogue.problem("rod").priors, catalogue.problem("rod").reference) == ((), None)


def test_decorated_equations_beside_a_hook_are_offered_once(write):
    hook = "\n@frpbench.hookimpl\ndef frpbench_{}():\n    return {}\n"
    source = (PROBLEM + EQUATIONS).format(name="rod") + hook.format("problems", "[PROBLEM]")
    for name, text in {"bare.py": source, "twice.py": source + hook.format("models", "list(equation)")}.items():
        catalogue = discover([write(name, text)])
        assert [model.name for model in catalogue.models if model.problem == "rod"] == ["half-area"]


def test_a_members_own_file_stands_for_the_member():
    catalogue = discover([ROOT / "plugins/frpbench_members/bond/equations.py"])
    assert not catalogue.load_warnings()
    assert catalogue.offered_by(catalogue.model("maeda-1997", "sheet-bond")).name == "bond"

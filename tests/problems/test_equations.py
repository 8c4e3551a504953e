"""Every equation of the catalogue against its check values."""

import ast
import math
import os
import pickle
import re
import subprocess
import sys
from dataclasses import replace

import cloudpickle
import numpy as np
import pytest
from pytest import approx

import frpbench
from frpbench import Check, Equation
from frpbench.core.arrays import arguments
from frpbench.data.check_values import check_fault, score_fault
from frpbench.formulas.model_info import describe_model
from frpbench.registry.discovery import discover

CATALOGUE = discover()
EQUATIONS = [m for m in CATALOGUE.models if isinstance(m, Equation) and CATALOGUE.offered_by(m).origin == "frpbench"]
PROBLEMS = sorted({equation.problem for equation in EQUATIONS})

every_equation = pytest.mark.parametrize("equation", EQUATIONS, ids=lambda e: f"{e.problem}-{e.name}")

NOTATION = {"sqrt": math.sqrt, "pi": math.pi, "min": min, "max": max, "sin": math.sin, "radians": math.radians}


@every_equation
def test_it_gives_its_check_values(equation):
    assert equation.checks
    assert check_fault(equation, CATALOGUE.problem(equation.problem)) == ""
    assert equation.family == "baseline" or ((equation.reference or equation.title) and equation.mark)


@pytest.mark.parametrize("name", sorted({name for equation in EQUATIONS for name in equation.scores}))
def test_the_stated_scores_on_the_real_tests(dataset, name):
    tests = dataset(name)
    faults = {equation.name: score_fault(equation, tests) for equation in EQUATIONS if name in equation.scores}
    assert faults == dict.fromkeys(faults, "")


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_problems_equations_reach_a_worker(name, specimens):
    problem = CATALOGUE.problem(name)
    columns = specimens(name, *problem.examples).columns
    for equation in EQUATIONS:
        if equation.problem == name:
            sent = pickle.loads(cloudpickle.dumps(equation))
            assert sent.predict(columns) == approx(equation.predict(columns), nan_ok=True)


KEYS = """
from frpbench.engine.fingerprint import fingerprint
from frpbench.registry.discovery import discover
catalogue = discover()
for offer in [*catalogue.problems.values(), *catalogue.models]:
    print(fingerprint(offer).key)
"""


def test_each_built_in_problem_and_model_has_its_own_key_which_is_the_same_in_every_process():
    def keys(hash_seed):
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        return subprocess.check_output([sys.executable, "-c", KEYS], env=environment, text=True).split()

    first = keys("1")
    assert first == keys("2")
    assert "None" not in first and len(set(first)) == len(first) > len(EQUATIONS)


@pytest.mark.parametrize("name", PROBLEMS)
def test_an_estimate_that_is_told_as_a_formula_is_that_formula(name):
    for estimate in CATALOGUE.problem(name).estimates:
        told = re.split(r"[,:] [a-z]+ |\.$", estimate.note)[0].replace("^", "**")
        try:
            symbols = {node.id for node in ast.walk(ast.parse(told)) if isinstance(node, ast.Name)}
        except SyntaxError:  # it is told in words
            continue
        inputs = {name: np.array([2.0 + position]) for position, name in enumerate(arguments(estimate.formula))}
        values = {name: value[0] for name, value in inputs.items()}
        if "k_eps" in symbols:
            inputs["fibre"], values["k_eps"] = np.array(["CFRP"]), 0.586
        assert frpbench.call(estimate.formula, inputs) == approx(eval(told, dict(NOTATION), values)), estimate.note


def test_a_changed_constant_is_caught_in_the_text_the_check_value_and_the_score(cylinders):
    problem = CATALOGUE.problem("beam-shear")
    aci = CATALOGUE.model("aci-440-1r-15", "beam-shear")
    miscopied = replace(aci, formula=lambda b, d, fc, k: 0.4001 * np.sqrt(fc) * b * k * d / 1000)
    assert check_fault(miscopied, problem) == "check value 1 is 25.404, but it gives 25.4105 kN"
    assert "0.4001*" in describe_model(miscopied, problem).formula

    lam_teng = CATALOGUE.model("lam-teng-2003", "confined-circular")
    assert score_fault(replace(lam_teng, scores={"gfrp-cylinders": 14.7}), cylinders) == ""
    assert "its MAPE" in score_fault(replace(lam_teng, scores={"gfrp-cylinders": 14.6}), cylinders)
    assert "its mean" in score_fault(replace(lam_teng, scores={"gfrp-cylinders": (14.7, 1.5)}), cylinders)


@pytest.mark.parametrize(
    ("changes", "words"),
    [({"fck": 40}, "fck is not a column"), ({"rho": 1.5}, "rho"), ({"e": 50}, "outside its scope")],
)
def test_a_check_value_that_cannot_be_worked_out_is_a_fault(changes, words):
    squash = CATALOGUE.model("csa-s806-02", "column-axial")
    check = Check(2427.6, {**squash.checks[0].inputs, **changes})
    assert words in check_fault(replace(squash, checks=[check]), CATALOGUE.problem("column-axial"))

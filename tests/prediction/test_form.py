"""One member as it is typed into a form."""

import math
from dataclasses import replace

import pytest

from frpbench import Column, FrpbenchWarning, InputError
from frpbench.commands.predict.example import example_member
from frpbench.commands.predict.form import edited, read_form, read_number
from frpbench.commands.predict.predicting import Predictor
from frpbench.commands.predict.worked_steps import worked_steps
from frpbench.core.settings import Settings
from frpbench.output.tables import cell
from frpbench.registry.discovery import discover

CATALOGUE = discover()
WRAP, COLUMN = CATALOGUE.problem("confined-rectangular"), CATALOGUE.problem("column-axial")
FORCE = Column("V", "strength", "kN")


def example(problem):
    return {name: cell(value) for name, value in example_member(problem, None).items()}


def known(problem, texts):
    form = read_form(problem, texts)
    assert not form.faults
    return {**form.values, **form.following}


@pytest.mark.parametrize(("text", "value"), [("16 kip", 71.1715), ("62,5", 62.5), ("1.200", 1.2), ("0.2 MN", 200)])
def test_a_number_is_read_with_its_unit_and_either_decimal_mark(text, value):
    assert read_number(text, FORCE) == pytest.approx(value, rel=1e-5)


@pytest.mark.parametrize(("text", "why"), [("1,200", "1.2 or 1200"), ("16 mm", "does not convert"), ("-", "not a num")])
def test_a_doubtful_number_is_refused(text, why):
    with pytest.raises(InputError, match=why):
        read_number(text, FORCE)


def test_each_fault_belongs_to_its_field_and_quotes_what_was_typed():
    beam = CATALOGUE.problem("beam-shear")
    form = read_form(beam, example(beam) | {"rho": "0.012%", "fibre": "glass", "depth": "3"})
    assert form.faults.keys() == {"rho", "depth"}
    assert form.faults["rho"].startswith("0.012% is 0.00012, and must be above 0.0004")
    assert form.values["fibre"] == "GFRP"
    assert list(read_form(WRAP, example(WRAP) | {"r": "100"}).faults) == ["r"]  # over half of b


def test_a_total_follows_its_parts():
    assert known(WRAP, edited(WRAP, example(WRAP), "plies", "4"))["t"] == pytest.approx(4 * 0.167)
    bars = known(COLUMN, edited(COLUMN, example(COLUMN), "n_bars", "12"))
    assert bars["Af"] == pytest.approx(12 * math.pi * 8**2)
    assert bars["rho"] == pytest.approx(12 * 16**2 / 300**2)
    by_area = {"b": "200", "d": "300", "Af": "600", "n_bars": "3"}
    flexure = CATALOGUE.problem("beam-flexure")
    assert known(flexure, edited(flexure, by_area, "n_bars", "4"))["Af"] == pytest.approx(800)


def test_a_total_that_is_typed_empties_a_part_that_contradicts_it():
    texts = edited(COLUMN, example(COLUMN), "rho", "3%")
    assert known(COLUMN, texts)["Af"] == pytest.approx(0.03 * math.pi * 150**2)
    assert not {"n_bars", "d_bar"} <= texts.keys()


@pytest.mark.parametrize("text", ["", "four"])
def test_a_field_that_is_empty_or_bad_changes_no_other(text):
    texts = example(WRAP)
    assert edited(WRAP, texts, "plies", text) | {"plies": "3"} == texts


@pytest.mark.parametrize("problem", CATALOGUE.problems.values(), ids=CATALOGUE.problems)
def test_a_required_input_of_an_example_changes_by_itself(problem):
    texts = example(problem)
    for column in problem.columns:
        if column.required and column.categories is None and column.name in texts:
            text = cell(1.01 * float(texts[column.name]))
            assert edited(problem, texts, column.name, text) == texts | {column.name: text}


def test_worked_steps_end_in_each_prediction_and_give_a_shared_formula_once():
    problem = CATALOGUE.problem("strengthened-flexure")
    without_tests = replace(CATALOGUE, datasets={})
    member = example_member(problem, None) | {"d": 250}
    with pytest.warns(FrpbenchWarning, match="no interval"):
        answer = Predictor(problem, without_tests, Settings()).answer(member)
    predictions = dict(answer.table.drop_nulls("prediction").select("model", "prediction").rows())
    workings = worked_steps(answer, list(predictions))
    results = {own.info.name: own.passages[-1].lines[-1].value.value for own in workings}
    assert len(results) > 3 and results == pytest.approx(predictions)
    printed = [line for own in workings for part in own.passages if not part.same_as for line in part.lines]
    assert sum(line.formula.text.startswith("solve") for line in printed) == 1

"""What must hold of a prediction, whatever the member."""

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.cli.print_predictions import render_predictions
from frpbench.commands.predict.predicting import Predictor
from frpbench.commands.predict.reading import read_new
from frpbench.core.reading import Reading
from frpbench.data.specimens import build
from frpbench.registry.discovery import discover
from frpbench.scoring.input_space import kinds_of

pytestmark = pytest.mark.filterwarnings("ignore::frpbench.FrpbenchWarning")
PROBLEMS = discover().problems
SCREEN = 24  # lines of 80 characters


class Case:
    def __init__(self, predictor, inputs):
        self.predictor, self.inputs, self.problem = predictor, inputs, predictor.problem
        self.concrete = "fc" if "fc" in inputs else "fco"
        self.numbers = [n for n in self.problem.stronger_with if n in inputs and not isinstance(inputs[n], str)]

    def ask(self, own=None, model=None, **changes):
        inputs = self.inputs | changes
        reading = Reading(map={name: name for name in inputs})
        return self.predictor.predict(inputs, model or self.problem.reference.name, own, reading=reading)

    def row(self, own=None, **changes):
        return self.ask(own, **changes).row(0, named=True)

    def tested(self, *ratios, **changes):
        """Own tests of the member itself, but for `changes`, as strong as these ratios times the prediction."""
        strengths = np.array(ratios) * self.row(**changes)["prediction"]
        rows = pl.DataFrame([self.inputs | changes] * len(ratios))
        return build(
            frpbench.Card("own"), self.problem, rows.with_columns(pl.Series(self.problem.target.name, strengths))
        )

    def kind(self, **changes):
        inputs = self.inputs | changes
        new, _ = read_new(inputs, self.problem, self.predictor.catalogue, Reading(map={name: name for name in inputs}))
        return kinds_of(self.problem.kinds, new.columns)[0]


@pytest.fixture(scope="module")
def case_of(catalogue, invented, member):
    cases = {}

    def of(name):
        if name not in cases:
            predictor = Predictor.of(name, invented(name), plugins=catalogue, repeats=1, folds=2, jobs=1)
            cases[name] = Case(predictor, member(name))
        return cases[name]

    return of


@pytest.fixture(params=PROBLEMS)
def case(request, case_of):
    return case_of(request.param)


def test_the_characteristic_value_moves_smoothly_and_never_passes_the_prediction(case):
    for name in case.numbers:
        table = case.ask(**{name: list(case.inputs[name] * np.geomspace(0.6, 1.6, 100))})  # steps of 1%
        assert (table["characteristic"] == np.minimum(table["lower"], table["prediction"])).all()
        assert np.abs(np.diff(np.log(table["lower"] / table["prediction"]))).max() < 0.015, name


def test_the_further_from_the_tests_the_wider_the_interval(case):
    for name in dict.fromkeys([case.numbers[0], case.concrete]):
        edge = case.predictor.dataset.columns[name].max()
        table = case.ask(**{name: [case.inputs[name], *(edge * np.array([1, 1.4, 2, 3]))]})
        width = np.log(table["upper"] / table["lower"]).to_numpy()
        assert (np.diff(width[1:]) > 0).all() and width[-1] > 1.1 * width[0], name
        assert "ok" not in table["status"][2:]


@pytest.mark.parametrize(("ratios", "slip"), [((10, 10.2, 9.8), "decimal mark"), ((2,), "total load")])
def test_own_tests_that_no_laboratory_could_give_raise_nothing(case, ratios, slip):
    try:
        own = case.tested(*ratios)
    except frpbench.InputError:  # so strong a test is refused as it is read, and a lesser slip takes its place
        own, slip = case.tested(2, 2.04, 1.96), "total load"
    before, after = case.row(), case.row(own)
    assert [after[name] for name in ("prediction", "characteristic")] == [
        pytest.approx(before[name]) for name in ("prediction", "characteristic")
    ]
    assert after["status"] == "unreliable" and slip in " ".join(after["unreliable"])


@pytest.mark.parametrize("weak", [0.9, 0.7, 0.4])
def test_the_value_never_rises_above_a_weak_own_test(case, weak):
    own = case.tested(1.05, 1.08, 1.06, weak)
    assert case.row(own)["characteristic"] <= own.target[-1]


def test_the_audit_of_own_tests_finds_an_input_in_the_wrong_unit(case):
    name = case.concrete
    own = case.tested(1.15, 1.15, **{name: case.inputs[name] / 6.895})
    after = case.row(own)
    assert after["characteristic"] <= case.row()["characteristic"] * (1 + 1e-9)
    assert after["status"] == "unreliable" and "it may be in ksi" in " ".join(after["unreliable"])


OTHER_KIND = {"a_d": 1.5, "e": 60, "scheme": "wrap"}


@pytest.mark.parametrize("name", [name for name, problem in PROBLEMS.items() if problem.kinds])
def test_own_tests_of_another_kind_move_nothing_and_the_headline_says_so(case_of, name):
    case = case_of(name)
    changes = [{n: value} for n, value in OTHER_KIND.items() if n in case.inputs]
    change = next(change for change in changes if case.kind(**change) != case.kind())
    table = case.ask(case.tested(1.2, 1.2, 1.2, **change))
    assert table.select("characteristic", "own_tests").row(0) == (case.row()["characteristic"], 0)
    assert "own tests were not used: they are of another kind" in " ".join(render_predictions(table, "table").split())


@pytest.mark.parametrize(
    "model", [m for m in discover().models if getattr(m, "other_member", "")], ids=lambda m: f"{m.problem}-{m.name}"
)
def test_an_equation_of_another_member_gets_no_interval_and_no_update(case_of, model):
    case = case_of(model.problem)
    row = case.ask(case.tested(1.3, 1.4), model.name).row(0, named=True)
    assert (row["lower"], row["characteristic"], row["moved"], row["status"]) == (None, None, 0, "not-benchmarked")
    assert model.other_member in row["reason"]


def test_an_equation_that_makes_a_stronger_member_weaker_is_named(case, catalogue, invented):
    name = case.concrete
    strength = case.row()["prediction"] * case.inputs[name]
    formula = (lambda fc: strength / fc) if name == "fc" else (lambda fco: strength / fco)
    reversed_ = frpbench.Equation("reversed", formula, case.problem.name)
    predictor = Predictor.of(case.problem.name, invented(case.problem.name), plugins=[reversed_], repeats=1, jobs=1)
    table = Case(predictor, case.inputs).ask(model="reversed")
    assert f"the equation gives less with a larger {name}" in " ".join(render_predictions(table, "table").split())
    assert f"larger {name}" not in " ".join(case.row()["warnings"])


def test_a_closed_wrap_that_comes_out_weakest_is_named(case_of):
    beam = {"b": 200, "h": 450, "d": 400, "z_bot": 450, "ffu": 2500, "tf": 0.165, "scheme": ["U", "wrap"]}
    open_jacket, wrap = case_of("strengthened-shear").ask(**beam).to_dicts()
    assert wrap["prediction"] < open_jacket["prediction"]
    assert "the equation gives more with scheme = U, although that member is weaker" in wrap["warnings"]


def test_unanchored_ends_are_ok_only_under_two_thirds_of_the_concretes_shear(case_of):
    """0.67*Vc is 0.67*0.17*sqrt(35)*200*260 = 35 kN, and the beam fails near 75 kN m."""
    case = case_of("strengthened-flexure")
    table = case.ask(a=[1000, 1000, 1000, 3000], anchored=["yes", "no", None, "no"])
    assert [any("peel off" in text for text in texts) for texts in table["unreliable"]] == [False, True, True, False]
    assert table["status"][:3].to_list() == ["ok", "unreliable", "unreliable"]
    assert "anchored" not in table["ignored"][0]


def test_the_output_leads_with_one_number_and_fits_on_a_screen(case, catalogue, monkeypatch):
    """The leaderboard's advice takes a learner's fits, so the reference equation stands in for it here."""
    monkeypatch.setenv("COLUMNS", "80")
    reference = case.problem.reference.name
    codes = [m.name for m in catalogue.models_of(case.problem.name) if m.family == "guide" and m.name != reference]
    table = case.ask(model=[*codes[:1], reference])
    table = pl.concat([table.head(1)] * len(codes) + [table.tail(1)])
    table = table.with_columns(advised=pl.when(model=reference).then(pl.lit("most accurate")))
    lines = render_predictions(table, "table").splitlines()
    lead = table.row(-1, named=True)
    assert lines[0].startswith(f"Characteristic {case.problem.target.name} = ")
    assert float(lines[0].split()[3]) == pytest.approx(lead["characteristic"], rel=0.005)
    assert f"Status: {lead['status']}." in lines[0] and lines[1].startswith(f"By {reference}, the advised model.")
    headline = " ".join(" ".join(lines[: lines.index("")]).split())
    assert case.problem.not_covered and all(failure in headline for failure in case.problem.not_covered)
    assert ("recalled, not checked" in headline) == (lead["verified"] == "R")
    assert len(lines) <= SCREEN and max(map(len, lines)) <= 80

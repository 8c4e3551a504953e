"""Strengthened beams against values that were worked out elsewhere, and what hybrids and designers are told."""

import numpy as np
import pytest
from pytest import approx

from frpbench.core.model import is_recalled, verification_words
from frpbench.formulas.model_info import describe_model
from frpbench_learners.hybrid.rows import equations_of
from frpbench_members.strengthened_flexure.equations import EXAMPLE as PLATED
from frpbench_members.strengthened_shear.equations import EXAMPLE as WRAPPED

BARE = 112.401  # kN: the concrete and stirrups of the beam in shear


def test_fib_90_debonds_at_the_worked_stress_where_the_frp_is_too_strong_to_rupture(specimens, predict):
    beams = specimens("strengthened-shear", *(WRAPPED | {"wf_sf": 1, "ffu": 6000, "scheme": s} for s in ("U", "wrap")))
    area = 2 * 0.167 * 315
    assert predict("fib-90-shear", beams) == approx(
        BARE + area * np.array([1429.27, 0.8 * 0.32 * 6000]) / 1000, abs=0.002
    )


def test_fib_90_has_the_stated_scores_on_upright_jackets(dataset, predict):
    tests = dataset("frp-strengthened-beam-shear-as-published")
    rows = (tests.columns["scheme"] != "side") & (tests.columns["beta"] == 90)
    ratio = (tests.target / predict("fib-90-shear", tests))[rows]
    assert (rows.sum(), 100 * np.abs(1 / ratio - 1).mean()) == (204, approx(34.21, abs=0.005))
    assert ratio.mean() == approx(1.578, abs=0.0005)


def test_cnr_predicts_nothing_that_its_source_does_not_cover(specimens, predict):
    beams = specimens("strengthened-shear", WRAPPED, WRAPPED | {"scheme": "U", "beta": 45})
    assert np.isnan(predict("cnr-dt200-r1-shear", beams)).all()


@pytest.mark.parametrize(
    ("problem", "beam", "name", "unreduced", "count"),
    [
        ("strengthened-flexure", PLATED, "aci-440-2r-17-flexure", 75.076, 8),
        ("strengthened-shear", WRAPPED, "aci-440-2r-17-shear", 160.990, 7),
    ],
)
def test_hybrids_blend_aci_without_psi_f_and_no_later_equation(
    installed, specimens, problem, beam, name, unreduced, count
):
    blend = {equation.name: equation for equation in equations_of(installed.problem(problem))}
    assert blend[name].predict(specimens(problem, beam).columns)[0] == approx(unreduced, abs=5e-4)
    assert len(blend) == count


def test_best_equation_may_choose_the_equations_that_hybrids_leave_out(installed):
    names = {equation.name for equation in installed.problem("strengthened-shear").candidates}
    assert names >= {"cnr-dt200-r1-shear", "fib-90-shear"}


@pytest.mark.parametrize(
    ("problem", "beam", "name"),
    [("strengthened-flexure", PLATED, "aci-440-2r-17-flexure"), ("strengthened-shear", WRAPPED, "aci-440-2r-17-shear")],
)
def test_aci_flags_concrete_under_17_mpa(installed, specimens, problem, beam, name):
    columns, aci = specimens(problem, beam | {"fc": 16}, beam | {"fc": 17}).columns, installed.model(name, problem)
    assert [rows.tolist() for rows in aci.flags(columns, aci.predict(columns)).values()] == [[True, False]]


def test_ends_that_are_unanchored_or_unstated_hold_up_to_two_thirds_of_the_concretes_shear(installed, specimens):
    """Vc is 0.17*sqrt(35)*200*260 = 52.30 kN. 0.67 of it, on a shear span of 1 m, is 35.04 kNm."""
    (rule,) = installed.problem("strengthened-flexure").design_checks
    beams = specimens("strengthened-flexure", *(PLATED | {"anchored": label} for label in ("yes", "no", None)))
    assert rule.met({**beams.columns, "M": np.full(3, 35.0)}).tolist() == [True, True, True]
    assert rule.met({**beams.columns, "M": np.full(3, 35.1)}).tolist() == [True, False, False]
    assert "recalled" in rule.text


def test_no_model_reads_whether_the_ends_are_anchored(installed):
    problem = installed.problem("strengthened-flexure")
    read = [*problem.learner_inputs, *(name for equation in problem.candidates for name in equation.argument_names)]
    assert "anchored" not in problem.measured_behind(read)


@pytest.mark.parametrize(
    ("problem", "name", "words"),
    [
        ("beam-shear", "csa-s806-12-shear", "recalled, not checked against the standard"),
        ("slab-punching", "ec2-2023-punching", "recalled, not checked against the original"),
        ("beam-shear", "jsce-1997", "checked against other programs, not the standard"),
        ("beam-shear", "ridge", ""),
    ],
)
def test_a_model_and_its_stored_description_give_the_same_plain_words(installed, problem, name, words):
    model = installed.model(name, problem)
    for one in (model, describe_model(model, installed.problem(problem))):
        assert (verification_words(one), is_recalled(one)) == (words, words.startswith("recalled"))


@pytest.mark.parametrize(
    ("problem", "name"), [("slab-punching", "ec2-2023-punching"), ("bar-bond", "aci-440-1r-03-bond")]
)
def test_a_rule_that_its_standard_may_not_hold_is_not_cited_as_that_standard(installed, problem, name):
    info = describe_model(installed.model(name, problem), installed.problem(problem))
    assert (info.family, info.citation, info.reference) == ("equation", "", None)
    assert "steel" in info.title

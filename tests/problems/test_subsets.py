"""Scores of the shear and bond equations on parts of their datasets, worked out without the project's code."""

import numpy as np
import pytest
from pytest import approx

# On slender beams, the MAPE and the mean and CoV of measured/predicted. Then the MAPE on deep beams.
BEAMS = {
    "csa-s806-12-shear": (20.16, 1.141, 0.313, 38.34),
    "nehdi-2007": (20.36, 1.157, 0.331, 44.92),
    "razaqpur-isgor-2006": (23.58, 1.068, 0.380, 48.88),
    "alam-hussein-2013": (22.32, 1.247, 0.396, 53.85),
    "kara-2011": (20.50, 1.082, 0.340, 63.57),
    "hoult-2008": (21.78, 1.259, 0.349, 62.28),
    "en-1992-2023-shear": (22.25, 1.238, 0.365, 66.63),
    "el-sayed-2006": (26.13, 1.385, 0.347, 72.63),
    "csa-s6-14": (29.58, 1.452, 0.322, 67.31),
    "isis-2007": (30.17, 1.209, 0.381, 68.51),
    "cnr-dt203-2006": (33.47, 0.905, 0.343, 61.59),
}
# The MAPE on FRP under 1 mm thick, and on the rest.
JOINTS = {
    "maeda-1997": (19.70, 25.81),
    "lu-2005": (21.02, 22.75),
    "fib-mc2010-bond": (20.36, 29.54),
    "fib-90-bond": (19.96, 31.01),
    "seracino-2007": (23.02, 23.63),
    "cnr-dt200-r1-bond": (22.13, 27.73),
    "fib-14-bond": (21.43, 30.93),
    "wu-jiang-2013": (22.22, 34.31),
    "tr55-bond": (36.20, 32.88),
    "dai-2005": (31.68, 57.60),
}
MEANT_FOR_DEEP_BEAMS = {"csa-s806-12-shear", "nehdi-2007", "razaqpur-isgor-2006", "alam-hussein-2013"}


def mape(measured_over_predicted):
    return round(100 * np.abs(1 / measured_over_predicted - 1).mean(), 2)


@pytest.mark.parametrize("name", BEAMS)
def test_slender_and_deep_beams(installed, dataset, predict, name):
    tests = dataset("frp-rc-beam-shear-as-published")
    predicted = predict(name, tests)
    ratio = tests.target / predicted
    is_deep = tests.columns["a_d"] < 2.5
    slender = ratio[~is_deep]
    mean, cov = slender.mean(), slender.std(ddof=1) / slender.mean()
    assert (mape(slender), round(mean, 3), round(cov, 3), mape(ratio[is_deep])) == BEAMS[name]

    flags = installed.model(name, "beam-shear").flags(tests.columns, predicted)
    assert sum(rows.sum() for rows in flags.values()) == (0 if name in MEANT_FOR_DEEP_BEAMS else 168)


@pytest.mark.parametrize("name", JOINTS)
def test_thin_and_thick_frp(dataset, predict, name):
    tests = dataset("frp-sheet-bond-as-published")
    ratio = tests.target / predict(name, tests)
    is_thin = tests.columns["tf"] < 1
    assert (mape(ratio[is_thin]), mape(ratio[~is_thin])) == JOINTS[name]


@pytest.mark.parametrize(("name", "error", "mean"), [("maeda-1997", 34.94, 0.852), ("lu-2005", 27.95, 1.054)])
def test_joints_on_weak_concrete(dataset, predict, name, error, mean):
    tests = dataset("frp-sheet-bond-as-published")
    ratio = (tests.target / predict(name, tests))[tests.columns["fc"] < 20]
    assert (len(ratio), mape(ratio), ratio.mean()) == (55, error, approx(mean, abs=5e-4))


@pytest.mark.parametrize(
    ("data", "name", "params", "error"),
    [
        ("frp-rc-beam-shear-as-published", "hoult-2008", {"ag": 10}, 35.05),
        ("frp-rc-beam-shear-as-published", "hoult-2008", {"ag": 25}, 33.24),
        ("frp-rc-beam-shear-as-published", "en-1992-2023-shear", {"d_lower": 8}, 38.56),
        ("frp-rc-beam-shear-as-published", "en-1992-2023-shear", {"d_lower": 24}, 33.89),
        ("gfrp-cylinders", "aci-440-2r-17", {"strain_limit": False}, 13.86),
    ],
)
def test_what_an_equation_assumes_can_be_changed(dataset, predict, data, name, params, error):
    tests = dataset(data)
    assert mape(tests.target / predict(name, tests, **params)) == error

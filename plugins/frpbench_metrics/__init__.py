"""The metrics of the field. y is measured, p is predicted, both in physical units."""

import math

import numpy as np

import frpbench
from frpbench import Array, Metric

# A ratio that is 1.2 on paper may be 1.2000000000000002 in floating point.
EDGE = 1e-12
# A table heads each ratio with its direction.
MEASURED_OVER, PREDICTED_OVER = "meas/pred", "pred/meas"


def _over(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else math.nan


def _centred(values: Array) -> Array:
    """Exactly zero for equal values, whose computed mean may differ from them by rounding."""
    return values - values.mean() if np.ptp(values) else np.zeros_like(values)


def _squares(values: Array) -> float:
    return float(values @ values)


def _share_between(ratio: Array, low: float, high: float) -> float:
    return float(np.mean((ratio >= low - EDGE) & (ratio <= high + EDGE)))


def r(y: Array, p: Array) -> float:
    return _over(float(_centred(y) @ _centred(p)), math.sqrt(_squares(_centred(y)) * _squares(_centred(p))))


def rmse(y: Array, p: Array) -> float:
    return math.sqrt(_squares(y - p) / len(y))


def ns(y: Array, p: Array) -> float:
    return 1 - _over(_squares(y - p), _squares(_centred(y)))


def ia(y: Array, p: Array) -> float:
    return 1 - _over(_squares(y - p), _squares(np.abs(p - y.mean()) + np.abs(_centred(y))))


def dw(y: Array, p: Array) -> float:
    return _over(_squares(np.diff(y - p)), _squares(y - p))


def _fractional_difference(a: float, b: float) -> float:
    return _over(2 * (a - b), a + b)


def _ratio_sd(y: Array, p: Array, centre: float) -> float:
    return 100 * math.sqrt(_over(_squares(p / y - centre), len(y) - 1))


def cov(y: Array, p: Array) -> float:
    ratios = y / p
    if len(y) < 2 or (p <= 0).any():
        return math.nan
    return float(ratios.std(ddof=1) / ratios.mean())


def fractile_5(y: Array, p: Array) -> float:
    # A prediction of zero or less is on the safe side of any test, however wrong it is.
    return float(np.quantile(np.where(p > 0, y / p, np.finfo(float).max), 0.05))


@frpbench.hookimpl
def frpbench_metrics() -> list[Metric]:
    return [
        Metric("r", r, 1, label="R", meaning="Pearson's correlation; blind to bias"),
        Metric(
            "mape",
            lambda y, p: 100 * np.abs(p / y - 1).mean(),
            0,
            label="MAPE",
            unit="%",
            meaning="mean absolute percentage error",
            aliases=["aae"],
        ),
        Metric("rmse", rmse, 0, label="RMSE", unit="target", meaning="root mean squared error"),
        Metric("ns", ns, 1, label="NS", meaning="Nash-Sutcliffe efficiency, or R2; may be negative", aliases=["r2"]),
        Metric(
            "a20",
            lambda y, p: _share_between(y / p, 0.8, 1.2),
            1,
            meaning="share with measured/predicted from 0.8 to 1.2",
        ),
        Metric("ia", ia, 1, label="IA", meaning="Willmott's index of agreement"),
        Metric("dw", dw, 2, label="DW", meaning="Durbin-Watson; depends on row order, not accuracy"),
        Metric("mae", lambda y, p: np.abs(y - p).mean(), 0, label="MAE", unit="target", meaning="mean absolute error"),
        Metric("r2-pearson", lambda y, p: r(y, p) ** 2, 1, meaning="R squared; blind to bias"),
        Metric(
            "ns-pred-mean",
            lambda y, p: 1 - _over(_squares(y - p), _squares(y - p.mean())),
            1,
            meaning="NS about the mean prediction, which hides bias",
        ),
        Metric(
            "fv",
            lambda y, p: _fractional_difference(_centred(y).std(), _centred(p).std()),
            0,
            label="FV",
            meaning="fractional variance, from standard deviations",
        ),
        Metric(
            "fv-variance",
            lambda y, p: _fractional_difference(_centred(y).var(), _centred(p).var()),
            0,
            meaning="fractional variance, from variances",
        ),
        Metric(
            "fac2",
            lambda y, p: _share_between(p / y, 0.5, 2),
            1,
            label="FAC2",
            meaning="share with predicted/measured from 0.5 to 2",
        ),
        Metric(
            "mean-obs-over-pred",
            lambda y, p: (y / p).mean(),
            1,
            unit=MEASURED_OVER,
            meaning="mean of measured/predicted; below 1 is unsafe",
        ),
        Metric(
            "cov",
            cov,
            0,
            label="CoV",
            unit=MEASURED_OVER,
            meaning="sample coefficient of variation of measured/predicted",
        ),
        Metric("cv-rmse", lambda y, p: 100 * rmse(y, p) / y.mean(), 0, unit="%", meaning="RMSE over the measured mean"),
        Metric(
            "nmbe",
            lambda y, p: 100 * (p - y).mean() / y.mean(),
            0,
            label="NMBE",
            unit="%",
            meaning="normalised mean bias; above 0 overpredicts",
        ),
        Metric(
            "relative-mse",
            lambda y, p: 100 * _squares(p / y - 1) / len(y),
            0,
            unit="%",
            meaning="mean squared relative error",
        ),
        Metric(
            "sd-ratio",
            lambda y, p: _ratio_sd(y, p, (p / y).mean()),
            0,
            unit="%",
            label=f"sd-ratio {PREDICTED_OVER}",
            meaning="sample SD of predicted/measured",
        ),
        Metric(
            "sd-ratio-as-printed",
            lambda y, p: _ratio_sd(y, p, p.mean() / y.mean()),
            0,
            unit="%",
            label=f"sd-ratio-as-printed {PREDICTED_OVER}",
            meaning="the same, about the ratio of the means",
        ),
        Metric(
            "e-tot",
            lambda y, p: 100 * np.abs(y - p).sum() / y.sum(),
            0,
            unit="%",
            meaning="total absolute error over the measured total",
        ),
        Metric(
            "ratio-mean",
            lambda y, p: (p / y).mean(),
            1,
            unit=PREDICTED_OVER,
            meaning="mean of predicted/measured; above 1 is unsafe",
        ),
        Metric(
            "ratio-cov",
            lambda y, p: _over((p / y).std(), (p / y).mean()),
            0,
            unit=PREDICTED_OVER,
            meaning="coefficient of variation of predicted/measured",
        ),
        Metric("unconservative", lambda y, p: np.mean(p > y), 0, meaning="share predicted above the measured value"),
        Metric(
            "fractile-5",
            fractile_5,
            1,
            unit=MEASURED_OVER,
            meaning="5% fractile of measured/predicted; below 1 is unsafe",
        ),
    ]

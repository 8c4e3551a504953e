"""A model's signed error against each input, with the slopes of the error model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from frpbench.core.arrays import Array
from frpbench.data.specimens import Specimens
from frpbench.output.tables import number
from frpbench.scoring.error_model import ErrorModel, Slope
from frpbench.scoring.input_space import NumberAxis, inputs_of
from frpbench.scoring.prediction_interval import PredictionInterval
from frpbench.scoring.result import Result
from frpbench.views.figures.axes import Axis, reference
from frpbench.views.figures.figure import Rows, Spec, layer
from frpbench.views.figures.layers import input_layers
from frpbench.views.figures.one_model import MAX_DENSITY_RATIO, ratio_axis
from frpbench.views.figures.style import VERMILION
from frpbench.views.figures.view import View

LINE_POINTS = 25


@dataclass(frozen=True)
class ErrorSlopes:
    """Of the tests that a model's mean and CoV count: those within its validity, if they are enough."""

    tests: int
    fault: str = ""  # why there are no slopes, if there are none
    by_input: Mapping[str, Slope] = field(default_factory=dict)
    fitted: ErrorModel | None = None

    @classmethod
    def of(cls, result: Result, tests: Specimens) -> Self:
        interval = PredictionInterval.of(result, tests)
        counted = interval.statistics
        if interval.fault:
            return cls(counted.tests, interval.fault)
        if (counted.ratios <= 0).any():
            return cls(counted.tests, "some tests have a measured value of zero or less")
        fitted = ErrorModel.fit(tests, np.log(counted.all_ratios).mean(axis=0), counted.rows, inputs_of(tests))
        return cls(counted.tests, "", fitted.slopes(), fitted)

    def lines(self, name: str, values: Array) -> Array:
        """Measured/predicted at the slope and at each end of its interval, through the centre of the tests."""
        assert self.fitted
        axis = self.fitted.space.axes[name]
        assert isinstance(axis, NumberAxis)
        from_centre = axis.place(values)[:, 0] * axis.spread
        return np.exp(self.fitted.centre + np.outer(self.by_input[name], from_centre))


def ratios_against_inputs(view: View, model: str, slopes: ErrorSlopes, beside: Sequence[str]) -> list[Spec]:
    """As pages. Its axis of measured/predicted is that of the models `beside` it too."""
    tests, ratios = view.tests, view.ratios(model).first_repeat()
    up = ratio_axis(view, beside, MAX_DENSITY_RATIO)
    panels = []
    for name, layers in input_layers(tests, ratios, up).items():
        values = tests.inputs[name].among(ratios)
        notes = ["Mean ± SD"] if values.is_text else []
        layers.append(reference(up, 1, "y"))
        if (slope := slopes.by_input.get(name)) and (span := values.span(tests.axes[name])):
            layers += _slope_layers(slopes, name, span, tests.axes[name], up)
            value, low, high = (number(end, 2).replace("-", "−") for end in slope)
            notes += [f"Slope {value}", f"({low} to {high})"]
        panels.append(tests.style.panel(layers, len(tests.inputs), (230, 170), "", *notes))
    return tests.style.pages(panels)


def _slope_layers(slopes: ErrorSlopes, name: str, span: Sequence[float], across: Axis, up: Axis) -> list[Spec]:
    spaced = np.geomspace if span[0] > 0 else np.linspace
    x = spaced(span[0], span[1], LINE_POINTS)
    y, low, high = slopes.lines(name, x)
    rows = Rows(x=x, y=y, low=up.clip(low), high=up.clip(high))
    band = {"type": "area", "color": VERMILION, "fillOpacity": 0.25}
    line = {"type": "line", "color": VERMILION, "strokeWidth": 1.5, "clip": True}
    return [
        layer(rows, band, x=across.channel("x"), y=up.channel("low"), y2={"field": "high"}),
        layer(rows, line, x=across.channel("x"), y=up.channel("y")),
    ]

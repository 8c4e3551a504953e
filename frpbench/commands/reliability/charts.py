"""The reliability index against the factor, and against the ratio of live to dead load."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from frpbench.commands.reliability.assessment import Assessment
from frpbench.commands.reliability.criteria import Criteria
from frpbench.commands.reliability.factors import fits_of, lowest_index
from frpbench.commands.reliability.fits import Fit
from frpbench.commands.reliability.form import Loads
from frpbench.commands.reliability.text import MARK, combination_text, marked, tests_text
from frpbench.core.arrays import Array
from frpbench.views.figures.axes import Axis, reference
from frpbench.views.figures.figure import Rows, Spec, grid, label, layer, panel
from frpbench.views.figures.style import PALETTE

LINES_IN_A_PANEL = 6
DASHES = [[1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [4, 4], [13, 3]]
POINTS = 61


def against_factor(assessments: Sequence[Assessment], criteria: Criteria) -> Spec:
    """For assessments of one dataset that have factors."""
    reaching = [found.factors.phi_for_beta for found in assessments if found.factors]
    factors = [criteria.phi, *reaching]
    axis = Axis.linear("Resistance factor, phi", min(0.3, 0.8 * min(factors)), max(1, *factors))
    loads = Loads.factored_to_one(criteria.combination, criteria.live_to_dead)

    def indices(fits: Sequence[Fit], phi: Array) -> Array:
        with np.errstate(divide="ignore"):  # the axis may start at zero
            return lowest_index(fits, phi, loads)

    return _chart(assessments, criteria, axis, criteria.phi, indices, f"L/D = {criteria.live_to_dead:g}")


def against_load_ratio(assessments: Sequence[Assessment], criteria: Criteria) -> Spec:
    axis = Axis.linear("Live load / dead load", 0, max(4, criteria.live_to_dead))

    def indices(fits: Sequence[Fit], live_to_dead: Array) -> Array:
        loads = Loads.factored_to_one(criteria.combination, live_to_dead)
        return lowest_index(fits, criteria.phi, loads)

    return _chart(assessments, criteria, axis, criteria.live_to_dead, indices, f"phi = {criteria.phi:g}")


def _chart(
    assessments: Sequence[Assessment],
    criteria: Criteria,
    across: Axis,
    asked: float,
    indices: Callable[[Sequence[Fit], Array], Array],
    held: str,
) -> Spec:
    steps = np.linspace(across.ends[0], across.ends[1], POINTS)
    fitted = {marked(found): fits_of(found.statistics) for found in assessments}
    curves = {name: indices(fits, steps) for name, fits in fitted.items()}
    of_whole_sample = {name: indices([whole], steps) for name, (whole, _) in fitted.items()}
    shown = np.concatenate([[0, criteria.target + 0.5], *curves.values(), *of_whole_sample.values()])
    up = Axis.linear("Reliability index, beta", np.nanmin(shown), np.nanmax(shown))

    def lines(names: list[str], betas: Mapping[str, Array], **style: float) -> Spec:
        points = np.concatenate([betas[name] for name in names])
        legend = {"columns": 2, "symbolType": "stroke", "symbolSize": 600, "symbolOpacity": 1, "symbolStrokeWidth": 1.8}
        return layer(
            Rows(step=np.tile(steps, len(names)), beta=points, model=np.repeat(names, POINTS)),
            {"type": "line", **style},
            x=across.channel("step"),
            y=up.channel("beta"),
            color=label("model", scale={"range": PALETTE}, legend=legend),
            strokeDash=label("model", scale={"range": DASHES}, legend=legend),
        )

    panels = []
    for part in np.array_split(list(curves), math.ceil(len(curves) / LINES_IN_A_PANEL)):
        faint = lines(part.tolist(), of_whole_sample, strokeWidth=1, opacity=0.45)
        bold = lines(part.tolist(), curves, strokeWidth=1.8)
        panels.append(panel([reference(up, criteria.target, "y"), reference(across, asked), faint, bold], 380, 260))

    subtitle = [
        f"FORM, with loads of {combination_text(criteria)} and {held}.",
        "Bold lines: the safer of the two fits. Faint lines: the whole sample, where it gives more.",
        "Black lines: the target, and the case in the table. This is no verdict on a standard.",
    ]
    if any(any(found.remarks()) for found in assessments):
        subtitle.append(f"{MARK} See the remarks in the table.")
    return grid(panels, columns=2) | {
        "title": {"text": tests_text(assessments[0]), "subtitle": subtitle, "offset": 12},
        "resolve": {"scale": {"color": "independent", "strokeDash": "independent"}},
    }

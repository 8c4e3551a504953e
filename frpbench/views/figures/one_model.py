"""The figures of one model's predictions and errors. Some set a few models side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from frpbench.output.tables import number
from frpbench.scoring.error_statistics import RATIO
from frpbench.scoring.metric_names import CORRELATION, FRACTILE, MAPE
from frpbench.views.figures.axes import CLASSES, Axis, reference
from frpbench.views.figures.disclosure import Errors, PerTest
from frpbench.views.figures.figure import Figure, Rows, Spec, amount, grid, label, layer, panel
from frpbench.views.figures.layers import OTHER_STUDIES, cloud, group_means, input_layers
from frpbench.views.figures.style import BLUE, INK, VERMILION, Style
from frpbench.views.figures.view import View

SIGN = "Error is predicted less measured, in per cent of measured: above zero is unsafe."
BEST, BEST_OF_FAMILY = 6, 3  # models in the parity plot of a ranking
MAX_ON_HOVER = 12
MAX_STUDIES = 60  # that a figure can list legibly
MAX_CUMULATIVE_RATIO, MAX_DENSITY_RATIO = 4, 3  # where the axes of measured/predicted end
DOTTED = {"type": "rule", "color": INK, "strokeDash": [2, 3]}


@dataclass(frozen=True)
class ParityPanel:
    title: str
    predicted: PerTest
    notes: Sequence[str]


def parity_frame(axis: Axis, quantity: str, band: float, style: Style) -> tuple[Axis, Axis, Spec]:
    """The axes of a parity plot, across and up, and its lines: exact, and `band` per cent off."""
    across = replace(axis, title=f"Measured {quantity}")
    up = replace(axis, title=f"Predicted {quantity}")
    slopes = np.repeat([1, 1 - band / 100, 1 + band / 100], 2)
    x = np.tile(across.ends, 3)
    dashes = label("line", scale={"range": [[1, 0], [5, 4]]})
    if style.is_print:  # a paper's caption explains the lines
        dashes["legend"] = None
    lines = layer(
        Rows(x=x, y=slopes * x, slope=slopes, line=["exact"] * 2 + [f"±{band:g}%"] * 4),
        {"type": "line", "color": INK, "strokeWidth": 1, "clip": True},
        x=across.channel("x"),
        y=up.channel("y"),
        detail=label("slope"),
        strokeDash=dashes,
    )
    return across, up, lines


def parity_plot(view: View, plots: Sequence[ParityPanel], side: int = 230, columns: int = 3) -> list[Spec]:
    """Predicted against measured, as pages. `side` and `columns` are for a screen."""
    tests, measured, style = view.tests, view.measured, view.tests.style
    across, up, lines = parity_frame(measured.axis("", below=0.75, above=1.15), view.quantity, view.band, style)
    inputs = {tests.title(name): values for name, values in list(tests.inputs.items())[:MAX_ON_HOVER]}
    panels = []
    for plot in plots:
        points = cloud(tests, len(plots), across, measured, up, plot.predicted, None if style.is_print else inputs)
        beyond = plot.predicted.beyond(up) or measured.among(plot.predicted).beyond(across)
        panels.append(style.panel([points, lines], len(plots), (side, side), plot.title, *plot.notes, beyond))
    return style.pages(panels, columns)


def parity_of_model(view: View, model: str) -> Figure:
    """Under holdout, a panel for each split."""
    (spec,) = parity_plot(view, _split_panels(view, [model]), side=380 if len(view.splits) == 1 else 280)
    return Figure("predicted", "Predicted against measured", _parity_caption(view), spec)


def parity_of_best(view: View) -> Figure:
    """Under holdout, a row for each of fewer models, with its splits side by side."""
    most = BEST_OF_FAMILY if view.family else BEST
    models = list(view.scored)[: most // len(view.splits)]
    (spec,) = parity_plot(view, _split_panels(view, models), columns=len(view.splits) if len(view.splits) > 1 else 3)
    return Figure("predicted", "The best models, predicted against measured", _parity_caption(view), spec)


def _split_panels(view: View, models: Sequence[str]) -> list[ParityPanel]:
    panels = []
    for model in models:
        for part in view.splits:
            row = view.rows(part)[model]
            title = view.marked(model, in_full=True) + (f", {part}" if len(view.splits) > 1 else "")
            scores = f"MAPE {number(row[MAPE], 1)}%, R {number(row[CORRELATION])}, n = {row['n']:,}"
            panels.append(ParityPanel(title, view.predicted(model, part), [scores]))
    return panels


def _parity_caption(view: View) -> str:
    repeats = view.repeats
    shown = f" The plot shows the first of {repeats} repeats; the scores are means of all." if repeats > 1 else ""
    return f"Above the solid line a model is unsafe. Dashed lines are {view.band:g}% off the measured value.{shown}"


def ratio_axis(view: View, models: Sequence[str], most: float) -> Axis:
    ends = np.array([view.ratios(model).axis("").ends for model in models])
    return Axis.linear(RATIO.capitalize(), min(ends.min(), 0.8), float(np.clip(ends.max(), 1.2, most)))


def ratio_densities(view: View, models: Sequence[str]) -> Spec:
    """A frequency polygon of measured/predicted for each model."""
    axis = ratio_axis(view, models, MAX_DENSITY_RATIO)
    names = [view.marked(model) for model in models]
    count = min(view.ratios(model).count for model in models)
    classes = np.linspace(axis.edges[0], axis.edges[-1], int(np.clip(2 * np.sqrt(count), 6, CLASSES)) + 1)
    series = view.tests.style.series("name", names, columns=1)
    lines = []
    for model, name in zip(models, names, strict=True):
        ratios = view.ratios(model)
        cuts, counts = ratios.bins(classes)
        density = np.repeat(counts / ratios.count / np.diff(classes[cuts]), np.diff(cuts))  # flat over joined classes
        rows = Rows(x=(classes[:-1] + classes[1:]) / 2, y=density, name=[name] * len(density))
        place = {"x": axis.channel("x"), "y": amount("y", title="Density")}
        lines.append(layer(rows, {"type": "line", "strokeWidth": 1.5}, **place, **series))
    return panel([reference(axis, 1), *lines], 290, 220)


def ratio_distribution(view: View, model: str) -> Figure:
    """The cumulative distribution of measured/predicted, from which a fractile can be read."""
    ratios, fractile = view.ratios(model), view.scored[model][FRACTILE]
    axis = ratio_axis(view, [model], MAX_CUMULATIVE_RATIO)
    steps = np.linspace(axis.edges[0], axis.edges[-1], 121)
    cuts, counts = ratios.bins(np.r_[-np.inf, steps, np.inf])
    curves = {"Tests": (steps[cuts[1:-1] - 1], np.cumsum(counts)[:-1] / ratios.count)}
    bias, cov = view.bias_and_cov(model)
    notes = ["No log-normal: the ratios do not vary, or a prediction is zero or less"]
    if cov > 1e-9:
        spread = np.sqrt(np.log1p(cov**2))
        normal = NormalDist(np.log(bias) - spread**2 / 2, spread)
        curves["Log-normal"] = steps, np.array([normal.cdf(np.log(step)) if step > 0 else 0.0 for step in steps])
        notes = [f"Mean {number(bias, 2)}, CoV {number(cov, 2)}, of {ratios.count:,} tests"]
    lines = layer(
        Rows(
            ratio=np.concatenate([ratio for ratio, _ in curves.values()]),
            share=np.concatenate([shares for _, shares in curves.values()]).round(3),
            curve=np.repeat(list(curves), [len(ratio) for ratio, _ in curves.values()]),
        ),
        {"type": "line", "strokeWidth": 1.8},
        x=axis.channel("ratio"),
        y=Axis.linear("Cumulative share of tests", 0, 1).channel("share"),
        color=label("curve", scale={"range": [BLUE, VERMILION]}),
        strokeDash=label("curve", scale={"range": [[1, 0], [6, 3]]}),
    )
    layers = [reference(axis, 1), lines]
    if fractile is not None:
        layers.append(layer(Rows(at=axis.clip(np.array([fractile]))), DOTTED, x=axis.channel("at")))
        notes.append(f"Dotted: the 5% fractile, {number(fractile, 2)}, with studies weighed alike")
    chart = panel(layers, 380, 300, view.marked(model, in_full=True), *notes)
    caption = (
        "Held-out tests of every repeat, within the model's validity if enough are. To the left of 1 a prediction is "
        "unsafe. The log-normal has the tests' mean and CoV."
    )
    return Figure("ratio", "Distribution of measured over predicted", caption, chart)


def against_inputs(view: View, model: str) -> Figure | None:
    if not view.tests.inputs:
        return None
    errors = view.errors(model).first_repeat()
    up = Errors.common_axis([errors])
    panels = []
    for layers in input_layers(view.tests, errors, up).values():
        panels.append(view.tests.style.panel([*layers, reference(up, 0, "y")], len(view.tests.inputs), (230, 170)))
    heading = {"text": view.marked(model, in_full=True), "subtitle": errors.beyond(up)}
    caption = f"{SIGN} A trend shows what the model misses. First repeat; categories show the mean and one SD."
    return Figure("residuals", "Errors against each input", caption, grid(panels) | {"title": heading})


def by_study(view: View, model: str) -> Figure | None:
    if not view.tests.has_studies:
        return None
    errors = view.errors(model).first_repeat()
    axis = Errors.common_axis([errors])
    studies = view.tests.studies.among(errors).groups(MAX_STUDIES, OTHER_STUDIES)
    layers = [reference(axis, 0), *group_means(studies, errors, axis)]
    pooled = " The smallest studies are pooled." if OTHER_STUDIES in studies else ""
    caption = f"{SIGN} The mean and one SD of each study in the first repeat, with its number of tests.{pooled}"
    chart = panel(layers, 380, {"step": 15}, view.marked(model, in_full=True), errors.beyond(axis))
    return Figure("studies", "Errors by study", caption, chart)

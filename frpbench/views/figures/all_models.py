"""All the models at once. Each has a row of its own, so that fifty read as well as five."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from frpbench.core.arrays import Array
from frpbench.scoring.metric_names import MAPE
from frpbench.scoring.result import ModelInfo
from frpbench.views.figures.axes import Axis, reference
from frpbench.views.figures.disclosure import Errors
from frpbench.views.figures.figure import Figure, Rows, Spec, amount, hover, label, layer, panel
from frpbench.views.figures.one_model import SIGN
from frpbench.views.figures.style import BLUE, GREEN, GREY, INK, ORANGE, POINTS, SKY
from frpbench.views.figures.tables import rank_points_notes
from frpbench.views.figures.view import View
from frpbench.views.text.marks import tie_with

ROW = {"step": 17}
WIDTH = 400
MODEL = label("model")
TALLEST_BARS = 650  # pixels, of all the rows of panels


def _named(view: View, models: Sequence[str], each: int = 1) -> dict[str, Array]:
    """The columns by which a row is labelled, and by which the site filters it."""
    return {
        "model": np.repeat([view.labels[model] for model in models], each),
        "family": np.repeat([view.scored[model]["family"] for model in models], each),
    }


def _column(view: View, models: Sequence[str], name: str) -> Array:
    return np.array([view.scored[model][name] for model in models], dtype=float)


def _mape_axis(values: Array) -> Axis:
    """A few hopeless models must not squeeze the rest."""
    return Axis.linear("MAPE (%)", 0, min(np.nanmax(values), 5 * np.nanmedian(values)))


def _intervals(rows: Rows, axis: Axis, verdicts: list[str], told: list[Spec]) -> list[Spec]:
    shown = [v for v in verdicts if v in rows.columns["verdict"]]
    colours = dict(zip(verdicts, (BLUE, ORANGE, GREEN, GREY), strict=True))
    shapes = dict(zip(verdicts, ("circle", "square", "diamond", "triangle-up"), strict=True))
    color = label("verdict", scale={"domain": shown, "range": [colours[v] for v in shown]})
    shape = label("verdict", scale={"domain": shown, "range": [shapes[v] for v in shown]})
    dot = {"type": "point", "filled": True, "size": 55, "opacity": 1}
    return [
        layer(rows, {"type": "rule", "color": GREY}, y=MODEL, x=axis.channel("low"), x2={"field": "high"}),
        layer(rows, dot, y=MODEL, x=axis.channel("at"), color=color, shape=shape, tooltip=told),
    ]


def average_errors(view: View) -> Figure:
    models = list(view.scored)
    mape, low, high = (_column(view, models, name) for name in (MAPE, "mape_low", "mape_high"))
    axis = _mape_axis(np.fmax(mape, high))
    verdicts = ["Leader, or tied with it", "Clearly larger error", "Clearly smaller error", "No interval"]
    verdict_of = dict(zip(("yes", "no", "lower MAPE", None), verdicts, strict=True)) | {"leader": verdicts[0]}
    ties = [tie_with(row, view.scored[models[0]]) for row in view.scored.values()]
    ends = {"at": axis.clip(mape), "low": axis.clip(low), "high": axis.clip(high)}
    rows = Rows(**_named(view, models), **ends, mape=mape.round(2), verdict=[verdict_of[tie] for tie in ties])
    layers = _intervals(rows, axis, verdicts, hover(model="Model", mape="MAPE (%)"))
    caption = (
        "In order of rank. Lines are 95% bootstrap intervals. A tie rests on the paired difference, not on whether "
        "two lines overlap."
    )
    chart = panel(layers, WIDTH, ROW, "", _cut_short(axis, mape), view.footnote(models))
    return Figure("errors", "Average error", caption, chart)


def _cut_short(axis: Axis, values: Array) -> str:
    return "A point at the end of the axis lies beyond it" if (axis.clip(values) != values).any() else ""


def differences(view: View, first: str | None = None) -> Figure:
    """One model against each of the others. With no `first`, every pair: the site keeps the rows that are asked for."""
    pairs = view.differences_of[first] if first else view.differences
    difference, low, high = (pairs[name].to_numpy().round(2) for name in ("difference", "low", "high"))
    reach = float(np.clip(np.abs(difference).max(), 1, 3 * np.median(_column(view, view.ranked, MAPE)) + 1))
    axis = Axis.linear("Difference in MAPE (points)", -1.2 * reach, 1.2 * reach)
    verdicts = ["Tied", "It is clearly worse", "It is clearly better", "No interval"]
    tied, worse, better, unknown = verdicts
    firsts, seconds, ties, winners = (pairs[name].to_list() for name in ("first", "second", "tied", "better"))
    undecided = {None: unknown, True: tied}
    verdict_of_pair = [
        undecided.get(is_tied, better if winner == own else worse)
        for own, is_tied, winner in zip(firsts, ties, winners, strict=True)
    ]
    rows = Rows(
        **_named(view, seconds),
        first=firsts,
        difference=difference,
        at=axis.clip(difference),
        low=axis.clip(low),
        high=axis.clip(high),
        verdict=verdict_of_pair,
    )
    layers = [reference(axis, 0), *_intervals(rows, axis, verdicts, hover(model="Against", difference="Difference"))]
    caption = (
        "Its MAPE less that of each other model, with the 95% interval of the paired difference. Left of zero it is "
        "the better of the two. Points beyond the axis are drawn at its end."
    )
    chart = panel(layers, WIDTH, ROW, first or view.ranked[0], view.footnote(view.ranked))
    return Figure("differences", "Against every other model", caption, chart)


def against_rivals(view: View, model: str) -> Figure | None:
    return differences(view, model) if model in view.ranked and len(view.ranked) > 1 else None


def violins(view: View) -> Figure:
    models = list(view.scored)
    errors = [view.errors(model) for model in models]
    axis = Errors.common_axis(errors[: (len(errors) + 1) // 2])
    edges = np.linspace(axis.edges[0], axis.edges[-1], 61)
    widths = [_density(own, edges) for own in errors]
    centres = (edges[1:] + edges[:-1]) / 2
    outline = layer(
        Rows(
            **_named(view, models, 2 * len(centres)),
            error=np.tile(np.r_[centres, centres[::-1]], len(models)),
            width=np.concatenate([np.r_[width, -width[::-1]] for width in widths]).round(2),
            step=np.tile(np.arange(2 * len(centres)), len(models)),
        ),
        {"type": "line", "interpolate": "linear-closed", "fill": SKY, "strokeWidth": 0, "aria": False},
        x=axis.channel("error"),
        y=label("model", scale={"type": "band"}),
        yOffset=amount("width", scale={"domain": [-1, 1]}),
        order=amount("step"),
        detail=MODEL,
    )
    low, median, high = np.array([own.quartiles() for own in errors], dtype=float).T
    box = Rows(**_named(view, models), low=axis.clip(low), at=axis.clip(median), high=axis.clip(high), median=median)
    middle = {"y": MODEL, "yOffset": {"datum": 0, "type": "quantitative"}}
    dot = {"type": "point", "fill": "white", "stroke": INK, "strokeWidth": 1, "size": 24, "opacity": 1}
    layers = [
        outline,
        reference(axis, 0),
        layer(box, {"type": "rule", "strokeWidth": 2.5}, **middle, x=axis.channel("low"), x2={"field": "high"}),
        layer(box, dot, **middle, x=axis.channel("at"), tooltip=hover(model="Model", median="Median error (%)")),
    ]
    caption = (
        f"{SIGN} Held-out predictions of every repeat; the bar spans the middle half and the dot is the median. "
        "Errors beyond the axis pile up at its ends."
    )
    chart = panel(layers, WIDTH, {"step": 24, "for": "position"}, "", view.footnote(models))
    return Figure("violins", "Spread of the errors", caption, chart)


def _density(errors: Errors, edges: Array) -> Array:
    """A histogram smoothed by Silverman's rule, with a peak of 1."""
    cuts, counts = errors.bins(edges)
    heights = np.repeat(counts / np.diff(cuts), np.diff(cuts))
    low, _, high = np.array(errors.quartiles(), dtype=float)
    spread = min(np.sqrt(np.cov(edges[1:], aweights=heights, ddof=0)), (high - low) / 1.34)
    bandwidth = max(0.9 * spread * errors.count**-0.2, 0.7 * (edges[1] - edges[0]))
    smooth = np.exp(-0.5 * ((edges[1:, None] - edges[1:]) / bandwidth) ** 2) @ heights
    return smooth / smooth.max()


def rank_grid(view: View) -> Figure | None:
    """Under holdout, a block for each split and their sum."""
    if not view.ranked:
        return None
    blocks = view.points
    *_, last = blocks.values()
    order = np.argsort(-last.to_numpy()[:, -1], kind="stable")
    panels: list[dict[str, object]] = []
    for title, block in blocks.items():
        points, columns = block.to_numpy()[order], block.columns
        rows = Rows(
            **_named(view, [view.ranked[index] for index in order], len(columns)),
            metric=np.tile(columns, len(order)),
            points=points.ravel(),
            share=(points / points.max(axis=0)).ravel().round(2),
        )
        place = {
            "x": label("metric", axis={"orient": "top", "labelAngle": 0, "ticks": False, "labelPadding": 4}),
            "y": label("model", axis=None if panels else {"ticks": False, "labelPadding": 4}),
        }
        shade = amount("share", scale={"domain": [0, 1], "range": POINTS}, legend=None)
        layers = [
            layer(rows, {"type": "rect", "stroke": "white", "aria": False}, **place, color=shade),
            layer(rows, {"type": "text"}, **place, text=amount("points")),
        ]
        cell = max(42, 7 * max(map(len, columns)))
        note = "" if panels else view.footnote(view.ranked)
        panels.append(panel(layers, cell * len(columns), ROW, title if len(blocks) > 1 else "", note))
    caption = " ".join([*rank_points_notes(view), "Darker is better."])
    return Figure("ranks", "Rank analysis", caption, {"hconcat": panels, "spacing": 10})


def split_gap(view: View) -> Figure | None:
    """None if no fitted model was run under both: an equation scores the same under each."""
    grouped, random = view.under("grouped"), view.under("random")
    if view.protocol == "holdout" or not (grouped and random):
        return None
    models = [m for m, row in grouped.scored.items() if m in random.scored and row["kind"] != "equation"]
    if not models:
        return None
    errors = np.c_[_column(grouped, models, MAPE), _column(random, models, MAPE)]
    axis = _mape_axis(errors)
    caption = (
        "Tests of one study are near copies, so a random split rewards memory. The gap shows how optimistic it is. "
        "Equations with nothing to fit have no gap and are left out."
    )
    layers = _gaps(_named(grouped, models), errors, axis)
    chart = panel(layers, WIDTH, ROW, "", _cut_short(axis, errors), grouped.footnote(models))
    return Figure("splits", "Unseen studies against a random split", caption, chart)


def optimism_plot(datasets: Mapping[str, Sequence[View]]) -> Figure | None:
    """The same gap for each dataset's median learner, which is picked by no score. None if no dataset has both."""
    medians = {}
    for name, views in datasets.items():
        by_protocol = {view.protocol: view for view in views}
        pair = [by_protocol[protocol] for protocol in ("grouped", "random") if protocol in by_protocol]
        if len(pair) < 2:
            continue
        learners = [model for model in pair[0].mape if model in pair[1].mape and _learns(pair[0].results[model].model)]
        if learners:
            medians[name] = [np.median([view.mape[model] for model in learners]) for view in pair]
    if not medians:
        return None
    errors = np.array(list(medians.values()))
    axis = Axis.linear("MAPE of the median learner (%)", 0, 1.05 * errors.max())
    caption = "Tests of one study are near copies, so a random split rewards memory."
    if errors.all():
        growth = np.median(errors[:, 0] / errors[:, 1])
        caption += f" On unseen studies, a learner's error is typically {growth:.1f} times that of a random split."
    chart = panel(_gaps({"model": np.array(list(medians))}, errors, axis), 340, {"step": 22})
    return Figure("finding", "Random splits against unseen studies", caption, chart)


def _learns(model: ModelInfo) -> bool:
    return model.kind == "learner" and model.family not in ("baseline", "selection")


def _gaps(named: Mapping[str, Array], errors: Array, axis: Axis) -> list[Spec]:
    """`errors` has a row for each name: its MAPE on unseen studies, and on a random split."""
    splits = ["Unseen studies (grouped)", "Random split"]
    twice = {column: np.repeat(values, 2) for column, values in named.items()}
    ends = Rows(**twice, at=axis.clip(errors).ravel(), mape=errors.ravel().round(2), split=splits * len(errors))
    gaps = Rows(**named, low=axis.clip(errors[:, 1]), high=axis.clip(errors[:, 0]))
    return [
        layer(gaps, {"type": "rule", "color": GREY}, y=MODEL, x=axis.channel("low"), x2={"field": "high"}),
        layer(
            ends,
            {"type": "point", "filled": True, "size": 55, "opacity": 1},
            y=MODEL,
            x=axis.channel("at"),
            color=label("split", scale={"domain": splits, "range": [BLUE, ORANGE]}),
            shape=label("split", scale={"domain": splits, "range": ["circle", "square"]}),
            tooltip=hover(model="Name", split="Protocol", mape="MAPE (%)"),
        ),
    ]


def split_bars(names: Sequence[str], scores: Mapping[str, Mapping[str, Array]]) -> Spec:
    """`scores` holds, for each metric's title and each split, the score of each named model."""
    height = min(30 * len(names), TALLEST_BARS // math.ceil(len(scores) / 3))
    panels = []
    for index, (title, splits) in enumerate(scores.items()):
        rows = Rows(
            name=np.tile(names, len(splits)),
            split=np.repeat([split.capitalize() for split in splits], len(names)),
            score=np.concatenate(list(splits.values())),
        )
        shades = ["white", GREY, INK] if len(splits) == 3 else ["white", INK]
        bars = layer(
            rows,
            {"type": "bar", "stroke": INK, "strokeWidth": 0.6},
            x=amount("score", title=title, axis={"tickCount": 4, "format": ".4~g"}),
            y=label("name", axis={"labels": index % 3 == 0, "ticks": False, "labelLimit": 200}),
            yOffset=label("split"),
            color=label("split", scale={"range": shades}),
        )
        panels.append(panel([bars], 165, height))
    return {"concat": panels, "columns": 3, "spacing": 16}

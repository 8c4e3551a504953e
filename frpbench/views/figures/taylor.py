"""The Taylor diagram: correlation as the angle, and spread, over that of the tests, as the radius."""

import numpy as np

from frpbench.core.arrays import Array
from frpbench.scoring.metric_names import CORRELATION
from frpbench.views.figures.figure import Figure, Rows, Spec, amount, grid, hover, label, layer, panel
from frpbench.views.figures.style import FAINT, GREY, INK, PALETTE
from frpbench.views.figures.view import View

SIZE = 400
PRINTED_SIZE = 300  # of each of several panels
LABEL_ANGLE = np.radians(112)  # where an arc bears its error
NUMBERED = 15
CORRELATIONS = np.array([0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])
ERROR_ARCS = [0.25, 0.5, 0.75, 1]  # of equal centred RMS error, over the standard deviation of the tests
KINDS = ["equation", "learner", "calibrated", "self-reported"]
SHAPES = ["circle", "square", "triangle-up", "diamond"]


def taylor(view: View) -> Figure | None:
    """Under holdout, a panel for each split."""
    if not view.ranked:
        return None
    best = view.ranked[:NUMBERED]
    key = layer(
        Rows(text=[f"{n}  {view.marked(model)}" for n, model in enumerate(best, 1)], line=np.arange(len(best))),
        {"type": "text", "align": "left", "x": 0, "limit": 220},
        y=label("line", axis=None),
        text=label("text"),
    )
    panels = [*(_diagram(view, part) for part in view.splits), panel([key], 150, {"step": 17}, "", view.footnote(best))]
    caption = (
        "The nearer a model is to the cross, which stands for the tests, the better; dashed arcs are equal centred "
        f"RMS errors, over the standard deviation of the tests. The diagram is blind to bias. Up to {NUMBERED} of the "
        "best are numbered, in order of rank."
    )
    spec = grid([own | {"view": {"stroke": None}} for own in panels], 2 if view.tests.style.is_print else 4)
    return Figure("taylor", "Taylor diagram", caption, spec)


def _diagram(view: View, part: str) -> Spec:
    scores = view.rows(part)
    r = np.array([scores[model][CORRELATION] for model in view.ranked], dtype=float)
    spread = np.array([view.spread_ratio(model, part) for model in view.ranked])
    reach = 2.0 if (spread[:NUMBERED] > 1.45).any() else 1.5
    inside = np.flatnonzero((r >= 0) & (spread <= reach))
    x, y = (spread * r)[inside], (spread * np.sqrt(1 - np.minimum(r, 1) ** 2))[inside]
    axis = {"grid": False, "values": np.arange(0, reach + 0.1, 0.5).tolist()}
    scale = {"domain": [0, reach], "nice": False}
    place = {c: amount(c, title="Standard deviation over that of the tests", scale=scale, axis=axis) for c in "xy"}

    models = [view.ranked[index] for index in inside]
    kinds = [view.scored[model]["kind"] for model in models]
    present = [index for index, kind in enumerate(KINDS) if any(view.scored[m]["kind"] == kind for m in view.ranked)]
    domain = [KINDS[index] for index in present]
    told: Spec = {"model": [view.marked(m) for m in models], "r": r[inside].round(3), "spread": spread[inside].round(3)}
    points = layer(
        Rows(x=x.round(3), y=y.round(3), kind=kinds, **told),
        {"type": "point", "filled": True, "size": 45, "opacity": 0.85, "stroke": "white", "strokeWidth": 0.5},
        **place,
        color=label("kind", scale={"domain": domain, "range": [PALETTE[index] for index in present]}),
        shape=label("kind", scale={"domain": domain, "range": [SHAPES[index] for index in present]}),
        tooltip=hover(model="Model", r="R", spread="SD ratio"),
    )
    count = int((inside < NUMBERED).sum())
    spots = _clear_spots(np.c_[x, y] * SIZE / reach, count) * reach / SIZE
    near = np.c_[x, y][:count]
    ends = spots + (near - spots) * (7 * reach / SIZE) / np.linalg.norm(near - spots, axis=1, keepdims=True)
    numbers = Rows(x=spots[:, 0].round(3), y=spots[:, 1].round(3), text=inside[:count] + 1)
    leaders = Rows(**dict(zip(("x", "y", "x2", "y2"), np.c_[near, ends].round(3).T, strict=True)))
    layers = [
        *_frame(reach, place),
        layer(leaders, {"type": "rule", "strokeWidth": 0.4}, **place, x2={"field": "x2"}, y2={"field": "y2"}),
        points,
        layer(numbers, {"type": "text", "fontSize": 11}, **place, text=label("text")),
    ]
    missing = len(r) - len(inside)
    note = f"Not drawn: {missing} with R negative or undefined, or beyond the rim" if missing else ""
    side = PRINTED_SIZE if view.tests.style.is_print and len(view.splits) > 1 else SIZE
    return panel(layers, side, side, part.capitalize() if len(view.splits) > 1 else "", note)


def _frame(reach: float, place: Spec) -> list[Spec]:
    def arcs(centre: float, radii: list[float], **style: object) -> Spec:
        angles = np.linspace(0, np.pi, 181)
        x, y = centre + np.outer(radii, np.cos(angles)).ravel(), np.outer(radii, np.sin(angles)).ravel()
        kept = (x >= -1e-9) & (np.hypot(x, y) <= reach + 1e-9)
        columns = {"x": x, "y": y, "radius": np.repeat(radii, len(angles)), "angle": np.tile(angles, len(radii))}
        rows = Rows(**{name: values[kept].round(4) for name, values in columns.items()})
        mark = {"type": "line", "strokeWidth": 0.8, "aria": False, **style}
        return layer(rows, mark, **place, detail=label("radius"), order=amount("angle"))

    x, y = reach * CORRELATIONS, reach * np.sqrt(1 - CORRELATIONS**2)
    ticks = Rows(x=x[1:] * 1.04, y=y[1:] * 1.03, text=[f"{r:g}" for r in CORRELATIONS[1:]])
    radii = np.array(ERROR_ARCS)
    errors = Rows(x=1 + radii * np.cos(LABEL_ANGLE), y=radii * np.sin(LABEL_ANGLE), text=[f"{r:g}" for r in radii])
    name = Rows(x=[0.79 * reach], y=[0.79 * reach])
    return [
        layer(Rows(x=x, y=y), {"type": "rule", "color": FAINT}, **place, x2={"datum": 0}, y2={"datum": 0}),
        arcs(1, ERROR_ARCS, color=GREY, strokeDash=[3, 4], opacity=0.6),
        arcs(0, [1, reach], color=GREY),
        layer(errors, {"type": "text", "stroke": "white", "strokeWidth": 4}, **place, text=label("text")),
        layer(errors, {"type": "text", "color": GREY, "fontStyle": "italic"}, **place, text=label("text")),
        layer(ticks, {"type": "text"}, **place, text=label("text")),
        layer(name, {"type": "text", "text": "Correlation, R", "angle": 45, "fontSize": 12}, **place),
        layer(
            Rows(x=[1], y=[0]), {"type": "point", "shape": "cross", "filled": True, "color": INK, "size": 110}, **place
        ),
    ]


def _clear_spots(points: Array, count: int) -> Array:
    """For each of the first points, in pixels, the nearest spot where its number covers no point and no other."""
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    offsets = np.concatenate([radius * np.c_[np.cos(angles), np.sin(angles)] for radius in range(12, 100, 6)])
    taken, spots = points, np.empty((count, 2))
    for index in range(count):
        candidates = points[index] + offsets
        squares = (candidates[:, 0] - taken[:, :1]) ** 2 + (candidates[:, 1] - taken[:, 1:]) ** 2
        room = np.sqrt(squares.min(axis=0)) * (candidates.min(axis=1) > 7)
        spots[index] = candidates[np.minimum(room, 11.5).argmax()]
        taken = np.vstack([taken, spots[index] + [[-3, 0], [3, 0]]])
    return spots

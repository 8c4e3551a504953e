"""Which figures a report has: of a dataset's tests, of all the models, and of one model.

To add a figure, write a function that returns a `Figure` in `variables`, `all_models` or `one_model`, and list it in
the table below that has the same subject, under the Figure's `name`. The site and `report --figures` then have it.
A paper picks its own, in `commands/report/paper/building.py`. Take sizes and labels from `tests.style`, so that one
function serves the screen and print.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from frpbench.views.figures import all_models, one_model, variables
from frpbench.views.figures.figure import Figure
from frpbench.views.figures.taylor import taylor
from frpbench.views.figures.view import PublicData, View

# In the order of the pages. A function returns None where its figure has nothing to show.
OF_TESTS: dict[str, Callable[[PublicData], Figure | None]] = {
    "distributions": variables.distributions,
    "correlations": variables.correlations,
    "matrix": variables.scatter_matrix,
}
OF_ALL_MODELS: dict[str, Callable[[View], Figure | None]] = {
    "errors": all_models.average_errors,
    "splits": all_models.split_gap,
    "predicted": one_model.parity_of_best,
    "taylor": taylor,
    "violins": all_models.violins,
    "ranks": all_models.rank_grid,
}
OF_ONE_MODEL: dict[str, Callable[[View, str], Figure | None]] = {
    "predicted": one_model.parity_of_model,
    "ratio": one_model.ratio_distribution,
    "residuals": one_model.against_inputs,
    "studies": one_model.by_study,
    "differences": all_models.against_rivals,
}
NAMES = tuple(OF_TESTS | OF_ALL_MODELS | OF_ONE_MODEL)
OF_THE_BEST = ("predicted", "taylor")  # these pick their models, so dropping rows cannot filter them
OF_A_RATIO = ("predicted",)  # of one model: relative errors are the same on a ratio as on the target
OF_RIVALS = ("differences",)  # of one model: these change with the protocol even for an equation


def of_tests(tests: PublicData) -> Iterator[Figure]:
    return filter(None, (draw(tests) for draw in OF_TESTS.values()))


def of_all_models(view: View) -> Iterator[Figure]:
    if view.scored:
        yield from filter(None, (draw(view) for draw in OF_ALL_MODELS.values()))


def of_each_family(view: View, name: str) -> Iterator[tuple[str, Figure]]:
    """A figure of `OF_THE_BEST`, drawn anew for the models of each family."""
    for family in filter(None, dict.fromkeys(row["family"] for row in view.scored.values())):
        if figure := OF_ALL_MODELS[name](replace(view, family=family)):
            yield family, figure


def of_model(view: View, model: str, names: Sequence[str] = NAMES) -> Iterator[Figure]:
    for name, draw in OF_ONE_MODEL.items():
        applies = name in names and model in view.scored and (view.on is None or name in OF_A_RATIO)
        if applies and (figure := draw(view, model)):
            yield figure

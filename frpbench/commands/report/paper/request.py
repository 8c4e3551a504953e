"""What a user asks of a paper."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from frpbench.commands.explain.parameters import at_each_value
from frpbench.commands.report.paper.refitting import NotAtHandError, Refit
from frpbench.core.settings import Execution
from frpbench.engine.parallel import Start, here
from frpbench.errors import Choice, InputError, unknown
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.metric_names import RANK_BY
from frpbench.scoring.result_set import ResultSet


@dataclass(frozen=True)
class Request:
    chosen: str | None = None
    models: Collection[str] = ()  # those to draw
    metrics: Sequence[str] = ()
    sweep: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # "MODEL.PARAMETER" -> its values
    formats: Sequence[str] = ()
    rank_by: Sequence[str] = RANK_BY
    band: float = 20.0
    execution: Execution = field(default_factory=Execution)  # of the models that are fitted again
    note: Callable[[str], None] | None = None  # told of each warning
    start: Start = here  # of the drawing of each figure

    def sweeps(self) -> Iterator[tuple[str, str, list[Any]]]:
        """Each one's model, parameter and values."""
        for name, values in self.sweep.items():
            model, _, parameter = name.partition(".")
            if not parameter or isinstance(values, str) or len(values) < 2:
                example = Choice("For example", {"sweep": {"ann.neurons": [2, 4, 8]}})
                raise InputError("takes a model's parameter and two values or more.", example, option="sweep")
            yield model, parameter, list(values)

    def check(self, result_sets: Sequence[ResultSet], catalogue: Catalogue) -> None:
        """Refuse before any work."""
        results = [result for result_set in result_sets for result in result_set.results]
        names = {result.model.name for result in results}
        for name in filter(None, [self.chosen, *(model for model, _, _ in self.sweeps())]):
            if name not in names:
                raise unknown("model of these results:", name, names)
        if self.chosen and not any(result.model.name == self.chosen and result.status == "ok" for result in results):
            raise InputError(f"{self.chosen} is not ranked, so it cannot be compared.", option="chosen")
        result_sets[0].metrics_named(self.metrics)
        for sweep in self.sweeps():
            for result_set in result_sets:
                _check_sweep(*sweep, result_set, catalogue)


def _check_sweep(
    model: str, parameter: str, values: Sequence[Any], result_set: ResultSet, catalogue: Catalogue
) -> None:
    for result in result_set.results:
        if result.model.name == model and result.has_predictions:
            try:
                refit = Refit.of(result, result_set.specimens, catalogue, Execution())
            except NotAtHandError as error:
                raise InputError(f"{model} cannot be fitted again: {error}.", option="sweep") from None
            at_each_value(refit.model, parameter, values, result_set.specimens.problem)

"""What every figure and page is drawn from. Tests leave here only as `PerTest` values: see `disclosure`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import polars as pl

from frpbench.core.arrays import Array, is_missing, levels
from frpbench.core.metric import Metric
from frpbench.core.problem import Column, Derived
from frpbench.data.protocol import Folds
from frpbench.data.specimens import Specimens
from frpbench.output.files import file_name
from frpbench.output.tables import Table, figures
from frpbench.scoring.by_range import errors_in
from frpbench.scoring.metric_names import MAPE, RANK_BY
from frpbench.scoring.result import Result
from frpbench.scoring.result_set import ResultSet
from frpbench.views.figures.disclosure import Errors, PerTest, count_text, public_bins, redact_ranges
from frpbench.views.figures.style import SCREEN, Style
from frpbench.views.text.comparison import Verdict, verdict_of
from frpbench.views.text.marks import ESTIMATED, marks_of
from frpbench.views.text.members import ALL, Members, subsets_of
from frpbench.views.text.rankings import dataset_table
from frpbench.views.text.score_table import heading, label_of, other_leader, scored_unit, shown_metrics

Summary = TypeVar("Summary")

MAX_LABELS = 6
INFINITE_RATIO = 1e6  # stands for the ratio of a prediction of zero or less


def _names(tests: Specimens) -> dict[str, Array]:
    """What a reader finds a test by. Our number for a test of a user's file is not the file's own."""
    names = {"Label": tests.labels["label"]} if "label" in tests.labels else {}
    if len(tests.row_numbers):
        names["Row of the file"] = np.array(tests.row_numbers)
    else:
        names["Specimen"] = tests.ids
    if tests.has_studies:
        names["Study"] = tests.groups
    return names


class PublicData:
    """A dataset's tests as they may be shown: nothing drawn from them rests on fewer than `min_cell_size`."""

    def __init__(self, specimens: Specimens, min_cell_size: int = 1, style: Style = SCREEN) -> None:
        self._specimens = specimens
        self._min_cell_size = min_cell_size
        self.style = style
        self.card, self.problem, self.has_studies = specimens.card, specimens.problem, specimens.has_studies
        self.count = len(specimens)
        self.withheld = min_cell_size > 1  # for telling the reader so: no view needs it to keep the rule
        self.studies = PerTest(specimens.groups, min_cell_size)
        self.names = {title: PerTest(values, min_cell_size) for title, values in _names(specimens).items()}
        self.inputs: dict[str, PerTest] = {}  # those that vary
        for name in specimens.learner_inputs:
            values = specimens.columns[name]
            if (~is_missing(values)).sum() >= min_cell_size and len(levels(values)) > 1:
                self.inputs[name] = PerTest(values, min_cell_size)
        self.variables = self.inputs | {self.problem.target.name: PerTest(specimens.target, min_cell_size)}
        self.axes = {name: v.axis(self.title(name)) for name, v in self.variables.items() if not v.is_text}

    def quantity(self, name: str) -> Column | Derived:
        """An input, or the target."""
        return self.problem.quantities.get(name, self.problem.target)

    def title(self, name: str) -> str:
        return self.style.label(self.quantity(name))

    def count_text(self, count: int) -> str:
        return count_text(count, self._min_cell_size)

    def ranges(self, rows: Array | bool = True) -> dict[str, str]:
        """Each input's range, or its labels, among the tests or some of them. See `ranges_label`."""
        chosen = PerTest(np.where(rows, np.ones(self.count), np.nan), self._min_cell_size)
        found = {}
        for name, values in self.inputs.items():
            if values.is_text:
                found[name] = ", ".join(values.among(chosen).groups(MAX_LABELS, "others"))
            elif ends := values.among(chosen).span(self.axes[name]):
                found[name] = " to ".join(dict.fromkeys(map(figures(3), ends)))
        return {name: text for name, text in found.items() if text}

    def ranges_label(self) -> str:
        """What must stand before `ranges`, which leave out the most extreme of withheld tests."""
        return "Most of the tests lie within" if self.withheld else "The tests cover"

    def heaviest_study(self) -> str:
        """Names the study with the largest share of the target's variance. Empty if no study is named."""
        if not self.has_studies:
            return ""
        target = self._specimens.target
        studies, study_of_row, sizes = np.unique(self._specimens.groups, return_inverse=True, return_counts=True)
        squares = np.bincount(study_of_row, (target - target.mean()) ** 2)
        heaviest = squares.argmax()
        variance = f"the variance of {self.problem.target.name}, against which R, NS and IA measure a model."
        if sizes[heaviest] < self._min_cell_size:
            return f"A study too small to name here holds the largest share of {variance}"
        return (
            f"The study that weighs most is {studies[heaviest]}: with {sizes[heaviest]} of the {self.count:,} tests it "
            f"holds {squares[heaviest] / squares.sum():.0%} of {variance}"
        )


@dataclass(frozen=True)
class RatioStatistics:
    """Of measured/predicted."""

    bias: float
    cov: float
    tests: int


@dataclass(frozen=True, eq=False)
class View:
    """One result set, scored on the target or on one of its ratios."""

    tests: PublicData
    _result_set: ResultSet
    on: str | None = None
    rank_by: Sequence[str] = RANK_BY
    band: float = 20.0  # per cent
    family: str = ""  # if given, the only one that is scored here
    _siblings: Sequence[ResultSet] = ()  # the dataset's result sets under every protocol
    members: Members = ALL  # the tests that are scored

    def under(self, protocol: str) -> "View | None":
        """The same view of another protocol, if that was run."""
        found = (result_set for result_set in self._siblings if result_set.folds.protocol.name == protocol)
        return next((replace(self, _result_set=result_set) for result_set in found), None)

    @cached_property
    def subsets(self) -> list["View"]:
        """The same view of each kind of member, and without the doubtful tests.

        They give held-out scores and differences. Draw no test from them: `tests` is still the whole dataset.
        """
        if self.members != ALL:
            return []
        views = []
        for members, result_set in subsets_of(self._result_set).items():
            siblings = [own[members] for own in map(subsets_of, self._siblings) if members in own]
            views.append(replace(self, _result_set=result_set, _siblings=siblings, members=members))
        return views

    @property
    def folds(self) -> Folds:
        return self._result_set.folds

    @property
    def protocol(self) -> str:
        return self._result_set.folds.protocol.name

    @property
    def name(self) -> str:
        return "-".join(filter(None, (self.protocol, self.on and file_name(self.on.lower()), self.members.key)))

    @property
    def repeats(self) -> int:
        return len(self._result_set.folds.assignment)

    @property
    def quantity(self) -> str:
        problem, style = self.tests.problem, self.tests.style
        if not style.is_print:
            return self.on or problem.target.label
        return style.label(next((ratio for ratio in problem.ratios if ratio.name == self.on), problem.target))

    @property
    def held_out(self) -> str:
        """The tests that rank, in words."""
        return "the testing set" if self.protocol == "holdout" else "the held-out tests"

    @cached_property
    def names(self) -> dict[str, str]:
        """What each model is called."""
        return self.tests.style.model_names(self._result_set.results)

    @cached_property
    def other_leader(self) -> str:
        """Who leads without the dataset's doubtful tests, if it has any."""
        return other_leader(self._result_set, self.rank_by, self.on, self.names)

    @cached_property
    def split_studies(self) -> int:
        """How many studies have tests on both sides of a split. A split that the user made may keep them whole."""
        return len(self.folds.split_groups(self._result_set.specimens.group_numbers))

    @property
    def unit(self) -> str:
        return scored_unit(self.tests.problem, self.on)

    @property
    def heading(self) -> list[str]:
        return heading(self._result_set.specimens, self._result_set.folds, self.on)

    @property
    def all_metrics(self) -> list[Metric]:
        return list(self._result_set.metrics.values())

    @property
    def metrics(self) -> list[Metric]:
        return shown_metrics(self._result_set, self.rank_by)

    @property
    def parts(self) -> list[str]:
        """The sets of rows that are scored apart. The one that ranks is first."""
        return list(self._result_set.folds.parts())

    @property
    def splits(self) -> list[str]:
        """The parts in the order that papers print them, without their union."""
        return [part for part in reversed(self.parts) if part != "all"]

    @cached_property
    def results(self) -> dict[str, Result]:
        """Without their predictions."""
        return {r.model.name: replace(r, predictions=np.empty((0, 0))) for r in self._result_set.results}

    def scores(self, part: str | None = None) -> pl.DataFrame:
        return self._result_set.scores(self.rank_by, self.on, part)

    def ranking(self, part: str | None = None) -> Table:
        return dataset_table(self._siblings or [self._result_set], self.protocol, self.on, self.rank_by, part)

    def rows(self, part: str | None = None) -> dict[str, dict[str, Any]]:
        """Each model's scores, best first."""
        part = part or self.folds.ranked_part
        if part not in self._rows:
            self._rows[part] = {row["model"]: row for row in self.scores(part).to_dicts()}
        return self._rows[part]

    @cached_property
    def _rows(self) -> dict[str, dict[str, dict[str, Any]]]:
        return {}

    @cached_property
    def mape(self) -> dict[str, float]:
        """Of each ranked model. It is much less work than `rows`."""
        return {model: self._result_set.mape(result.predictions) for model, result in self._result_set.ranked.items()}

    @cached_property
    def scored(self) -> dict[str, dict[str, Any]]:
        """The rows of the models that have any held-out score."""
        return {model: row for model, row in self.rows().items() if row["n"] and self.family in ("", row["family"])}

    @cached_property
    def ranked(self) -> list[str]:
        return [model for model, row in self.scored.items() if row["status"] == "ok"]

    @cached_property
    def differences(self) -> pl.DataFrame:
        """`ResultSet.differences`, with the second models in order of rank."""
        return self._result_set.differences().sort(pl.col("first", "second").cast(pl.Enum(self.ranked)))

    @cached_property
    def differences_of(self) -> dict[str, pl.DataFrame]:
        """`differences`, by the first model."""
        return {first: pairs for (first,), pairs in self.differences.partition_by("first", as_dict=True).items()}

    def difference(self, first: str, second: str) -> dict[str, Any]:
        return self._result_set.differences([first]).filter(second=second).row(0, named=True)

    def verdicts(self) -> list[Verdict]:
        """Of each pair of ranked models, once."""
        mape = {model: row[MAPE] for model, row in self.scored.items()}
        pairs = self.differences.filter(pl.col("first") < pl.col("second"))
        return [verdict_of(pair, mape) for pair in pairs.iter_rows(named=True)]

    @cached_property
    def points(self) -> dict[str, pl.DataFrame]:
        """For each split, the rank points of `ranked` on each metric, and their Total; then their Sum, if several."""
        blocks = {}
        for part in self.splits:
            rows = self.rows(part)
            points = self._result_set.points([rows[model] for model in self.ranked], self.rank_by)
            frame = pl.DataFrame({label_of(self._result_set.metric(name)): values for name, values in points.items()})
            blocks[part.capitalize()] = frame.with_columns(Total=pl.sum_horizontal(pl.all()))
        if len(blocks) > 1:
            summed = np.sum([frame["Total"].to_numpy() for frame in blocks.values()], axis=0)
            blocks["Both" if len(blocks) == 2 else "All"] = pl.DataFrame({"Sum": summed})
        return blocks

    @cached_property
    def by_range(self) -> dict[str, pl.DataFrame]:
        """Each model's `errors_by_range`, as far as they may be shown."""
        columns, least = self._result_set.specimens.columns, self._min_cell_size
        bins = {name: public_bins(columns[name], self.tests.axes.get(name), least) for name in self.tests.inputs}
        errors = errors_in(self._result_set, self._result_set.results, bins)
        by_model = redact_ranges(errors, least).partition_by("model", as_dict=True)
        return {model: by_model.get((model,), errors.clear()) for model in errors["model"].unique(maintain_order=True)}

    @cached_property
    def measured(self) -> PerTest:
        return PerTest(self._measured, self._min_cell_size)

    def predicted(self, model: str, part: str) -> PerTest:
        """In the first repeat."""
        return PerTest(self._predicted(model, part)[0], self._min_cell_size)

    def subset(self, model: str, rows: Array, repeats: int | None = None) -> tuple[PerTest, RatioStatistics | None]:
        """Some tests' predictions in the first repeat, and their ratios in the first `repeats`, if they are enough."""
        bounds = self._result_set.bounds[model]
        result = self._result(model)
        rows = rows & result.covered
        predicted = np.where(rows, result.predictions[0] / self._result_set.divisor(self.on), np.nan)
        counted = rows & result.is_valid if bounds.is_within_validity else rows
        errors = replace(bounds.statistics, all_ratios=bounds.statistics.all_ratios[:repeats], rows=counted)
        is_enough = errors.tests >= max(2, self._min_cell_size)
        statistics = RatioStatistics(errors.bias, errors.cov, errors.tests) if is_enough else None
        return PerTest(predicted, self._min_cell_size), statistics

    def errors(self, model: str) -> Errors:
        """Of the held-out rows, in every repeat."""
        return Errors(100 * (self._predicted(model, self.parts[0]) / self._measured - 1), self._min_cell_size)

    def ratios(self, model: str) -> PerTest:
        """Measured/predicted in every repeat, on the tests that the model's error statistics count."""
        statistics = self._result_set.bounds[model].statistics
        return PerTest(
            np.where(statistics.rows, np.minimum(statistics.all_ratios, INFINITE_RATIO), np.nan), self._min_cell_size
        )

    def bias_and_cov(self, model: str) -> tuple[float, float]:
        """Of `ratios`."""
        statistics = self._result_set.bounds[model].statistics
        return (statistics.bias, statistics.cov) if statistics.tests > 1 else (np.nan, np.nan)

    def summary(self, model: str, summarise: Callable[[Result, Specimens], Summary]) -> Summary:
        """For what rests on all the tests together, such as a fitted constant or a resistance factor."""
        return summarise(self._result(model), self._result_set.specimens)

    def spread_ratio(self, model: str, part: str) -> float:
        """A ranked model's standard deviation over that of the tests, as a mean over repeats."""
        rows = self._result_set.folds.parts()[part]
        spread = self._measured[rows].std()
        return float(self._predicted(model, part)[:, rows].std(axis=1).mean() / spread) if spread else np.nan

    def marked(self, model: str, in_full: bool = False) -> str:
        """A model's name with whatever qualifies its score. Unless `in_full`, a star refers to `footnote`."""
        name, words = self.names[model], []
        for mark in marks_of(self.scored[model]):
            if mark.word != "estimated":
                words.append(mark.word)
            elif in_full:
                words.append(mark.in_full)
            else:
                name += mark.symbol
        return f"{name} ({', '.join(words)})" if words else name

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each scored model, `marked`."""
        return {model: self.marked(model) for model in self.scored}

    def footnote(self, models: Sequence[str]) -> str:
        return f"* {ESTIMATED}" if any(self.scored[model]["estimated"] for model in models) else ""

    @property
    def _min_cell_size(self) -> int:
        return self.tests._min_cell_size

    @cached_property
    def _measured(self) -> Array:
        return self._result_set.specimens.target / self._result_set.divisor(self.on)

    def _result(self, model: str) -> Result:
        return next(result for result in self._result_set.results if result.model.name == model)

    def _predicted(self, model: str, part: str) -> Array:
        """Repeats x rows; NaN outside the part, and where any repeat has no prediction."""
        repeats = self._result(model).predictions
        rows = self._result_set.folds.parts()[part] & np.isfinite(repeats).all(axis=0)
        return np.where(rows, repeats / self._result_set.divisor(self.on), np.nan)

"""One dataset's report, which the site, the paper and the leaderboard write out. It holds only what may be shown."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from frpbench.core.arrays import Array
from frpbench.output.files import file_name
from frpbench.output.tables import Table
from frpbench.scoring.advice import advise
from frpbench.scoring.input_space import of_kind
from frpbench.scoring.metric_names import RANK_BY
from frpbench.scoring.result import Result
from frpbench.scoring.result_set import ResultSet, check_scoring
from frpbench.views.figures.disclosure import min_cell_size_of, redact
from frpbench.views.figures.style import SCREEN, Style
from frpbench.views.figures.view import PublicData, View
from frpbench.views.text.advice import Guidance, guidance, stand_in_text, why_no_advice
from frpbench.views.text.members import ranges_text
from frpbench.views.text.own_tests import own_tests_table
from frpbench.views.text.rankings import overall_table, protocol_order

PARTS = {
    "development": "Development dataset: our learners were designed with it in view, so their scores are optimistic.",
    "exam": "Exam dataset: no choice in the design of our learners rests on it.",
}


class DatasetReport:
    """The first of `views` is the headline: the most demanding protocol, scored on `on` if that is a ratio here."""

    def __init__(
        self,
        result_sets: Iterable[ResultSet],
        published: bool,
        rank_by: Sequence[str] = RANK_BY,
        on: str | None = None,
        band: float = 20.0,
        style: Style = SCREEN,
    ) -> None:
        ordered = sorted(result_sets, key=protocol_order)
        min_cell_size = min_cell_size_of(ordered[0].specimens.card, published)
        self._result_sets = redact(ordered, min_cell_size)
        specimens = self._result_sets[0].specimens
        check_scoring(specimens.problem, ordered[0].metrics, rank_by, None)
        ratios = [ratio.name for ratio in specimens.problem.ratios if (specimens.columns[ratio.divisor] > 0).all()]
        quantities: list[str | None] = [None, *ratios]
        quantities.sort(key=lambda quantity: quantity != on)
        self.tests = PublicData(specimens, min_cell_size, style)
        self.views = [
            View(self.tests, result_set, quantity, rank_by, band, _siblings=self._result_sets)
            for result_set in self._result_sets
            for quantity in quantities
        ]
        self.headline = self.views[0]
        self.card = specimens.card
        self.folder = file_name(self.card.name)
        self.part_meaning = PARTS.get(self.card.part, "")

    @cached_property
    def advice(self) -> list[Guidance]:
        """For each kind of member, and again without any doubtful tests. From these tests alone: see `adviser`."""
        whole = self._result_sets[0]
        found = self._guidance(whole, np.ones(self.tests.count, dtype=bool))
        if found and whole.without_doubtful:
            found += self._guidance(whole.without_doubtful, ~whole.specimens.doubtful)
        return found

    def _guidance(self, result_set: ResultSet, kept: Array) -> list[Guidance]:
        tests, columns = self.tests, self._result_sets[0].specimens.columns
        found = []
        for advice in advise(result_set):
            ranges = tests.ranges(kept & of_kind(advice.kind, columns))
            tested = ranges_text(tests.ranges_label(), ranges, tests.problem)
            found.append(guidance(advice, result_set, int((~kept).sum()), tested))
        return found

    @cached_property
    def own_tests(self) -> Table | None:
        """What a few tests of one's own gain. It is worked out from the grouped results."""
        is_grouped = self.headline.protocol == "grouped" and self.headline.folds.allow_fits
        return own_tests_table(self._result_sets[0]) if is_grouped else None

    def adviser(self, reports: Iterable["DatasetReport"]) -> "DatasetReport":
        """Whose advice is given for this member: the variant's that lacks what a designer cannot know, or its own."""
        stand_ins = (c for c in reports if c.card.variant_of == self.card.name and c.card.stands_in_without)
        return next((report for report in stand_ins if report.advice), self)

    def before_advice(self, adviser: "DatasetReport") -> str:
        """Why there is none, or why it is another dataset's. Otherwise empty."""
        if not adviser.advice:
            return why_no_advice(self._result_sets[0])
        return stand_in_text(self.card, adviser.card, self.tests.problem)

    @cached_property
    def results(self) -> dict[str, tuple[View, Result]]:
        """Each model's result under the most demanding protocol that it ran under."""
        return {model: (view, result) for view in reversed(self.views) for model, result in view.results.items()}


def overall_of(reports: Sequence[DatasetReport]) -> Table | None:
    return overall_table([report._result_sets[0] for report in reports])

"""One dataset's report, which the site, the paper and the leaderboard write out. It holds only what may be shown."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from frpbench.output.files import file_name
from frpbench.output.tables import Table
from frpbench.scoring.advice import advise
from frpbench.scoring.metric_names import RANK_BY
from frpbench.scoring.result import Result
from frpbench.scoring.result_set import ResultSet, check_scoring
from frpbench.views.figures.disclosure import min_cell_size_of, redact
from frpbench.views.figures.style import SCREEN, Style
from frpbench.views.figures.view import PublicData, View
from frpbench.views.text.advice import Guidance, guidance, stand_in_text
from frpbench.views.text.own_tests import own_tests_table
from frpbench.views.text.rankings import dataset_table, overall_table, protocol_order

PARTS = {
    "development": "Development dataset: our learners were designed with it in view, so their scores are optimistic.",
    "exam": "Exam dataset: no choice in the design of our learners rests on it.",
}


class DatasetReport:
    """The first of `views` is the headline: the most demanding protocol, scored on `on` if that is a ratio here."""

    def __init__(
        self,
        contests: Iterable[ResultSet],
        published: bool,
        rank_by: Sequence[str] = RANK_BY,
        on: str | None = None,
        band: float = 20.0,
        style: Style = SCREEN,
    ) -> None:
        ordered = sorted(contests, key=protocol_order)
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
        """For each kind of member, from these tests alone: see `adviser`."""
        found = []
        for advice in advise(self._result_sets[0]):
            tested = {self.tests.title(name): span for name, span in self.tests.ranges(advice.rows).items()}
            found.append(guidance(advice, tested))
        return found

    @cached_property
    def own_tests(self) -> Table | None:
        """What a few tests of one's own gain. It is worked out from the grouped results."""
        return own_tests_table(self._result_sets[0]) if self.headline.protocol == "grouped" else None

    def adviser(self, reports: Iterable["DatasetReport"]) -> "DatasetReport":
        """Whose advice is given for this member: the variant's that lacks what a designer cannot know, or its own."""
        stand_ins = (c for c in reports if c.card.variant_of == self.card.name and c.card.stands_in_without)
        return next((report for report in stand_ins if report.advice), self)

    def stand_in_text(self, adviser: "DatasetReport") -> str:
        return stand_in_text(self.card, adviser.card, self.tests.problem)

    @cached_property
    def results(self) -> dict[str, tuple[View, Result]]:
        """Each model's result under the most demanding protocol that it ran under."""
        return {model: (view, result) for view in reversed(self.views) for model, result in view.results.items()}

    def ranking(self, view: View, part: str | None = None) -> Table:
        return dataset_table(self._result_sets, view.protocol, view.on, view.rank_by, part)


def overall_ranking(reports: Sequence[DatasetReport]) -> Table:
    """Variants are left out: they would count the same tests twice."""
    counted = [c for c in reports if c.headline.protocol == "grouped" and not c.card.variant_of]
    rank_by = reports[0].headline.rank_by if reports else RANK_BY
    table = overall_table({report._result_sets[0]: report.headline.on for report in counted}, rank_by)
    captions = list(table.captions)
    for part in PARTS:
        if names := [report.card.name for report in counted if report.card.part == part]:
            captions.append(f"{part.capitalize()} datasets: {', '.join(names)}.")
    return replace(table, captions=captions)

"""The tests and contests of a paper: the site's views, in symbols and in the names that papers use."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from frpbench.core.arrays import Array
from frpbench.data.protocol import Folds
from frpbench.figures.disclosure import PerTest
from frpbench.figures.journal import rich_label
from frpbench.figures.view import Shown, View
from frpbench.scoring.metric_names import MAPE
from frpbench.scoring.model_error import Account
from frpbench.wording.leaders import other_leader
from frpbench.wording.marks import marks_of

DRAWN = 9  # models, unless the user names them
RECALLED = " (recalled)"  # in words, as a table may be read without its notes


class PaperTests(Shown):
    def title(self, name: str) -> str:
        return rich_label(self.quantity(name))


@dataclass(frozen=True, eq=False, kw_only=True)
class PaperView(View):
    asked: str | None = None  # the model that the user chose
    wanted: Collection[str] = ()  # the models to draw

    @property
    def folds(self) -> Folds:
        return self._contest.folds

    @property
    def held_out(self) -> str:
        """The tests that rank, in words."""
        return "the testing set" if self.protocol == "holdout" else "the held-out tests"

    @property
    def quantity(self) -> str:
        problem = self.tests.problem
        return rich_label(next((ratio for ratio in problem.ratios if ratio.name == self.on), problem.target))

    @cached_property
    def names(self) -> dict[str, str]:
        """Where two models share a name, their code names tell them apart."""
        usual = {model: result.model.title for model, result in self.results.items()}
        for model, result in self.results.items():
            if result.settings and result.model.kind == "equation":
                usual[model] += ", modified"
        counts = Counter(usual.values())
        return {model: f"{name} ({model})" if counts[name] > 1 else name for model, name in usual.items()}

    def marked(self, model: str, in_full: bool = False) -> str:
        return self.names[model] + super().marked(model, in_full).removeprefix(model)

    def footnote(self, models: Sequence[str]) -> str:
        note = super().footnote(models)
        return f"{note}." if note else ""

    def starred(self, model: str) -> str:
        """With a symbol for each of its marks, which a table's notes explain."""
        signs = [RECALLED if mark.word == "recalled" else mark.symbol for mark in marks_of(self.scored[model])]
        return self.names[model] + "".join(signs)

    @cached_property
    def other_leader(self) -> str:
        """Who leads without the dataset's doubtful tests, if it has any."""
        sentence = other_leader(self._contest, self.rank_by, self.on)
        names = "|".join(map(re.escape, self.names))
        return re.sub(rf"(?<= )({names})(?= (still leads|leads|has \d))", lambda found: self.names[found[1]], sentence)

    @cached_property
    def split_studies(self) -> int:
        """How many studies have tests on both sides of a split. A split that the user made may keep them whole."""
        groups, scored = self._contest.specimens.groups, self.folds.parts()[self.folds.ranked_part]
        split: set[str] = set()
        for place in self.folds.places():
            training, predicted = self.folds.split(*place)
            split |= set(groups[training]) & set(groups[predicted & scored])
        return len(split)

    @cached_property
    def own_models(self) -> list[str]:
        """The ranked models that were fitted or self-reported, the most accurate first."""
        return self._by_error([model for model in self.ranked if self.scored[model]["kind"] != "equation"])

    @cached_property
    def published(self) -> list[str]:
        """The ranked equations that have a source and ran as it gives them, the most accurate first."""
        results = [self.results[model] for model in self.ranked if not self.results[model].settings]
        return self._by_error([r.model.name for r in results if r.model.kind == "equation" and r.model.citation])

    @property
    def chosen(self) -> str | None:
        return self.asked if self.asked in self.ranked else next(iter(self.own_models), None)

    @property
    def rival(self) -> str | None:
        return next((model for model in self.published if model != self.chosen), None)

    @cached_property
    def drawn(self) -> list[str]:
        """The chosen model and its rival come first, and then the rest in order of rank."""
        ordered = [model for model in dict.fromkeys([self.chosen, self.rival, *self.scored]) if model]
        named = [model for model in ordered if model in self.wanted]
        return named or ordered[:DRAWN]

    def difference(self, first: str, second: str) -> dict[str, Any]:
        return self._contest.differences([first]).filter(second=second).row(0, named=True)

    def plotted(self, model: str, rows: Array, repeats: int | None = None) -> tuple[PerTest, Account | None]:
        """Some tests' predictions in the first repeat, and their errors in the first `repeats`, if they are enough."""
        bounds = self._contest.bounds[model]
        result = self._result(model)
        rows = rows & np.isfinite(result.predictions).all(axis=0)
        predicted = np.where(rows, result.predictions[0] / self._contest.divisor(self.on), np.nan)
        counted = rows & result.is_valid if bounds.is_within_validity else rows
        account = replace(bounds.account, all_ratios=bounds.account.all_ratios[:repeats], rows=counted)
        return PerTest(predicted, self._fewest), account if account.tests >= max(2, self._fewest) else None

    def _by_error(self, models: Sequence[str]) -> list[str]:
        contenders = [model for model in models if self.scored[model]["family"] != "baseline"]
        return sorted(contenders, key=lambda model: self.scored[model][MAPE])

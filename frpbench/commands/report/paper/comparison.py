"""Which models a paper compares and draws, and the sentence that gives the outcome."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from frpbench.core.model import is_recalled, verification_words
from frpbench.output.tables import number
from frpbench.scoring.metric_names import MAPE
from frpbench.scoring.ranking import MIN_BOOTSTRAP_GROUPS
from frpbench.views.document.elements import Text
from frpbench.views.document.references import Bibliography
from frpbench.views.figures.view import View
from frpbench.views.text.comparison import printed_gap

DRAWN = 9  # models, unless the user names them


@dataclass(frozen=True)
class ChosenModels:
    view: View
    asked: str | None = None  # the model that the user chose
    wanted: Collection[str] = ()  # the models to draw

    @cached_property
    def chosen(self) -> str | None:
        return self.asked if self.asked in self.view.ranked else next(iter(_own_models(self.view)), None)

    @cached_property
    def rival(self) -> str | None:
        return next((model for model in published_models(self.view) if model != self.chosen), None)

    @cached_property
    def drawn(self) -> list[str]:
        """The chosen model and its rival come first, and then the rest in order of rank."""
        ordered = [model for model in dict.fromkeys([self.chosen, self.rival, *self.view.scored]) if model]
        named = [model for model in ordered if model in self.wanted]
        return named or ordered[:DRAWN]

    @cached_property
    def proposed(self) -> list[str]:
        """The equations that are set out in the text: the one that was asked for, and all that were calibrated."""
        kinds = {model: row["kind"] for model, row in self.view.scored.items()}
        asked = [self.asked] if self.asked and kinds.get(self.asked) in ("equation", "calibrated") else []
        return list(dict.fromkeys([*asked, *(model for model, kind in kinds.items() if kind == "calibrated")]))

    @cached_property
    def examined(self) -> list[str]:
        """Whose errors and resistance factors are given: the chosen model, its rival, and the design codes."""
        if self.wanted:
            return self.drawn
        codes = [model for model, row in self.view.scored.items() if row["family"] == "guide"]
        ordered = dict.fromkeys([self.chosen, self.rival, *codes])
        return [model for model in ordered if model]


def published_models(view: View) -> list[str]:
    """The ranked equations that have a source and ran as it gives them, the most accurate first."""
    results = [view.results[model] for model in view.ranked if not view.results[model].settings]
    return _by_error(view, [r.model.name for r in results if r.model.kind == "equation" and r.model.citation])


def _own_models(view: View) -> list[str]:
    """The ranked models that were fitted or self-reported, the most accurate first."""
    return _by_error(view, [model for model in view.ranked if view.scored[model]["kind"] != "equation"])


def _by_error(view: View, models: Sequence[str]) -> list[str]:
    contenders = [model for model in models if view.scored[model]["family"] != "baseline"]
    return sorted(contenders, key=lambda model: view.scored[model][MAPE])


def verdict(comparison: ChosenModels, sources: Bibliography) -> Text:
    """One sentence: whether the chosen model beats the best published one."""
    view, chosen, rival = comparison.view, comparison.chosen, comparison.rival
    where = "After the update from own tests, " if view.protocol == "own-tests" else f"On {view.held_out}, "
    if chosen is None and rival is None:
        return ["No fitted, self-reported or published model was ranked, so none is compared."]
    if chosen is None:
        assert rival
        best = _described(view, rival, sources, [])
        return ["No fitted or self-reported model was ranked; the most accurate published one was ", *best, "."]
    subject = _described(view, chosen, sources, _qualifiers(comparison, chosen))
    other = "other " if chosen in published_models(view) else ""
    if rival is None:
        return [where, *subject, f" could not be compared, as no {other}published model was ranked."]
    pair = view.difference(chosen, rival)
    opponent = [f"the most accurate {other}published model that was ranked, ", *_described(view, rival, sources, [])]
    difference = printed_gap(view.scored[chosen][MAPE], view.scored[rival][MAPE], 2)
    gap = f"a difference of {number(difference, 2)} percentage points"
    if pair["tied"] is None:
        untested = f", with {gap} that could not be tested, as that needs {MIN_BOOTSTRAP_GROUPS} groups of tests."
        return [where, *subject, " cannot be said to beat or to be tied with ", *opponent, untested]
    if pair["tied"]:
        outcome = " was tied with "
    elif pair["better"] == chosen:
        outcome = " beat "
    else:
        outcome = " was less accurate than "
    interval = f"95% interval {number(pair['low'], 2)} to {number(pair['high'], 2)}"
    return [where, *subject, outcome, *opponent, f", with {gap} ({interval})."]


def _qualifiers(comparison: ChosenModels, model: str) -> list[str]:
    view, own_models = comparison.view, _own_models(comparison.view)
    kind, qualifiers = view.scored[model]["kind"], []
    if kind == "self-reported":
        qualifiers.append("self-reported")
    if model != comparison.asked and len(own_models) > 1:
        among = f"{len(own_models)} fitted or self-reported models"
        qualifiers.append(f"chosen on these same tests as the most accurate of {among}, so its score is optimistic")
    if kind != "equation" and (view.split_studies or not view.tests.has_studies):
        qualifiers.append("optimistic for a new study")
    return qualifiers


def _described(view: View, model: str, sources: Bibliography, qualifiers: Sequence[str]) -> Text:
    row = view.scored[model]
    remarks = [f"MAPE {number(row[MAPE], 2)}%", *qualifiers]
    if row["estimated"]:
        remarks.append("with an estimated input")
    if is_recalled(view.results[model].model):
        remarks.append(f"formula {verification_words(view.results[model].model)}")
    return [view.names[model], *sources.of_model(view.results[model].model), f" ({'; '.join(remarks)})"]

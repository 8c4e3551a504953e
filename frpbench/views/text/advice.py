"""Which models to use for each kind of member, and how far to trust them, in sentences."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from frpbench.core.arrays import take
from frpbench.core.card import Card
from frpbench.core.condition import Range
from frpbench.core.model import is_recalled, verification_words
from frpbench.core.problem import Problem
from frpbench.errors import counted
from frpbench.formulas.typeset import symbol_of
from frpbench.output.phrases import listed
from frpbench.output.tables import number
from frpbench.scoring.advice import Advice, Recommendation, advise, unknown_in_design
from frpbench.scoring.model_error import RATIO, TAIL
from frpbench.scoring.ranking import MIN_BOOTSTRAP_GROUPS

NO_ADVICE = "No model that was run here, baselines aside, predicted every test, so none can be advised."
NONE_BY_HAND = "No equation that was run here covers these tests and can be used by hand."
SIGNS = {">=": "≥", "<=": "≤", "==": "="}
TIED = "These tests cannot tell the two apart."
HINDSIGHT = "The leader is picked with hindsight, so its error flatters it."
ACCURATE, BY_HAND, BOTH = "Most accurate", "By hand", "Most accurate, and by hand"


@dataclass(frozen=True)
class Named:
    """An advised model. `mape` and its `interval` are those of choosing without hindsight."""

    role: str
    name: str
    mape: float
    interval: tuple[float, float] | None
    fractile: float | None  # of measured/predicted
    sentences: Sequence[str]
    recalled: str = ""  # the words to stand beside its numbers, if its formula was recalled

    def __str__(self) -> str:
        return " ".join([f"{self.role}: {self.name}.", *self.sentences])


@dataclass(frozen=True)
class Guidance:
    """The advice for one kind of member. It holds no test, so a published page may show all of it."""

    kind: str  # empty for all the tests
    tests: int
    named: Sequence[Named]  # the most accurate first
    tested: Mapping[str, str]  # each input's range
    load_warnings: Sequence[str]  # what even a summary must say, the gravest first
    remarks: Sequence[str]
    without_doubtful: Sequence[Named] = ()  # the advice without the tests that the card names as doubtful, if any

    @property
    def by_hand(self) -> Named | None:
        return next((model for model in self.named if model.role != ACCURATE), None)

    @property
    def paragraphs(self) -> list[str]:
        ranges = "; ".join(f"{label} {span}" for label, span in self.tested.items())
        closing = [*self.load_warnings, *self.remarks]
        if ranges:
            closing.append(f"The {self.tests:,} tests cover {ranges}.")
        return [*map(str, self.named), " ".join(closing)]


def guidance(advice: Advice, tested: Mapping[str, str]) -> Guidance:
    """`tested` gives the tests' ranges, as far as those may be shown."""
    result_set = advice.accurate.result_set
    named = _named(advice)
    rest = advise(result_set.without_doubtful) if result_set.without_doubtful else []
    if_sound = next((_named(other) for other in rest if other.kind in (advice.kind, None)), [])
    load_warnings = [*_other_leader(named, if_sound, int(result_set.specimens.doubtful.sum())), *_cautions(advice)]
    kind = kind_text(advice.kind, result_set.specimens.problem)
    return Guidance(kind, int(advice.rows.sum()), named, tested, load_warnings, list(_remarks(advice)), if_sound)


def _named(advice: Advice) -> list[Named]:
    if advice.by_hand is None:
        picks = {ACCURATE: advice.accurate}
    elif advice.by_hand.name == advice.accurate.name:
        picks = {BOTH: advice.accurate}
    else:
        picks = {ACCURATE: advice.accurate, BY_HAND: advice.by_hand}
    named = []
    for role, pick in picks.items():
        model = pick.result.model
        fractile = None if pick.bounds.fault else pick.bounds.for_kind(advice.kind).low
        sentences = [*_accuracy(pick), *_safety(pick, fractile), *_caveats(pick)]
        recalled = verification_words(model) if is_recalled(model) else ""
        named.append(Named(role, pick.name, pick.mape, pick.interval, fractile, sentences, recalled))
    return named


def _other_leader(named: Sequence[Named], if_sound: Sequence[Named], doubtful: int) -> Iterator[str]:
    for leader in if_sound[:1]:
        is_advised = "is still advised" if leader.name == named[0].name else "would be advised"
        name = f"{leader.name} (formula {leader.recalled})" if leader.recalled else leader.name
        error = number(leader.mape, 1)
        yield f"Without the {counted(doubtful, 'doubtful test')}, {name} {is_advised}, with an error of {error}%."


def stand_in_text(card: Card, adviser: Card, problem: Problem) -> str:
    """Empty where a dataset gives its own advice."""
    if adviser.name == card.name:
        return ""
    unknown = [f"the {column.meaning}" for column in problem.columns if column.name in adviser.stands_in_without]
    return f"A designer cannot know {listed(unknown)}, so the advice comes from {adviser.name}."


def in_brief(stand_in: str, advice: Sequence[Guidance]) -> str:
    """The two sentences that matter most. `stand_in` is the `stand_in_text`."""
    if not advice:
        return NO_ADVICE
    sentences = [stand_in, *(warning for own in advice for warning in own.load_warnings)]
    sentences += [TIED for own in advice if TIED in own.remarks and len(advice) == 1]
    return " ".join(list(dict.fromkeys(filter(None, sentences)))[:2])


def kind_text(kind: Range | None, problem: Problem) -> str:
    if kind is None:
        return ""
    words, condition = kind.remark, kind.statement
    if not words:
        return condition
    words = words[0].upper() + words[1:]
    if "'" in condition or '"' in condition:  # the words say it better than a list of labels
        return words
    symbols = {name: symbol_of(quantity).text for name, quantity in problem.quantities.items()} | SIGNS
    printed = re.sub(r"\w+|[<>=]=", lambda found: symbols.get(found[0], found[0]), condition.strip())
    return f"{words} ({printed})"


def _accuracy(pick: Recommendation) -> Iterator[str]:
    text = f"Expect an average error of {number(pick.mape, 1)}%"
    if pick.interval:
        low, high = pick.interval
        text += f" (95% interval {number(low, 1)} to {number(high, 1)}%)"
    if pick.result_set.folds.protocol.name == "grouped":
        yield f"{text} in a new study."
    elif pick.result_set.folds.protocol.name == "own-tests":
        yield f"{text} in a new study, once updated from {pick.result_set.folds.protocol.own} of that study's tests."
    else:
        yield f"{text}."
    own = number(pick.error_of(pick.result.predictions), 1)
    if own != number(pick.mape, 1):
        yield (
            f"That is the error of choosing among {len(pick.candidates)} models on the training tests alone; "
            f"picked with hindsight, it scores {own}%."
        )


def _safety(pick: Recommendation, fractile: float | None) -> Iterator[str]:
    bounds = pick.bounds
    if fractile is None:
        yield f"It has no safe lower value: {bounds.fault}."
        return
    yield f"Over these tests, its 5% fractile of {RATIO} is {number(fractile, 2)}."
    factors = bounds.factors(take(bounds.tests.columns, pick.rows))[0]
    ends = [number(end, 2) for end in np.quantile(np.minimum(factors, 1), [TAIL, 1 - TAIL])]
    yield (
        f"For one member, the characteristic value is mostly {' to '.join(dict.fromkeys(ends))} times the prediction: "
        "predict works it out."
    )


def _caveats(pick: Recommendation) -> Iterator[str]:
    result, model = pick.result, pick.result.model
    if limits := [limit for limit in (model.scope, *model.validity) if limit and model.kind != "learner"]:
        yield f"It holds for: {'; '.join(limits)}."
    if model.kind == "equation" and model.calibration:
        yield model.calibration
    if is_recalled(model):
        yield f"Our formula for it is {verification_words(model)}."
    if result.estimated:
        yield f"It rests on estimated {', '.join(result.estimated)}."


def _cautions(advice: Advice) -> Iterator[str]:
    accurate = advice.accurate
    protocol = accurate.result_set.folds.protocol
    if not protocol.holds_out_studies:
        yield "Studies were not held out, so expect worse in a new one."
    elif protocol.name == "own-tests":
        yield f"These errors need {counted(protocol.own, 'test')} of your own: expect worse with none."
    readers = {pick.name: unknown_in_design(pick.result, pick.result_set.specimens) for pick in advice.picks}
    if columns := sorted(set().union(*readers.values())):
        models = [name for name, read in readers.items() if read]
        yield (
            f"The error of {listed(models)} rests on {listed(columns)}, which only the test itself shows: "
            "expect more in design."
        )
    if accurate.interval is None:
        yield f"With under {MIN_BOOTSTRAP_GROUPS} groups of tests, this choice may be chance."
    elif unbeaten := [result.model.name for result in advice.baselines if not accurate.beats(result)]:
        opening = f"For {advice.kind.remark or advice.kind.text}," if advice.kind else "Take care:"
        yield f"{opening} {accurate.name} is not clearly better than the baseline {unbeaten[0]}."


def _remarks(advice: Advice) -> Iterator[str]:
    accurate, by_hand = advice.accurate, advice.by_hand
    if by_hand is None:
        yield NONE_BY_HAND
    elif by_hand.name != accurate.name and accurate.interval:
        if accurate.is_tied_with(by_hand):
            yield TIED
        else:
            yield f"Of the two, {accurate.name} is clearly better."
    if better := [result.model.name for result in accurate.beaten_by(advice.rivals)]:
        if len(better) > 3:
            better[2:] = [f"{len(better) - 2} others"]
        yield f"With hindsight, {accurate.name} is clearly beaten by {listed(better)}."

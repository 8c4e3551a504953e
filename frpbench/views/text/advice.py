"""Which models to use for each kind of member, and how far to trust them, in sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from frpbench.core.card import Card
from frpbench.core.model import is_recalled, verification_words
from frpbench.core.problem import Problem
from frpbench.data.protocol import why_no_fits
from frpbench.errors import counted
from frpbench.output.phrases import listed
from frpbench.output.tables import number
from frpbench.scoring.advice import Advice, Recommendation, unknown_in_design
from frpbench.scoring.error_statistics import RATIO, TAIL
from frpbench.scoring.prediction_interval import PredictionInterval
from frpbench.scoring.ranking import MIN_BOOTSTRAP_GROUPS
from frpbench.scoring.result_set import ResultSet
from frpbench.views.text.comparison import verdict_of
from frpbench.views.text.members import Members, condition_text, members_of, quantities_text

NONE_BY_HAND = "No equation that was run here covers these tests and can be used by hand."
HINDSIGHT = "The leader is picked with hindsight, so its error is optimistic."
COST_OF_CHOOSING = (
    "A model that was chosen because it did best on these tests will do worse on new ones. The cost of choosing says "
    "by how much, in percentage points: add it to the error. It is measured by choosing on the training studies alone "
    "(nested selection)."
)
WITHOUT_DOUBTFUL = "The dataset's card says why those tests are doubtful. Errors without them may be optimistic."
ACCURATE, BY_HAND, BOTH = "Most accurate", "By hand", "Most accurate, and by hand"
LEAST_COST = 0.05  # percentage points: a smaller one would be printed as 0.0


@dataclass(frozen=True)
class Named:
    """An advised model. `mape` and its `interval` are its own, as in the ranking of the same tests."""

    role: str
    name: str
    mape: float
    interval: tuple[float, float] | None
    cost_of_choosing: float  # in percentage points
    fractile: float | None  # of measured/predicted
    sentences: Sequence[str]
    optimism: str  # the one of `sentences` that gives the cost of choosing, if there is a cost
    recalled: str = ""  # the words to stand beside its numbers, if its formula was recalled

    def __str__(self) -> str:
        return " ".join([f"{self.role}: {self.name}.", *self.sentences])


@dataclass(frozen=True)
class Guidance:
    """The advice for one kind of member. It holds no test, so a published page may show all of it."""

    members: Members
    tests: int
    named: Sequence[Named]  # the most accurate first
    verdict: str  # of two named models: whether one is clearly better
    warnings: Sequence[str]  # what even a summary must say, the gravest first
    remarks: Sequence[str]
    tested: str  # the range of each input

    @property
    def by_hand(self) -> Named | None:
        return next((model for model in self.named if model.role != ACCURATE), None)

    @property
    def paragraphs(self) -> list[str]:
        closing = filter(None, [self.verdict, *self.warnings, *self.remarks, self.tested])
        return [*map(str, self.named), " ".join(closing)]


def guidance(advice: Advice, source: ResultSet, doubtful: int, tested: str) -> Guidance:
    """`advice` is one of `advise(source)`. `doubtful` counts the tests that `source` leaves out."""
    result_set = advice.accurate.result_set
    pairs = result_set.differences([advice.accurate.name])
    warnings = [*_warnings(advice, pairs), *([WITHOUT_DOUBTFUL] if doubtful else [])]
    members = members_of(source, advice.kind, doubtful)
    named, remarks = _named(advice, source), list(_remarks(advice, pairs))
    return Guidance(members, len(result_set.specimens), named, _verdict(advice, pairs), warnings, remarks, tested)


def _named(advice: Advice, source: ResultSet) -> list[Named]:
    if advice.by_hand is None:
        picks = {ACCURATE: advice.accurate}
    elif advice.by_hand.name == advice.accurate.name:
        picks = {BOTH: advice.accurate}
    else:
        picks = {ACCURATE: advice.accurate, BY_HAND: advice.by_hand}
    named = []
    for role, pick in picks.items():
        model, bounds = pick.result.model, source.bounds[pick.name]
        fractile = None if bounds.fault else bounds.for_kind(advice.kind).low
        optimism = _optimism(pick)
        sentences = list(filter(None, [_accuracy(pick), optimism, *_safety(pick, bounds, fractile), *_caveats(pick)]))
        recalled = verification_words(model) if is_recalled(model) else ""
        figures = pick.mape, pick.interval, pick.cost_of_choosing, fractile
        named.append(Named(role, pick.name, *figures, sentences, optimism, recalled))
    return named


def why_no_advice(result_set: ResultSet) -> str:
    if not result_set.folds.allow_fits:
        return f"No model is advised: {why_no_fits(result_set.specimens, result_set.folds.protocol)}."
    return "No model that was run here, baselines aside, predicted every test, so none can be advised."


def stand_in_text(card: Card, adviser: Card, problem: Problem) -> str:
    """Empty where a dataset gives its own advice."""
    if adviser.name == card.name:
        return ""
    unknown = [f"the {column.meaning}" for column in problem.columns if column.name in adviser.stands_in_without]
    return f"A designer cannot know {listed(unknown)}, so the advice comes from {adviser.name}."


def in_brief(stand_in: str, advice: Sequence[Guidance]) -> str:
    """The two sentences that matter most. `stand_in` is what precedes the advice."""
    sentences = [stand_in, *(warning for own in advice for warning in own.warnings)]
    return " ".join(list(dict.fromkeys(filter(None, sentences)))[:2])


def _accuracy(pick: Recommendation) -> str:
    text = f"Its average error is {number(pick.mape, 1)}%"
    if pick.interval:
        low, high = pick.interval
        text += f" (95% interval {number(low, 1)} to {number(high, 1)}%)"
    protocol = pick.result_set.folds.protocol
    if protocol.name == "grouped":
        return f"{text} with whole studies held out."
    if protocol.name == "own-tests":
        return f"{text} in a held-out study, once updated from {protocol.own} of that study's tests."
    return f"{text}."


def _optimism(pick: Recommendation) -> str:
    if pick.cost_of_choosing < LEAST_COST:
        return ""
    return (
        f"That is optimistic, because it was chosen from {len(pick.candidates)} models on these same tests: for a new "
        f"study, add the cost of choosing, {number(pick.cost_of_choosing, 1)} percentage points."
    )


def _safety(pick: Recommendation, bounds: PredictionInterval, fractile: float | None) -> Iterator[str]:
    if fractile is None:
        yield f"It has no safe lower value: {bounds.fault}."
        return
    yield f"Over these tests, its 5% fractile of {RATIO} is {number(fractile, 2)}."
    factors = bounds.factors(pick.result_set.specimens.columns)[0]
    ends = [number(end, 2) for end in np.quantile(np.minimum(factors, 1), [TAIL, 1 - TAIL])]
    yield (
        f"For one member, the characteristic value is mostly {' to '.join(dict.fromkeys(ends))} times the prediction: "
        "predict works it out."
    )


def _caveats(pick: Recommendation) -> Iterator[str]:
    result, model, problem = pick.result, pick.result.model, pick.result_set.specimens.problem
    if limits := [limit for limit in (model.scope, *model.validity) if limit and model.kind != "learner"]:
        yield f"It holds for: {'; '.join(condition_text(limit, problem) for limit in limits)}."
    if model.kind == "equation" and model.calibration:
        yield model.calibration
    if is_recalled(model):
        yield f"Our formula for it is {verification_words(model)}."
    if result.estimated:
        yield f"It rests on an estimate of {quantities_text(result.estimated, problem)}."


def _verdict(advice: Advice, pairs: pl.DataFrame) -> str:
    """`pairs` sets the most accurate model against each other."""
    accurate, by_hand = advice.accurate, advice.by_hand
    if by_hand is None or by_hand.name == accurate.name:
        return ""
    pair = pairs.row(by_predicate=pl.col("second") == by_hand.name, named=True)
    verdict = verdict_of(pair, {pick.name: pick.mape for pick in advice.picks}).in_brief
    if by_hand.mape < accurate.mape:
        return f"{verdict} {accurate.name} is ahead only once the cost of choosing is added."
    return verdict


def _warnings(advice: Advice, pairs: pl.DataFrame) -> Iterator[str]:
    accurate = advice.accurate
    protocol, tests = accurate.result_set.folds.protocol, accurate.result_set.specimens
    if not protocol.holds_out_studies:
        yield "Studies were not held out, so expect worse in a new one."
    elif protocol.name == "own-tests":
        yield f"These errors need {counted(protocol.own, 'test')} of your own: expect worse with none."
    readers = {pick.name: unknown_in_design(pick.result, tests) for pick in advice.picks}
    if columns := sorted(set().union(*readers.values())):
        models = [name for name, read in readers.items() if read]
        yield (
            f"The error of {listed(models)} rests on {quantities_text(columns, tests.problem)}, which only the test "
            "itself shows: expect more in design."
        )
    beaten = set(pairs.filter(better=accurate.name)["second"])
    if accurate.interval is None:
        yield f"With under {MIN_BOOTSTRAP_GROUPS} groups of tests, this choice may be chance."
    elif unbeaten := [result.model.name for result in advice.baselines if result.model.name not in beaten]:
        opening = "Take care:"
        if advice.kind:
            opening = f"For {advice.kind.remark or condition_text(advice.kind.text, tests.problem)},"
        yield f"{opening} {accurate.name} is not clearly better than the baseline {unbeaten[0]}."


def _remarks(advice: Advice, pairs: pl.DataFrame) -> Iterator[str]:
    if advice.by_hand is None:
        yield NONE_BY_HAND
    rivals = [result.model.name for result in advice.rivals if result.model.name not in advice.names]
    winners = pairs.filter(pl.col("better").is_in(rivals)).sort("difference", descending=True, maintain_order=True)
    if better := winners["better"].to_list():
        if len(better) > 3:
            better[2:] = [f"{len(better) - 2} others"]
        yield f"With hindsight, {advice.accurate.name} is clearly beaten by {listed(better)}."

"""One score for a learner over many datasets: the geometric mean of its MAPE over that of the reference."""

import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

from frpbench.core.arrays import Array
from frpbench.core.card import PARTS, Card
from frpbench.scoring.ranking import bootstrap_mape, interval
from frpbench.scoring.result_set import ResultSet

REFERENCE = "best-equation"
OTHER = "other"  # the part of a dataset whose card names none
SCHEMA: dict[str, Any] = {
    **dict.fromkeys(("model", "family", "part"), pl.String),
    **dict.fromkeys(("score", "low", "high"), pl.Float64),
    "datasets": pl.List(pl.String),
    "note": pl.String,
}


def overall_scores(result_sets: Iterable[ResultSet]) -> pl.DataFrame:
    """A row for each learner and part of the datasets, from the results with whole studies held out.

    `score` is the geometric mean of the learner's MAPE over that of best-equation, so below 1 is better. `low` and
    `high` are its 95% interval. No other model bears on them. A learner that is not ranked on every one of `datasets`
    has no score, and `note` says why.
    """
    parts = counted_datasets(result_sets)
    models = [result.model for own in parts.values() for result_set in own for result in result_set.results]
    families = {model.name: model.family for model in models if model.kind == "learner"}
    rows = []
    for part, own in parts.items():
        names = [result_set.specimens.name for result_set in own]
        for model, family in sorted(families.items()):
            is_ranked = all(model in result_set.ranked for result_set in own)
            score = _score(own, model) if is_ranked else (None, None, None)
            rows.append((model, family, part, *score, names, _note(own, model)))
    return pl.DataFrame(rows, schema=SCHEMA, orient="row").fill_nan(None)


def counted_datasets(result_sets: Iterable[ResultSet]) -> dict[str, list[ResultSet]]:
    """By part. Of datasets whose cards say that they share tests, only the one that the others come from counts."""
    usable = [own for own in result_sets if own.folds.protocol.name == "grouped" and REFERENCE in own.ranked]
    usable.sort(key=lambda own: (bool(_bases(own.specimens.card)), -len(own.specimens), own.specimens.name))
    counted: list[ResultSet] = []
    seen: set[str] = set()
    for result_set in usable:
        card = result_set.specimens.card
        origins = {card.name, *_bases(card)}
        if card.sha256:  # all that a card of format 1 says of where its tests come from
            origins.add(f"{card.problem} {card.sha256}")
        if seen.isdisjoint(origins):
            counted.append(result_set)
        seen |= origins
    counted.sort(key=lambda own: own.specimens.name)
    parts = {part: [own for own in counted if (own.specimens.card.part or OTHER) == part] for part in (*PARTS, OTHER)}
    return {part: own for part, own in parts.items() if own}


def _bases(card: Card) -> set[str]:
    """An earlier version that stands in for its dataset bears that dataset's name, and is no variant of itself."""
    return {card.variant_of, card.based_on, card.earlier_version_of} - {"", card.name}


def _score(result_sets: Sequence[ResultSet], model: str) -> tuple[float, float | None, float | None]:
    errors = [[own.mape(own.ranked[name].predictions) for name in (model, REFERENCE)] for own in result_sets]
    score = float(_geometric_mean_ratio(np.array(errors)))
    draws = [_draws(own, model) for own in result_sets]
    if any(own is None for own in draws):
        return score, None, None
    return score, *interval(_geometric_mean_ratio(np.array(draws)))


def _geometric_mean_ratio(errors: Array) -> Array:
    """`errors` is datasets x (the learner, the reference), and may have a last axis of draws."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.exp(np.log(errors[:, 0] / errors[:, 1]).mean(axis=0)))


def _draws(result_set: ResultSet, model: str) -> Array | None:
    """Both models meet the same draws of studies. The name in the seed makes the datasets' draws independent."""
    tests = result_set.specimens
    predictions = [result_set.ranked[name].predictions for name in (model, REFERENCE)]
    seed = result_set.folds.protocol.seed + zlib.crc32(tests.name.encode(errors="surrogatepass"))
    return bootstrap_mape(tests.target, predictions, tests.group_numbers, seed)


def _note(result_sets: Sequence[ResultSet], model: str) -> str | None:
    notes = []
    for result_set in result_sets:
        result = next((result for result in result_set.results if result.model.name == model), None)
        if result is None or result.status != "ok":
            notes.append(f"{result.status if result else 'no entry'} on {result_set.specimens.name}")
        elif result.settings:
            notes.append("run with changed settings")
    return "; ".join(dict.fromkeys(notes)) or None

"""Which columns of an estimator's X are a problem's, by the headers that a file may have."""

from dataclasses import dataclass

import polars as pl

from frpbench.core.problem import Column, Problem
from frpbench.data.design_matrix import with_labels
from frpbench.errors import InputError
from frpbench.reading.headers import key, split_header
from frpbench.reading.labels import labels_by_key
from frpbench.reading.matching import Vocabulary, is_study
from frpbench.reading.units import factor


@dataclass(frozen=True)
class Columns:
    inputs: pl.DataFrame  # the problem's, in its names, units and labels
    unknown: list[str]  # the headers that are none of the problem's columns


def study_column(frame: pl.DataFrame) -> pl.Series | None:
    return next((series for series in frame if _names_study(series.name)), None)


def _names_study(header: str) -> bool:
    return header == "group" or is_study(header)


def possible_inputs(frame: pl.DataFrame, problem: Problem | None) -> pl.DataFrame:
    """Without the study, the specimen's number and the problem's target, from which nothing may be learnt."""
    barred = [name for name in frame.columns if _names_study(name) or name == "specimen"]
    if problem:
        vocabulary = Vocabulary(problem)
        for header in frame.columns:
            meanings = _meanings(header, vocabulary)
            if meanings and set(meanings) <= set(vocabulary.outcomes):
                barred.append(header)
    return frame[[name for name in frame.columns if name not in barred]]


def read_columns(frame: pl.DataFrame, problem: Problem) -> Columns:
    frame = with_labels(possible_inputs(frame, problem), problem)
    vocabulary = Vocabulary(problem)
    own = {column.name: column for column in problem.columns}
    senses = {header: [name for name in _meanings(header, vocabulary) if name in own] for header in frame.columns}
    headers: dict[str, str] = {}
    for header in sorted(filter(senses.get, senses), key=lambda header: len(senses[header])):
        name, *others = [name for name in senses[header] if name not in headers] or senses[header][:1]
        if others:
            raise InputError(f"In X, {header} could be {' or '.join([name, *others])}. Give it one of these names.")
        if name in headers:
            raise InputError(f"In X, {headers[name]} and {header} both give {name}. Drop or rename one.")
        headers[name] = header
    inputs = pl.DataFrame([_converted(frame[header], own[name]) for name, header in headers.items()])
    return Columns(inputs, [header for header in frame.columns if not senses[header]])


def _meanings(header: str, vocabulary: Vocabulary) -> list[str]:
    """A bracket that holds no unit may change the meaning, as in "t (per layer)", so such a header has none."""
    if header in vocabulary.columns or header in vocabulary.problem.quantities:
        return [header]
    parts = split_header(header)
    meanings = vocabulary.meanings(header)
    if parts.remark and meanings == vocabulary.meanings(parts.stem):
        return []
    return [parts.name] if parts.name in meanings else meanings


def _converted(values: pl.Series, column: Column) -> pl.Series:
    if column.categories is not None:
        known = labels_by_key(column.categories)
        labels = [text and known.get(key(text), text) for text in values.cast(pl.String)]
        return pl.Series(column.name, labels, dtype=pl.String)
    if values.dtype == pl.String:
        raise InputError(f"In X, {values.name} holds text, and must hold numbers.")
    unit = "" if values.name == column.name else split_header(values.name).unit
    scale = factor(unit, column.unit) if unit else 1.0
    if scale is None:
        raise InputError(f"In X, {values.name} is in {unit}, which is no unit of the {column.meaning}.")
    return (values.cast(pl.Float64) * scale).alias(column.name)

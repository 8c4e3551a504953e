"""New specimens, from a file, a frame or values that were typed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from frpbench.commands.predict.input_notes import value_text
from frpbench.commands.predict.reading_options import NO_FILE, OF_FILES_ALONE, refuse_excluding, refuse_unused
from frpbench.core.card import Card
from frpbench.core.problem import Column, Problem
from frpbench.core.reading import Reading
from frpbench.data.faults import BadCell, BadCellsError
from frpbench.data.specimens import Specimens
from frpbench.errors import Choice, InputError
from frpbench.reading.assembly import read_specimens
from frpbench.reading.headers import split_header
from frpbench.reading.loading import load_source
from frpbench.reading.matching import Vocabulary
from frpbench.reading.numbers import roughly
from frpbench.reading.table import FileTable
from frpbench.reading.units import factor, unit_named
from frpbench.registry.catalogue import Catalogue

WITH_UNIT = re.compile(r"([\d.,]+(?:[eE][+-]?\d+)?) *(\D.*)")
# A comma may be a decimal mark, as in 0,5 or 1,2%, or stand between thousands.
LIKE_ONE_NUMBER = re.compile(r"(0,\d+|\d+,0\d+|\d{1,2},\d{3})[^\d,.]*|(\d,\d+|\d+,\d)[^\d,.]+")


def listed_values(typed: Mapping[str, str], decimal: str | None) -> dict[str, list[str]]:
    """Commas make a list, unless they are the decimal mark."""
    if decimal == ",":
        return {name: [text] for name, text in typed.items()}
    for name, text in typed.items():
        if LIKE_ONE_NUMBER.fullmatch(text):
            raise InputError(
                f"{name}={text} may be one number or two. Write one with no comma, as in 0.5 or 1200, and a list with "
                "points, as in 0.0,5.0.",
                Choice("If the comma is a decimal mark", {"decimal": ","}),
            )
    return {name: [item.strip() for item in text.split(",")] for name, text in typed.items()}


def read_new(
    source: Any, problem: Problem, catalogue: Catalogue, reading: Reading, table: FileTable | None = None
) -> tuple[Specimens, Sequence[str]]:
    """The specimens, and the notes on how they were read. `table` is that of a file, if it was found already."""
    if isinstance(source, Specimens):
        if list(source.problem.quantities) != list(problem.quantities):
            raise InputError(f"{source.name} holds specimens of {source.problem.name}, not of {problem.name}.")
        return load_source(source, catalogue, reading), source.notes
    if isinstance(source, Mapping):
        return _typed(source, problem, catalogue, reading)
    card = Card(Path(source).stem if isinstance(source, str | Path) else "table", read=reading)
    new = read_specimens(source, card, catalogue, with_target=False, problem=problem, table=table)
    refuse_excluding(new, problem)
    return new, new.notes


def _typed(
    values: Mapping[str, Any], problem: Problem, catalogue: Catalogue, reading: Reading
) -> tuple[Specimens, Sequence[str]]:
    """They are read as a table is, but their faults are worded as those of values."""
    refuse_unused(reading, OF_FILES_ALONE, NO_FILE)
    vocabulary = Vocabulary(problem)
    frame, typed_units = frame_of(values)
    meanings = {name: _meaning(name, frame, vocabulary, reading) for name in frame.columns}
    for name, meaning in meanings.items():
        if twins := [other for other in meanings if other != name and meanings[other] == meaning]:
            raise InputError(f"{name} and {twins[0]} both give {meaning}.")
    units = {**reading.unit, **{meanings[name]: unit for name, unit in typed_units.items()}}
    card = Card("The input", read=replace(reading, map=meanings, unit=units))
    try:
        new = read_specimens(frame, card, catalogue, with_target=False, problem=problem)
    except BadCellsError as error:
        columns = {name: vocabulary.columns[meaning] for name, meaning in meanings.items()}
        lines = [_fault_text(cell, typed_units.get(cell.column, ""), columns.get(cell.column)) for cell in error.cells]
        choices = [choice for choice in error.choices if "skip_bad_rows" not in choice.options]
        raise BadCellsError("\n".join(dict.fromkeys(lines)), *choices, cells=error.cells) from None
    varied = [name for name in meanings.values() if name in new.columns and new.frame[name].n_unique() > 1]
    labels = [", ".join(value_text(new, name, row) for name in varied) for row in range(len(new))]
    new = replace(new, labels={"label": np.array(labels)} if varied else {})
    return new, [_read_as(new, vocabulary, [name for name in new.given if name not in varied])]


def _fault_text(cell: BadCell, unit: str, column: Column | None) -> str:
    """The value as it was typed, and also in the unit of the rule that it breaks."""
    text = f"{cell.column} = {cell.value}{unit}"
    scale, number = factor(unit, column.unit) if unit and column else None, roughly(cell.value)
    if scale and scale != 1 and number is not None:
        text += f" (read as {number * scale:g})"
    return f"{text}: {cell.rule}"


def _meaning(typed: str, frame: pl.DataFrame, vocabulary: Vocabulary, reading: Reading) -> str:
    """A file has spare columns, but a name that was typed and is no input is a slip, which an assumption would hide."""
    problem = vocabulary.problem
    if typed in reading.map:
        return vocabulary.named(reading.map[typed], "map")
    meanings = [name for name in vocabulary.meanings(typed) if name not in vocabulary.outcomes]
    if not meanings:
        names = [column.name for column in problem.columns]
        raise InputError(f"{typed}: not an input of {problem.name}. Leave it out, or use one of {', '.join(names)}.")
    others = {other: vocabulary.meanings(other) for other in frame.columns if other != typed}
    taken = {name for senses in others.values() for name in senses[:1]}
    meanings = [name for name in meanings if name not in taken] or meanings
    if len(meanings) == 1:
        return meanings[0]
    total, count_names = vocabulary.total_among(meanings) or (None, [])
    counts = [other for other, senses in others.items() if set(senses) & set(count_names)]
    # A total beside a list of counts, as in t=0.167 plies=1,2,3, is more likely the size of one.
    bare = split_header(typed).name
    if bare in meanings and all(frame[count].n_unique() <= frame[typed].n_unique() for count in counts):
        return bare
    if total and not counts:
        return total
    choices = [
        Choice(f"If it is the {vocabulary.columns[name].meaning}, {name}", {"map": {typed: name}}) for name in meanings
    ]
    raise InputError(f"Here, {typed} has more than one meaning.", *choices)


def _read_as(new: Specimens, vocabulary: Vocabulary, names: Sequence[str]) -> str:
    values = []
    for name in names:
        if new.frame[name].n_unique() > 1:  # it follows from an input that varies
            continue
        value = value_text(new, name, 0)
        # A symbol that papers use in two senses, such as t for a total and for one ply, is spelt out.
        is_ambiguous = len(vocabulary.meanings(name)) > 1
        values.append(f"{value} ({vocabulary.columns[name].meaning})" if is_ambiguous else value)
    return f"Read as {new.problem.name}: {', '.join(values) or 'the values in each row'}."


def frame_of(values: Mapping[str, Any]) -> tuple[pl.DataFrame, dict[str, str]]:
    """The values, and the units that were typed with them. A single value serves every specimen."""
    lists = {name: list(value) if np.ndim(value) else [value] for name, value in values.items()}
    rows = max(map(len, lists.values()), default=0)
    if not rows or any(len(items) not in (1, rows) for items in lists.values()):
        raise InputError("Give each input one value, or a list that is as long as the other lists.")
    columns, units = {}, {}
    for name, items in lists.items():
        cells = [None if item is None else str(item).strip() for item in items]
        last = WITH_UNIT.fullmatch(cells[-1] or "")
        if last and unit_named(last[2]):  # a unit after the last of a list is that of them all
            units[name] = last[2]
            cells = [cell and cell.removesuffix(last[2]).strip() for cell in cells]
        columns[name] = cells * (rows // len(cells))
    return pl.DataFrame(columns), units


def problems_that_fit(names: Sequence[str], problems: Sequence[Problem]) -> list[Problem]:
    """The problems that these names describe best. A name that one does not know counts as two missing inputs."""
    fits = {}
    for problem in problems:
        vocabulary = Vocabulary(problem)
        meanings = [vocabulary.meanings(name) for name in names]
        own = {column.name for column in problem.columns}
        found = {name for senses in meanings for name in senses}
        strangers = sum(not senses for senses in meanings)
        breaches = sum(bool(senses) and own.isdisjoint(senses) for senses in meanings)
        miscased = sum(name not in own and name.swapcase() in own for name in names)  # d is a depth, and D a diameter
        missing = len(vocabulary.missing(found, with_target=False))
        fits[problem.name] = (2 * (strangers + miscased) + missing, strangers, miscased, breaches)
    best = min(fits.values(), default=None)
    return [problem for problem in problems if fits[problem.name] == best]

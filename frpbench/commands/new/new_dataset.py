"""A new dataset's folder: a card, and an empty table with the problem's headers and units."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from frpbench.commands.context import Context
from frpbench.core.card import CARD_FILE, CARD_FORMAT
from frpbench.core.keywords import LoadKeywords
from frpbench.core.problem import Problem
from frpbench.core.reading import Reading
from frpbench.core.signatures import with_keywords
from frpbench.errors import Choice, InputError
from frpbench.output.files import refuse_existing, write_new
from frpbench.output.tables import to_csv
from frpbench.registry.catalogue import check_spelling
from frpbench.views.text.facts import column_facts

TABLE_FILE = "tests.csv"
CARD = """\
format = {format}
name = "{name}"
problem = "{problem}"
file = {file}  # or your own workbook, placed in this folder
version = "1"
title = ""
source = ""  # where the tests come from
credit = ""  # who compiled them
licence = ""  # while empty, a published site shows no single test
grouping = ""  # what counts as one study
left_out = ""  # which tests are not here, and why
doubts = []  # tests that look wrong and are kept

# The columns:
{columns}

# How the file is read. Each key is also an option of frpbench run.
[read]
{read}
"""
EXAMPLES = {"sheet": "Tests", "study": ["Author", "Year"], "map": {"Your header": "COLUMN"}, "unit": {"COLUMN": "UNIT"}}


@with_keywords
def new_dataset(folder: str | Path, **keywords: Unpack[LoadKeywords]) -> list[Path]:
    """Write a card and an empty table; the folder's name is the dataset's. Returns the two files.

    `problem` is needed. The other keywords that say how to read a file are kept in the card.
    """
    context = Context.open(keywords)
    folder, reading, catalogue = Path(folder), context.settings.reading, context.catalogue
    check_spelling(folder.name)
    if folder.name in catalogue.datasets:
        raise InputError(f"{folder.name} is the name of an installed dataset. Choose another.")
    if not reading.problem:
        choices = [Choice(problem.title, {"problem": name}) for name, problem in catalogue.problems.items()]
        raise InputError("Name the dataset's problem.", *choices)
    problem = catalogue.problem(reading.problem)
    files = {
        folder / CARD_FILE: card_text(folder.name, problem, reading),
        folder / TABLE_FILE: _table(problem, reading),
    }
    if not folder.is_dir():
        refuse_existing(folder)
    refuse_existing(*files)
    for path, content in files.items():
        write_new(path, content)
    return list(files)


def _table(problem: Problem, reading: Reading) -> str:
    """Headed as the card will read it."""
    own = {name: header for header, name in reading.map.items()}
    headers = [*(reading.study or [own.get("study", "study")])]
    for column in (*problem.columns, problem.target):
        unit = reading.unit.get(column.name, column.unit)
        headers.append(own.get(column.name, f"{column.name} ({unit})" if unit else column.name))
    return to_csv(pl.DataFrame(schema=list(dict.fromkeys(headers))))


def card_text(name: str, problem: Problem, reading: Reading, file: str = TABLE_FILE) -> str:
    """It names no problem for a table that is read by its target alone."""
    columns = ["study: the paper or test programme", *map(column_facts, (*problem.columns, problem.target))]
    given = {key: value for key, value in vars(reading).items() if value and key != "problem"}
    read = [f"{key} = {_toml(value)}" for key, value in given.items()]
    read += [f"# {key} = {_toml(value)}" for key, value in EXAMPLES.items() if key not in given]
    return CARD.format(
        format=CARD_FORMAT,
        name=name,
        problem=reading.problem or "",
        file=_toml(file),
        columns="\n".join(f"#   {' '.join(line.split())}" for line in columns),
        read="\n".join(read),
    )


def _toml(value: Any) -> str:
    """JSON's texts and lists are also TOML's."""
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)

"""From whatever names a set of tests (a dataset, a file, a folder with a card, a frame) to validated specimens."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, Unpack

import polars as pl

from frpbench.core.card import Card
from frpbench.core.errata import ADDED_FILE
from frpbench.core.keywords import LoadKeywords
from frpbench.core.problem import Problem, Ratio
from frpbench.core.reading import Reading
from frpbench.core.settings import Settings
from frpbench.core.signatures import with_keywords
from frpbench.data.read_report import ReadReport
from frpbench.data.specimens import Specimens, build, numbered, unchecked
from frpbench.data.sql import narrowed
from frpbench.errors import InputError, unknown
from frpbench.registry.catalogue import Catalogue
from frpbench.registry.dataset import Dataset
from frpbench.registry.dataset_rows import number_or_text
from frpbench.registry.discovery import catalogue_with

Source: TypeAlias = Any  # a dataset's name, a path, a Dataset, Specimens, or a polars or pandas frame


def load_source(source: Source, catalogue: Catalogue, reading: Reading | None = None) -> Specimens:
    reading = reading or Reading()
    if isinstance(source, Specimens):
        _refuse_rereading(source, reading)
        return source
    if _is_name(source, catalogue):
        source = catalogue.dataset(source)
    if isinstance(source, str | Path) and Path(source).is_dir():
        source = Dataset.from_folder(source)
    if isinstance(source, Dataset):
        return load_dataset(source, catalogue, reading)

    from frpbench.reading.assembly import read_specimens

    return read_specimens(source, Card(table_name(source), read=reading), catalogue)


def table_name(source: Source) -> str:
    return Path(source).stem if isinstance(source, str | Path) else "table"


def names_its_problem(source: Source, catalogue: Catalogue) -> bool:
    """True for a dataset in any form, and false for a bare file or frame."""
    if _is_name(source, catalogue):
        return True
    return Path(source).is_dir() if isinstance(source, str | Path) else isinstance(source, Dataset | Specimens)


def load_dataset(dataset: Dataset, catalogue: Catalogue, reading: Reading, download: bool = True) -> Specimens:
    card = replace(dataset.card, read=_added_to(dataset.card.read, reading), source=dataset.card.sources)
    if dataset.rows is None:
        from frpbench.reading.assembly import read_specimens

        return read_specimens(dataset.path(download), card, catalogue)
    for name, value in _given(reading).items():
        if name not in ("where", "target") and (name, value) != ("problem", card.problem):
            raise InputError(f"says how to read a file, and {card.name} is a dataset of {card.problem}.", option=name)
    problem = catalogue.problem(card.problem)
    _check_added(card, problem)
    rows = numbered(card.name, dataset.rows(dataset.path(download)))
    notes: list[str] = []
    if card.read.where:
        rows, notes = _selected(problem, rows, card.read.where)
    specimens = build(card, problem, rows, installed=catalogue.problems)
    learnt = _ratio_to_learn(specimens, reading.target)
    if learnt:
        card = replace(card, read=replace(card.read, target=learnt.name))
        notes.append(f"Learners learn {learnt.name} = {problem.target.name}/{learnt.divisor}.")
    return replace(specimens, card=card, learnt=learnt, report=ReadReport(notes=tuple(notes)))


def _check_added(card: Card, problem: Problem) -> None:
    """A mistyped header would lose its column unseen."""
    columns = {column.name: column for column in (*problem.evidence, *problem.columns, problem.target)}
    for test in card.added:
        for name, cell in test.cells.items():
            if name not in columns:
                raise unknown(f"column in {ADDED_FILE}:", name, columns)
            if columns[name].categories is None and isinstance(number_or_text(cell), str):
                raise InputError(
                    f"{ADDED_FILE} gives a test of {test.study} the {name} {cell!r}. "
                    "Write a plain number in the problem's unit, with a point as its decimal mark."
                )


def _ratio_to_learn(tests: Specimens, target: str | None) -> Ratio | None:
    """A dataset's target is fixed, but it may be learnt as a ratio to an input that every test has."""
    problem = tests.problem
    if target in (None, problem.target.name):
        return None
    whole = [name for name in tests.learner_inputs if not tests.frame[name].has_nulls()]
    ratios = [ratio for ratio in problem.ratios if ratio.divisor in whole]
    for ratio in ratios:
        if target in (ratio.name, *ratio.aliases):
            return ratio
    names = " or ".join([problem.target.name, *(ratio.name for ratio in ratios)])
    raise InputError(f"{tests.name} is a dataset of {problem.name}, whose target is {names}.", option="target")


def _given(reading: Reading) -> dict[str, Any]:
    return {name: value for name, value in vars(reading).items() if value}


def _added_to(card: Reading, reading: Reading) -> Reading:
    """Pairs of names, and a condition, are added to the card's. Any other option takes the place of the card's."""
    options = _given(reading)
    for name, value in options.items():
        if isinstance(value, Mapping):
            options[name] = {**getattr(card, name), **value}
    if reading.where:
        options |= narrowed(card.where, reading.where)
    return replace(card, **options)


def _selected(problem: Problem, rows: pl.DataFrame, where: str) -> tuple[pl.DataFrame, list[str]]:
    from frpbench.reading.where import select

    frame, estimated = unchecked(problem, rows)
    if "study" in frame.columns:
        study = frame["study"].cast(pl.String)
        frame = frame.with_columns(study=study, group=study)
    selection = select(where, frame, {column.name: column for column in problem.columns}, estimated)
    return rows.filter(selection.met), selection.notes


def _refuse_rereading(specimens: Specimens, reading: Reading) -> None:
    """Tests that are loaded already cannot be read in another way."""
    earlier = replace(specimens.card.read, problem=specimens.problem.name)
    for name, value in _given(_added_to(replace(earlier, where=None), reading)).items():
        if name == "where":
            from frpbench.reading.where import includes

            was_applied = includes(earlier.where or "", value, specimens.frame.columns)
        else:
            was_applied = value == getattr(earlier, name)
        if not was_applied:
            raise InputError(f"{specimens.name} is loaded already. Give this option to `load`.", option=name)


def _is_name(source: Source, catalogue: Catalogue) -> bool:
    """Whether it is a dataset's name, perhaps mistyped, and no path."""
    if not isinstance(source, str):
        return False
    path = Path(source)
    return source in catalogue.datasets or not (path.suffix or len(path.parts) > 1 or path.exists())


@with_keywords
def load(dataset: Source, **keywords: Unpack[LoadKeywords]) -> Specimens:
    """A dataset, file or frame, validated."""
    settings = Settings.of(**keywords)
    specimens = load_source(dataset, catalogue_with(settings.plugins), settings.reading)
    settings.notify(*specimens.notes)
    return specimens

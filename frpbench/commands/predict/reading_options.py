"""Which of `predict`'s files each option of reading applies to. None is ever dropped in silence."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from frpbench.core.problem import Problem
from frpbench.core.reading import Reading
from frpbench.data.specimens import Specimens
from frpbench.errors import InputError
from frpbench.reading.loading import Source, names_its_problem
from frpbench.reading.matching import Vocabulary
from frpbench.registry.catalogue import Catalogue

OF_EVERY_FILE = ("problem", "map", "unit", "missing", "skip_bad_rows")
OF_FILES_ALONE = ("sheet", "range", "encoding", "skip_bad_rows")
OF_A_DATASET = ("target", "where")  # even of one that is no plain file
OF_A_DATASET_FILE = ("study", "inputs")
NO_FILE = "says how to read a file, and the values were typed."


class Readings(NamedTuple):
    specimens: Reading
    dataset: Reading
    own_tests: Reading
    notes: list[str]


def share_reading(
    reading: Reading, specimens: Any, dataset: Source, own_tests: Source, catalogue: Catalogue
) -> Readings:
    """One set of options for up to three files.

    A few apply to every file. The others describe one file: the first of the dataset, the specimens and the own tests
    that is a plain file. A dataset that is named takes `where` and `target`.
    """
    typed = specimens if isinstance(specimens, Mapping) else None
    files = {
        "dataset": None if dataset is None or names_its_problem(dataset, catalogue) else dataset,
        "specimens": None if typed is not None else specimens,
        "own_tests": None if own_tests is None or names_its_problem(own_tests, catalogue) else own_tests,
    }
    files = {role: source for role, source in files.items() if source is not None}
    first = next(iter(files), "specimens")
    shared = dict.fromkeys(files, only(reading, OF_EVERY_FILE)) | {first: reading}
    if first != "dataset":
        refuse_unused(reading, OF_A_DATASET_FILE, "says how to read a dataset's file, and none is given.")
        if dataset is not None:
            shared |= {"dataset": only(reading, OF_A_DATASET), first: replace(reading, target=None, where=None)}
    if not files:
        refuse_unused(shared[first], ("target",), "names the measured column of a file, and the values were typed.")
        refuse_unused(reading, ("exclude", "categorical", "missing"), NO_FILE)
    notes = []
    if typed is not None and files:
        of_typed = {name: use for name, use in reading.map.items() if name in typed}
        shared["specimens"] = Reading(problem=reading.problem, map=of_typed, decimal=reading.decimal)
        if "own_tests" in files:
            of_file = {name: use for name, use in reading.map.items() if name not in typed}
            shared["own_tests"] = replace(shared["own_tests"], map=of_file)
        if reading.unit or reading.missing:
            names = " and ".join(map(_name, files.values()))
            notes.append(f"The units and missing values that are given apply to {names}, not to the typed values.")
    own = [name for name in given(shared[first]) if name not in OF_EVERY_FILE]
    if own and len(files) > 1:
        notes.append(f"Of the files, only {_name(files[first])} is read with {', '.join(own)}.")
    specimens, dataset, own_tests = (shared.get(role, Reading()) for role in Readings._fields[:3])
    return Readings(specimens, dataset, own_tests, notes)


def refuse_unused(reading: Reading, names: tuple[str, ...], why: str) -> None:
    for name in given(reading):
        if name in names:
            raise InputError(why, option=name)


def refuse_excluding(read: Specimens, problem: Problem) -> None:
    """Of a file that no model learns from, only spare columns can be excluded."""
    vocabulary = Vocabulary(problem)
    named = {name for given in read.card.read.exclude for name in vocabulary.meanings(given)}
    if read.problem.learner_inputs != problem.learner_inputs or named.intersection(read.learner_inputs):
        raise InputError(f"hides an input from learners, and they do not learn from {read.name}.", option="exclude")


def given(reading: Reading) -> dict[str, Any]:
    return {option.name: getattr(reading, option.name) for option in fields(reading) if getattr(reading, option.name)}


def only(reading: Reading, names: tuple[str, ...]) -> Reading:
    return Reading(**{name: value for name, value in given(reading).items() if name in names})


def _name(source: Source) -> str:
    return Path(source).name if isinstance(source, str | Path) else "the table"

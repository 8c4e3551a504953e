"""Results on disk: FOLDER/DATASET/PROTOCOL/MODEL.json, with a user's own table as FOLDER/DATASET/dataset.json."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

from frpbench.core.arrays import any_of
from frpbench.core.card import Card
from frpbench.core.model import Equation, Learner
from frpbench.core.problem import Column, Problem, Ratio
from frpbench.core.settings import PROTOCOLS, RankingOptions
from frpbench.data.faults import dtype_of
from frpbench.data.read_report import ReadReport, SkippedCell
from frpbench.data.specimens import Specimens
from frpbench.errors import Choice, InputError, notify, warning
from frpbench.output.files import OutputFolder, file_name
from frpbench.reading.loading import load_source
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.metric_names import RANK_BY
from frpbench.scoring.result import RESULT_FORMAT, Result, dump_document, load_document
from frpbench.scoring.result_set import ResultSet

TABLE_FILE = "dataset.json"
RANKING_FILE = "frpbench-ranking.json"
IDENTITY_KEYS = ("name", "official", "default", "variant_of", "stands_in_without")

Parsed = TypeVar("Parsed")
Listener = Callable[[str], None] | None


def result_path(dataset: str, protocol: str, model: str) -> str:
    return f"{file_name(dataset)}/{protocol}/{file_name(model)}.json"


def table_path(dataset: str) -> str:
    return f"{file_name(dataset)}/{TABLE_FILE}"


def read_result(path: Path) -> Result:
    return _read(path, Result.from_json)


def read_results(folder: Path, dataset: str | None = None) -> dict[str, Result]:
    """The results of one dataset or of all, by their paths in the folder."""
    paths = sorted(folder.glob(f"{'*' if dataset is None else file_name(dataset)}/*/*.json"))
    return {path.relative_to(folder).as_posix(): read_result(path) for path in paths if path.parent.name in PROTOCOLS}


def read_saved_table(path: Path) -> dict[str, Any]:
    return _read(path, load_document)


def load_result_sets(folder: Path, catalogue: Catalogue, note: Listener = None) -> list[ResultSet]:
    """Where no table was saved, as on the official leaderboard, the tests are those of the installed dataset."""
    by_place: dict[Path, list[Result]] = {}
    with OutputFolder(folder).for_reading():
        for name, result in read_results(folder).items():
            by_place.setdefault((folder / name).parent, []).append(result)
        tables = {place.parent / TABLE_FILE for place in by_place}
        load_table = partial(_load_table, catalogue=catalogue)
        tests = {table.parent: _read(table, load_table) for table in tables if table.exists()}
    if not by_place:
        raise InputError(f"{folder} holds no results.", Choice("To make some, run models with", {"out": str(folder)}))
    result_sets = []
    for place, results in by_place.items():
        if place.parent not in tests:
            tests[place.parent] = _installed_tests(results[0], catalogue)
        specimens = tests[place.parent]
        _check_agreement(place, specimens, results)
        results = [_with_invalid(result, specimens, catalogue) for result in results]
        labelled = _label_mixed_inputs(place, results, catalogue, note)
        result_sets.append(ResultSet(specimens, results[0].folds, labelled, catalogue.metrics))
    return result_sets


def _installed_tests(result: Result, catalogue: Catalogue) -> Specimens:
    """The version of the dataset that the result was made on, under the dataset's own name and status."""
    dataset = catalogue.dataset(result.dataset)
    current = load_source(dataset, catalogue)
    if current.digest == result.provenance.get("data"):
        return current
    named = [other for other in catalogue.datasets.values() if other.card.earlier_version_of == current.name]
    for version in chain(dataset.earlier_versions(), named):
        earlier = load_source(version, catalogue)
        if earlier.digest == result.provenance.get("data"):
            identity = {key: getattr(current.card, key) for key in IDENTITY_KEYS}
            return replace(earlier, card=replace(earlier.card, **identity))
    return current


def dump_ranking(ranking: RankingOptions) -> str:
    return dump_document({"format": RESULT_FORMAT, **asdict(ranking)})


def load_ranking(folder: Path, result_sets: Sequence[ResultSet], note: Listener = None) -> RankingOptions:
    """The order of the last run that was saved, as far as it suits every dataset in the folder."""
    if not (folder / RANKING_FILE).exists():
        return RankingOptions(RANK_BY)
    ranking = _read(folder / RANKING_FILE, lambda text: RankingOptions(**load_document(text)))
    for result_set in result_sets:
        try:
            result_set.divisor(ranking.score_on)
        except InputError:
            lacks = f"{result_set.specimens.name} has no {ranking.score_on}, on which the last run was scored"
            notify([warning(f"{lacks}, so each dataset is scored on its own target.")], note)
            ranking = replace(ranking, score_on=None)
    for name in ranking.rank_by:
        try:
            result_sets[0].metric(name)
        except InputError:
            notify(
                [warning(f"The run was ranked by {name}, which is not installed, so the usual metrics rank it.")], note
            )
            return replace(ranking, rank_by=RANK_BY)
    return replace(ranking, rank_by=ranking.rank_by or RANK_BY)


def _label_mixed_inputs(place: Path, results: Sequence[Result], catalogue: Catalogue, note: Listener) -> list[Result]:
    """Learners that saw different inputs can meet in a folder that an early release wrote, or one merged by hand."""
    shown_inputs = {m.name for m in catalogue.models if isinstance(m, Learner) and m.sees != "mechanics"}
    sets: dict[str, list[str]] = {}
    for result in results:
        if result.model.name in shown_inputs and result.has_predictions:
            sets.setdefault(result.provenance.get("inputs", ""), []).append(result.model.name)
    if len(sets) < 2:
        return list(results)
    listed = "; ".join(f"set {number}: {', '.join(names)}" for number, names in enumerate(sets.values(), 1))
    notify([warning(f"The learners in {place} saw different inputs ({listed}). Run them again to compare them.")], note)
    labels_of = {}
    for number, names in enumerate(sets.values(), 1):
        for name in names:
            labels_of[name] = {"inputs": f"set {number} of {len(sets)}"}
    return [replace(result, settings={**result.settings, **labels_of.get(result.model.name, {})}) for result in results]


def _with_invalid(result: Result, tests: Specimens, catalogue: Catalogue) -> Result:
    """Format 1 only counts the tests outside a model's validity. The installed model says which they are."""
    if result.invalid or not result.outside_validity:
        return result
    for model in catalogue.models_of(tests.problem.name):
        if model.name == result.model.name and isinstance(model, Equation):
            flags = model.flags(tests.columns, result.predictions[0])
            return replace(result, invalid=tests.ids[any_of(flags.values(), len(tests))].tolist())
    return result


def _check_agreement(place: Path, specimens: Specimens, results: Sequence[Result]) -> None:
    for result in results:
        if result.provenance.get("data") != specimens.digest or not np.array_equal(result.specimens, specimens.ids):
            raise InputError(f"{place}: {result.model.name} was run on other tests than those of {specimens.name}.")
        if result.folds.digest != results[0].folds.digest:
            raise InputError(f"{place}: {result.model.name} and {results[0].model.name} were run on different folds.")


def _read(path: Path, parse: Callable[[bytes], Parsed]) -> Parsed:
    try:
        return parse(path.read_bytes())
    except (InputError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from None


def dump_table(specimens: Specimens) -> str:
    problem = specimens.problem
    quantities = [*problem.quantities.values(), problem.target]
    return dump_document(
        {
            "format": RESULT_FORMAT,
            "card": asdict(specimens.card),
            "problem": {
                "name": problem.name,
                "title": problem.title,
                "target": problem.target.name,
                "inputs": specimens.learner_inputs,
                "derived": [quantity.name for quantity in problem.derived],
                "ratios": [[ratio.name, ratio.meaning, ratio.divisor] for ratio in problem.ratios],
            },
            "columns": [[q.name, q.meaning, q.unit, specimens.frame[q.name].dtype == pl.String] for q in quantities],
            "learnt": specimens.learnt and specimens.learnt.name,
            "has_studies": specimens.has_studies,
            "row_numbers": list(specimens.row_numbers),
            "label": specimens.labels.get("label", []),
            "skipped": [asdict(cell) for cell in specimens.report.skipped],
            "estimated": {name: specimens.ids[cells] for name, cells in specimens.estimated.items()},
            "rows": specimens.frame.to_dict(as_series=False),
        }
    )


def _load_table(text: bytes, catalogue: Catalogue) -> Specimens:
    """The saved description stands in for a problem that is not installed, or whose columns have changed since."""
    document = load_document(text)
    saved = document["problem"]
    columns = {
        name: Column(name, meaning, unit, required=False, categories={} if is_text else None)
        for name, meaning, unit, is_text in document["columns"]
    }
    types = {name: dtype_of(column) for name, column in columns.items()}
    frame = pl.DataFrame(document["rows"], schema_overrides=types)
    target = columns.pop(saved["target"])
    problem = catalogue.problems.get(saved["name"])
    if problem is not None and _holds_columns(problem, list(columns)):
        added = [column for column in problem.columns if column.name not in columns]
        frame = frame.with_columns(pl.lit(None, dtype_of(column)).alias(column.name) for column in added)
    else:
        problem = Problem(
            saved["name"],
            saved["title"],
            target,
            [column for name, column in columns.items() if name not in saved["derived"]],
            ratios=[Ratio(*ratio) for ratio in saved["ratios"]],
        )
    problem = replace(problem, inputs=saved["inputs"])
    estimated = {name: np.isin(frame["specimen"].to_numpy(), ids) for name, ids in document["estimated"].items()}
    tests = Specimens(Card.from_mapping(document["card"]), problem, frame, document["has_studies"], estimated)
    labels = {"label": np.array(document["label"])} if document.get("label") else {}
    report = ReadReport(skipped=tuple(SkippedCell(**cell) for cell in document.get("skipped", ())))
    learnt = next((ratio for ratio in problem.ratios if ratio.name == ratio_learnt(document)), None)
    return replace(tests, labels=labels, row_numbers=document.get("row_numbers", ()), report=report, learnt=learnt)


def ratio_learnt(table: Mapping[str, Any]) -> str | None:
    """The ratio that a saved table's learners learnt, if any. Format 2 says so only through its card."""
    if "learnt" in table:
        return table["learnt"]
    target = table["card"]["read"].get("target")
    is_ratio = any(name == target for name, _, _ in table["problem"]["ratios"])
    is_dataset = table.get("row_numbers") == []
    return target if is_ratio and is_dataset else None


def _holds_columns(problem: Problem, saved: Sequence[str]) -> bool:
    """Whether the problem has the saved columns, and has gained none since but optional ones."""
    optional = {column.name for column in problem.columns if not column.required}
    return [name for name in problem.quantities if name in saved or name not in optional] == list(saved)

"""Choosing what learners see: in a table of no known problem, and where the user narrows or widens a problem's."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from frpbench.core.arrays import Array
from frpbench.core.problem import Column, Problem
from frpbench.core.reading import Reading
from frpbench.errors import Choice, InputError, Note, warning
from frpbench.reading.headers import key, words
from frpbench.reading.known_names import KnownNames
from frpbench.reading.leaks import leaking_columns
from frpbench.reading.matching import is_study
from frpbench.reading.table import FileColumn, FileTable
from frpbench.reading.values import read_values
from frpbench.training.encoding import MAX_CATEGORIES

OWN_PROBLEM = "own-table"
MAX_CHOSEN = 100
RESERVED = ("specimen", "group", "study", "part")
NAME_INPUTS = Choice("To name the inputs", {"inputs": ...})

IDENTIFIER = re.compile(
    r"(test|specimen|spec|sample|beam|column|row|serial|sl?)?(id|no|nr|num|number|#|name|label|code|designation)|"
    r"specimens?|spec|sample|index|row|sn|s/n|unnamed\d+|[序编]号"
)
BOOKKEEPING = {"year", "date", "doi", "url", "title", "journal", "fold", "split", "group", "series", "country"}
REMARKS = {"note", "notes", "remark", "remarks", "comment", "comments"}
OUTCOME = {"failure", "failed", "fail", "mode", "deflection", "displacement", "crack", "cracking", "ductility", "slip"}
PREDICTION = re.compile(
    r"\w{0,3}(pred|calc|theo|estimat)\w*|\w{0,2}(aci|csa|jsce|cnr|fib|fem|fea|ana|cal)|ann|eurocode|model|code|eq|"
    r"analy\w+|error|residual|\w{0,3}(exp|test)|experimental|measured"
)
EUROCODE = re.compile(r"(?<![A-Z])EC(?![A-Za-z])|(?i:(?<![a-z])ec[-_ ]?[2-8]\b)")  # Ec is the concrete's modulus


def as_column(table: FileTable, source: FileColumn, reading: Reading) -> Column:
    """A column that no problem describes: any number in the file's own unit, or any label."""
    name = table.names[source]
    name = f"{name}_{source.letter}" if name in RESERVED else name
    if not source.is_numeric or any(source is table.find(label, "categorical") for label in reading.categorical):
        return Column(name, source.text or name, required=False, categories={})
    unit = table.given_for(source, reading.unit) or source.unit
    return Column(name, source.text or name, unit, low=-math.inf, required=False)


def own_problem(
    table: FileTable, reading: Reading, taken: Sequence[FileColumn], known_names: KnownNames
) -> tuple[Problem, dict[str, FileColumn], list[Note]]:
    """The problem that a table of no known problem poses, the file's column for each of its own, and notes."""
    target = table.find(str(reading.target), "target")
    if not target.is_numeric or target in taken:
        raise InputError(f"{target.label} does not hold the numbers to predict.", option="target")
    excluded = []
    for name in reading.exclude:
        excluded += table.matching(name) or [table.find(name, "exclude")]
    if reading.inputs:
        named = dict.fromkeys(table.find(name, "inputs") for name in reading.inputs)
        if barred := [column for column in named if column is target or column in taken]:
            raise InputError(f"{barred[0].label} is the target or the study.", option="inputs")
        inputs = [column for column in named if column not in excluded]
        notes = list(leak_warnings(table, reading, inputs, target, known_names).values())
    else:
        spare = [column for column in table.columns if column not in (target, *taken, *excluded)]
        inputs, notes = _chosen(table, reading, spare, target, known_names)
    if not inputs:
        raise InputError(" ".join(["No column is left as an input.", *notes]), NAME_INPUTS)
    columns = [as_column(table, column, reading) for column in inputs]
    measured = replace(as_column(table, target, reading), low=0.0, required=True, categories=None)
    sources = {c.name: source for c, source in zip([*columns, measured], [*inputs, target], strict=True)}
    return Problem(OWN_PROBLEM, f"{measured.name}, in a table of no known problem", measured, columns), sources, notes


def _chosen(
    table: FileTable, reading: Reading, spare: Sequence[FileColumn], target: FileColumn, known_names: KnownNames
) -> tuple[list[FileColumn], list[Note]]:
    """The inputs, where the user names none, and notes on the columns that are kept out."""
    by_reason = defaultdict(list)
    for column in spare:
        reason = _why_not(column, table.given_for(column, reading.missing))
        if not reason and column.is_numeric and known_names.names_model(column, target):
            reason = "being named for a model"
        by_reason[reason].append(column)
    inputs = by_reason.pop("", [])
    if len(inputs) > MAX_CHOSEN:
        raise InputError(f"The table has more than {MAX_CHOSEN} possible inputs.", NAME_INPUTS)
    # A model's predictions still count here: they show which other column is the test's ratio to them.
    predictions = by_reason.get("being named for a model", [])
    suspects = _suspects(table, reading, [*inputs, *predictions], target, known_names)
    if not suspects.keys().isdisjoint(inputs):
        raise _given_away(table, target, suspects, [column for column in inputs if column not in suspects])
    kept_out = {reason: ", ".join(table.names[column] for column in found) for reason, found in by_reason.items()}
    return inputs, [warning(f"Kept out, {reason}: {names}.") for reason, names in kept_out.items()]


def _given_away(
    table: FileTable, target: FileColumn, suspects: Mapping[FileColumn, str], others: Sequence[FileColumn]
) -> InputError:
    lines = [f"Some columns may give {table.names[target]} away:"]
    lines += [f"  {table.names[column]} {why}" for column, why in suspects.items()]
    lines.append("Name the inputs, which must be known before the test.")
    if not others:
        return InputError("\n".join(lines), NAME_INPUTS)
    names = [table.by_letter(column) if "," in table.names[column] else table.names[column] for column in others]
    return InputError("\n".join(lines), Choice("If all the other columns are", {"inputs": names}))


def _is_split(labels: Iterable[str]) -> bool:
    starts = {label.lower()[:3] for label in labels}
    return bool(starts) and starts <= {"tra", "val", "tes"}


def describes_test(source: FileColumn) -> bool:
    """Whether a column tells how a test ended, remarks on it, or gives its part in a paper's split."""
    return bool(words(source.header.name) & (OUTCOME | REMARKS)) or _is_split(filter(None, source.texts))


def _why_not(source: FileColumn, fill: str | None) -> str:
    """Why a column is no input unless the user asks for it; "" if it is one."""
    given = list(filter(None, (text or fill for text in source.texts)))
    if not source.text:
        return "having no header"
    if IDENTIFIER.fullmatch(key(source.header.name)) or _counts_rows(source):
        return "as row numbers or specimen names"
    if words(source.header.name) & OUTCOME:
        return "as outcomes of the test"
    if words(source.header.name) & (BOOKKEEPING | REMARKS) or is_study(source.text) or _is_split(given):
        return "as records about the test"
    if 2 * len(given) <= len(source.cells):
        return "being mostly empty"
    if len(set(given)) == 1:
        return "being constant"
    if not source.is_numeric and len(set(given)) > min(MAX_CATEGORIES, len(given) / 2):
        return "as names or free text"
    return ""


def _counts_rows(column: FileColumn) -> bool:
    numbers = [number for number in column.numbers if number.is_integer()]
    if len(numbers) < max(len(column.cells), 5):
        return False
    steps = sum(b - a == 1 for a, b in pairwise(numbers))
    is_permutation = len(set(numbers)) == len(numbers) == max(numbers) - min(numbers) + 1
    return is_permutation or (steps > 0.7 * len(numbers) and max(numbers) > 6)


def _suspects(
    table: FileTable, reading: Reading, inputs: Sequence[FileColumn], target: FileColumn, known_names: KnownNames
) -> dict[FileColumn, str]:
    """The columns that may give the target away, each with the reason."""

    def numbers(source: FileColumn) -> Array:
        column = replace(as_column(table, source, reading), categories=None)
        return read_values(table, source, column, column.unit, None).series.to_numpy()

    numeric = {table.names[column]: column for column in inputs if column.is_numeric}
    numeric = dict(islice(numeric.items(), MAX_CHOSEN))
    by_name = {name: _suspect_name(column, target, known_names) for name, column in numeric.items()}
    named = {name: why for name, why in by_name.items() if why}
    measured = {name for name, column in numeric.items() if name not in named and known_names.is_input(column)}
    by_cells = leaking_columns({name: numbers(column) for name, column in numeric.items()}, numbers(target), measured)
    return {numeric[name]: why for name, why in (named | by_cells).items()}


def _suspect_name(source: FileColumn, target: FileColumn, known_names: KnownNames) -> str:
    parts = [key(part) for part in source.header.name.split("/")]
    if len(parts) > 1 and key(target.header.name) in parts:
        return "is named as a ratio with the target"
    has_word = any(map(PREDICTION.fullmatch, words(source.header.name))) or EUROCODE.search(source.header.name)
    if has_word or known_names.names_model(source, target):
        return "is named like a prediction or a test result"
    return ""


def leak_warnings(
    table: FileTable, reading: Reading, inputs: Sequence[FileColumn], target: FileColumn, known_names: KnownNames
) -> dict[FileColumn, Note]:
    """For inputs that the user named, and which are therefore used."""
    outcomes = [column for column in inputs if words(column.header.name) & OUTCOME]
    suspects = dict.fromkeys(outcomes, "is named like an outcome of the test")
    suspects |= _suspects(table, reading, inputs, target, known_names)
    return {
        column: warning(f"Warning: the input {table.names[column]} {why}, so the scores may be optimistic.")
        for column, why in suspects.items()
    }


def with_inputs(problem: Problem, inputs: Sequence[str], exclude: Sequence[str], extra: Sequence[Column]) -> Problem:
    """The problem with other inputs for learners. All names are the problem's own, or those of `extra` columns."""
    known = [column.name for column in (*problem.columns, *extra)]
    if stray := [name for name in (*inputs, *exclude) if name not in known]:
        raise InputError(f"{stray[0]} is no measured input of {problem.name}. Those are: {', '.join(known)}.")
    seen = [name for name in known if name in inputs] if inputs else problem.learner_inputs
    seen = [name for name in seen if name not in exclude]
    if not seen:
        raise InputError("leaves learners no input.", option="exclude")
    return replace(problem, columns=[*problem.columns, *extra], inputs=seen) if inputs or exclude else problem

"""The refusal of a table that lacks a required column, with the columns that could supply it."""

from collections.abc import Collection, Iterator, Sequence

from frpbench.core.problem import Column
from frpbench.errors import Choice, InputError
from frpbench.reading.headers import key
from frpbench.reading.known_names import KnownNames
from frpbench.reading.matching import read_as
from frpbench.reading.plan import Plan
from frpbench.reading.suggestions import choice_of, derivations, described, suggestions
from frpbench.reading.table import FileColumn
from frpbench.reading.units import factor

MAX_LISTED = 40


def ask_for_lacking(plan: Plan, known_names: KnownNames) -> InputError | None:
    table, vocabulary = plan.table, plan.vocabulary
    absent = vocabulary.missing(plan.supplied)
    if not absent:
        return None
    lines = [f"{plan.problem.name} needs {', '.join(map(described, absent))}, and no header says so."]
    choices: list[Choice] = []
    for column in absent:
        if ways := derivations(plan.problem, column.name, plan.supplied):
            sets = (" with ".join(map(described, way)) for way in ways)
            lines.append(f"{column.name} also follows from {', or from '.join(sets)}.")
        for name, source in plan.sources.items():
            if key(source.header.name) == key(column.name):
                lines.append(f"{source.label} was read as {described(vocabulary.columns[name])}.")
                choices.append(read_as(table, source, column.name, f"If {source.label} is {column.name}"))
        choices += _ways_to_supply(plan, column)
    if spare := _spare(plan):
        listed = ", ".join(source.label.removeprefix("column ") for source in spare[:MAX_LISTED])
        lines.append(f"Columns not recognised: {listed}.")
    others = [name for name in known_names.fitting(table) if name != plan.problem.name]
    choices += [Choice("The headers fit another problem", {"problem": name}) for name in others]
    choices.append(Choice("To say what any column is, by its header or letter", {"map": {...: ...}}))
    choices.append(Choice("To name the table's cells", {"range": ...}))
    return InputError("\n".join([*lines, *table.notes[:1]]), *choices, *table.encoding_choices)


def refuse_ratio_for_its_part(plan: Plan, stated_units: Collection[str]) -> None:
    """A length that is given as a ratio, such as l_db, is pointed to the column from which the ratio follows."""
    for name, source in plan.sources.items():
        column, unit = plan.vocabulary.columns[name], source.header.unit
        if not unit or name in stated_units or column.categories is not None or factor(unit, column.unit):
            continue
        parts = [way[0] for way in derivations(plan.problem, name, plan.sources) if factor(unit, way[0].unit)]
        if parts:
            choices = [read_as(plan.table, source, part.name, f"If it is {described(part)}") for part in parts]
            raise InputError(
                f"{source.label} is in {unit}, which does not convert to {described(column)}.",
                *choices,
                Choice(f"If {source.label} is in another unit", {"unit": {name: ...}}, [source.letter]),
            )


def _ways_to_supply(plan: Plan, column: Column) -> Iterator[Choice]:
    ignored_columns = plan.table.matching_any(plan.reading.map)
    spare = [source for source in _spare(plan) if source not in ignored_columns]
    ways = suggestions(plan.problem, column, plan.supplied, spare)
    yield from (choice_of(plan.table, *way) for way in ways)
    if column.name != plan.problem.target.name:
        labels = f" ({', '.join(column.categories)})" if column.categories else ""
        yield Choice(f"If all the tests have the same {column.name}{labels}", {"missing": {column.name: ...}})


def _spare(plan: Plan) -> Sequence[FileColumn]:
    return [source for source in plan.table.columns if source not in (*plan.sources.values(), *plan.studies)]

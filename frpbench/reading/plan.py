"""What each column of a table is for, by the problem's vocabulary and the user's options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from frpbench.core.problem import Column, Problem
from frpbench.core.reading import Reading
from frpbench.data.read_report import SheetLayout
from frpbench.errors import Choice, InputError, warning
from frpbench.reading.headers import key, split_header
from frpbench.reading.heading import Recognise
from frpbench.reading.inputs import as_column, leak_warnings, own_problem, with_inputs
from frpbench.reading.known_names import KnownNames
from frpbench.reading.layout import STUDY, read_table
from frpbench.reading.matching import UNUSED, Vocabulary, ignore_column, is_study, match_columns, read_as
from frpbench.reading.studies import study_columns, study_in_blocks
from frpbench.reading.table import FileColumn, FileTable
from frpbench.reading.units import factor
from frpbench.reading.values import Values, read_values

LISTS = ("study", "inputs", "exclude", "categorical")  # the options that list columns, with commas between them


@dataclass(frozen=True)
class Plan:
    table: FileTable
    reading: Reading
    problem: Problem
    sources: Mapping[str, FileColumn]  # by the problem's name for each
    studies: Sequence[FileColumn]
    notes: Sequence[str] = ()
    units: Mapping[str, str] = field(default_factory=dict)  # where a header's bracket names a rare one
    questions: Sequence[InputError] = ()  # until they are answered, `sources` holds the first of rival columns

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.problem)

    @cached_property
    def unread(self) -> list[FileColumn]:
        """The columns of which neither the problem nor the user has said anything."""
        spoken_for = [*self.sources.values(), *self.studies, *self.table.matching_any(self.reading.map)]
        return [c for c in self.table.columns if c not in spoken_for and not self.vocabulary.meanings(c.text)]

    @cached_property
    def supplied(self) -> set[str]:
        """The problem's columns that the file holds, or to which the user gave a value."""
        return {*self.sources, *(self.name_of(name, "missing") for name in self.reading.missing)}

    @cached_property
    def names(self) -> dict[FileColumn, str]:
        """Each column's name among the rows. One that is not read leaves a name such as K to the problem."""
        reserved = {"specimen", STUDY, *self.vocabulary.columns, *self.problem.quantities}
        names = {c: f"{name}_{c.letter}" if name in reserved else name for c, name in self.table.names.items()}
        if len(self.studies) == 1:
            names[self.studies[0]] = STUDY
        return names | {source: name for name, source in self.sources.items()}

    @property
    def sheets(self) -> list[SheetLayout]:
        """The table's, with what each column is read as."""
        uses = {source.letter: name for name, source in self.sources.items()}
        return [
            replace(sheet, columns=[replace(own, use=uses.get(own.letter, "")) for own in sheet.columns])
            for sheet in self.table.sheets
        ]

    def read_other(self, source: FileColumn) -> Values:
        """A column that the problem does not describe."""
        column = replace(as_column(self.table, source, self.reading), name=self.names[source])
        return read_values(self.table, source, column, column.unit, self.table.given_for(source, self.reading.missing))

    def name_of(self, name: str, option: str) -> str:
        """The problem's name for a column that an option gives by that name, or by the file's header or letter."""
        if name in self.vocabulary.columns or name == STUDY:
            return name
        found = self.table.matching(name)
        if mapped := [own for own, source in self.sources.items() if source in found]:
            return mapped[0]
        if any(column in self.studies for column in found):
            return STUDY
        return self.table.names[self.table.find(name, option)] if found else self.vocabulary.named(name, option)


@dataclass(frozen=True)
class SelectedRows:
    """The rows of a plan's table that `where` keeps, by their positions."""

    plan: Plan
    positions: Sequence[int]

    @cached_property
    def row_numbers(self) -> list[int]:
        return [self.plan.table.rows[position] for position in self.positions]


def find_table(source: Any, reading: Reading, problem: Problem | None, known_names: KnownNames) -> FileTable:
    """By the headers of the problem; or else by those that the user named, with a target; or else of any problem."""
    if problem is None and reading.target:
        return read_table(source, reading, recogniser(reading), all_numbers_count=True)
    vocabularies = [Vocabulary(problem)] if problem else known_names.vocabularies
    return read_table(source, reading, recogniser(reading, vocabularies))


def plan_own_table(table: FileTable, reading: Reading, known_names: KnownNames) -> Plan:
    mapped = _mapped(table, reading)
    ignored_columns = [column for column, name in mapped.items() if name in UNUSED]
    table = _renamed(table, {column: name for column, name in mapped.items() if name not in (STUDY, *UNUSED)})
    reading = _rejoined(table, reading)
    spoken_for = [*ignored_columns, *table.matching_any([str(reading.target), *reading.inputs])]
    studies = study_columns(table, _study_names(reading), spoken_for)
    guess_notes: list[str] = []
    if not studies:
        spare = [column for column in table.columns if column not in spoken_for]
        studies, guess_notes = study_in_blocks(table, spare, known_names)
    problem, sources, notes = own_problem(table, reading, [*ignored_columns, *studies], known_names)
    return Plan(table, reading, problem, sources, studies, [*guess_notes, *notes])


def plan_problem(table: FileTable, reading: Reading, problem: Problem, with_target: bool) -> Plan:
    return _matched(table, _rejoined(table, reading), Vocabulary(problem), with_target)


def for_learners(plan: Plan, known_names: KnownNames) -> Plan:
    """A problem's plan, with the inputs that the user chose and with studies that no header names."""
    plan = _with_chosen_inputs(plan, known_names)
    if not plan.studies:
        studies, notes = study_in_blocks(plan.table, plan.unread, known_names)
        plan = replace(plan, studies=studies, notes=[*plan.notes, *notes])
    return replace(plan, notes=[*_ratio_notes(plan), *plan.notes])


def recogniser(reading: Reading, vocabularies: Sequence[Vocabulary] = ()) -> Recognise:
    mapped = [header for header, name in reading.map.items() if name not in UNUSED]
    named = {key(name): name for name in (*reading.inputs, *mapped, reading.target or "")}
    named |= {key(name): STUDY for name in _study_names(reading)}
    named.pop("", None)

    @cache  # each cell of the first rows is tried as a header
    def recognise(header: str) -> str | None:
        if given := named.get(key(header)) or named.get(key(split_header(header).name)):
            return given
        for vocabulary in vocabularies:
            if meanings := vocabulary.meanings(header):
                return meanings[0]
        return STUDY if is_study(header) else None

    return recognise


def _mapped(table: FileTable, reading: Reading) -> dict[FileColumn, str]:
    return {table.find(header, "map"): name for header, name in reading.map.items()}


def _study_names(reading: Reading) -> list[str]:
    return [*reading.study, *(header for header, name in reading.map.items() if name == STUDY)]


def _renamed(table: FileTable, names: Mapping[FileColumn, str]) -> FileTable:
    columns = [replace(c, header=replace(c.header, name=names[c])) if c in names else c for c in table.columns]
    return replace(table, columns=columns)


def _rejoined(table: FileTable, reading: Reading) -> Reading:
    """A header such as "fc,cyl" was cut in two with the list that held it."""
    headers = {}
    for column in table.columns:
        for header in (column.text, table.names[column]):
            if "," in header:
                headers[tuple(part.strip().casefold() for part in header.split(","))] = header
    lists: dict[str, Any] = {}
    for option in LISTS:
        names = list(getattr(reading, option))
        for parts, header in headers.items():
            for start in range(len(names)):
                pieces = names[start : start + len(parts)]
                if tuple(map(str.casefold, pieces)) != parts:
                    continue
                if all(map(table.matching, pieces)):
                    raise InputError(f"{header} may be one column or {len(parts)}. Give letters.", option=option)
                names[start : start + len(parts)] = [header]
        lists[option] = tuple(names)
    return replace(reading, **lists)


def _matched(table: FileTable, reading: Reading, vocabulary: Vocabulary, with_target: bool) -> Plan:
    problem, outcomes = vocabulary.problem, set(vocabulary.outcomes)
    mapped = _mapped(table, reading)
    stated = _stated(table, vocabulary, mapped, reading.target if with_target else None)
    if with_target:
        studies = study_columns(table, _study_names(reading), [*mapped, *stated.values()])
        # The outcome that the user names, be it a ratio, is the one that is read.
        ignored = outcomes if outcomes & stated.keys() else set()
    else:
        studies, ignored = [], outcomes
        stated = {name: column for name, column in stated.items() if name not in outcomes}
    sources, questions = match_columns(table, vocabulary, stated, [*mapped, *studies], ignored)
    if problem.target.name in sources:
        for ratio in problem.ratios:
            sources.pop(ratio.name, None)
    plan = Plan(table, reading, problem, sources, studies, questions=questions)
    certain = {*stated, *(plan.name_of(name, "unit") for name in reading.unit)}
    remarked = [name for name, column in sources.items() if name not in certain and vocabulary.has_remark(column)]
    return replace(plan, units={name: _remark_as_unit(plan, name) for name in remarked})


def _stated(
    table: FileTable, vocabulary: Vocabulary, mapped: Mapping[FileColumn, str], target: str | None
) -> dict[str, FileColumn]:
    """The columns whose meaning needs no guess: the user gave it, or `export` wrote the header."""
    stated: dict[str, FileColumn] = {}
    for column, given in mapped.items():
        if given in (STUDY, *UNUSED):
            continue
        name = vocabulary.named(given, "map")
        if name in stated:
            raise InputError(f"gives {name} twice: {stated[name].label} and {column.label}.", option="map")
        stated[name] = column
    if target:
        stated |= _stated_target(table, vocabulary, target, stated)
    if table.exported_ids:
        for column in table.columns:
            if column.text in vocabulary.columns and column not in mapped:
                stated.setdefault(column.text, column)
    return stated


def _stated_target(
    table: FileTable, vocabulary: Vocabulary, given: str, stated: Mapping[str, FileColumn]
) -> dict[str, FileColumn]:
    """`target` names the column of the problem's target or of one of its ratios, and never another quantity."""
    problem, target = vocabulary.problem, vocabulary.problem.target
    if not table.matching(given) and set(vocabulary.meanings(given)) & set(vocabulary.outcomes):
        return {}  # the problem's own name for what the headers, or `map`, will show
    column = table.find(given, "target")
    meanings = [name for name, source in stated.items() if source is column] or vocabulary.meanings(column.text)
    outcomes = [name for name in meanings if name in vocabulary.outcomes]
    if meanings and not outcomes:
        raise InputError(
            f"{problem.name} predicts {target.name} ({target.meaning}), and {column.label} reads as {meanings[0]}. "
            "To predict it, name no problem.",
            read_as(table, column, target.name, f"If it is {target.name}"),
            option="target",
        )
    return {outcomes[0] if outcomes else target.name: column}


def _remark_as_unit(plan: Plan, name: str) -> str:
    """A bracket that is no unit may change the meaning, as in "t (per layer)" or "V (predicted)"."""
    source, column = plan.sources[name], plan.vocabulary.columns[name]
    if column.categories is not None or not column.unit:
        return source.header.unit
    if source.header.unit or factor(source.header.remark, column.unit) is None:
        mapping = {plan.table.address(source): name}
        raise InputError(
            f'{source.label} looks like {name} ({column.meaning}), but "{source.header.remark}" is no unit that '
            "frpbench knows.",
            read_as(plan.table, source, name, f"If {source.label} is {name}, in {source.header.unit or column.unit}"),
            Choice(f"If {source.label} is in another unit", {"map": mapping, "unit": {name: ...}}, [source.letter]),
            ignore_column(plan.table, source, "If it is something else"),
        )
    return source.header.remark


def _ratio_notes(plan: Plan) -> list[str]:
    """A ratio that the user gave as the target, under another spelling than its own, does not set the scale."""
    target, notes = plan.reading.target, list[str]()
    for ratio in plan.problem.ratios:
        if target and target != ratio.name and ratio.name in (*plan.sources, *plan.vocabulary.meanings(target)):
            text = f"Models predict {plan.problem.target.name} = {ratio.name}*{ratio.divisor}."
            notes.append(warning(text, Choice(f"For scores on {ratio.name}", {"score_on": ratio.name})))
    return notes


def _with_chosen_inputs(plan: Plan, known_names: KnownNames) -> Plan:
    """`inputs` and `exclude` change what learners see, and `inputs` may add columns that the problem lacks."""
    own = {column.name for column in plan.problem.columns}
    added: dict[FileColumn, Column] = {}
    inputs = []
    for given in plan.reading.inputs:
        name = plan.name_of(given, "inputs")
        if name not in (*own, *plan.vocabulary.outcomes, STUDY):
            source = plan.sources.get(name) or plan.table.find(given, "inputs")
            added[source] = _added_column(plan, name, source)
            name = added[source].name
        inputs.append(name)
    sources = {**plan.sources, **{column.name: source for source, column in added.items()}}
    excluded = [plan.name_of(given, "exclude") for given in plan.reading.exclude]
    known = own | {column.name for column in added.values()}
    problem = with_inputs(plan.problem, inputs, [name for name in excluded if name in known], list(added.values()))
    notes = list(plan.notes)
    outcomes = [sources[name] for name in plan.vocabulary.outcomes if name in sources]
    if added and outcomes:
        seen = [sources[name] for name in problem.learner_inputs if name in sources]
        leaks = leak_warnings(plan.table, plan.reading, seen, outcomes[0], known_names)
        notes += [note for source, note in leaks.items() if source in added]
    return replace(plan, problem=problem, sources=sources, notes=notes)


def _added_column(plan: Plan, name: str, source: FileColumn) -> Column:
    column = plan.vocabulary.columns.get(name) or as_column(plan.table, source, plan.reading)
    if column.categories:  # evidence names only the labels that matter to its assumption
        labels = dict.fromkeys(filter(None, source.texts), ())
        column = replace(column, categories={**labels, **column.categories})
    if column.name in plan.problem.quantities:
        column = replace(column, name=f"{column.name}_{source.letter}")
    return replace(column, required=False)


def headers_of(source: Any, reading: Reading, known_names: KnownNames) -> list[str]:
    table = read_table(source, reading, recogniser(reading, known_names.vocabularies))
    mapped = _mapped(table, reading)
    return [mapped.get(column, column.text) for column in table.columns]


def which_problem(table: FileTable, known_names: KnownNames) -> InputError:
    """The error for a file that comes with neither a problem nor a target."""
    choices = [Choice("The headers seem to fit", {"problem": name}) for name in known_names.fitting(table)]
    if not choices:
        choices = [Choice("The headers come near", {"problem": name}) for name in known_names.nearest(table)]
        known = ", ".join(vocabulary.problem.name for vocabulary in known_names.vocabularies)
        choices.append(Choice(f"For one of {known}", {"problem": ...}))
    choices.append(Choice("For any other table, the column to predict", {"target": ...}))
    return InputError("Say what the file holds.", *choices, *table.encoding_choices)

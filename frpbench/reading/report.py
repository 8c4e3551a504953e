"""The report of a reading: which column is which, and what was estimated or is lacking."""

from collections.abc import Iterator, Mapping, Sequence

from frpbench.core.problem import Column
from frpbench.data.read_report import ColumnRead, ReadReport
from frpbench.data.specimens import Specimens
from frpbench.errors import Choice, Note, warning
from frpbench.reading.layout import STUDY
from frpbench.reading.plan import Plan
from frpbench.reading.studies import possible_studies
from frpbench.reading.suggestions import NEAR, choice_of, suggestions
from frpbench.reading.values import Values


def report_of(
    name: str, plan: Plan, values: Mapping[str, Values], units: Mapping[str, str], notes: Sequence[str]
) -> ReadReport:
    """`units` are the file's, by the problem's name for each column."""
    table = plan.table
    read = {source: ColumnRead(source.letter, source.text, STUDY) for source in plan.studies}
    supplied = []
    for own, found in values.items():
        if source := plan.sources.get(own):
            meaning = plan.vocabulary.columns[own].meaning
            read[source] = ColumnRead(source.letter, source.text, own, meaning, units[own], tuple(found.how))
        else:
            supplied.append(ColumnRead("", "", own, conversion=tuple(found.how)))
    used = [read[source] for source in table.columns if source in read]
    unused = [table.names[source] for source in table.columns if source not in read]
    first, *others = table.notes
    return ReadReport(f"{name}: {first}", (*used, *supplied), tuple(unused), (*others, *notes), sheets=table.sheets)


def scoring_notes(specimens: Specimens, plan: Plan) -> Iterator[str]:
    """What bears on the scores of tests that were read."""
    problem, inputs = specimens.problem, specimens.learner_inputs
    yield f"Learners see: {', '.join(inputs)}."
    if (plan.reading.inputs or plan.reading.exclude) and problem.reference:
        yield "Equations, and learners that start from mechanics, still read every column that they need."
    gaps = {name: specimens.frame[name].null_count() for name in inputs if specimens.frame[name].has_nulls()}
    if gaps:
        counts = ", ".join(f"{name} ({count})" for name, count in gaps.items())
        yield warning(
            f"Missing cells: {counts}. Learners fill a missing number with their training rows' median.",
            Choice("To give a value instead", {"missing": {next(iter(gaps)): ...}}),
        )
    for name, cells in specimens.estimated.items():
        how = problem.estimate_note(name)
        yield warning(f"{name} is estimated in {cells.sum()} of {len(cells)} tests, as {how}")
    for column in _lacking_labels(specimens):
        example = {"missing": {column.name: next(iter(column.categories or ()))}}
        yield Note(f"Some equations need the {column.meaning}.", Choice("If all tests share one, as in", example))
    if not specimens.has_studies:
        yield warning(
            "No study column was found. Tests of one study may then lie on both sides of a fold, which makes "
            "the scores of learners optimistic.",
            *possible_studies(plan.table, plan.unread),
        )


def unread_inputs(specimens: Specimens, plan: Plan) -> Iterator[Note]:
    """Optional inputs that learners go without, while a header is near to theirs."""
    problem = plan.problem
    absent = [problem.quantities[name] for name in problem.learner_inputs if not specimens.frame[name].count()]
    wanted = [column for column in absent if isinstance(column, Column)]
    ways = [way for column in wanted for way in suggestions(problem, column, plan.supplied, plan.unread)]
    if near := [choice_of(plan.table, *way) for way in ways if all(own.spelling >= NEAR for own in way)]:
        yield warning("Some columns that were not used may be inputs.", *near)


def assumed_units(plan: Plan, units: Mapping[str, str]) -> Iterator[Note]:
    columns = [plan.vocabulary.columns[name] for name, unit in units.items() if not unit]
    assumed = [column for column in columns if column.unit not in ("", "fraction")]
    if assumed and not plan.table.exported_ids:
        yield warning(
            f"Units are assumed for {', '.join(column.label for column in assumed)}.",
            Choice("If one is wrong, put it in the header, or give it as in", {"unit": {assumed[0].name: ...}}),
        )


def _lacking_labels(specimens: Specimens) -> list[Column]:
    """Absent categories, such as a material, without which one of the problem's equations predicts nothing."""
    problem = specimens.problem
    needed = {name for equation in problem.priors for name in equation.required if name in problem.quantities}
    lacking = problem.measured_behind(name for name in needed if not specimens.frame[name].count())
    return [c for c in problem.columns if c.categories and c.name in lacking and c.name not in specimens.given]

"""An audit of a table of tests: what looks wrong in it, and the statistics that papers print."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import polars as pl

from frpbench.commands.context import Context
from frpbench.commands.validate.copies import AGREES, DIFFERS, duplicates, fills, shared
from frpbench.commands.validate.findings import (
    Finding,
    doubts,
    impossible,
    measured_values,
    misses,
    odd_values,
    units_of,
)
from frpbench.core.arrays import Array, levels
from frpbench.core.card import Card
from frpbench.core.keywords import LoadKeywords
from frpbench.core.reading import Reading
from frpbench.core.settings import Settings, SplitOptions
from frpbench.core.signatures import with_keywords
from frpbench.data.protocol import folds_for_ranking, make_folds, random_split_choices, why_no_fits
from frpbench.data.specimens import Specimens
from frpbench.errors import InputError, Note, counted
from frpbench.output.tables import Table, decimals, figures, render
from frpbench.output.terminal import printable, wrapped
from frpbench.reading.assembly import read_specimens
from frpbench.reading.loading import Source, load_source, names_its_problem, table_name
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.statistics import STATISTICS, describe, pearson

TITLES = {
    "findings": "Findings",
    "statistics": "Statistics (SD, skewness and excess kurtosis of a sample, as in Excel)",
    "correlations": "Correlations (Pearson)",
}
MAX_SHOWN = 25  # findings of one kind, in a terminal
FINDING_COLUMNS: dict[str, Any] = {
    "kind": pl.String,
    "specimen": pl.Int64,
    "row": pl.Int64,
    "study": pl.String,
    "column": pl.String,
    "value": pl.Float64,
    "detail": pl.String,
    "other_specimen": pl.Int64,
}

NO_LIMITATION = Note("")


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """Findings only flag: every test is kept. `limitation` says why the tests cannot score every model, if so."""

    specimens: Specimens
    findings: pl.DataFrame
    statistics: pl.DataFrame
    correlations: pl.DataFrame
    limitation: Note = NO_LIMITATION
    against: Specimens | None = None

    def render(self, form: str = "table", tables: Sequence[str] = tuple(TITLES)) -> str:
        if form == "csv":  # a CSV file holds one table
            tables = tables[:1]
        if form != "table" or "findings" not in tables:
            return render([self._table(name) for name in tables], form)
        others = [render([self._table(name)], form) for name in tables if name != "findings"]
        return "\n".join([printable(self._findings_text()), *others])

    def _table(self, name: str) -> Table:
        frame: pl.DataFrame = getattr(self, name)
        numbers = [column.name for column in frame if column.dtype == pl.Float64]
        shown = {"statistics": figures(4), "correlations": decimals(2)}
        formats = dict.fromkeys(numbers, shown[name]) if name in shown else {}
        return Table(frame, TITLES[name], formats=formats, name=name)

    def _findings_text(self) -> str:
        tests = self.specimens
        to_check = self.findings.filter(pl.col("kind") != AGREES)
        count = to_check.height
        studies = f" in {counted(len(set(tests.groups)), 'group')}" if tests.has_studies else ""
        verdict = f"{counted(count, 'finding')} to check; no test is left out" if count else "nothing looks wrong"
        lines = [wrapped(f"{tests.name}: {counted(len(tests), 'valid test')}{studies}; {verdict}.")]
        if self.against is not None:
            lines.append(wrapped(self._comparison_text(self.against)))
        for (kind,), found in to_check.group_by("kind", maintain_order=True):
            lines += ["", f"{kind.capitalize()} ({found.height})"]
            lines += [wrapped(self._line(row), "  ", "    ") for row in found.head(MAX_SHOWN).iter_rows(named=True)]
            if found.height > MAX_SHOWN:
                lines.append(f"  ... and {found.height - MAX_SHOWN} more, which the csv format lists.")
        return "\n".join(lines) + "\n"

    def _comparison_text(self, other: Specimens) -> str:
        agreeing, differing = (self.findings.filter(kind=kind)["specimen"] for kind in (AGREES, DIFFERS))
        if agreeing.is_empty() and differing.is_empty():
            return f"None of them is among the {len(other):,} tests of {other.name}."
        both = pl.concat([agreeing, differing]).n_unique()
        text = f"{both:,} of them are also in {other.name}: {agreeing.n_unique():,} agree, to rounding"
        text += f", and {both - agreeing.n_unique():,} differ."
        return f"{text} The csv format lists every pair."

    def _line(self, finding: Mapping[str, Any]) -> str:
        if finding["specimen"] is None:
            return str(finding["detail"])
        within = [f"row {finding['row']}"] if finding["row"] else []
        if finding["study"]:
            within.append(finding["study"])
        place = f"specimen {finding['specimen']}"
        if within:
            place += f" ({', '.join(within)})"
        value = finding["value"]
        if value is None:
            return f"{place}: {finding['detail']}"
        unit = units_of(self.specimens)[finding["column"]]
        shown = f"{value:g} ({100 * value:g}%)" if unit == "fraction" else f"{value:g} {unit}".strip()
        return f"{place}: {finding['column']} = {shown}: {finding['detail']}"

    def __repr__(self) -> str:
        return self.render()


@with_keywords
def validate(dataset: Source, *, against: Source | None = None, **keywords: Unpack[LoadKeywords]) -> Audit:
    """Audit a file, frame or dataset. Bad cells raise InputError, all at once.

    `against` is another table of the same problem. The findings then begin with the tests that both hold.
    """
    context = Context.open(keywords)
    specimens, other = _load_both(dataset, against, context.catalogue, context.settings)
    columns = measured_values(specimens)
    for ratio in specimens.problem.ratios:
        columns[ratio.name] = specimens.target / specimens.columns[ratio.divisor]
    statistics = _statistics(columns, units_of(specimens))
    findings = _findings(specimens, other)
    return Audit(specimens, findings, statistics, _correlations(columns), _limitation(specimens), other)


def _load_both(
    dataset: Source, against: Source | None, catalogue: Catalogue, settings: Settings
) -> tuple[Specimens, Specimens | None]:
    """The options are the first table's. Where either table is a dataset, it gives the other its problem."""
    reading = settings.reading
    is_named = isinstance(against, str) and against in catalogue.datasets
    if is_named and not (reading.problem or reading.target) and not names_its_problem(dataset, catalogue):
        reading = replace(reading, problem=catalogue.dataset(str(against)).card.problem or None)
    specimens = load_source(dataset, catalogue, reading)
    settings.notify(*specimens.notes)
    if against is None:
        return specimens, None
    problem = specimens.problem
    alike = Reading(problem=problem.name) if problem.name in catalogue.problems else Reading(target=reading.target)
    try:
        if names_its_problem(against, catalogue):
            other = load_source(against, catalogue)
        else:
            other = read_specimens(against, Card(table_name(against), read=alike), catalogue, to_score=False)
    except InputError as error:
        advice = "Options apply to the first table only. To give the other its own, swap the two or give it a card."
        raise InputError(f"{error.message}\n{advice}", option="against") from None
    if other.problem.name != problem.name:
        raise InputError(f"{other.name} holds tests of {other.problem.name}, not of {problem.name}.", option="against")
    settings.notify(*other.notes)
    return specimens, other


def _limitation(specimens: Specimens) -> Note:
    protocol = SplitOptions(repeats=1).resolve_protocol(specimens.has_studies)
    split = folds_for_ranking if specimens.problem.priors else make_folds
    try:
        folds = split(specimens, protocol)
    except InputError as error:
        return Note(f"Not ready to score: {error.message}", *error.choices)
    if folds.allow_fits:
        return NO_LIMITATION
    text = f"Only equations with nothing to fit can be ranked, since {why_no_fits(specimens, protocol)}."
    return Note(text, *random_split_choices(specimens, protocol))


def _findings(specimens: Specimens, other: Specimens | None) -> pl.DataFrame:
    searches = [search(specimens) for search in (duplicates, fills, impossible, doubts, odd_values, misses)]
    if other is not None:
        searches.insert(0, shared(specimens, other))
    rows = []
    for search in searches:
        for found in sorted(search, key=lambda finding: (finding.kind, finding.row or 0)):
            place = _place(specimens, found)
            rows.append([found.kind, *place, found.column, found.value, found.detail, found.other_specimen])
    return pl.DataFrame(rows, schema=FINDING_COLUMNS, orient="row")


def _place(specimens: Specimens, finding: Finding) -> tuple[int | None, int | None, str | None]:
    """Its specimen, its row in the file, and its study."""
    if finding.row is None:
        return None, None, None
    in_file = specimens.row_numbers[finding.row] if specimens.row_numbers else None
    study = str(specimens.groups[finding.row]) if specimens.has_studies else None
    return int(specimens.ids[finding.row]), in_file, study


def _statistics(columns: Mapping[str, Array], units: Mapping[str, str]) -> pl.DataFrame:
    rows = [{"column": name, "unit": units.get(name, ""), **describe(values)} for name, values in columns.items()]
    schema = {"column": pl.String, "unit": pl.String, "n": pl.Int64, **dict.fromkeys(STATISTICS, pl.Float64)}
    return pl.DataFrame(rows, schema=schema)


def _correlations(columns: Mapping[str, Array]) -> pl.DataFrame:
    """Each pair over the tests that have both."""
    varying = {name: values for name, values in columns.items() if len(levels(values)) > 1}
    names = pl.Series("column_" if "column" in columns else "column", list(varying), dtype=pl.String)
    table = [
        pl.Series(name, [pearson(values, other) for other in varying.values()], dtype=pl.Float64)
        for name, values in varying.items()
    ]
    return pl.DataFrame([names, *table])

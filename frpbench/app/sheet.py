"""A user's sheet as they know it, with how each column was read and where the bad cells stand."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from frpbench.core.reading import Reading
from frpbench.data.faults import BadCell, BadCellsError
from frpbench.data.read_report import ColumnRead
from frpbench.data.specimens import Specimens
from frpbench.errors import InputError
from frpbench.reading.formats import open_grids
from frpbench.reading.grid import Grid, cell_at, letter, text_of
from frpbench.reading.headers import split_header
from frpbench.reading.heading import header_row
from frpbench.reading.known_names import KnownNames
from frpbench.reading.matching import Vocabulary
from frpbench.reading.plan import recogniser
from frpbench.reading.sheets import choose_sheet
from frpbench.reading.table import FileColumn, FileTable
from frpbench.registry.catalogue import Catalogue

FIRST_ROWS = 200
MOST_CELLS = 20_000
LONGEST_TEXT = 60


@dataclass(frozen=True)
class Sheet:
    grid: Grid
    header: int  # its row, from 0
    read: Mapping[str, ColumnRead]  # by letter
    bad: Sequence[BadCell]

    @property
    def letters(self) -> list[str]:
        return [letter(index) for index in range(max(map(len, self.grid.rows)))]

    @property
    def columns(self) -> dict[str, str]:
        """Each column's address for the reader, and its name for the user."""
        letters, row = self.letters, self.grid.rows[self.header]
        texts = [text_of(cell_at(row, index)) for index in range(len(letters))]
        columns = [FileColumn(index, text, split_header(text), ()) for index, text in enumerate(texts)]
        table = FileTable(columns, ())
        return {table.address(own): f"{own.letter} {own.text[:LONGEST_TEXT]}".strip() for own in columns}

    @property
    def rows(self) -> list[tuple[int, list[tuple[str, str]]]]:
        """Each row's number, and each cell's text and fault. Rows with faults are shown however far down they are."""
        rules = defaultdict(list)
        for cell in self.bad:
            rules[cell.row - 1, cell.letter].append(cell.rule)
        letters = self.letters
        room = MOST_CELLS // len(letters)
        faulty = sorted({row for row, _ in rules})[:room]
        first = self.grid.filled[: min(FIRST_ROWS, room)]
        shown = []
        for row in sorted({*first, *faulty}):
            texts = [text_of(cell_at(self.grid.rows[row], index))[:LONGEST_TEXT] for index in range(len(letters))]
            faults = ["; ".join(rules.get((row, own), ())) for own in letters]
            faults[0] = "; ".join(filter(None, [faults[0], *rules.get((row, ""), ())]))  # a fault of the whole row
            shown.append((row + 1, list(zip(texts, faults, strict=True))))
        return shown


def sheets_of(file: Path, reading: Reading, catalogue: Catalogue, outcome: Specimens | Exception) -> list[Sheet]:
    """The sheet that the reader chose, or all of them if it could not. `outcome` is its tests, or its error."""
    try:
        grids = [grid for grid in open_grids(file, reading) if grid.filled]
    except InputError:
        return []
    if not grids:
        return []
    problem = catalogue.problems.get(reading.problem or "")
    vocabularies = [Vocabulary(problem)] if problem else KnownNames(catalogue).vocabularies
    recognise = recogniser(reading, [] if reading.target and not problem else vocabularies)
    read = {column.letter: column for column in outcome.report.columns} if isinstance(outcome, Specimens) else {}
    bad = _bad_cells(outcome)
    try:
        chosen, _ = choose_sheet(grids, reading, recognise, file.name)
    except InputError:
        return [Sheet(grid, header_row(grid, recognise), {}, ()) for grid in grids]
    whole = next(grid for grid in grids if grid.sheet == chosen.sheet)  # with the cells outside a chosen range
    return [Sheet(whole, header_row(chosen, recognise), read, bad)]


def _bad_cells(outcome: Specimens | Exception) -> Sequence[BadCell]:
    """Those that stopped the reading, or whose tests were left out."""
    if not isinstance(outcome, Specimens):
        return outcome.cells if isinstance(outcome, BadCellsError) else ()
    letters = {column.header: column.letter for column in outcome.report.columns}
    return [
        BadCell(cell.row, letters.get(cell.column, ""), cell.column, None, cell.reason)
        for cell in outcome.report.skipped
    ]

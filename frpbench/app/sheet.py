"""A user's sheet as they know it, with how each column was read and where the bad cells stand."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from frpbench.data.faults import BadCell, BadCellsError
from frpbench.data.read_report import ColumnRead, ReadReport, SheetLayout
from frpbench.errors import InputError
from frpbench.reading.grid import cell_at, letter, text_of

FIRST_ROWS = 200
MOST_CELLS = 20_000
LONGEST_TEXT = 60


@dataclass(frozen=True)
class Sheet:
    layout: SheetLayout
    read: Mapping[str, ColumnRead]  # by letter
    bad: Sequence[BadCell]

    @cached_property
    def letters(self) -> list[str]:
        return [letter(index) for index in range(max(map(len, self.layout.rows)))]

    @cached_property
    def filled(self) -> list[int]:
        return [number for number, row in enumerate(self.layout.rows) if row]

    @property
    def rows(self) -> list[tuple[int, list[tuple[str, str]]]]:
        """Each row's number, and each cell's text and fault. Rows with faults are shown however far down they are."""
        rules = defaultdict(list)
        for cell in self.bad:
            rules[cell.row - 1, cell.letter].append(getattr(cell.rule, "text", cell.rule))
        letters = self.letters
        room = MOST_CELLS // len(letters)
        faulty = sorted({row for row, _ in rules})[:room]
        shown = []
        for row in sorted({*self.filled[: min(FIRST_ROWS, room)], *faulty}):
            cells = list(self.layout.rows[row])
            texts = [text_of(cell_at(cells, index))[:LONGEST_TEXT] for index in range(len(letters))]
            faults = ["; ".join(rules.get((row, own), ())) for own in letters]
            faults[0] = "; ".join(filter(None, [faults[0], *rules.get((row, ""), ())]))  # a fault of the whole row
            shown.append((row + 1, list(zip(texts, faults, strict=True))))
        return shown


def sheets_of(outcome: ReadReport | Exception) -> list[Sheet]:
    """The sheet that the reader chose, or all of them if it could not. `outcome` is its report, or its error."""
    if isinstance(outcome, ReadReport):
        letters = {column.header: column.letter for column in outcome.columns}
        skipped = [BadCell(c.row, letters.get(c.column, ""), c.column, None, c.reason) for c in outcome.skipped]
        return [Sheet(layout, {own.letter: own for own in outcome.columns}, skipped) for layout in outcome.sheets]
    bad = outcome.cells if isinstance(outcome, BadCellsError) else ()
    return [Sheet(layout, {}, bad) for layout in outcome.sheets] if isinstance(outcome, InputError) else []

"""Finding the table in a sheet, and accounting for every filled row and column that is not part of it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from frpbench.core.reading import Reading
from frpbench.data.read_report import SheetLayout
from frpbench.errors import Choice, InputError, Note, counted, warning
from frpbench.reading.body import carry_dittos, looks_like_test, sort_rows, without_estimates
from frpbench.reading.formats import open_grids
from frpbench.reading.grid import (
    MAX_CELLS,
    MAX_ROWS,
    MAX_TEXT,
    Cell,
    Grid,
    cell_at,
    letter,
    map_cells,
    text_length,
    text_of,
)
from frpbench.reading.headers import split_header
from frpbench.reading.heading import HEADER_WITHIN, HeaderRows, Recognise, header_row, read_heading
from frpbench.reading.numbers import OTHER_MARK, mostly_numbers, roughly
from frpbench.reading.sheets import choose_sheet
from frpbench.reading.table import FileColumn, FileTable, rows_text

STUDY = "study"


def read_table(source: Any, reading: Reading, recognise: Recognise, all_numbers_count: bool = False) -> FileTable:
    """A row is a test by its numbers in the recognised columns or, if `all_numbers_count`, in any."""
    name = str(source) if isinstance(source, str | Path) else "The table"
    if reading.decimal not in (None, *OTHER_MARK):
        raise InputError(f"The decimal mark is . or , and not {reading.decimal!r}.", option="decimal")
    sheets = open_grids(source, reading)
    try:
        grid, notes = choose_sheet(sheets, reading, recognise, name)
    except InputError as error:
        error.sheets = [_rough_layout(sheet, sheet, recognise) for sheet in sheets if sheet.filled]
        raise
    whole = next(sheet for sheet in sheets if sheet.sheet == grid.sheet)
    try:
        return _table_in(grid, whole, reading, recognise, all_numbers_count, name, notes)
    except InputError as error:
        error.sheets = [_rough_layout(grid, whole, recognise)]
        raise


def _rough_layout(grid: Grid, whole: Grid, recognise: Recognise) -> SheetLayout:
    """Of a sheet in which no table was found: its likeliest header, and the first rows below it."""
    header = header_row(grid, recognise)
    below = [row for row in grid.filled if row > header][:HEADER_WITHIN]
    texts = map(text_of, grid.rows[header])
    columns = [FileColumn(at, text, split_header(text), grid.column(at, below)) for at, text in enumerate(texts)]
    return FileTable([column for column in columns if column.text], below).layout(whole, header)


def _table_in(
    grid: Grid,
    whole: Grid,
    reading: Reading,
    recognise: Recognise,
    all_numbers_count: bool,
    name: str,
    notes: list[Note],
) -> FileTable:
    """`grid` is the part of the `whole` sheet that is within the range."""
    heading = read_heading(grid, recognise)
    meanings = [recognise(text) if text else None for text in heading.texts]
    below = [row for row in grid.filled if row >= heading.span.stop]
    _check_area(len(below), len(heading.texts), name)
    beside = [] if grid.is_frame or reading.range else _beside(grid, heading.texts, meanings, below)
    inside = [index for index, text in enumerate(heading.texts) if text and index not in beside]

    numeric = [index for index in inside if mostly_numbers(grid.column(index, below))]
    if not grid.is_frame:
        _check_header(grid.rows[heading.row], numeric, name)
    known = [index for index in numeric if meanings[index] not in (None, STUDY)]
    telling = numeric or inside
    if len(known) > 1 and not all_numbers_count:
        telling = known
    studies = [index for index in inside if meanings[index] == STUDY]
    tests, left_out = below, dict[int, str]()
    if not grid.is_frame:
        grid = replace(grid, rows=list(grid.rows))  # a heading's study is handed down, but not in the whole sheet
        tests, left_out = sort_rows(grid, range(heading.row, heading.span.stop), inside, telling, studies)
    _check_tests(grid, heading, tests, known, name)

    columns = []
    for index, (text, header) in enumerate(zip(heading.texts, heading.headers, strict=True)):
        column = FileColumn(index, text, header, grid.column(index, tests))
        if index in beside or not (text or any(cell != "" for cell in column.cells)):
            continue
        if index not in studies:  # studies are carried down together with their blanks
            column, carried = carry_dittos(column)
            notes += carried
        columns.append(column)

    _check_texts(columns, tests, name)

    notes = [_place(grid, heading, tests), *notes, *_unread_rows(whole, grid, heading, tests, left_out)]
    if beside:
        notes.append(warning(f"Not read, as another table beside the tests: columns {', '.join(map(letter, beside))}."))
    notes += _unseen(grid, tests, columns)
    numbers = tests if grid.is_frame else [row + 1 for row in tests]
    usual_decimal = "." if grid.is_frame or grid.delimiter == "," else None
    table = FileTable(without_estimates(columns), numbers, notes, reading.decimal, usual_decimal, grid.encoding)
    return replace(table, sheets=[table.layout(whole, heading.row)])


def _beside(grid: Grid, texts: Sequence[str], meanings: Sequence[str | None], below: Sequence[int]) -> list[int]:
    """The columns of a summary or bibliography: set apart, short, and with no column that the tests lack."""
    runs = groupby(range(len(texts)), key=lambda index: texts[index] != "")
    blocks = [tuple(run) for is_headed, run in runs if is_headed]
    if len(blocks) < 2:
        return []
    names, filled = {}, {}
    for block in blocks:
        names[block] = {meanings[index] for index in block} - {None, STUDY}
        parts = (grid.rows[row][block[0] : block[-1] + 1] for row in below)
        filled[block] = [depth for depth, part in enumerate(parts, 1) if set(part) - {""}]
    main = max(blocks, key=lambda block: (len(names[block]) * len(filled[block]), len(block)))
    height = len(filled[main])
    tall = [block for block in blocks if len(filled[block]) >= 0.8 * height]
    of_tests = {name for block in tall for name in names[block]}

    beside: list[int] = []
    for block, depths in filled.items():
        if depths and names[block] <= of_tests:
            # A study named once a block also fills few rows, but they are spread down the table.
            is_at_top = depths[-1] <= len(depths) + 3
            is_short = block not in tall and (is_at_top or len(names[block]) > 1)
            is_long_list = len(depths) > 1.2 * height and not names[block]
            if is_short or is_long_list:
                beside += block
    return beside


def _check_header(row: Sequence[Cell], numeric: Sequence[int], name: str) -> None:
    """Numbers above the columns of numbers are a test, unless they only count the columns, as pandas writes them."""
    heads = [roughly(cell_at(row, index)) for index in numeric]
    offsets = {None if head is None else head - index for head, index in zip(heads, numeric, strict=True)}
    if 2 * heads.count(None) < len(heads) and offsets not in ({0}, {1}):
        raise InputError(f"{name} has no header: it begins with a test. Add a row above it that names each column.")


def _check_area(rows: int, columns: int, name: str) -> None:
    """A blank cell within the table takes as much room as a filled one."""
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} has {rows:,} rows of {columns} columns: more than {MAX_CELLS:,} cells, the most that frpbench "
            "reads."
        )


def _check_texts(columns: Sequence[FileColumn], tests: Sequence[int], name: str) -> None:
    """In an array, each text of a column takes the room of the longest."""
    lengths = {column: map_cells(text_length, column.cells) for column in columns}
    longest = {column: max(found) for column, found in lengths.items()}
    if len(tests) * sum(longest.values()) > MAX_TEXT:
        column = max(columns, key=longest.__getitem__)
        row = tests[lengths[column].index(longest[column])] + 1
        raise InputError(
            f"{name} has more than {MAX_TEXT:,} characters of text, the most that frpbench reads, when each cell "
            f"counts as the longest of its column. Shorten those of {column.label}: row {row} has {longest[column]:,}."
        )


def _check_tests(grid: Grid, heading: HeaderRows, tests: Sequence[int], known: Sequence[int], name: str) -> None:
    if not tests:
        raise InputError(f"{name} has a header in row {heading.row + 1}, but no tests below it.")
    if len(tests) > MAX_ROWS:
        raise InputError(f"{name} has more than {MAX_ROWS:,} rows of tests, the most that frpbench reads.")
    if grid.widths:  # in a text file, an unquoted delimiter moves every later cell of its row to the right
        width = grid.widths[heading.row]
        if shifted := [row + 1 for row in tests if cell_at(grid.rows[row], width) != ""]:
            raise InputError(
                f"{name}: the header has {width} cells, but there are more in {rows_text(shifted)}. "
                f"A cell that holds {grid.delimiter!r} needs quotes around it."
            )
    above = [row + 1 for row in range(heading.span.start) if looks_like_test(grid.rows[row], known)]
    if len(above) > 2 and len(known) > 2:
        raise InputError(
            f"{name} has its header in row {heading.row + 1}, but {rows_text(above)} above it seem to hold tests too. "
            "Put all the tests under one header.",
            Choice("To read one table only", {"range": ...}),
        )


def _place(grid: Grid, heading: HeaderRows, tests: Sequence[int]) -> Note:
    if grid.is_frame:
        return Note(f"{counted(len(tests), 'row')}.")
    sheet = f'sheet "{grid.sheet}", ' if grid.sheet else ""
    rows = f"rows {tests[0] + 1}-{tests[-1] + 1}" if len(tests) > 1 else f"row {tests[0] + 1}"
    return Note(f"{counted(len(tests), 'test')} in {sheet}{rows}, under the header in row {heading.row + 1}.")


def _unread_rows(
    whole: Grid, grid: Grid, heading: HeaderRows, tests: Sequence[int], left_out: Mapping[int, str]
) -> list[Note]:
    """Names each filled row of the whole sheet that is neither heading nor test, whatever left it out."""
    read = {*heading.span, *tests}
    within = set(grid.filled)
    unread = defaultdict(list)
    for row in whole.filled:
        if row not in within:
            unread["being outside the range"].append(row + 1)
        elif row < heading.span.start:
            unread["being above the header"].append(row + 1)
        elif row not in read:
            unread[left_out.get(row, "having no cell under a header")].append(row + 1)
    return [warning(f"Not read, {why}: {rows_text(rows, most=None)}.") for why, rows in unread.items()]


def _unseen(grid: Grid, tests: Sequence[int], columns: Sequence[FileColumn]) -> list[Note]:
    """What was read otherwise than the user may see it."""
    notes = []
    if rows := [row + 1 for row in tests if row in grid.hidden_rows]:
        count = "1 hidden row was" if len(rows) == 1 else f"{len(rows)} hidden rows were"
        choice = Choice("To leave tests out", {"where": ...})
        notes.append(warning(f"{count} read, as a filter leaves no test out: {rows_text(rows)}.", choice))
    if hidden := [column.label for column in columns if column.index in grid.hidden_columns]:
        notes.append(warning(f"Hidden columns are read like the others: {', '.join(hidden)}."))
    if grid.encoding:
        choice = Choice("If names look garbled", {"encoding": ...})
        notes.append(warning(f"The text was taken to be in {grid.encoding}.", choice))
    return notes

"""What becomes of a table's answers when its file is dropped again."""

from dataclasses import replace
from pathlib import Path

from frpbench.app.states import TableState
from frpbench.errors import InputError
from frpbench.reading.known_names import KnownNames
from frpbench.reading.layout import STUDY
from frpbench.reading.plan import find_table
from frpbench.reading.table import FileTable
from frpbench.registry.catalogue import Catalogue


def carried_over(table: TableState, old_file: Path, new_file: Path, catalogue: Catalogue) -> TableState:
    """Each answer follows its column's header. One that cannot is left out, and so is asked again."""
    problem = catalogue.problems.get(table.answers.problem or "")

    def found(file: Path, cells: str | None) -> FileTable | None:
        try:
            return find_table(file, replace(table.answers, range=cells), problem, KnownNames(catalogue))
        except InputError:
            return None

    old = found(old_file, table.answers.range)
    if old is None or _headers(old) == _headers(found(new_file, table.answers.range)):
        return table
    new = found(new_file, None)

    def header_of(name: str) -> str | None:
        columns = old.matching(name)
        if len(columns) != 1:
            return name
        header = old.address(columns[0])
        is_own = header == columns[0].text
        return header if is_own and (new is None or header in _headers(new).values()) else None

    quantities = [*problem.quantities, *problem.target_names] if problem else []
    return table.by_header(header_of, [*quantities, STUDY])


def _headers(table: FileTable | None) -> dict[str, str]:
    return {column.letter: column.text for column in table.columns} if table else {}

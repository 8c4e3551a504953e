"""A dataset as a plugin offers it: a card, and the way to its rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from frpbench.core.card import CARD_FILE, Card, read_lineage
from frpbench.core.errata import ADDED_FILE
from frpbench.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from frpbench.registry.downloads import Progress

ROWS_FILE = "rows.py"


@dataclass(frozen=True)
class Dataset:
    """Without `rows`, the card's file is read as a user's file is, with the card's [read] options.

    `rows` turns the file into a frame of the problem's columns and units, with `specimen` and `study`.
    """

    card: Card
    folder: Path
    rows: Callable[[Path], pl.DataFrame] | None = None

    @classmethod
    def from_folder(cls, folder: str | Path, rows: Callable[[Path], pl.DataFrame] | None = None) -> Self:
        """Runs nothing in the folder, which may be anybody's."""
        lineage = _lineage(Path(folder))
        card = lineage[-1][0]
        if rows is None and card.format > 1 and _has_code(lineage):
            raise InputError(
                f"{folder} is read by a {ROWS_FILE}, which is code, and runs only as part of a plugin. "
                f"Load that plugin, and name the dataset: {card.name}."
            )
        _refuse_what_needs_code(lineage)
        if rows is not None and card.errata:
            rows = partial(_corrected_rows, card, rows)
        return cls(card, Path(folder), rows)

    @classmethod
    def with_code(cls, folder: str | Path) -> Self:
        """A plugin's own folder. Its rows.py, if it has one, runs only when the rows are needed."""
        lineage = _lineage(Path(folder))
        if not _has_code(lineage):
            return cls.from_folder(folder)
        return cls(lineage[-1][0], Path(folder), partial(_rows, lineage))

    def earlier_versions(self) -> Iterator[Self]:
        """The dataset as it stood before each addition of tests, the latest first."""
        for version in sorted({int(test.version) - 1 for test in self.card.added}, reverse=True):
            errata = [own for own in self.card.errata if not own.version or own.is_in(str(version))]
            card = replace(self.card.at_version(str(version)), errata=tuple(errata), tests=0, groups=0)
            *bases, (_, code) = _lineage(self.folder)
            yield replace(self, card=card, rows=partial(_rows, [*bases, (card, code)]))

    @property
    def name(self) -> str:
        return self.card.name

    def path(self, download: bool = True, progress: Progress | None = None) -> Path:
        """The file of tests, fetched first if the card gives an address. `progress(done, total)` counts its bytes."""
        if not self.card.url:
            return self.folder / self.card.file
        from frpbench.registry.downloads import fetch

        return fetch(self.card, download, progress)


def _lineage(folder: Path) -> list[tuple[Card, Path]]:
    """The card and the rows.py of each dataset that this one is based on, and last its own."""
    return [(card, own / ROWS_FILE) for card, own in read_lineage(folder / CARD_FILE)]


def _has_code(lineage: list[tuple[Card, Path]]) -> bool:
    return any(code.is_file() for _, code in lineage)


def _refuse_what_needs_code(lineage: list[tuple[Card, Path]]) -> None:
    for card, _ in lineage:
        if card.added:
            raise InputError(f"{card.name}: {ADDED_FILE} needs a {ROWS_FILE}. Without one, add tests to {card.file}.")
        if card.skip or card.studies:
            raise InputError(f"{card.name}: `skip` and `studies` need a {ROWS_FILE} that numbers the specimens.")


def _rows(lineage: list[tuple[Card, Path]], path: Path) -> pl.DataFrame:
    from frpbench.registry.dataset_rows import read_rows  # polars is slow to import

    return read_rows(lineage, path)


def _corrected_rows(card: Card, read: Callable[[Path], pl.DataFrame], path: Path) -> pl.DataFrame:
    from frpbench.registry.dataset_rows import corrected, with_numbers

    return corrected(with_numbers(read(path)), card.errata)

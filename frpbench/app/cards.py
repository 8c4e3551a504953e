"""A dataset's card as a download, and as a file that is dropped again."""

import io
import re
import tomllib
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from frpbench.app.guard import MAX_UPLOAD
from frpbench.app.states import TableState
from frpbench.commands.new.new_dataset import card_text
from frpbench.core.card import CARD_FILE, Card
from frpbench.core.errata import ERRATA_FILE
from frpbench.core.problem import Problem
from frpbench.core.reading import Reading
from frpbench.errors import InputError
from frpbench.reading.grid import MAX_FILE_MB
from frpbench.registry.dataset import ROWS_FILE


class Dropped(NamedTuple):
    """A table, the answers of a card, or both."""

    name: str
    content: bytes | None
    answers: TableState | None


def card_archive(file: Path, reading: Reading, problem: Problem) -> bytes:
    """A dataset's folder: the user's file, and a card that says how to read it."""
    name = "-".join(["my", *re.findall("[a-z0-9]+", file.stem.lower())])
    text = card_text(name, problem, reading, file.name)
    return archive({f"{name}/{CARD_FILE}": text.encode(), f"{name}/{file.name}": file.read_bytes()})


def archive(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, data in files.items():
            zipped.writestr(name, data)
    return content.getvalue()


def unpacked(name: str, content: bytes) -> Dropped:
    """Nothing is written or run: a card gives only its answers."""
    suffix = PurePosixPath(name).suffix.lower()
    try:
        if suffix == ".toml":
            return Dropped(name, None, _answers(_card(content)))
        if suffix == ".zip":
            return _from_archive(name, zipfile.ZipFile(io.BytesIO(content)))
    except (ValueError, TypeError, KeyError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{name} is not a dataset card that can be read: {error}") from None
    return Dropped(name, content, None)


def _from_archive(name: str, zipped: zipfile.ZipFile) -> Dropped:
    files = {PurePosixPath(info.filename).name: info for info in zipped.infolist()}
    if CARD_FILE not in files:
        raise InputError(f"{name} holds no {CARD_FILE}. Unpack it, and drop the table itself.")
    if ERRATA_FILE in files or ROWS_FILE in files:
        raise InputError(f"{name} holds more than a table and its card. Unpack it, and run its folder in a terminal.")
    if sum(info.file_size for info in files.values()) > MAX_UPLOAD:
        raise InputError(f"{name} unpacks to more than {MAX_FILE_MB} MB.")
    card = _card(zipped.read(files[CARD_FILE]))
    if card.file not in files:
        raise InputError(f"{name} does not hold {card.file or 'a table'}, which its card names.")
    return Dropped(card.file, zipped.read(files[card.file]), _answers(card))


def _card(content: bytes) -> Card:
    return Card.from_mapping(tomllib.loads(content.decode("utf-8-sig")))


def _answers(card: Card) -> TableState:
    reading = replace(card.read, problem=card.read.problem or card.problem or None)
    return TableState().answered({name: value for name, value in vars(reading).items() if value})

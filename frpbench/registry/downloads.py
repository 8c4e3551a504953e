"""Files that we may not ship: found in FRPBENCH_DATA or the cache, or else downloaded, and always checked."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from frpbench.core.card import Card
from frpbench.errors import InputError, UnavailableError
from frpbench.output.files import cache_folder, write_atomically

TIMEOUT_SECONDS = 20

Progress = Callable[[int, int], None]


@dataclass
class _Meter:
    """What pooch expects of a progress bar. It counts whole chunks, and at the end resets the bar and fills it."""

    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        self.progress(min(self.done, self.total or self.done), self.total)

    def reset(self) -> None:
        pass

    def close(self) -> None:
        pass


def fetch(card: Card, download: bool = True, progress: Progress | None = None) -> Path:
    """The card's file, with the card's SHA-256. A download that is cut off or differs is not kept.

    `progress(done, total)` hears of a download in bytes. The total is 0 where the server does not give it.
    """
    if not card.sha256 or card.file in ("", "..") or Path(card.file).name != card.file:
        raise InputError(f"The card of {card.name} gives a url, so it needs a sha256 and a file name with no folder.")
    folder = os.environ.get("FRPBENCH_DATA")
    if folder and (placed := Path(folder) / card.file).is_file():
        if not _is_intact(placed, card):
            raise _unavailable(card, f"{placed} has another SHA-256 than {card.sha256}, and was left alone", placed)
        return placed
    cached = _cached(card)
    if cached.is_file() and _is_intact(cached, card):
        return cached
    if not download:
        raise _unavailable(card, "its file has not been downloaded", cached)

    import pooch

    meter = _Meter(progress) if progress else False
    downloader = pooch.HTTPDownloader(progressbar=meter, timeout=TIMEOUT_SECONDS)
    try:
        pooch.retrieve(card.url, f"sha256:{card.sha256}", cached.name, cached.parent, downloader=downloader)
    except OSError as error:  # the errors of requests among them
        raise _unavailable(card, f"the download failed ({type(error).__name__})", cached) from None
    except ValueError:
        raise _unavailable(card, f"the download had another SHA-256 than {card.sha256}", cached) from None
    return cached


def keep(card: Card, copy: Path) -> None:
    """Keeps a user's own copy of the card's file, so that it needs no download. `fetch` checks it as any other."""
    write_atomically(_cached(card), copy.read_bytes())


def _cached(card: Card) -> Path:
    return cache_folder() / "data" / Path(card.file).name


def _is_intact(path: Path, card: Card) -> bool:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == card.sha256.lower()


def _unavailable(card: Card, cause: str, place: Path) -> UnavailableError:
    return UnavailableError(
        f"{card.name} is not available: {cause}. Download\n  {card.url}\nand save it as\n  {place}\n"
        f"or as {card.file} in a folder that the environment variable FRPBENCH_DATA names."
    )

"""Writing files whole, and never over somebody else's."""

import hashlib
import json
import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

import platformdirs

from frpbench.errors import InputError

MANIFEST = ".frpbench-files.json"
LOCK = ".frpbench-lock"
PROBE = ".frpbench-probe"
STAGE = ".frpbench-saving"
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")
# Seconds between tries. Windows will not replace or remove a file while a reader or a virus scanner has it open.
PAUSES = (0.02, 0.05, 0.1, 0.3, 0.5, 1.0, 2.0)


def cache_folder() -> Path:
    return Path(os.environ.get("FRPBENCH_CACHE") or platformdirs.user_cache_dir("frpbench"))


def file_name(text: str) -> str:
    """A name that is safe in a path on every platform, and differs where the texts differ."""
    safe = re.sub(r"[^a-z0-9_-]+", "-", text.lower()).strip("-")[:60]
    if safe and safe == text and not WINDOWS_DEVICES.fullmatch(safe):
        return safe
    return f"{safe}-{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:8]}".lstrip("-")


def write_atomically(path: Path, content: str | bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(_as_bytes(content))
        _retried(draft.replace, path)
    finally:
        draft.unlink(missing_ok=True)


def write_new(path: Path, content: str | bytes, force: bool = False) -> None:
    """Write one file that the user named, unless that would lose what is there."""
    if not force and not (path.is_file() and path.read_bytes() == _as_bytes(content)):
        refuse_existing(path)
    write_atomically(path, content)


def refuse_existing(*paths: Path) -> None:
    for path in paths:
        if path.exists():
            raise InputError(f"{path} exists and was left alone. Choose another name, or remove it first.")


def json_by_line(entries: Mapping[str, Any]) -> str:
    """Sorted, with one entry a line, so that a diff shows which have changed."""
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(entries[name])}" for name in sorted(entries))
    return f"{{\n{lines}\n}}\n"


class OutputFolder:
    """A folder with a manifest of what frpbench wrote there. Any other file, or one edited since, is left alone.

    Processes take turns by a lock. A write is all or nothing: its files are staged, the new manifest last, and only
    then moved into place. If it is killed, whoever next takes the lock finishes the move or drops the partial stage.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if any(place.exists() and not place.is_dir() for place in (self.path, *self.path.parents)):
            raise InputError(f"{self.path} is not a folder.")
        self._written: dict[str, list[str]] | None = None
        self._holds_lock = False

    @property
    def written(self) -> dict[str, list[str]]:
        """The digests that each of our files may have, by its POSIX path in the folder."""
        if self._written is None:
            self._written = _read_manifest(self.path / MANIFEST)
        return self._written

    def is_ours(self, name: str) -> bool:
        path, digests = self.path / name, self.written.get(name, ())
        if not path.is_file():
            return False
        content = path.read_bytes()
        # Git on Windows changes the line endings of a folder that it checks out. That is no edit.
        return _digest(content) in digests or _digest(content.replace(b"\r\n", b"\n")) in digests

    def _is_free(self, name: str) -> bool:
        return not (self.path / name).exists() or self.is_ours(name)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other processes out. It may be nested."""
        if self._holds_lock:
            yield
            return
        from filelock import FileLock

        with self._writing(), FileLock(self.path / LOCK):
            self._holds_lock = True
            try:
                self._finish_staged()
                yield
            finally:
                self._holds_lock = False
                # Safe while it is held: a waiter sees that its file is gone. On Windows, filelock removes it itself.
                with suppress(OSError):
                    (self.path / LOCK).unlink()

    @contextmanager
    def for_reading(self) -> Iterator[None]:
        """For reading: no write is half done. A folder that is absent or read-only is taken as it is."""
        with ExitStack() as stack:
            if self.path.is_dir():
                with suppress(InputError):
                    stack.enter_context(self.locked())
            yield

    def check(self, names: Iterable[str]) -> None:
        """Refuse what `write` would refuse, so that no work is done in vain."""
        names = list(names)
        with self.for_reading(), self._writing():
            self._written = _read_manifest(self.path / MANIFEST)
            for name in names:
                if not self._is_free(name):
                    raise InputError(
                        f"{self.path / name} was not written by frpbench, or has been edited since, so it was left "
                        "alone. Move it, or choose another folder."
                    )
            for folder in {(self.path / name).parent for name in (MANIFEST, *names)}:
                nearest = next(place for place in (folder, *folder.parents) if place.exists())
                (nearest / PROBE).touch()
                _retried(partial((nearest / PROBE).unlink, missing_ok=True))

    def write(self, files: Mapping[str, str | bytes], remove: Iterable[str] = ()) -> None:
        """Write files, named by their POSIX paths in the folder, and remove earlier ones of ours."""
        gone = {name for name in remove if name not in files}
        with self.locked():
            self.check([*files, *sorted(gone)])
            manifest = {name: digests for name, digests in self.written.items() if name not in gone}
            for name, content in files.items():
                manifest[name] = [_digest(content)]
                staged = self.path / STAGE / name
                staged.parent.mkdir(parents=True, exist_ok=True)
                staged.write_bytes(_as_bytes(content))
            write_atomically(self.path / STAGE / MANIFEST, json_by_line(manifest))
            self._finish_staged()

    def _finish_staged(self) -> None:
        stage = self.path / STAGE
        self._written = None
        if (stage / MANIFEST).exists():
            manifest = _read_manifest(stage / MANIFEST)
            for name in manifest:
                if (stage / name).exists() and self._is_free(name):
                    (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                    _retried((stage / name).replace, self.path / name)
            for name in self.written.keys() - manifest.keys():
                if self.is_ours(name):
                    _retried((self.path / name).unlink)
            _retried((stage / MANIFEST).replace, self.path / MANIFEST)
            self._written = manifest
        if stage.exists():
            _retried(shutil.rmtree, stage)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"{self.path} cannot be written: {error}. Fix that, or choose another folder.") from None


def _read_manifest(path: Path) -> dict[str, list[str]]:
    if not path.exists():
        return {}
    with suppress(ValueError):
        manifest = json.loads(path.read_bytes())
        if isinstance(manifest, dict) and all(_is_record(name, digests) for name, digests in manifest.items()):
            return manifest
    raise InputError(f"{path} is damaged, so nothing more can be saved there. Restore it, or choose another folder.")


def _is_record(name: str, digests: object) -> bool:
    place = PureWindowsPath(name)  # which knows the separators and roots of every platform
    return isinstance(digests, list) and not place.anchor and ".." not in place.parts


def _retried(change: Callable[..., object], *paths: Path) -> None:
    for pause in PAUSES:
        try:
            change(*paths)
            return
        except PermissionError:
            time.sleep(pause)
    change(*paths)


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _digest(content: str | bytes) -> str:
    return hashlib.sha256(_as_bytes(content)).hexdigest()

"""Finished jobs on disk: one checksummed JSON file each, so that runs may share the folder and resume."""

import json
from contextlib import suppress
from pathlib import Path

from frpbench.engine.origins import sha256
from frpbench.output.files import cache_folder, write_atomically
from frpbench.training.job import Outcome


def _path(key: str) -> Path:
    return cache_folder() / "jobs" / key[:2] / key


def _checksum(key: str, body: bytes) -> bytes:
    return sha256(key.encode() + body).encode()


def recall(key: str) -> Outcome | None:
    """None if the entry is absent or damaged."""
    try:
        checksum, _, body = _path(key).read_bytes().partition(b"\n")
    except OSError:
        return None
    if checksum != _checksum(key, body):
        return None
    return Outcome(**json.loads(body))


def remember(key: str, outcome: Outcome) -> None:
    body = json.dumps(vars(outcome)).encode()
    with suppress(OSError):  # a full or read-only cache costs time, not the run
        write_atomically(_path(key), _checksum(key, body) + b"\n" + body)

"""The format of the app's folder, and the reading of records of an earlier one.

Format 1 (0.2.0) has no format file, and a record holds loose `options`. In format 2 it holds its page's `state`.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path, PurePosixPath
from typing import Any

from frpbench.app.states import RankState, TableState, Upload
from frpbench.core.settings import PROTOCOL_OF_OPTION, as_list
from frpbench.errors import InputError
from frpbench.output.files import write_atomically

FORMAT = 2
FORMAT_FILE = "format.json"


def check_format(home: Path) -> None:
    """Refuses the folder of a later release. Any other is marked with this one's format."""
    path = home / FORMAT_FILE
    advice = "name another folder in the environment variable FRPBENCH_HOME"
    try:
        found = json.loads(path.read_bytes())["format"] if path.exists() else 1
        if found > FORMAT:
            raise InputError(f"{home} has format {found}, and this release reads 1 to {FORMAT}. Upgrade, or {advice}.")
        if found < FORMAT:
            write_atomically(path, json.dumps({"format": FORMAT}))
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise InputError(f"{path} cannot be used ({error}). Fix that, or {advice}.") from None


def upgraded(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """A record in today's format. Its file stays as it is until the draft or run is changed."""
    if "options" not in record:
        return record
    options = record["options"]
    file = Upload(record["title"], record["file"]) if record["file"] else None
    state = RankState(table=TableState(record["dataset"], file)).answered(options)
    implied = [protocol for option, protocol in PROTOCOL_OF_OPTION.items() if option in options]
    state = replace(
        state,
        models=tuple(as_list(options["models"])) if options.get("models") else None,
        protocol=options.get("protocol", implied[0] if implied else None),
    )
    if path := record["predictions"]:
        state = replace(state, predictions=Upload(PurePosixPath(path).name, path))
    kept = {"title": record["title"], "started": record["started"], "state": asdict(state)}
    return {**kept, "status": record["state"], "notes": record["notes"]} if "state" in record else kept

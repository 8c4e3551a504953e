"""`app`: the same jobs in a browser."""

from collections.abc import Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from frpbench.cli import options
from frpbench.cli.output import as_flags, note, quoted
from frpbench.errors import InputError

app = typer.Typer()


@app.command("app")
def open_app(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="If it is taken, another is used.")] = 8642,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    plugin: options.Plugins = None,
) -> None:
    """Rank your tests, or check a member, in a browser."""
    if find_spec("nicegui") is None:
        raise InputError(
            "The app needs more libraries. In frpbench's folder, run: python start.py app\n"
            'Or install them yourself: pip install "frpbench[app]"'
        )
    from frpbench.app.server import serve
    from frpbench.app.workspace import Workspace

    files = [path.resolve() for path in plugin or ()]
    workspace = Workspace(options.open_catalogue(files), files, partial(_command_line, files))
    serve(workspace, port, open_browser=not no_browser, note=note)


def _command_line(plugins: Sequence[Path], arguments: Sequence[str], keywords: Mapping[str, Any]) -> str:
    flags = [as_flags(keywords), *(as_flags({"plugins": path}) for path in plugins)]
    return " ".join(["frpbench", *map(quoted, arguments), *filter(None, flags)])

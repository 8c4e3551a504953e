"""The command line: a thin layer over the Python API.

A command imports numerical libraries inside its function, so that `--help` stays quick.
"""

import io
import os
import sys
import warnings
from typing import Annotated

import typer

import frpbench
from frpbench.cli import app_command, browse, contribute, leaderboard, predict, reliability, report, run, validate
from frpbench.cli.options import StrictCommand
from frpbench.cli.output import error_text, note
from frpbench.engine.garbage_collection import collect_less_often
from frpbench.errors import FrpbenchWarning, InputError, ModelError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
new = typer.Typer(no_args_is_help=True, help="Start a model, a problem or a dataset from a template.")
new.add_typer(contribute.new)
new.add_typer(validate.new)
for module in (app_command, run, browse, validate, contribute, predict, reliability, report, leaderboard):
    app.add_typer(module.app)
app.add_typer(new, name="new")


def _make_strict(group: typer.Typer) -> None:
    for command in group.registered_commands:
        command.cls = StrictCommand
    for inner in group.registered_groups:
        if inner.typer_instance:
            _make_strict(inner.typer_instance)


_make_strict(app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"frpbench {frpbench.__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Score strength models for FRP-concrete members on studies that they have never seen."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # a pipe on Windows is not UTF-8 by default
    # This process only sums small arrays: more threads would spin on the cores that workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_less_often()
    code = invoke(sys.argv[1:])
    # After a Ctrl-C inside an exec, as in making a dataclass, Python would end by the signal and drop this code.
    # Any later exec makes it forget.
    exec("")
    sys.exit(code)


def invoke(arguments: list[str]) -> int:
    """Run one command, and return its exit code."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FrpbenchWarning)  # each is printed as a note
            # On Windows, Click would expand a glob of models against the names of files.
            app(arguments, prog_name="frpbench", windows_expand_args=False)
    except (InputError, ModelError, OSError) as error:
        note(f"Error: {error_text(error)}")
        return 1 if isinstance(error, ModelError) else 2
    except SystemExit as ended:
        return int(ended.code or 0)
    return 0

"""`list` and `show`."""

from typing import Annotated

import typer

import frpbench
from frpbench.cli import options
from frpbench.cli.options import OutputFormat
from frpbench.cli.output import print_result

app = typer.Typer()

OnlyProblem = Annotated[str | None, typer.Option("--problem", metavar="NAME", help="Only this problem's.")]


@app.command("list")
def list_available(
    kind: Annotated[str, typer.Argument(metavar="models|datasets|problems|metrics|plugins")] = "models",
    problem: OnlyProblem = None,
    plugins: options.Plugins = None,
    form: options.FormatOption = OutputFormat.table,
) -> None:
    """List what is installed."""
    from frpbench.output.tables import Table, render

    listing = frpbench.available(kind, problem, options.open_catalogue(plugins))
    print_result(render([Table(listing)], form))


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="MODEL|DATASET|PROBLEM|METRIC")],
    problem: OnlyProblem = None,
    plugins: options.Plugins = None,
) -> None:
    """Describe a model, a dataset, a problem or a metric. A model has its formula, source, range and verification."""
    print(frpbench.show(name, problem, options.open_catalogue(plugins)))

"""`new model`, `new problem` and `check`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import frpbench
from frpbench.cli import options
from frpbench.cli.options import OutputFormat
from frpbench.cli.output import note, print_result, quoted
from frpbench.core.card import CARD_FILE
from frpbench.core.reading import Reading
from frpbench.core.settings import Execution

app = typer.Typer()
new = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="NAME", help="Lower-case letters, digits and hyphens.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")]


@new.command("model")
def new_model(
    name: Name,
    problem: Annotated[str | None, typer.Option("--problem", metavar="NAME", help="The model's problem.")] = None,
    learner: Annotated[bool, typer.Option("--learner", help="Write a learner, not an equation.")] = False,
    package: Annotated[bool, typer.Option("--package", help="Write an installable package with a test.")] = False,
    out: Out = Path(),
    plugins: options.Plugins = None,
) -> None:
    """Write a working equation or learner, to edit."""
    catalogue = options.open_catalogue(plugins)
    path = frpbench.new_model(name, out, problem=problem, learner=learner, package=package, plugins=catalogue)
    print(path)
    run = "frpbench run"
    if problem:
        datasets = [dataset.name for dataset in catalogue.datasets.values() if dataset.card.problem == problem]
        run += f" {datasets[0]}" if datasets else f" YOUR-TESTS.xlsx --problem {problem}"
    place = quoted(str(path))
    if package:
        install = f"{quoted(sys.executable)} -m pip install -e {quoted(str(path.resolve()))}"
        _suggest("Edit it, then:", install, f"frpbench check {place}", run)
    else:
        _suggest("Edit it, then:", f"frpbench check {place}", f"{run} --plugin {place}")


@new.command("problem")
def new_problem(
    name: Name,
    dataset: Annotated[
        str | None, typer.Option("--dataset", metavar="NAME", help="Its dataset's name; NAME-tests by default.")
    ] = None,
    package: Annotated[bool, typer.Option("--package", help="Write a package, even in a checkout.")] = False,
    out: Out = Path(),
    plugins: options.Plugins = None,
) -> None:
    """Write a working problem, to edit. It has an equation and an empty dataset."""
    from frpbench.commands.check.plugin_names import PLUGIN_FILE

    files = frpbench.new_problem(name, out, dataset=dataset, package=package, plugins=options.open_catalogue(plugins))
    print(*files, sep="\n")
    dataset = next(file.parent.name for file in files if file.name == CARD_FILE)
    lead = "Edit them, put your tests in tests.csv, then:"
    if files[-1].name == PLUGIN_FILE:
        plugin = quoted(str(files[-1]))
        _suggest(lead, f"frpbench check {plugin}", f"frpbench run {dataset} --plugin {plugin}")
    else:
        _suggest(lead, f"frpbench check {name} {dataset}", f"frpbench run {dataset}", "python start.py renew")


def _suggest(lead: str, *commands: str) -> None:
    note(lead)
    for command in commands:
        note(f"  {command}")


@app.command()
@options.takes(Execution, Reading, but=["plugins", "timeout", "cache", "scheduler"])
def check(
    plugins: Annotated[list[str], typer.Argument(metavar="PLUGIN...", help="A file, or a package's name or folder.")],
    *,
    models: Annotated[list[str] | None, typer.Option(metavar="GLOB,...", help="Check only these models.")] = None,
    dataset: Annotated[str | None, typer.Option(metavar="DATASET|FILE", help="Try the models on these tests.")] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="The longest that one model may take.")] = 120,
    form: options.FormatOption = OutputFormat.table,
    **keywords: Any,
) -> None:
    """Check a plugin, and say what to fix. This runs its code, with your rights."""
    from frpbench.output.tables import Table, render

    report = frpbench.check(*plugins, models=models or None, dataset=dataset, timeout=timeout, **keywords)
    print_result(f"{report}\n" if form == OutputFormat.table else render([Table(report.table())], form))
    if not report.ok:
        raise typer.Exit(1)

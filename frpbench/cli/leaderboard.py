"""`leaderboard build` and `leaderboard verify`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import frpbench
from frpbench.cli import options
from frpbench.cli.output import note
from frpbench.core.settings import Execution, as_list
from frpbench.errors import counted
from frpbench.output.terminal import printable

app = typer.Typer()
leaderboard = typer.Typer(no_args_is_help=True, help="Build or verify the official leaderboard.")
app.add_typer(leaderboard, name="leaderboard")

Folder = Annotated[Path, typer.Option("--dir", metavar="DIR", help="The leaderboard's folder.")]
Datasets = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Only these datasets.")]
Rerun = Annotated[list[str] | None, typer.Option(metavar="MODEL,...", help="Also refit these models, and compare.")]


@leaderboard.command()
@options.takes(Execution, but=["plugins"])
def build(
    folder: Folder = Path("leaderboard"), models: options.Models = None, datasets: Datasets = None, **keywords: Any
) -> None:
    """Run the entries that are missing or stale, and write the tables."""
    catalogue = options.open_catalogue(None)
    results = frpbench.build_leaderboard(folder, models=models, datasets=datasets, plugins=catalogue, **keywords)
    failed = [result for result in results if result.status == "failed"]
    print(printable(f"Ran {counted(len(results), 'entry', 'entries')}. The tables in {folder} are up to date."))
    if models:
        from frpbench.commands.leaderboard.placings import placings

        result_sets = frpbench.load_results(folder, catalogue).contests
        print(printable("\n".join(placings(result_sets, as_list(models), as_list(datasets)))))
    for result in failed:
        note(f"{result.model.name} failed on {result.dataset}: {result.reason}")
    if failed:
        raise typer.Exit(1)


@leaderboard.command()
@options.takes(Execution, but=["plugins", "cache"])
def verify(
    folder: Folder = Path("leaderboard"), rerun: Rerun = None, datasets: Datasets = None, **keywords: Any
) -> None:
    """Check the stored predictions against today's code. Check the tables against them, and fail on any fault."""
    catalogue = options.open_catalogue(None)
    faults = frpbench.verify_leaderboard(folder, rerun=as_list(rerun), datasets=datasets, plugins=catalogue, **keywords)
    print(printable("\n".join(faults) or "The leaderboard is sound."))
    if faults:
        note("`frpbench leaderboard build` fixes what is missing, stale or outdated. Delete any other file first.")
        raise typer.Exit(1)

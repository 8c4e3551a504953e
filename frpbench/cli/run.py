"""`run`, `score` and `export`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import frpbench
from frpbench.cli import options
from frpbench.cli.options import OutputFormat
from frpbench.cli.output import note, print_result, progress_bar, quoted
from frpbench.core.reading import Reading
from frpbench.core.settings import GROUPS, USUAL_OWN, SplitOptions, as_list
from frpbench.errors import InputError

if TYPE_CHECKING:
    from frpbench.commands.run.run import Run

app = typer.Typer()

Metrics = Annotated[list[str] | None, typer.Option(metavar="METRIC,...", help="The table's columns.")]


@app.command()
@options.takes(*GROUPS)
def run(
    datasets: Annotated[list[str] | None, typer.Argument(metavar="[DATASET|FILE]...", show_default=False)] = None,
    *,
    all_official: Annotated[bool, typer.Option("--all", help="Run every official dataset.")] = False,
    own: Annotated[
        int | None,
        typer.Option(metavar="N", help=f"Under own-tests: tests that a study reveals; {USUAL_OWN} by default."),
    ] = None,
    models: options.Models = None,
    metrics: Metrics = None,
    form: options.FormatOption = OutputFormat.table,
    **keywords: Any,
) -> None:
    """Rank models on datasets or on your own files."""
    shown = [keywords["plugins"].metric(name).name for name in as_list(metrics)]
    with progress_bar("Downloading") as fetching:
        finished = frpbench.run(
            *(datasets or ()), all_official=all_official, models=models, own=own, fetching=fetching, **keywords
        )
    _conclude(finished, form, shown, keywords, with_leaders=all_official)


@app.command()
@options.takes(*GROUPS)
def score(
    dataset: Annotated[str, typer.Argument(metavar="DATASET|FILE")],
    predictions: Annotated[Path, typer.Argument(help="A table of specimen and prediction, or prediction_1, ...")],
    *,
    name: Annotated[str | None, typer.Option(help="Your model's name; the file's by default.")] = None,
    predictions_sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The predictions' sheet.")] = None,
    models: options.Models = None,
    metrics: Metrics = None,
    form: options.FormatOption = OutputFormat.table,
    **keywords: Any,
) -> None:
    """Rank predictions that were made elsewhere. They are scored on the exported folds, beside the installed models.

    By default there are as many repeats as the predictions cover.
    """
    shown = [keywords["plugins"].metric(name).name for name in as_list(metrics)]
    finished = frpbench.score(
        dataset, predictions, name=name, predictions_sheet=predictions_sheet, models=models, **keywords
    )
    _conclude(finished, form, shown, keywords)


def _conclude(
    finished: "Run", form: OutputFormat, metrics: Sequence[str], keywords: dict[str, Any], with_leaders: bool = False
) -> None:
    from frpbench.cli.print_scores import render_scores
    from frpbench.output.tables import render
    from frpbench.views.text.rankings import overall_table
    from frpbench.views.text.score_table import leaders_table

    print_result(render_scores(finished, form, metrics))
    if with_leaders and form in (OutputFormat.table, OutputFormat.md):
        closing = [leaders_table(finished.contests), overall_table(finished.contests)]
        print_result("\n" + render([table for table in closing if table], form))
    if out := keywords.get("out"):
        note(f"Saved in {out}. For tables and figures: frpbench report {quoted(out)} --out site")
    given_plugin_broke = any(plugin.fault and not plugin.version for plugin in keywords["plugins"].plugins)
    if given_plugin_broke or not finished.ok:
        raise typer.Exit(1)


@app.command()
@options.takes(SplitOptions, Reading)
def export(
    dataset: Annotated[str, typer.Argument(metavar="DATASET|FILE")],
    *,
    out: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="By default, standard output.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    **keywords: Any,
) -> None:
    """Write the tests and folds as CSV, for an outside model."""
    from frpbench.output.files import write_new
    from frpbench.output.tables import for_excel, to_csv

    if out and out.suffix.lower() != ".csv":
        raise InputError(f"export writes CSV, so name the file {out.with_suffix('.csv').name}.")
    if force and not out:
        raise InputError("needs a file to replace: give --out.", option="force")
    table = frpbench.export(dataset, **keywords)
    if out:
        write_new(out, for_excel(to_csv(table)), force)
        note(f"Wrote {len(table)} tests to {out}.")
    else:
        print(to_csv(table), end="")

"""`report`: the static site, and the material for a paper."""

from pathlib import Path
from typing import Annotated

import typer

import frpbench
from frpbench.cli import options
from frpbench.cli.output import note, progress_bar

app = typer.Typer()


@app.command()
def report(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the site.")],
    results: Annotated[Path, typer.Argument(help="A folder from run --out, or the official leaderboard.")] = Path(
        "leaderboard"
    ),
    publish: Annotated[
        bool | None,
        typer.Option(
            "--publish/--local",
            show_default=False,
            help="Withhold, or show, the single tests of datasets that have no licence. "
            "By default the official leaderboard withholds them, and your own run shows them.",
        ),
    ] = None,
    band: Annotated[float, typer.Option(metavar="PERCENT", help="The error band of predicted against measured.")] = 20,
    rank_by: options.RankBy = None,
    figures: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,...", help="Also write these figures as files, such as taylor,predicted; or all."),
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB,...", help="Whose own figures to write, and whom the paper draws."),
    ] = None,
    figure_formats: Annotated[
        list[str] | None, typer.Option(metavar="FORMAT,...", help="Of those files; svg,png,pdf by default.")
    ] = None,
    paper: Annotated[bool, typer.Option("--paper", help="Also write a results section, in LaTeX and Word.")] = False,
    chosen: Annotated[
        str | None, typer.Option(metavar="MODEL", help="The paper's own model; the most accurate by default.")
    ] = None,
    metrics: Annotated[list[str] | None, typer.Option(metavar="METRIC,...", help="The paper's metrics.")] = None,
    sweep: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL.PARAM=A,B|LOW..HIGH", help="Draw the paper's metrics against a parameter."),
    ] = None,
    plugin: options.Plugins = None,
) -> None:
    """Make a site of tables and figures that opens with no network."""
    sweeps = {}
    for text in sweep or ():
        name, values = options.series(text, "--sweep", None)
        sweeps[name or ""] = values
    with progress_bar() as progress:
        first_page = frpbench.report(
            results,
            out,
            publish=publish,
            band=band,
            rank_by=rank_by,
            figures=figures or (),
            models=models or (),
            formats=figure_formats,
            paper=paper,
            chosen=chosen,
            metrics=metrics or (),
            sweep=sweeps,
            plugins=options.open_catalogue(plugin),
            progress=progress,
            note=note,
        )
    if figures:
        note(f"The figures are in {out / 'figures'}.")
    if paper:
        note(f"The paper is in {out / 'paper'}: open paper.docx, or compile paper.tex.")
    print(first_page)

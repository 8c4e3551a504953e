"""`reliability`: resistance factors."""

from pathlib import Path
from typing import Annotated, Any

import typer

import frpbench
from frpbench.cli import options
from frpbench.cli.options import OutputFormat
from frpbench.cli.output import note, print_result
from frpbench.commands.reliability.criteria import COMBINATIONS, Criteria
from frpbench.core.reading import Reading
from frpbench.core.settings import Execution, SplitOptions, TuningOptions

app = typer.Typer()

USUAL_TARGETS = ", ".join(f"{combination.target} with {name}" for name, combination in COMBINATIONS.items())


@app.command()
@options.takes(SplitOptions, TuningOptions, Execution, Reading)
def reliability(
    datasets: Annotated[list[str] | None, typer.Argument(metavar="[DATASET|FILE]...", show_default=False)] = None,
    *,
    models: Annotated[
        list[str] | None, typer.Option(metavar="GLOB,...", help="By default, the equations with nothing to fit.")
    ] = None,
    beta: Annotated[
        float | None, typer.Option(metavar="INDEX", help=f"The target index; by default {USUAL_TARGETS}.")
    ] = None,
    phi: Annotated[float, typer.Option(metavar="FACTOR", help="The factor whose index to find.")] = Criteria.phi,
    loads: Annotated[str, typer.Option(metavar="|".join(COMBINATIONS), help="The load factors.")] = Criteria.loads,
    live_to_dead: Annotated[
        float, typer.Option(metavar="RATIO", help="Nominal live load over dead load.")
    ] = Criteria.live_to_dead,
    ignore_validity: Annotated[
        bool, typer.Option("--ignore-validity", help="Also count the tests outside an equation's validity.")
    ] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Save the table and the plots here.")] = None,
    form: options.FormatOption = OutputFormat.table,
    **keywords: Any,
) -> None:
    """Find a model's reliability index and resistance factor. The factor is the one that reaches a target index."""
    finished = frpbench.reliability(
        *(datasets or ()),
        models=models,
        beta=beta,
        phi=phi,
        loads=loads,
        live_to_dead=live_to_dead,
        ignore_validity=ignore_validity,
        out=out,
        **keywords,
    )
    print_result(finished.render(form))
    if out:
        note(f"Saved in {out}.")
    if not finished.ok:
        raise typer.Exit(1)

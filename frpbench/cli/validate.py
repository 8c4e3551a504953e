"""`validate` and `new dataset`: the commands for a researcher's own tests."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import frpbench
from frpbench.cli import options
from frpbench.cli.options import OutputFormat
from frpbench.cli.output import note, print_result
from frpbench.core.reading import Reading

app = typer.Typer()
new = typer.Typer()


class AuditTable(StrEnum):
    findings = "findings"
    statistics = "statistics"
    correlations = "correlations"


@app.command()
@options.takes(Reading)
def validate(
    dataset: Annotated[str, typer.Argument(metavar="FILE|DATASET")],
    *,
    against: Annotated[
        str | None,
        typer.Option(metavar="DATASET|FILE", help="Find the tests that it holds too, and compare them."),
    ] = None,
    only: Annotated[AuditTable | None, typer.Option(help="Print one table. CSV gives the findings by default.")] = None,
    form: options.FormatOption = OutputFormat.table,
    **keywords: Any,
) -> None:
    """Check a table of tests, and give its statistics. It finds bad cells, repeated tests and wrong units."""
    audit = frpbench.validate(dataset, against=against, **keywords)
    print_result(audit.render(form, [table.value for table in ([only] if only else AuditTable)]))
    if audit.limitation:
        note(audit.limitation)


@new.command()
@options.takes(Reading)
def dataset(
    name: Annotated[Path, typer.Argument(metavar="NAME", help="The folder to make.")],
    **keywords: Any,
) -> None:
    """Write a card and an empty table for --problem. Other options are kept in the card."""
    card, table = frpbench.new_dataset(name, **keywords)
    print(f"Wrote {card} and {table}.\nFill them in, then: frpbench validate {name}\nand: frpbench run {name}")

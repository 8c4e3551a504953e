"""`predict` and `explain`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import frpbench
from frpbench.cli import options
from frpbench.cli.options import OutputFormat, parse_value
from frpbench.cli.output import note, print_result
from frpbench.commands.explain.topics import TOPICS
from frpbench.core.reading import Reading
from frpbench.core.settings import Execution, SplitOptions, TuningOptions, as_list
from frpbench.errors import InputError, notify

app = typer.Typer()

ModelNames = Annotated[list[str], typer.Option("--model", "--models", metavar="NAME,...", help="One model, or some.")]


@app.command()
@options.takes(
    SplitOptions, TuningOptions, Execution, Reading, but=["protocol", "test_size", "validation_size", "split"]
)
def predict(
    specimens: Annotated[list[str], typer.Argument(metavar="FILE | NAME=VALUE...", show_default=False)],
    *,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", "--models", metavar="NAME,...", help="By default, the advised ones and the codes."),
    ] = None,
    dataset: Annotated[
        str | None, typer.Option(metavar="DATASET|FILE", help="The tests behind it; the official ones by default.")
    ] = None,
    own_tests: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A few measured specimens of yours, to update the prediction.")
    ] = None,
    demand: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The load to carry; adds it over the characteristic value.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.xlsx|DIR", help="A workbook; or the comparison with a measured column."),
    ] = None,
    details: Annotated[bool, typer.Option("--details", help="Add every note on every model.")] = False,
    form: options.FormatOption = OutputFormat.table,
    **keywords: Any,
) -> None:
    """Predict a member's strength and its characteristic value. The latter comes from held-out studies.

    A value may carry its unit, as in fc=5ksi, or be a list, as in plies=1,2,3. A file with a measured column is
    compared with every model.
    """
    from frpbench.cli.print_predictions import render_predictions
    from frpbench.commands.predict.comparison import findings_of, for_terminal
    from frpbench.commands.predict.predicting import answer_for
    from frpbench.commands.predict.reading import listed_values
    from frpbench.commands.predict.reading_options import share_reading
    from frpbench.commands.predict.text import CAUTION
    from frpbench.reading.loading import load_source

    catalogue = keywords["plugins"]
    reading = Reading(**{name: keywords.pop(name) for name in vars(Reading()) if name in keywords})
    new: Path | dict[str, list[str]] = Path(specimens[0])
    if len(specimens) > 1 or ("=" in specimens[0] and not Path(specimens[0]).is_file()):
        new = listed_values(options.pairs(specimens, "Without a file, predict"), reading.decimal)
    shared = share_reading(reading, new, dataset, own_tests, catalogue)
    for text in shared.notes:
        note(text)
    tests = None if dataset is None else load_source(dataset, catalogue, shared.dataset)
    keywords["reading"] = shared.specimens
    answer = answer_for(new, models, tests, own_tests, shared.own_tests, details, demand, out, keywords)
    if form in (OutputFormat.csv, OutputFormat.json):
        print_result(render_predictions(answer.table, form))
        notify([*findings_of(answer), CAUTION], note)
    else:
        print_result(render_predictions(answer.table, form, details, for_terminal(answer, details)))


@app.command()
@options.takes(SplitOptions, TuningOptions, Execution, Reading)
def explain(
    *,
    models: ModelNames,
    dataset: Annotated[str, typer.Option(metavar="DATASET|FILE", help="The tests to fit and to hold out.")],
    only: Annotated[list[str] | None, typer.Option(metavar="TOPIC,...", help=f"Of {', '.join(TOPICS)}.")] = None,
    vary: Annotated[str | None, typer.Option(metavar="INPUT[=LOW..HIGH]", help="The curves' input.")] = None,
    by: Annotated[str | None, typer.Option(metavar="INPUT[=A,B,C]", help="The curves' second input.")] = None,
    at: Annotated[list[str] | None, typer.Option(metavar="INPUT=VALUE", help="Hold an input; may be repeated.")] = None,
    sweep: Annotated[str | None, typer.Option(metavar="PARAM=A,B|LOW..HIGH", help="Score each value.")] = None,
    shap: Annotated[bool, typer.Option("--shap", help="Add SHAP values; needs the shap extra.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Save tables, plots and formulas here.")] = None,
    form: options.FormatOption = OutputFormat.table,
    **keywords: Any,
) -> None:
    """Show what a model has learnt. The topics are importance, curves, errors, parameters, weights and formulas."""
    from frpbench.cli.print_explanation import render_explanation
    from frpbench.commands.explain.curves import POINTS, Curves
    from frpbench.output.files import OutputFolder

    if form == OutputFormat.csv and (len(as_list(only)) != 1 or {"weights", "formula"} & set(as_list(only))):
        raise InputError("CSV holds one table: name it with --only, or save them all with --out.")
    if out:
        OutputFolder(out)
    held = {name: parse_value(text) for name, text in options.pairs(at, "--at").items()}
    curves = Curves(*options.series(vary, "--vary", POINTS), *options.series(by, "--by", 3), held)
    parameter, values = options.series(sweep, "--sweep", None)
    explanation = frpbench.explain(
        models,
        dataset,
        only=as_list(only),
        curves=curves if curves != Curves() else None,
        sweep=(parameter, values) if parameter else None,
        shap=shap,
        **keywords,
    )
    print_result(render_explanation(explanation, form))
    if out:
        note(f"Wrote {len(explanation.save(out))} files to {out}.")
    elif form == OutputFormat.table:
        note("For plots, and for tables and formulas with every digit, add --out DIR.")

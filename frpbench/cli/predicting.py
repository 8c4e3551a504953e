"""`predict` and `explain`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

import frpbench
from frpbench.cli import options
from frpbench.cli.options import Format, parse_value
from frpbench.cli.output import note
from frpbench.core.reading import Reading
from frpbench.core.settings import Effort, Execution, Splitting, as_list
from frpbench.errors import InputError
from frpbench.explanation.topics import TOPICS

app = typer.Typer()

ModelNames = Annotated[list[str], typer.Option("--model", "--models", metavar="NAME,...", help="One model, or some.")]
LIKE_ONE_NUMBER = re.compile(
    r"(0,\d+|\d+,0\d+|\d{1,2},\d{3})[^\d,.]*"
)  # with a decimal comma, or one between thousands


@app.command()
@options.takes(Splitting, Effort, Execution, Reading, but=["protocol", "test_size", "validation_size", "split"])
def predict(
    specimens: Annotated[list[str], typer.Argument(metavar="FILE | NAME=VALUE...", show_default=False)],
    *,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", "--models", metavar="NAME,...", help="By default, the advised models and every guide."),
    ] = None,
    dataset: Annotated[
        str | None, typer.Option(metavar="DATASET|FILE", help="The tests behind it; the official ones by default.")
    ] = None,
    own_tests: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A few measured specimens of yours, to update the prediction.")
    ] = None,
    form: options.FormatOption = Format.table,
    **keywords: Any,
) -> None:
    """Predict the strength of new specimens, with a 90% interval from held-out studies.

    A value may carry its unit, as in fc=5ksi, or be a list, as in plies=1,2,3.
    """
    from frpbench.cli.print_predictions import render_predictions
    from frpbench.prediction.wording import CAUTION
    from frpbench.reading.loading import load_source

    new = _specimens(specimens, keywords.get("decimal"))
    catalogue = keywords["plugins"]
    reading = Reading(**{name: keywords.pop(name) for name in vars(Reading()) if name in keywords})
    # Options that lay out a file go to the tests, if those are a plain file, and otherwise to the specimens.
    layout = Reading(problem=reading.problem, map=reading.map, unit=reading.unit, missing=reading.missing)
    if dataset is None:
        tests, of_new = None, reading
    elif Path(dataset).is_file() and dataset not in catalogue.datasets:
        tests = load_source(dataset, catalogue, reading)
        of_new = layout if isinstance(new, Path) else Reading()
        if reading.unit:
            note(f"--unit applies to {dataset}" + (f" and to {new}." if of_new.unit else ", not to NAME=VALUE pairs."))
    else:
        tests = load_source(dataset, catalogue, Reading(where=reading.where))
        of_new = replace(reading, where=None)
    of_own = layout
    if own_tests and not isinstance(new, Path):
        typed = {name: use for name, use in reading.map.items() if name in new}
        of_own = replace(layout if tests else reading, map={k: v for k, v in reading.map.items() if k not in typed})
        of_new = Reading(problem=reading.problem, map=typed, decimal=reading.decimal)
        if reading.unit:
            note(f"--unit applies to {own_tests}, not to NAME=VALUE pairs.")
    table = frpbench.predict(new, models, tests, reading=of_new, own_tests=own_tests, own_reading=of_own, **keywords)
    print(render_predictions(table, form), end="")
    if form in (Format.csv, Format.json):
        note(CAUTION)


def _specimens(arguments: list[str], decimal: str | None) -> Path | dict[str, list[str]]:
    if len(arguments) == 1 and ("=" not in arguments[0] or Path(arguments[0]).is_file()):
        return Path(arguments[0])
    values = options.pairs(arguments, "Without a file, predict")
    return {name: [text] if decimal == "," else _listed(name, text) for name, text in values.items()}


def _listed(name: str, text: str) -> list[str]:
    if LIKE_ONE_NUMBER.fullmatch(text):
        raise InputError(
            f"{name}={text} may be one number or two. Write one with no comma, as in 0.5 or 1200, and a list with "
            "points, as in 0.0,5.0."
        )
    return [item.strip() for item in text.split(",")]


@app.command()
@options.takes(Splitting, Effort, Execution, Reading)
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
    form: options.FormatOption = Format.table,
    **keywords: Any,
) -> None:
    """Show what a model has learnt: importance, curves, errors by range, parameters, weights and formulas."""
    from frpbench.cli.print_explanation import render_explanation
    from frpbench.explanation.curves import POINTS, Curves
    from frpbench.output.files import OutputFolder

    if form == Format.csv and (len(as_list(only)) != 1 or {"weights", "formula"} & set(as_list(only))):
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
    print(render_explanation(explanation, form), end="")
    if out:
        note(f"Wrote {len(explanation.save(out))} files to {out}.")
    elif form == Format.table:
        note("For plots, and for tables and formulas with every digit, add --out DIR.")

"""What a model's page holds."""

from collections.abc import Iterator, Mapping

import polars as pl

from frpbench.data.specimens import Specimens
from frpbench.figures import gallery
from frpbench.figures.chapter import Chapter
from frpbench.figures.view import Shown, View
from frpbench.output.tables import Format, Table, decimals, figures, span
from frpbench.resistance.assessment import assess
from frpbench.resistance.criteria import Criteria
from frpbench.resistance.factors import factors_of, why_no_factors
from frpbench.resistance.wording import LIMITS, method
from frpbench.scoring.bounds import Bounds, of_kind
from frpbench.scoring.model_error import RATIO
from frpbench.scoring.result import Result
from frpbench.site import score_tables
from frpbench.site.block import Block
from frpbench.site.table import Listing
from frpbench.wording.advice import kind_text
from frpbench.wording.facts import info_facts
from frpbench.wording.marks import settings_text

WORST = 10


def blocks_of(chapter: Chapter, model: str) -> Iterator[Block]:
    """The tables are those of the most demanding protocol. An equation's figures serve both k-fold protocols."""
    strictest, result = chapter.results[model]
    views = [view for view in chapter.views if model in view.scored]
    is_repeated = result.model.kind == "equation" and {view.protocol for view in views} >= {"grouped", "random"}
    for view in views:
        also_under = ["random"] if is_repeated and view.protocol == "grouped" else []
        has_tables = view.protocol == strictest.protocol and view.on is None
        if has_tables:
            yield Block(view.summary(model, resistance_factors), view, True, also_under)
        if not (is_repeated and view.protocol == "random"):
            for figure in gallery.of_errors(view, model):
                yield Block(figure, view, figure.name != "predicted", also_under)
        for figure in gallery.against_rivals(view, model):
            yield Block(figure, view, on_any=True)
        if has_tables:
            tables = worst_tests(view, model), score_tables.by_range(view, model), score_tables.fits(view, model)
            yield from (Block(table, view, True, also_under) for table in tables if table)


def resistance_factors(result: Result, tests: Specimens) -> Listing:
    """For each kind of member, where the tests hold several. They are statistics of twenty tests or more."""
    criteria, bounds = Criteria(), Bounds.of(result, tests)
    found = assess(result, tests, criteria)
    remarks = "; ".join(found.remarks())
    rows = []
    for kind in (None, *found.mixed_kinds) if found.factors else ():
        account = found.account.among(of_kind(kind, tests.columns))
        if why_no_factors(account):
            continue
        own = factors_of(account, criteria, result.folds.protocol.seed) if kind else found.factors
        assert own is not None
        has_interval = own.phi_low is not None and tests.has_studies
        rows.append(
            {
                "Members": kind_text(kind, tests.problem) or "All",
                "Tests": account.tests,
                f"Mean {RATIO}": account.bias,
                "Its CoV": account.cov,
                "Its 5% fractile": None if bounds.fault else bounds.for_kind(kind).low,
                f"β at φ = {criteria.phi:g}": own.beta,
                f"φ for β = {criteria.target:g}": own.phi_for_beta,
                "95% interval of φ": [own.phi_low, own.phi_high] if has_interval else None,
                "φ by the whole sample": own.phi_whole_sample,
                "φ by the lower half": own.phi_lower_half,
                "EN 1990 characteristic factor": own.characteristic_factor,
                "EN 1990 design factor": own.design_factor,
                "Tests below that design value": own.below_design,
            }
        )
    frame = pl.DataFrame(rows)
    formats: dict[str, Format] = {column.name: decimals(2) for column in frame if not column.dtype.is_integer()}
    formats.pop("Members", None)
    formats["95% interval of φ"] = span(decimals(2))
    captions = [
        "A factor φ multiplies the prediction, and β is the reliability index. Each is the safer of two fits: to the "
        "whole sample, and to its lower half. Tests within validity count."
    ]
    if not rows:
        captions = []
    if remarks:
        captions.append(f"{remarks[0].upper()}{remarks[1:]}.")
    notes = [*method(criteria), LIMITS] if rows else []
    return Listing(Table(frame, "Resistance factors", captions, notes, formats, name="factors"))


def worst_tests(view: View, model: str) -> Listing | None:
    """None where the tests are withheld."""
    tests, errors = view.tests, view.errors(model).each()
    if errors is None:
        return None
    quantities = {
        f"Measured {view.quantity}": view.measured,
        f"Predicted {view.quantity}": view.predicted(model, view.parts[0]),
    }
    inputs = {tests.title(name): values for name, values in tests.inputs.items()}
    columns = {title: values.each() for title, values in (tests.names | quantities).items()}
    columns |= {"Error (%)": errors} | {title: values.each() for title, values in inputs.items()}
    frame = pl.DataFrame(columns, nan_to_null=True).drop_nulls("Error (%)")
    frame = frame.sort(pl.col("Error (%)").abs(), descending=True, maintain_order=True).head(WORST)
    formats = {column.name: figures(4) for column in frame if column.dtype.is_float()} | {"Error (%)": decimals(1)}
    caption = "The largest held-out errors of the first repeat. Above zero is unsafe. Check them against their source."
    return Listing(Table(frame, "The worst tests", [caption], formats=formats, name="worst"))


def facts_of(result: Result, tests: Shown) -> Mapping[str, str]:
    """A model's facts, with what its result adds to them."""
    model, facts = result.model, {}
    if result.status != "ok":
        facts["Not ranked"] = f"{result.status}: {result.reason}"
    if model.kind == "self-reported":
        facts["Self-reported"] = "Made elsewhere: nothing shows that the folds were respected."
    facts |= {"Family": model.family, "Settings": settings_text(result), "Estimated": ", ".join(result.estimated)}
    facts |= info_facts(model)
    if model.formula:
        del facts["Inputs"]  # the legend has them
    if model.validity:
        outside = {text: tests.count_text(result.outside_validity.get(text, 0)) for text in model.validity}
        facts["Validity"] = "\n".join(f"{text}: {count} tests lie outside" for text, count in outside.items())
    return facts

"""What is installed, as frames and as descriptions: `list` and `show`."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from frpbench.core.card import Card
from frpbench.core.errata import DROP, WHOLE_ROW, Erratum
from frpbench.core.metric import Metric
from frpbench.core.model import Model
from frpbench.core.problem import Column, Derived, Problem
from frpbench.core.specimen_numbers import count_numbers
from frpbench.data.faults import bounds_text
from frpbench.errors import counted, unknown
from frpbench.formulas.model_info import derived_text, describe_model
from frpbench.output.phrases import name_and_unit
from frpbench.output.terminal import printable, wrapped
from frpbench.registry.catalogue import Catalogue, Plugin
from frpbench.registry.discovery import catalogue_with
from frpbench.scoring.result import ModelInfo

Row = dict[str, Any]


def _model_row(model: Model) -> Row:
    return {
        "model": model.name,
        "problem": model.problem or "any",
        "family": model.family,
        "mark": getattr(model, "mark", ""),
        "aliases": ", ".join(model.aliases),
    }


def _dataset_row(card: Card) -> Row:
    rows = "download" if card.url else "shipped"
    return {"dataset": card.name, "problem": card.problem, "official": card.official, "rows": rows, "part": card.part}


def _plugin_row(plugin: Plugin) -> Row:
    state = f"broken: {plugin.fault}" if plugin.fault else "ok"
    return {"plugin": plugin.name, "origin": plugin.origin, "version": plugin.version, "state": state}


def available(kind: str, problem: str | None = None, plugins: Iterable[Any] | Catalogue = ()) -> pl.DataFrame:
    """The installed models, datasets, problems, metrics or plugins."""
    catalogue = catalogue_with(plugins)
    models = catalogue.models_of(catalogue.problem(problem).name) if problem else catalogue.models
    cards = [dataset.card for dataset in catalogue.datasets.values()]
    problems, metrics = catalogue.problems.values(), catalogue.metrics.values()
    listings: dict[str, list[Row]] = {
        "models": [_model_row(model) for model in models],
        "datasets": [_dataset_row(card) for card in cards if not problem or card.problem == problem],
        "problems": [{"problem": p.name, "target": p.target.label, "title": p.title} for p in problems],
        "metrics": [{"metric": m.name, "ideal": float(m.ideal), "meaning": m.meaning} for m in metrics],
        "plugins": [_plugin_row(plugin) for plugin in catalogue.plugins],
    }
    if kind not in listings:
        raise unknown("thing to list:", kind, listings)
    return pl.DataFrame(listings[kind] or {kind.removesuffix("s"): pl.Series(dtype=pl.String)})


def show(name: str, problem: str | None = None, plugins: Iterable[Any] | Catalogue = ()) -> str:
    """A model, dataset, problem or metric in words. A design guide is described once for each of its problems."""
    catalogue = catalogue_with(plugins)
    models = catalogue.models_of(catalogue.problem(problem).name) if problem else catalogue.models
    pages = [model_facts(model, catalogue) for model in models if name in (model.name, *model.aliases)]
    pages += [card_facts(d.card) for d in catalogue.datasets.values() if d.name == name]
    pages += [problem_facts(p) for p in catalogue.problems.values() if p.name == name]
    pages += [_metric_facts(m) for m in catalogue.metrics.values() if name in (m.name, *m.aliases)]
    if not pages:
        model_names = [n for model in models for n in (model.name, *model.aliases)]
        raise unknown("name", name, [*model_names, *catalogue.datasets, *catalogue.problems, *catalogue.metrics])
    return "\n\n".join(map(_page, pages))


def _page(facts: dict[str, str]) -> str:
    indent = " " * (max(map(len, facts)) + 2)
    lines = []
    for label, text in facts.items():
        first = f"{label}:".ljust(len(indent))
        hanging = f"{indent}  " if "\n" in text else indent
        for line in text.splitlines():
            lines.append(wrapped(line, first, hanging))
            first = indent
    return printable("\n".join(lines))


def _quantity(quantity: Column | Derived) -> str:
    return _defined(quantity.name, quantity.meaning, quantity.unit)


def _defined(name: str, meaning: str, unit: str) -> str:
    return f"{name} [{unit}]: {meaning}" if unit else f"{name}: {meaning}"


def column_facts(column: Column) -> str:
    text = f"{_quantity(column)}; {bounds_text(column)}"
    return text if column.required else f"{text}; optional"


def _derived(quantity: Derived) -> str:
    return "; ".join([_quantity(quantity), *derived_text(quantity).splitlines()])


def info_facts(info: ModelInfo) -> dict[str, str]:
    """What a saved result can say of its model, with no plugin at hand."""
    unstated = "no range is stated" if info.kind in ("equation", "calibrated") else ""
    parameters = {name: value for name, value in info.parameters.items() if name not in info.free}
    if info.kind == "calibrated" and not info.free:  # an early release did not say which are starting values
        parameters = dict(info.fixed)
    return {
        "Aliases": ", ".join(info.aliases),
        "Inputs": ", ".join(name_and_unit(name, unit) for name, unit in info.inputs.items()),
        "Parameters": ", ".join(f"{name}={value}" for name, value in parameters.items()),
        "Tuning": "by Optuna, inside each training fold" if info.tuned else "",
        "Scope": info.scope,
        "Validity": "\n".join(info.validity) or unstated,
        "Citation": info.citation + (f", doi:{info.doi}" if info.doi else ""),
        "Verified": f"{info.mark}: {info.verification}" if info.mark else info.verification,
        "Plugin": info.origin,
    }


def model_facts(model: Model, catalogue: Catalogue) -> dict[str, str]:
    problem = catalogue.problems.get(model.problem or "")
    plugin = catalogue.offered_by(model)
    info = describe_model(model, problem, f"{plugin.origin} {plugin.version}" if plugin else "")
    quantities = [problem.quantities[name] for name in list(info.symbols)[1:]] if problem else []
    return {
        "Model": f"{info.name} ({info.family})",
        "Title": info.title if info.title != info.name else "",
        "Problem": model.problem or "any",
        "About": info.description,
        "Formula": info.formula,
        "Predicts": _quantity(problem.target) if problem else "",
        "Steps": "\n".join(_defined(name, *described) for name, described in info.steps.items()),
        "Calibrated": ", ".join(getattr(model, "free", ())),
        "Trained on": ", ".join(getattr(model, "trained_on", ())),
        **info_facts(info),
        "Inputs": "\n".join(map(_quantity, quantities)),
    }


def card_facts(card: Card) -> dict[str, str]:
    return {
        "Dataset": f"{card.name}, version {card.version}",
        "About": card.title,
        "Problem": card.problem,
        "Variant of": card.variant_of,
        "Corrected as": card.earlier_version_of,
        "Size": f"{card.tests:,} tests in {card.groups} groups" if card.tests and card.groups else "",
        "Part": card.part,
        "Source": card.sources,
        "Credit": card.credit + (f" doi:{card.doi}" if card.doi else ""),
        "Licence": card.licence or "none stated",
        "Address": card.url,
        "SHA-256": card.sha256,
        "Grouping": card.grouping,
        "Left out": card.left_out,
        "Estimated": card.estimated,
        "Warning": card.warning,
        "Confirmed": confirmed_text(card),
        "Doubts": "\n".join(card.doubts),
        "Errata": "\n".join(f"No. {own.specimen}: {change_text(own)}. {own.reason}" for own in card.errata),
    }


def confirmed_text(card: Card) -> str:
    if not card.confirmed:
        return "No test, by a second source." if card.official else ""
    each = [f"{source} {count_numbers(numbers):,}" for source, numbers in card.confirmed.items()]
    return (
        f"{counted(count_numbers(','.join(card.confirmed.values())), 'test')}, by a second source: {', '.join(each)}."
    )


def change_text(erratum: Erratum) -> str:
    if erratum.column == WHOLE_ROW:
        return "left out" if erratum.value == DROP else "restored"
    return f"{erratum.column} is {erratum.value or 'missing'}"


def problem_facts(problem: Problem) -> dict[str, str]:
    return {
        "Problem": f"{problem.name}: {problem.title}",
        "Predicts": _quantity(problem.target),
        "Also as": "\n".join(f"{r.name} = {problem.target.name}/{r.divisor}: {r.meaning}" for r in problem.ratios),
        "Assumes": "\n".join(assumption.text for assumption in problem.assumptions),
        "Columns": "\n".join(map(column_facts, problem.columns)),
        "Rules": "\n".join(rule.text for rule in problem.rules),
        "Statics": "\n".join(rule.text for rule in problem.statics),
        "Not covered": "; ".join(problem.not_covered),
        "Design checks": "\n".join(rule.text for rule in problem.design_checks),
        "Estimates": "\n".join(f"{estimate.column}: {estimate.note}" for estimate in problem.estimates),
        "Derived": "\n".join(map(_derived, problem.derived)),
        "Learners see": ", ".join(problem.learner_inputs),
    }


def _metric_facts(metric: Metric) -> dict[str, str]:
    aliases = ", ".join(metric.aliases)
    return {"Metric": metric.name, "Aliases": aliases, "Meaning": metric.meaning, "Ideal": f"{metric.ideal:g}"}

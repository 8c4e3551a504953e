"""One member worked through each equation that predicted it, for a printed sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from frpbench.commands.predict.answer import Answer
from frpbench.core.model import Equation
from frpbench.formulas.model_info import describe_model
from frpbench.formulas.text import line_of, parse
from frpbench.formulas.tree import UnprintableError
from frpbench.formulas.typeset import Typeset, formula_of
from frpbench.formulas.worked_example import Value, worked_example
from frpbench.scoring.result import ModelInfo


@dataclass(frozen=True)
class Line:
    formula: Typeset
    value: Value | None  # None for a constant, and for a formula that is only words


@dataclass(frozen=True)
class Passage:
    """Steps that follow each other. Those that an earlier model has too are given there, and here only their values."""

    lines: Sequence[Line]
    same_as: str = ""  # the earlier model's title


@dataclass(frozen=True)
class Working:
    info: ModelInfo
    passages: Sequence[Passage]  # none for a learner


def worked_steps(answer: Answer, order: Sequence[str]) -> list[Working]:
    """Of the first specimen, by the models in this order. Own tests play no part in a formula."""
    problem = answer.filled.problem
    row = answer.filled.frame.select(column.name for column in problem.columns).row(0, named=True)
    as_example = replace(problem, examples=[row])
    first_given: dict[str, str] = {}
    workings = []
    for name in (name for name in order if name in answer.fitted):
        fitted = answer.fitted[name]
        model = answer.main_fits[name][0].model
        if not isinstance(model, Equation):
            workings.append(Working(describe_model(model, problem), []))
            continue
        equation = replace(model, params={**model.params, **fitted.params}, checks=())
        info = describe_model(equation, problem)
        example = worked_example(equation, as_example)
        lines = _lines(info, [*example.steps, example.result] if example else [])
        runs = groupby(lines, key=lambda line: first_given.get(line.formula.text, "") if line.value else "")
        workings.append(Working(info, [Passage(list(run), same_as) for same_as, run in runs]))
        for line in lines[:-1]:
            first_given.setdefault(line.formula.text, info.title)
    return workings


def _lines(info: ModelInfo, values: Sequence[Value]) -> list[Line]:
    """In the order of the values, which is that of working."""
    formula, by_name = formula_of(info), {value.name: value for value in values}
    try:
        names = {line_of(step): step.name for step in parse(info.formula)}
    except UnprintableError:
        names = {}
    lines = [Line(line, by_name.get(names.get(line.text, ""))) for line in formula]
    return sorted(lines, key=lambda line: values.index(line.value) if line.value else -1) if names else lines

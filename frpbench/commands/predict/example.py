"""A member to start from."""

import numpy as np
import polars as pl

from frpbench.commands.predict.applicability_domain import unlike
from frpbench.commands.predict.changed_inputs import measured
from frpbench.commands.predict.form import Values, consistent
from frpbench.core.card import Card
from frpbench.core.problem import Problem
from frpbench.data.specimens import Specimens, build


def example_member(problem: Problem, tests: Specimens | None) -> Values:
    """What a designer would know of the problem's own example or, if that is unlike the tests, of a middling test."""
    names = [column.name for column in problem.columns if column.known_in_design]
    examples = [consistent(problem, {name: own[name] for name in names if name in own}) for own in problem.examples]
    if tests is None:
        return examples[0] if examples else {}
    for inputs in examples:
        member = build(Card("example"), problem, pl.DataFrame([inputs]), with_target=False)
        if not unlike(member, tests)[0]:
            return inputs
    is_unlike = [bool(remarks) for remarks in unlike(tests, tests)]
    row = int(np.lexsort([np.abs(tests.target - np.median(tests.target)), is_unlike])[0])
    values = {name: measured(tests, name)[row] for name in tests.learner_inputs if name in names}
    return consistent(problem, {name: value for name, value in values.items() if value is not None})

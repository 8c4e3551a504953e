"""Where an equation makes a stronger member weaker."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import polars as pl

from frpbench.commands.predict.changed_inputs import altered, measured
from frpbench.core.arrays import Array
from frpbench.core.model import Equation
from frpbench.core.problem import Column
from frpbench.data.specimens import Specimens
from frpbench.errors import ModelError
from frpbench.training.fit import Fitted

STEP = 1.25  # by which a number is multiplied and divided
NOTICED = 0.99  # a smaller drop is not worth a remark


def reversals(fitted: Fitted, new: Specimens, predicted: Array) -> Iterator[tuple[str, Array]]:
    """Each member is compared with its neighbours in every input of which more can only strengthen it."""
    if not isinstance(fitted.model, Equation):
        return
    for column in new.problem.columns:
        if column.name not in new.problem.stronger_with or column.name not in new.given:
            continue
        for text, values, is_stronger in _neighbours(new, column):
            with suppress(ModelError):  # the formula need not take a member that nobody asked about
                other = fitted.predict(altered(new, {column.name: values}).columns)
                drops = np.where(is_stronger, other < NOTICED * predicted, predicted < NOTICED * other)
                is_other = (values != new.frame[column.name]).fill_null(False).to_numpy()
                for stronger in (True, False):
                    rows = drops & is_other & (is_stronger == stronger)
                    gives = "less" if stronger else "more"
                    member = "stronger" if stronger else "weaker"
                    yield f"the equation gives {gives} with {text}, although that member is {member}", rows


def _neighbours(new: Specimens, column: Column) -> Iterator[tuple[str, pl.Series, Array]]:
    """Each in words, with its values, and the rows in which it is the stronger member."""
    name, values = column.name, measured(new, column.name)
    if column.categories:
        order = list(column.categories)  # from the weakest
        for place, label in enumerate(order):
            others = values.set(values.is_not_null(), label)
            yield f"{name} = {label}", others, np.isin(new.columns[name], order[:place])
        return
    for word, factor in (("larger", STEP), ("smaller", 1 / STEP)):
        is_possible = pl.Series(column.admits(new.columns[name] * factor))
        yield f"a {word} {name}", (values * factor).zip_with(is_possible, values), np.full(len(new), factor > 1)

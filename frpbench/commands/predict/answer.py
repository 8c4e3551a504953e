"""All that `predict` found, from which a terminal's text, a workbook and a comparison are written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from frpbench.commands.predict.fitted_model import FittedModel
from frpbench.commands.predict.known_tests import likely_copies
from frpbench.commands.predict.schedule import Schedule
from frpbench.core.arrays import Array
from frpbench.core.model import Model
from frpbench.data.specimens import Specimens
from frpbench.training.fit import Fitted


@dataclass(frozen=True, eq=False)
class Answer:
    table: pl.DataFrame  # a row for each specimen and model
    schedule: Schedule
    filled: Specimens  # the specimens as the models saw them, with the assumed values
    models: Sequence[Model]  # in the order of the table
    tests: Specimens | None  # the dataset
    # Each with the specimens that it predicted. A model has several fits if the specimens lack different inputs.
    fits: Sequence[tuple[FittedModel, Array]]

    @property
    def fitted(self) -> dict[str, Fitted]:
        return {name: fit.fitted for name, (fit, _) in self.main_fits.items()}

    @property
    def main_fits(self) -> dict[str, tuple[FittedModel, Array]]:
        """For each model that predicted any specimen, the fit that predicted most."""
        found: dict[str, tuple[FittedModel, Array]] = {}
        for fit, rows in self.fits:
            if fit.model.name not in found or rows.sum() > found[fit.model.name][1].sum():
                found[fit.model.name] = fit, rows
        return found


def with_utilisation(table: pl.DataFrame, schedule: Schedule) -> pl.DataFrame:
    if not schedule.demand:
        return table
    table = _joined(table, schedule, pl.Series("demand", schedule.demand.values, nan_to_null=True))
    return table.with_columns(utilisation=pl.col("demand") / pl.col("characteristic"))


def with_ratios(table: pl.DataFrame, schedule: Schedule, seen: Sequence[Specimens]) -> pl.DataFrame:
    """`seen` are the tests from which the models have learnt."""
    if not schedule.measured:
        return table
    measured = schedule.measured.values
    table = _joined(table, schedule, pl.Series("measured", measured, nan_to_null=True))
    table = table.with_columns(ratio=pl.col("measured") / pl.col("prediction"))
    return _joined(table, schedule, already_known(schedule.specimens, measured, seen))


def already_known(new: Specimens, measured: Array, seen: Sequence[Specimens]) -> pl.Series:
    """A likely copy counts too: to take it as unseen would make a learner's error optimistic."""
    with_target = replace(new, frame=new.frame.with_columns(pl.Series(new.problem.target.name, measured)))
    tested = np.flatnonzero(~np.isnan(measured))
    copies: list[str | None] = [None] * len(new)
    for tests in seen:
        study_of = dict(zip(tests.ids.tolist(), tests.groups.tolist(), strict=True))
        for row, other in likely_copies(with_target.take(~np.isnan(measured)), tests).items():
            study = f" ({study_of[other]})" if tests.has_studies else ""
            copies[tested[row]] = f"specimen {other} of {tests.name}{study}"
    return pl.Series("already_known", copies, pl.String)


def _joined(table: pl.DataFrame, schedule: Schedule, column: pl.Series) -> pl.DataFrame:
    by_specimen = pl.DataFrame([pl.Series("specimen", schedule.specimens.ids), column])
    return table.join(by_specimen, on="specimen", how="left", maintain_order="left")

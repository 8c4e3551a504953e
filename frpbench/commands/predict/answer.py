"""All that `predict` found, from which a terminal's text, a workbook and a comparison are written."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from frpbench.commands.predict.fitted_model import FittedModel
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

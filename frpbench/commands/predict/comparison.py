"""New tests against every model: measured/predicted, its statistics, and all that qualifies them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from frpbench.commands.predict.answer import Answer
from frpbench.commands.predict.applicability_domain import too_strong
from frpbench.commands.predict.fitted_model import FittedModel
from frpbench.commands.predict.laboratory import Laboratory, laboratories, verdict
from frpbench.commands.predict.text import (
    MOST_REMARKS,
    REMARKS,
    THREE_FIGURES,
    Paragraphs,
    leading,
    remarks_of,
    specimens_text,
)
from frpbench.core.arrays import Array, any_of, is_missing
from frpbench.core.model import Equation, Model, is_recalled
from frpbench.errors import Note, counted, warning
from frpbench.output.phrases import listed
from frpbench.output.tables import Format, Table, decimals, number
from frpbench.reading.grid import letter
from frpbench.scoring.error_model import log_errors
from frpbench.scoring.error_statistics import RATIO, ErrorStatistics
from frpbench.scoring.input_space import inputs_of
from frpbench.training.fit import needs_fitting

MOST_KNOWN_NAMED = 12
OUTSIDE = "*"
RECALLED = "the formula was written from memory, and was not checked against its source"
# An unsafe ratio is never rounded up to 1.00.
RATIO_FORMAT = Format(lambda ratio: number(min(ratio, 0.99) if ratio < 1 else ratio, 2), "0.00")
LEGEND = (
    "Unsafe: tests that are weaker than predicted. Outside: tests outside the equation's range of validity, which are "
    "counted in the other columns too."
)


def findings_of(answer: Answer) -> list[Note]:
    return _by_names_in_code(answer).findings if answer.schedule.measured else []


def for_terminal(answer: Answer, details: bool) -> Paragraphs:
    """Letters stand for the models, so that a test fits on a line."""
    comparison = _by_names_in_code(answer)
    if not (answer.schedule.measured and comparison.fits):
        return []
    letters = {model: letter(index) for index, model in enumerate(comparison.fits)}
    key = "; ".join(f"{own} = {comparison.marked(model)}" for model, own in letters.items())
    ratios = comparison.ratios(letters)
    ratios = replace(ratios, notes=[f"{key}.", *ratios.notes, *comparison.remarks(None if details else MOST_REMARKS)])
    return [[ratios], *([table] for table in comparison.summaries()), [note.text for note in comparison.findings]]


def _by_names_in_code(answer: Answer) -> "Comparison":
    return Comparison(answer, {model.name: model.name for model in answer.models})


@dataclass(frozen=True, eq=False)
class Comparison:
    """Of an answer whose schedule has measured values. `names` says what to call each model."""

    answer: Answer
    names: Mapping[str, str]

    @cached_property
    def fits(self) -> dict[str, tuple[FittedModel, Array]]:
        """Of the models that predicted any measured specimen."""
        return {name: fit for name, fit in self.answer.main_fits.items() if self._rows[name]["ratio"].count()}

    @cached_property
    def measured(self) -> Array:
        assert self.answer.schedule.measured
        return self.answer.schedule.measured.values

    def marked(self, model: str) -> str:
        """A recalled formula never goes by the bare name of its source."""
        return f"{self.names[model]} (recalled)" if self.is_recalled(model) else self.names[model]

    def is_recalled(self, model: str) -> bool:
        return is_recalled(self.fits[model][0].model)

    def predicted(self, model: str) -> Array:
        """For each specimen. NaN where it has no measured value, or one from which the model may have learnt."""
        is_hidden = np.isnan(self.measured) | (self.is_known & self._learns(model))
        return np.where(is_hidden, np.nan, self._rows[model]["prediction"].to_numpy())

    def is_outside(self, model: str) -> Array:
        return (self._rows[model]["outside_range"].list.len() > 0).to_numpy()

    @cached_property
    def is_known(self) -> Array:
        return self._specimens["already_known"].is_not_null().to_numpy()

    def ratios(self, headers: Mapping[str, str]) -> Table:
        """A row for each test, and a column, under its header, for each model."""
        values = {model: self.measured / self.predicted(model) for model in self.fits}
        return self._by_specimen(
            f"{RATIO.capitalize()}. Below 1, a prediction is unsafe", values, RATIO_FORMAT, headers
        )

    def predictions(self, headers: Mapping[str, str]) -> Table:
        values = {model: self.predicted(model) for model in self.fits}
        return self._by_specimen(f"Predicted {self.answer.filled.problem.target.label}", values, THREE_FIGURES, headers)

    def summaries(self) -> list[Table]:
        """Of the new tests. Where some are known, also of all tests, by the equations that learn nothing."""
        tables = []
        is_new = ~np.isnan(self.measured) & ~self.is_known
        if is_new.any():
            title = f"{RATIO.capitalize()} of the {counted(int(is_new.sum()), 'new test')}"
            tables.append(self._summary(title, "summary", list(self.fits), is_new))
        fixed = [model for model in self.fits if not self._learns(model)]
        if self.is_known.any() and fixed:
            title = f"{RATIO.capitalize()} with the known tests too, by the equations that fit nothing"
            tables.append(self._summary(title, "summary-with-known", fixed, ~np.isnan(self.measured)))
        return tables

    @cached_property
    def findings(self) -> list[Note]:
        """Of the tests: which are known, whether the laboratory is unusual, and what to check."""
        return [*self._known(), *self._laboratory(), *self._to_check()]

    def remarks(self, most: int | None, worded: Callable[[str], str] = str) -> list[str]:
        """Of the models: their ranges and assumptions, and what they did not predict. `worded` sets a range."""
        rows = self.answer.table.filter(pl.col("measured").is_not_null()).drop("update", strict=False)
        ranges = {text: worded(text) for text in rows["outside_range"].explode().drop_nulls().unique()}
        nothing = pl.lit([], pl.List(pl.String))
        rows = rows.with_columns(
            *(nothing.alias(name) for name in REMARKS if name not in ("outside_range", "assumed")),
            outside_range=pl.col("outside_range").list.eval(pl.element().replace(ranges)),
            model=pl.col("model").replace(dict(self.names)),
            reason=pl.when(pl.col("prediction").is_null()).then("not predicted: " + pl.col("reason")),
        )
        remarks = remarks_of(rows, details=False, most=most)
        for name, (fit, _) in self.fits.items():
            if isinstance(fit.model, Equation) and fit.model.other_member:
                remarks.append(f"{self.names[name]} describes {fit.model.other_member}.")
        return remarks

    @cached_property
    def _rows(self) -> dict[str, pl.DataFrame]:
        """Each model's, in the order of the specimens."""
        return {name: rows for (name,), rows in self.answer.table.group_by("model", maintain_order=True)}

    @property
    def _specimens(self) -> pl.DataFrame:
        return next(iter(self._rows.values()))

    @property
    def is_updated(self) -> bool:
        return "without_own" in self.answer.table

    def _learns(self, model: str) -> bool:
        own: Model = self.fits[model][0].model
        return self.is_updated or needs_fitting(own) or bool(getattr(own, "trained_on", ()))

    def _by_specimen(self, title: str, values: Mapping[str, Array], form: Format, headers: Mapping[str, str]) -> Table:
        target = self.answer.filled.problem.target
        columns = [self._specimens["specimen"].cast(pl.String).alias("No.")]
        if self._specimens["label"].count():
            columns.append(self._specimens["label"].alias("Specimen"))
        if self.is_known.any():
            columns.append(pl.Series("Known", np.where(self.is_known, "yes", "")))
        columns.append(pl.Series("Measured", self.measured))
        has_signs = False
        for model, own in values.items():
            signs = np.where(self.is_outside(model) & ~np.isnan(own), OUTSIDE, "")
            texts = [None if np.isnan(value) else sign + form(value) for sign, value in zip(signs, own, strict=True)]
            columns.append(pl.Series(headers[model], texts, pl.String))
            has_signs |= OUTSIDE in signs
        notes = [f"{OUTSIDE} Outside the equation's range of validity."] if has_signs else []
        if self.is_updated:
            notes.append("Each prediction is updated by the own tests that were given.")
        formats = {"Measured": THREE_FIGURES} | {headers[model]: Format() for model in values}
        frame = pl.DataFrame(columns).filter(~np.isnan(self.measured))
        return Table(frame, title, notes=notes, formats=formats, units={"Measured": target.unit})

    def _summary(self, title: str, name: str, models: Sequence[str], among: Array) -> Table:
        rows = []
        for model in models:
            fit, _ = self.fits[model]
            ratios = self.measured / self.predicted(model)
            counts = among & ~np.isnan(ratios)
            own = ErrorStatistics(ratios[None], np.zeros(len(ratios)), counts)
            known = fit.bounds.statistics if fit.bounds else None
            rows.append(
                {
                    "Model": self.marked(model),
                    "n": own.tests,
                    "Mean": own.bias if own.tests else None,
                    "CoV": own.cov if own.tests > 1 else None,
                    "Least": float(own.ratios.min()) if own.tests else None,
                    "Unsafe": int((own.ratios < 1).sum()),
                    "Outside": int((counts & self.is_outside(model)).sum()),
                    "Known": f"{number(known.bias, 2)} ({number(known.cov, 2)})" if known else None,
                }
            )
        formats = {"Least": RATIO_FORMAT} | dict.fromkeys(["Mean", "CoV"], decimals(2))
        frame = pl.DataFrame(rows, schema_overrides=dict.fromkeys(formats, pl.Float64))
        formats["Known"] = Format()
        notes = [LEGEND]
        if self.answer.tests and frame["Known"].count():
            notes.append(f"Known: the mean (CoV) on held-out studies of {self.answer.tests.name}, within validity.")
        else:
            frame = frame.drop("Known")
        if any(map(self.is_recalled, models)):
            notes.append(f"Recalled: {RECALLED}.")
        return Table(frame, title, notes=notes, formats=formats, name=name)

    def _known(self) -> Iterator[Note]:
        known = self._specimens.filter(self.is_known)
        if not known.height:
            return
        named = [f"# {own} is {other}" for own, other in known.select("specimen", "already_known").rows()]
        if rest := named[MOST_KNOWN_NAMED:]:
            named[MOST_KNOWN_NAMED:] = [f"{len(rest):,} more"]
        tests = counted(int((~np.isnan(self.measured)).sum()), "test")
        text = f"Already known, and not counted as new: {known.height:,} of the {tests}. It seems that {listed(named)}."
        if any(map(self._learns, self.fits)) and (~self.is_known & ~np.isnan(self.measured)).any():
            text += " If the others are of the same laboratory, a fitted model's figures are optimistic."
        yield warning(text)

    @cached_property
    def _judge(self) -> str | None:
        """The model that answers for most specimens, among those that have an error model."""
        leaders = leading(self.answer.table)["model"].to_list()
        able = [name for name, (fit, _) in self.fits.items() if fit.bounds]
        return max(able, key=leaders.count, default=None)

    @cached_property
    def laboratories(self) -> list[Laboratory]:
        if self._judge is None:
            return []
        new, (fit, rows) = self.answer.filled, self.fits[self._judge]
        assert fit.bounds
        predicted = self._rows[self._judge]["without_own" if self.is_updated else "prediction"].to_numpy()
        counts = rows & ~self.is_known & ~any_of(new.breaches.values(), len(new))
        errors = np.where(counts, log_errors(self.measured, predicted), np.nan)
        studies = self.answer.schedule.studies
        inputs = [name for name in inputs_of(fit.bounds.tests) if not is_missing(new.columns[name][counts]).any()]
        model = fit.bounds.error_model(inputs)
        return list(laboratories(model, new, errors, np.full(len(new), "") if studies is None else studies))

    def _laboratory(self) -> Iterator[Note]:
        if self._judge and self.laboratories:
            yield verdict(self.laboratories, self.names[self._judge])
        elif not self._judge:
            yield Note("Whether this laboratory is unusual cannot be said: none of these models has an interval.")
        is_unlike = pl.col("outside_tests").list.len() > 0
        unlike = leading(self.answer.table).filter(is_unlike, pl.col("measured").is_not_null())
        if unlike.height:
            which = specimens_text(unlike["specimen"].to_list())
            yield Note(f"Unlike the known tests, so that less can be expected of any model: {which}.")

    def _to_check(self) -> Iterator[Note]:
        new = self.answer.filled
        slips = [(slip.text, slip.rows) for own in self.laboratories for slip in own.slips]
        too_high = [(text, rows & ~np.isnan(self.measured)) for text, rows in too_strong(new, self.measured)]
        for text, rows in [*slips[:MOST_KNOWN_NAMED], *too_high]:
            if rows.any():
                yield warning(f"{specimens_text(new.ids[rows].tolist())}: {text}.")

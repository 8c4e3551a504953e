"""The shared keywords, as editors and type checkers need them.

Generated from core/settings.py and core/reading.py by `python docs/write_keywords.py`. Do not edit.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from frpbench.core.reading import Reading
from frpbench.core.settings import Protocol


class PluginKeywords(TypedDict, total=False):
    plugins: Any
    """Plugin files or objects to load, besides the installed ones."""
    note: Callable[[str], None] | None
    """Is called with each note and warning."""


class ReadingKeywords(TypedDict, total=False):
    problem: str | None
    """The problem that the file's tests belong to."""
    target: str | None
    """The column to predict, in a table of no known problem."""
    study: Sequence[str]
    """The column, or columns, that name each test's study."""
    inputs: Sequence[str]
    """The columns that learners see."""
    exclude: Sequence[str]
    """Columns to leave out."""
    sheet: str | None
    """The workbook's sheet."""
    range: str | None
    """The cells that hold the header and the data."""
    map: Mapping[str, str]
    """What a column of the file is."""
    unit: Mapping[str, str]
    """The unit in which the file gives a column."""
    categorical: Sequence[str]
    """Columns whose numbers are labels."""
    missing: Mapping[str, str]
    """The value of a column's missing cells."""
    decimal: str | None
    """The decimal mark, . or , where the file does not show it."""
    encoding: str | None
    """A text file's encoding, such as cp1253, if it is misjudged."""
    where: str | None
    """Keep the rows that meet a condition, such as \"fco < 60\"."""
    skip_bad_rows: bool
    """Leave out the tests that have bad cells, and name them."""
    label: Mapping[str, str]
    """What a cell's text means, such as a mode of failure."""
    reading: Reading
    """All the options for reading, as one object."""


class CvKeywords(TypedDict, total=False):
    folds: int | None
    """Outer folds; 5 by default."""
    repeats: int | None
    """Repeats of the outer folds; 3 by default."""
    seed: int | None
    """Seeds the folds, the fits and the bootstrap; 0 by default."""
    test_size: float | None
    """Under holdout: for testing; 0.3 by default."""
    validation_size: float | None
    """Under holdout: for validation."""
    split: str | None
    """Under holdout: a column that says train, validation or test."""


class SplitKeywords(CvKeywords, total=False):
    protocol: str | Protocol | None
    """grouped (the default), random, holdout or own-tests."""


class LoadKeywords(PluginKeywords, ReadingKeywords, total=False):
    pass


class ExportKeywords(LoadKeywords, SplitKeywords, total=False):
    pass


class ExecutionKeywords(PluginKeywords, total=False):
    jobs: int | None
    """Worker processes; one a core by default."""
    timeout: float
    """The longest that one fit may take."""
    cache: bool
    """Use the cache of earlier fits."""
    scheduler: str | None
    """Run the jobs on a Dask cluster."""
    progress: Callable[[int, int], None] | None
    """Is called with the jobs done, and in all."""


class FitKeywords(ExecutionKeywords, SplitKeywords, total=False):
    trials: int
    """Optuna trials in each training fold."""
    inner_folds: int
    """Folds on which trials are scored."""
    params: Mapping[str, Mapping[str, Any]]
    """Fixed parameters by model, such as {\"ann\": {\"neurons\": 12}}."""


class ExperimentKeywords(FitKeywords, ReadingKeywords, total=False):
    pass


class ScoreKeywords(ExperimentKeywords, total=False):
    rank_by: Sequence[str]
    """The metrics that earn points."""
    score_on: str | None
    """Score a ratio, not the target."""
    out: str | Path | None
    """Save each prediction in this folder."""
    replace: bool
    """Replace saved results that were made on other tests, folds or inputs."""


class RunKeywords(ScoreKeywords, total=False):
    own: int | None
    """Under own-tests: tests that a study reveals; 3 by default."""


class CheckKeywords(ReadingKeywords, total=False):
    jobs: int | None
    """Worker processes; one a core by default."""
    progress: Callable[[int, int], None] | None
    """Is called with the jobs done, and in all."""
    note: Callable[[str], None] | None
    """Is called with each note and warning."""

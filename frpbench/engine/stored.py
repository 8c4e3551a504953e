"""Held-out predictions that the leaderboard has stored, in place of the jobs that would give them again."""

from contextlib import suppress
from pathlib import Path

from frpbench.core.arrays import Array
from frpbench.core.model import Learner
from frpbench.engine.cross_validation import CrossValidation
from frpbench.engine.jobs import FoldId
from frpbench.engine.lockfile import Record, code_digest, read_lockfile
from frpbench.errors import InputError
from frpbench.output.files import OutputFolder
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.result import Result
from frpbench.scoring.store import read_result, result_path
from frpbench.training.job import Outcome

PACKAGE = Path(__file__).resolve().parents[1]
IN_WHEEL = PACKAGE / "leaderboard-results"  # pyproject.toml puts the few files there
SHIPPED = IN_WHEEL if IN_WHEEL.is_dir() else PACKAGE.parent / "leaderboard"
MADE_FROM = ("data", "folds", "trials", "inner_folds")


def stored_outcomes(entry: CrossValidation, catalogue: Catalogue) -> dict[FoldId, Outcome]:
    """Those of all the entry's jobs, or none.

    Only the advised learner has any: it is the one whose cross-validation an answer waits for.
    """
    model = entry.model
    if not (isinstance(model, Learner) and model.advised and model.needs_problem):
        return {}
    with suppress(InputError, OSError):  # a damaged leaderboard costs time, not the answer
        stored = _confirmed_result(entry, catalogue)
        if stored and _is_of_same_jobs(stored, entry):
            return outcomes_of(stored)
    return {}


def _confirmed_result(entry: CrossValidation, catalogue: Catalogue) -> Result | None:
    """If it is unedited, and was confirmed with the code of this model and this problem.

    Only the very objects that a package offers have a digest, so changed parameters or base equations have none.
    """
    leaderboard = OutputFolder(SHIPPED)
    path = result_path(entry.specimens.name, entry.protocol.name, entry.model.name)
    if not leaderboard.is_ours(path):
        return None
    confirmed = read_lockfile(leaderboard).get(entry.model.name, Record()).code
    if not confirmed or confirmed != code_digest(entry.subject, catalogue):
        return None
    return read_result(leaderboard.path / path)


def _is_of_same_jobs(stored: Result, entry: CrossValidation) -> bool:
    if stored.status != "ok" or entry.why_not_run or stored.folds.protocol != entry.protocol:
        return False
    return not changed_since(stored, entry) and stored.provenance.get("inputs") == entry.provenance["inputs"]


def changed_since(stored: Result, entry: CrossValidation) -> list[str]:
    """Of the tests, the folds and the tuning, those that are not what they were."""
    then, now = {**stored.provenance, "folds": stored.folds.digest}, entry.provenance
    return [key for key in MADE_FROM if then.get(key) != now.get(key)]


def outcomes_of(stored: Result) -> dict[FoldId, Outcome]:
    """What the jobs of a fitted model gave."""
    outcomes = {}
    for fit in stored.fits:
        place = fit["repeat"], fit["fold"]
        predictions = predictions_at(stored, place).tolist()
        outcomes[place] = Outcome(predictions, fit["params"], fit["details"], fit["seconds"])
    return outcomes


def predictions_at(result: Result, place: FoldId) -> Array:
    repeat, fold = place
    if result.model.kind == "equation":
        return result.predictions
    return result.predictions[repeat - 1, result.folds.split(repeat, fold)[1]]

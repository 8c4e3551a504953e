"""The methods paragraph. Every word comes from the results."""

from collections.abc import Sequence
from importlib.metadata import version

import numpy as np

from frpbench.commands.report.paper.comparison import published_models
from frpbench.core.model import is_recalled
from frpbench.data.protocol import joined_note
from frpbench.data.specimens import Specimens
from frpbench.errors import counted
from frpbench.formulas.typeset import symbol_of, unit_text
from frpbench.output.phrases import listed
from frpbench.reading.table import rows_text
from frpbench.scoring.ranking import DRAWS
from frpbench.scoring.result import Result
from frpbench.scoring.result_set import ResultSet
from frpbench.views.document.elements import Inline, Text
from frpbench.views.document.references import Bibliography
from frpbench.views.figures.view import View
from frpbench.views.text.marks import settings_text
from frpbench.views.text.titles import grouping_text, is_whole

KINDS = {
    "equation": "fixed equation",
    "calibrated": "calibrated equation",
    "learner": "learned model",
    "self-reported": "self-reported model",
}
ADDITIONS = {
    "over_power_law": "the learner was fitted to the ratio of the target to a power law from ridge regression",
    "trials_averaged": "the best trials were fitted again on the training set, and their predictions averaged",
}


def _sentence(text: str) -> str:
    return f"{text.strip().rstrip('.')}. "


def methods(view: View, whole: ResultSet, sources: Bibliography) -> Text:
    """`whole` has the errata and the accounts of each fit, which a published view lacks."""
    tests = whole.specimens
    sentences = [
        *_corrections(tests),
        _protocol(tests, view),
        *_joined(whole, view),
        *_fitting(view),
        *_learnt(tests, view),
        *_additions(view, whole.results),
        *_recalled(view),
        *_scoring(tests, view),
        _versions(view),
    ]
    return [*_data(tests, view, sources), " ".join(sentences)]


def _data(tests: Specimens, view: View, sources: Bibliography) -> Text:
    card, target, groups = view.tests.card, tests.problem.target, len(np.unique(tests.groups))
    source = sources.of_dataset(card, is_whole(card, len(tests)))
    text: list[Inline] = [f"The dataset {card.name}", *source, f" supplied {len(tests):,} tests"]
    if card.read.where:
        text.append(f", selected where {card.read.where}")
    text += [". The quantity to predict was ", symbol_of(target)]
    meaning = "" if target.meaning in (target.name, target.label) else target.meaning
    if about := ", ".join(filter(None, [meaning, unit_text(target.unit)])):
        text.append(f" ({about})")
    text.append(". ")
    if tests.has_studies:
        text.append(f"The tests were grouped by study, into {counted(groups, 'group')}. ")
    else:
        text.append(f"No studies were named, so tests with equal inputs were grouped, into {groups:,} groups. ")
    if grouping := grouping_text(card, len(tests)):
        text.append(_sentence(f"Grouping: {grouping}"))
    for name, cells in tests.estimated.items():
        count = view.tests.count_text(int(cells.sum()))
        text += ["The value of ", symbol_of(tests.problem.quantities[name]), f" was estimated for {count} tests. "]
    return text


def _corrections(tests: Specimens) -> list[str]:
    sentences = []
    if tests.card.errata:
        sentences.append(
            f"This is version {tests.card.version} of the dataset: its source was corrected by the errata that "
            "frpbench lists for it."
        )
    if skipped := tests.report.skipped:
        rows = sorted({cell.row for cell in skipped})
        columns = listed(dict.fromkeys(cell.column for cell in skipped))
        verb = "was" if len(rows) == 1 else "were"
        sentences.append(
            f"Another {counted(len(rows), 'test')} {verb} left out for a missing, unreadable or impossible value of "
            f"{columns} ({rows_text(rows, most=None)} of the file)."
        )
    return sentences


def _protocol(tests: Specimens, view: View) -> str:
    protocol, folds = view.folds.protocol, view.folds
    if not folds.allow_fits:
        return (
            "The tests were too few to split, so only equations with nothing to fit were scored, each on all the "
            "tests. No confidence interval is given, and the order holds for these tests alone."
        )
    if protocol.name == "holdout":
        sizes = listed(f"{folds.parts()[split].sum():,} for {split}" for split in view.splits)
        how = f"as the column {protocol.split} names them" if protocol.split else f"at random (seed {protocol.seed})"
        split = f"The tests were split once, {how}: {sizes}."
        if "validation" in view.splits:
            split += " The validation tests were held out too, and frpbench chose nothing on them."
    else:
        repeats = f", repeated {view.repeats} times" if view.repeats > 1 else ""
        split = f"Models were scored by {folds.assignment.max()}-fold cross-validation{repeats} (seed {protocol.seed})."
    if protocol.name == "own-tests":
        return (
            f"{split} Whole studies were held out. {folds.own_tests_meaning()} Every model's predictions were updated "
            "from the revealed tests, by a Gaussian process on its logarithmic error."
        )
    if not tests.has_studies:
        return f"{split} Tests of one study may lie on both sides of a split, so fitted models' scores are optimistic."
    if view.split_studies:
        studies = counted(view.split_studies, "study", "studies")
        return (
            f"{split} Tests of {studies} lay on both sides of a split, so fitted models' scores are optimistic for a "
            "new study."
        )
    return f"{split} No group had tests on both sides of a split."


def _joined(whole: ResultSet, view: View) -> list[str]:
    note = joined_note(whole.specimens, whole.folds.protocol)
    if note and view.tests.withheld:  # the note names single tests
        return ["Some tests were entered twice. Where frpbench made the split, it kept both entries on one side."]
    return [note] if note else []


def _fitting(view: View) -> list[str]:
    results = [view.results[model] for model in view.scored]
    kinds = [result.model.kind for result in results]
    if not kinds:
        return ["No model gave a prediction."]
    counts = [counted(kinds.count(kind), noun) for kind, noun in KINDS.items() if kind in kinds]
    sentences = [f"The comparison held {listed(counts)}."]
    if {"learner", "calibrated"} & set(kinds):
        sentences.append("For these scores, frpbench fitted, scaled and calibrated on the training tests alone.")
    efforts: dict[tuple[int, int], list[str]] = {}
    for result in results:
        if result.model.tuned and "trials" in result.provenance:
            tuning_options = (result.provenance["trials"], result.provenance["inner_folds"])
            efforts.setdefault(tuning_options, []).append(view.names[result.model.name])
    for (trials, folds), names in efforts.items():
        sentences.append(
            f"The hyperparameters of {listed(names)} were tuned with Optuna within each training set, in up to "
            f"{counted(trials, 'trial')} judged on up to {folds} inner folds."
        )
    if "learner" in kinds and not any(result.model.tuned for result in results):
        sentences.append("It ran no Optuna search of hyperparameters.")
    sentences += [f"{view.names[r.model.name]} was {settings_text(r)}." for r in results if r.settings]
    reported = [view.names[r.model.name] for r in results if r.model.kind == "self-reported"]
    if reported:
        sentences.append(f"The predictions of {listed(reported)} were made elsewhere, and may not respect the split.")
    if published_models(view):
        sentences.append("The authors of a published equation may have calibrated it on some of these tests.")
    return sentences


def _learnt(tests: Specimens, view: View) -> list[str]:
    if tests.learnt is None or not any(row["kind"] == "learner" for row in view.scored.values()):
        return []
    ratio = f"{tests.learnt.name} = {tests.problem.target.name}/{tests.learnt.divisor}"
    return [f"Learners that do not start from the equations were fitted to the ratio {ratio}."]


def _recalled(view: View) -> list[str]:
    names = [view.names[model] for model in view.scored if is_recalled(view.results[model].model)]
    if not names:
        return []
    if len(names) == 1:
        return [f"The formula of {names[0]} was written from recall, and not checked against the original."]
    return [f"The formulas of {listed(names)} were written from recall, and not checked against the originals."]


def _additions(view: View, results: Sequence[Result]) -> list[str]:
    """What tuning added to a learner's own method."""
    sentences = []
    for detail, words in ADDITIONS.items():
        having = [result for result in results if any(detail in fit.get("details", {}) for fit in result.fits)]
        if having:
            sentences.append(f"For {listed(view.names[result.model.name] for result in having)}, {words}.")
    return sentences


def _scoring(tests: Specimens, view: View) -> list[str]:
    sentences = []
    if view.protocol != "holdout" and view.folds.allow_fits:
        averaged = " of each repeat, and averaged over the repeats" if view.repeats > 1 else ""
        sentences.append(f"Each metric was computed on the pooled held-out predictions{averaged}.")
    for ratio in tests.problem.ratios:
        if ratio.name == view.on:
            sentences.append(f"Metrics are of the ratio {ratio.name} ({ratio.meaning}).")
    if any(row["mape_low"] is not None for row in view.scored.values()):
        sentences.append(
            f"The 95% intervals of the mean absolute percentage error (MAPE) come from {DRAWS:,} bootstrap resamples "
            "of whole groups, and two models are tied if the interval of their paired difference includes zero."
        )
    return sentences


def _versions(view: View) -> str:
    used = {pair for result in view.results.values() for pair in result.provenance.get("versions", {}).items()}
    made = f"Predictions were made with {listed(f'{name} {number}' for name, number in sorted(used))}. " if used else ""
    return f"{made}Scores were computed with frpbench {version('frpbench')}."

"""The checks of a dataset's card and rows, and of a problem's examples."""

from dataclasses import replace

from frpbench.commands.check.report import CheckVerdict, judged, not_made
from frpbench.commands.check.sample_rows import RowsAtHand, varied_examples
from frpbench.commands.validate.copies import repeated_additions
from frpbench.core.card import Card
from frpbench.core.errata import ADDED_FILE, ERRATA_FILE, read_added
from frpbench.core.problem import Problem
from frpbench.core.reading import Reading
from frpbench.core.settings import SplitOptions
from frpbench.data.protocol import joining_repeats, make_folds
from frpbench.data.specimens import Specimens
from frpbench.errors import UnavailableError, counted, explain_error, unknown
from frpbench.reading.loading import load_dataset
from frpbench.registry.catalogue import Catalogue
from frpbench.registry.dataset import Dataset

NEEDED_ON_THE_LEADERBOARD = ("source", "credit", "grouping")


def problem_verdicts(problem: Problem, at_hand: RowsAtHand) -> list[CheckVerdict]:
    about = CheckVerdict(f"problem {problem.name}")
    if problem.examples:
        try:
            varied_examples(problem)
        except Exception as error:
            return [judged(about, "rows", explain_error(error))]
    elif not next(at_hand.of(problem.name), None):
        return not_made(about, ["rows"], "none of its datasets is at hand; give the problem examples")
    return [judged(about, "rows", "")]


def dataset_verdicts(dataset: Dataset, catalogue: Catalogue) -> list[CheckVerdict]:
    about = CheckVerdict(f"dataset {dataset.name}")
    card = judged(about, "card", _card_fault(dataset.card, catalogue))
    try:
        dataset.path()
    except UnavailableError as error:
        return [card, *not_made(about, ["rows"], str(error))]
    except Exception as error:
        return [card, judged(about, "rows", explain_error(error))]
    try:
        if _awaits_tests(dataset):
            return [card, replace(judged(about, "rows", ""), message="it holds no tests yet")]
        tests = load_dataset(dataset, catalogue, Reading())
        make_folds(tests, SplitOptions().resolve_protocol(tests.has_studies))
    except Exception as error:
        return [card, judged(about, "rows", explain_error(error))]
    return [card, judged(about, "rows", _added_fault(dataset, tests) or _size_fault(tests) or _repeats_fault(tests))]


def _added_fault(dataset: Dataset, tests: Specimens) -> str:
    if waiting := read_added(dataset.folder / ADDED_FILE)[len(dataset.card.added) :]:
        return f"{ADDED_FILE} has tests of version {waiting[-1].version}. Raise the card's `version` to that"
    if repeats := repeated_additions(tests):
        pairs = "; ".join(f"specimen {added} repeats specimen {earlier}" for added, earlier in repeats)
        return f"{ADDED_FILE} has {counted(len(repeats), 'test')} that the dataset held already: {pairs}"
    return ""


def _repeats_fault(tests: Specimens) -> str:
    repeats = joining_repeats(tests, SplitOptions().resolve_protocol(tests.has_studies))
    if not (tests.card.official and repeats):
        return ""
    one, other = tests.ids[[repeats[0].other, repeats[0].row]]
    return (
        f"it repeats {counted(len(repeats), 'test')} in another study, such as specimens {one} and {other}. "
        f"`frpbench validate {tests.name}` lists them: in {ERRATA_FILE}, drop each copy or give both one study"
    )


def _card_fault(card: Card, catalogue: Catalogue) -> str:
    if card.problem not in ("", *catalogue.problems):
        return str(unknown("problem", card.problem, catalogue.problems))
    if card.variant_of not in ("", *catalogue.datasets):
        return f"in variant_of: {unknown('dataset', card.variant_of, catalogue.datasets)}"
    unsaid = [key for key in NEEDED_ON_THE_LEADERBOARD if not getattr(card, key).strip()]
    if card.official and unsaid:
        return f"an official dataset must state its {' and its '.join(unsaid)}"
    return ""


def _awaits_tests(dataset: Dataset) -> bool:
    """As `new problem` leaves it: its code reads an empty table, and its card claims nothing more."""
    if dataset.rows is None or dataset.card.official or dataset.card.tests:
        return False
    return dataset.rows(dataset.path()).is_empty()


def _size_fault(tests: Specimens) -> str:
    sizes = {"test": (len(tests), tests.card.tests), "group": (len(set(tests.groups)), tests.card.groups)}
    for noun, (found, stated) in sizes.items():
        if stated and found != stated:
            return f"it holds {counted(found, noun)}, but its card says {stated:,}"
    return ""

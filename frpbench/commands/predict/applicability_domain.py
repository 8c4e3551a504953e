"""Whether a new specimen is like the tests, and if not, how it differs."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from frpbench.commands.predict.input_notes import Remarks, value_text, with_unit
from frpbench.core.arrays import Array, Arrays, arguments, is_missing, is_text, levels, take
from frpbench.core.problem import Problem
from frpbench.data.specimens import Specimens
from frpbench.errors import first_few
from frpbench.scoring.by_range import span_text
from frpbench.scoring.input_space import InputSpace, by_inputs_given, inputs_of, sample_of

SLACK = 1.25  # the factor by which an input may lie beyond the values that two studies reach
NEAR_STUDIES = 3
USUAL_SHARE = 0.95  # of the tests, those that lie as near to other studies as a specimen must
TESTS_SAMPLED = 300
MOST_LABELS = 8
MORE_NEIGHBOURS = 8  # the factor by which a search widens, until it meets enough studies
BATCH_CELLS = 2_000_000


def unlike(new: Specimens, tests: Specimens | None) -> Remarks:
    """For each specimen, the ways in which it is not like the tests."""
    remarks: Remarks = [[] for _ in range(len(new))]
    for row, text in _alone(new, tests) if tests else ():
        remarks[row].append(text)
    for rule in new.problem.doubts:  # what the audit warns of in a test is as unusual in a specimen to predict
        if new.problem.target_names.isdisjoint(arguments(rule.holds)):
            for row in np.flatnonzero(~rule.met(new.columns)).tolist():
                remarks[row].append(rule.text)
    for row, text in _together(new, tests) if tests else ():
        remarks[row] = remarks[row] or [text]
    return remarks


def too_strong(new: Specimens, predicted: Array) -> Iterator[tuple[str, Array]]:
    """What the audit would find in a test as strong as predicted, such as a load that crushes the web."""
    as_predicted, as_weak = (with_strength(new, strength) for strength in (predicted, predicted / 1000))
    for rule in (*new.problem.statics, *new.problem.doubts):
        yield f"the audit would warn of a test this strong ({rule.text})", rule.met(as_weak) & ~rule.met(as_predicted)


def with_strength(new: Specimens, strength: Array) -> Arrays:
    ratios = {ratio.name: strength / new.columns[ratio.divisor] for ratio in new.problem.ratios}
    return {**new.columns, **ratios, new.problem.target.name: strength}


def out_of_range(values: Array, known: Array, slack: float = SLACK) -> Array:
    """Which values lie beyond the `known` levels by more than a factor, or are a label that is not among them."""
    if is_text(values):
        return ~is_missing(values) & ~np.isin(values, known)
    least, most = known[0], known[-1]
    return np.asarray((values < min(least / slack, least * slack)) | (values > max(most / slack, most * slack)))


def range_text(known: Array, name: str, problem: Problem) -> str:
    if not is_text(known):
        return with_unit(span_text(known[0], known[-1]), name, problem)
    return first_few(list(known), MOST_LABELS)


def _compared(tests: Specimens) -> list[str]:
    """The measured inputs, and the derived quantities of the reference equation, such as a confining pressure."""
    problem = tests.problem
    read = problem.reference.argument_names if problem.reference else []
    derived = [quantity.name for quantity in problem.derived if quantity.name in read]
    return [name for name in (*inputs_of(tests), *derived) if len(levels(tests.columns[name]))]


def _alone(new: Specimens, tests: Specimens) -> Iterator[tuple[int, str]]:
    """Each input taken by itself."""
    required = {column.name for column in tests.problem.columns if column.required}
    for name in _compared(tests):
        values, known = new.columns[name], levels(tests.columns[name])
        reached = known if is_text(known) else _reached(tests.columns[name], tests.groups)
        for row in np.flatnonzero(out_of_range(values, reached)).tolist():
            covering = "the tests have" if is_text(known) else "two or more studies cover"
            yield row, f"{value_text(new, name, row)} ({covering} {range_text(reached, name, tests.problem)})"
        if is_text(values) and len(known) == 1:
            lack = f"{name} is not given, and every test has {known[0]}"
        elif name in required:
            lack = f"{name} is not given, so like tests cannot be looked for"
        else:
            continue
        yield from ((row, lack) for row in np.flatnonzero(is_missing(values)).tolist())


def _reached(values: Array, studies: Array) -> Array:
    """The least and the greatest value to which two studies go. One study's bias cannot be told from a trend."""
    given = pl.DataFrame({"value": values, "study": studies}).drop_nans()
    ends = given.group_by("study").agg(least=pl.col("value").min(), most=pl.col("value").max())
    return np.sort([ends["least"].bottom_k(2).max(), ends["most"].top_k(2).min()])


def _together(new: Specimens, tests: Specimens) -> Iterator[tuple[int, str]]:
    """Inputs that are each usual may still combine as in no test. Distances are those of the error model."""
    labels, study = np.unique(tests.groups, return_inverse=True)
    if len(labels) <= NEAR_STUDIES:
        yield from ((row, f"the tests come from only {NEAR_STUDIES} studies or fewer") for row in range(len(new)))
        return
    for inputs, rows in by_inputs_given(inputs_of(tests), new.columns):
        space = InputSpace.of(tests.columns, inputs, tests.problem.kinds)
        known, asked = space.place(tests.columns).z, space.place(take(new.columns, rows)).z
        sample = known[sample_of(study, TESTS_SAMPLED)]
        # A test's nearest study is its own.
        usual = np.quantile(_to_study(sample, known, study, NEAR_STUDIES + 1), USUAL_SHARE)
        far = np.flatnonzero(rows)[_to_study(asked, known, study, NEAR_STUDIES) > usual]
        of_tests = space.by_input(tests.columns)
        for row in far.tolist() if inputs else ():
            names = _differing(space.by_input(take(new.columns, np.array([row]))), of_tests, study)
            yield row, f"fewer than three studies have a test near it; the nearest differ most in {' and '.join(names)}"


def _to_study(asked: Array, known: Array, studies: Array, nth: int) -> Array:
    """The distance from each point to the nth nearest study."""
    from scipy.spatial import KDTree  # slow to import

    if not known.shape[1]:
        return np.zeros(len(asked))
    tree = KDTree(known)
    found = np.full(len(asked), np.inf)
    neighbours = 1
    while neighbours < len(known) and np.isinf(found).any():
        neighbours = min(neighbours * MORE_NEIGHBOURS, len(known))
        pending = np.flatnonzero(np.isinf(found))
        for rows in np.array_split(pending, 1 + len(pending) * neighbours // BATCH_CELLS):
            distance, nearest = tree.query(asked[rows], neighbours)
            # At a distance that overflows, the tree names no test.
            found[rows] = _at_nth_study(distance, studies.take(nearest, mode="clip"), nth)
    return found


def _at_nth_study(distance: Array, study: Array, nth: int) -> Array:
    """Of points x their nearest tests, in order. Infinite where those are of too few studies."""
    is_new = np.ones(study.shape, dtype=bool)
    points = np.arange(len(study))
    for _ in range(nth - 1):
        is_new &= study != study[points, is_new.argmax(axis=1), None]
    return np.where(is_new.any(axis=1), distance[points, is_new.argmax(axis=1)], np.inf)


def _differing(member: Arrays, tests: Arrays, studies: Array) -> Sequence[str]:
    """The one or two inputs that most set a member apart from the nearest test of each of the nearest studies."""
    squares = np.array([((tests[name] - member[name]) ** 2).sum(axis=1) for name in member])
    remaining = squares.sum(axis=0)
    shares = np.zeros(len(squares))
    for _ in range(NEAR_STUDIES):
        nearest = remaining.argmin()
        shares += squares[:, nearest]
        remaining[studies == studies[nearest]] = np.inf
    names = list(member)
    return [names[at] for at in np.argsort(-shares, kind="stable")[:2] if shares[at] >= shares.max() / 2]

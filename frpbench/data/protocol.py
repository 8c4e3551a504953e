"""Protocols: how rows become folds."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from frpbench.core.arrays import Array
from frpbench.core.settings import Protocol
from frpbench.data.repeats.search import Repeat
from frpbench.errors import Choice, InputError, counted, first_few, unknown
from frpbench.training.fold_assignment import assign_folds, shuffled

if TYPE_CHECKING:
    from frpbench.data.specimens import Specimens

MIN_GROUPS = 3
MIN_ROWS = 10
MIN_ROWS_UNFITTED = 3  # of two tests, every equation has a correlation of 1 or -1
MAX_NAMED = 5
AT_RANDOM = Choice("To split at random, which gives optimistic scores", {"protocol": "random"})

# Under holdout, a row's fold says which part it is in.
PARTS = {"training": 1, "validation": 2, "testing": 3}


@dataclass(frozen=True, eq=False)
class Folds:
    protocol: Protocol
    assignment: Array  # repeats x rows: each row's fold, from 1
    roles: Sequence[str] = ()  # under own-tests: whether each row is revealed, scored or unused, in every repeat

    def with_role(self, role: str) -> Array:
        return np.asarray(np.array(self.roles) == role)

    def take(self, rows: Array) -> Folds:
        return Folds(self.protocol, self.assignment[:, rows], list(compress(self.roles, rows)))

    def places(self) -> list[tuple[int, int]]:
        """The (repeat, fold) of each fit."""
        count = 1 if self.protocol.name == "holdout" else int(self.assignment.max())
        return [(repeat, fold) for repeat in range(1, len(self.assignment) + 1) for fold in range(1, count + 1)]

    def split(self, repeat: int, fold: int) -> tuple[Array, Array]:
        """Masks of the training rows and of the rows to predict."""
        folds = self.assignment[repeat - 1]
        if self.protocol.name == "holdout":
            return folds == PARTS["training"], np.ones(len(folds), dtype=bool)
        return folds != fold, folds == fold

    def split_groups(self, groups: Array) -> set[int]:
        """Those of the rows' group numbers that some fit both learns from and is ranked on."""
        scored, split = self.held_out, set[int]()
        for place in self.places():
            training, predicted = self.split(*place)
            split.update(np.intersect1d(groups[training], groups[predicted & scored]).tolist())
        return split

    def parts(self) -> dict[str, Array]:
        """The sets of rows that are scored apart. `ranked_part` comes first."""
        folds = self.assignment[0]
        everything = np.ones(len(folds), dtype=bool)
        if self.protocol.name == "own-tests":
            return {"held-out": self.with_role("scored")}
        if self.protocol.name != "holdout":
            return {"held-out": everything}
        present = {part: folds == PARTS[part] for part in ("testing", "validation", "training") if PARTS[part] in folds}
        return {**present, "all": everything}

    @property
    def held_out(self) -> Array:
        """The rows on which models are ranked."""
        return self.parts()[self.ranked_part]

    @property
    def allow_fits(self) -> bool:
        """False where the tests are too few to split. They are then one fold, which scores fixed equations alone."""
        return bool(self.assignment.max() > 1)

    @property
    def ranked_part(self) -> str:
        return "testing" if self.protocol.name == "holdout" else "held-out"

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.assignment.astype("<i8").tobytes() + "".join(self.roles).encode()).hexdigest()

    def describe(self) -> str:
        protocol = self.protocol
        if not self.allow_fits:
            return "no folds"
        if protocol.name == "holdout":
            sizes = [f"{(self.assignment == n).sum()} {part}" for part, n in PARTS.items() if n in self.assignment]
            drawn = f"by {protocol.split}" if protocol.split else f"seed {protocol.seed}"
            return f"holdout, {' / '.join(sizes)}, {drawn}"
        repeats = counted(len(self.assignment), "repeat")
        return f"{protocol.name}, {self.assignment.max()} folds x {repeats}, seed {protocol.seed}"

    def own_tests_meaning(self) -> str:
        studies = counted(self.roles.count("revealed") // self.protocol.own, "study", "studies")
        return (
            f"Each held-out study reveals {counted(self.protocol.own, 'test')}, and its tests with other inputs are "
            f"scored: {self.roles.count('scored'):,} of the {len(self.roles):,} tests, in {studies}."
        )


def blocks_of(specimens: Specimens, protocol: Protocol) -> Array:
    """Labels of the sets of rows that no fold, outer or inner, may split."""
    return specimens.group_blocks if _keeps_groups(specimens, protocol) else specimens.test_blocks


def _keeps_groups(specimens: Specimens, protocol: Protocol) -> bool:
    return protocol.holds_out_studies or not specimens.has_studies


def joining_repeats(specimens: Specimens, protocol: Protocol) -> list[Repeat]:
    """The pairs of rows that are surely one test, and that the protocol by itself might part."""
    own = specimens.groups if _keeps_groups(specimens, protocol) else specimens.ids
    return [repeat for repeat in specimens.repeats if repeat.is_sure and own[repeat.row] != own[repeat.other]]


def joined_note(specimens: Specimens, protocol: Protocol) -> str:
    """What was done about repeated tests; empty if there are none."""
    repeats = joining_repeats(specimens, protocol)
    if not repeats:
        return ""
    pairs = [f"{specimens.ids[repeat.other]} and {specimens.ids[repeat.row]}" for repeat in repeats]
    named = first_few(pairs, MAX_NAMED, "; ")
    found = f"{specimens.name} has {counted(len(pairs), 'test')} entered twice (specimens {named})."
    if protocol.split:
        return f"{found} The split is yours, so such a test may be both learnt and scored."
    if not protocol.holds_out_studies:
        return f"{found} Both copies stay in one fold."
    studies: dict[str, list[str]] = {}
    for block, study in sorted(set(zip(blocks_of(specimens, protocol), specimens.groups, strict=True))):
        studies.setdefault(block, []).append(study)
    joined = [" + ".join(names) for names in studies.values() if len(names) > 1]
    return f"{found} Their studies are joined, and held out together: {first_few(joined, MAX_NAMED, '; ')}."


def why_no_fits(specimens: Specimens, protocol: Protocol) -> str:
    """Why these tests are too few to fit a model on some and score it on the rest; empty if they are not."""
    name, count = specimens.name, len(np.unique(blocks_of(specimens, protocol)))
    if len(specimens) < MIN_ROWS:
        return f"{name} has {counted(len(specimens), 'test')}; scoring a fitted model needs at least {MIN_ROWS}"
    if count >= MIN_GROUPS:
        return ""
    if protocol.holds_out_studies:
        studies = counted(count, "study", "studies")
        return f"{name} has {studies}; scoring a fitted model on unseen studies needs at least {MIN_GROUPS}"
    return f"{name} has {counted(count, 'distinct set')} of inputs; scoring a fitted model needs at least {MIN_GROUPS}"


def folds_for_ranking(specimens: Specimens, protocol: Protocol) -> Folds:
    """As `make_folds`. But an equation with nothing to fit needs no split, so too few tests are one fold."""
    _refuse_unsuited(specimens, protocol)
    if protocol.name not in ("grouped", "random") or not why_no_fits(specimens, protocol):
        return make_folds(specimens, protocol)
    if len(specimens) < MIN_ROWS_UNFITTED:
        raise InputError(
            f"{specimens.name} has {counted(len(specimens), 'test')}; a ranking needs at least {MIN_ROWS_UNFITTED}. "
            "`predict` compares any number of tests with the equations."
        )
    return Folds(protocol, np.ones((1, len(specimens)), dtype=int))


def _refuse_unsuited(specimens: Specimens, protocol: Protocol) -> None:
    if len(specimens) > 1 and np.ptp(specimens.target) == 0:
        raise InputError(f"{specimens.problem.target.name} is the same in every row, so there is nothing to predict.")
    if protocol.holds_out_studies and not specimens.has_studies:
        raise InputError(f"{specimens.name} has no study column.", Choice("If there is one", {"study": ...}), AT_RANDOM)


def random_split_choices(specimens: Specimens, protocol: Protocol) -> list[Choice]:
    """Where only the studies are too few."""
    return [AT_RANDOM] if protocol.holds_out_studies and len(specimens) >= MIN_ROWS else []


def make_folds(specimens: Specimens, protocol: Protocol) -> Folds:
    _refuse_unsuited(specimens, protocol)
    if reason := why_no_fits(specimens, protocol):
        message = f"{reason}. {joined_note(specimens, protocol)}".rstrip()
        raise InputError(message, *random_split_choices(specimens, protocol))
    blocks = blocks_of(specimens, protocol)
    if protocol.name == "holdout":
        parts = _named_parts(specimens, protocol.split) if protocol.split else _drawn_parts(blocks, protocol)
        if (parts == PARTS["training"]).sum() < MIN_GROUPS or PARTS["testing"] not in parts:
            raise InputError(f"The split needs at least {MIN_GROUPS} training rows and one testing row.")
        return Folds(protocol, parts[None, :])
    roles = draw_roles(specimens, protocol) if protocol.name == "own-tests" else ()
    return Folds(protocol, assign_repeats(blocks, protocol), roles)


def assign_repeats(blocks: Array, protocol: Protocol) -> Array:
    """Repeats x rows: each row's fold."""
    repeats = range(1, protocol.repeats + 1)
    return np.array([assign_folds(blocks, protocol.folds, protocol.seed, repeat) for repeat in repeats])


def input_sets(specimens: Specimens) -> Array:
    """A number for each row, which rows of equal inputs share."""
    return specimens.frame.select(specimens.learner_inputs).to_struct().rank("dense").to_numpy()


def first_distinct(rows: Array, sets: Array) -> Array:
    """Of some rows, in their order, the first with each set of inputs."""
    return rows[np.sort(np.unique(sets[rows], return_index=True)[1])]


def draw_roles(specimens: Specimens, protocol: Protocol) -> list[str]:
    """Each study reveals tests with distinct inputs. Their twins are not scored: that would be optimistic."""
    sets = input_sets(specimens)
    order = np.array(shuffled(specimens.ids, protocol.seed, 0))
    roles = np.full(len(specimens), "unused", dtype=object)
    studies = specimens.groups[order]
    for study in np.unique(studies):
        members = order[studies == study]
        revealed = first_distinct(members, sets)[: protocol.own]
        scored = members[~np.isin(sets[members], sets[revealed])]
        if len(scored):
            roles[revealed], roles[scored] = "revealed", "scored"
    if (count := (roles == "scored").sum()) < MIN_ROWS:
        raise InputError(
            f"with {protocol.own} revealed in each study, {specimens.name} has {counted(count, 'test')} with other "
            f"inputs left; scoring needs at least {MIN_ROWS}.",
            option="own",
        )
    return list(roles)


def _drawn_parts(blocks: Array, protocol: Protocol) -> Array:
    labels, block_of_row, sizes = np.unique(blocks, return_inverse=True, return_counts=True)
    order = shuffled(labels, protocol.seed, 1)
    rows_before = np.empty(len(labels))
    rows_before[order] = np.cumsum(sizes[order]) - sizes[order]
    testing = round(protocol.test_size * len(blocks))
    held_out = testing + round(protocol.validation_size * len(blocks))
    parts = np.select(
        [rows_before < testing, rows_before < held_out], [PARTS["testing"], PARTS["validation"]], PARTS["training"]
    )
    return parts[block_of_row]


def _named_parts(specimens: Specimens, column: str) -> Array:
    if column not in specimens.labels:
        raise unknown("column to split by:", column, specimens.labels)
    labels = np.char.lower(np.char.strip(specimens.labels[column]))
    parts = np.zeros(len(labels), dtype=int)
    for part, start in (("training", "train"), ("validation", "val"), ("testing", "test")):
        parts[np.char.startswith(labels, start)] = PARTS[part]
    if (unnamed := np.flatnonzero(parts == 0)).size:
        raise InputError(
            f"specimen {specimens.ids[unnamed[0]]} has {str(labels[unnamed[0]])!r}; write train, validation or test.",
            option="split",
        )
    return parts

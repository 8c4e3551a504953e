"""What a factor is judged by: the loads, the target index and the factor on trial."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from frpbench.errors import InputError, unknown

# The mean over the nominal value, and the CoV. Live load is the largest in 50 years.
DEAD_BIAS, DEAD_COV = 1.05, 0.10
LIVE_BIAS, LIVE_COV = 1.00, 0.25
MAX_TARGET = 8


class Combination(NamedTuple):
    dead: float
    live: float
    target: float  # the usual index for a sudden failure, over 50 years
    mark: str  # how well the load factors were checked: a key of MARKS


COMBINATIONS = {
    "aci": Combination(1.2, 1.6, 3.5, "C"),
    "csa": Combination(1.25, 1.5, 3.5, "R"),
    "eurocode": Combination(1.35, 1.5, 3.8, "C"),
}


@dataclass(frozen=True)
class Criteria:
    loads: str = "aci"
    live_to_dead: float = 1.0
    beta: float | None = None  # by default, the usual target with these loads
    phi: float = 0.75

    def __post_init__(self) -> None:
        if self.loads not in COMBINATIONS:
            raise unknown("loads", self.loads, COMBINATIONS)
        if not 0 <= self.live_to_dead < math.inf:
            raise InputError("must be a number, 0 or more.", option="live_to_dead")
        if not 0 < self.target <= MAX_TARGET:
            raise InputError(f"must be above 0 and at most {MAX_TARGET}, such as 3.5.", option="beta")
        if not 0 < self.phi <= 1:
            raise InputError("must be above 0 and at most 1. For a factor that divides, give 1/gamma.", option="phi")

    @property
    def combination(self) -> Combination:
        return COMBINATIONS[self.loads]

    @property
    def target(self) -> float:
        return self.combination.target if self.beta is None else self.beta

"""The field's learners. Each module imports its library only when a fit begins, so that listing them is quick."""

import frpbench
from frpbench_learners import (
    best_equation,
    boosting,
    deep_network,
    gaussian_process,
    kernel_machines,
    linear,
    networks,
    symbolic,
    trees,
)

FAMILIES = (linear, networks, deep_network, gaussian_process, kernel_machines, trees, boosting, symbolic, best_equation)


@frpbench.hookimpl
def frpbench_models() -> list[frpbench.Learner]:
    return [learner for family in FAMILIES for learner in family.LEARNERS]

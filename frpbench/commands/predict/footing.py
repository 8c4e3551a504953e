"""What a model has learnt from one set of tests. It does not depend on the specimens, so it can be kept."""

from dataclasses import dataclass
from functools import cached_property

from frpbench.core.model import Model
from frpbench.engine.basis import Basis, blamed
from frpbench.engine.entry import Entry
from frpbench.engine.work import WholeFit, Work
from frpbench.scoring.bounds import Bounds
from frpbench.scoring.model_error import shortage
from frpbench.training.fit import Fitted, needs_fitting


@dataclass(eq=False)
class Footing:
    """Its `work` must have run before anything else is asked of it. Without tests there is no `basis`."""

    model: Model
    basis: Basis | None

    @cached_property
    def whole_fit(self) -> WholeFit | None:
        if not (self.basis and needs_fitting(self.model)):
            return None
        self.basis.require(self.model)
        return self.basis.whole_fit(self.model)

    @cached_property
    def entry(self) -> Entry | None:
        if not self.basis or shortage(self.basis.tests.groups):
            return None
        return self.basis.entry(self.model)

    @property
    def work(self) -> list[Work]:
        return [work for work in (self.whole_fit, self.entry) if work]

    @cached_property
    def fitted(self) -> Fitted:
        return blamed(self.model, self.whole_fit.fitted) if self.whole_fit else Fitted(self.model, self.model.params)

    @cached_property
    def bounds(self) -> Bounds | None:
        return Bounds.of(self.entry.result(), self.entry.specimens) if self.entry else None

"""How every command opens: its keywords become settings, and its plugins and models become a catalogue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from frpbench.core.model import Model
from frpbench.core.settings import Settings
from frpbench.data.specimens import Specimens
from frpbench.engine.experiment import Experiment
from frpbench.engine.selection import choose
from frpbench.reading.loading import Source, load_source
from frpbench.registry.catalogue import Catalogue
from frpbench.registry.discovery import catalogue_with
from frpbench.registry.given_models import as_models

Models: TypeAlias = str | Model | Sequence[str | Model]  # names, globs, and Equation or Learner objects


@dataclass(frozen=True, eq=False)
class Context:
    settings: Settings
    catalogue: Catalogue
    wanted: Sequence[str | Model] | None  # None if no model was named

    @classmethod
    def open(cls, keywords: Mapping[str, Any], models: Models | None = None, *, allow_own_tests: bool = False) -> Self:
        settings = Settings.of(**keywords)
        if not allow_own_tests:
            settings.splitting.refuse_own_tests()
        wanted = None if models is None else as_models(models)
        return cls(settings, catalogue_with(settings.plugins, wanted or ()), wanted)

    def load(self, dataset: Source) -> Specimens:
        """The tests, read as the settings say. The user is told the reader's notes."""
        tests = load_source(dataset, self.catalogue, self.settings.reading)
        self.settings.notify(*tests.notes)
        return tests

    def experiment(self, tests: Specimens) -> Experiment:
        return Experiment(self.catalogue, tests, self.settings, uses_stored=True)

    def models(self, tests: Specimens) -> list[Model]:
        """The models that were named, with their fixed parameters. Each must serve the problem of the tests."""
        return choose(self.catalogue, tests.problem, self.wanted or (), self.settings.params)

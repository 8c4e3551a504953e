"""What a click on Rank would run, or why it would be refused."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from frpbench.app.states import RankState
from frpbench.commands.run.self_reported import checked_predictions
from frpbench.core.model import Model
from frpbench.core.settings import Settings
from frpbench.data.specimens import Specimens
from frpbench.engine.experiment import Experiment
from frpbench.engine.model_choice import unranked, usual_models
from frpbench.errors import InputError, ModelError
from frpbench.registry.catalogue import Catalogue
from frpbench.views.text.score_table import heading


@dataclass(frozen=True)
class RunPlan:
    state: RankState  # with its models named, as it is run
    protocol: str = ""  # in words, from the very folds
    notes: Sequence[str] = ()
    error: Exception | None = None


def chosen_models(state: RankState, models: Sequence[Model]) -> list[Model]:
    return usual_models(models) if state.models is None else [own for own in models if own.name in state.models]


def plan_run(folder: Path, state: RankState, tests: Specimens, catalogue: Catalogue) -> RunPlan:
    models = chosen_models(state, catalogue.models_of(tests.problem.name))
    state = replace(state, models=tuple(model.name for model in models))
    try:
        settings = Settings.of(**state.keywords)
        notes: list[str] = []
        if not models:
            raise InputError("Choose at least one model.")
        if state.predictions:
            path, sheet = folder / state.predictions.path, state.predictions_sheet
            _, experiment, read = checked_predictions(Experiment(catalogue, tests, settings), path, sheet)
            notes += read
        else:
            experiment = Experiment.to_rank(catalogue, tests, settings, models)
        protocol = heading(tests, experiment.folds)[1]
        return RunPlan(state, protocol, [*notes, *unranked(experiment, models)])
    except (InputError, ModelError) as error:
        return RunPlan(state, error=error)

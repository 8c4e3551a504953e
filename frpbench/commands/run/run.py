"""A run: datasets and models in, results out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from frpbench.commands.context import Context, Models
from frpbench.core.card import PARTS, Card
from frpbench.core.keywords import RunKeywords
from frpbench.core.model import Learner, Model
from frpbench.core.settings import Settings, as_list
from frpbench.core.signatures import with_keywords
from frpbench.data.protocol import joined_note, random_split_choices, why_no_fits
from frpbench.data.specimens import Specimens
from frpbench.engine.dispatch import execute
from frpbench.engine.experiment import Experiment
from frpbench.engine.selection import check_selection, select
from frpbench.errors import InputError, Note, UnavailableError, notify, warning
from frpbench.reading.loading import Source, load_source
from frpbench.registry.catalogue import Catalogue
from frpbench.registry.dataset import Dataset
from frpbench.registry.discovery import catalogue_with
from frpbench.scoring.metric_names import RANK_BY
from frpbench.scoring.overall import REFERENCE
from frpbench.scoring.own_protocol import with_own_tests
from frpbench.scoring.result import Result
from frpbench.scoring.result_set import ResultSet, check_scoring
from frpbench.scoring.saving import Planned, check_saving, save_results
from frpbench.scoring.store import RankingOptions, load_ranking, load_result_sets, table_path
from frpbench.views.text.score_table import summarise


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    contests: Sequence[ResultSet]  # one for each dataset and protocol
    unavailable: Mapping[str, str] = field(default_factory=dict)  # dataset -> why it could not be had
    rank_by: Sequence[str] = RANK_BY
    score_on: str | None = None
    published: frozenset[str] = frozenset()  # datasets whose results came without their table, as on the leaderboard

    def scores(
        self, rank_by: Sequence[str] | None = None, on: str | None = None, part: str | None = None
    ) -> pl.DataFrame:
        """One row for each dataset and model, best first."""
        rank_by = as_list(rank_by or self.rank_by)
        return pl.concat(c.scores(rank_by, on or self.score_on, part) for c in self.contests)

    def predictions(self) -> pl.DataFrame:
        """One row for each dataset, model, repeat and specimen."""
        return pl.concat(result_set.predictions() for result_set in self.contests)

    def save(self, folder: str | Path, replace: bool = False) -> None:
        """Results in the folder that were made on other tests, folds or inputs give way only with `replace`."""
        save_results(folder, self.contests, RankingOptions(self.rank_by, self.score_on), replace)

    @property
    def ok(self) -> bool:
        return not self.unavailable and all(r.status != "failed" for c in self.contests for r in c.results)

    def __repr__(self) -> str:
        return "\n\n".join(summarise(result_set, self.rank_by, self.score_on) for result_set in self.contests)


@with_keywords
def run(
    *datasets: Source,
    models: Models | None = None,
    all_official: bool = False,
    fetching: Callable[[int, int], None] | None = None,
    **keywords: Unpack[RunKeywords],
) -> Run:
    """Score models on datasets, files or frames; with none, on the default dataset.

    `models` holds names, globs and Equation or Learner objects.
    With `all_official`, a learner brings best-equation along, since its overall score divides by that model's error.
    `fetching` is told of a download's bytes, done and in all.
    """
    context = Context.open(keywords, models, allow_own_tests=True)
    settings, catalogue, wanted = context.settings, context.catalogue, context.wanted
    loaded, unavailable = load_all(datasets, all_official, catalogue, settings, fetching)
    problems = [tests.problem.name for tests in loaded]
    problems += [catalogue.dataset(name).card.problem for name in unavailable]
    check_selection(catalogue, problems, wanted, settings.params)
    if all_official and wanted is not None:
        named = [model for problem in problems for model in select(catalogue, problem, wanted)]
        if any(isinstance(model, Learner) for model in named):
            wanted = [*wanted, REFERENCE]
    for tests in loaded:
        settings.notify(*tests.notes)
    experiments = []
    for tests in loaded:
        if chosen := select(catalogue, tests.problem.name, wanted):
            experiments.append(Experiment.to_rank(catalogue, tests, settings, chosen))
    if not experiments:
        raise UnavailableError("\n".join(unavailable.values()))
    finished = run_experiments(experiments, wanted)
    settings.notify(*(warning(f"Not run: {name}. {cause}") for name, cause in unavailable.items()))
    return replace(finished, unavailable=unavailable)


def run_experiments(
    experiments: Sequence[Experiment], wanted: Sequence[str | Model] | None, reported: Sequence[Result] = ()
) -> Run:
    """Run the models, rank them beside any results that were made elsewhere, and save them if asked.

    All that can be refused is refused before the work.
    """
    settings = experiments[0].settings
    rank_by = as_list(settings.ranking.rank_by) or RANK_BY
    score_on = settings.ranking.score_on or _ratio_named_as_target(experiment.tests for experiment in experiments)
    planned_for = {
        experiment: experiment.entries(select(experiment.catalogue, experiment.tests.problem.name, wanted))
        for experiment in experiments
    }
    out, may_replace = settings.saving.out, settings.saving.replace
    for experiment, validations in planned_for.items():
        check_scoring(experiment.tests.problem, experiment.catalogue.metrics, rank_by, score_on)
        if joined := joined_note(experiment.tests, experiment.protocol):
            settings.notify(warning(joined))
        if not experiment.folds.allow_fits:
            settings.notify(_too_few_to_split(experiment))
        if out is not None:
            planned = [Planned(own.description, own.settings, own.provenance) for own in validations]
            check_saving(out, experiment.tests, experiment.folds, [*planned, *reported], may_replace)

    execute([own for validations in planned_for.values() for own in validations], settings.execution)
    result_sets = []
    for experiment, validations in planned_for.items():
        results = [own.result() for own in validations]
        result_set = experiment.result_set([*results, *reported])
        if experiment.protocol.name == "own-tests":
            result_set = with_own_tests(result_set, experiment.protocol.own)
        result_sets.append(result_set)
    notify(caveat for result_set in result_sets for caveat in _caveats(result_set))
    if out is not None:
        save_results(out, result_sets, RankingOptions(rank_by, score_on), may_replace, settings.note)
    return Run(result_sets, rank_by=rank_by, score_on=score_on)


def _too_few_to_split(experiment: Experiment) -> Note:
    tests, protocol = experiment.tests, experiment.protocol
    return warning(
        f"Only equations with nothing to fit are ranked, since {why_no_fits(tests, protocol)}. The order holds for "
        "these tests alone: there are no intervals, ties or 5% fractiles, and no model is advised. `predict` compares "
        "the tests with learners that were fitted on the official ones.",
        *random_split_choices(tests, protocol),
    )


def _caveats(result_set: ResultSet) -> Iterator[str]:
    """What a printed table says in its heading and footnotes, and a frame of scores would leave unsaid."""
    tests = result_set.specimens
    if tests.has_studies and result_set.folds.allow_fits and not result_set.folds.protocol.holds_out_studies:
        yield warning(f"The studies of {tests.name} are split, so the scores of fitted models are optimistic.")
    for result in result_set.results:
        if result.status == "failed":
            yield warning(f"{result.model.name} failed on {tests.name}: {result.reason}")


def _ratio_named_as_target(loaded: Iterable[Specimens]) -> str | None:
    for tests in loaded:
        for ratio in tests.problem.ratios:
            if ratio.name == tests.card.read.target:
                return ratio.name
    return None


def load_results(folder: str | Path, plugins: Iterable[Any] | Catalogue = ()) -> Run:
    """Open what a run saved, or the official leaderboard."""
    result_sets = load_result_sets(Path(folder), catalogue_with(plugins))
    names = {result_set.specimens.name for result_set in result_sets}
    published = frozenset(name for name in names if not Path(folder, table_path(name)).exists())
    ranking = load_ranking(Path(folder), result_sets)
    return Run(result_sets, rank_by=ranking.rank_by, score_on=ranking.score_on, published=published)


def load_all(
    sources: Sequence[Source],
    all_official: bool,
    catalogue: Catalogue,
    settings: Settings,
    fetching: Callable[[int, int], None] | None = None,
) -> tuple[list[Specimens], dict[str, str]]:
    """The tests, and why some could not be had. Among several, one installed dataset does not stop the others."""
    cards = sorted((dataset.card for dataset in catalogue.datasets.values()), key=_precedence)
    named = [source for source in sources if isinstance(source, str)]
    sources = [*sources, *(card.name for card in cards if all_official and card.official and card.name not in named)]
    loaded, unavailable = list[Specimens](), {}
    for source in sources or [card.name for card in cards if card.default][:1]:
        is_installed = isinstance(source, str) and source in catalogue.datasets
        try:
            if is_installed:
                _fetch(catalogue.dataset(source), fetching)
            specimens = load_source(source, catalogue, settings.reading)
        except InputError as error:
            if len(sources) <= 1 or not is_installed or error.option:
                raise
            unavailable[source] = error.message
            continue
        if any(specimens.name == other.name for other in loaded):
            raise InputError(f"Two datasets of this run are named {specimens.name}. Rename one, or run them apart.")
        loaded.append(specimens)
    return loaded, unavailable


def _precedence(card: Card) -> tuple[bool, int, str]:
    return not card.default, (*PARTS, "").index(card.part), card.name


def _fetch(dataset: Dataset, progress: Callable[[int, int], None] | None) -> None:
    try:
        dataset.path(progress=progress)
    finally:
        if progress:  # a download that broke off has ended too
            progress(0, 0)

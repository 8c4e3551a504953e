"""`check`: named checks of a plugin, whose failures say what to fix."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np

from frpbench.commands.check.dataset_checks import dataset_verdicts, problem_verdicts
from frpbench.commands.check.model_checks import MetricChecks, ModelChecks, ValueChecks, WorkerChecks, run_checks
from frpbench.commands.check.plugin_names import plugins_meant
from frpbench.commands.check.report import CheckReport, CheckVerdict, judged, not_made
from frpbench.commands.check.sample_rows import RowsAtHand
from frpbench.commands.context import Context
from frpbench.core.keywords import CheckKeywords
from frpbench.core.metric import Metric
from frpbench.core.model import Equation, Model
from frpbench.core.problem import Problem
from frpbench.core.settings import Execution, SplitOptions, TuningOptions, as_list
from frpbench.core.signatures import with_keywords
from frpbench.data.specimens import Specimens
from frpbench.engine.applicability import argument_fault, why_not_run
from frpbench.engine.dispatch import run_tasks
from frpbench.engine.jobs import problem_for, sample_for
from frpbench.errors import Choice, InputError, explain_error, unknown
from frpbench.reading.loading import Source, load_source
from frpbench.registry.catalogue import Catalogue, Plugin, matches
from frpbench.registry.dataset import Dataset
from frpbench.training.calibration import calibration_rows
from frpbench.training.fold_assignment import assign_folds
from frpbench.training.job import Job
from frpbench.training.training_set import Sample

TUNING = TuningOptions(trials=3, inner_folds=2)
NAME_TESTS = Choice("To try the models on a file", {"dataset": ...})
MIN_ROWS = 10
MAX_LEARNER_ROWS = 150

# A verdict that is in, or the subject of checks that a worker must make.
CheckStep = CheckVerdict | tuple[CheckVerdict, WorkerChecks]


@with_keywords
def check(
    *plugins: Any,
    models: str | Sequence[str] | None = None,
    dataset: Source | None = None,
    timeout: float = 120.0,
    **keywords: Unpack[CheckKeywords],
) -> CheckReport:
    """Check plugins: files, installed packages by name or folder, modules, or bare models, problems and the like.

    `models` holds globs, and narrows the check to those models. They are tried on `dataset` if it is given, and
    otherwise on tests that are at hand. `timeout` is the longest that one model may take, in seconds.
    In a test: `assert frpbench.check("frpbench-mine")`.
    """
    if not plugins:
        raise InputError("Name a plugin to check.")
    context = Context.open({**keywords, "timeout": timeout})
    settings, catalogue = context.settings, context.catalogue
    if dataset is None and (given := [name for name, value in vars(settings.reading).items() if value]):
        raise InputError("says how to read tests, and none are named.", NAME_TESTS, option=given[0])
    checked = dict.fromkeys(plugin for given in plugins for plugin in plugins_meant(given, catalogue))
    steps: list[CheckStep] = [verdict for plugin in checked for verdict in _loading(plugin)]
    offers = [offer for plugin in checked for offer in catalogue.offers(plugin)]
    if models is not None and not any(plugin.fault for plugin in checked):
        offers = _narrowed(offers, as_list(models))
    at_hand = RowsAtHand(catalogue)
    own_tests = None if dataset is None else load_source(dataset, catalogue, settings.reading)
    for offer in offers:
        match offer:
            case Metric():
                steps.append((CheckVerdict(f"metric {offer.name}"), MetricChecks(offer)))
            case Dataset():
                steps += dataset_verdicts(offer, catalogue)
            case Problem():
                steps += problem_verdicts(offer, at_hand)
            case _:
                steps += _model_steps(offer, at_hand, [own_tests] if own_tests else at_hand.of(offer.problem))
    return CheckReport(_carry_out(steps, settings.execution))


def _narrowed(offers: list[Any], patterns: Sequence[str]) -> list[Any]:
    models = [offer for offer in offers if isinstance(offer, Model)]
    for pattern in patterns or [""]:
        if not any(matches(model, pattern) for model in models):
            raise unknown("model of this plugin", pattern, [model.name for model in models])
    return [model for model in models if any(matches(model, pattern) for pattern in patterns)]


def _loading(plugin: Plugin) -> list[CheckVerdict]:
    about = CheckVerdict(f"plugin {plugin.name}", on=plugin.origin)
    if plugin.fault and not plugin.misnamed:
        return [judged(about, "loads", plugin.fault), *not_made(about, ["names"], "it did not load")]
    return [judged(about, "loads", ""), judged(about, "names", plugin.fault)]


def _model_steps(model: Model, at_hand: RowsAtHand, candidates: Iterable[Specimens]) -> list[CheckStep]:
    about = CheckVerdict(f"{model.name} ({model.problem})" if model.problem else model.name)

    def refused(fault: str) -> list[CheckStep]:
        return [judged(about, "arguments", fault), *not_made(about, ModelChecks.NAMES, "fix its arguments first")]

    if fault := _name_fault(model, at_hand.catalogue):
        return refused(fault)
    steps: list[CheckStep] = [judged(about, "arguments", ""), *_value_steps(model, about, at_hand)]
    reasons = []
    for tests in candidates:
        status, reason = _why_not_checked(model, tests)
        if status == "failed":
            return refused(reason)
        if not reason:
            return [*steps, (replace(about, on=tests.name), _model_checks(model, tests))]
        reasons.append(f"on {tests.name}, {reason}")
    reason = f"no rows to try it on: {'; '.join(reasons) or 'none is at hand'}. Name a dataset or a file of tests"
    return [*steps, *not_made(about, ModelChecks.NAMES, reason)]


def _name_fault(model: Model, catalogue: Catalogue) -> str:
    if model.problem not in (None, *catalogue.problems):
        return str(unknown("problem", str(model.problem), catalogue.problems))
    if not isinstance(model, Equation):
        return ""
    # A mistyped name would let a network be ranked on its own training data, or a score go unchecked.
    for keyword, names in (("trained_on", model.trained_on), ("scores", model.scores)):
        for name in names:
            if name not in catalogue.datasets:
                return f"in {keyword}: {unknown('dataset', name, catalogue.datasets)}"
    return argument_fault(model, catalogue.problem(model.problem))


def _value_steps(model: Model, about: CheckVerdict, at_hand: RowsAtHand) -> list[CheckStep]:
    """A stated score is compared where its dataset is at hand. The subject says which were not."""
    if not isinstance(model, Equation):
        return []
    found = {name: at_hand.dataset(name) for name in model.scores}
    scored = [tests.take(~tests.is_added) for tests in found.values() if tests]  # as when the score was stated
    if not model.checks and not scored:
        return []
    absent = ", ".join(name for name, tests in found.items() if not tests)
    remark = f"its score on {absent} was not compared, as those tests are not at hand" if absent else ""
    return [(replace(about, message=remark), ValueChecks(model, at_hand.catalogue.problem(model.problem), scored))]


def _why_not_checked(model: Model, tests: Specimens) -> tuple[str, str]:
    """A status and its reason, if the model cannot be tried on these tests."""
    if model.problem not in (None, tests.problem.name):
        return "not-applicable", f"the problem is {tests.problem.name}"
    if blocked := why_not_run(model if isinstance(model, Equation) else replace(model, max_rows=None), tests):
        return blocked
    covered = model.covers(tests.columns).sum() if isinstance(model, Equation) else len(tests)
    if covered < MIN_ROWS:
        return "not-applicable", f"it covers fewer than {MIN_ROWS} rows"
    if isinstance(model, Equation) and model.to_calibrate:
        try:
            valid = calibration_rows(model, Sample(tests.columns, tests.target, tests.groups, tests.groups))
        except (Exception, SystemExit) as error:
            return "failed", f"its validity range raised {explain_error(error)}"
        if len(valid.target) < MIN_ROWS:
            return "not-applicable", f"fewer than {MIN_ROWS} rows lie within its validity, to calibrate it on"
    return "ok", ""


def _model_checks(model: Model, tests: Specimens) -> ModelChecks:
    """An equation is tried on every row. A learner is fitted on two thirds of a sample, and predicts the rest."""
    training = sample_for(model, tests, SplitOptions().resolve_protocol(tests.has_studies))
    if isinstance(model, Equation):
        predicting = replace(training, columns=tests.columns)  # its ranges may read more than its formula does
    else:
        count = min(len(tests), MAX_LEARNER_ROWS, model.max_rows or len(tests))
        sample = training.take(np.linspace(0, len(tests) - 1, count).astype(int))
        held_out = assign_folds(np.arange(count), 3, seed=0) == 1
        training, predicting = sample.take(~held_out), sample.take(held_out)
    target = tests.problem.target
    job = Job(model, training, predicting.columns, 0, TUNING, problem_for(model, tests))
    return ModelChecks(job, predicting.target, f"{target.name}, the {target.meaning}, in {target.unit or 'no unit'}")


def _carry_out(steps: list[CheckStep], execution: Execution) -> list[CheckVerdict]:
    tasks = [partial(run_checks, step[1]) for step in steps if isinstance(step, tuple)]
    outcomes = iter(run_tasks(tasks, execution))
    verdicts = []
    for step in steps:
        if isinstance(step, CheckVerdict):
            verdicts.append(step)
            continue
        about, checks = step
        outcome = next(outcomes)
        faults = {checks.NAMES[0]: outcome.error} if outcome.error else outcome.details
        verdicts += [judged(about, name, fault) for name, fault in faults.items()]
        unmade = [name for name in checks.NAMES if name not in faults]
        verdicts += not_made(about, unmade, "fix the failure above first")
    return verdicts

"""A report: results in, a static site and figure files out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from frpbench.commands.report.site.pages import site_files, vega_script
from frpbench.commands.run.run import Run, load_results
from frpbench.core.settings import Execution, as_list
from frpbench.engine.parallel import MOST_WORKERS, here, in_parallel
from frpbench.errors import Choice, InputError, unknown
from frpbench.output.files import OutputFolder, file_name
from frpbench.registry.catalogue import Catalogue
from frpbench.registry.discovery import catalogue_with
from frpbench.scoring.result import ModelInfo
from frpbench.scoring.store import TABLE_FILE
from frpbench.views.figures import gallery
from frpbench.views.figures.figure import Figure
from frpbench.views.figures.files import FORMATS, figure_files
from frpbench.views.figures.report import DatasetReport
from frpbench.views.text.rankings import by_dataset

FOLDERS = ("assets/", "figures/", "pages/", "paper/")
MANY_RESULTS = 150  # the pages of fewer are drawn before a worker has started


@np.errstate(over="ignore", invalid="ignore")  # a model that extrapolates may predict up to 1e100
def report(
    results: Run | str | Path,
    out: str | Path,
    *,
    publish: bool | None = None,
    band: float = 20.0,
    rank_by: Sequence[str] | None = None,
    figures: Sequence[str] = (),
    models: Sequence[str] = (),
    formats: Sequence[str] | None = None,
    paper: bool = False,
    chosen: str | None = None,
    metrics: Sequence[str] = (),
    sweep: Mapping[str, Sequence[Any]] | None = None,
    plugins: Iterable[Any] | Catalogue = (),
    progress: Callable[[int, int], None] | None = None,
    note: Callable[[str], None] | None = None,
) -> Path:
    """Write the site of a run, or of a folder of results, and return the path of its first page.

    A published site shows no single test of a dataset that has no licence. By default that holds for results that were
    saved without their tests, as the leaderboard is. `band` is the error band in per cent. `figures` names those to
    write as files too, or is "all"; a model's own are drawn for `models`, by default the advised ones. `formats`
    are those of the files, by default all.

    `paper` also writes the folder paper, which compares the `chosen` model with the best published one, draws `models`
    and shows `metrics`. `sweep` adds a figure for each parameter, as in {"ann.neurons": range(2, 13)}.
    `note` is told of each warning.
    """
    if not 0 < band < 100:
        raise InputError(f"The band is in per cent, above 0 and below 100, not {band:g}.", option="band")
    if (models or formats) and not (figures or paper):
        raise InputError(
            "This is for figures that are written as files, and none is asked for.",
            Choice("To write them all", {"figures": "all"}),
            option="models" if models else "formats",
        )
    figures, models, formats = map(as_list, (figures, models, FORMATS if formats is None else formats))
    for kind, names, known in (("figure", figures, (*gallery.NAMES, "all")), ("figure format", formats, FORMATS)):
        if wrong := [name for name in names if name not in known]:
            raise unknown(kind, wrong[0], known)
    for option, value in {"chosen": chosen, "metrics": metrics, "sweep": sweep}.items():
        if value and not paper:
            raise InputError("This belongs to a paper.", Choice("To write one", {"paper": True}), option=option)
    folder = OutputFolder(out)
    folder.check(["index.html", *(name for name in folder.written if name.startswith("paper/"))])
    is_large = _count(results) > MANY_RESULTS
    # One worker draws a paper's figures while its models are fitted again.
    with in_parallel(MOST_WORKERS if is_large or figures else int(paper)) as start:
        start_site = start if is_large else here
        script = start_site(vega_script)
        catalogue = catalogue_with(plugins)
        run = results if isinstance(results, Run) else load_results(results, catalogue)
        rank_by = as_list(rank_by) or run.rank_by
        datasets = _reports(run, publish, rank_by, band)
        _refuse_tests_in(folder, datasets)
        scored = [result.model for result_set in run.contests for result in result_set.results]
        drawn = {name for pattern in models for name in _matching(scored, pattern)}

        started: list[Callable[[], Mapping[str, str | bytes]]] = []
        if paper:
            from frpbench.commands.report.paper.building import start_paper
            from frpbench.commands.report.paper.request import Request

            chosen, swept = chosen and _own_name(scored, chosen), _swept(scored, sweep or {})
            execution = Execution(progress=progress)
            request = Request(chosen, drawn, as_list(metrics), swept, formats, rank_by, band, execution, note, start)
            withheld = {dataset.card.name for dataset in datasets if dataset.tests.withheld}
            paper_files = start_paper(run.contests, withheld, run.score_on, request, catalogue)
            started.append(lambda: {f"paper/{name}": content for name, content in paper_files().items()})
        files = site_files(datasets, catalogue, start_site, script)
        for dataset in datasets if figures else ():
            for stem, figure in _figures(dataset, drawn):
                if figure.name in figures or "all" in figures:
                    path = f"figures/{dataset.folder}/{stem}"
                    started.append(start(partial(figure_files, figure.spec, path, formats)))
        for finished in started:
            files |= finished()
    # What an earlier report left may show tests that this one withholds. Results are JSON, and a site holds none.
    folder.write(files, remove=[n for n in folder.written if n.startswith(FOLDERS) and not n.endswith(".json")])
    return folder.path / "index.html"


def _count(results: Run | str | Path) -> int:
    """Of the results. A folder's are not yet read, so that workers can start meanwhile."""
    if isinstance(results, Run):
        return sum(len(result_set.results) for result_set in results.contests)
    return len(list(Path(results).glob("*/*/*.json")))


def _reports(run: Run, publish: bool | None, rank_by: Sequence[str], band: float) -> list[DatasetReport]:
    reports = []
    for name, result_sets in by_dataset(run.contests).items():
        is_published = name in run.published if publish is None else publish
        reports.append(DatasetReport(result_sets, is_published, rank_by, run.score_on, band))
    return sorted(reports, key=lambda report: (not report.card.default, report.card.part))


def _swept(models: Sequence[ModelInfo], sweep: Mapping[str, Sequence[Any]]) -> dict[str, Sequence[Any]]:
    """With each model under its own name."""
    swept = {}
    for name, values in sweep.items():
        model, dot, parameter = name.partition(".")
        swept[f"{_own_name(models, model)}{dot}{parameter}"] = values
    return swept


def _refuse_tests_in(folder: OutputFolder, datasets: Sequence[DatasetReport]) -> None:
    for dataset in datasets:
        if dataset.tests.withheld and (saved := next(folder.path.rglob(f"{dataset.folder}/{TABLE_FILE}"), None)):
            raise InputError(
                f"{saved} holds the tests that a published site withholds. Choose another folder.", option="out"
            )


def _matching(models: Sequence[ModelInfo], pattern: str) -> set[str]:
    """A self-reported model may have any name, even one that reads as a glob."""
    names = {(name, model.name) for model in models for name in (model.name, *model.aliases)}
    found = {own for name, own in names if name == pattern or fnmatchcase(name, pattern)}
    if not found:
        raise unknown("model", pattern, {model.name for model in models})
    return found


def _own_name(models: Sequence[ModelInfo], name: str) -> str:
    """The name for which an alias stands. Any other is left as it is."""
    if any(model.name == name for model in models):
        return name
    return next((model.name for model in models if name in model.aliases), name)


def _figures(dataset: DatasetReport, models: set[str]) -> Iterator[tuple[str, Figure]]:
    advised = {model.name for advice in dataset.advice for model in advice.named}
    yield from ((figure.name, figure) for figure in gallery.of_tests(dataset.tests))
    for view in dataset.views:
        yield from ((f"{view.name}/{f.name}", f) for f in gallery.of_all_models(view))
        for model in sorted(models or advised):
            yield from ((f"{view.name}/{file_name(model)}/{f.name}", f) for f in gallery.of_model(view, model))

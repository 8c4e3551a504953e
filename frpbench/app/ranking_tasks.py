"""The slow work of "Rank my tests", and the files that it hands over."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import frpbench
from frpbench.app.cards import archive
from frpbench.app.child import Progress
from frpbench.app.workspace import Outcome, RankingRun
from frpbench.commands.run.run import Run
from frpbench.errors import Note
from frpbench.registry.catalogue import Catalogue
from frpbench.registry.discovery import discover
from frpbench.views.text.results_workbook import leader_text, results_workbook


def rank(ranking: RankingRun, plugins: Sequence[Path], progress: Progress) -> RankingRun:
    """Saves the results and their report. Returns the finished run."""
    notes: list[str] = []
    keywords = ranking.state.keywords
    keywords.update(plugins=discover(plugins), out=ranking.results, progress=progress, note=notes.append)
    if predictions := ranking.state.predictions:
        run = frpbench.score(ranking.source, ranking.folder / predictions.path, **keywords)
    else:
        run = frpbench.run(ranking.source, **keywords)
    frpbench.report(run, ranking.report)
    warnings = [ranking.as_named(note.text) for note in notes if isinstance(note, Note) and note.warns]
    return replace(ranking, status="finished", notes=warnings, outcome=_outcome(run))


def _outcome(run: Run) -> Outcome:
    (result_set,) = run.contests
    tests = result_set.specimens
    return Outcome(tests.problem.title, len(tests), leader_text(result_set, run.rank_by, run.score_on))


def stored_outcome(ranking: RankingRun, catalogue: Catalogue) -> Outcome:
    """Of a run whose record is of format 1, and so holds none."""
    return _outcome(frpbench.load_results(ranking.results, catalogue))


def workbook(ranking: RankingRun, catalogue: Catalogue) -> bytes:
    run = frpbench.load_results(ranking.results, catalogue)
    return results_workbook(run.contests[0], run.rank_by, run.score_on)


def paper(ranking: RankingRun, plugins: Sequence[Path], progress: Progress) -> bytes:
    with TemporaryDirectory(dir=ranking.folder) as folder:
        frpbench.report(ranking.results, folder, paper=True, plugins=plugins)
        return zipped(Path(folder, "paper"))


def zipped(folder: Path) -> bytes:
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    return archive({path.relative_to(folder.parent).as_posix(): path.read_bytes() for path in files})

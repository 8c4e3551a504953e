"""The slow work of "Rank my tests", and the files that it hands over."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import frpbench
from frpbench.app.child import Progress
from frpbench.app.workspace import Draft, RankingRun
from frpbench.commands.new.new_dataset import card_text
from frpbench.core.card import CARD_FILE
from frpbench.core.problem import Problem
from frpbench.core.reading import Reading
from frpbench.errors import Note
from frpbench.registry.discovery import discover


def rank(ranking: RankingRun, plugins: Sequence[Path], progress: Progress) -> list[str]:
    """Save the results and their report. Returns the cautions."""
    notes: list[str] = []
    keywords = dict(ranking.options)
    keywords.update(plugins=discover(plugins), out=ranking.results, progress=progress, note=notes.append)
    if ranking.predictions:
        run = frpbench.score(ranking.source, ranking.folder / ranking.predictions, **keywords)
    else:
        run = frpbench.run(ranking.source, **keywords)
    frpbench.report(run, ranking.report)
    return [note.text for note in notes if isinstance(note, Note) and note.warns]


def paper(ranking: RankingRun, plugins: Sequence[Path], progress: Progress) -> bytes:
    with TemporaryDirectory(dir=ranking.folder) as folder:
        frpbench.report(ranking.results, folder, paper=True, plugins=plugins)
        return zipped(Path(folder, "paper"))


def zipped(folder: Path) -> bytes:
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    return _archive({path.relative_to(folder.parent).as_posix(): path.read_bytes() for path in files})


def card(draft: Draft, problem: Problem) -> bytes:
    """A dataset's folder: the user's file, and a card that says how to read it."""
    file = Path(draft.source)
    name = "-".join(["my", *re.findall("[a-z0-9]+", file.stem.lower())])
    text = card_text(name, problem, Reading(**draft.among(Reading)), file.name)
    return _archive({f"{name}/{CARD_FILE}": text.encode(), f"{name}/{file.name}": file.read_bytes()})


def _archive(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()

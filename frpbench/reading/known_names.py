"""What the installed problems and models call things: a hint of what a column holds, where no problem reads it."""

import hashlib
import re
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from frpbench.core.card import Card
from frpbench.core.model import Learner, Model
from frpbench.reading.grid import MAX_FILE_MB
from frpbench.reading.headers import key, words
from frpbench.reading.matching import Vocabulary
from frpbench.reading.table import FileColumn, FileTable
from frpbench.registry.catalogue import Catalogue

MIN_LETTERS = 4  # Ma, Wu and Lu are symbols as well as surnames
MAX_NEAREST = 3
# A column of text whose header has one of these words describes the member.
PROPERTIES = {"type", "kind", "shape", "material", "fibre", "fiber", "surface", "bar", "bars", "reinforcement"}
# A bar, or a number of bars, or a section: "8 No. 8", "#4", "3-10 mm", "8 mm", "4Ø12", "200x300".
SIZE = re.compile(r"(\d+ ?)?(No\.? ?|[#Øøφϕ⌀] ?)\d[\d.]*|(\d+ ?[-x×] ?)?\d[\d.]* ?mm|\d+ ?[x×] ?\d+", re.I)


class KnownNames:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    @cached_property
    def vocabularies(self) -> list[Vocabulary]:
        return [Vocabulary(problem) for problem in self._catalogue.problems.values()]

    def fitting(self, table: FileTable) -> list[str]:
        """Of the problems whose every required column the headers name, those that know most of the headers."""
        recognised = {}
        for vocabulary in self.vocabularies:
            found = vocabulary.named_by(table)
            if not vocabulary.missing(found):
                recognised[vocabulary.problem.name] = len(found)
        return [name for name, count in recognised.items() if count == max(recognised.values())]

    def nearest(self, table: FileTable) -> list[str]:
        """Of the problems whose required columns the headers mostly name, those that they fit best."""
        fits = {}
        for vocabulary in self.vocabularies:
            found = vocabulary.named_by(table)
            lacking, required = len(vocabulary.missing(found)), len(vocabulary.missing(()))
            if 2 * lacking < required:
                fits[vocabulary.problem.name] = len(found & set(vocabulary.problem.quantities))
        return sorted(fits, key=fits.__getitem__, reverse=True)[:MAX_NEAREST]

    def datasets_from(self, source: object) -> list[Card]:
        """The installed datasets that are read from this very file."""
        if not (isinstance(source, str | Path) and Path(source).is_file()):
            return []
        if Path(source).stat().st_size > MAX_FILE_MB * 2**20:
            return []
        digest = hashlib.sha256(Path(source).read_bytes()).hexdigest()
        cards = [dataset.card for dataset in self._catalogue.datasets.values()]
        return [card for card in cards if card.sha256 == digest and not (card.based_on or card.earlier_version_of)]

    def is_input(self, source: FileColumn) -> bool:
        """Whether the header is that of a measured input, such as a width."""
        for vocabulary in self.vocabularies:
            inputs = {column.name for column in vocabulary.problem.columns}
            if inputs.intersection(vocabulary.meanings(source.text)):
                return True
        return False

    def describes_member(self, source: FileColumn) -> bool:
        """Whether a column of text is a property of the member, by its header or by its labels."""
        by_header = self.is_input(source) or bool(words(source.header.name) & PROPERTIES)
        return by_header or self._holds_categories(source) or _holds_sizes(source)

    def _holds_categories(self, source: FileColumn) -> bool:
        """Whether most of a column's labels are a problem's own, such as fibres or shapes."""
        known: set[str] = set()
        for vocabulary in self.vocabularies:
            for column in vocabulary.columns.values():
                for label, others in (column.categories or {}).items():
                    known.update(key(spelling) for spelling in (label, *others) if len(spelling) > 1)
        labels = {key(text) for text in source.texts if text}
        return 2 * len(labels & known) > len(labels)

    def names_model(self, source: FileColumn, target: FileColumn) -> bool:
        """Whether a header holds an equation's authors, or is a learner's name with or without the target's."""
        header = words(source.header.name)
        without_target = key(source.header.name).replace(key(target.header.name), "", 1)
        for model in self._catalogue.models:
            if key(model.name) in (key(source.header.name), without_target) and isinstance(model, Learner):
                return True
            authors = _authors(model)
            joined = "".join(authors)
            if len(joined) >= MIN_LETTERS and (header.issuperset(authors) or joined in header):
                return True
        return False


def _holds_sizes(source: FileColumn) -> bool:
    labels = {text for text in source.texts if text}
    return 2 * sum(bool(SIZE.fullmatch(label)) for label in labels) > len(labels)


def _authors(model: Model) -> list[str]:
    """The words before the year in a model's name, if its citation begins with them: lam and teng."""
    names = list(takewhile(str.isalpha, model.name.split("-")))
    return names if names and key(model.citation).startswith(names[0]) else []

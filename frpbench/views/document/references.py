"""The sources of data and models, as BibTeX and as lines of a reference list."""

from urllib.parse import quote

from frpbench.core.card import Card
from frpbench.core.reference import OTHERS, Reference
from frpbench.output.files import file_name
from frpbench.output.page_fit import breakable_latex
from frpbench.output.tables import cell
from frpbench.scoring.result import ModelInfo
from frpbench.views.document.elements import Cite, Text

LONGEST_WORD = 50  # ems, which is about a line; a longer one may break anywhere


class Bibliography:
    """Sources in the order in which they are first cited. One that is only a line of text is a note."""

    def __init__(self) -> None:
        self._keys: dict[Reference, str] = {}

    def of_dataset(self, card: Card, is_whole: bool = True) -> Text:
        """A card's title counts its tests, so it is left out unless all of them are used."""
        note = " ".join(filter(None, (card.source, card.credit)))
        # A card's DOI is that of its source, which has another title.
        title = card.title if note and is_whole and not card.doi else ""
        return self._cite(card.variant_of or card.name, Reference(title=title, note=note, doi=card.doi))

    def of_model(self, model: ModelInfo) -> Text:
        return self._cite(model.name, model.reference or Reference(note=model.citation, doi=model.doi))

    def _cite(self, name: str, reference: Reference) -> Text:
        """A citation with the space before it, or nothing if there is no source."""
        if reference == Reference():
            return []
        if reference not in self._keys:
            is_taken = file_name(name) in self._keys.values()
            self._keys[reference] = file_name(f"{name} {reference}" if is_taken else name)
        return [" ", Cite(self._keys[reference])]

    def lines(self) -> dict[str, str]:
        lines = {}
        for reference, key in self._keys.items():
            doi = f" doi:{reference.doi}" if reference.doi else ""
            lines[key] = f"{reference.text.rstrip('.')}.{doi}"
        return lines

    def bibtex(self) -> str:
        return "\n".join(_entry(key, reference) for reference, key in self._keys.items())


def _entry(key: str, reference: Reference) -> str:
    authors = " and ".join(map(_author, reference.authors)) or _protected(reference.organisation)
    publisher = reference.organisation if reference.authors else ""
    sorted_by = _text(reference.code) or key  # a style needs it where there is no author
    fields = {
        "author": authors,
        "key": "" if authors else sorted_by,
        "title": _protected(reference.title),
        "howpublished": _text(", ".join(filter(None, (reference.code, publisher)))),
        "journal": _text(reference.journal),
        "year": str(reference.year or ""),
        "volume": _text(reference.volume),
        "number": _text(reference.issue),
        "pages": _text(reference.pages),
        "doi": quote(reference.doi, safe="/:;()"),
        "note": _text(reference.note),
    }
    lines = "".join(f"  {name} = {{{text}}},\n" for name, text in fields.items() if text)
    return f"@{'article' if reference.journal else 'misc'}{{{key},\n{lines}}}\n"


def _author(author: str) -> str:
    """Braces keep a surname of several words whole, and keep BibTeX from reading commas or "and" in a name."""
    if author == OTHERS:
        return author
    surname, _, given = (part.strip() for part in author.partition(","))
    surname = _text(surname) if surname.isalpha() else _protected(surname)
    given = _protected(given) if "," in given or "and" in given.lower().split() else _text(given)
    return f"{surname}, {given}" if given else surname


def _protected(text: str) -> str:
    return f"{{{_text(text)}}}" if text else ""


def _text(text: str) -> str:
    """BibTeX counts escaped braces too."""
    return (
        breakable_latex(cell(text), LONGEST_WORD)
        .replace(r"\{", r"\textbraceleft{}")
        .replace(r"\}", r"\textbraceright{}")
    )

"""When two spellings are one label."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from frpbench.reading.headers import key

ACCENTS = re.compile("[\u0300-\u036f]")
# Letters that Unicode does not split into a plain one and an accent, as they are typed without their own key.
PLAIN_LETTERS = str.maketrans({"ı": "i", "ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "æ": "ae", "œ": "oe"})
FOOTNOTE = re.compile(r"(?<=\d{4})(\)?)[¹²³⁰⁴-⁹]+")  # after a year
BETWEEN_NAMES = re.compile(r"&|(?<=[^\W\d])(\s+(and|und|et|y)\s+|[-‐‑–])(?=[^\W\d])")
AND_OTHERS = re.compile(r"(?<=[^\W\d]),?\s+(et\.?\s?al|and others|u\.\s?a)\b\.?")
PUNCTUATION = re.compile(r"[\s.,;'’()\[\]]+(?!(?<=\d.)\d)")  # but not the point of 1.5


def folded(label: str) -> str:
    """Without case, accents, punctuation, "et al." or the "and" of two authors: "Lam & Teng (2004)" is lamteng2004."""
    decomposed = unicodedata.normalize("NFKD", FOOTNOTE.sub(r"\1", label))
    plain = ACCENTS.sub("", decomposed).casefold().translate(PLAIN_LETTERS)
    return PUNCTUATION.sub("", BETWEEN_NAMES.sub(" ", AND_OTHERS.sub(" ", plain)))


def labels_by_key(categories: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """A problem's labels, by the `key` of each of their spellings."""
    return {
        key(spelling): label for label, others in categories.items() for spelling in (*others, label) if key(spelling)
    }

"""A dataset's card."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from frpbench.core.errata import ADDED_FILE, ERRATA_FILE, AddedTest, Erratum, read_added, read_errata
from frpbench.core.reading import Reading
from frpbench.core.specimen_numbers import number_ranges
from frpbench.errors import InputError, unknown

CARD_FORMAT = 3
CARD_FILE = "card.toml"
PARTS = ("development", "exam")
# Never taken from the card of another dataset.
OWN_KEYS = "name official default variant_of based_on earlier_version_of stands_in_without skip studies confirmed"


@dataclass(frozen=True)
class Card:
    """Where a dataset's tests come from, and what was done to them."""

    name: str
    problem: str = ""
    title: str = ""
    version: str = "1"
    source: str = ""
    credit: str = ""
    doi: str = ""
    licence: str = ""  # empty where none is stated: a published site then shows no single test
    grouping: str = ""
    left_out: str = ""
    estimated: str = ""
    doubts: Sequence[str] = ()
    file: str = ""  # beside the card, or the name under which `url` is kept
    url: str = ""
    sha256: str = ""
    official: bool = False
    default: bool = False
    variant_of: str = ""
    stands_in_without: Sequence[str] = ()  # of a variant: its errors serve specimens that lack these columns
    read: Reading = field(default_factory=Reading)
    based_on: str = ""  # the dataset whose card and rows it starts from: by default, `variant_of`
    part: str = ""  # "development" if frpbench's learners were designed with it in view, and otherwise "exam"
    tests: int = 0  # how many it should hold; 0 where that is not stated
    groups: int = 0
    skip: str = ""  # the specimens to leave out, as "43-45, 70"
    studies: Mapping[str, str] = field(default_factory=dict)  # each group's specimens, written in the same way
    format: int = CARD_FORMAT
    earlier_version_of: str = ""  # it holds that dataset's rows as they stood at this card's `version`
    doubtful: str = ""  # specimens that are kept, but on which the leader may depend
    confirmed: Mapping[str, str] = field(default_factory=dict)  # each second source, and the specimens that it confirms
    warning: str = ""  # said beside every characteristic value that rests on these tests
    errata: Sequence[Erratum] = ()  # from the file beside the card, after those of its base
    added: Sequence[AddedTest] = ()  # from the file beside the card, or beside that of its base

    @property
    def sources(self) -> str:
        """`source`, and that of each study that was added."""
        added = (f"Added in version {own.version}: {own.study}, from {own.source.rstrip('.')}." for own in self.added)
        return " ".join(filter(None, [self.source, *dict.fromkeys(added)]))

    def at_version(self, version: str) -> Self:
        """Without the tests that were added later."""
        added = [test for test in self.added if int(test.version) <= _version_number(version)]
        return replace(self, version=version, added=tuple(added))

    @classmethod
    def from_mapping(cls, table: Mapping[str, Any]) -> Self:
        _check_type("read", table.get("read", {}), {})
        read = Reading(**_checked(Reading, table.get("read", {})))
        if "name" not in table:
            raise InputError("The card needs a name.")
        card = cls(**_checked(cls, {**table, "read": read, "errata": (), "added": ()}))
        if card.part not in ("", *PARTS):
            raise unknown("part", card.part, PARTS)
        for text in (card.skip, card.doubtful, *card.studies.values(), *card.confirmed.values()):
            number_ranges(text)
        if card.earlier_version_of and not card.version.isdecimal():
            raise InputError(f"The version of an earlier dataset must be a whole number, not {card.version!r}.")
        errata = tuple(Erratum(**erratum) for erratum in table.get("errata", ()))
        return replace(card, errata=errata, added=tuple(AddedTest(**test) for test in table.get("added", ())))

    @classmethod
    def from_file(cls, path: Path) -> "Card":
        """A card with no file of its own takes what it does not say from its base, in the folder beside its own."""
        card, _ = read_lineage(path)[-1]
        return card


def read_lineage(path: Path, dependants: Sequence[str] = ()) -> list[tuple[Card, Path]]:
    """The card and the folder of each dataset that this one is based on, and last its own."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        card = _own_card(table, path)
        base = card.earlier_version_of or card.based_on or card.variant_of
        if card.added and base and not card.file:
            raise InputError(f"Put {ADDED_FILE} beside the card of {base}. Its tests then reach this dataset too.")
        if card.based_on and card.format == 1:
            raise InputError("`based_on` needs format = 2.")
        if card.file and (card.based_on or card.earlier_version_of):
            raise InputError(f"A card that is based on {base} has that dataset's file. Remove `file`.")
        if card.file or not base or card.format == 1:
            return [(card.at_version(card.version), path.parent)]
        if base in dependants:
            raise InputError(f"{card.name} and {base} are based on each other.")
        bases = read_lineage(path.resolve().parents[1] / base / CARD_FILE, [*dependants, base])
    except (OSError, ValueError, InputError) as error:
        raise InputError(f"{path}: {error}") from None
    parent, _ = bases[-1]
    own = {key: getattr(card, key) for key in (*table, *OWN_KEYS.split())}
    own["based_on"] = base
    own["doubts"] = (*parent.doubts, *card.doubts)
    own["errata"] = (*parent.errata, *card.errata)
    if card.earlier_version_of:
        own["version"] = card.version
        own["errata"] = tuple(erratum for erratum in parent.errata if erratum.is_in(card.version))
    own["file"] = parent.file if parent.url else f"../{base}/{parent.file}"
    card = replace(parent, **own)
    return [*bases, (card.at_version(card.version), path.parent)]


def _own_card(table: Mapping[str, Any], path: Path) -> Card:
    """What a card says itself, with the errata and the added tests beside it."""
    if table.get("format") not in range(1, CARD_FORMAT + 1):
        raise InputError(
            f"The card has format {table.get('format')!r}; this release reads format = 1 to {CARD_FORMAT}."
        )
    if "errata" in table:
        raise InputError(f"Errata belong in {ERRATA_FILE}, beside the card.")
    if "added" in table:
        raise InputError(f"Added tests belong in {ADDED_FILE}, beside the card.")
    errata = read_errata(path.with_name(ERRATA_FILE))
    added = read_added(path.with_name(ADDED_FILE))
    return replace(Card.from_mapping(table), errata=errata, added=added)


def _version_number(version: str) -> int:
    if not version.isdecimal():
        raise InputError(f"A dataset with added tests needs a whole number as its version, not {version!r}.")
    return int(version)


def _checked(kind: type, table: Mapping[str, Any]) -> Mapping[str, Any]:
    names = [own.name for own in fields(kind)]
    blank = Card("") if kind is Card else kind()
    for key in table:
        if key not in names:
            raise unknown("key", key, names)
        _check_type(key, table[key], getattr(blank, key))
    return table


def _check_type(key: str, value: Any, default: Any) -> None:
    if isinstance(default, bool):
        fits, wanted = isinstance(value, bool), "true or false"
    elif isinstance(default, int):
        fits, wanted = type(value) is int and value >= 0, "a whole number"
    elif isinstance(default, tuple):
        fits = isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)
        wanted = 'a list of texts, such as ["a", "b"]'
    elif isinstance(default, dict):
        fits = isinstance(value, Mapping)
        if fits and key in ("map", "unit", "label", "studies", "confirmed"):
            fits = all(isinstance(item, str) for item in value.values())
        wanted = 'a table, such as { "a" = "b" }'
    else:
        fits, wanted = isinstance(value, str | type(default)), "a text in quotes"
    if not fits:
        raise InputError(f"{key} must be {wanted}, not {value!r}.")

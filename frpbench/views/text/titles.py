"""A card's own words count all its tests. These stand in for them where only some were run."""

from frpbench.core.card import Card


def is_whole(card: Card, count: int) -> bool:
    """Whether `count` tests are all that the card describes."""
    return count == card.tests if card.tests else not card.read.where


def dataset_title(card: Card, count: int) -> str:
    if is_whole(card, count):
        return card.title or card.name
    selection = f", where {card.read.where}" if card.read.where else ""
    return f"{count:,} tests of {card.name}{selection}"


def grouping_text(card: Card, count: int) -> str:
    """How the tests were grouped into studies. Words with numbers in them are quoted only of the whole dataset."""
    if is_whole(card, count) or not any(map(str.isdigit, card.grouping)):
        return card.grouping
    credit = ", which says that some of the grouping is model-labelled" if "model-labelled" in card.grouping else ""
    return f"As on the dataset's card{credit}."

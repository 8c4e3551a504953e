"""Lists of specimens, written as "43-45, 70"."""

from collections.abc import Iterable
from itertools import groupby

from frpbench.errors import InputError, first_few


def number_ranges(text: str) -> list[tuple[int, int]]:
    """The first and last number of each part of the list."""
    ranges = []
    for part in filter(str.strip, text.split(",")):
        first, dash, last = part.partition("-")
        ends = (first.strip(), last.strip() if dash else first.strip())
        if not all(end.isdecimal() for end in ends) or int(ends[0]) > int(ends[1]):
            raise InputError(f'{part.strip()!r} is no specimen\'s number, or range of them. Write them as "43-45, 70".')
        ranges.append((int(ends[0]), int(ends[1])))
    return ranges


def count_numbers(text: str) -> int:
    """How many different specimens the list names."""
    count = 0
    highest = -1
    for first, last in sorted(number_ranges(text)):
        count += max(0, last - max(first - 1, highest))
        highest = max(highest, last)
    return count


def ranges_text(numbers: Iterable[int], most: int | None = None) -> str:
    """The numbers as such a list, of `most` parts at the most."""
    parts = []
    for _, run in groupby(enumerate(sorted(set(numbers))), key=lambda placed: placed[1] - placed[0]):
        first, *others = [number for _, number in run]
        parts.append(f"{first}-{others[-1]}" if others else str(first))
    return first_few(parts, most)

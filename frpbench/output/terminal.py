"""Text for a terminal."""

import re
import shutil
import textwrap

CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With the characters spelled out that could move a cursor, or that XML (Word, Excel, SVG) cannot hold."""
    return CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def width() -> int:
    return max(60, min(shutil.get_terminal_size().columns, 120))


def wrapped(text: str, first: str = "", rest: str = "  ") -> str:
    return textwrap.fill(
        text, width(), initial_indent=first, subsequent_indent=rest, break_on_hyphens=False, break_long_words=False
    )

"""Users' text stays text in Markdown, LaTeX and a spreadsheet."""

import math
import re
import unicodedata

LATEX_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    '"': "''",
    "`": r"\`{}",
    **{"ø": r"{\o}", "Ø": r"{\O}", "ł": r"{\l}", "Ł": r"{\L}", "ß": r"{\ss}", "æ": r"{\ae}", "Æ": r"{\AE}"},
    **{"œ": r"{\oe}", "ı": r"{\i}", "–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''"},
}
LATEX_SYMBOLS = {
    **{"±": r"\pm", "×": r"\times", "·": r"\cdot", "≤": r"\leq", "≥": r"\geq", "−": "-", "′": "'", "°": r"^\circ"},
    **{"²": "^2", "³": "^3", "µ": r"\mu", "λ": r"\lambda", "Λ": r"\Lambda"},
    **{letter: "\\" + unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"},
    **{letter: "\\" + unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΦΨΩ"},
}
LATEX_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0323", "`'^~=u.\"rHvcd", strict=True)
)
CODE_POINT = re.compile(r"\{\[\}U\+([0-9A-F]{4,6})\{\]\}")  # as latex_text writes a character that it cannot set
MOST_QUOTED = 20


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|$~])", r"\\\1", text).replace("&", "&amp;").replace("<", "&lt;")


def latex_text(text: str) -> str:
    """ASCII that pdfLaTeX sets with no package. A character that its fonts lack is shown by its code point."""
    return "".join(map(_latex_character, unicodedata.normalize("NFC", text)))


def _latex_character(character: str) -> str:
    if character in LATEX_SYMBOLS:
        return rf"\ensuremath{{{LATEX_SYMBOLS[character]}}}"
    if character in LATEX_ESCAPES or " " <= character <= "~":
        return LATEX_ESCAPES.get(character, character)
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in LATEX_ACCENTS:
        return f"{{\\{LATEX_ACCENTS[accents[0]]}{{{letter}}}}}"
    return " " if character.isspace() else f"{{[}}U+{ord(character):04X}{{]}}"


def unset_in_latex(latex: str, quoting: bool = True) -> str:
    """A warning of the characters that stand in LaTeX as their codes; empty with none. Unless `quoting`, in ASCII."""
    lacking = list(dict.fromkeys(chr(int(code, 16)) for code in CODE_POINT.findall(latex)))
    if not lacking:
        return ""
    quoted = " ".join(lacking[:MOST_QUOTED]) + (" and more" if len(lacking) > MOST_QUOTED else "")
    return (
        f"pdfLaTeX cannot set {quoted if quoting else 'some characters'}, so each is shown by its code, as in "
        f"[U+{ord(lacking[0]):04X}]. For LaTeX, write those headers and names in Latin letters."
    )


def spreadsheet_text(text: str) -> str:
    """An apostrophe goes before any text that a spreadsheet would run as a formula."""
    starts_formula = text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if starts_formula and not _is_harmless(text) else text


def _is_harmless(text: str) -> bool:
    """A lone sign, or a label such as -1, is no formula."""
    try:
        return text in ("+", "-") or math.isfinite(float(text))
    except ValueError:
        return False

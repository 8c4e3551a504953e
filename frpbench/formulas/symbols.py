"""The symbol that a name stands for. It is spelt with a letter, an underscore and a subscript: ρ_f, f′_co, l_b/d_b."""

import re
import unicodedata

_LETTERS = "αβγδεζηθκμνξπρστφχψω"
GREEK = {unicodedata.name(letter).split()[-1].lower(): letter for letter in _LETTERS}
GREEK |= {"eps": "ε", "lam": "λ", "lambda": "λ", "Delta": "Δ"}
# fco, Asv and fctm are a letter with a subscript. What can be pronounced, such as gap or age, is a word.
LETTER_FIRST = re.compile(r"[A-Za-z]([A-Za-z]|[^\Waeiouy_][^\Waeiou_]{1,2}|y)?\d*|[^\WaeiouAEIOU_]{2}[aeiou]|fy[a-z]")
SPELLING = re.compile(r"([A-Za-zΑ-Ωα-ω])(′?)(?:_([^\W_]+(?:,[^\W_]+)*))?")


def symbol_for(name: str) -> str:
    """Ef gives E_f, eps_h gives ε_h and fl_max gives f_l,max. A word stays a word, and so does any other text."""
    if not (name.isidentifier() and name.isascii()) or "" in name.split("_"):
        return name
    first, *rest = name.split("_")
    letters = first.rstrip("0123456789")
    if letters in GREEK:
        letter, subscript = GREEK[letters], first.removeprefix(letters)
    elif _is_letter_first(first, rest):
        letter, subscript = first[0], first[1:]
    else:
        return name.replace("_", " ")
    subscripts = ",".join(GREEK.get(part, part) for part in (subscript, *rest) if part)
    return f"{letter}_{subscripts}" if subscripts else letter


def _is_letter_first(first: str, rest: list[str]) -> bool:
    is_acronym = first.isupper() and first[1:2].isalpha()
    is_phrase = len(rest) > 1 or first == "is" or bool(rest and len(first) > 2)
    return bool(LETTER_FIRST.fullmatch(first)) and not is_acronym and not is_phrase


def letters_of(symbol: str) -> list[tuple[str, str, str]]:
    """The letter, prime and subscript of each side of a ratio such as a/d. A word has none."""
    sides = [SPELLING.fullmatch(side) for side in symbol.split("/")]
    found = [(side[1], side[2], side[3] or "") for side in sides if side]
    return found if len(found) == len(sides) else []

"""Headers as the literature writes them: a symbol, perhaps in Greek or LaTeX, and perhaps a unit."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from frpbench.reading.units import unit_named

BRACKETS = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\]")
# "fco, MPa", "D/mm", "Ef_GPa", "D in mm", "strain%"
TRAILING = re.compile(r"(?:\s+in\s+|\s*[,/_:]\s*|\s+|(?=[%‰]))(?=\S+$)")
# What only looks like a unit there: V_n, f_cm, "hoop strain".
SUBSCRIPT = re.compile(r".* ([a-z]|strain)|[fe]\W? (cm|ft|in)", re.I)
GREEK = {
    "ε": "eps",
    "ϵ": "eps",
    "ɛ": "eps",
    "Ε": "EPS",
    "ρ": "rho",
    "Ρ": "RHO",
    "σ": "sigma",
    "λ": "lambda",
    "φ": "phi",
}


@dataclass(frozen=True)
class Header:
    name: str  # without its unit
    unit: str = ""
    stem: str = ""  # the name without a bracket that holds no known unit
    remark: str = ""  # what that bracket holds


@lru_cache(maxsize=2**12)
def split_header(text: str) -> Header:
    text = " ".join(text.translate(str.maketrans("（）［］【】", "()[][]")).split())[:200]
    for bracket in reversed(list(BRACKETS.finditer(text))):
        rest = " ".join(f"{text[: bracket.start()]} {text[bracket.end() :]}".split())
        if rest and (unit := unit_named(bracket[1] or bracket[2] or "")) is not None:
            return _with_remark(rest.rstrip(" ,"), unit)
    if unit := _unit_alone(text):
        return Header(text, unit, text)
    for gap in TRAILING.finditer(text):
        name, tail = text[: gap.start()], text[gap.end() :]
        if name and not SUBSCRIPT.fullmatch(f"{name} {tail}") and (unit := unit_named(tail)):
            return _with_remark(name, unit)
    return _with_remark(text, "")


def _unit_alone(text: str) -> str | None:
    """The unit of a header that holds nothing else. Without brackets, N, ft, lb and strain are names."""
    if BRACKETS.fullmatch(text):
        return unit_named(text[1:-1])
    unit = unit_named(text)
    is_name = unit == "fraction" or (len(text) <= 2 and unit not in ("mm", "kN", "%", "‰", "µε"))
    return None if is_name else unit


def _with_remark(name: str, unit: str) -> Header:
    remark = " ".join((bracket[1] or bracket[2] or "") for bracket in BRACKETS.finditer(name))
    return Header(name, unit, BRACKETS.sub("", name).strip() or name, remark)


@lru_cache(maxsize=2**12)
def symbol(name: str) -> str:
    """A name without what varies between writers: spaces, primes, subscript marks, Greek. Its case is kept."""
    name = re.sub("[¹²³⁰⁴-⁹]+", r"#\g<0>", name)  # d with a footnote mark 2 is not d2
    name = unicodedata.normalize("NFKD", name).translate(str.maketrans(GREEK))
    name = re.sub(r"\\(mathrm|text|rm|prime)|[ʹʼʻ]", "", name)
    name = re.sub("(var)?epsilon", "eps", name, flags=re.I)
    return "".join(character for character in name if character.isalnum() or character in "/#")


def key(name: str) -> str:
    return symbol(name).casefold()


def words(name: str) -> set[str]:
    """Of "Vexp/V_ACI": vexp, v and aci. Of "FailureMode": failure and mode."""
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))

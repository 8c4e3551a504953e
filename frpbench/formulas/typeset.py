"""Symbols and formulas as plain text, as LaTeX that needs amsmath alone, and as MathML.

A formula is set from its printed text, which a saved result holds, so that no plugin is needed.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from frpbench.core.problem import Column, Derived, Ratio
from frpbench.formulas import markup
from frpbench.formulas.boxes import Row
from frpbench.formulas.layout import Maths, Setter, symbol, words
from frpbench.formulas.symbols import letters_of, symbol_for
from frpbench.formulas.text import line_of, parse
from frpbench.formulas.tree import Step, UnprintableError, literal, names_in
from frpbench.output.phrases import name_and_unit
from frpbench.scoring.result import ModelInfo

PAGE = 62  # the width of a row of LaTeX, in digits: it fits the 345 pt of an article
PHONE = 24  # the stretch of a formula that a browser does not break
UNITS = {"fraction": "", "mm2": "mm²", "mm3": "mm³", "mm4": "mm⁴", "kNm": "kN·m"}


@dataclass(frozen=True)
class Typeset:
    """A symbol, or a line of a formula. `depth` is 1 or more for the steps of a function."""

    text: str
    maths: Maths
    depth: int = 0

    def broken(self, width: float = PAGE) -> list[Row]:
        """In rows of about this many digits' width."""
        return self.maths.rows(width - 2 * self.depth - 4)

    def rows(self, width: float = PAGE) -> list[str]:
        """LaTeX with no dollar signs. After {}, a sign is spaced as one between two terms."""
        first, *rest = map(markup.latex, self.broken(width))
        return [first, *(f"{{}} {row}" for row in rest)]

    @property
    def latex(self) -> str:
        first, *rest = self.rows()
        if not rest:
            return first
        return r"\begin{aligned}[t] &" + r" \\ &\qquad ".join([first, *rest]) + r" \end{aligned}"

    @property
    def mathml(self) -> str:
        """One math element, in which users' text is escaped."""
        return markup.mathml(self.maths.row)

    @property
    def html(self) -> str:
        """Several math elements, between which a browser may break the line."""
        return "<wbr>".join(map(markup.mathml, self.maths.rows(PHONE)))


@dataclass(frozen=True)
class Term:
    """A line of a formula's legend."""

    name: str
    symbol: Typeset
    meaning: str
    unit: str  # empty for a pure number


def symbol_of(quantity: Column | Derived | Ratio | str) -> Typeset:
    """Of a quantity, or of a bare name."""
    if isinstance(quantity, str):
        return typeset_symbol(symbol_for(quantity))
    return typeset_symbol(quantity.symbol or symbol_for(quantity.name))


def unit_text(unit: str) -> str:
    return UNITS.get(unit, unit)


def axis_label(quantity: Column | Derived | Ratio) -> str:
    """As in a figure: "f′co (MPa)"."""
    unit = unit_text(getattr(quantity, "unit", ""))
    return name_and_unit(symbol_of(quantity).text, unit)


def legend_of(info: ModelInfo) -> list[Term]:
    """The target, and every quantity that the formula shows. A result of an early release knows only their units."""
    described = info.symbols or {name: ("", "", unit) for name, unit in info.inputs.items()}
    return _terms(described, info)


def steps_of(info: ModelInfo) -> list[Term]:
    """The formula's own symbols. Another formula may use them for other things."""
    return _terms({name: ("", *described) for name, described in info.steps.items()}, info)


def _terms(described: Mapping[str, Sequence[str]], info: ModelInfo) -> list[Term]:
    spellings = spellings_of(info)
    return [
        Term(name, typeset_symbol(spellings.get(name) or symbol_for(name)), meaning, unit_text(unit))
        for name, (_, meaning, unit) in described.items()
    ]


def spellings_of(info: ModelInfo) -> dict[str, str]:
    return distinct({name: spelling for name, (spelling, _, _) in info.symbols.items()}, names_in(_steps(info.formula)))


def distinct(spellings: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
    """The symbols that are declared. Two names that would share a symbol are each shown as they are typed."""
    declared = {name: spelling for name, spelling in spellings.items() if spelling}
    holders: dict[str, list[str]] = {}
    for name in {*spellings, *names}:
        holders.setdefault(declared.get(name) or symbol_for(name), []).append(name)
    for sharing in holders.values():
        if len(sharing) > 1:
            declared |= {name: f"{name} " for name in sharing}  # the space makes it a word
    return declared


def formula_of(info: ModelInfo, constants: Mapping[str, float] | None = None) -> list[Typeset]:
    """A model's formula, line by line. `constants` are the values of a calibrated one."""
    return typeset(info.formula, spellings_of(info), constants=constants)


def typeset(
    text: str,
    symbols: Mapping[str, str] | None = None,
    digits: int | None = None,
    constants: Mapping[str, float] | None = None,
) -> list[Typeset]:
    """Lines of `name = expression`. Any other text is set as words."""
    setter, fitted = Setter(symbols or {}, digits), constants or {}
    steps = [
        replace(step, value=literal(fitted[step.name])) if step.name in fitted and not step.value else step
        for step in _steps(text)
    ]
    if steps:
        with suppress(UnprintableError, RecursionError):
            return [Typeset(line_of(step), setter.step(step), step.depth) for step in steps]
    return [Typeset(line, words(line)) for line in text.splitlines() if line.strip()]


@lru_cache(maxsize=256)
def _steps(text: str) -> Sequence[Step]:
    """None for text that is not a formula."""
    try:
        return parse(text)
    except UnprintableError:
        return []


def latex_block(lines: Sequence[Typeset]) -> str:
    """A display that may run over a page's end."""
    rows = []
    for line in lines:
        first, *rest = line.rows()
        indent = "&" + r"\quad " * line.depth
        rows += [indent + first, *(rf"{indent}\qquad {row}" for row in rest)]
    body = " \\\\\n".join(rows)
    return f"{{\\allowdisplaybreaks\n\\begin{{align*}}\n{body}\n\\end{{align*}}}}\n" if rows else ""


@lru_cache(maxsize=1024)
def typeset_symbol(spelling: str) -> Typeset:
    plain = spelling.replace("_", "") if letters_of(spelling) else spelling.strip()
    return Typeset(plain, symbol(spelling))

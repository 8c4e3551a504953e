"""Boxes as LaTeX that needs amsmath alone, and as MathML. Users' text is escaped in both."""

import html

from frpbench.formulas.boxes import MEDIUM, THIN, WIDE, Box, Cases, Fenced, Fraction, Root, Row, Script, Token, is_tall
from frpbench.output.escaping import LATEX_SYMBOLS, latex_text

COMMANDS = LATEX_SYMBOLS | {
    **{"ε": r"\varepsilon", "∞": r"\infty", "′": r"\prime", "∘": r"\circ"},
    **{"≠": r"\neq", "∈": r"\in", "∉": r"\notin", "→": r"\to"},
    **{"⌊": r"\lfloor", "⌋": r"\rfloor", "⌈": r"\lceil", "⌉": r"\rceil"},
    **{THIN.text: r"\,", MEDIUM.text: r"\;", WIDE.text: r"\quad"},
}
ELEMENTS = {"letter": "mi", "function": "mi", "number": "mn", "sign": "mo"}
SCRIPTS = {(True, False): "msub", (False, True): "msup", (True, True): "msubsup"}  # by what is below, and above
SPACES = {THIN.text: "0.167em", MEDIUM.text: "0.278em", WIDE.text: "1em"}


def latex(row: Row) -> str:
    """With no dollar signs."""
    return " ".join(map(_latex, row))


def _latex(box: Box) -> str:
    match box:
        case Token("word", text):
            return rf"\text{{{latex_text(text)}}}"
        case Token("function", name):
            return f"\\{name}"
        case Token("open" | "close" as side, text):
            return (r"\bigl" if side == "open" else r"\bigr") + COMMANDS.get(text, text)
        case Token(_, text):
            return COMMANDS.get(text, text)
        case Script(base, below, above):
            scripts = [f"{sign}{{{latex(row)}}}" for sign, row in (("_", below), ("^", above)) if row]
            return _latex(base) + "".join(scripts)
        case Fraction(above, below):
            return rf"\frac{{{latex(above)}}}{{{latex(below)}}}"
        case Root(inside):
            return rf"\sqrt{{{latex(inside)}}}"
        case Fenced(left, inside, right):
            opening, closing = (r"\left", r"\right") if is_tall(inside) else ("", "")
            return f"{opening}{COMMANDS.get(left, left)} {latex(inside)} {closing}{COMMANDS.get(right, right)}"
        case Cases(rows):
            body = r" \\ ".join(f"{latex(value)} & {latex(condition)}" for value, condition in rows)
            return rf"\begin{{cases}} {body} \end{{cases}}"


def mathml(row: Row) -> str:
    """One math element."""
    return f'<math xmlns="http://www.w3.org/1998/Math/MathML" displaystyle="true">{_row(row)}</math>'


def _row(row: Row) -> str:
    return f"<mrow>{''.join(map(_mathml, row))}</mrow>"


def _bracket(text: str, grows: bool) -> str:
    return f'<mo stretchy="{str(grows).lower()}">{text}</mo>'


def _mathml(box: Box) -> str:
    match box:
        case Token("word", text):
            return f"<mtext>{html.escape(text).replace(' ', '&#160;')}</mtext>"
        case Token("space", text):
            return f'<mspace width="{SPACES[text]}"></mspace>'
        case Token("open" | "close", text):
            return _bracket(text, grows=False)
        case Token(kind, text):
            return f"<{ELEMENTS[kind]}>{html.escape(text)}</{ELEMENTS[kind]}>"
        case Script(base, below, above):
            element = SCRIPTS[bool(below), bool(above)]
            return f"<{element}>{_mathml(base)}{''.join(_row(row) for row in (below, above) if row)}</{element}>"
        case Fraction(above, below):
            return f"<mfrac>{_row(above)}{_row(below)}</mfrac>"
        case Root(inside):
            return f"<msqrt>{_row(inside)}</msqrt>"
        case Fenced(left, inside, right):
            return f"<mrow>{_bracket(left, is_tall(inside))}{_row(inside)}{_bracket(right, is_tall(inside))}</mrow>"
        case Cases(rows):
            body = "".join(f"<mtr><mtd>{_row(value)}</mtd><mtd>{_row(when)}</mtd></mtr>" for value, when in rows)
            return f'<mrow>{_bracket("{", grows=True)}<mtable columnalign="left">{body}</mtable></mrow>'

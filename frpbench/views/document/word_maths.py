"""Boxes of mathematics as a native equation of Word."""

from collections.abc import Iterable
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from frpbench.formulas.boxes import Box, Cases, Fenced, Fraction, Root, Row, Script, Token


def equation(row: Row) -> Any:
    return _slot("oMath", row)


def _node(name: str, children: Iterable[Any] = (), value: str | None = None) -> Any:
    node = OxmlElement(f"m:{name}")
    node.extend(children)
    if value is not None:
        node.set(qn("m:val"), value)
    return node


def _slot(name: str, row: Row) -> Any:
    """LibreOffice parses each row, and gives up at a sign that lacks an operand. Such a sign is set as text."""
    boxes = list(row)
    for end in (0, -1):
        box = boxes[end]
        if isinstance(box, Token) and box.kind == "sign" and (end, box.text) != (0, "−"):
            boxes[end] = Token("word", box.text)
    return _node(name, map(_converted, boxes))


def _converted(box: Box) -> Any:
    match box:
        case Token(kind, text):  # a bracket whose partner is on another line is text too
            return _run(text, is_upright=kind not in ("letter", "number", "sign"))
        case Script(base, below, above):
            scripts = [_slot(name, row) for name, row in (("sub", below), ("sup", above)) if row]
            return _node("s" + "Sub" * bool(below) + "Sup" * bool(above), [_slot("e", [base]), *scripts])
        case Fraction(above, below):
            return _node("f", [_slot("num", above), _slot("den", below)])
        case Root(inside):
            no_degree = _node("radPr", [_node("degHide", value="1")])
            return _node("rad", [no_degree, _node("deg"), _slot("e", inside)])
        case Fenced(left, inside, right):
            return _fenced(left, _slot("e", inside), right)
        case Cases(rows):
            table = _node("m", [_node("mr", [_slot("e", cell) for cell in row]) for row in rows])
            return _fenced("{", _node("e", [table]), "")


def _fenced(left: str, inside: Any, right: str) -> Any:
    ends = _node("dPr", [_node("begChr", value=left), _node("endChr", value=right)])
    return _node("d", [ends, inside])


def _run(text: str, is_upright: bool) -> Any:
    content = _node("t")
    content.text = text
    content.set(qn("xml:space"), "preserve")
    style = [_node("rPr", [_node("nor")])] if is_upright else []
    font = OxmlElement("w:rFonts", {qn("w:ascii"): "Cambria Math", qn("w:hAnsi"): "Cambria Math"})
    properties = OxmlElement("w:rPr")
    properties.append(font)
    return _node("r", [*style, properties, content])

"""LaTeX as a small tree, which each format draws in its own way. It holds no markup or code."""

import html
from collections.abc import Sequence
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

Kind = Literal[
    "variable",
    "operator",
    "text",
    "row",
    "fraction",  # of a numerator and a denominator
    "root",  # of a body and an index
    "scripts",  # of a base, a subscript and a superscript
    "limits",  # of a base, and what stands below and above it
    "accent",  # of a base; its text is the combining character
    "table",  # of rows
    "brackets",  # of the opening one, a body and the closing one
]

DEEPEST = 20  # levels; Typst cannot go much further
_ACCENTS = {
    "^": "\u0302",
    "~": "\u0303",
    "¯": "\u0304",
    "―": "\u0305",
    "˙": "\u0307",
    "¨": "\u0308",
    "ˇ": "\u030c",
    "→": "\u20d7",
}
_SCRIPTS: dict[str, tuple[Kind, Sequence[str]]] = {
    "msub": ("scripts", ["below"]),
    "msup": ("scripts", ["above"]),
    "msubsup": ("scripts", ["below", "above"]),
    "munder": ("limits", ["below"]),
    "mover": ("limits", ["above"]),
    "munderover": ("limits", ["below", "above"]),
}


class Formula(NamedTuple):
    kind: Kind
    text: str = ""
    parts: Sequence["Formula"] = ()


NOTHING = Formula("row")


def formula(latex: str, *, is_block: bool) -> Formula | None:
    """None for LaTeX that is faulty, or has a command that the converter does not know."""
    latex = latex.replace("{aligned}", "{align*}")  # which it does know
    try:
        return _read(convert_to_element(latex, display="block" if is_block else "inline"), DEEPEST)
    except Exception:  # its errors have no base class
        return None


def _read(element: Element, levels: int) -> Formula:
    text = html.unescape(element.text or "")
    if not levels or text.startswith("\\"):
        raise ValueError(text)
    if element.tag in ("mi", "mo", "mn", "mtext", "mspace"):
        return _symbol(element, text)
    parts = [_read(child, levels - 1) for child in element]
    match element.tag, parts:
        case "mfrac", [above, below] if element.get("linethickness") == "0":
            return Formula("table", "", [Formula("row", "", [one]) for one in (above, below)])
        case "mfrac", [_, _]:
            return Formula("fraction", "", parts)
        case "msqrt" | "mroot", _:
            return Formula("root", "", parts if element.tag == "mroot" else [_row(parts), NOTHING])
        case "mover", [base, mark] if mark.text in _ACCENTS:
            return Formula("accent", _ACCENTS[mark.text], [base])
        case tag, [base, *rest] if tag in _SCRIPTS:
            kind, places = _SCRIPTS[tag]
            at = dict(zip(places, rest, strict=True))
            return Formula(kind, "", [base, at.get("below", NOTHING), at.get("above", NOTHING)])
        case "mtable" | "mtr", [_, *_]:
            return Formula("table" if element.tag == "mtable" else "row", "", parts)
        case "mrow", [opening, *body] if element[0].get("form") == "prefix":
            closing = body.pop() if element[-1].get("form") == "postfix" else Formula("operator")
            return Formula("brackets", "", [opening, _row(body), closing])
    return _row(parts)


def _symbol(element: Element, text: str) -> Formula:
    if element.tag == "mspace":
        return Formula("text", "\u2003" if element.get("linebreak") else "\u2009")
    if len(text) > 1 and text.isalpha() and element.tag != "mtext":  # such as sin
        return Formula("text", f"{text}\u2009")
    if element.tag == "mi" and text.isalpha() and element.get("mathvariant") != "normal":
        return Formula("variable", text)
    is_operator = element.tag in ("mi", "mo") and not text.isalnum()
    return Formula("operator" if is_operator else "text", text)


def _row(parts: Sequence[Formula]) -> Formula:
    """The parts side by side. The brackets around a matrix are to grow with it."""
    row: list[Formula] = []
    for part in (part for part in parts if part.text or part.parts):
        row.append(part)
        match row[-3:]:
            case [
                Formula("operator", "(" | "[" | "{" | "|" | "‖"),
                Formula("table"),
                Formula("operator"),
            ]:
                row[-3:] = [Formula("brackets", "", row[-3:])]
    return row[0] if len(row) == 1 else Formula("row", "", row)

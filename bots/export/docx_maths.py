"""A formula as an equation that Word can edit (Office Math Markup Language)."""

from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from bots.export.maths import NOTHING, Formula

_UNSEEN = Formula("text", "\u200b")
_NEED_OPERANDS = frozenset("=<>≤≥≠≈+−-*∗×/·|")


def equation(formula: Formula, *, is_block: bool) -> Any:
    inline = _holding("oMath", formula)
    return _element("oMathPara", inline) if is_block else inline


def _element(tag: str, *children: Any, value: str | None = None) -> Any:
    node = OxmlElement(f"m:{tag}", {} if value is None else {qn("m:val"): value})
    node.extend(children)
    return node


def _holding(tag: str, formula: Formula) -> Any:
    parts = list(formula.parts) if formula.kind == "row" else [formula]
    # LibreOffice shows an error for an operator that lacks an operand, so it gets an unseen one.
    if parts and parts[0].text in _NEED_OPERANDS - {"−", "+"}:
        parts.insert(0, _UNSEEN)
    if parts and parts[-1].text in _NEED_OPERANDS:
        parts.append(_UNSEEN)
    return _element(tag, *_draw(Formula("row", "", parts)))


def _draw(formula: Formula) -> list[Any]:
    match formula.kind, formula.parts:
        case "row", parts:
            return [node for part in parts for node in _draw(part)]
        case "fraction", [above, below]:
            return [_element("f", _holding("num", above), _holding("den", below))]
        case "root", [body, index]:
            hidden = _element("radPr", _element("degHide", value=str(int(index == NOTHING))))
            return [_element("rad", hidden, _holding("deg", index), _holding("e", body))]
        case "scripts" | "limits", [base, below, above]:
            attach = _scripts if formula.kind == "scripts" else _limits
            return attach(base, below, above)
        case "accent", [base]:
            mark = _element("accPr", _element("chr", value=formula.text))
            return [_element("acc", mark, _holding("e", base))]
        case "table", rows:
            cells = ([_holding("e", cell) for cell in row.parts] for row in rows)
            return [_element("m", *(_element("mr", *row) for row in cells))]
        case "brackets", [opening, body, closing]:
            pair = _element("begChr", value=opening.text), _element("endChr", value=closing.text)
            return [_element("d", _element("dPr", *pair), _holding("e", body))]
    return [_symbol(formula)] if formula.text else []


def _symbol(formula: Formula) -> Any:
    text = _element("t")
    text.text = formula.text
    text.set(qn("xml:space"), "preserve")
    is_upright = formula.kind == "text" and not formula.text[0].isdigit()
    return _element("r", *[_element("rPr", _element("nor"))][:is_upright], text)


def _scripts(base: Formula, below: Formula, above: Formula) -> list[Any]:
    present = {name: one for name, one in (("sub", below), ("sup", above)) if one != NOTHING}
    if not present:
        return _draw(base)
    tag = "s" + "".join(map(str.title, present))
    return [_element(tag, _holding("e", base), *(_holding(*one) for one in present.items()))]


def _limits(base: Formula, below: Formula, above: Formula) -> list[Any]:
    drawn = _draw(base)
    for tag, limit in (("limUpp", above), ("limLow", below)):
        if limit != NOTHING:
            drawn = [_element(tag, _element("e", *drawn), _holding("lim", limit))]
    return drawn

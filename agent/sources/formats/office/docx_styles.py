"""What a Word document's styles mean for its text."""

import re
from functools import cache

from lxml import etree

from agent.sources.formats.office.package import Element, attribute, local, remove

Look = dict[str, str]  # the properties that bear on meaning

VALUED = ("vertAlign", "color")
RAISED_BY_HAND = re.compile(r"-?(?:[6-9]|\d\d)")  # in half points; less only aligns a symbol
CODE_RUN = re.compile(r"code.*|source text|inline code|html code|verbatim char")
CODE_BLOCK = re.compile(r"code.*|source code|html preformatted|preformatted text")
QUOTE = ("quote", "intense quote", "block text")
NESTED_LIST = re.compile(r"list (?:bullet|number) ([2-5])")


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch) not in ("0", "false", "off")


class Styles:
    def __init__(self, part: Element | None) -> None:
        styles = () if part is None else part.iterfind("{*}style")
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self.name = cache(self._name)
        self._look = cache(self._inherited_look)

    def _name(self, style_id: str) -> str:
        style = self._styles.get(style_id)
        return (style_id if style is None else attribute(style.find("{*}name"))).lower()

    def has(self, name: str) -> bool:
        return any(self.name(style_id).startswith(name) for style_id in self._styles)

    def is_item(self, paragraph: Element) -> bool:
        is_numbered = paragraph.find("{*}pPr/{*}numPr") is not None
        return is_numbered or self.name(_style_of(paragraph)).startswith(("list b", "list n"))

    def of_paragraph(self, paragraph: Element) -> Look:
        return self._look(_style_of(paragraph))

    def of_run(self, run: Element, inherited: Look) -> Look:
        if (properties := next(run.iterchildren("{*}rPr"), None)) is None:
            return inherited
        style_id = attribute(properties.find("{*}rStyle"))
        code = {"code": "code"} if CODE_RUN.fullmatch(self.name(style_id)) else {}
        return inherited | self._look(style_id) | _look_of(properties) | code

    def _inherited_look(self, style_id: str) -> Look:
        look, seen = Look(), set()
        while (style := self._styles.get(style_id)) is not None and style_id not in seen:
            seen.add(style_id)
            for properties in style.iterchildren("{*}rPr", "{*}pPr"):
                look = _look_of(properties) | look
            style_id = attribute(style.find("{*}basedOn"))
        return look

    def adapt(self, body: Element, numbering: Element | None) -> None:
        """Restate the styles in the terms that anydoc goes by."""
        used = {self.name(attribute(style)) for style in body.iter("{*}pStyle")}
        # In Word, Heading 1 is a section under the Title. In Markdown, that is level two.
        shift = int({"title", "heading 1"} <= used)
        for style_id, style in self._styles.items():
            name, label = self.name(style_id), style.find("{*}name")
            if attribute(style, "type") != "paragraph" or label is None:
                continue
            for emphasis in list(style.iter("{*}b", "{*}i")):  # an italic Quote stresses nothing
                remove(emphasis)
            if heading := re.fullmatch(r"heading (\d)", name):
                _set(label, f"heading {min(int(heading[1]) + shift, 6)}")
            elif CODE_BLOCK.fullmatch(name):
                _set(label, "Source Code")
            elif name in QUOTE:
                _set(label, "Quote")
            elif (nested := NESTED_LIST.fullmatch(name)) and numbering is not None:
                _nest(style, numbering, int(nested[1]) - 1)


def _style_of(paragraph: Element) -> str:
    properties = next(paragraph.iterchildren("{*}pPr"), None)
    return "" if properties is None else attribute(properties.find("{*}pStyle"))


def _look_of(properties: Element) -> Look:
    look = {}
    for one in properties:
        name = local(one)
        if name in VALUED:
            look[name] = attribute(one)
        elif name == "rFonts":
            look["font"] = attribute(one, "ascii")
        elif name in ("vanish", "shd", "highlight"):
            look[name] = "on" if is_on(one) else "off"
        elif name == "position" and RAISED_BY_HAND.fullmatch(shift := attribute(one)):
            look["vertAlign"] = "subscript" if shift.startswith("-") else "superscript"
    return look


def _nest(style: Element, numbering: Element, depth: int) -> None:
    """List Bullet 2 is a list of its own to Word, which is only indented further."""
    for level in numbering.iterfind("*/{*}lvl"):
        is_alone = level.getnext() is None and attribute(level, "ilvl") == "0"
        if is_alone and attribute(level.find("{*}pStyle")) == attribute(style, "styleId"):
            _set(level, str(depth), "ilvl")
            for template in level.iterfind("{*}lvlText"):
                _set(template, attribute(template).replace("%1", f"%{depth + 1}"))


def _set(element: Element, value: str, name: str = "val") -> None:
    element.set(etree.QName(element, name), value)

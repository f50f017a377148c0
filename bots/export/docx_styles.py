"""An empty Word document with the styles and numbering that an article needs."""

from datetime import UTC, datetime
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from bots.export.parsing import is_right_to_left, primary_language

INDENT = Pt(22)
TEXT_WIDTH = Cm(16)  # of an A4 page, less its margins
LEVELS = 9  # of a list, in Word
PALE = {"val": "clear", "fill": "F3F4F6"}

_EAST_ASIAN = {"zh": "Microsoft YaHei", "ja": "Yu Gothic", "ko": "Malgun Gothic"}


def element(tag: str, *children: Any, **attributes: object) -> Any:
    """A piece of Word's XML, for what python-docx has no method for."""
    node = OxmlElement(f"w:{tag}", {qn(f"w:{k}"): str(value) for k, value in attributes.items()})
    node.extend(children)
    return node


def new_document(title: str, language: str) -> Document:
    document = docx.Document()
    properties = document.core_properties
    properties.title = title[:255]  # Word's limit
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm(2.5)
    _add_styles(document)
    _set_language(document, language)
    return document


def new_list(document: Document, *, ordered: bool, start: int) -> int:
    """The id of a numbering of its own, so that the list does not count on from an earlier one."""
    numbering = document.part.numbering_part.element
    definition = 1 + max(map(int, numbering.xpath("w:abstractNum/@w:abstractNumId")))
    levels = (
        element(
            "lvl",
            element("start", val=start),
            element("numFmt", val="decimal" if ordered else "bullet"),
            element("lvlText", val=f"%{level + 1}." if ordered else "•–"[level % 2]),
            element("pPr", element("ind", left=INDENT.twips * (level + 1), hanging=INDENT.twips)),
            ilvl=level,
        )
        for level in range(LEVELS)
    )
    numbering.num_lst[0].addprevious(element("abstractNum", *levels, abstractNumId=definition))
    return int(numbering.add_num(definition).numId)


def _add_styles(document: Document) -> None:
    styles = document.styles
    styles["Normal"].font.name = "Calibri"
    for level, size in enumerate((22, 15, 13, 11, 11, 11), 1):
        heading = styles[f"Heading {level}"]
        heading.font.size, heading.font.color.rgb = Pt(size), RGBColor(0x1F, 0x23, 0x28)
        heading.paragraph_format.space_before = Pt(16)
        heading.paragraph_format.space_after = Pt(6)
    for style in styles:
        if style.name.startswith("List "):  # evenly spaced, whatever their level
            style.element.pPr.remove_all("w:contextualSpacing")
            style.paragraph_format.space_after = Pt(4)

    quote = styles["Quote"]
    bar = element("left", val="single", sz=12, space=8, color="CCCCCC")
    quote.element.get_or_add_pPr().append(element("pBdr", bar))
    quote.font.italic, quote.paragraph_format.left_indent = False, Pt(10)
    quote.paragraph_format.space_before = Pt(10)

    link = styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER, builtin=True)
    link.font.underline, link.font.color.rgb = True, RGBColor(0x0B, 0x57, 0xD0)
    styles.add_style("Inline Code", WD_STYLE_TYPE.CHARACTER).font.name = "Courier New"

    styles.add_style("footnote reference", WD_STYLE_TYPE.CHARACTER, builtin=True)
    styles["footnote reference"].font.superscript = True
    styles["footnote reference"].style_id = "FootnoteReference"
    note = styles.add_style("footnote text", WD_STYLE_TYPE.PARAGRAPH, builtin=True)
    note.base_style, note.font.size = styles["Normal"], Pt(9)
    note.paragraph_format.space_after = Pt(2)
    image = styles.add_style("Image", WD_STYLE_TYPE.CHARACTER)
    frame = element("bdr", val="single", sz=4, space=2, color="CCCCCC")
    image.element.get_or_add_rPr().extend([frame, element("shd", **PALE)])
    image.font.color.rgb = link.font.color.rgb

    code = styles.add_style("Source Code", WD_STYLE_TYPE.PARAGRAPH)
    code.base_style = styles["Normal"]
    code.font.name, code.font.size = "Courier New", Pt(9.5)
    code.element.get_or_add_pPr().append(element("shd", **PALE))

    cell = styles.add_style("Table Text", WD_STYLE_TYPE.PARAGRAPH)
    cell.base_style = styles["Normal"]
    cell.paragraph_format.space_before = cell.paragraph_format.space_after = Pt(3)
    header = styles.add_style("Table Heading", WD_STYLE_TYPE.PARAGRAPH)
    header.base_style, header.font.bold = cell, True


def _set_language(document: Document, language: str) -> None:
    """Word picks its dictionary, its fonts and its direction by these."""
    [default] = document.styles.element.xpath("w:docDefaults//w:lang")
    primary = primary_language(language)
    if primary in _EAST_ASIAN:
        default.set(qn("w:eastAsia"), language)
        for fonts in document.styles.element.xpath(".//w:rFonts"):
            fonts.attrib.pop(qn("w:eastAsiaTheme"), None)
            fonts.set(qn("w:eastAsia"), _EAST_ASIAN[primary])
    elif is_right_to_left(language):
        default.set(qn("w:bidi"), language)
        document.styles["Normal"].element.get_or_add_pPr().append(element("bidi"))
    else:
        default.set(qn("w:val"), language)

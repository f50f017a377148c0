"""A Word document in Word's own styles, so that an edited copy can be read back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from typing import Any

from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.shared import Cm, Emu, Pt
from docx.table import Table
from docx.text.paragraph import Paragraph
from docx.text.run import Run
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from bots.export.docx_maths import equation
from bots.export.docx_notes import Footnote, Footnotes
from bots.export.docx_styles import (
    INDENT,
    LEVELS,
    PALE,
    TEXT_WIDTH,
    element,
    new_document,
    new_list,
)
from bots.export.parsing import parse, printable

PIXEL, TALLEST_PICTURE = Pt(0.75), Cm(20)
_ALIGNMENTS: dict[object, WD_ALIGN_PARAGRAPH] = {
    "text-align:center": WD_ALIGN_PARAGRAPH.CENTER,
    "text-align:right": WD_ALIGN_PARAGRAPH.RIGHT,
}


@dataclass(frozen=True)
class _Place:
    """Where a block goes: in the body or a footnote, and within which quotations and lists."""

    document: Document
    notes: Sequence[list[Token]]
    images: Mapping[str, bytes]
    story: Document | Footnote
    style: str | None = None
    depth: int = 0


def write(
    markdown: str, title: str, language: str, images: Mapping[str, bytes], *, is_basic: bool = False
) -> bytes:
    document = new_document(printable(title), language)
    add_article(document, markdown, images, is_basic=is_basic)
    return saved(document)


def add_article(
    document: Document, markdown: str, images: Mapping[str, bytes], *, is_basic: bool = False
) -> None:
    body, notes = parse(markdown, is_basic=is_basic)
    for node in SyntaxTreeNode(body).children:
        _add_block(node, _Place(document, notes, images, document))


def saved(document: Document) -> bytes:
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def _add_block(node: SyntaxTreeNode, place: _Place) -> None:
    match node.type:
        case "heading":
            _add_spans(place.story.add_paragraph(style=f"Heading {node.tag[1]}"), node, place)
        case "paragraph":
            _add_spans(_add_paragraph(place), node, place)
        case "fence" | "code_block":
            _add_paragraph(replace(place, style="Source Code")).add_run(node.content.rstrip("\n"))
        case "blockquote":
            for child in node.children:
                _add_block(child, replace(place, style="Quote"))
        case "bullet_list" | "ordered_list":
            _add_list(node, place)
        case "table":
            _add_table(node, place)
        case "hr":  # as text, since a border would not survive being read back
            place.story.add_paragraph("* * *").alignment = WD_ALIGN_PARAGRAPH.CENTER


def _add_paragraph(place: _Place) -> Paragraph:
    paragraph = place.story.add_paragraph(style=place.style)
    if place.depth:
        paragraph.paragraph_format.left_indent = INDENT * place.depth
    return paragraph


def _add_list(node: SyntaxTreeNode, place: _Place) -> None:
    ordered, depth = node.type == "ordered_list", place.depth
    numbering = new_list(place.document, ordered=ordered, start=int(node.attrs.get("start", 1)))
    style = ("List Number" if ordered else "List Bullet") + ("", " 2", " 3")[min(depth, 2)]
    for item in node.children:
        paragraph = place.story.add_paragraph(style=style)
        number = paragraph._p.get_or_add_pPr().get_or_add_numPr()  # type: ignore[attr-defined]
        number.extend(
            [element("ilvl", val=min(depth, LEVELS - 1)), element("numId", val=numbering)]
        )
        for index, child in enumerate(item.children):
            if index == 0 and child.type == "paragraph":
                _add_spans(paragraph, child, place)
            else:
                _add_block(child, replace(place, style="List Continue", depth=depth + 1))


def _add_table(node: SyntaxTreeNode, place: _Place) -> None:
    rows = [row for part in node.children for row in part.children]
    table = place.document.add_table(len(rows), len(rows[0].children), style="Table Grid")
    if isinstance(place.story, Footnote):
        place.story.element.append(table._tbl)
        table = Table(table._tbl, place.story)
    _fit_columns(table, rows)
    table.rows[0]._tr.get_or_add_trPr().append(element("tblHeader"))
    for row, source_row in zip(table.rows, rows, strict=True):
        for cell, source in zip(row.cells, source_row.children, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.style = "Table Heading" if source.type == "th" else "Table Text"
            paragraph.alignment = _ALIGNMENTS.get(source.attrs.get("style"))
            if source.type == "th":
                cell._tc.get_or_add_tcPr().append(element("shd", **PALE))
            _add_spans(paragraph, source, place)
    # Word has no space below a table, and joins two tables that touch.
    place.story.add_paragraph().paragraph_format.space_after = Pt(0)


def _fit_columns(table: Table, rows: list[SyntaxTreeNode]) -> None:
    """Share the page's width by how much each column holds, within bounds."""
    needs = [
        min(40, 8 + max(len(cell.children[0].content) for cell in cells))
        for cells in zip(*(row.children for row in rows), strict=True)
    ]
    for column, need in zip(table.columns, needs, strict=True):
        column.width = Emu(TEXT_WIDTH * need // sum(needs))
    for row in table.rows:
        for cell, column in zip(row.cells, table.columns, strict=True):
            cell.width = column.width


def _add_spans(paragraph: Paragraph, node: SyntaxTreeNode, place: _Place) -> list[Run]:
    """Add the text under `node`, and return the runs that hold it."""
    if not node.children:
        return _add_leaf(paragraph, node, place)
    runs = [run for child in node.children for run in _add_spans(paragraph, child, place)]
    for run in runs:
        match node.type:
            case "strong":
                run.bold = True
            case "em":
                run.italic = True
            case "s":
                run.font.strike = True
            case "mark":
                run.font.highlight_color = WD_COLOR_INDEX.YELLOW
    if node.type == "link":
        _link(paragraph, runs, str(node.attrs["href"]))
    return runs


def _add_leaf(paragraph: Paragraph, node: SyntaxTreeNode, place: _Place) -> list[Run]:
    match node.type:
        case "softbreak" | "hardbreak":
            return [paragraph.add_run("\n")]
        case "text" | "code_inline":
            return [paragraph.add_run(node.content, "Inline Code" if node.tag == "code" else None)]
        case "image" if node.attrs["src"] in place.images:
            return [_add_picture(paragraph, str(node.attrs["src"]), node.content, place)]
        case "image":  # exporting fetches nothing, so its description stands for it
            run = paragraph.add_run(node.content, "Image")
            if not node.attrs["is_linked"]:
                _link(paragraph, [run], str(node.attrs["src"]))
            return [run]
        case "maths":
            paragraph._p.append(equation(node.meta["formula"], is_block=node.meta["is_block"]))
        case "footnote_ref":
            mark = paragraph.add_run(style="footnote reference")
            if node.meta["is_first"]:
                mark.element.append(_add_note(place.notes[node.meta["number"] - 1], place))
            else:
                mark.text = str(node.meta["number"])
    return []


def _add_picture(paragraph: Paragraph, name: str, alt: str, place: _Place) -> Run:
    """At its size on a screen, unless the page is smaller. A copy's reader knows it by its name."""
    run, data = paragraph.add_run(), place.images[name]
    _, image = paragraph.part.get_or_add_image(BytesIO(data))
    width, height = PIXEL * image.px_width, PIXEL * image.px_height
    scale = min(1, (TEXT_WIDTH - INDENT * place.depth) / width, TALLEST_PICTURE / height)
    shape = run.add_picture(BytesIO(data), round(width * scale), round(height * scale))
    shape._inline.docPr.attrib.update({"name": name, "descr": alt})
    shape._inline.attrib.update({"distL": "0", "distR": "0"})  # or LibreOffice indents it
    return run


def _add_note(tokens: list[Token], place: _Place) -> Any:
    """Add a footnote, and return the reference to it."""
    note, blocks = Footnotes.of(place.document).add(), SyntaxTreeNode(tokens).children
    place = replace(place, story=note, style="footnote text", depth=0)
    if not blocks or blocks[0].type != "paragraph":
        _add_paragraph(place)
    for block in blocks:
        _add_block(block, place)
    note.add_number()
    return element("footnoteReference", id=note.element.get(qn("w:id")))


def _link(paragraph: Paragraph, runs: list[Run], url: str) -> None:
    if not runs:
        return
    link = element("hyperlink")
    link.set(
        qn("r:id"), paragraph.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    )
    runs[0].element.addprevious(link)
    link.extend(list(link.itersiblings()))
    for run in runs:
        if run.element.style is None:
            run.style = "Hyperlink"

"""A Word document in Word's own styles, so that an edited copy can be read back."""

from dataclasses import dataclass, replace
from io import BytesIO

from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.shared import Emu, Pt
from docx.table import Table
from docx.text.paragraph import Paragraph
from docx.text.run import Run
from markdown_it.tree import SyntaxTreeNode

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

_ALIGNMENTS: dict[object, WD_ALIGN_PARAGRAPH] = {
    "text-align:center": WD_ALIGN_PARAGRAPH.CENTER,
    "text-align:right": WD_ALIGN_PARAGRAPH.RIGHT,
}


@dataclass(frozen=True)
class _Within:
    """The quotations and lists that a block is in."""

    style: str | None = None
    depth: int = 0


def write(markdown: str, title: str, language: str) -> bytes:
    document = new_document(printable(title), language)
    for node in SyntaxTreeNode(parse(markdown)).children:
        _add_block(document, node, _Within())
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def _add_block(document: Document, node: SyntaxTreeNode, within: _Within) -> None:
    match node.type:
        case "heading":
            _add_spans(document.add_paragraph(style=f"Heading {node.tag[1]}"), node)
        case "paragraph":
            _add_spans(_add_paragraph(document, within), node)
        case "fence" | "code_block":
            paragraph = _add_paragraph(document, replace(within, style="Source Code"))
            paragraph.add_run(node.content.rstrip("\n"))
        case "blockquote":
            for child in node.children:
                _add_block(document, child, replace(within, style="Quote"))
        case "bullet_list" | "ordered_list":
            _add_list(document, node, within.depth)
        case "table":
            _add_table(document, node)
        case "hr":  # as text, since a border would not survive being read back
            document.add_paragraph("* * *").alignment = WD_ALIGN_PARAGRAPH.CENTER


def _add_paragraph(document: Document, within: _Within) -> Paragraph:
    paragraph = document.add_paragraph(style=within.style)
    if within.depth:
        paragraph.paragraph_format.left_indent = INDENT * within.depth
    return paragraph


def _add_list(document: Document, node: SyntaxTreeNode, depth: int) -> None:
    ordered = node.type == "ordered_list"
    numbering = new_list(document, ordered=ordered, start=int(node.attrs.get("start", 1)))
    style = ("List Number" if ordered else "List Bullet") + ("", " 2", " 3")[min(depth, 2)]
    for item in node.children:
        paragraph = document.add_paragraph(style=style)
        number = paragraph._p.get_or_add_pPr().get_or_add_numPr()
        number.extend(
            [element("ilvl", val=min(depth, LEVELS - 1)), element("numId", val=numbering)]
        )
        for index, child in enumerate(item.children):
            if index == 0 and child.type == "paragraph":
                _add_spans(paragraph, child)
            else:
                _add_block(document, child, _Within("List Continue", depth + 1))


def _add_table(document: Document, node: SyntaxTreeNode) -> None:
    rows = [row for part in node.children for row in part.children]
    table = document.add_table(len(rows), len(rows[0].children), style="Table Grid")
    _fit_columns(table, rows)
    table.rows[0]._tr.get_or_add_trPr().append(element("tblHeader"))
    for row, source_row in zip(table.rows, rows, strict=True):
        for cell, source in zip(row.cells, source_row.children, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.style = "Table Heading" if source.type == "th" else "Table Text"
            paragraph.alignment = _ALIGNMENTS.get(source.attrs.get("style"))
            if source.type == "th":
                cell._tc.get_or_add_tcPr().append(element("shd", **PALE))
            _add_spans(paragraph, source)
    # Word has no space below a table, and joins two tables that touch.
    document.add_paragraph().paragraph_format.space_after = Pt(0)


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


def _add_spans(paragraph: Paragraph, node: SyntaxTreeNode) -> list[Run]:
    """Add the text under `node`, and return the runs that hold it."""
    if node.type in ("softbreak", "hardbreak"):
        return [paragraph.add_run("\n")]
    if node.type in ("text", "code_inline"):
        return [paragraph.add_run(node.content, "Inline Code" if node.tag == "code" else None)]
    runs = [run for child in node.children for run in _add_spans(paragraph, child)]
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


def _link(paragraph: Paragraph, runs: list[Run], url: str) -> None:
    link = element("hyperlink", *(run.element for run in runs))
    link.set(
        qn("r:id"), paragraph.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    )
    paragraph._p.append(link)
    for run in runs:
        if run.element.style is None:
            run.style = "Hyperlink"

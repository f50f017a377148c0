"""Word's footnotes, which python-docx does not write."""

from typing import Any

from docx.blkcntnr import BlockItemContainer
from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.parts.story import StoryPart
from docx.text.paragraph import Paragraph

from bots.export.docx_styles import element


class Footnotes(StoryPart):
    @classmethod
    def if_any(cls, document: Document) -> "Footnotes | None":
        parts = document.part.related_parts.values()
        return next((part for part in parts if isinstance(part, cls)), None)

    @classmethod
    def of(cls, document: Document) -> "Footnotes":
        """The document's footnotes, which are added to it when first wanted."""
        main = document.part
        if part := cls.if_any(document):
            return part
        rules = [
            element("footnote", element("p", element("r", element(kind))), type=kind, id=number)
            for number, kind in enumerate(("separator", "continuationSeparator"), -1)
        ]
        name, root = PackURI("/word/footnotes.xml"), element("footnotes", *rules)
        part = cls(name, CONTENT_TYPE.WML_FOOTNOTES, root, main.package)
        main.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
        return part

    def add(self) -> "Footnote":
        note = element("footnote", id=len(self.element) - 1)
        self.element.append(note)
        return Footnote(note, self)


class Footnote(BlockItemContainer):
    def __init__(self, note: Any, part: Footnotes) -> None:
        super().__init__(note, part)
        self.element = note

    def _add_paragraph(self) -> Paragraph:
        self.element.append(paragraph := element("p"))
        return Paragraph(paragraph, self)

    def add_number(self) -> None:
        """Open the note's first paragraph with its number."""
        first = self.element[0]
        style = element("rPr", element("rStyle", val="FootnoteReference"))
        first.insert(1, element("r", style, element("footnoteRef")))
        space = Paragraph(first, self).add_run(" ")
        first.insert(2, space.element)

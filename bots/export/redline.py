"""Two versions as one Word document, with the differences as tracked changes."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from datetime import UTC, datetime
from itertools import count, groupby, zip_longest
from typing import Any, NamedTuple

from docx.document import Document
from docx.oxml.ns import qn

from agent.document.diffs import Change, changes, paired, tokens
from bots.export.docx import add_article, saved
from bots.export.docx_notes import Footnotes
from bots.export.docx_styles import element, new_document
from bots.export.parsing import printable

AUTHOR = "Copydesk"
_ID, _PICTURE = qn("w:id"), qn("wp:docPr")


class _Word(NamedTuple):
    """A word of a paragraph, or an equation, a picture or the mark of a footnote."""

    text: str
    source: Any  # the run that holds it, or the equation
    link: Any  # the hyperlink around it, or None

    @property
    def is_text(self) -> bool:
        return self.source.tag == qn("w:r") and bool(self.source.text)


def write(before: str, after: str, title: str, language: str, images: Mapping[str, bytes]) -> bytes:
    """Accepting every change gives `after`, and rejecting every one gives `before`."""
    document = new_document(printable(title), language)
    old, new = (_written(document, markdown, images) for markdown in (before, after))
    comparison = _Comparison(document)
    document.element.body[:0] = list(comparison.blocks(old, new))
    comparison.finish()
    return saved(document)


def _written(document: Document, markdown: str, images: Mapping[str, bytes]) -> list[Any]:
    add_article(document, markdown, images)
    blocks = document.element.body[:-1]  # the last holds the page's size
    del document.element.body[:-1]
    return list(blocks)


def _text(node: Any) -> str:
    leaves = node.iter(qn("w:t"), qn("m:t"), _PICTURE)
    return "".join(leaf.text or leaf.get("name", "") + leaf.get("descr", "") for leaf in leaves)


def _outline(node: Any) -> str:
    """The tags and values in a piece of XML: the same for two that look the same."""
    return "" if node is None else repr([(one.tag, one.values()) for one in node.iter()])


class _Comparison:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._ids = count(1)
        self._now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self._lists: dict[int, int] = {}  # what each old list's numbering has become
        part = Footnotes.if_any(document)
        notes = part.element[2:] if part else []  # after the two rules
        self._notes = {note.get(_ID): note for note in notes}

    def blocks(self, old: Sequence[Any], new: Sequence[Any]) -> Iterator[Any]:
        """Paragraphs and tables, or the rows of a table."""
        for was, now in paired([_text(one) for one in old], [_text(one) for one in new]):
            if was is not None and now is not None and _kind(old[was]) == _kind(new[now]):
                yield self._changed(old[was], new[now])
                continue
            if was is not None:
                yield self._whole(old[was], "del")
            if now is not None:
                yield self._whole(new[now], "ins")

    def finish(self) -> None:
        """Put deleted items in the list that is left, and drop the notes of unchanged marks."""
        body = self._document.element.body
        for number in body.iter(qn("w:numId")):
            number.val = self._lists.get(number.val, number.val)
        for position, picture in enumerate(body.iter(_PICTURE), 1):  # each side counted from 1
            picture.set("id", str(position))
        used = {mark.get(_ID) for mark in body.iter(qn("w:footnoteReference"))}
        for name in self._notes.keys() - used:
            self._notes[name].getparent().remove(self._notes[name])
        # LibreOffice gives the notes to the marks by their order, whatever their ids.
        for mark in body.iter(qn("w:footnoteReference")):
            note = self._notes[mark.get(_ID)]
            note.getparent().append(note)

    def _changed(self, old: Any, new: Any) -> Any:
        if new.tag == qn("w:tbl"):
            rows = list(self.blocks(old.tr_lst, new.tr_lst))
            new[:] = [new.tblPr, new.tblGrid, *rows]
        elif new.tag == qn("w:tr"):
            for was, now in zip(old.iter(qn("w:p")), list(new.iter(qn("w:p"))), strict=True):
                self._changed(was, now)
        else:
            numbers = (one.xpath("w:pPr/w:numPr/w:numId/@w:val") for one in (old, new))
            self._lists |= {int(a): int(b) for a, b in zip_longest(*numbers) if a and b}
            before, after = list(self._words(old)), list(self._words(new))
            looks = ([self._look(word) for word in side] for side in (before, after))
            self._fill(
                new,
                [
                    (change, (before if change == "del" else after)[span])
                    for change, span in changes(*looks)
                ],
            )
        return new

    def _whole(self, block: Any, change: Change) -> Any:
        for row in block.iter(qn("w:tr")):
            row.get_or_add_trPr().append(self._revision(change))
        for paragraph in list(block.iter(qn("w:p"))):
            self._fill(paragraph, [(change, list(self._words(paragraph)))])
            paragraph.get_or_add_pPr().append(element("rPr", self._revision(change)))
        return block

    def _words(self, paragraph: Any) -> Iterator[_Word]:
        for child in paragraph:
            link = child if child.tag == qn("w:hyperlink") else None
            for source in [child] if link is None else link:
                if source.tag == qn("w:r") and source.text:
                    yield from (_Word(word, source, link) for word in tokens(source.text))
                elif source.tag != qn("w:pPr"):
                    yield _Word("", source, link)

    def _look(self, word: _Word) -> tuple[str, ...]:
        """What must be equal for a word to be unchanged. One address has one id."""
        address = "" if word.link is None else word.link.get(qn("r:id"))
        if word.is_text:
            return word.text, _outline(word.source.rPr), address
        if word.source.find(qn("w:drawing")) is not None:
            return "picture", _text(word.source), address
        note = self._note_of(word)
        return (
            (_text(word.source), _outline(word.source)) if note is None else ("note", _text(note))
        )

    def _note_of(self, word: _Word) -> Any:
        mark = word.source.find(qn("w:footnoteReference"))
        return None if mark is None else self._notes[mark.get(_ID)]

    def _fill(self, paragraph: Any, stretches: list[tuple[Change, list[_Word]]]) -> None:
        paragraph.clear_content()
        for change, words in stretches:
            for (source, link), alike in groupby(words, key=lambda word: (word.source, word.link)):
                first, *rest = alike
                node = deepcopy(source)
                if first.is_text:
                    node.text = "".join(word.text for word in (first, *rest))
                if change != "same":
                    if (note := self._note_of(first)) is not None:
                        self._whole(note, change)
                    node = self._revision(change, node)
                if link is not None:
                    node = element("hyperlink", node)
                    node.attrib.update(link.attrib)
                paragraph.append(node)

    def _revision(self, change: Change, *runs: Any) -> Any:
        revision = element(change, *runs, id=next(self._ids), author=AUTHOR, date=self._now)
        if change == "del":
            for text in revision.iter(qn("w:t")):
                text.tag = qn("w:delText")
        return revision


def _kind(block: Any) -> object:
    """Only blocks of one kind can be compared word by word."""
    if block.tag == qn("w:p"):
        return block.style
    return len(block.tblGrid) if block.tag == qn("w:tbl") else block.tag

"""anydoc's document as Markdown.

Its own Markdown leaves merged cells empty, and escapes brackets that a returned draft needs.
"""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

import anydoc

from agent.document.images import NAME, as_markdown
from agent.sources.documents import Contents, Gap
from agent.sources.formats import notation
from agent.sources.formats.office.package import MARKS, NEW_PARAGRAPH
from agent.sources.formats.rows import Row, paragraphs_of

CODE = re.compile("{}(.*?){}".format(*MARKS["code"]), re.DOTALL)
ANY_MARK = re.compile(f"[{''.join(map(''.join, MARKS.values()))}{NEW_PARAGRAPH}]")
EMPHASIS = {"strike": "~~", "bold": "**", "italic": "*"}
LETTERED = {"lower_alpha": "a", "upper_alpha": "A"}


def render(document: anydoc.Document, *, is_spreadsheet: bool = False) -> Contents:
    renderer = _Renderer(document, is_spreadsheet)
    parts = [renderer.blocks(document.blocks), *renderer.footnotes()]
    text = ANY_MARK.sub("", "\n\n".join(filter(None, parts)).replace(NEW_PARAGRAPH, " "))
    gaps = [Gap("pictures", str(count)) for count in [renderer.unread["pictures"]] if count]
    gaps += [Gap("objects", str(count)) for count in [renderer.unread["objects"]] if count]
    return Contents(text, tuple(gaps))


class _Renderer:
    def __init__(self, document: anydoc.Document, is_spreadsheet: bool) -> None:
        self._is_spreadsheet = is_spreadsheet
        self._notes = {note.id: note for note in document.notes}
        self._numbers: dict[str, int] = {}  # of the notes, in the order of their marks
        self.unread = Counter[str]()

    def blocks(self, blocks: Iterable[anydoc.Block] | None) -> str:
        texts, due, mark = [], None, "."
        for block in blocks or ():
            if (listing := block.list) and listing.marker != "bullet":
                # Markdown counts on through two lists that touch, unless their marks differ.
                if due != listing.start:
                    mark = ")" if due is not None and mark == "." else "."
                texts.append(self._list(listing, mark))
                due = listing.start + len(listing.items)
            elif text := self._block(block):
                texts.append(text)
                due = None
        return "\n\n".join(filter(None, texts))

    def footnotes(self) -> list[str]:
        return [
            _hanging(f"[^{number}]: ", self.blocks(self._notes[name].blocks), 4)
            for name, number in list(self._numbers.items())
        ]

    def _block(self, block: anydoc.Block) -> str:
        match block.kind:
            case "paragraph":
                parts = self._inlines(block.content).split(NEW_PARAGRAPH)
                return "\n\n".join(filter(None, map(notation.paragraph, parts)))
            case "heading":
                words = " ".join(self._inlines(block.content).split())
                return words and f"{'#' * min(block.level or 1, 6)} {words}"
            case "list" if block.list:
                return self._list(block.list)
            case "table" if block.table:
                return self._table(block.table)
            case "block_quote":
                lines = self.blocks(block.blocks).splitlines()
                return "\n".join(f"> {line}".rstrip() for line in lines)
            case "code_block":
                fence = _backticks(block.text or "", 3)
                return f"{fence}{block.lang or ''}\n{_with_scripts(block.text or '')}\n{fence}"
            case "math":
                return notation.formula(block.text or "", is_block=True)
        return "* * *"

    def _list(self, listing: anydoc.List, mark: str = ".") -> str:
        items = []
        for number, item in enumerate(listing.items, listing.start):
            marker = "- " if listing.marker == "bullet" else f"{number}{mark} "
            body = ""
            for block in item.blocks:
                if text := self._block(block):
                    body += (body and ("\n" if block.kind == "list" else "\n\n")) + text
            # The text may refer to "clause 4.2" or "(b)", which Markdown cannot number.
            if label := item.marker_label or _letter(listing.marker, number):
                is_usual = label.strip("().") == str(number) or listing.marker == "bullet"
                marker, body = (marker, body) if is_usual else ("- ", f"{label} {body}")
            if body:
                items.append(_hanging(marker, body, len(marker)))
        return "\n".join(items)

    def _table(self, table: anydoc.Table, *, is_nested: bool = False) -> str:
        """Every place that a merged cell covers gets its text, so that each row stands alone."""
        grid = table.grid
        if table.kind == "layout":
            return self.blocks(b for row in grid for s in row if s.cell for b in s.cell.blocks)
        width = max(map(len, grid), default=0)
        rows: list[Row] = []
        for slots in grid:
            row = Row([], is_grouping=any(s.cell and 1 < s.cell.col_span < width for s in slots))
            rows.append(row)
            for slot in slots:
                if cell := slot.cell:
                    row.cells.append(self._cell(cell))
                    continue
                down, across = slot.origin_row or 0, slot.origin_col or 0
                origin = grid[down][across].cell
                is_title = origin and origin.col_span == width and across < len(row.cells)
                row.cells.append("" if is_title else rows[down].cells[across])
        if self._is_spreadsheet:
            return paragraphs_of(rows)
        if is_nested:
            return notation.table_in_cell([row.cells for row in rows])
        return notation.table([row.cells for row in rows])

    def _cell(self, cell: anydoc.Cell) -> str:
        parts = (
            self._table(b.table, is_nested=True) if b.table else self._block(b) for b in cell.blocks
        )
        return " ".join(" ".join(parts).split())

    def _inlines(self, inlines: list[anydoc.Inline] | None) -> str:
        shown = (inline for inline in inlines or () if inline.kind != "anchor")
        return "".join(
            "".join(map(self._inline, group))
            if marks is None
            else self._text("".join(inline.text or "" for inline in group), marks)
            for marks, group in groupby(shown, _emphasis_of)
        )

    def _text(self, text: str, marks: str) -> str:
        text = _with_scripts(text)
        if self._is_spreadsheet:  # a cell's bold says nothing, and its text is never a draft
            return f"~~{text}~~" if "~" in marks else text
        if "`" in marks:
            text, marks = MARKS["code"][0] + text + MARKS["code"][1], marks.replace("`", "")
        pieces = CODE.split(text.replace("".join(reversed(MARKS["code"])), ""))
        text = "".join(
            _code_span(piece) if position % 2 else notation.escaped(piece)
            for position, piece in enumerate(pieces)
        )
        core = text.strip()
        return text.replace(core, marks + core + marks[::-1], 1) if marks and core else text

    def _inline(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "link":
                text, target = self._inlines(inline.content), inline.target
                if not target or target.kind == "anchor" or not text.strip():
                    return text
                url = target.value.replace(" ", "%20")
                return f"<{url}>" if text == url and "://" in url else f"[{text}]({url})"
            case "note_ref" if inline.note_id in self._notes:
                return f"[^{self._numbers.setdefault(inline.note_id, len(self._numbers) + 1)}]"
            case "math":
                return notation.formula(inline.text or "")
            case "checkbox":
                return notation.checkbox(bool(inline.checked))
            case "line_break":
                return "  \n"
            case "image" if NAME.match(inline.alt or ""):  # see `described`
                name, _, alt = (inline.alt or "").partition(" ")
                return as_markdown(name, alt)
            case "image":
                is_object = (inline.alt or "").startswith("Embedded object")
                self.unread["objects" if is_object else "pictures"] += 1
        return ""


def _emphasis_of(inline: anydoc.Inline) -> str | None:
    """The marks that open a piece of text. None for anything but text."""
    if inline.kind != "text" or not (style := inline.style):
        return None
    marks = "".join(mark for name, mark in EMPHASIS.items() if getattr(style, name))
    return marks + "`" * style.code


def _with_scripts(text: str) -> str:
    for script in notation.SCRIPTS:
        opening, closing = MARKS[script]
        if opening in text:
            pieces = re.split(f"[{opening}{closing}]", text.replace(closing + opening, ""))
            pieces[1::2] = [notation.scripted(piece, script) for piece in pieces[1::2]]
            text = "".join(pieces)
    return text


def _letter(marker: str, number: int) -> str:
    first = LETTERED.get(marker)
    return f"{chr(ord(first) + number - 1)}." if first and 1 <= number <= 26 else ""


def _hanging(marker: str, body: str, indent: int) -> str:
    return marker + textwrap.indent(body, " " * indent).lstrip()


def _backticks(code: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", code))])


def _code_span(code: str) -> str:
    fence, space = _backticks(code, 1), " " * ("`" in code)
    return f"{fence}{space}{code}{space}{fence}"


def described(name: str, alt: str) -> str:
    """A picture's description, led by its name if it is an attached image that we exported."""
    return f"{name} {alt}" if NAME.fullmatch(name) else alt


def plain(text: str) -> str:
    """Text from a mended file, on one line and without marks."""
    return " ".join(ANY_MARK.sub("", _with_scripts(text)).split())

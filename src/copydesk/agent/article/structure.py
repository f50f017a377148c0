"""An article's sections and paragraphs. Taking one apart and joining it again is exact."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import count, pairwise
from typing import Literal

from markdown_it import MarkdownIt

from copydesk.memory.shapes import Article, Section

FRONT = "front"  # the id of the section that holds the title
SIMILAR_HEADINGS = 0.6

_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
_block_parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")


@dataclass(frozen=True)
class Block:
    """A heading, paragraph, list, table or fence."""

    section: str
    label: str  # "title", "2.heading" or "2.3": how a model points at it
    kind: Literal["heading", "prose", "code"]
    text: str
    gap: str  # the white space after it
    level: int = 0  # of a heading


@dataclass(frozen=True)
class _Piece:
    kind: Literal["heading", "prose", "code"]
    raw: str
    level: int


def _pieces(markdown: str) -> list[_Piece]:
    """Cut text where each top-level block starts, dropping nothing."""
    if not markdown:
        return []
    metadata = re.match(r"---\n\w+:.*?\n---\n+", markdown, re.DOTALL)
    if metadata:
        return [_Piece("code", metadata[0], 0), *_pieces(markdown[metadata.end() :])]
    offsets = [0, *(line.end() for line in re.finditer(r"\r\n?|\n", markdown))]
    tokens = [t for t in _block_parser.parse(markdown) if t.level == 0 and t.map]
    if not tokens:
        return [_Piece("prose", markdown, 0)]
    starts = [0, *(offsets[token.map[0]] for token in tokens[1:] if token.map), len(markdown)]
    pieces = []
    for token, (start, end) in zip(tokens, pairwise(starts), strict=True):
        if token.type == "heading_open":
            pieces.append(_Piece("heading", markdown[start:end], int(token.tag[1])))
        else:
            is_code = token.type in ("fence", "code_block", "hr")
            pieces.append(_Piece("code" if is_code else "prose", markdown[start:end], 0))
    return pieces


def parse(markdown: str) -> Article:
    """Divide text at its main headings. Text without any is one section."""
    pieces = _pieces(markdown)
    first = next((i for i, piece in enumerate(pieces) if piece.kind != "code"), 0)
    levels = [piece.level for piece in pieces[first + 1 :] if piece.level]
    has_title = bool(pieces) and 0 < pieces[first].level < min(levels, default=7)
    body = first + 1 if has_title else 0
    main = min((piece.level for piece in pieces[body:] if piece.level), default=0)
    starts = [i for i in range(body, len(pieces)) if pieces[i].level == main] if main else [body]
    return [
        Section(id=f"s{number}" if number else FRONT, text="".join(p.raw for p in pieces[a:b]))
        for number, (a, b) in enumerate(pairwise([0, *starts, len(pieces)]))
    ]


def text_of(article: Iterable[Section]) -> str:
    return "".join(section["text"] for section in article)


def blocks(article: Article) -> list[Block]:
    found = []
    for number, section in enumerate(article):
        paragraphs = count(1)
        pieces = _pieces(section["text"])
        head = next((piece for piece in pieces if piece.kind != "code"), None)
        for piece in pieces:
            if piece is head and piece.kind == "heading":
                label = f"{number}.heading" if number else "title"
            else:
                label = f"{number}.{next(paragraphs)}"
            text = piece.raw.rstrip()
            found.append(
                Block(section["id"], label, piece.kind, text, piece.raw[len(text) :], piece.level)
            )
    return found


def is_main_heading(block: Block) -> bool:
    return block.label == "title" or block.label.endswith(".heading")


def patch(article: Article, texts: dict[str, str]) -> Article:
    """Give blocks, by label, new text; an empty text removes one. All else stays identical."""
    patched = {section["id"]: "" for section in article}
    for block in blocks(article):
        text = texts.get(block.label, block.text)
        if text or block.label not in texts:
            patched[block.section] += text + block.gap
    return [Section(id=name, text=text) for name, text in patched.items()]


def spaced(article: Article, like: Article) -> Article:
    """Restore the blank line after each section that was last in `like`, and no longer is."""
    *others, last = article
    return [
        *(
            Section(id=section["id"], text=section["text"].rstrip("\n") + "\n\n")
            if section["id"] == like[-1]["id"] and section["text"]
            else section
            for section in others
        ),
        last,
    ]


def new_section(name: str, heading: str, body: str, level: int = 2) -> Section:
    parts = [f"{'#' * level} {heading}" if heading else "", body.strip()]
    return Section(id=name, text="".join(f"{part}\n\n" for part in parts if part))


def unused_id(taken: Iterable[str]) -> str:
    numbers = [int(name[1:]) for name in taken if name != FRONT]
    return f"s{max(numbers, default=0) + 1}"


def heading_words(heading: str) -> str:
    """A heading without its Markdown marks."""
    return re.sub(r"^\s*#+\s*|\s+#+\s*$|\n[=-]+\s*$", "", heading).strip()


def heading_of(section: Section) -> str:
    head = next((piece for piece in _pieces(section["text"]) if piece.kind != "code"), None)
    return heading_words(head.raw.rstrip()) if head and head.kind == "heading" else ""


def title_of(article: Article) -> str:
    """The title or, failing one, the first words."""
    return heading_of(article[0]) or heading_words(text_of(article).strip().split("\n")[0])[:60]


def body_of(article: Article) -> str:
    """All but the title."""
    return "".join(block.text + block.gap for block in blocks(article) if block.label != "title")


def with_known_ids(article: Article, known: Sequence[tuple[str, str]]) -> Article:
    """Give each section the id of the known (id, heading) that it matches, or else a new one."""
    front, *sections = article
    unmatched = dict(known)
    names: dict[int, str] = {}
    for threshold in (1.0, SIMILAR_HEADINGS):
        for position, section in enumerate(sections):
            heading = heading_of(section).casefold()
            likeness = {
                name: SequenceMatcher(None, heading, other.casefold()).ratio()
                for name, other in unmatched.items()
            }
            best = max(likeness, key=likeness.__getitem__, default="")
            if position not in names and best and likeness[best] >= threshold:
                names[position] = best
                del unmatched[best]
    for position in range(len(sections)):
        if position not in names:
            # A new heading in a known one's place is that section, renamed.
            renamed = len(sections) == len(known) and known[position][0] in unmatched
            taken = [*dict(known), *names.values()]
            names[position] = known[position][0] if renamed else unused_id(taken)
    return [front, *(Section(id=names[i], text=s["text"]) for i, s in enumerate(sections))]


def appearance(markdown: str) -> str:
    """The same for any two ways to write the same thing, such as `*a*` and `_a_`."""
    return " ".join(_markdown.render(markdown).split())

"""An article's sections and paragraphs. Taking one apart and joining it again is exact."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import count, pairwise
from typing import Literal

from agent.document.front_matter import FRONT_MATTER, retitled, title_in
from agent.document.markdown import block_tokens, line_starts
from agent.document.text import shortened, without_markup
from memory.articles import Article, Section

FRONT = "front"  # the id of the section that holds the title
SIMILAR_HEADINGS = 0.6
LONGEST_STAND_IN = 60  # characters, for a title

Kind = Literal["heading", "prose", "code"]  # "code" is whatever no rewrite may touch

_PROSE = {
    f"{kind}_open" for kind in ("paragraph", "bullet_list", "ordered_list", "blockquote", "table")
}
# Plain text has no marks for its title: it is a short first line that is not a sentence.
_PLAIN_TITLE = re.compile(r"\s*[^\s>|*+!\d-][^\n]{0,90}(?<![.,:;!…\s。，：；！\"”)\]])\n\s*\n")


@dataclass(frozen=True)
class Block:
    """A heading, paragraph, list, table or fence; or front matter, a footnote or an image."""

    section: str
    label: str  # "title", "2.heading" or "2.3": how a model points at it
    kind: Kind
    text: str
    gap: str  # the white space after it
    level: int = 0  # of a heading

    @property
    def marks(self) -> str:
        """What goes before new words, to keep a heading one."""
        return f"{'#' * self.level} " if self.level else ""


@dataclass(frozen=True)
class _Piece:
    kind: Kind
    raw: str
    level: int = 0


@lru_cache(maxsize=2048)  # every step takes the same sections apart again
def _pieces(markdown: str) -> Sequence[_Piece]:
    """Cut text where each top-level block starts, dropping nothing."""
    if not markdown:
        return []
    lines = line_starts(markdown)
    tokens = [token for token in block_tokens(markdown) if token.level == 0]
    if not tokens:
        return [_Piece("prose", markdown)]
    starts = [0, *(lines[token.map[0]] for token in tokens[1:] if token.map), len(markdown)]
    pieces = []
    for token, (start, end) in zip(tokens, pairwise(starts), strict=True):
        raw = markdown[start:end]
        if token.type == "heading_open":
            pieces.append(_Piece("heading", raw, int(token.tag[1])))
        else:
            is_prose = token.type in _PROSE and _has_prose(raw)
            pieces.append(_Piece("prose" if is_prose else "code", raw))
    return pieces


def _has_prose(block: str) -> bool:
    prose = without_markup(block)
    return prose == block or any(map(str.isalnum, prose))


def cut_into_blocks(markdown: str) -> list[str]:
    """The source of each block, with the white space after it."""
    return [piece.raw for piece in _pieces(markdown)]


def parse(markdown: str) -> Article:
    """Divide text at its main headings. Text without any is one section."""
    pieces = _pieces(markdown)
    body = _after_title(pieces)
    main = min((piece.level for piece in pieces[body:] if piece.level), default=0)
    starts = [i for i in range(body, len(pieces)) if pieces[i].level == main] if main else [body]
    return [
        Section(id=f"s{number}" if number else FRONT, text="".join(p.raw for p in pieces[a:b]))
        for number, (a, b) in enumerate(pairwise([0, *starts, len(pieces)]))
    ]


def _after_title(pieces: Sequence[_Piece]) -> int:
    """Where the text proper begins: after any front matter, and after the title if there is one."""
    start = 1 if pieces and FRONT_MATTER.match(pieces[0].raw) else 0
    if len(pieces) <= start + 1:
        return start
    first, *rest = pieces[start:]
    if first.level != 1 and title_in(pieces[0].raw):
        return start
    outranks_all = all(first.level < piece.level for piece in rest if piece.level)
    is_title = outranks_all or first.level == rest[0].level if first.level else _is_plain(first)
    return start + is_title


def _is_plain(title: _Piece) -> bool:
    return title.kind == "prose" and bool(_PLAIN_TITLE.fullmatch(title.raw))


def _head(section: Section, pieces: Sequence[_Piece]) -> _Piece | None:
    """The piece that is a section's heading, or the article's title."""
    first = next((piece for piece in pieces if piece.kind != "code"), None)
    if first and first.level != 1 and title_in(section["text"]):
        return None
    is_head = first and (first.level or (section["id"] == FRONT and _is_plain(first)))
    return first if is_head else None


def text_of(article: Iterable[Section]) -> str:
    return "".join(section["text"] for section in article)


def blocks(article: Article) -> list[Block]:
    found = []
    for number, section in enumerate(article):
        paragraphs, pieces = count(1), _pieces(section["text"])
        head = _head(section, pieces)
        for piece in pieces:
            if piece is head:
                label = f"{number}.heading" if number else "title"
            else:
                label = f"{number}.{next(paragraphs)}"
            kind, text = "heading" if piece is head else piece.kind, piece.raw.rstrip()
            gap = piece.raw[len(text) :]
            found.append(Block(section["id"], label, kind, text, gap, piece.level))
    return found


def is_main_heading(block: Block) -> bool:
    return block.label == "title" or block.label.endswith(".heading")


def _has_title_block(article: Article) -> bool:
    return bool(_head(article[0], _pieces(article[0]["text"])))


def spaced(article: Article, like: Article) -> Article:
    """End with a blank line each section that is followed by another than it was in `like`."""
    neighbours = set(pairwise(section["id"] for section in like))
    result = list(article)
    for position, (section, following) in enumerate(pairwise(article)):
        text = section["text"]
        if (
            text
            and not text.endswith("\n\n")
            and (section["id"], following["id"]) not in neighbours
        ):
            result[position] = Section(id=section["id"], text=text.removesuffix("\n") + "\n\n")
    return result


def with_title(article: Article, title: str) -> Article:
    """Give an article without a title block a title: in its front matter, or else below that."""
    front, *sections = article
    text = front["text"]
    if title_in(text):
        text = retitled(text, title)
    elif FRONT_MATTER.match(text):
        matter = _pieces(text)[0].raw
        line_end = "" if matter.endswith("\n") else "\n"
        text = f"{matter}{line_end}# {title}\n\n{text.removeprefix(matter)}"
    else:
        text = f"# {title}\n\n{text}"
    return [Section(id=FRONT, text=text), *sections]


def new_section(name: str, heading: str, body: str, level: int = 2) -> Section:
    parts = [f"{'#' * level} {heading}" if heading else "", body.strip()]
    return Section(id=name, text="".join(f"{part}\n\n" for part in parts if part))


def unused_id(taken: Iterable[str]) -> str:
    numbers = [int(name[1:]) for name in taken if name != FRONT]
    return f"s{max(numbers, default=0) + 1}"


def heading_words(heading: str) -> str:
    """A heading without its Markdown marks."""
    return re.sub(r"^[\s\ufeff]*#+\s*|(?<!\s)\s+#+\s*$|\n[=-]+\s*$", "", heading).strip()


def heading_of(section: Section) -> str:
    head = _head(section, _pieces(section["text"]))
    return heading_words(head.raw.rstrip()) if head else title_in(section["text"])


def title_of(article: Article) -> str:
    """The title or, failing one, the first words."""
    openings = (block.text.strip() for block in blocks(article) if block.kind != "code")
    return heading_of(article[0]) or shortened(heading_words(next(openings, "")), LONGEST_STAND_IN)


def title_outside_body(markdown: str) -> str:
    """The title, if only the front matter has it."""
    title = title_in(markdown)
    return title if title and not _has_title_block(parse(markdown)) else ""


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

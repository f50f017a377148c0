"""Split Markdown into messages that each fit a platform and each render on their own."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum, auto

import regex
from markdown_it.token import Token

from agent.document.markdown import chat_parser, code_in_message
from agent.document.text import sentence_ends


class _Cut(IntEnum):
    """The kinds of place where a part may begin, best first."""

    BLOCK = auto()
    ITEM = auto()
    LINE = auto()
    SENTENCE = auto()
    WORD = auto()
    SPAN_EDGE = auto()
    AWKWARD = auto()  # inside a span, or between a heading and its text


@dataclass(frozen=True)
class _Frame:
    """A stretch of code, table or quotation, with the markup that a piece of it needs."""

    start: int
    end: int
    opening: str
    closing: str = ""


_BLOCKS = chat_parser().disable("inline")
# Not before a word that would turn into a bullet, heading or fence at the start of a line.
_WORD_BREAK = regex.compile(r"(?:[ \t]|[，、；：](?![”’]))(?![-+*#>|=]+\s|\d+[.)]\s|[`~]{3})(?=\S)")
_SPAN = regex.compile(
    r"\\.|(?P<span>"
    r"!?\[(?:\\.|[^\[\]\\]|\[[^\[\]]*+\])*+\]\((?:[^()\n]|\([^()\n]*+\))*+\)"
    r"|<[^<>\s]++>|https?://[!-~]++"
    r"|(?P<mark>\*{1,3}|~~)(?=\S)(?:\\.|(?!(?P=mark)).)++(?<=\S)(?P=mark))"
)
_MARKERS = regex.compile(r"(?:[ \t>]|(?:[-+*]|\d+[.)])(?=[ \t]))+")
_INK = regex.compile(r"[^\s\x1c-\x1f]")  # what `str.strip` keeps
_GRAPHEME = regex.compile(r"\\?\X")  # an escape stays with what it escapes


def split(markdown: str, fits: Callable[[str], bool]) -> list[str]:
    """Cut at the best boundaries into parts that `fits`, which must accept any one character."""
    source = _Source(regex.sub(r"\r\n?", "\n", markdown).rstrip())
    parts = []
    start = source.skip_space(0)
    while start < len(source.text):
        part, end = _take(source, start, fits)
        parts.append(part)
        start = source.skip_space(end)
    return parts


def _take(source: "_Source", start: int, fits: Callable[[str], bool]) -> tuple[str, int]:
    """The part that begins at `start`, and where it ends."""
    # A table's header or a fence's opening line may itself leave no room: then go without.
    for render in (source.framed, source.bare):
        for end in _ends(source, start, render, fits):
            if fits(part := render(start, end)):
                return part, end
    raise ValueError("The limit leaves no room for a single character.")


def _ends(
    source: "_Source", start: int, render: Callable[[int, int], str], fits: Callable[[str], bool]
) -> Iterator[int]:
    """Where the part that begins at `start` could end, best first."""
    size = len(source.text)
    room = _longest(lambda length: fits(render(start, start + length)), size - start)
    if not room:
        return
    limit = source.skip_space(start + room)
    if limit == size:
        yield size
    for cuts in source.cuts.values():
        index = bisect_right(cuts, limit)
        if not index or (cut := cuts[index - 1]) <= start:
            continue
        following = cuts[index] if index < len(cuts) else size
        # A short part is worth it only if that keeps what follows in one piece.
        if cut - start >= room / 2 or (
            following - cut <= 4 * room and fits(source.framed(cut, following))
        ):
            yield cut
    graphemes = _GRAPHEME.finditer(source.text, start, limit + 1)
    yield from reversed([match.end() for match in graphemes if match.end() <= limit])
    yield limit


def _longest(holds: Callable[[int], bool], most: int) -> int:
    """The greatest length that holds, found without trying any much greater."""
    ceiling = 1
    while ceiling < most and holds(ceiling):
        ceiling *= 2
    lengths = range(ceiling // 2 + 1, min(ceiling, most) + 1)
    return ceiling // 2 + bisect_left(lengths, True, key=lambda length: not holds(length))


class _Source:
    """A text, the places where it can be cut, and how to show any stretch of it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._lines = [0, *(match.end() for match in regex.finditer("\n", text)), len(text)]
        self._frames: list[_Frame] = []
        self._kinds = {match.end(): _Cut.WORD for match in _WORD_BREAK.finditer(text)}
        for end in sentence_ends(text):
            if (following := self.skip_space(end)) == end or following in self._kinds:
                self._kinds[following] = _Cut.SENTENCE
        self._kinds |= dict.fromkeys(map(self.skip_space, self._lines), _Cut.LINE)
        blocks = [(token, token.map[0], token.map[1]) for token in _BLOCKS.parse(text) if token.map]
        for token, first, _ in blocks:
            if token.level == 0:
                self._kinds[self._ink_of(first)] = _Cut.BLOCK
            elif token.level == 1 and token.type != "inline":
                position = self._ink_of(first)
                self._kinds[position] = min(self._kinds[position], _Cut.ITEM)
        for block in blocks:
            self._protect(*block)
        # Each list holds the cuts of its kind and of every better one.
        self.cuts = {
            worst: sorted(position for position, kind in self._kinds.items() if kind <= worst)
            for worst in _Cut
        }

    def skip_space(self, position: int) -> int:
        ink = _INK.search(self.text, position)
        return ink.start() if ink else len(self.text)

    def bare(self, start: int, end: int) -> str:
        return self.text[start:end].rstrip()

    def framed(self, start: int, end: int) -> str:
        """The stretch, reopening the block that it begins in and closing the one it ends in."""
        before = self.text[self._lines[bisect_right(self._lines, start) - 1] : start]
        opened, closed = self._frame_at(start), self._frame_at(end)
        margin = _margin(before) if opened or before.isspace() else ""
        part = (opened.opening if opened else "") + margin + self.bare(start, end)
        part += closed.closing if closed else ""
        return part if self._kinds.get(start) == _Cut.BLOCK else _outdent(part)

    def _frame_at(self, position: int) -> _Frame | None:
        index = bisect_right(self._frames, position, key=lambda frame: frame.start)
        return self._frames[index - 1] if index and position < self._frames[index - 1].end else None

    def _ink_of(self, line: int) -> int:
        return self.skip_space(self._lines[line])

    def _protect(self, token: Token, first: int, after: int) -> None:
        """Note what a cut inside the block on these lines would harm."""
        start, end = self._ink_of(first), self._lines[after]
        match token.type:
            case "heading_open":
                self._avoid(start, self._ink_of(after) + 1)
            case "paragraph_open" | "tr_open":
                self._protect_spans(start, end)
                self._avoid(start, start + len(_markers(self.text[start:end])) + 1)
                if token.type == "paragraph_open" and self.text[start] == ">":
                    self._frames.append(_Frame(start + 1, end, ""))
            case "table_open":
                header = self.text[self._lines[first] : self._lines[first + 2]]
                self._frames.append(_Frame(self._lines[first + 2], end, header))
                self._avoid(start, min(self._ink_of(first + 2) + 1, end))
            case "fence":
                line = self.text[self._lines[first] : self._lines[first + 1]]
                fence = line.index(token.markup)
                margin = _margin(line[:fence])
                opening, closing = margin + line[fence:], f"\n{margin}{token.markup}"
                body_end = self._lines[min(first + 1 + token.content.count("\n"), after)]
                last = self.skip_space(body_end)
                is_closed = self.text[body_end:end].strip(" \t\n>").startswith(token.markup)
                stop = last + 1 if is_closed else end
                self._frames.append(_Frame(self._lines[first + 1], stop, opening, closing))
                self._avoid(start, min(self._ink_of(first + 1) + 1, end))
                if is_closed:
                    self._avoid(last - 1, end)

    def _protect_spans(self, start: int, end: int) -> None:
        spans = [(start + a, start + b) for _, a, b in code_in_message(self.text[start:end])]
        spans += [match.span() for match in _SPAN.finditer(self.text, start, end) if match["span"]]
        for first, last in spans:
            self._kinds.setdefault(first, _Cut.SPAN_EDGE)
            self._kinds.setdefault(last, _Cut.SPAN_EDGE)
            self._avoid(first, last)

    def _avoid(self, start: int, end: int) -> None:
        for position in self._kinds.keys() & range(start + 1, end):
            self._kinds[position] = _Cut.AWKWARD


def _markers(line: str) -> str:
    """The indent, bullets and quotation marks that a line opens with."""
    return match[0] if (match := _MARKERS.match(line)) else ""


def _margin(line: str) -> str:
    """What keeps another line inside the quotations and list items that this one is in."""
    return regex.sub(r"[^\t>]", " ", _markers(line))


def _outdent(part: str) -> str:
    """Move a part that begins deep in a list to the left, where it cannot be taken for code."""
    lines = part.split("\n")
    indent = len(lines[0])
    for number, line in enumerate(lines):
        if line.strip():
            indent = min(indent, len(line) - len(line.lstrip(" ")))
        lines[number] = line[indent:]
    return "\n".join(lines)

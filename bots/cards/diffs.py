"""Show what changed between two versions of a text: in a message, or as a redline file."""

import html
from bisect import bisect, insort
from collections.abc import Iterable, Iterator
from itertools import pairwise, product, zip_longest
from typing import Literal, NamedTuple

import regex
from rapidfuzz.distance import LCSseq

from bots.messages.escaping import escape

_CONTEXT = 8  # words kept on each side of a change
_SEARCH = 40  # how many paragraphs away to look for a paragraph's new version
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
_LETTERS = rf"[\w--[{_UNSPACED}]]+"
# A word, or one character of anything else, with the space before it.
_WORD = regex.compile(rf"\s*+(?:{_LETTERS}(?:['’.]{_LETTERS})*|\X)", regex.VERSION1)
# Emphasis cannot cross a line, and a long stretch may have to be split between messages.
_STRETCH = regex.compile(r"(\s*)(\S(?:.{0,600}\S)?(?!\S)|\S{1,600})")
_MARKS = {"same": "", "del": "~~", "ins": "**"}
_HAIR_SPACE = "\u200a"
_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ max-width: 42rem; margin: 2rem auto; padding: 0 1rem; font: 17px/1.7 sans-serif }}
header {{ color: #555; border-bottom: 1px solid #ccc }}
p {{ white-space: pre-wrap; overflow-wrap: anywhere }}
.heading {{ font-size: 1.25em; font-weight: bold }}
del {{ color: #a40e26; background: #ffebe9 }}
ins {{ color: #055d20; background: #dafbe1 }}
</style>
<header>{title}</header>
{body}
"""


class _Run(NamedTuple):
    kind: Literal["same", "del", "ins"]
    text: str


def word_diff(before: str, after: str) -> str:
    """The changed paragraphs as Markdown; empty if no more than spacing changed."""
    changed = [runs for runs in _compare(before, after) if any(run.kind != "same" for run in runs)]
    return "\n\n".join(_markdown(_elide(runs)) for runs in changed)


def redline(before: str, after: str, title: str) -> bytes:
    """The whole text as a web page, with the changes marked."""
    body = "\n".join(map(_html, _compare(before, after)))
    return _PAGE.format(title=html.escape(title), body=body).encode()


def _compare(before: str, after: str) -> Iterator[list[_Run]]:
    """Every paragraph of both texts in reading order, an edited one appearing once."""
    old, new = _paragraphs(before), _paragraphs(after)
    old_next = new_next = 0
    for block in LCSseq.opcodes(old, new).as_matching_blocks():
        for was, now in _pair(old[old_next : block.a], new[new_next : block.b]):
            yield from _compare_paragraph(was, now)
        old_next, new_next = block.a + block.size, block.b + block.size
        yield from ([_Run("same", paragraph)] for paragraph in new[block.b : new_next])


def _paragraphs(text: str) -> list[str]:
    parts = regex.split(r"\n\s*\n", "\n".join(text.splitlines()))
    return [part.strip() for part in parts if part.strip()]


def _pair(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Match each paragraph with the one it most likely became, keeping both in order."""
    old_words, new_words = ([_bare(_WORD.findall(text)) for text in side] for side in (old, new))
    candidates = sorted(
        (LCSseq.normalized_distance(old_words[was], new_words[now]), was, now)
        for was, shift in product(range(len(old)), range(-_SEARCH, _SEARCH + 1))
        if 0 <= (now := was * len(new) // len(old) + shift) < len(new)
    )
    pairs = [(-1, -1), (len(old), len(new))]
    for distance, was, now in candidates:
        index = bisect(pairs, (was, now))
        above, below = pairs[index - 1], pairs[index]
        if distance < 0.7 and above[0] < was < below[0] and above[1] < now < below[1]:
            insort(pairs, (was, now))
    for above, (was, now) in pairwise(pairs):
        yield from zip_longest(old[above[0] + 1 : was], new[above[1] + 1 : now], fillvalue="")
        if was < len(old):
            yield old[was], new[now]


def _compare_paragraph(old: str, new: str) -> list[list[_Run]]:
    """One paragraph with its changes marked or, if little of it is left, the old and the new."""
    runs = list(_compare_words(_WORD.findall(old), _WORD.findall(new)))
    kept = sum(len(run.text) for run in runs if run.kind == "same")
    if kept > 0.4 * min(len(old), len(new)):
        return [runs]
    return [[run] for run in (_Run("del", old), _Run("ins", new)) if run.text]


def _compare_words(old: list[str], new: list[str]) -> Iterator[_Run]:
    old_next = new_next = 0
    for block in LCSseq.opcodes(_bare(old), _bare(new)).as_matching_blocks():
        old_end, new_end = block.a + block.size, block.b + block.size
        same = "".join(new[block.b : new_end])
        at_edge = block.a == block.b == 0 or (old_end, new_end) == (len(old), len(new))
        # A stray "the" or 的 between two changes reads better as part of one change.
        if not at_edge and block.size < 3 and len(same.strip().encode()) <= 6:
            continue
        if same and not same[0].isspace() and old[block.a][0].isspace() and block.a > old_next:
            same = f" {same}"  # the space that followed the deleted words
        runs = (
            _Run("del", "".join(old[old_next : block.a])),
            _Run("ins", "".join(new[new_next : block.b])),
            _Run("same", same),
        )
        yield from (run for run in runs if run.text)
        old_next, new_next = old_end, new_end


def _bare(words: list[str]) -> list[str]:
    return [word.strip() for word in words]


def _elide(runs: list[_Run]) -> Iterator[_Run]:
    for index, run in enumerate(runs):
        words = _WORD.findall(run.text) if run.kind == "same" else []
        context = _CONTEXT if len(run.text) > 2 * len(words) else 2 * _CONTEXT  # or characters
        head = words[:context] if index > 0 else []
        tail = words[-context:] if index < len(runs) - 1 else []
        if len(words) > len(head) + len(tail) + context / 2:
            yield _Run("same", f"{''.join(head)}{' …' if head else '…'}{''.join(tail)}")
        else:
            yield run


def _markdown(runs: Iterable[_Run]) -> str:
    pieces = []
    last_mark = last_character = ""
    for run in runs:
        mark = _MARKS[run.kind]
        for space, text in _STRETCH.findall(run.text):
            # CommonMark ignores a mark that has punctuation inside it and a letter outside.
            crowded = (mark and not text[0].isalnum()) or (
                last_mark and (mark or not last_character.isalnum())
            )
            if space:
                pieces.append("\n" if "\n" in space else " ")
            elif crowded and pieces:
                pieces.append(_HAIR_SPACE)
            pieces.append(f"{mark}{escape(text)}{mark}")
            last_mark, last_character = mark, text[-1]
    return "".join(pieces)


def _html(runs: list[_Run]) -> str:
    marked = "".join(
        html.escape(text) if kind == "same" else f"<{kind}>{html.escape(text)}</{kind}>"
        for kind, text in runs
    )
    style = ' class="heading"' if regex.fullmatch(r"#+ .*", "".join(t for _, t in runs)) else ""
    return f'<p dir="auto"{style}>{marked}</p>'

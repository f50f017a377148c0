"""What changed between two texts, by paragraph and then by word."""

from bisect import bisect, insort
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise, product, zip_longest
from typing import Literal, NamedTuple

import regex
from rapidfuzz.distance import LCSseq

from agent.document.structure import cut_into_blocks
from agent.document.text import RUN_ON, UNSPACED

Change = Literal["same", "del", "ins"]
Pair = tuple[int | None, int | None]  # positions in the old and the new; None where it is absent

_SEARCH = 40  # how many paragraphs away to look for a paragraph's new version
_LETTERS = rf"[\w--[{UNSPACED}{RUN_ON}]]+"
_JOINER = r"(?:['’.]|(?<=\d)[,:](?=\d))"  # as in it's, 18,400 and 09:12
# A word, or one character of anything else.
_TOKEN = regex.compile(rf"\s+|{_LETTERS}(?:{_JOINER}{_LETTERS})*|\X", regex.VERSION1)
_SPACED_WORD = regex.compile(rf"\s*+(?:{_TOKEN.pattern})", regex.VERSION1)


class Run(NamedTuple):
    kind: Change
    text: str


def tokens(text: str) -> list[str]:
    """Words, marks and stretches of white space. Joined, they are the text."""
    return _TOKEN.findall(text)


def spaced_words(text: str) -> list[str]:
    """Words and marks, each with the space before it."""
    return _SPACED_WORD.findall(text)


def compare(before: str, after: str) -> Iterator[list[Run]]:
    """Every block of both texts in reading order, an edited one appearing once."""
    old, new = _paragraphs(before), _paragraphs(after)
    for was, now in paired(old, new):
        yield from _compare_paragraph(
            "" if was is None else old[was], "" if now is None else new[now]
        )


def paired(old: Sequence[str], new: Sequence[str]) -> Iterator[Pair]:
    """Match each paragraph with the one that it most likely became, keeping both in order."""
    old_next = new_next = 0
    for block in LCSseq.opcodes(old, new).as_matching_blocks():
        for was, now in _likeliest(old[old_next : block.a], new[new_next : block.b]):
            yield (None if was is None else old_next + was, None if now is None else new_next + now)
        old_next, new_next = block.a + block.size, block.b + block.size
        yield from zip(range(block.a, old_next), range(block.b, new_next), strict=True)


def changes(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[Change, slice]]:
    """Each stretch in reading order: a deleted one as a slice of `old`, the others of `new`."""
    old_next = new_next = 0
    for block in LCSseq.opcodes(old, new).as_matching_blocks():
        is_between = (block.a or block.b) and block.a + block.size < len(old)
        if is_between and block.size == 1:  # mostly a space, within what reads as one change
            continue
        yield "del", slice(old_next, block.a)
        yield "ins", slice(new_next, block.b)
        old_next, new_next = block.a + block.size, block.b + block.size
        yield "same", slice(block.b, new_next)


def _paragraphs(text: str) -> list[str]:
    return [
        block for raw in cut_into_blocks("\n".join(text.splitlines())) if (block := raw.strip())
    ]


def _likeliest(old: Sequence[str], new: Sequence[str]) -> Iterator[Pair]:
    old_words, new_words = ([_bare(spaced_words(text)) for text in side] for side in (old, new))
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
        yield from zip_longest(range(above[0] + 1, was), range(above[1] + 1, now))
        if was < len(old):
            yield was, now


def _compare_paragraph(old: str, new: str) -> list[list[Run]]:
    """One paragraph with its changes marked or, if little of it is left, the old and the new."""
    if old == new:
        return [[Run("same", new)]]
    runs = list(_compare_words(spaced_words(old), spaced_words(new)))
    kept = sum(len(run.text) for run in runs if run.kind == "same")
    if kept > 0.4 * min(len(old), len(new)):
        return [runs]
    return [[run] for run in (Run("del", old), Run("ins", new)) if run.text]


def _compare_words(old: list[str], new: list[str]) -> Iterator[Run]:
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
            Run("del", "".join(old[old_next : block.a])),
            Run("ins", "".join(new[new_next : block.b])),
            Run("same", same),
        )
        yield from (run for run in runs if run.text)
        old_next, new_next = old_end, new_end


def _bare(words: list[str]) -> list[str]:
    return [word.strip() for word in words]

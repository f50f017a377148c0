"""Proofreading. It only suggests: nothing changes until somebody accepts."""

from collections.abc import Sequence

import regex
from pydantic import BaseModel, Field

from agent.briefing import Briefing
from agent.context import side_by_side
from agent.document.markdown import markup
from agent.document.structure import Block
from agent.document.text import whole_words
from agent.editing.suggestions import surroundings
from agent.llm.tokens import estimate_tokens
from agent.llm.types import ModelError
from agent.state import Suggestion

LONGEST_PART = 3000  # tokens that are read in one call
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


class Mark(BaseModel, coerce_numbers_to_str=True):
    block: str = Field(default="", description="its label")
    old: str = Field(default="", description="copied exactly; few words, that occur there once")
    new: str = Field(default="", description="what takes their place")
    reason: str = Field(default="", description="a few words")


class Marks(BaseModel):
    suggestions: list[Mark] = []


async def proofread(
    blocks: Sequence[Block], requests: Sequence[str], briefing: Briefing
) -> list[Suggestion]:
    """Numbered in reading order."""
    size = min(LONGEST_PART, briefing.context.models.context_tokens // 5)

    async def marked(part: list[Block]) -> list[Suggestion]:
        prompt = briefing.prompt(
            "proofread",
            temperature=0,
            max_tokens=briefing.reply_cap(3000),
            blocks={block.label: block.text for block in part},
            requests=requests,
        )
        marks = (await briefing.context.models.fill(prompt, Marks)).suggestions
        return _placed([mark for mark in marks if mark.old != mark.new], part)

    found = (one for some in await side_by_side(map(marked, _parts(blocks, size))) for one in some)
    return [one | {"number": number} for number, one in enumerate(found, 1)]


def _parts(blocks: Sequence[Block], size: int) -> list[list[Block]]:
    parts: list[list[Block]] = []
    room = 0
    for block in blocks:
        if (room := room - estimate_tokens(block.text)) < 0 or not parts:
            parts.append([])
            room = size - estimate_tokens(block.text)
        parts[-1].append(block)
    return parts


def _placed(marks: Sequence[Mark], part: Sequence[Block]) -> list[Suggestion]:
    """Those that quote the text, each at a place of its own."""
    taken: dict[tuple[int, int, int], Mark] = {}  # by block, start and end
    for mark in marks:
        free = (
            (n, start, end)
            for n, start, end in _places(mark, part)
            if not any(n == other and start < b and a < end for other, a, b in taken)
        )
        if place := next(free, None):
            taken[place] = mark
    if marks and not taken:  # to report a clean text would be false
        raise ModelError("bad_reply", "the proofreading quoted words that are not in the text")
    suggestions = []
    for (n, start, end), mark in sorted(taken.items()):
        block = part[n]
        before, after = surroundings(block.text, start, end)
        suggestions.append(
            Suggestion(
                number=0,
                section=block.section,
                before=before,
                old=block.text[start:end],
                new=mark.new,
                after=after,
                reason=mark.reason,
            )
        )
    return suggestions


def _places(mark: Mark, part: Sequence[Block]) -> list[tuple[int, int, int]]:
    """Where the words stand in prose: in the block that was named or, failing that, in any."""
    pattern = whole_words(regex.escape(mark.old.translate(_STRAIGHT)))
    places = [
        (n, *found.span())
        for n, block in enumerate(part if mark.old else ())
        for found in regex.finditer(pattern, block.text.translate(_STRAIGHT))
        if not any(a <= found.start() and found.end() <= b for _, a, b in markup(block.text))
    ]
    return [one for one in places if part[one[0]].label == mark.block.strip("[] ")] or places

"""A long piece in as few parts as the context allows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from agent.document.structure import Block, blocks
from agent.document.text import sentence_ends
from agent.llm.tokens import estimate_tokens
from memory.articles import Article

LABEL_TOKENS = 16  # of a block's label and length, and the line breaks around it
SMALLEST_WINDOW = 500  # tokens; below it, the call's own refusal says that the context is too small


def windows(article: Article, tokens: int, *, may_cut_blocks: bool = False) -> list[list[Block]]:
    """A section stays whole if it can, since a patch may replace all of it."""
    tokens = max(tokens, SMALLEST_WINDOW)
    found: list[list[Block]] = [[]]
    size = 0
    for unit in _units(article, tokens, may_cut_blocks):
        more = _size(unit)
        if found[-1] and size + more > tokens:
            found.append([])
            size = 0
        found[-1] += unit
        size += more
    return found


def _units(article: Article, tokens: int, may_cut_blocks: bool) -> Iterator[list[Block]]:
    for _, group in groupby(blocks(article), lambda block: block.section):
        if _size(section := list(group)) <= tokens:
            yield section
            continue
        for block in section:
            is_cut = may_cut_blocks and _size([block]) > tokens
            yield from ([one] for one in (_by_sentence(block) if is_cut else [block]))


def _by_sentence(block: Block) -> list[Block]:
    """Plain text without blank lines is one block, however long."""
    text = block.text + block.gap
    edges = pairwise([0, *sentence_ends(text), len(text)])
    return [replace(block, text=text[start:end], gap="") for start, end in edges]


def _size(some: Sequence[Block]) -> int:
    return sum(estimate_tokens(block.text) + LABEL_TOKENS for block in some)


def text_in(window: Sequence[Block]) -> str:
    return "".join(block.text + block.gap for block in window)

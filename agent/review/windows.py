"""A long piece in as few parts as the context allows."""

from collections.abc import Sequence

from agent.document.structure import Block, blocks
from agent.llm.tokens import estimate_tokens
from memory.articles import Article

LABEL_TOKENS = 8
SMALLEST_WINDOW = 500  # tokens; below it, the call's own refusal says that the context is too small


def windows(article: Article, tokens: int) -> list[list[Block]]:
    found: list[list[Block]] = [[]]
    size = 0
    for block in blocks(article):
        more = estimate_tokens(block.text) + LABEL_TOKENS
        if found[-1] and size + more > max(tokens, SMALLEST_WINDOW):
            found.append([])
            size = 0
        found[-1].append(block)
        size += more
    return found


def text_in(window: Sequence[Block]) -> str:
    return "".join(block.text + block.gap for block in window)

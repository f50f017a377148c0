"""Rules out of a style guide that a person handed over for that."""

from collections.abc import Iterator
from typing import TypedDict

from pydantic import BaseModel, Field

from agent.llm.client import Models
from agent.prompts import prompt
from agent.style.rulebook import fits
from agent.style.words import evidence, one_line
from memory.preferences import MAX_RULES
from memory.records import Records
from memory.threads import ThreadRecords

MAX_GUIDE_CHARS = 100_000
_PROMPT_AND_REPLY_TOKENS = 2000
_SMALLEST_WINDOW, _LARGEST_WINDOW = 1000, 8000  # characters


class GuideRule(BaseModel):
    quote: str
    rule: str


class GuideRules(BaseModel):
    rules: list[GuideRule] = Field(max_length=MAX_RULES)


class Proposal(TypedDict):
    """A guide's rules, which are nobody's until somebody confirms them."""

    rules: list[str]  # none, once they are discarded
    at: float
    is_answered: bool


def proposals(thread: ThreadRecords) -> Records[Proposal]:
    """By the gate that their buttons carry."""
    return Records(thread.store, "thread", thread.thread, "proposed_rules")


async def open_proposals(thread: ThreadRecords) -> list[str]:
    return [gate for gate, one in (await proposals(thread).all()).items() if not one["is_answered"]]


async def rules_of_guide(models: Models, guide: str) -> list[str]:
    """Those that the guide bears out. Reading ends once a list is overfull. Raises `ModelError`."""
    rules: dict[str, str] = {}
    for window in _windows(guide, window_size(models)):
        asking = prompt("guide", temperature=0, max_tokens=4000, fast=True, guide=window)
        for found in (await models.fill(asking, GuideRules)).rules:
            words = evidence(found.quote, window)
            if words and (text := next(filter(fits, (found.rule, words)), "")):
                rules.setdefault(one_line(text).casefold(), one_line(text))
        if len(rules) > MAX_RULES:
            break
    return list(rules.values())


def window_size(models: Models) -> int:
    """The characters of people's text that one prompt holds. One of Chinese can cost a token."""
    room = models.context_tokens - _PROMPT_AND_REPLY_TOKENS
    return min(max(room, _SMALLEST_WINDOW), _LARGEST_WINDOW)


def _windows(text: str, size: int) -> Iterator[str]:
    """Cut at a line's end where there is one."""
    while text := text.lstrip():
        end = size if len(text) <= size else text.rfind("\n", size // 2, size) + 1 or size
        yield text[:end]
        text = text[end:]

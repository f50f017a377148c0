"""What the fast model is asked about style. Nothing it proposes is saved unchecked."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from agent.llm.client import Models
from agent.prompts import prompt
from memory.preferences import Rule

MAX_RULE_CHARS = 300
_PROMPT_AND_REPLY_TOKENS = 2000
_SMALLEST_WINDOW, _LARGEST_WINDOW = 1000, 8000  # characters

Line = Annotated[str, Field(max_length=MAX_RULE_CHARS)]


class Change(BaseModel):
    quote: Line
    action: Literal["add", "remove", "one_off"]
    rule: Line
    number: int


class Changes(BaseModel):
    changes: list[Change] = Field(max_length=3)


class Contradiction(BaseModel):
    number: int
    older_rule: Line
    verdict: Literal["compatible", "contradicts"]


class Voice(BaseModel):
    traits: list[Annotated[str, Field(max_length=160)]] = Field(max_length=6)


class GuideRule(BaseModel):
    quote: Line
    rule: Line


class GuideRules(BaseModel):
    rules: list[GuideRule] = Field(max_length=12)


async def changes(models: Models, message: str, rules: Sequence[Rule]) -> list[Change]:
    asking = prompt(
        "learn", temperature=0, max_tokens=500, fast=True, message=message, rules=_numbered(rules)
    )
    return (await models.fill(asking, Changes)).changes


async def contradiction(models: Models, rule: Rule, older: Sequence[Rule]) -> Contradiction:
    asking = prompt(
        "contradiction",
        temperature=0,
        max_tokens=300,
        fast=True,
        rule=rule["text"],
        older=_numbered(older),
    )
    return await models.fill(asking, Contradiction)


async def traits(models: Models, samples: Sequence[str]) -> list[str]:
    share = _window_size(models) // len(samples)
    openings = [sample[:share] for sample in samples]
    asking = prompt("voice", temperature=0.2, max_tokens=600, fast=True, samples=openings)
    return (await models.fill(asking, Voice)).traits


async def guide_rules(models: Models, window: str) -> list[GuideRule]:
    asking = prompt("guide", temperature=0, max_tokens=1500, fast=True, guide=window)
    return (await models.fill(asking, GuideRules)).rules


def windows(models: Models, text: str) -> Iterator[str]:
    """Pieces that fit the model, cut at a line's end where there is one."""
    size = _window_size(models)
    while text := text.lstrip():
        end = size if len(text) <= size else text.rfind("\n", size // 2, size) + 1 or size
        yield text[:end]
        text = text[end:]


def _window_size(models: Models) -> int:
    # A character of Chinese can cost a whole token.
    room = models.context_tokens - _PROMPT_AND_REPLY_TOKENS
    return min(max(room, _SMALLEST_WINDOW), _LARGEST_WINDOW)


def _numbered(rules: Sequence[Rule]) -> str:
    return "\n".join(f"{rule['number']}. {rule['text']}" for rule in rules)

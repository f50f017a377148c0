"""`copydesk doctor`'s calls to a model, of the kinds and sizes that an article needs."""

import time
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from agent.llm.client import Models
from agent.llm.types import Cause, ModelError, Prompt
from bots.platform import Finding

DRAFT_TOKENS = 9000  # only a cap: servers refuse one that is too high, however short the reply

# {model} is the setting that names the model in question.
FIXES: dict[Cause, str] = {
    "bad_key": "Check OPENAI_API_KEY, and that it belongs to the server at OPENAI_BASE_URL.",
    "no_such_model": "Check {model} and OPENAI_BASE_URL.",
    "quota": "The credit or budget is used up. Add credit to the account.",
    "daily_limit": "The account's daily limit is used up. Wait, or have it raised.",
    "account_limit": "Have the account's limit on tokens per minute raised.",
    "rate_limit": "Wait, or lower COPYDESK_MODEL_CONCURRENCY.",
    "server_down": "Check OPENAI_BASE_URL, any proxy, and that the server is running.",
    "silence": "For a slow server, raise COPYDESK_SILENCE_SECONDS.",
    "too_long": "Give the model a larger context on its server.",
    "refusal": "Check the server's content filter.",
    "bad_request": "Check that {model} names a chat model.",
    "bad_reply": "Set {model} to a model that can reply in JSON.",
    "reasoning": "It spent its tokens on reasoning. Lower COPYDESK_REASONING_EFFORT.",
}


class Topic(BaseModel):
    name: str
    weight: Literal["main", "minor"]


class Headline(BaseModel):
    """Nested and with a choice, as a review is."""

    is_about_cats: bool = False
    topics: list[Topic] = Field(default=[], max_length=2)


_SORTING = Prompt(
    step="doctor",
    system="You work at a magazine.",
    user='Is "Ten Ways to Brush a Cat" about cats? What are its topics?',
    temperature=0,
    max_tokens=1000,
)
_WRITING = replace(
    _SORTING,
    user="Write one sentence about cats.",
    temperature=0.7,
    max_tokens=DRAFT_TOKENS,
)


async def try_model(models: Models, subject: str, *, fast: bool) -> Finding:
    """The fast model only fills in forms. The writer also writes."""
    sorting, kind, began = replace(_SORTING, fast=fast), "A structured call", time.monotonic()
    try:
        await models.fill(sorting, Headline)
        if not fast:
            kind = "A call for prose"
            await models.write(_WRITING)
    except ModelError as error:
        fix = FIXES[error.cause].format(model="COPYDESK_FAST_MODEL" if fast else "COPYDESK_MODEL")
        return Finding(subject, f"{kind} failed ({error.detail or error.cause}). {fix}")
    did = "filled in a form" if fast else "filled in a form and wrote prose"
    notes = (f"{did} in {time.monotonic() - began:.1f} s", *models.learnt(sorting))
    return Finding(subject, notes=notes)

"""After the sign-off, which is stored by now, one call proposes how to hand the piece over."""

import asyncio
import logging
from typing import Literal

from langgraph.types import Command
from pydantic import BaseModel, Field

from agent.briefing import briefed, clipped
from agent.context import Context, Halted
from agent.document.citations import cited_sources, without_marks
from agent.document.slugs import slug_of
from agent.document.structure import text_of
from agent.document.text import sentence_ends
from agent.final.details import LONGEST_DESCRIPTION, LONGEST_SLUG, LONGEST_TAG, distinct_tags
from agent.llm.types import ModelError
from agent.state import State, notice
from agent.style.forgetting import without_forgotten
from memory.finals import Citations, Format, Proposal

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 20.0  # after which the final goes out without
TEXT_TOKENS = 3000
MOST_PROPOSED_TAGS = 5


class Proposed(BaseModel):
    format: Format = "markdown"
    citations: Citations = "numbers"
    are_citations_asked_for: bool = False
    is_for_site: bool = False
    slug: str = ""
    description: str = ""
    shorter_description: str = Field(default="", description="a spare, two thirds as long")
    tags: list[str] = []


async def present(state: State, context: Context) -> Command[Literal["listen"]]:
    """Propose its form, slug and tags."""
    records, key = context.thread.proposals, str(state["article"])
    earlier, is_proposed = await records.get(key), True
    if not earlier or earlier["version"] != state["version"]:
        try:
            async with context.cancellation.scope(), asyncio.timeout(PATIENCE_SECONDS):
                proposed = await _ask(earlier, state, context)
        except (ModelError, Halted, TimeoutError) as error:
            log.warning("The final goes out without a proposal: %s", type(error).__name__)
            is_proposed = False
        else:
            await records.put(key, measured(proposed, earlier, state["version"]))
    final = notice("final", lacks_proposal=not (is_proposed or earlier))
    return Command(goto="listen", update={"notices": [final]})


async def _ask(earlier: Proposal | None, state: State, context: Context) -> Proposed:
    state = await without_forgotten(state, context.thread)
    briefing, text = await briefed(state, context), text_of(state["draft"]["sections"])
    room = min(TEXT_TOKENS, context.models.context_tokens // 4)
    prompt = briefing.prompt(
        "present",
        temperature=0.3,
        max_tokens=briefing.reply_cap(600),
        fast=True,
        brief=state["brief"] | {"original": ""},
        text=clipped(without_marks(text), room),
        sources=list(cited_sources(text, state["passages"]).values()),
        earlier=earlier,
        longest=LONGEST_DESCRIPTION,
        most_tags=MOST_PROPOSED_TAGS,
    )
    return await context.models.fill(prompt, Proposed)


def measured(proposed: Proposed, earlier: Proposal | None, version: int) -> Proposal:
    """Within the limits. The first slug stays, since the post may be at that address by now."""
    tags = [tag for tag in distinct_tags(proposed.tags) if len(tag) <= LONGEST_TAG]
    return Proposal(
        version=version,
        format=proposed.format,
        citations=proposed.citations,
        are_citations_asked_for=proposed.are_citations_asked_for,
        is_for_site=proposed.is_for_site,
        slug=(earlier and earlier["slug"]) or slug_of(proposed.slug, LONGEST_SLUG),
        description=_fitting(proposed.description, proposed.shorter_description),
        tags=tags[:MOST_PROPOSED_TAGS],
    )


def _fitting(*descriptions: str) -> str:
    """The first that fits, or else as many whole sentences as do."""
    whole = [" ".join(one.split()) for one in descriptions]
    openings = [one[:end] for one in whole for end in reversed(sentence_ends(one))]
    return next((one for one in (*whole, *openings) if 0 < len(one) <= LONGEST_DESCRIPTION), "")

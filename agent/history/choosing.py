"""Which channels and threads a message wants read, and over what period. A model reads that."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel, Field

from agent import clock
from agent.briefing import Briefing, clipped
from agent.context import Context
from agent.state import Reply, State
from agent.style.active import Style
from memory.excerpts import excerpts

HERE = "here"
USUAL_DAYS = 7


class Source(BaseModel):
    where: str = Field(description=f'a link or #channel exactly as written, or "{HERE}"')
    since: datetime | None = Field(default=None, description="YYYY-MM-DDTHH:MM, in their time")
    until: datetime | None = Field(default=None, description="the same; null for now")


class Choice(BaseModel):
    sources: list[Source] = []
    is_essential: bool = True
    replaces_earlier: bool = False


async def choose(reply: Reply, named: Sequence[str], state: State, context: Context) -> Choice:
    """`named` are the channels and chat links that code has found in it. Raises `ModelError`."""
    now = clock.said_at(reply)
    earlier = [
        (one["name"], *(datetime.fromtimestamp(one[end], now.tzinfo) for end in ("since", "until")))
        for one in (await excerpts(context.thread).all()).values()
        if one["since"]
    ]
    prompt = Briefing(state, context, Style()).prompt(
        "choose_chat",
        temperature=0,
        max_tokens=800,
        fast=True,
        message=clipped(reply["text"], context.models.context_tokens // 4),
        named=named,
        earlier=earlier,
        now=now,
        here=HERE,
        usual_days=USUAL_DAYS,
    )
    return await context.models.fill(prompt, Choice)

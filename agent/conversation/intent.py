"""What a reply wants. Only what code cannot tell goes to a model."""

import re
from typing import Literal

from pydantic import BaseModel

from agent.briefing import Briefing
from agent.context import Context
from agent.editing.typed import is_typed_edit
from agent.sources.material import is_only_links
from agent.state import Reply, State, title
from agent.style.active import Style

Intent = Literal["change", "question", "approval", "side_talk", "new_piece"]

_THUMBS_UP = re.compile(
    r"(?:\s|[👍👌✅🏻-🏿\ufe0f]|:(?:\+1|thumbsup|white_check_mark|skin-tone-\d):)+"
)
_RESERVATION = re.compile(r"\b(?:but|except|however|once|after you)\b|但|不过|只是", re.IGNORECASE)


class Routing(BaseModel):
    intent: Intent
    states_rule: bool = False


async def routing_of(reply: Reply, state: State, context: Context) -> Routing:
    if plain := _plain_intent(reply, state):
        return Routing(intent=plain)
    prompt = Briefing(state, context, Style()).prompt(
        "understand",
        temperature=0,
        max_tokens=50,
        fast=True,
        title=title(state),
        stage=state["stage"],
        asked=state["asked"],
        reply=reply,
    )
    routing = await context.models.fill(prompt, Routing)
    if routing.intent == "approval" and _RESERVATION.search(reply["text"]):
        routing.intent = "change"
    has_files = reply["uploads"] or reply.get("has_copy")
    if routing.intent == "side_talk" and reply["to_bot"] and not has_files:
        routing.intent = "question"  # whoever addresses the bot gets an answer
    return routing


def _plain_intent(reply: Reply, state: State) -> Intent | None:
    text = reply["text"]
    if not text or is_only_links(text):
        return "side_talk"
    if reply.get("has_copy"):
        return None
    if _THUMBS_UP.fullmatch(text):
        return "approval"
    if reply["is_rule"] or is_typed_edit(text, state["draft"]["sections"]):
        return "change"
    return None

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


async def intent_of(reply: Reply, state: State, context: Context) -> Intent:
    if plain := _plain_intent(reply, state):
        return plain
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
    intent = (await context.models.fill(prompt, Routing)).intent
    if intent == "approval" and _RESERVATION.search(reply["text"]):
        return "change"
    if (
        intent == "side_talk"
        and reply["to_bot"]
        and not (reply["uploads"] or reply.get("has_copy"))
    ):
        return "question"  # whoever addresses the bot gets an answer
    return intent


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

"""What a reply wants. Only what code cannot tell goes to a model."""

import re
from typing import Literal

from pydantic import BaseModel

from agent.briefing import Briefing
from agent.context import Context
from agent.document import conflicts, requests
from agent.sources.material import is_only_links
from agent.state import Reply, State, title
from agent.style import rules_in
from agent.style.active import Style

Intent = Literal["change", "question", "approval", "side_talk", "new_piece"]

_THUMBS_UP = re.compile(
    r"(?:\s|[👍👌✅🏻-🏿\ufe0f]|:(?:\+1|thumbsup|white_check_mark|skin-tone-\d):)+"
)
_RESERVATION = re.compile(r"\b(?:but|except|however|once|after you)\b|但|不过|只是", re.IGNORECASE)
_POLITE_ORDER = re.compile(r"(?:can|could) you\b", re.IGNORECASE)
_DERIVATIVE = re.compile(
    r"(?:make|write|draft) an? (?:\w+ ){0,2}(?:post|tweet|thread|email|newsletter|script)"
    r" (?:out of|of|from) (?:this|it)"
    r"|(?:据此|根据这篇\w*?|用这篇\w*?)[写做]一?[篇条个].{0,12}(?:帖子?|推文|微博|邮件|脚本)",
    re.IGNORECASE,
)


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
    if intent == "side_talk" and reply["to_bot"] and not reply["uploads"]:
        return "question"  # whoever addresses the bot gets an answer
    return intent


def _plain_intent(reply: Reply, state: State) -> Intent | None:
    text = reply["text"]
    if not text or is_only_links(text):
        return "side_talk"
    if _THUMBS_UP.fullmatch(text):
        return "approval"
    if state["version"] and _DERIVATIVE.fullmatch(requests.bare(text)):
        return "new_piece"
    if state["stage"] == "final" and requests.asks_translation(text):
        return "new_piece"
    if reply["is_rule"] or _answers_question(reply, state):
        return "change"
    if re.search("[?？]$", text) and not _POLITE_ORDER.match(text):
        return None
    is_order = requests.is_plain_order(text, state["draft"]["sections"])
    return "change" if is_order or requests.opens_with_edit_verb(text) or rules_in(text) else None


def _answers_question(reply: Reply, state: State) -> bool:
    """Whether a reply picks one of the requests that wait, or withdraws them."""
    waiting = {one["by"]["name"] for one in (*state["held"], *state["changes"])}
    chosen = conflicts.deferred_to(reply["text"], waiting, sender=reply["by"]["name"])
    return bool(waiting) and (chosen in waiting or conflicts.withdraws(reply["text"]))

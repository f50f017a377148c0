"""Sort the replies: what is to be changed, what answered, and what left alone."""

import logging
import re
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from copydesk.agent.article import languages, requests
from copydesk.agent.article.lengths import MAX_LENGTH, stated_length
from copydesk.agent.article.returned import is_copy_of, take_back
from copydesk.agent.article.text import shortened
from copydesk.agent.briefing import EXCHANGES_KEPT, Briefing
from copydesk.agent.context import Context, side_by_side
from copydesk.agent.material import take_in
from copydesk.agent.models.types import ModelError
from copydesk.agent.state import Brief, Exchange, Notice, Reply, State, Update, notice, title
from copydesk.agent.steps import orders
from copydesk.agent.steps.publish import proof
from copydesk.agent.style import rules_in
from copydesk.agent.style.active import Style
from copydesk.memory.shapes import Version

log = logging.getLogger(__name__)

Intent = Literal["change", "question", "approval", "side_talk", "new_piece"]
LONGEST_EXCHANGE = 1500  # characters of one message that the talk keeps
_THUMBS_UP = re.compile(
    r"(?:\s|[👍👌✅🏻-🏿\ufe0f]|:(?:\+1|thumbsup|white_check_mark|skin-tone-\d):)+"
)
_RESERVATION = re.compile(r"\b(?:but|except|however|once|after you)\b|但|不过|只是", re.IGNORECASE)
_ONE_PART = re.compile(r"section|paragraph|intro|opening|conclusion|[节段]|部分", re.IGNORECASE)


class Routing(BaseModel):
    intent: Intent


async def understand(state: State, context: Context) -> Update:
    *held, newest = state["replies"]
    if newest["order"] and not (newest["order"] == "retry" and held):
        return {"next": "listen", "replies": held} | orders.obey(newest, state)
    # Replies are held when a failure or `stop` came before they were understood.
    replies = [reply for reply in state["replies"] if not reply["order"]]
    spoken = [reply for reply in replies if not reply["is_aside"]]
    talk = [*state["talk"], *(_exchange(reply) for reply in replies if not reply["is_in_style"])]
    if not spoken:
        return {"next": "listen", "replies": [], "talk": talk}
    if state["stage"] in ("idle", "asking"):
        return {"next": "intake", "replies": spoken, "unfinished": ""}
    memory, work = await side_by_side([_fold(talk, state, context), _sort(spoken, state, context)])
    return {"next": "listen", "replies": []} | memory | work


async def _sort(replies: Sequence[Reply], state: State, context: Context) -> Update:
    notices: list[Notice] = []
    heard: dict[str, list[Reply]] = {}
    returned, new_sources = None, 0
    for reply in replies:
        copy = None if returned else await _returned_copy(reply, state, context)
        if copy:
            returned = copy
            continue
        intent = await intent_of(reply, state, context)
        if intent not in ("side_talk", "new_piece") or reply["uploads"]:
            added, problems = await take_in(reply, state, context)
            new_sources += added
            notices += problems
            if added and (state["version"] or intent != "change"):
                notices.append(notice("sources_added", count=added))
        if stated_length(reply["text"]) > MAX_LENGTH and intent == "change":
            notices.append(notice("too_long", limit=MAX_LENGTH))
        else:
            heard.setdefault(intent, []).append(reply)

    changes = heard.get("change", [])
    notices += [notice("branch", reply=reply) for reply in heard.get("new_piece", [])]
    update: Update = {"questions": [*state["questions"], *heard.get("question", [])]}
    if returned:
        update |= {"next": "publish", "proof": returned, "changes": changes, "asked": ""}
    elif changes and state["version"]:
        update |= {"next": "scope", "changes": [*state["changes"], *changes]}
    elif (changes or new_sources) and not state["version"]:
        step = "research" if new_sources or state["unfinished"] == "research" else "plan"
        update |= {"next": step, "brief": _amended(state["brief"], changes), "gate": ""}
    elif "approval" in heard:
        notices.append(notice("confirm", by=heard["approval"][-1]["by"]))
    return update | ({"unfinished": ""} if "next" in update else {}) | {"notices": notices}


async def intent_of(reply: Reply, state: State, context: Context) -> Intent:
    """What a reply wants. Only what code cannot tell goes to a model."""
    text, sections = reply["text"], state["draft"]["sections"]
    if not text:
        return "side_talk"
    if _THUMBS_UP.fullmatch(text):
        return "approval"
    if state["stage"] == "final" and requests.asks_translation(text):
        return "new_piece"
    is_plain = requests.plain_edit(
        text, sections, requests.renumbering(sections, sections) or {0: 0}
    )
    is_statement = not re.search("[?？]", text)
    if reply["is_rule"] or (
        is_statement and (is_plain or requests.opens_with_edit_verb(text) or rules_in(text))
    ):
        return "change"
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
    if intent == "approval" and _RESERVATION.search(text):
        return "change"
    if intent == "side_talk" and reply["to_bot"] and not reply["uploads"]:
        return "question"  # whoever addresses the bot gets an answer
    return intent


async def _returned_copy(reply: Reply, state: State, context: Context) -> Version | None:
    """The next version, if the reply brings back the article with somebody's edits in it."""
    if not state["version"]:
        return None
    uploads = [await context.thread.uploads.get(key) for key in reply["uploads"]]
    for upload in filter(None, uploads):
        if is_copy_of(upload["text"], state["draft"]["sections"]):
            draft = take_back(upload["text"], state["draft"], state["passages"])
            asked = reply | {"text": upload["name"]}
            return proof(state, draft | {"length": 0}, "upload", [asked])
    return None


def _amended(brief: Brief, changes: Sequence[Reply]) -> Brief:
    for reply in changes:
        text = reply["text"]
        wanted = 0 if _ONE_PART.search(text) else stated_length(text)
        brief = brief | {
            "notes": [*brief["notes"], *([] if reply["is_in_style"] else [text])],
            "length": wanted or brief["length"],
            "language": languages.asked_for(text) or brief["language"],
        }
    return brief


def _exchange(reply: Reply) -> Exchange:
    return Exchange(
        by=reply["by"]["name"], said=shortened(reply["text"], LONGEST_EXCHANGE), answer=""
    )


async def _fold(talk: list[Exchange], state: State, context: Context) -> Update:
    """Keep the last exchanges whole, and a summary of the rest."""
    older, recent = talk[:-EXCHANGES_KEPT], talk[-EXCHANGES_KEPT:]
    if not older:
        return {"talk": talk}
    prompt = Briefing(state, context, Style()).prompt(
        "summarize", temperature=0.2, max_tokens=500, fast=True, talk=older[-30:]
    )
    try:
        summary = await context.models.write(prompt)
    except ModelError as error:
        log.warning("The talk stays unsummarised for now: %s", error.cause)
        return {"talk": talk}
    return {"talk": recent, "summary": shortened(summary, LONGEST_EXCHANGE)}

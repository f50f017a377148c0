"""Read a request: is it for a new piece, about a person's own draft, too vague, or neither?"""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from agent.briefing import Briefing, briefed, clipped
from agent.context import Context
from agent.document import commission, languages
from agent.document.cleaning import without_inventions
from agent.document.commission import Handover
from agent.document.lengths import MAX_LENGTH, stated_length
from agent.document.structure import parse
from agent.document.text import length
from agent.sources.fetching import links_in
from agent.sources.material import take_in
from agent.state import Brief, Notice, Reply, State, Update, empty_draft, notice
from agent.style import states_rule
from agent.versions import proof

Job = Literal["write", "edit", "vague", "chat"]
LONGEST_VAGUE = 10  # words; a longer request is vague only if the model can say what it lacks


class Reading(BaseModel):
    job: Job
    language: str = Field(max_length=20, description="of the piece, named in English")
    length: int = Field(ge=0, description="in words, if the message implies one; else 0")
    reply: str = Field(max_length=300, description="only for vague and chat; else empty")


async def intake(state: State, context: Context) -> Update:
    handover = await _handover(state["replies"], context)
    if stated_length(handover.instruction) > MAX_LENGTH:
        return _reply_with(notice("too_long", limit=MAX_LENGTH))
    briefing = await briefed(state | {"brief": _with_request(state)}, context)
    reading = await _read(briefing)
    match _job(reading, handover, briefing):
        case "edit":
            return await _adopt(handover, reading, briefing.state, context)
        case "chat":
            return _chat(reading, briefing.state["brief"]["request"])
        case job:
            return await _start(reading, briefing, is_vague=job == "vague")


def _reply_with(*notices: Notice) -> Update:
    return {"next": "listen", "replies": [], "notices": list(notices)}


async def _handover(replies: Sequence[Reply], context: Context) -> Handover:
    """What was asked, and the text, attached or pasted, that may be a draft to work on."""
    message = "\n\n".join(reply["text"] for reply in replies)
    keys = [key for reply in replies for key in (reply["original"], *reply["uploads"]) if key]
    if keys and (upload := await context.thread.uploads.get(keys[0])):
        return Handover(message, upload["text"])
    return commission.split_paste(message)


def _with_request(state: State) -> Brief:
    """The answer to the bot's question adds to the request, which stays its first sender's."""
    brief, replies = state["brief"], state["replies"]
    texts = [brief["request"], *(reply["text"] for reply in replies)]
    by = brief["by"] if brief["request"] else replies[0]["by"]
    return brief | {"request": "\n\n".join(filter(None, texts)), "by": by}


async def _read(briefing: Briefing) -> Reading:
    state, context = briefing.state, briefing.context
    request = state["brief"]["request"]
    sources = await context.thread.sources(state["article"]).all()
    has_files = any(reply["uploads"] or reply["original"] for reply in state["replies"])
    prompt = briefing.prompt(
        "intake",
        temperature=0,
        max_tokens=300,
        fast=True,
        request=clipped(request, 1500) or "(no words)",
        has_material=bool(sources or has_files or links_in(request)),
    )
    reading = await context.models.fill(prompt, Reading)
    return reading.model_copy(update={"reply": briefing.unlinked(reading.reply)})


def _job(reading: Reading, handover: Handover, briefing: Briefing) -> Job:
    """The request's words outrank the model, which may be a small one."""
    instruction, request = handover.instruction, briefing.state["brief"]["request"]
    guess, writes = reading.job, commission.asks_for_new_text(instruction)
    edits = guess == "edit" or commission.asks_for_editing(instruction)
    if handover.draft and edits and not writes:
        return "edit"
    if briefing.context.options.unattended:
        return "write"
    if guess == "edit":  # but there is nothing to edit
        return "write" if writes or stated_length(request) else "vague"
    if guess == "chat" and stated_length(request) and not states_rule(request):
        return "write"
    if guess == "vague" and not _is_question(reading.reply) and length(request) > LONGEST_VAGUE:
        return "write"
    return guess


def _is_question(text: str) -> bool:
    return any(mark in text for mark in "?？")


async def _adopt(handover: Handover, reading: Reading, state: State, context: Context) -> Update:
    """A person's own draft becomes v1, unchanged. Any further files are its sources."""
    instruction, text = handover
    if length(text) > MAX_LENGTH:
        return _reply_with(notice("too_long", limit=MAX_LENGTH))
    language = languages.written_in(text) or languages.choose(text, "", reading.language)
    draft = empty_draft(language, 0) | {"sections": parse(text)}
    request = state["replies"][0] | {"text": instruction, "uploads": []}
    _, *others = [key for reply in state["replies"] for key in reply["uploads"]] or [""]
    added, _ = await take_in(request | {"text": "", "uploads": others}, state, context)
    return {
        "notices": [notice("sources_added", count=added)] if added else [],
        "next": "publish",
        "replies": [],
        "asked": "",
        "brief": state["brief"] | {"request": instruction, "language": language},
        "proof": proof(state, draft, "import", [request]),
        "changes": [] if commission.asks_only_for_review(instruction) else [request],
    }


def _chat(reading: Reading, message: str) -> Update:
    """A stated preference is answered by the line that says it was learned."""
    is_rule = states_rule(message)
    if is_rule or not reading.reply.strip():
        return _reply_with(notice("how_to_ask", rule=is_rule))
    return _reply_with(notice("say", text=reading.reply))


async def _start(reading: Reading, briefing: Briefing, *, is_vague: bool) -> Update:
    """Take in the sources, and go on to research unless there is something to ask first."""
    state, problems = briefing.state, []
    for reply in state["replies"]:
        _, unread = await take_in(reply, state, briefing.context)
        problems += unread
    brief = await _completed(reading, briefing)
    if question := _question(reading, brief, briefing, is_vague=is_vague):
        asking = {"stage": "asking", "asked": question["kind"], "brief": brief}
        return _reply_with(*problems, question) | asking
    return {
        "next": "research",
        "stage": "plan",
        "brief": brief | {"length": brief["length"] or briefing.style.usual_length or 0},
        "replies": [],
        "asked": "",
        "notices": problems,
    }


async def _completed(reading: Reading, briefing: Briefing) -> Brief:
    state, style, options = briefing.state, briefing.style, briefing.context.options
    request = state["brief"]["request"]
    language = languages.asked_for(request) or languages.choose(
        request, style.guide(), reading.language
    )
    answer = state["replies"][-1]["text"] if state["asked"] == "ask_length" else ""
    size = commission.size_of(request, language, answer=answer, guess=reading.length)
    return state["brief"] | {
        "original": await _original(state, briefing.context),
        "language": language,
        "length": size.length,
        "character_limit": size.character_limit,
        "skip_plan": options.unattended or style.skips_plan or commission.skips_plan(request),
        "parallel": options.drafting == "parallel" or commission.asks_for_speed(request),
    }


async def _original(state: State, context: Context) -> str:
    """The article from which this one is to be made, without its citations, if there is one."""
    key = state["replies"][0]["original"]
    if not key or not (upload := await context.thread.uploads.get(key)):
        return state["brief"]["original"]
    # Its links count as supplied. Its citation numbers and reference list do not.
    supplied = re.sub(r"\[\d+\]|## ", "", upload["text"])
    uncited, _ = without_inventions(upload["text"], (), supplied)
    return clipped(uncited, context.models.context_tokens // 4)


def _question(
    reading: Reading, brief: Brief, briefing: Briefing, *, is_vague: bool
) -> Notice | None:
    """A request gets one question at most."""
    if briefing.state["asked"] or briefing.context.options.unattended:
        return None
    if is_vague:
        has_question = reading.job == "vague" and _is_question(reading.reply)
        return notice("ask", text=reading.reply) if has_question else notice("ask_topic")
    return notice("ask_length") if briefing.style.asks_length and not brief["length"] else None

"""Read a request: is it for a new piece, about a person's own draft, too vague, or neither?"""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from copydesk.agent.article import languages, lengths
from copydesk.agent.article.cleaning import without_inventions
from copydesk.agent.article.structure import parse
from copydesk.agent.article.text import length
from copydesk.agent.briefing import Briefing, briefed, clipped
from copydesk.agent.context import Context
from copydesk.agent.material import take_in
from copydesk.agent.sources.fetching import links_in
from copydesk.agent.state import Brief, Notice, Reply, State, Update, empty_draft, notice
from copydesk.agent.steps.publish import proof
from copydesk.agent.style import states_rule

SHORTEST_DRAFT = 30  # words
LONGEST_INSTRUCTION = 50
WORDS_PER_CHARACTER = 1 / 7.5  # leaves a post some room under its limit


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_SKIP_PLAN = _pattern(
    r"(?:skip|without|no) (?:the |a )?plan\b|(?:跳过|不用|不要|无需)(?:计划|大纲|提纲)"
)
_FAST = _pattern(
    r"(?:^|[,.;(]\s*)(?:be |go |make it )?fast(?:, please| please)?\s*(?:$|[,.;:!)])|快速模式"
)
_WRITES = _pattern(
    r"\b(?:write|draft an?|compose|turn .{1,30} into|make an? |based on)|(?<![改重缩扩])写"
)
_EDITS = _pattern(
    r"\b(?:review|tighten|proofread|polish|edit|shorten|simplify|translate|improve|check|critique)"
    r" (?:this|my|our|it|the (?:attached|following))\b|审阅|审校|校对|润色|修改|精简|翻译"
)
_ONLY_REVIEWS = _pattern(
    r"(?:please |can you |could you )?(?:review|check|critique|score|look at)"
    r"(?: (?:this|my|our|it|the|attached|following|draft|post|article|text|for me|please))*\W*"
    r"|(?:请|帮我)*(?:审阅|看看|评审)(?:一下)?(?:这篇|我的)?(?:文章|稿子|草稿)?\W*|"
)
_HINTS_AT_LENGTH = _pattern(r"\b(?:words|pages?|paragraphs?|short|brief|long|in-depth)\b|[页短长]")


class Reading(BaseModel):
    job: Literal["write", "edit", "vague", "chat"]
    language: str = Field(max_length=20, description="of the piece, named in English")
    length: int = Field(ge=0, description="in words, if the message implies one; else 0")
    reply: str = Field(max_length=300, description="only for vague and chat; else empty")


async def intake(state: State, context: Context) -> Update:
    replies, earlier = state["replies"], state["brief"]
    instruction, own_draft = await _split_off_draft(replies, context)
    request = "\n\n".join(filter(None, [earlier["request"], *(r["text"] for r in replies)]))
    brief = earlier | {
        "request": request,
        "by": earlier["by"] if earlier["request"] else replies[0]["by"],
    }
    if lengths.stated_length(instruction) > lengths.MAX_LENGTH:
        return _reply_with(notice("too_long", limit=lengths.MAX_LENGTH))

    briefing = await briefed(state | {"brief": brief}, context)
    reading = await _read(briefing, instruction, has_text=bool(own_draft))
    if reading.job == "edit":
        return _adopt(own_draft, replies[0] | {"text": instruction}, state, brief, reading)
    if reading.job == "chat":
        # A stated preference is answered by the line that says it was learned.
        quiet = states_rule(request) or not reading.reply.strip()
        return _reply_with(
            notice("how_to_ask", rule=states_rule(request))
            if quiet
            else notice("say", text=reading.reply)
        )

    problems: list[Notice] = []
    for reply in replies:
        problems += (await take_in(reply, state, context))[1]
    brief = await _completed(brief, replies, reading, briefing)
    question = _question(reading, brief, briefing)
    if question:
        asking = {"stage": "asking", "asked": question["kind"], "brief": brief}
        return _reply_with(*problems, question) | asking
    brief["length"] = brief["length"] or briefing.style.usual_length or 0
    return {
        "next": "research",
        "stage": "plan",
        "brief": brief,
        "replies": [],
        "asked": "",
        "notices": problems,
    }


def _reply_with(*notices: Notice) -> Update:
    return {"next": "listen", "replies": [], "notices": list(notices)}


async def _split_off_draft(replies: Sequence[Reply], context: Context) -> tuple[str, str]:
    """What was asked, and the text, attached or pasted, that may be a draft to work on."""
    text = "\n\n".join(reply["text"] for reply in replies)
    keys = [key for reply in replies for key in (reply["original"], *reply["uploads"]) if key]
    if keys and (upload := await context.thread.uploads.get(keys[0])):
        return text, upload["text"]
    for shape in (
        r"(?P<ask>[^\n]*?[:：\n])\s*(?P<draft>.+)",
        r"(?P<draft>.+\n)\s*\n(?P<ask>[^\n]+)",
    ):
        parts = re.fullmatch(shape, text, re.DOTALL)
        if not parts or length(parts["draft"]) < SHORTEST_DRAFT:
            continue
        if length(parts["ask"]) <= LONGEST_INSTRUCTION and (
            _EDITS.search(parts["ask"]) or not _EDITS.search(text.rsplit("\n", 1)[-1])
        ):
            draft = re.sub(r"\A```\w*\n(.*\n)```\Z", r"\1", parts["draft"], flags=re.DOTALL)
            return parts["ask"].strip(":： \n"), draft
    return text, ""


async def _read(briefing: Briefing, instruction: str, *, has_text: bool) -> Reading:
    state, context = briefing.state, briefing.context
    request = state["brief"]["request"]
    sources = await context.thread.sources(state["article"]).all()
    has_material = bool(
        sources or links_in(request) or any(r["uploads"] or r["original"] for r in state["replies"])
    )
    prompt = briefing.prompt(
        "intake",
        temperature=0,
        max_tokens=300,
        fast=True,
        request=clipped(request, 1500) or "(no words)",
        has_material=has_material,
    )
    reading = await context.models.fill(prompt, Reading)
    writes = bool(_WRITES.search(instruction))
    may_edit = has_text and not writes
    # The words outrank the model, which may be a small one.
    if may_edit and (_EDITS.search(instruction) or reading.job == "edit"):
        reading.job = "edit"
    elif reading.job == "edit":
        reading.job = "write" if writes or lengths.stated_length(request) else "vague"
        reading.reply = ""
    elif reading.job == "chat" and lengths.stated_length(request) and not states_rule(request):
        reading.job = "write"
    if context.options.unattended and reading.job != "edit":
        reading.job = "write"
    return reading


async def _completed(
    brief: Brief, replies: Sequence[Reply], reading: Reading, briefing: Briefing
) -> Brief:
    request, style, context = brief["request"], briefing.style, briefing.context
    language = languages.asked_for(request) or languages.choose(
        request, style.guide(), reading.language
    )
    in_characters = languages.counts_characters(language)
    limit = lengths.character_limit(request)
    wanted = lengths.stated_length(request) or lengths.spoken_length(
        request, in_characters=in_characters
    )
    if not wanted and briefing.state["asked"] == "ask_length":
        wanted = next(map(lengths.number, re.findall(r"\d[\d,]*k?", replies[-1]["text"])), 0)
    if not wanted and _HINTS_AT_LENGTH.search(request) and reading.length >= lengths.SHORTEST:
        wanted = reading.length
    if limit and in_characters:
        wanted, limit = wanted or limit, 0  # "800 characters" is how long a Chinese piece is to be
    elif limit:
        most = round(limit * WORDS_PER_CHARACTER)
        wanted = min(wanted, most) if wanted else min(most, 200)

    original = brief["original"]
    if replies[0]["original"] and (
        upload := await context.thread.uploads.get(replies[0]["original"])
    ):
        uncited, _ = without_inventions(upload["text"], (), "\n".join(links_in(upload["text"])))
        original = clipped(uncited, context.models.context_tokens // 4)
    return brief | {
        "original": original,
        "language": language,
        "length": min(wanted, lengths.MAX_LENGTH),
        "character_limit": limit,
        "skip_plan": context.options.unattended
        or style.skips_plan
        or bool(_SKIP_PLAN.search(request)),
        "parallel": context.options.drafting == "parallel" or bool(_FAST.search(request)),
    }


def _question(reading: Reading, brief: Brief, briefing: Briefing) -> Notice | None:
    """A request gets one question at most."""
    if briefing.state["asked"] or briefing.context.options.unattended:
        return None
    if reading.job == "vague":
        is_question = re.search("[?？]", reading.reply)
        return notice("ask", text=reading.reply) if is_question else notice("ask_topic")
    return notice("ask_length") if briefing.style.asks_length and not brief["length"] else None


def _adopt(text: str, request: Reply, state: State, brief: Brief, reading: Reading) -> Update:
    """A person's own draft becomes v1, unchanged."""
    if length(text) > lengths.MAX_LENGTH:
        return _reply_with(notice("too_long", limit=lengths.MAX_LENGTH))
    language = languages.written_in(text) or languages.choose(text, "", reading.language)
    draft = empty_draft(language, 0) | {"sections": parse(text)}
    return {
        "next": "publish",
        "replies": [],
        "asked": "",
        "brief": brief | {"request": request["text"], "language": language},
        "proof": proof(state, draft, "import", [request]),
        "changes": [] if _ONLY_REVIEWS.fullmatch(request["text"]) else [request | {"uploads": []}],
    }

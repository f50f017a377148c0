"""What a reply wants, part by part. One call reads it, but for the syntax that we define."""

import re
from typing import Literal

from pydantic import BaseModel, Field

from agent import clock
from agent.briefing import Briefing, clipped
from agent.context import Context
from agent.document.structure import heading_of
from agent.editing.images import attached, placed
from agent.editing.typed import is_typed_edit
from agent.final.details import details_of
from agent.history.asking import may_need_chat, with_chat_need
from agent.history.passages import names_among
from agent.past.archive import has_past
from agent.past.lookup import with_lookup
from agent.research.material import is_only_links
from agent.routines.commands import proposal_in, routine_in
from agent.state import Reply, State, title
from agent.style.active import Style
from agent.style.guides import open_proposals
from memory.deadlines import deadlines

Kind = Literal["change", "question", "command", "approval", "new_piece", "side_talk"]

_THUMBS_UP = re.compile(r"(?:(?:👍|:\+1:|:thumbsup:)(?:[🏻-🏿\ufe0f\s]|:skin-tone-\d:)*)+")
ISSUES_SHOWN = 8  # as on the score card


class Part(BaseModel):
    kind: Kind = "change"
    words: str = Field(default="", description="theirs for this part; empty if it is the only one")
    command: str = Field(default="", description="for a command, as it would be typed; else empty")
    is_fact: bool = Field(default=False, description="a change that only supplies facts")
    is_unrelated: bool = Field(default=False, description="a new piece not made from this one")
    refers_to: str = Field(
        default="", description="for a change that picks something you offered: that, in full"
    )


class Routing(BaseModel):
    parts: list[Part] = []
    states_rule: bool = False
    guides: list[int] = Field(default=[], description="numbers of the files that are style guides")

    def has(self, kind: Kind) -> bool:
        return any(part.kind == kind for part in self.parts)

    def guides_among(self, uploads: list[str]) -> list[str]:
        """A guide that is to be followed from now on becomes rules, and is no source."""
        guides = self.guides if self.states_rule else []
        return [key for number, key in enumerate(uploads, 1) if number in guides]


async def route(reply: Reply, state: State, context: Context) -> Routing:
    """It has at least one part. What cannot be placed is a change, since that is never lost."""
    if kind := _plain_kind(reply, state):
        return Routing(parts=[Part(kind=kind)])
    routing = await _read(reply, state, context)
    match reply.get("read_as"):  # a part that has waited: the others have been seen to
        case "new_piece":
            is_unrelated = any(part.is_unrelated for part in routing.parts)
            return Routing(parts=[Part(kind="new_piece", is_unrelated=is_unrelated)])
        case "change":  # with a copy, which may be all that it asks for
            return Routing(parts=[Part(kind="change" if routing.has("change") else "side_talk")])
    routing.parts = routing.parts or [Part()]
    return routing


def _plain_kind(reply: Reply, state: State) -> Kind | None:
    text = reply["text"].strip()
    if not text or is_only_links(text):
        return "side_talk"
    read_as = reply.get("read_as")
    if read_as != "question" and (read_as == "new_piece" or reply.get("has_copy")):
        return None
    if read_as:
        return read_as
    awaits_answer = state["asked"] or state["suggestions"]
    if _THUMBS_UP.fullmatch(text) and state["stage"] in ("plan", "draft") and not awaits_answer:
        return "approval"
    if reply["is_rule"] or is_typed_edit(text, state["draft"]["sections"]):
        return "change"
    return None


async def _read(reply: Reply, state: State, context: Context) -> Routing:
    review = await context.thread.reviews(state["article"]).get(str(state["version"]))
    uploads = [await context.thread.uploads.get(key) for key in reply["uploads"]]
    images, in_draft = await attached(state, context.thread), placed(state)
    may_recall = await has_past(context, article=state["article"], person=reply["by"]["key"])
    asks_for_chat = may_need_chat([reply]) and not reply.get("has_copy")  # which is taken in once
    briefing = Briefing(state, context, Style())
    prompt = briefing.prompt(
        "understand",
        temperature=0,
        max_tokens=briefing.reply_cap(1500),
        fast=True,
        title=title(state),
        stage=state["stage"],
        version=state["version"],
        headings=[heading_of(section) for section in state["draft"]["sections"][1:]],
        issues=review["issues"][:ISSUES_SHOWN] if review else [],
        suggestions=state["suggestions"],
        has_proposed_rules=bool(await open_proposals(context.thread)),
        deadline=await deadlines(context.store).get(context.thread.thread),
        routine=await routine_in(context),
        proposal=await proposal_in(context),
        is_halted=bool(state["unfinished"]),
        asked=state["asked"],
        offered=state["offered"],
        abilities=context.abilities,
        files=[upload["name"] for upload in uploads if upload],
        images=[one for name, one in images.items() if name not in in_draft],
        details=await details_of(state, context.thread, context.channel),
        has_past=may_recall,
        may_need_chat=asks_for_chat,
        chats=await names_among(reply["uploads"], context.thread),
        reply=reply,
        now=clock.said_at(reply),
        message=_abridged(reply["text"], context.models.context_tokens // 4),
    )
    form = with_chat_need(Routing) if asks_for_chat else Routing
    return await context.models.fill(prompt, with_lookup(form) if may_recall else form)


def _abridged(text: str, tokens: int) -> str:
    """What somebody wants stands before or after a long paste."""
    if clipped(text, tokens) == text:
        return text
    start = clipped(text, tokens // 2)
    return f"{start}\n{text[-len(start) :]}"

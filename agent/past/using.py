"""Putting earlier pieces to use: as sources, as a model of form, as links, and in answers."""

from collections.abc import Collection
from datetime import UTC, datetime

from langgraph.store.base import BaseStore

from agent.briefing import clipped
from agent.context import Context
from agent.document.structure import parse
from agent.llm.tokens import estimate_tokens
from agent.past.lookup import wants_search
from agent.past.recalling import Answering, Candidate, Choice, Chosen, Overlap, recall
from agent.research.material import as_source, room_for_passages
from agent.sources.documents import Document
from agent.state import Brief, Earlier, Notice, Reply, State, Use, notice
from memory.channels import ChannelRecords
from memory.publications import public_address
from memory.records import Records
from memory.signed_off import SignedOff, key_of, signed_off_in, texts_of
from memory.threads import ThreadRecords

MOST: dict[Use, int] = {"source": 10, "format": 1, "overlap": 3, "link": 3}
MOST_SAMPLE_TOKENS = 2500


async def for_request(request: Reply, state: State, context: Context) -> tuple[Brief, list[Notice]]:
    """The brief with the pieces that a request refers to, repeats, or could link to."""
    if given := await _given_format(context.thread).get(str(state["article"])):
        [whole] = await texts_of(context.store, context.channel.channel, [given])
        text = _sample(whole, context)
        day = datetime.fromtimestamp(given["at"], UTC).date().isoformat()
        earlier = [await _earlier("format", given, day, text, context.store)] if text else []
        return state["brief"] | {"earlier": earlier}, []
    if request.get("recalls"):
        return await for_reply(request, state, context)
    found, _ = await recall(request, Overlap, state, context)
    return await _with_pieces(found, state, context), []


async def for_reply(reply: Reply, state: State, context: Context) -> tuple[Brief, list[Notice]]:
    """The brief with the pieces that a message refers to."""
    found, is_missing = await recall(reply, Choice, state, context)
    return await _with_pieces(found, state, context), [notice("no_such_piece")] * is_missing


async def for_question(question: Reply, state: State, context: Context) -> list[Earlier]:
    """The pieces that a question is about, each with as much of its text as there is room for."""
    if not wants_search(question):
        return []
    found, _ = await recall(question, Answering, state, context)
    meant = [one for _, one in found[: MOST["source"]]]
    room = round(room_for_passages(context) / max(len(meant), 1))
    return [
        await _earlier("source", one.piece.record, one.day, _digest(one, room), context.store)
        for one in meant
    ]


async def use_format_of(
    threads: Collection[str], *, channel: ChannelRecords, run: ThreadRecords
) -> bool:
    """Have a new thread's piece follow the latest that was signed off in any of these threads.

    Call it before the thread's request is stored. False if none of them has such a piece.
    """
    records = (await signed_off_in(channel.store, channel.channel).all()).values()
    among = [one for one in records if one["thread"] in threads and not one["is_restricted"]]
    if among:
        await _given_format(run).put("1", max(among, key=lambda one: one["at"]))
    return bool(among)


def _given_format(thread: ThreadRecords) -> Records[SignedOff]:
    """By the number of the article that is to follow it."""
    return Records(thread.store, "thread", thread.thread, "format")


async def _with_pieces(found: Chosen, state: State, context: Context) -> Brief:
    """What is found now comes before what the brief had, so a new format replaces the old."""
    new = []
    for use, one in found:
        record, text = one.piece.record, one.piece.text
        sample = _sample(text, context) if use == "format" else ""
        earlier = await _earlier(use, record, one.day, sample, context.store)
        if use == "source":
            document = Document(f"{record['title']} ({one.day})", text, earlier["address"])
            source = await as_source(document, "article")
            await context.thread.sources(state["article"]).put(earlier["key"], source)
        if use != "link" or earlier["address"]:
            new.append(earlier)
    if not new:
        return state["brief"]
    renewed, used = {one["key"] for one in new}, {(one["key"], one["use"]) for one in new}
    old = [
        one
        for one in state["brief"]["earlier"]
        if one["key"] not in renewed
        or (one["use"] in ("source", "format") and (one["key"], one["use"]) not in used)
    ]
    kept: list[Earlier] = []
    for use, most in MOST.items():
        kept += [one for one in [*new, *old] if one["use"] == use][:most]
    return state["brief"] | {"earlier": kept}


async def _earlier(use: Use, record: SignedOff, day: str, text: str, store: BaseStore) -> Earlier:
    return Earlier(
        use=use,
        key=key_of(record["thread"], record["article"]),
        title=record["title"],
        day=day,
        place=record["place"],
        address=await public_address(ThreadRecords(store, record["thread"]), record["article"]),
        text=text,
    )


def _sample(text: str, context: Context) -> str:
    """A long piece keeps the start of every section, since its shape is what matters."""
    room = min(MOST_SAMPLE_TOKENS, context.models.context_tokens // 8)
    if estimate_tokens(text) <= room:
        return text
    sections = parse(text)
    starts = (clipped(one["text"].strip(), room // len(sections)) for one in sections)
    return "\n\n".join(starts)


def _digest(candidate: Candidate, tokens: int) -> str:
    """The whole text or, if that is too long, its start and the passage that it was found by."""
    text = candidate.piece.text
    if estimate_tokens(text) <= tokens:
        return text
    excerpt = clipped(candidate.excerpt, tokens // 2)
    return f"{clipped(text, tokens - estimate_tokens(excerpt))}\n\n{excerpt}"

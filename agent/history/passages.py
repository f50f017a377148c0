"""Messages as passages. Each is a source of its own, so that a citation links to it.

They are never searched alone: the writer sees all of them, or what a model kept on reading all.
"""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime

from agent import clock
from agent.briefing import clipped
from agent.context import Context
from agent.document.citations import cited, ids_of, with_ids
from agent.document.structure import text_of
from agent.document.text import shortened
from agent.history.notes import condensed, size_of
from agent.sources.ranking import Indexer, split_passages
from agent.state import State
from memory.articles import CHAT, Passage, Passages
from memory.excerpts import Excerpt, excerpts, is_excerpt
from memory.threads import ThreadRecords

SHARE_OF_CONTEXT = 0.25  # that messages may take up in one prompt, beside other passages
SHARE_FOR_NOTES = 0.9  # of that. The rest is for the messages that a later change asks about
MOST_SEARCHED = 5
QUOTED_CHARACTERS = 70  # of the message that a reply answers

# An id always means the same passage, so one that is withdrawn keeps its place.
WITHDRAWN = Passage(title="", url="", provenance="message", text="")


def is_chat(passage: Passage) -> bool:
    return passage["provenance"] in CHAT


def chat_ids(passages: Passages) -> list[str]:
    return [name for name, one in passages.items() if is_chat(one) and one != WITHDRAWN]


def room_for_messages(context: Context) -> float:
    return context.models.context_tokens * SHARE_OF_CONTEXT


async def excerpts_among(keys: Iterable[str], thread: ThreadRecords) -> dict[str, Excerpt]:
    wanted = filter(is_excerpt, keys)
    return {key: excerpt for key in wanted if (excerpt := await excerpts(thread).get(key))}


async def names_among(keys: Iterable[str], thread: ThreadRecords) -> list[str]:
    return [one["name"] for one in (await excerpts_among(keys, thread)).values()]


async def excerpts_of(article: int, thread: ThreadRecords) -> list[Excerpt]:
    return [one for one in (await excerpts(thread).all()).values() if one["article"] == article]


async def adopt_excerpts(keys: Iterable[str], article: int, thread: ThreadRecords) -> None:
    """Make the excerpts among these keys sources of an article."""
    adopted, records = await excerpts_among(keys, thread), excerpts(thread)
    if any(one["replaces_others"] for one in adopted.values()):
        for key, other in (await records.all()).items():
            if other["article"] == article and key not in adopted:
                await records.delete(key)
    for key, excerpt in adopted.items():
        await records.put(key, excerpt | {"article": article})


def messages_in(read: Sequence[Excerpt]) -> list[Passage]:
    """Of a message that was read twice, the later reading counts."""
    in_order = sorted(read, key=lambda excerpt: excerpt["until"])
    return list({one["url"]: one for excerpt in in_order for one in _messages(excerpt)}.values())


async def digest(read: Sequence[Excerpt], state: State, context: Context) -> list[Passage]:
    """What was read, and then all its messages, or notes from all of them."""
    covers = [_cover(excerpt) for excerpt in read]
    room = round(SHARE_FOR_NOTES * room_for_messages(context)) - size_of(covers)
    messages = messages_in(read)
    if size_of(messages) > room:  # one message may be longer than a call can take
        messages = [part for one in messages for part in _parts(one, room // 2)]
    asked = dict.fromkeys([state["brief"]["request"], *(one["purpose"] for one in read)])
    return [*covers, *await condensed(messages, room, "\n".join(asked), context)]


async def look_through(queries: Sequence[str], state: State, context: Context) -> list[Passage]:
    """The digest of an article's messages, and those that the notes may have left out."""
    read = await excerpts_of(state["article"], context.thread)
    if not read:
        return []
    found, whole = await digest(read, state, context), messages_in(read)
    left_out = [one for one in whole if one not in found]
    if queries and left_out:
        index = await asyncio.to_thread(Indexer().index, [one["text"] for one in left_out])
        found += [left_out[n] for query in queries for n in index.search(query, MOST_SEARCHED)]
    return found


def fitting_messages(ids: Iterable[str], passages: Passages, context: Context) -> Passages:
    """As many of the messages among these as a prompt has room for, in the order they were read."""
    present = chat_ids(passages)
    room, wanted, chosen = room_for_messages(context), set(present), set[str]()
    for name in filter(wanted.__contains__, ids):
        if (room := room - size_of([passages[name]])) < 0:
            break
        chosen.add(name)
    return {name: passages[name] for name in present if name in chosen}


def with_messages(found: Sequence[Passage], state: State) -> tuple[Passages, list[str]]:
    """The state's passages with these in place of earlier messages, and the ids of these."""
    passages = with_ids(_withdrawing(lambda one: one not in found, state), found)
    return passages, ids_of(found, passages)


async def without_erased(state: State, thread: ThreadRecords) -> State:
    """The state without the messages that `forget me` has erased, unless the draft cites them."""
    if not chat_ids(state["passages"]):
        return state
    read = await excerpts_of(state["article"], thread)
    kept = {one["url"] for excerpt in read for one in (excerpt, *excerpt["messages"])}
    # A reply quotes the opening of what it answers.
    unquoted = {
        one["url"]: one["text"]
        for excerpt in read
        for one in excerpt["messages"]
        if one["replies_to"] and one["replies_to"] not in kept
    }
    passages = {
        name: one | {"text": unquoted[one["url"]]} if one["url"] in unquoted else one
        for name, one in _withdrawing(lambda one: one["url"] not in kept, state).items()
    }
    return state | {"passages": passages}


def _withdrawing(is_gone: Callable[[Passage], bool], state: State) -> Passages:
    in_use = cited(text_of(state["draft"]["sections"]), state["passages"])
    return {
        name: WITHDRAWN if is_chat(one) and name not in in_use and is_gone(one) else one
        for name, one in state["passages"].items()
    }


def _moment(at: float, excerpt: Excerpt) -> datetime:
    return datetime.fromtimestamp(at, clock.zone(excerpt["time_zone"]))


def _cover(excerpt: Excerpt) -> Passage:
    since, until = (clock.for_model(_moment(excerpt[end], excerpt)) for end in ("since", "until"))
    text = f"Read from {since} to {until}." if excerpt["since"] else f"A thread, as of {until}."
    text += " It was cut short, so some messages are missing." * excerpt["is_cut_short"]
    return Passage(title=excerpt["name"], url=excerpt["url"], provenance="chat", text=text)


def _messages(excerpt: Excerpt) -> Iterator[Passage]:
    texts = {one["url"]: one["text"] for one in excerpt["messages"]}
    for one in excerpt["messages"]:
        text = one["text"].replace("\n", "\n  ")  # so that no line passes for another message
        if answered := texts.get(one["replies_to"]):
            text = f"Re “{shortened(' '.join(answered.split()), QUOTED_CHARACTERS)}”: {text}"
        if one["at"] < excerpt["since"]:
            text = f"(Before the period.) {text}"
        title = f"{excerpt['name']}, {_moment(one['at'], excerpt):%Y-%m-%d %H:%M}, {one['author']}"
        yield Passage(title=title, url=one["url"], provenance="message", text=text)


def _parts(message: Passage, tokens: int) -> list[Passage]:
    if size_of([message]) <= tokens:
        return [message]
    return [message | {"text": clipped(text, tokens)} for text in split_passages(message["text"])]

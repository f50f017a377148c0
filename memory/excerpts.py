"""Chat messages that were read as a source. They are kept under the thread that asked for them."""

from typing import TypedDict
from urllib.parse import unquote

from langgraph.store.base import BaseStore

from memory.records import EVERYTHING, Records
from memory.threads import ThreadRecords


class ChatMessage(TypedDict):
    url: str
    author: str
    author_key: str  # where their memory is kept
    at: float
    text: str
    replies_to: str  # the url of the message that it answers, or that starts its thread


class Excerpt(TypedDict):
    """One channel over a period, or one thread."""

    name: str
    url: str
    since: float  # 0 for a thread, which is read whole
    until: float
    time_zone: str  # the asker's
    is_cut_short: bool
    messages: list[ChatMessage]  # each thread together, under its first message
    purpose: str  # the words that asked for it
    replaces_others: bool
    article: int  # that it is a source of, or 0


class Notes(TypedDict):
    """What a model kept of some messages."""

    texts: dict[str, str]  # by the message's url


class Held(TypedDict):
    """A request that waits for its sender to let the thread see private messages."""

    by: str  # where their memory is kept
    request: str  # the bot's own JSON


def excerpt_key(event_key: str, position: int) -> str:
    return f"{event_key}:chat:{position}"


def is_excerpt(key: str) -> bool:
    """Their keys travel with those of a message's files."""
    return key.rpartition(":")[0].endswith(":chat")


def excerpts(thread: ThreadRecords) -> Records[Excerpt]:
    return Records(thread.store, "thread", thread.thread, "excerpts")


def notes(thread: ThreadRecords) -> Records[Notes]:
    """Under a hash of their prompt."""
    return Records(thread.store, "thread", thread.thread, "excerpt_notes")


def held_requests(thread: ThreadRecords) -> Records[Held]:
    """By the gate of their button."""
    return Records(thread.store, "thread", thread.thread, "held_requests")


async def erase_messages_of(store: BaseStore, person_key: str) -> set[str]:
    """Erase them, with the notes and what the person left waiting. Return where they were."""
    changed = set()
    for thread in await _threads_with("excerpts", store):
        for key, excerpt in (await excerpts(thread).all()).items():
            others = [one for one in excerpt["messages"] if one["author_key"] != person_key]
            if others != excerpt["messages"]:
                await notes(thread).clear()
                await excerpts(thread).put(key, excerpt | {"messages": others})
                changed.add(thread.thread)
    for thread in await _threads_with("held_requests", store):
        for gate, waiting in (await held_requests(thread).all()).items():
            if waiting["by"] == person_key:
                await held_requests(thread).delete(gate)
    return changed


async def _threads_with(kind: str, store: BaseStore) -> list[ThreadRecords]:
    found = await store.alist_namespaces(prefix=("thread",), suffix=(kind,), limit=EVERYTHING)
    return [ThreadRecords(store, unquote(namespace[1])) for namespace in found]

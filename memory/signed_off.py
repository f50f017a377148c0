"""Each channel's list of signed-off pieces."""

from collections.abc import Iterable
from typing import Any, TypedDict

from langgraph.store.base import BaseStore

from memory.records import Records, get_each, put_each
from memory.threads import Prose


class SignedOff(TypedDict):
    """The version of an article that was signed off last. It names no person."""

    thread: str
    article: int
    version: int
    title: str
    at: float
    place: dict[str, str]  # what the bot needs to link to the thread
    is_direct: bool
    is_restricted: bool  # its thread has fewer readers than its channel


class _Listing(TypedDict):
    channel: str


def key_of(thread: str, article: int) -> str:
    return f"{thread}#{article}"


def signed_off_in(store: BaseStore, channel: str) -> Records[SignedOff]:
    return Records(store, "channel", channel, "signed_off")


def _listings(store: BaseStore, thread: str) -> Records[_Listing]:
    """Where a thread's pieces are listed, so that they can be erased with it."""
    return Records(store, "thread", thread, "listings")


def _texts(store: BaseStore, channel: str) -> Records[Prose]:
    """Copies, which one query can read. They lie apart so that the list itself stays light."""
    return Records(store, "channel", channel, "signed_off_texts")


async def list_pieces(
    store: BaseStore, channel: str, pieces: Iterable[tuple[SignedOff, str]]
) -> None:
    """Each comes with its text."""
    records: list[tuple[Records[Any], str, object]] = []
    for piece, text in pieces:
        key = key_of(piece["thread"], piece["article"])
        records += [
            (_listings(store, piece["thread"]), key, _Listing(channel=channel)),
            (_texts(store, channel), key, Prose(text=text)),
            (signed_off_in(store, channel), key, piece),
        ]
    await put_each(store, records)


async def texts_of(store: BaseStore, channel: str, pieces: Iterable[SignedOff]) -> list[str]:
    """Empty for one whose thread has just been erased."""
    texts = _texts(store, channel)
    found = await get_each(store, ((texts, key_of(p["thread"], p["article"])) for p in pieces))
    return [one["text"] if one else "" for one in found]


async def unlist_thread(store: BaseStore, thread: str) -> None:
    for key, listing in (await _listings(store, thread).all()).items():
        await signed_off_in(store, listing["channel"]).delete(key)
        await _texts(store, listing["channel"]).delete(key)

"""Each channel's list of signed-off pieces. Their texts stay in their threads' versions."""

from typing import TypedDict

from langgraph.store.base import BaseStore

from memory.records import Records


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


async def list_piece(store: BaseStore, channel: str, piece: SignedOff) -> None:
    key = key_of(piece["thread"], piece["article"])
    await _listings(store, piece["thread"]).put(key, _Listing(channel=channel))
    await signed_off_in(store, channel).put(key, piece)


async def unlist_thread(store: BaseStore, thread: str) -> None:
    for key, listing in (await _listings(store, thread).all()).items():
        await signed_off_in(store, listing["channel"]).delete(key)

"""The signed-off pieces that one thread may draw on, and searching them. No model is asked."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice

from langgraph.store.base import BaseStore

from agent.context import Context
from agent.sources.ranking import Index, Indexer
from memory.preferences import Preferences
from memory.signed_off import SignedOff, signed_off_in, texts_of

BEST, LATEST = 12, 4  # pieces on a shortlist
MATCHES = 250
CHANNELS_KEPT = 16
READ_AT_ONCE = 200  # texts; other threads get their turn at the Store in between


@dataclass(frozen=True, eq=False)
class Piece:
    record: SignedOff
    indexed: str  # a line to be found by, and then the text

    @property
    def text(self) -> str:
        return self.indexed.partition("\n")[2]


@dataclass
class _Cache:
    """It is checked against the Store at each use, so another process's change is never missed."""

    texts: dict[tuple[str, int, int, float], str] = field(default_factory=dict)
    indexer: Indexer = field(default_factory=Indexer)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)  # so that each text is read once


@lru_cache(maxsize=CHANNELS_KEPT)
def _cache(store: BaseStore, channel: str) -> _Cache:
    return _Cache()


@dataclass(frozen=True)
class Archive:
    pieces: dict[int, Piece]  # by their position in the index, the latest first
    index: Index

    @classmethod
    async def of(cls, context: Context, *, article: int, person: str) -> "Archive":
        """For a person at work on one of the thread's articles, which is itself left out."""
        channel = context.channel.channel
        records = list((await signed_off_in(context.store, channel).all()).values())
        records.sort(key=lambda record: -record["at"])
        # The index is the whole channel's, so that all its threads and people can share it.
        cache = _cache(context.store, channel)
        async with cache.lock:
            pieces = await _with_texts(records, context, cache)
            index = await asyncio.to_thread(cache.indexer.index, [one.indexed for one in pieces])
        is_open = await _openness(context, article, person)
        return cls({at: one for at, one in enumerate(pieces) if is_open(one.record)}, index)

    def search(self, query: str) -> list[Piece]:
        """Those that share words with the query, the best first."""
        return [self.pieces[at] for at in self.index.search(query, MATCHES) if at in self.pieces]

    def shortlist(self, query: str) -> list[Piece]:
        """The best matches, then the latest of the fair ones, then the latest of all.

        A series has many pieces that match alike, and people mostly mean its last. The latest of
        all are there for a query that shares no word with the piece it means.
        """
        matches = self.search(query)
        latest = sorted(matches, key=lambda piece: -piece.record["at"])[:LATEST]
        return list(
            dict.fromkeys([*matches[:BEST], *latest, *islice(self.pieces.values(), LATEST)])
        )


async def has_past(context: Context, *, article: int, person: str) -> bool:
    """Whether the archive would hold anything. No text is read."""
    records = await signed_off_in(context.store, context.channel.channel).all()
    return bool(records) and any(map(await _openness(context, article, person), records.values()))


async def _openness(context: Context, article: int, person: str) -> Callable[[SignedOff], bool]:
    forgotten_at = await Preferences(context.store, person).erased_at()

    def is_open(record: SignedOff) -> bool:
        if record["is_direct"] and record["at"] <= forgotten_at:
            return False
        if record["thread"] == context.thread.thread:
            return record["article"] != article
        return not record["is_restricted"]

    return is_open


async def _with_texts(records: Sequence[SignedOff], context: Context, cache: _Cache) -> list[Piece]:
    named = {(one["thread"], one["article"], one["version"], one["at"]): one for one in records}
    texts = {name: cache.texts[name] for name in named if name in cache.texts}
    unread = [name for name in named if name not in texts]
    for start in range(0, len(unread), READ_AT_ONCE):
        some = {name: named[name] for name in unread[start : start + READ_AT_ONCE]}
        read = await texts_of(context.store, context.channel.channel, some.values())
        texts.update(zip(some, map(_to_index, some.values(), read), strict=True))
    cache.texts = texts
    return [Piece(record, texts[name]) for name, record in named.items() if texts[name]]


def _to_index(record: SignedOff, text: str) -> str:
    """The title counts for more than the text, and the month is there for "our March update"."""
    title = " ".join(record["title"].split())
    return text and f"{title} {title} {datetime.fromtimestamp(record['at'], UTC):%B %Y}\n{text}"

"""Listing a thread's signed-off pieces in its channel, where later threads can draw on them.

The ledger has noted every final that was ever posted, so earlier releases' pieces are found as
today's are.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from agent.document.citations import without_marks
from agent.document.structure import text_of, title_of
from agent.gates import Gate
from bots.events import Place
from bots.platform import Refused
from bots.threads.services import Services
from memory.records import Records, all_of_each, get_each
from memory.signed_off import SignedOff, key_of, list_pieces, signed_off_in
from memory.threads import LedgerEntry, ThreadRecords

THREADS_AT_ONCE = 100


class Standing(NamedTuple):
    """Where a thread stands. `title` is for the article in hand, whose text may carry none."""

    place: Place
    gate: str
    title: str


class _Final(NamedTuple):
    thread: Standing
    article: int
    version: int
    at: float


async def list_finals(threads: Sequence[Standing], services: Services) -> None:
    """The threads are of one channel."""
    store, channel = services.storage.store, threads[0].place.channel_key
    finals = await _unlisted_finals(threads, services)
    wanted = (
        (ThreadRecords(store, one.thread.place.id).versions(one.article), str(one.version))
        for one in finals
    )
    pieces = []
    for final, version in zip(finals, await get_each(store, wanted), strict=True):
        if version is None:  # its thread has just been erased
            continue
        (place, gate, title), sections = final.thread, version["draft"]["sections"]
        is_in_hand = Gate.parse(gate) == Gate(final.article, "final", final.version)
        piece = SignedOff(
            thread=place.id,
            article=final.article,
            version=final.version,
            title=title if is_in_hand else title_of(sections),
            at=final.at,
            place=place.model_dump(),
            is_direct=place.audience == "direct",
            is_restricted=await _is_restricted(place, services),
        )
        pieces.append((piece, without_marks(text_of(sections))))
    await list_pieces(store, channel, pieces)


async def list_older_finals(here: Place, services: Services) -> None:
    """Once for each channel, list what was signed off before there was a list."""
    done = Records[dict[str, bool]](services.storage.store, "channel", here.channel_key, "upgrades")
    if await done.get("signed_off"):
        return
    threads = [
        Standing(place, row.summary["gate"], row.summary["title"])
        for row in await services.storage.inbox.threads()
        if row.summary
        and (place := Place.model_validate_json(row.place)).channel_key == here.channel_key
    ]
    for start in range(0, len(threads), THREADS_AT_ONCE):
        await list_finals(threads[start : start + THREADS_AT_ONCE], services)
    await done.put("signed_off", {"is_done": True})


async def _unlisted_finals(threads: Sequence[Standing], services: Services) -> list[_Final]:
    store = services.storage.store
    ledgers = await all_of_each(store, [ThreadRecords(store, t.place.id).ledger for t in threads])
    finals = [
        final
        for thread, ledger in zip(threads, ledgers, strict=True)
        for final in _last_finals(thread, ledger.values())
    ]
    listed = signed_off_in(store, threads[0].place.channel_key)
    known = await get_each(store, ((listed, key_of(f.thread.place.id, f.article)) for f in finals))
    return [
        final
        for final, piece in zip(finals, known, strict=True)
        if not piece or piece["version"] < final.version
    ]


def _last_finals(thread: Standing, ledger: Iterable[LedgerEntry]) -> list[_Final]:
    """Of each article, the version that was signed off last."""
    finals: dict[int, _Final] = {}
    for entry in sorted(ledger, key=lambda entry: entry["begun_at"]):
        gate = Gate.parse(entry["shows"])
        last = finals.get(gate.article)
        if gate.stage == "final" and (not last or gate.version > last.version):
            finals[gate.article] = _Final(thread, gate.article, gate.version, entry["begun_at"])
    return list(finals.values())


async def _is_restricted(place: Place, services: Services) -> bool:
    if place.audience != "private":
        return False
    with suppress(Refused):
        return await services.platforms[place.platform].is_private_thread(place)
    return True  # nothing says who could read it

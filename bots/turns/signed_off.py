"""Listing a thread's signed-off pieces in its channel, where later threads can draw on them.

The ledger has noted every final that was ever posted, so earlier releases' pieces are found as
today's are.
"""

from contextlib import suppress

from agent.document.structure import title_of
from agent.gates import Gate
from bots.events import Place
from bots.platform import Refused
from bots.threads.services import Services
from memory.records import Records
from memory.signed_off import SignedOff, key_of, list_piece, signed_off_in
from memory.threads import ThreadRecords


async def list_finals(place: Place, services: Services, *, gate: str, title: str) -> None:
    """`title` is that of the article at `gate`, for a form whose text carries none."""
    store = services.storage.store
    records = ThreadRecords(store, place.id)
    for article, (number, at) in (await _last_finals(records)).items():
        known = await signed_off_in(store, place.channel_key).get(key_of(place.id, article))
        if known and known["version"] >= number:
            continue
        if version := await records.versions(article).get(str(number)):
            is_in_hand = Gate.parse(gate) == Gate(article, "final", number)
            piece = SignedOff(
                thread=place.id,
                article=article,
                version=number,
                title=title if is_in_hand else title_of(version["draft"]["sections"]),
                at=at,
                place=place.model_dump(),
                is_direct=place.audience == "direct",
                is_restricted=await _is_restricted(place, services),
            )
            await list_piece(store, place.channel_key, piece)


async def list_older_finals(here: Place, services: Services) -> None:
    """Once for each channel, list what was signed off before there was a list."""
    done = Records[dict[str, bool]](services.storage.store, "channel", here.channel_key, "upgrades")
    if await done.get("signed_off"):
        return
    for row in await services.storage.inbox.threads():
        place = Place.model_validate_json(row.place)
        if place.channel_key == here.channel_key and row.summary:
            await list_finals(place, services, gate=row.summary["gate"], title=row.summary["title"])
    await done.put("signed_off", {"is_done": True})


async def _last_finals(records: ThreadRecords) -> dict[int, tuple[int, float]]:
    """By article: the version that was signed off last, and when."""
    shown = sorted((await records.ledger.all()).values(), key=lambda entry: entry["begun_at"])
    finals: dict[int, tuple[int, float]] = {}
    for entry in shown:
        gate = Gate.parse(entry["shows"])
        if gate.stage == "final" and gate.version > finals.get(gate.article, (0, 0))[0]:
            finals[gate.article] = gate.version, entry["begun_at"]
    return finals


async def _is_restricted(place: Place, services: Services) -> bool:
    if place.audience != "private":
        return False
    with suppress(Refused):
        return await services.platforms[place.platform].is_private_thread(place)
    return True  # nothing says who could read it

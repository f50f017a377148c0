"""One reminder for an approval that has waited too long, in channels that ask for it."""

import time
from collections.abc import AsyncIterator

from copydesk.agent.state import title
from copydesk.bots.desk.cards import Card
from copydesk.bots.desk.cards.pieces import gate_name
from copydesk.bots.desk.cards.status import whose_turn
from copydesk.bots.desk.events import Event, Person, Place
from copydesk.bots.desk.thread import Thread
from copydesk.memory.channels import ChannelRecords
from copydesk.memory.storage import Storage


async def reminders_due(storage: Storage) -> AsyncIterator[Event]:
    """Each is keyed by its gate, so the inbox lets it through only once."""
    for row in await storage.inbox.threads():
        gate = row.summary.get("gate", "").removesuffix("!")
        if not gate or row.summary["stage"] == "final" or row.summary["is_paused"]:
            continue
        place = Place.model_validate_json(row.place)
        hours = await ChannelRecords(storage.store, place.channel_key).reminder_hours()
        if hours and time.time() - row.active_at >= hours * 3600:
            yield Event(
                key=f"{row.id}:{gate}:reminder",
                kind="reminder",
                place=place,
                sender=Person(id=""),
                text="",
                sent_at=time.time(),
                gate=gate,
            )


async def remind(event: Event, thread: Thread) -> None:
    state, words = thread.state, thread.words
    if state["gate"].removesuffix("!") != event.gate:
        return
    text = words("approval.reminder", what=gate_name(event.gate, words), title=title(state))
    await thread.post(event.key, Card(text, ping=next(iter(await whose_turn(thread)))))

"""One reminder for an approval that has waited too long, in channels that ask for it."""

import time
from collections.abc import AsyncIterator

from agent.state import has_work_left, title
from bots.cards.common import gate_name
from bots.cards.status import whose_turn
from bots.delivery.card import Card
from bots.events import Event, Person, Place
from bots.threads.thread import Thread
from memory.channels import ChannelRecords
from memory.storage import Storage


def reminder_key(thread: Thread) -> str:
    """Empty unless an approval is awaited. One key for a gate means one reminder for it."""
    state = thread.state
    if not state["gate"] or state["stage"] == "final" or state["halt"] or has_work_left(state):
        return ""
    return f"{thread.place.id}:{state['gate'].removesuffix('!')}:reminder"


async def reminders_due(storage: Storage) -> AsyncIterator[Event]:
    hours_in: dict[str, float] = {}
    for key, row in (await storage.inbox.unreminded_threads()).items():
        place = Place.model_validate_json(row.place)
        if (channel := place.channel_key) not in hours_in:
            hours_in[channel] = await ChannelRecords(storage.store, channel).reminder_hours()
        if hours_in[channel] and time.time() - row.active_at >= hours_in[channel] * 3600:
            yield Event(
                key=key,
                kind="reminder",
                place=place,
                sender=Person(id=""),
                text="",
                sent_at=time.time(),
                gate=row.summary["gate"].removesuffix("!"),
            )


async def remind(event: Event, thread: Thread) -> None:
    state, words = thread.state, thread.words
    if state["gate"].removesuffix("!") != event.gate:
        return
    text = words("approval.reminder", what=gate_name(event.gate, words), title=title(state))
    await thread.post(event.key, Card(text, ping=next(iter(await whose_turn(thread)))))

"""One reminder of a deadline, and one of an approval that has waited too long, where asked for."""

import time
from collections.abc import AsyncIterator

from agent import clock
from agent.deadlines import due_at, remind_at
from agent.document.text import shortened
from agent.state import has_work_left, title
from bots.cards.common import gate_name
from bots.cards.deadlines import when_due
from bots.cards.status import whose_turn
from bots.delivery.card import Card
from bots.events import Event, Person, Place
from bots.routines.runs import ROUTINE, run_routine
from bots.threads.thread import Thread
from memory.channels import ChannelRecords
from memory.deadlines import Deadline, deadlines
from memory.storage import Storage

DEADLINE = "deadline"  # stands in for a gate, on the event of its reminder
LONGEST_TITLE = 60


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


async def deadlines_due(storage: Storage) -> AsyncIterator[Event]:
    for thread_id, deadline in (await deadlines(storage.store).all()).items():
        is_due = not deadline["is_reminded"] and remind_at(deadline) <= clock.now()
        if is_due and (row := await storage.inbox.thread(thread_id)):
            yield Event(
                key=_deadline_key(thread_id, deadline),
                kind="reminder",
                place=Place.model_validate_json(row.place),
                sender=Person(id=""),
                text="",
                sent_at=time.time(),
                gate=DEADLINE,
            )


def _deadline_key(thread_id: str, deadline: Deadline) -> str:
    return f"{thread_id}:{DEADLINE}:{deadline['set_at']}:{due_at(deadline):%FT%R%z}"


async def remind(event: Event, thread: Thread) -> None:
    """Do what the clock has asked for."""
    if event.gate == ROUTINE:
        await run_routine(event, thread)
    elif event.gate == DEADLINE:
        await _remind_of_deadline(event, thread)
    else:
        await _remind_of_approval(event, thread)


async def _remind_of_deadline(event: Event, thread: Thread) -> None:
    state, words, records = thread.state, thread.words, deadlines(thread.records.store)
    deadline = await records.get(thread.place.id)
    if not deadline or event.key != _deadline_key(thread.place.id, deadline):
        return  # it has been met, moved or cleared since
    if has_work_left(state):
        standing = words("deadline.is_paused")
    elif state["asked"] or not state["gate"]:
        standing = words("deadline.needs_answer")
    else:
        names = words.listed((await whose_turn(thread)).values())
        standing = words("deadline.waits", what=gate_name(state["gate"], words), names=names)
    text = words(
        "deadline.late_reminder" if due_at(deadline) < clock.now() else "deadline.reminder",
        title=title(state) or shortened(state["brief"]["request"], LONGEST_TITLE),
        when=when_due(deadline, words),
        standing=standing,
    )
    await thread.post(event.key, Card(text, ping=next(iter(await whose_turn(thread)))))
    await records.put(thread.place.id, deadline | {"is_reminded": True})


async def _remind_of_approval(event: Event, thread: Thread) -> None:
    state, words = thread.state, thread.words
    if state["gate"].removesuffix("!") != event.gate:
        return
    text = words("approval.reminder", what=gate_name(event.gate, words), title=title(state))
    await thread.post(event.key, Card(text, ping=next(iter(await whose_turn(thread)))))

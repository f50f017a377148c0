"""Questions about publishing. A yes counts only for what its question showed."""

from datetime import datetime
from typing import Literal, cast
from zlib import crc32

from agent.gates import Gate
from bots.cards.publishing import question_card
from bots.commands.clearance import Declined
from bots.delivery.card import Card
from bots.events import Event
from bots.publishing.destination import Record
from bots.publishing.posts import fingerprint
from bots.publishing.sending import Sender
from bots.threads.thread import Thread
from bots.threads.time_zones import time_zone_of
from memory.publications import Confirmation, keep_confirmation, latest_confirmation


async def ask(
    action: Literal["save", "go_live"],
    sender: Sender,
    event: Event,
    thread: Thread,
    record: Record | None = None,
    at: datetime | None = None,
) -> Card:
    obstacles = ["edited"] if record and record["is_edited"] else []
    if record and record["status"] != "draft":
        obstacles.insert(0, record["status"])
    question = Confirmation(
        gate=str(Gate(sender.article, "publishing", crc32(event.key.encode()))),
        final=thread.state["gate"],
        fingerprint=fingerprint(sender.post),
        destination=sender.destination.name,
        action=action,
        at=at.isoformat() if at else "",
        time_zone=await zone_for(event, thread, at),
        obstacles=obstacles,
        remote=dict(record or {}),
        asked_in=event.key,
        answered_in="",
    )
    await keep_confirmation(thread.records, question)
    return question_card(question, event.sender.name, thread)


async def open_question(event: Event, thread: Thread) -> Confirmation | None:
    """To the replay of its answer, a question is still open."""
    question = await latest_confirmation(thread.records)
    if question and question["final"] == thread.state["gate"]:
        return question if question["answered_in"] in ("", event.key) else None
    return None


async def question_seen(event: Event, thread: Thread) -> Confirmation:
    """The open question, if it is the one that was clicked, or was there when this was typed."""
    if question := await open_question(event, thread):
        posted = await thread.records.ledger.get(f"{question['asked_in']}:answer:1")
        was_there = posted and 0 < posted["sent_at"] < event.sent_at
        if event.gate == question["gate"] or (was_there and not event.gate):
            return question
    raise Declined(thread.words("publish.closed", name=event.sender.name))


def was_shown(record: Record, question: Confirmation | None) -> bool:
    """Whether the post on the site is still as it was when the question was asked."""
    shown = cast(Record, question["remote"] if question else {})
    facts = ("id", "status", "is_edited", "seen_as", "goes_live_at")
    return all(record.get(name) == shown.get(name) for name in facts)


async def close(question: Confirmation | None, event: Event, thread: Thread) -> None:
    if question:
        await keep_confirmation(thread.records, question | {"answered_in": event.key})


async def zone_for(event: Event, thread: Thread, at: datetime | None = None) -> str:
    """In which times are shown: the one that `at` was given in, or else the sender's."""
    if at:
        return str(at.tzinfo)
    return await time_zone_of(event.sender, event.place, thread.records.store)

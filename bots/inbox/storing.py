"""Putting events into the inbox, whether they come live or are read from a history."""

import time

from bots.events import Event, Place
from bots.platform import Platform
from memory.inbox import Followed, Inbox

DELETED = ":deleted"  # ends the key of a deletion that came after its message's turn had begun
OVERLAP_SECONDS = 5  # a message may show in a history a little after a newer one
OLDEST_REQUEST_SECONDS = 86_400  # the shortest retention, so a deleted thread cannot come back


async def store(event: Event, inbox: Inbox) -> bool:
    """Keep an event, once. Say whether it is in a thread that the bot follows."""
    if event.to_bot:
        await _follow(event, inbox)
    elif await inbox.thread(event.place.id) is None:
        return False
    if event.kind == "edit":
        await _store_edit(event, inbox)
    elif event.kind == "deletion":
        await _store_deletion(event, inbox)
    else:
        await _add(event, inbox)
    return True


async def read_thread(thread: Followed, platform: Platform, inbox: Inbox) -> None:
    """Store the replies that never came as events. The inbox drops those that it knows."""
    events = await platform.history(Place.model_validate_json(thread.place), thread.read_until)
    for event in events:
        await _add(event, inbox)
    if events:
        await inbox.mark_read(thread.id, events[-1].sent_at - OVERLAP_SECONDS)


async def read_channel(channel: Followed, platform: Platform, inbox: Inbox) -> None:
    """Store the requests that never came as events."""
    since = max(channel.read_until, time.time() - OLDEST_REQUEST_SECONDS)
    events = await platform.history(Place.model_validate_json(channel.place), since)
    for event in events:
        if event.to_bot and event.starts_thread:
            await store(event, inbox)
    if events:
        await inbox.mark_channel_read(channel.id, events[-1].sent_at - OVERLAP_SECONDS)


async def _follow(event: Event, inbox: Inbox) -> None:
    place = event.place
    is_ours = event.starts_thread or event.kind == "referral" or place.audience == "direct"
    await inbox.join(place.id, place=place.model_dump_json(), is_ours=is_ours, at=event.sent_at)
    if event.starts_thread:
        top_level = place.top_level.model_dump_json()
        await inbox.join_channel(place.channel_key, place=top_level, at=event.sent_at)


async def _store_edit(edit: Event, inbox: Inbox) -> None:
    message = edit.model_copy(update={"kind": "message"})
    body = message.model_dump_json()
    match await inbox.amend(edit.key, body=body, text=edit.text, at=edit.sent_at):
        case "too_late":
            # Late edits share a key, to be answered once. One that may be ignored, because it
            # does not address the bot, must not use up the answer to one that does.
            key = f"{edit.key}:{'addressed' if edit.to_bot else 'edited'}"
            await _add(edit.model_copy(update={"key": key, "posted_at": 0}), inbox)
        case "unknown" if edit.to_bot or await _is_unread(edit, inbox):
            # The edit adds the bot's mention, or it has overtaken its own message.
            await _add(message, inbox)


async def _is_unread(edit: Event, inbox: Inbox) -> bool:
    thread = await inbox.thread(edit.place.id)
    return thread is not None and edit.posted_at > thread.read_until


async def _store_deletion(deletion: Event, inbox: Inbox) -> None:
    body = deletion.model_dump_json()
    outcome = await inbox.amend(deletion.key, body=body, text="", at=deletion.sent_at)
    if outcome == "unknown" and deletion.sender.id:  # it has overtaken a person's message
        await _add(deletion, inbox)
    elif outcome == "too_late":  # a failure may have left it waiting in the thread's state
        await _add(deletion.model_copy(update={"key": deletion.key + DELETED}), inbox)


async def _add(event: Event, inbox: Inbox) -> None:
    await inbox.add(
        event.key,
        thread=event.place.id,
        sender=event.place.person_key(event.sender.id),
        body=event.model_dump_json(),
        text=event.text,
        at=event.posted_at or event.sent_at,
    )

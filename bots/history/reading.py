"""Read channels and threads for one person, into one thread, within the caps."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from bots.conversations import MAX_MESSAGES, MAX_SECONDS, CannotRead, Conversation, Said, Wanted
from bots.events import Person, Place
from bots.platform import PlatformError
from bots.threads.services import Services
from bots.threads.time_zones import time_zone_of
from memory.excerpts import ChatMessage, Excerpt, excerpt_key, excerpts
from memory.routines import Exposure
from memory.threads import ThreadRecords

MAX_SOURCES = 5  # in one message


@dataclass
class Reading:
    excerpts: list[Excerpt] = field(default_factory=list)
    refusals: list[CannotRead] = field(default_factory=list)
    to_confirm: frozenset[Exposure] = frozenset()  # if any, nothing was read

    @property
    def has_messages(self) -> bool:
        return any(excerpt["messages"] for excerpt in self.excerpts)


async def open_conversation(
    wanted: Wanted, person: Person, place: Place, services: Services
) -> Conversation:
    """Check, as of now, that it may be read for this person here. Raises `CannotRead`."""
    if wanted.platform not in ("", place.platform) and place.platform != "terminal":
        raise CannotRead("other_workspace")
    try:
        found = await services.platforms[place.platform].conversation(place, person.id, wanted)
    except PlatformError as error:
        raise CannotRead("failed", str(error)) from error
    audience = "direct" if found.is_direct else "private"
    there = place.model_copy(update={"channel": found.channel, "audience": audience})
    if not services.access.serves_place(there):
        raise CannotRead("not_served")
    return found


async def read(
    wanted: Sequence[Wanted],
    person: Person,
    place: Place,
    services: Services,
    *,
    purpose: str,
    confirmed: Collection[Exposure] = (),
) -> Reading:
    """`place` is where it will be used. `confirmed` is what the person has agreed to."""
    reading, opened = Reading(), []
    for one in wanted:
        try:
            opened.append((one, await open_conversation(one, person, place, services)))
        except CannotRead as refusal:
            reading.refusals.append(refusal)
    exposures = frozenset(one for _, found in opened for one in found.exposures)
    if not exposures.issubset(confirmed):
        return Reading(to_confirm=exposures)
    time_zone = await time_zone_of(person, place, services.storage.store)
    for one, found in opened:
        try:
            said, is_cut_short = await _fetch(found)
        except CannotRead as refusal:
            reading.refusals.append(refusal)
            continue
        reading.excerpts.append(
            Excerpt(
                name=found.name,
                url=found.url,
                since=0 if found.is_thread else one.since,
                until=one.until,
                time_zone=time_zone,
                is_cut_short=is_cut_short,
                messages=[_as_stored(each, place) for each in said],
                purpose=purpose,
                replaces_others=False,
                article=0,
            )
        )
    return reading


async def keep(read: Sequence[Excerpt], thread: ThreadRecords, key: str) -> tuple[str, ...]:
    """Store those that have messages, and return their keys, for `Event.excerpts`."""
    keyed = {excerpt_key(key, n): one for n, one in enumerate(read) if one["messages"]}
    for name, excerpt in keyed.items():
        await excerpts(thread).put(name, excerpt)
    return tuple(keyed)


async def _fetch(conversation: Conversation) -> tuple[list[Said], bool]:
    """The messages, oldest thread first, and whether some are missing.

    A thread is taken whole or not at all, since its end may correct its start. Only one that is
    past the cap by itself loses its middle.
    """
    threads, room, is_cut_short = list[list[Said]](), MAX_MESSAGES, False
    try:
        async with asyncio.timeout(MAX_SECONDS), aclosing(conversation.threads) as fetched:
            async for thread in fetched:
                said = [one for one in thread if one.text]
                if is_cut_short := len(said) > room:
                    threads = threads or [[said[0], *said[1 - room :]]]
                    break
                threads += [said] if said else []
                room -= len(said)
    except (PlatformError, TimeoutError) as error:
        if not threads:
            raise CannotRead("failed", str(error)) from error
        is_cut_short = True
    threads.sort(key=lambda thread: thread[0].at)
    return [one for thread in threads for one in thread], is_cut_short


def _as_stored(said: Said, place: Place) -> ChatMessage:
    return ChatMessage(
        url=said.url,
        author=said.author,
        author_key=place.person_key(said.author_id),
        at=said.at,
        text=said.text,
        replies_to=said.replies_to,
    )

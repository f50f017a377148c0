"""The channels and threads that a routine reads. Access and privacy are checked at every run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from bots.cards.history import refusal_text
from bots.conversations import CannotRead, Wanted
from bots.events import Event, Place
from bots.history.reading import MAX_SOURCES, open_conversation, read
from bots.history.requests import wanted_by
from bots.messages import Markdown, Words, joined
from bots.platform import Unavailable
from bots.threads.thread import Thread
from memory.excerpts import Excerpt
from memory.routines import Routine, Run, Source


async def find_sources(
    named: Sequence[str], known: Sequence[Source], words: Words, event: Event, thread: Thread
) -> list[Source] | Markdown:
    """What these names stand for, or why not. `known` are those of the routine that is amended."""
    if len(named) > MAX_SOURCES:
        return words("routine.too_many_sources", limit=MAX_SOURCES)
    found_before = {
        one["label"]: Wanted(channel=one["channel"], message=one["message"]) for one in known
    }
    sources: dict[tuple[str, str], Source] = {}
    for label in named:
        wanted = found_before.get(label) or wanted_by(label, event)
        try:
            found = await open_conversation(wanted, event.sender, thread.place, thread.services)
        except CannotRead as refusal:
            return joined(" ", [refusal_text(refusal, words), words("routine.not_set")])
        source = Source(
            label=label,
            name=found.name,
            channel=wanted.channel or found.channel,
            message=wanted.message,
            exposures=sorted(found.exposures),
        )
        sources[source["channel"], source["message"]] = source
    return list(sources.values())


@dataclass
class Material:
    excerpts: list[Excerpt] = field(default_factory=list)  # those that have something new
    sources: list[Source] = field(default_factory=list)  # with what is now to be confirmed
    needs_confirmation: bool = False  # then nothing is to be used


async def read_sources(
    routine: Routine, run: Run, own_threads: Collection[str], asking: Event, home: Thread
) -> Material:
    """Raises `CannotRead`, or `Unavailable` for a failure that passes."""
    material, confirmed_for = Material(), Place.model_validate_json(routine["place"]).audience
    has_wider_audience = asking.place.audience == "public" != confirmed_for
    for source in routine["sources"]:
        wanted = Wanted(
            channel=source["channel"],
            message=source["message"],
            since=run["since"],
            until=run["until"],
        )
        reading = await read(
            *([wanted], asking.sender, asking.place, home.services),
            purpose=routine["request"],
            confirmed=() if has_wider_audience else source["exposures"],
        )
        for refusal in reading.refusals:
            if isinstance(refusal.__cause__, Unavailable):
                raise refusal.__cause__
            raise refusal
        material.needs_confirmation |= bool(reading.to_confirm)
        material.sources.append(
            source | {"exposures": sorted(reading.to_confirm or source["exposures"])}
        )
        for excerpt in (_without(own_threads, one) for one in reading.excerpts):
            if any(run["since"] <= one["at"] <= run["until"] for one in excerpt["messages"]):
                material.excerpts.append(excerpt)
    return material


def _without(threads: Collection[str], excerpt: Excerpt) -> Excerpt:
    """Talk about the routine and its drafts is no news. A message's link has its thread's id."""
    ids = [thread.rpartition(":")[2].replace(".", "") for thread in threads]
    others = [
        one
        for one in excerpt["messages"]
        if not any(id_ in one["url"].replace(".", "") for id_ in ids)
    ]
    return excerpt | {"messages": others}

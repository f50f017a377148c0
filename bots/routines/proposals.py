"""From what somebody said to a routine that waits for their confirmation."""

import zlib
from datetime import timedelta
from hashlib import sha256

from agent import clock
from agent.context import Halted
from agent.document.text import shortened
from agent.gates import Gate
from agent.llm.types import ModelError
from agent.routines.reading import RoutineReading, When, read_routine
from bots.cards.routines import proposal_card
from bots.delivery.card import Card
from bots.events import Event, Place
from bots.messages import Markdown, Words, as_markdown, paragraphs
from bots.routines.sources import find_sources
from bots.style.lessons import failure_text, models_for
from bots.threads.thread import Thread
from bots.threads.time_zones import time_zone_of, zone_named
from memory.articles import Author
from memory.routines import Proposal, Routine, Routines, Schedule

MOST_EACH, MOST_IN_WORKSPACE = 5, 50
MESSAGES_KEPT = 8
LONGEST_TITLE = 60


async def propose(text: str, event: Event, thread: Thread) -> None:
    routines, person = Routines(thread.records.store), event.place.person_key(event.sender.id)
    earlier = await routines.proposals.get(thread.place.id)
    if earlier and earlier["gate"] == gate_for(event):  # a replay
        await show(earlier, event, thread)
        return
    said = [*(earlier["said"] if earlier and earlier["owner"] == person else []), text]
    current = await routines.in_thread(thread.place.id)
    words = Words(current["language"]) if current else Words.answering(said[0])
    if not await _can_open_threads(thread):
        await thread.answer(event, words("routine.needs_threads"))
        return
    zone = await time_zone_of(event.sender, event.place, thread.records.store)
    try:
        reading = await read_routine(
            models_for(person, thread),
            said,
            clock.now().astimezone(clock.zone(zone)),
            current=current,
            article_request=thread.state["brief"]["request"],
        )
    except (ModelError, Halted) as error:
        await thread.answer(event, failure_text(error, words))
        return
    if current and reading.is_another:
        current, said, words = None, [text], Words.answering(text)
    if current and current["owner"]["key"] != person:
        await thread.answer(event, words("routine.not_yours", name=current["owner"]["name"]))
        return
    outcome = await _routine(reading, current, zone, words, event, thread)
    routine, remark = (None, outcome) if isinstance(outcome, str) else (outcome, reading.remark)
    if current and not routine:  # what was proposed or set before stands
        await thread.answer(event, as_markdown(remark))
        return
    proposal = Proposal(
        gate=gate_for(event),
        owner=person,
        said=[] if routine else [said[0], *said[1:][-MESSAGES_KEPT:]],
        said_at=event.sent_at,
        routine=routine,
        remark=as_markdown(remark),
    )
    await routines.proposals.put(thread.place.id, proposal)
    await show(proposal, event, thread)


async def complete_with_zone(zone: str, lead: Markdown, event: Event, thread: Thread) -> bool:
    """Show the thread's proposal if it waited for this person's time zone, and say whether."""
    proposals = Routines(thread.records.store).proposals
    proposal = await proposals.get(thread.place.id)
    if not proposal or not (routine := proposal["routine"]) or routine["schedule"]["zone"]:
        return False
    if routine["owner"]["id"] != event.sender.id:
        return False
    routine["schedule"]["zone"] = zone
    _start_no_earlier_than_today(routine["schedule"])
    proposal["said_at"], thread.latest_text = event.sent_at, routine["request"]
    await thread.delivery.promise(f"{event.key}:answer", proposal_card(proposal, lead=lead))
    await proposals.put(thread.place.id, proposal)
    await show(proposal, event, thread)
    return True


async def show(proposal: Proposal, event: Event, thread: Thread) -> None:
    routine = proposal["routine"]
    if not routine:
        card = Card(Markdown(proposal["remark"]))
    elif not routine["schedule"]["zone"]:
        words = Words(routine["language"])
        card = Card(paragraphs(words("routine.needs_zone"), words("time_zone.ask")))
    else:
        card, thread.latest_text = proposal_card(proposal), routine["request"]
    await thread.post(f"{event.key}:answer", card)
    await thread.retire_buttons()


async def over_limit(owner: str, words: Words, thread: Thread) -> Markdown | None:
    """Why this person can have no further routine, if that is so."""
    here = await Routines(thread.records.store).in_workspace_of(owner)
    if sum(one["owner"]["key"] == owner for one in here) >= MOST_EACH:
        return words("routine.too_many", limit=MOST_EACH)
    if len(here) >= MOST_IN_WORKSPACE:
        return words("routine.too_many_here", limit=MOST_IN_WORKSPACE)
    return None


def gate_for(event: Event) -> str:
    return str(Gate(0, "routine", zlib.crc32(event.key.encode())))


async def _routine(
    reading: RoutineReading,
    amended: Routine | None,
    zone: str,
    words: Words,
    event: Event,
    thread: Thread,
) -> Routine | str:
    """The routine, or what has to be said instead."""
    when, sender = reading.when, event.sender
    owner = Author(id=sender.id, name=sender.name, key=event.place.person_key(sender.id))
    if not (amended and amended["number"]) and (
        refusal := await over_limit(owner["key"], words, thread)
    ):
        return refusal
    if reading.is_too_often:
        return words("routine.too_often")
    if not when or not reading.request.strip():
        return reading.remark or words("routine.incomplete")
    if when.is_too_rare(clock.now().date()):
        return words("routine.too_rare")
    if when.zone and not zone_named(when.zone):
        return words("time_zone.unknown", text=when.zone)
    known = amended["sources"] if amended else []
    sources = await find_sources(reading.sources, known, words, event, thread)
    if isinstance(sources, str):
        return sources
    home = Place.model_validate_json(amended["place"]) if amended else event.place
    return Routine(
        id=amended["id"] if amended else sha256(event.key.encode()).hexdigest()[:16],
        number=amended["number"] if amended else 0,
        owner=owner,
        thread=home.id,
        place=home.model_copy(update={"audience": event.place.audience}).model_dump_json(),
        title=shortened(reading.title.strip() or reading.request, LONGEST_TITLE),
        request=reading.request,
        language=words.language,
        schedule=_schedule(when, zone, amended),
        sources=sources,
        confirmed_at=0,
        active_from=0,
        paused_at=0,
    )


def _schedule(when: When, zone: str, amended: Routine | None) -> Schedule:
    old = amended["schedule"] if amended else None
    new = when.schedule(zone_named(when.zone) or (old and old["zone"]) or zone)
    if old and new == old | {"starts": ""}:
        return old  # so "every other Friday" keeps its weeks
    _start_no_earlier_than_today(new)
    return new


def _start_no_earlier_than_today(schedule: Schedule) -> None:
    """Nor with a run that is past already: "every other Friday" would skip the coming one."""
    if schedule["zone"]:
        now = clock.now().astimezone(clock.zone(schedule["zone"]))
        today = now.date() + timedelta(days=f"{now:%H:%M}" >= schedule["time"])
        schedule["starts"] = max(schedule["starts"], str(today))


async def _can_open_threads(thread: Thread) -> bool:
    place = thread.place
    if place.platform != "discord" or place.audience == "public":
        return place.platform != "terminal"
    return place.audience == "private" and not await thread.platform.is_private_thread(place)

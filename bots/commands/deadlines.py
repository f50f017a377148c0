"""An article's deadline, and the time zone that a person's dates are read in."""

import re

from agent import clock
from agent.deadlines import set_deadline
from bots.cards.dates import moment_text, zone_text
from bots.cards.deadlines import deadline_text
from bots.commands.declaration import Command, Declaration, Group
from bots.events import Event
from bots.messages import paragraphs
from bots.routines.proposals import complete_with_zone
from bots.threads.thread import Thread
from bots.threads.time_zones import time_zone_of, zone_named
from memory.deadlines import deadlines
from memory.time_zones import TimeZone, time_zones

commands = Group("calendar")

_TIME_ZONE = r"(?:time ?zone\b|时区)[:：]? *"
_ZONE_SYNTAX = r"auto|自动|(?:Africa|America|Asia|Australia|Europe|Pacific)/\S+|(?:UTC|GMT)[-+]\S+"


@commands.add(
    Declaration(
        "due",
        r"(?:due|截止)(?:[:：]? ?(?P<text>\d{4}-\d\d?-\d\d?(?:[ T]\d\d?:\d\d)?|off|none|取消))?",
        inferable=True,
    )
)
async def due(command: Command, event: Event, thread: Thread) -> None:
    words, store = thread.words, thread.records.store
    if thread.state["stage"] == "idle":
        problem = "no_article"
    elif thread.state["stage"] == "final":
        problem = "is_final"
    elif command.text[:1].isdecimal():
        zone = await time_zone_of(event.sender, event.place, store)
        problem = await set_deadline(command.text, event.sender.id, zone, thread.records)
    elif command.text:
        await deadlines(store).delete(thread.place.id)
        problem = "cleared"
    else:
        problem = ""
    shown = "" if problem else await deadline_text(thread)
    answer = shown or words(f"deadline.{problem or 'none'}", text=command.text)
    await thread.answer(event, paragraphs(answer))


def _is_about_time_zones(message: str) -> bool:
    """As in "time zone bugs, and how to test for them"."""
    text = _bare(re.sub(_TIME_ZONE, "", message, count=1, flags=re.IGNORECASE))
    return not (zone_named(text) or re.fullmatch(_ZONE_SYNTAX, text, re.IGNORECASE))


def _bare(text: str) -> str:
    return text.strip(" .!。！`")


@commands.add(
    Declaration(
        "timezone",
        "time ?zone|时区",
        opening=f"`?{_TIME_ZONE}",
        opening_unless=_is_about_time_zones,
        inferable=True,
    )
)
async def timezone(command: Command, event: Event, thread: Thread) -> None:
    words, store, text = thread.words, thread.records.store, _bare(command.text)
    person = event.place.person_key(event.sender.id)
    if text.casefold() in ("auto", "自动"):
        await time_zones(store).delete(person)
    elif zone_named(text):
        await time_zones(store).put(person, TimeZone(name=zone_named(text)))
    elif text:
        await thread.answer(event, words("time_zone.unknown", text=text))
        return
    if not (zone := await time_zone_of(event.sender, event.place, store)):
        await thread.answer(event, words("time_zone.ask"))
        return
    now = moment_text(clock.now().astimezone(clock.zone(zone)), words, with_zone=False)
    answer = words("time_zone.is", name=event.sender.name, zone=zone_text(zone), now=now)
    deadline = await deadlines(store).get(thread.place.id)
    if deadline and not deadline["zone"] and deadline["by"] == event.sender.id:
        await deadlines(store).put(thread.place.id, deadline | {"zone": zone})
        answer = paragraphs(answer, await deadline_text(thread))
    if not await complete_with_zone(zone, answer, event, thread):
        await thread.answer(event, answer)

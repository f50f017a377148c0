"""An article's deadline, wherever it is shown."""

from agent import clock
from agent.deadlines import Problem, due_at, remind_at
from bots.cards.dates import day_text, moment_text
from bots.delivery.card import Card
from bots.messages import Markdown, Words, joined
from bots.threads.thread import Thread
from memory.deadlines import Deadline, deadlines
from memory.time_zones import TimeZone, time_zones


def when_due(deadline: Deadline, words: Words) -> Markdown:
    due = due_at(deadline)
    return moment_text(due, words) if deadline["time"] else day_text(due, words)


def due_text(deadline: Deadline, words: Words) -> Markdown:
    key = "deadline.overdue" if due_at(deadline) < clock.now() else "deadline.due"
    return words(key, when=when_due(deadline, words))


async def deadline_card(thread: Thread, *, problem: Problem, text: str) -> Card:
    """About the date that was read in a request."""
    refusal = thread.words(f"deadline.{problem}", text=text) if problem else None
    return Card(refusal or await deadline_text(thread))


async def deadline_text(thread: Thread) -> Markdown:
    """The deadline and its reminder. Empty if there is none."""
    words, deadline = thread.words, await deadlines(thread.records.store).get(thread.place.id)
    if not deadline:
        return Markdown()
    parts = [words("deadline.shown", when=when_due(deadline, words))]
    if not deadline["is_reminded"] and thread.place.platform != "terminal":
        when = moment_text(remind_at(deadline), words, with_zone=not deadline["time"])
        parts += [words("deadline.will_remind", when=when), await _ask_once(deadline, thread)]
    return joined(" ", parts)


async def _ask_once(deadline: Deadline, thread: Thread) -> Markdown:
    zones, person = time_zones(thread.records.store), thread.place.person_key(deadline["by"])
    if deadline["zone"] or await zones.get(person):
        return Markdown()
    await zones.put(person, TimeZone(name=""))
    return thread.words("time_zone.ask")

"""What all the ways of saving a rule share."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agent.context import Halted
from agent.llm.client import Models
from agent.llm.types import ModelError
from agent.state import Halt
from agent.style.reading import read_new
from agent.style.rulebook import Lesson
from bots.cards.notices import halt_text
from bots.messages import Markdown, Words, lines
from bots.threads.thread import Thread
from memory.leases import Superseded
from memory.outages import storage_outage
from memory.preferences import MAX_RULES, Origin, Preferences, Rule

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 90  # the thread's next turn waits for this


def origin_of(event_key: str, name: str, thread: Thread) -> Origin:
    place = thread.place
    return Origin(
        event=event_key,
        by=name,
        thread=place.id,
        channel=place.channel_key,
        private=place.audience != "public",
        at=time.time(),
    )


def models_for(payer: str, thread: Thread) -> Models:
    return thread.services.models.metered(thread.account(payer))


@asynccontextmanager
async def harmless(loss: str) -> AsyncIterator[None]:
    """For work whose failure must not cost the turn."""
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            yield
    except Exception as error:
        if isinstance(error, Superseded) or storage_outage(error):
            raise  # the turn is repeated, and the lesson with it
        log.warning("%s: %s", loss, type(error).__name__)


async def replaced_by(lesson: Lesson, preferences: Preferences, models: Models) -> Lesson:
    """Have the model read a lesson's rules. They are saved already, so a failure loses nothing."""
    async with harmless("New rules were not read"):
        return await read_new(models, preferences, lesson.added)
    return Lesson()


def failure_text(error: ModelError | Halted, words: Words) -> Markdown:
    cause = halt_text(Halt(cause=error.cause, detail=error.detail), words)
    return lines(cause, words("memory.try_again"))


def lesson_text(
    lesson: Lesson, event_key: str, words: Words, *, name: str, is_house: bool = False
) -> Markdown:
    """Older rules go by number alone: they may have been given in private."""

    def saved(rule: Rule) -> Markdown:
        if rule["origin"]["event"] != event_key:
            return words("memory.known", number=rule["number"])
        key = "memory.house" if is_house else "memory.remembered"
        return words(key, name=name, number=rule["number"], rule=rule["text"].rstrip(".。"))

    numbers = words.listed(str(rule["number"]) for rule in lesson.dropped)
    dropped = words("memory.replaced" if lesson.added else "memory.dropped", numbers=numbers)
    return lines(
        *map(saved, lesson.added),
        dropped if lesson.dropped else "",
        words("memory.full", limit=MAX_RULES) if lesson.full else "",
    )

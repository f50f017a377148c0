"""Learning from a turn, once its answer is delivered. A failure here costs only the lesson."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from agent.document.citations import without_marks
from agent.document.structure import text_of
from agent.document.text import length
from agent.gates import Gate
from agent.llm.client import Models
from agent.state import Reply
from agent.style import learning, states_rule
from agent.style.forgetting import note_teachings
from agent.style.rulebook import Lesson
from bots.delivery.card import Card
from bots.messages import Markdown, Words, lines
from bots.threads.thread import Thread
from bots.uploads import paste_key
from memory.leases import Superseded
from memory.outages import storage_outage
from memory.preferences import MAX_RULES, Example, Origin, Preferences, Rule

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 90  # the thread's next turn waits for this
LONGEST_REQUEST = 40  # words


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


async def learn(replies: Sequence[Reply], thread: Thread) -> None:
    for reply in replies:
        if await _is_feedback(reply, thread):
            lesson = await _lesson_in(reply, thread)
            text = lesson_text(lesson, reply["key"], thread.words, name=reply["by"]["name"])
            await thread.post(f"{reply['key']}:learned", Card(text))
    if any(notice["kind"] == "final" for notice in thread.state["notices"]):
        async with _harmless("Accepted corrections were not kept"):
            await _keep_examples(thread)


@asynccontextmanager
async def _harmless(loss: str) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            yield
    except Exception as error:
        if isinstance(error, Superseded) or storage_outage(error):
            raise  # the turn is repeated, and the lesson with it
        log.warning("%s: %s", loss, type(error).__name__)


async def _is_feedback(reply: Reply, thread: Thread) -> bool:
    """What a request says of one piece is not about the next, unless it says so outright."""
    if reply["order"] or reply["is_aside"] or reply["is_rule"] or reply["original"]:
        return False
    if await thread.records.uploads.get(paste_key(reply["key"])):
        return False  # its text came from a file
    if Gate.parse(reply["seen"]).article == thread.state["article"]:
        return True
    # A long request is mostly pasted material, whose "I never…" is not its sender's rule.
    return length(reply["text"]) <= LONGEST_REQUEST and states_rule(reply["text"])


def models_for(payer: str, thread: Thread) -> Models:
    return thread.services.models.metered(thread.account(payer))


async def _lesson_in(reply: Reply, thread: Thread) -> Lesson:
    owner, store, lesson = reply["by"]["key"], thread.records.store, Lesson()
    models, origin = models_for(owner, thread), origin_of(reply["key"], reply["by"]["name"], thread)
    async with _harmless("Nothing was learned from a reply"):
        lesson = await learning.learn_from_feedback(store, models, owner, reply["text"], origin)
        await note_teachings(thread.records, owner, reply["text"], reply["key"])
    return lesson + await contradicted(lesson, owner, models, thread)


async def contradicted(lesson: Lesson, owner: str, models: Models, thread: Thread) -> Lesson:
    """Drop the older rules that a lesson contradicts in ways that only a model can see."""
    dropped = Lesson()
    async with _harmless("Older rules were not checked against a new one"):
        for rule in lesson.added:
            dropped += await learning.drop_contradicted(thread.records.store, models, owner, rule)
    return dropped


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


async def _keep_examples(thread: Thread) -> None:
    """A correction that made it into the final was accepted. It goes to whoever asked for it."""
    draft = thread.state["draft"]
    final = text_of(draft["sections"])
    for correction in draft["corrections"]:
        if correction["after"] not in final:
            continue
        origin = origin_of(correction["event"], correction["by"]["name"], thread)
        # In another article, these citations would point at other passages.
        example = Example(
            request=correction["request"],
            before=without_marks(correction["before"]),
            after=without_marks(correction["after"]),
            origin=origin | {"at": correction["at"]},
        )
        await Preferences(thread.records.store, correction["by"]["key"]).add_example(example)

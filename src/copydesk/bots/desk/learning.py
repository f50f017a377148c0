"""Learning from a turn, once its answer is delivered. A failure here costs only the lesson."""

import asyncio
import logging
import time
from collections.abc import Sequence

from copydesk.agent.article.text import length
from copydesk.agent.gates import Gate
from copydesk.agent.state import Reply
from copydesk.agent.style import learning, states_rule
from copydesk.agent.style.rulebook import Lesson
from copydesk.bots.desk.cards import Card
from copydesk.bots.desk.thread import Thread
from copydesk.bots.desk.words import Markdown, Words, lines
from copydesk.memory.preferences import MAX_RULES, Example, Origin, Preferences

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
    for reply in filter(lambda reply: _is_feedback(reply, thread), replies):
        lesson = await _lesson_in(reply, thread)
        text = lesson_text(lesson, reply["key"], thread.words, name=reply["by"]["name"])
        await thread.post(f"{reply['key']}:learned", Card(text))
    if any(notice["kind"] == "final" for notice in thread.state["notices"]):
        await _keep_examples(thread)


def _is_feedback(reply: Reply, thread: Thread) -> bool:
    """What a request says of one piece is not about the next, unless it says so outright."""
    if reply["order"] or reply["is_aside"] or reply["is_rule"] or reply["original"]:
        return False
    if Gate.parse(reply["seen"]).article == thread.state["article"]:
        return True
    # A long request is mostly pasted material, whose "I never…" is not its sender's rule.
    return length(reply["text"]) <= LONGEST_REQUEST and states_rule(reply["text"])


async def _lesson_in(reply: Reply, thread: Thread) -> Lesson:
    owner, store, lesson = reply["by"]["key"], thread.records.store, Lesson()
    models = thread.services.models.metered(thread.account(owner))
    origin = origin_of(reply["key"], reply["by"]["name"], thread)
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            lesson = await learning.learn_from_feedback(store, models, owner, reply["text"], origin)
    except Exception as error:
        log.warning("Nothing was learned from a reply: %s", type(error).__name__)
    return lesson + await contradicted(lesson, owner, owner, thread)


async def contradicted(lesson: Lesson, owner: str, payer: str, thread: Thread) -> Lesson:
    """Drop the older rules that a lesson contradicts in ways that only a model can see."""
    models, dropped = thread.services.models.metered(thread.account(payer)), Lesson()
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            for rule in lesson.added:
                dropped += await learning.drop_contradicted(
                    thread.records.store, models, owner, rule
                )
    except Exception as error:
        log.warning("Older rules were not checked against a new one: %s", type(error).__name__)
    return dropped


def lesson_text(
    lesson: Lesson, event_key: str, words: Words, *, name: str, is_house: bool = False
) -> Markdown:
    """Older rules go by number alone: they may have been given in private."""
    saved = [
        words(
            "memory.house" if is_house else "memory.remembered",
            name=name,
            number=rule["number"],
            rule=rule["text"].rstrip(".。")
            if rule["origin"]["event"] == event_key
            else words("memory.known", number=rule["number"]),
        )
        for rule in lesson.added
    ]
    numbers = words.listed(str(rule["number"]) for rule in lesson.dropped)
    return lines(
        *saved,
        numbers and words("memory.replaced" if saved else "memory.dropped", numbers=numbers),
        words("memory.full", limit=MAX_RULES) if lesson.full else "",
    )


async def _keep_examples(thread: Thread) -> None:
    """A correction that made it into the final was accepted. It goes to whoever asked for it."""
    for correction in thread.state["draft"]["corrections"]:
        example = Example(
            request=correction["request"],
            before=correction["before"],
            after=correction["after"],
            origin=origin_of(correction["event"], correction["by"]["name"], thread),
        )
        await Preferences(thread.records.store, correction["by"]["key"]).add_example(example)

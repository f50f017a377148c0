"""The one message that shows what the bot is doing. It is deleted when the work ends."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from agent.context import Cancellation, Progress
from bots.cards.common import bar
from bots.commands.registry import buttons_for
from bots.messages import Markdown, Words, joined
from bots.platform import Message, Refused, Unavailable
from bots.tasks import is_set_within
from bots.threads.spending import Account
from bots.threads.thread import Thread

log = logging.getLogger(__name__)

QUIET_SECONDS = 2.0  # work that ends sooner needs no progress message
SECONDS_BETWEEN_UPDATES = 3.0
TICK_SECONDS = 0.25
MOST_MESSAGES = 2  # the first may get deleted, or too old to edit
_ACTIVITIES = {
    "reading": ("understand", "intake", "answer"),
    "researching": ("research",),
    "planning": ("plan",),
    "writing": ("draft", "draft_body", "stitch"),
    "reviewing": ("review", "score"),
    "revising": ("revise",),
    "editing": ("scope", "edit"),
}


def describe(progress: Progress, words: Words) -> Markdown:
    activity = next(name for name, steps in _ACTIVITIES.items() if progress.step in steps)
    count = progress.total and words(
        "progress.section",
        bar=bar(progress.done - 1, progress.total),
        done=progress.done,
        total=progress.total,
    )
    return joined(" ", [words(f"progress.{activity}"), count or ""])


@asynccontextmanager
async def showing_progress(
    thread: Thread, key: str, cancellation: Cancellation
) -> AsyncIterator[None]:
    """Keep a message in step with `thread.doing`. If it cannot be posted, the work is stopped."""
    ended = asyncio.Event()
    task = asyncio.create_task(_keep_updated(thread, key, cancellation, ended))
    try:
        yield
    except asyncio.CancelledError:
        task.cancel()
        raise
    finally:
        # A post in flight is left to land, so that the ledger knows what to delete.
        ended.set()
        try:
            await asyncio.gather(task, return_exceptions=True)
        finally:
            thread.services.pacer.withdraw(thread.place.workspace, thread.place.id)
    task.result()


async def _keep_updated(
    thread: Thread, key: str, cancellation: Cancellation, ended: asyncio.Event
) -> None:
    keys = [f"{key}:{number}" for number in range(MOST_MESSAGES)]
    message_id = ""
    async for message in _updates(thread, ended):
        try:
            if message_id:
                await thread.platform.edit(thread.place, message_id, message)
            else:
                message_id = (await thread.delivery.send(keys[0], message)).message_id
        except Unavailable as error:
            log.info("Progress was not shown: %s", error)
        except Refused:
            if not message_id:  # the thread or the permission is gone, so nobody would see the work
                cancellation.cancel()
                raise
            keys, message_id = keys[1:], ""
            if not keys:
                return


async def _updates(thread: Thread, ended: asyncio.Event) -> AsyncIterator[Message]:
    """The message as it should read, each time that the workspace's budget allows a change."""
    place, pacer = thread.place, thread.services.pacer
    started, pause = time.monotonic(), QUIET_SECONDS
    while not await is_set_within(pause, ended):
        pause = TICK_SECONDS
        if not thread.doing:
            pacer.withdraw(place.workspace, place.id)
        elif pacer.grants_edit(place.workspace, place.id):
            pause, seconds = SECONDS_BETWEEN_UPDATES, round(time.monotonic() - started)
            line = thread.words("progress.line", doing=thread.doing, seconds=seconds)
            if wait := _seconds_to_wait(thread):
                line = thread.words("progress.waiting", doing=thread.doing, seconds=wait)
            yield _message(thread.platform.split(line)[0], thread.words)


def _seconds_to_wait(thread: Thread) -> int:
    """For a rate limit, by any of the thread's calls: a draft begun ahead of approval counts."""
    ends = [
        until
        for meter, until in thread.services.models.waits
        if isinstance(meter, Account) and meter.records == thread.records
    ]
    return max(math.ceil(max(ends, default=0) - time.monotonic()), 0)


def _message(text: str, words: Words) -> Message:
    return Message(text, buttons_for("progress", words), is_progress=True)


async def clear_progress(thread: Thread) -> None:
    """Delete every progress message, also one that a crash or an uncertain send left behind."""
    platform, ledger = thread.platform, thread.records.ledger
    for key, entry in (await ledger.all()).items():
        if not entry["is_progress"]:
            continue
        with suppress(Refused):
            message_id = entry["message_id"]
            if not message_id:
                message = _message(entry["text"], thread.words)
                receipt = await platform.find(thread.place, key, message, entry["begun_at"])
                message_id = receipt.message_id if receipt else ""
            if message_id:
                await platform.delete(thread.place, message_id)
        await ledger.delete(key)

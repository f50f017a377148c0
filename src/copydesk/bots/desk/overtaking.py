"""Replies that arrive while the bot works: `stop` and `status` overtake, others are reacted to."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from copydesk.agent.context import Brake
from copydesk.bots.desk.cards.status import status_text
from copydesk.bots.desk.commands.parsing import parse
from copydesk.bots.desk.events import Event
from copydesk.bots.desk.platform import PlatformError
from copydesk.bots.desk.thread import Thread

log = logging.getLogger(__name__)


@asynccontextmanager
async def watching_inbox(thread: Thread, brake: Brake, bell: asyncio.Event) -> AsyncIterator[None]:
    """`bell` rings when the thread's inbox has something new."""
    noticed: set[str] = set()

    async def look() -> None:
        bell.clear()
        for entry in await thread.services.storage.inbox.unhandled(thread.place.id):
            if not entry.interrupt and entry.body not in noticed:
                noticed.add(entry.body)
                try:
                    await _notice(Event.model_validate_json(entry.body), thread, brake)
                except PlatformError as error:  # the event keeps its place, and has its turn later
                    log.info("A waiting reply was not acknowledged: %s", error)

    async def watch() -> None:
        while await bell.wait():
            await look()

    await look()
    task = asyncio.create_task(watch())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def _notice(event: Event, thread: Thread, brake: Brake) -> None:
    if event.kind in ("edit", "reminder") or event.is_aside:
        return
    event = await thread.platform.complete(event)
    if not thread.services.access.serves(event.sender, event.place):
        return
    command = parse(event)
    if command and command.name == "stop":
        # It stays in the inbox, so that it holds back the replies before it, and outlasts a crash.
        brake.pull()
        thread.services.ahead.cancel(thread.place.id)
    elif command and command.name == "status":
        if thread.doing:
            await thread.answer(event, await status_text(thread))
            await thread.services.storage.inbox.finish([event.key])
    elif event.kind == "message":
        await thread.platform.react(event)

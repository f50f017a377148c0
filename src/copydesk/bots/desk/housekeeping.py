"""Work that no event asks for: reading what was missed, reminding, and forgetting."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta

from copydesk.bots.desk.events import Event, Place
from copydesk.bots.desk.platform import Refused, Unavailable
from copydesk.bots.desk.reminders import reminders_due
from copydesk.bots.desk.services import Services
from copydesk.memory.inbox import ThreadRow
from copydesk.memory.shelf import Shelf
from copydesk.memory.storage import Storage

log = logging.getLogger(__name__)

Receive = Callable[[Event], Awaitable[None]]
DAY = 86_400
CATCH_UP_DAYS = 30  # each thread costs a request, so those long idle are left out
CLOCK_SLACK_SECONDS = 300  # between our clock and the platform's
ROUND_SECONDS = 60.0
RETRY_SECONDS = 2.0


async def catch_up(services: Services, platform: str, receive: Receive) -> None:
    """Put replies that were sent during downtime into the inbox, which drops those it knows."""
    rows = [
        row
        for row in await services.storage.inbox.threads()
        if row.id.startswith(f"{platform}:") and row.active_at > time.time() - CATCH_UP_DAYS * DAY
    ]
    pause = RETRY_SECONDS
    while rows := [row for row in rows if not await _read(row, services, receive)]:
        await asyncio.sleep(pause)
        pause = min(2 * pause, ROUND_SECONDS)


async def _read(row: ThreadRow, services: Services, receive: Receive) -> bool:
    """Say whether there is no more to be done for this thread."""
    place, started = Place.model_validate_json(row.place), time.time()
    try:
        for event in await services.platforms[place.platform].history(place, row.read_until):
            await receive(event)
        await services.storage.inbox.mark_read(row.id, started - CLOCK_SLACK_SECONDS)
    except Refused as refusal:
        log.info("%s cannot be read: %s", row.id, refusal)
    except Unavailable as error:
        log.warning("%s will be read again: %s", row.id, error)
        return False
    return True


async def keep_house(services: Services, receive: Receive, retention_days: int) -> None:
    while True:
        try:
            async for reminder in reminders_due(services.storage):
                if reminder.place.platform in services.platforms:
                    await receive(reminder)
            await forget_the_old(services.storage, retention_days)
        except Exception:
            log.exception("Housekeeping failed, and will be tried again")
        await asyncio.sleep(ROUND_SECONDS)


async def forget_the_old(storage: Storage, retention_days: int) -> None:
    """Delete idle threads, if there is a retention setting, and past days' token counts."""
    busy = await storage.inbox.busy_threads()
    for row in await storage.inbox.threads() if retention_days else []:
        if row.active_at < time.time() - retention_days * DAY and row.id not in busy:
            log.info("%s is deleted after %d idle days", row.id, retention_days)
            await storage.erase_thread(row.id)
    for days in range(1, 8):
        day = datetime.now(UTC).date() - timedelta(days=days)
        await Shelf(storage.store, "spending", day.isoformat()).clear()

"""Work that no event asks for: sending reminders, and deleting what has expired."""

import asyncio
import logging
import time
from datetime import UTC, datetime, timedelta

from bots.events import Receive
from bots.threads.services import Services
from bots.turns.reminders import reminders_due
from memory.records import Records
from memory.storage import Storage

log = logging.getLogger(__name__)

DAY = 86_400
ROUND_SECONDS = 60.0


async def maintain(services: Services, receive: Receive, retention_days: int) -> None:
    while True:
        try:
            async for reminder in reminders_due(services.storage):
                if reminder.place.platform in services.platforms:
                    await receive(reminder)
            await delete_expired(services.storage, retention_days)
        except Exception:
            log.exception("Maintenance failed, and will be tried again")
        await asyncio.sleep(ROUND_SECONDS)


async def delete_expired(storage: Storage, retention_days: int) -> None:
    """Delete idle threads, if there is a retention setting, and past days' token counts."""
    busy = await storage.inbox.busy_threads()
    cutoff = time.time() - retention_days * DAY
    for thread_id in await storage.inbox.threads_idle_since(cutoff) if retention_days else []:
        if thread_id not in busy:
            log.info("%s is deleted after %d idle days", thread_id, retention_days)
            await storage.erase_thread(thread_id)
    for days in range(1, 8):
        day = datetime.now(UTC).date() - timedelta(days=days)
        await Records(storage.store, "spending", day.isoformat()).clear()

"""Work that no event asks for: reminders, routines, and deleting what has expired."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from bots.events import Receive
from bots.routines.runs import runs_due
from bots.threads.services import Services
from bots.turns.reminders import deadlines_due, reminders_due
from memory.records import Records
from memory.routines import Routines
from memory.storage import Storage

log = logging.getLogger(__name__)

DAY = 86_400


async def maintain(services: Services, receive: Receive, retention_days: int) -> None:
    """One round. Several may overlap, since each event is stored once. A failure stops no other."""
    storage = services.storage
    for due in (runs_due(Routines(storage.store)), deadlines_due(storage), reminders_due(storage)):
        with _tried_again():
            async for event in due:
                if event.place.platform in services.platforms:
                    await receive(event)
    with _tried_again():
        await delete_expired(storage, retention_days)


@contextmanager
def _tried_again() -> Iterator[None]:
    try:
        yield
    except Exception:
        log.exception("Maintenance failed, and will be tried again")


async def delete_expired(storage: Storage, retention_days: int) -> None:
    """Delete past days' token counts and, with a retention setting, what has been idle."""
    busy = await storage.inbox.busy_threads()
    cutoff = time.time() - retention_days * DAY
    for thread_id in await storage.inbox.threads_idle_since(cutoff) if retention_days else []:
        if thread_id not in busy:
            log.info("%s is deleted after %d idle days", thread_id, retention_days)
            await storage.erase_thread(thread_id)
    routines = Routines(storage.store)
    for routine in (await routines.confirmed.all()).values() if retention_days else []:
        if 0 < routine["paused_at"] < cutoff:
            await routines.remove(routine["id"])
    for days in range(1, 8):
        day = datetime.now(UTC).date() - timedelta(days=days)
        await Records(storage.store, "spending", day.isoformat()).clear()

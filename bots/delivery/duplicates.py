"""A send that was given up for lost can still land after the message has been sent again."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from bots.platform import PlatformError
from memory.leases import under_lease
from memory.outages import storage_outage

log = logging.getLogger(__name__)

PAUSES = (5.0, 15.0, 40.0)  # seconds before each look


class DuplicateChecks:
    """The looks that this process still means to take, beside its turns."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def watch(self, delete_spares: Callable[[], Awaitable[None]]) -> None:
        with under_lease(None):  # the looks outlast the turn, and store nothing
            task = asyncio.create_task(_look(delete_spares))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


async def _look(delete_spares: Callable[[], Awaitable[None]]) -> None:
    for pause in PAUSES:
        await asyncio.sleep(pause)
        try:
            await delete_spares()
        except Exception as error:
            is_known = isinstance(error, PlatformError) or storage_outage(error)
            log.warning("A look for a doubled post failed: %s", error, exc_info=not is_known)

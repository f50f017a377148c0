"""A send that was given up for lost can still land after the message has been sent again."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from bots.platform import PlatformError
from bots.tasks import BackgroundTasks
from memory.leases import under_lease
from memory.outages import storage_outage

log = logging.getLogger(__name__)

PAUSES = (5.0, 15.0, 40.0)  # seconds before each check


def check_later(delete_copies: Callable[[], Awaitable[None]], tasks: BackgroundTasks) -> None:
    with under_lease(None):  # the checks outlast the turn, and store nothing
        tasks.start(_check(delete_copies))


async def _check(delete_copies: Callable[[], Awaitable[None]]) -> None:
    for pause in PAUSES:
        await asyncio.sleep(pause)
        try:
            await delete_copies()
        except Exception as error:
            is_known = isinstance(error, PlatformError) or storage_outage(error)
            log.warning("A check for a duplicate post failed: %s", error, exc_info=not is_known)

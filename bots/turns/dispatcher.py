"""The dispatcher: it stores what comes in, and has each thread's inbox worked through."""

import asyncio
import logging
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial

from bots.events import Event, Place
from bots.inbox.catch_up import CatchUp
from bots.inbox.storing import store
from bots.threads.services import Services
from bots.turns import maintenance
from bots.turns.failures import FailureNotices
from bots.turns.scheduling import LocalScheduler, Scheduler, Work
from bots.turns.worker import Worker
from memory.outages import storage_outage

log = logging.getLogger(__name__)
current_thread: ContextVar[str] = ContextVar("current_thread", default="")  # for log lines


class Dispatcher:
    def __init__(
        self,
        services: Services,
        *,
        only_thread: str | None = None,
        scheduler: Callable[[Work], Scheduler] = LocalScheduler,
    ) -> None:
        """With `only_thread`, unfinished work in other threads is left for later."""
        self.services = services
        self._only_thread = only_thread
        self._scheduler = scheduler(self._work)
        self._catch_up = CatchUp(services.platforms, services.storage.inbox, self._wake)
        self._failures = FailureNotices(services)

    async def start(self) -> None:
        """Finish the turns that the last run left unfinished, and watch for missed messages."""
        for thread_id in await self.services.storage.inbox.busy_threads():
            if thread_id.partition(":")[0] in self.services.platforms:
                # An event that kills the process shows as the same line at every start.
                log.warning("%s has unfinished work", thread_id)
                await self._wake(thread_id)
        self.services.background.start(self._catch_up.run())

    def maintain(self, *, retention_days: int) -> None:
        chore = partial(maintenance.maintain, self.services, self.receive, retention_days)
        self.services.background.start(self._scheduler.every_minute(chore))

    async def close(self) -> None:
        """Drop all work at once. It resumes, from its checkpoints, at the next start."""
        closing = (self._scheduler.close(), self.services.background.close())
        await asyncio.gather(*closing, return_exceptions=True)
        await self.services.ahead.close()

    async def receive(self, event: Event) -> None:
        try:
            if await store(event, self.services.storage.inbox):
                await self._wake(event.place.id)
        except Exception as error:
            if outage := storage_outage(error):
                log.error("An event in %s cannot be stored for now: %s", event.place.id, outage)
                self._catch_up.read_again(event.place.platform)
                if event.to_bot:
                    self.services.background.start(self._failures.cannot_save(event))
            raise

    def connected(self, platform: str) -> None:
        self._catch_up.read_again(platform)

    @property
    def is_idle(self) -> bool:
        return self._scheduler.is_idle

    async def settled(self, place: Place) -> None:
        """Wait until a thread's inbox is empty."""
        await self._scheduler.settled(place.id)

    async def _wake(self, thread_id: str) -> None:
        if self._only_thread in (None, thread_id):
            await self._scheduler.wake(thread_id)

    async def _work(self, thread_id: str, wakeup: asyncio.Event) -> None:
        current_thread.set(thread_id)
        await Worker(thread_id, self.services, self.receive, self._failures, wakeup).empty_inbox()

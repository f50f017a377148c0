"""A `Scheduler` for copies of the bot that share a Postgres database."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256

from bots.tasks import is_set_within
from bots.threads.services import Services
from bots.turns.scheduling import Chore, Work
from memory.leases import Superseded
from memory.outages import Outage, storage_outage
from memory.postgres.jobs import Jobs

log = logging.getLogger(__name__)

SWEEP_SECONDS = 2.0
POLL_SECONDS = 0.1
CLOSING_SECONDS = 2.0


@dataclass(eq=False)
class _Run:
    thread_id: str
    task: asyncio.Task[None] = field(init=False)
    wakeup: asyncio.Event = field(default_factory=asyncio.Event)
    is_working: bool = True  # and not just staying with a draft ahead


class DistributedScheduler:
    """Any copy may take any thread of the platforms that it serves."""

    def __init__(
        self, work: Work, *, jobs: Jobs, services: Services, at_once: int, only_thread: str | None
    ) -> None:
        self._work, self._jobs, self._services = work, jobs, services
        self._at_once, self._only_thread = at_once, only_thread
        self._runs: set[_Run] = set()
        self._is_closed = False
        jobs.perform_with(self._perform)
        self._queues = {self._queue(platform) for platform in services.platforms}
        self._chore: Chore | None = None
        if not only_thread:
            jobs.every_minute(self._queues, self._do_chore)
        # A worker for each platform, so that turns waiting out one's outage hold up no other's.
        self._loops = [
            *(
                asyncio.create_task(_repeat(partial(jobs.work, queue, at_once)))
                for queue in self._queues
            ),
            asyncio.create_task(_repeat(partial(jobs.listen, self._notify))),
            asyncio.create_task(_repeat(self._sweep)),
        ]

    async def wake(self, thread_id: str) -> None:
        await self._jobs.defer(thread_id, self._queue(thread_id))

    async def every_minute(self, chore: Chore) -> None:
        """At once, and from then on in whichever copy is given the periodic job."""
        self._chore = chore
        await chore()

    async def _do_chore(self) -> None:
        if self._chore:
            await self._chore()

    @property
    def is_idle(self) -> bool:
        """As far as this process goes."""
        return not any(run.is_working for run in self._runs)

    async def settled(self, thread_id: str) -> None:
        while not self._is_closed and await self._has_work(thread_id):  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)

    async def close(self) -> None:
        """The other copies take over at their next sweep."""
        self._is_closed = True
        tasks = {*(run.task for run in self._runs), *self._loops}
        while tasks:  # a worker that signs off would wait for a database that is down
            for task in tasks:
                task.cancel()
            _, tasks = await asyncio.wait(tasks, timeout=CLOSING_SECONDS)

    async def _has_work(self, thread_id: str) -> bool:
        try:
            if await self._services.storage.inbox.unhandled(thread_id):
                return True
        except Outage:
            return True  # the turn waits it out too
        return any(run.is_working for run in self._runs if run.thread_id == thread_id)

    def _queue(self, thread_id: str) -> str:
        """The platform's name. A conversation in a terminal has a queue to itself."""
        if self._only_thread:
            return sha256(self._only_thread.encode()).hexdigest()[:16]
        return thread_id.partition(":")[0]

    def _serves(self, thread_id: str) -> bool:
        is_on_platform = thread_id.partition(":")[0] in self._services.platforms
        return is_on_platform and self._only_thread in (None, thread_id)

    def _notify(self, thread_id: str) -> None:
        for run in self._runs:
            if run.thread_id == thread_id:
                run.wakeup.set()

    async def _perform(self, thread_id: str) -> None:
        if self._is_closed:
            return
        run = _Run(thread_id)
        run.task = asyncio.create_task(self._hold(run))
        self._runs.add(run)
        try:
            await run.task
        except Superseded:
            log.warning("%s has gone to another worker, so its turn ends here", thread_id)
        finally:
            self._runs.remove(run)
            if not any(other.thread_id == thread_id for other in self._runs):
                self._services.ahead.cancel(thread_id)

    async def _hold(self, run: _Run) -> None:
        """Keep the thread while it is drafted ahead, so that an approval or a `stop` comes here."""
        await self._work(run.thread_id, run.wakeup)
        while self._services.ahead.is_drafting(run.thread_id):
            run.is_working = False
            if await is_set_within(POLL_SECONDS, run.wakeup):
                run.wakeup.clear()
                run.is_working = True
                await self._work(run.thread_id, run.wakeup)

    async def _sweep(self) -> None:
        """Find a worker for each thread that has events and no job, whatever became of the job."""
        await self._jobs.free_abandoned()
        busy = set(filter(self._serves, await self._services.storage.inbox.busy_threads()))
        for thread_id in busy - await self._jobs.threads():
            await self._jobs.defer(thread_id, self._queue(thread_id), is_overdue=True)
        for thread_id in busy:
            self._notify(thread_id)  # in case a notification was lost with its connection
        for queue in self._queues:
            await self._make_room(queue)
        self._services.pacer.sharers = max(1, await self._jobs.workers() // len(self._queues))

    async def _make_room(self, queue: str) -> None:
        """Drafts ahead give way to threads that people wait for. Their finished sections stay."""
        runs = [run for run in self._runs if self._queue(run.thread_id) == queue]
        if len(runs) >= self._at_once:
            waiting = await self._jobs.waiting_for_a_worker(queue)
            for run in [run for run in runs if not run.is_working][:waiting]:
                self._services.ahead.cancel(run.thread_id)


async def _repeat(step: Callable[[], Awaitable[None]]) -> None:
    task = asyncio.current_task()
    assert task
    while not task.cancelling():  # a failure on the way out can take a cancellation's place
        try:
            await step()
        except Exception as error:
            outage = storage_outage(error)
            log.error("Sharing out the work waits: %s", outage or "a fault", exc_info=not outage)
        if not task.cancelling():
            await asyncio.sleep(SWEEP_SECONDS)

"""Procrastinate's jobs: one for each thread that has work, with the thread as its lock.

One more comes every minute, for the work that no event asks for.
"""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress

from procrastinate import App, JobContext, PsycopgConnector
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager

from memory.leases import under_lease
from memory.outages import Outage
from memory.postgres.connections import Pool
from memory.postgres.fencing import revoke

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 3.0
STALLED_SECONDS = 15.0  # without a heartbeat, before a worker's threads are taken from it
POLL_SECONDS = 0.5  # nothing announces a job whose lock has come free
LANDING_SECONDS = 3.0  # for posts in flight, when a worker has to start over
CONNECTIONS = 3
EVERY_MINUTE = "* * * * *"

_TASK, _CHANNEL = "empty_inbox", "copydesk_bell"  # running copies and queued jobs know these
_PERIODIC_TASK = "maintain"


class Jobs:
    def __init__(self, pool: Pool, connector: PsycopgConnector) -> None:
        self._pool, self._connector = pool, connector
        self._app = App(connector=connector)
        self._manager = self._app.job_manager = _Manager(connector)

    async def defer(self, thread: str, queue: str, *, is_overdue: bool = False) -> None:
        """See that a job for this thread is waiting, and notify one that is under way."""
        job = self._app.configure_task(
            _TASK, queue=queue, lock=thread, queueing_lock=thread, priority=int(is_overdue)
        )
        # Looking first keeps the refusals out of the server's log.
        if not await self._manager.list_jobs_async(queueing_lock=thread, status="todo"):
            with suppress(AlreadyEnqueued):
                await job.defer_async(thread=thread)
        await self._connector.execute_query_async(
            "SELECT pg_notify(%(channel)s, %(thread)s)", channel=_CHANNEL, thread=thread
        )

    async def listen(self, notify: Callable[[str], None]) -> None:
        """Call `notify` with each thread that any process defers."""

        async def on_notification(*, channel: str, payload: str) -> None:
            notify(payload)

        try:
            await self._connector.listen_notify(on_notification, [_CHANNEL])
        except ConnectorException as error:
            raise Outage("Postgres cannot be listened to.") from error

    def perform_with(self, run: Callable[[str], Awaitable[None]]) -> None:
        @self._app.task(name=_TASK, pass_context=True)
        async def perform(context: JobContext, thread: str) -> None:
            with under_lease(context.job.id):
                await run(thread)

    def every_minute(self, queues: Iterable[str], run: Callable[[], Awaitable[None]]) -> None:
        """Have one worker of each queue call `run`. Say so before any of them begins to work."""

        @self._app.task(name=_PERIODIC_TASK)
        async def perform(timestamp: int) -> None:
            await run()

        for queue in queues:
            # With its queueing lock, the minutes that pass while all workers are busy add no jobs.
            self._app.periodic(
                cron=EVERY_MINUTE,
                periodic_id=queue,
                queue=queue,
                queueing_lock=f"{_PERIODIC_TASK}:{queue}",
            )(perform)

    async def work(self, queue: str, at_once: int) -> None:
        """Perform jobs. It returns or raises when the database is lost."""
        await self._app.run_worker_async(
            queues=[queue],
            concurrency=at_once,
            delete_jobs="always",
            install_signal_handlers=False,
            fetch_job_polling_interval=POLL_SECONDS,
            shutdown_graceful_timeout=LANDING_SECONDS,
            update_heartbeat_interval=HEARTBEAT_SECONDS,
            stalled_worker_timeout=STALLED_SECONDS,
        )

    async def free_abandoned(self) -> None:
        """Delete the jobs that nobody is performing.

        They are not retried: a worker that thaws would end the job under the one that retries it.
        """
        for job in await self._manager.get_stalled_jobs(seconds_since_heartbeat=STALLED_SECONDS):
            log.warning("%s is taken from a worker that has gone silent", job.lock)
            self._manager.abandoned.append(job)
        while self._manager.abandoned:
            await revoke(self._pool, self._manager.abandoned[0].id or 0)
            del self._manager.abandoned[0]

    async def threads(self) -> set[str]:
        """Those with a job, waiting or under way."""
        return {lock["name"] for lock in await self._manager.list_locks_async()}

    async def waiting_for_a_worker(self, queue: str) -> int:
        """How many threads have a job waiting, and none under way."""
        locks = await self._manager.list_locks_async(queue=queue)
        return sum(bool(lock["todo"] and not lock["doing"]) for lock in locks)

    async def workers(self) -> int:
        row = await self._connector.execute_query_one_async(
            "SELECT COUNT(*) AS total FROM procrastinate_workers"
            " WHERE last_heartbeat > NOW() - make_interval(secs => %(seconds)s)",
            seconds=STALLED_SECONDS,
        )
        return int(row["total"])


@asynccontextmanager
async def open_jobs(url: str) -> AsyncIterator[Jobs]:
    # Procrastinate adds `autocommit` to a pool's options itself, for its listeners.
    async with Pool(url, size=CONNECTIONS, options={}) as pool:
        connector = PsycopgConnector()
        await connector.open_async(pool)  # type: ignore[arg-type]
        yield Jobs(pool, connector)


class _Manager(JobManager):
    def __init__(self, connector: PsycopgConnector) -> None:
        super().__init__(connector)
        self.abandoned: list[Job] = []

    async def finish_job(self, job: Job, status: Status, delete_job: bool) -> None:
        """A job that cannot be ended now would keep its lock for as long as its worker lives."""
        try:
            await super().finish_job(job, status, delete_job)
        except (ConnectorException, Outage):
            self.abandoned.append(job)

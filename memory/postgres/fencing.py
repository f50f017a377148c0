"""Keeping a worker that was given up for dead away from its thread.

A lease is the row of the Procrastinate job that holds the thread's lock. Each transaction of a
run first locks that row, so it either commits before the job is taken away or does not begin.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from memory.leases import Superseded, current_lease
from memory.outages import Outage
from memory.postgres.connections import Connection, Pool


class FencedPool(Pool):
    @asynccontextmanager
    async def connection(self, timeout: float | None = None) -> AsyncIterator[Connection]:  # noqa: ASYNC109
        if (lease := current_lease.get()) is None:
            async with super().connection(timeout) as connection:
                yield connection
            return
        has_begun = False
        try:
            async with super().connection(timeout) as connection, connection.transaction():
                has_begun = True
                await _hold(lease, connection)
                yield connection
        except Outage:
            if has_begun:  # `revoke` may be what cut the connection
                async with super().connection(timeout) as connection:
                    await _hold(lease, connection)
            raise


async def _hold(lease: int, connection: Connection) -> None:
    job = await connection.execute(
        "SELECT set_config('application_name', %s, true)"
        " FROM procrastinate_jobs WHERE id = %s FOR KEY SHARE",
        (_session_name(lease), lease),
    )
    if not job.rowcount:
        raise Superseded from None


async def revoke(pool: Pool, lease: int) -> None:
    """Delete a job, which frees its thread. A transaction that it froze in is rolled back."""
    async with pool.connection() as connection, connection.transaction():
        await connection.execute("SET LOCAL lock_timeout = '2s'")
        await connection.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE datname = current_database() AND application_name = %s",
            (_session_name(lease),),
        )
        await connection.execute("DELETE FROM procrastinate_jobs WHERE id = %s", (lease,))


def _session_name(lease: int) -> str:
    return f"copydesk job {lease}"

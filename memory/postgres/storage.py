"""Opening the database as a `Storage`."""

import asyncio
import os
import subprocess
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from memory.folder import filling
from memory.inbox import Inbox, Row
from memory.leases import under_lease
from memory.postgres import schema
from memory.postgres.connections import Pool, connect
from memory.postgres.fencing import FencedPool
from memory.postgres.store import Store
from memory.storage import Storage, StorageError

CONNECTIONS = 8
DUMP = "copydesk.dump"


@asynccontextmanager
async def open_postgres(url: str, *, read_only: bool = False) -> AsyncIterator[Storage]:
    """Create or migrate the tables; or, read-only, take them as they are."""
    async with connect(url) as connection:
        await (schema.check_readable if read_only else schema.migrate)(connection)
    async with FencedPool(url, size=CONNECTIONS) as pool:
        checkpoints = AsyncPostgresSaver(pool)
        yield Storage(
            checkpoints=checkpoints,
            store=Store(pool),
            inbox=Inbox(partial(_query, pool)),
            prune=partial(_prune, checkpoints),
            verify=partial(_verify, url),
            back_up=lambda destination: asyncio.to_thread(_back_up, url, destination),
        )


async def _query(pool: Pool, sql: str, values: Sequence[object]) -> list[Row]:
    async with pool.connection() as connection:
        cursor = await connection.execute(sql.replace("?", "%s"), values)
        return list(await cursor.fetchall()) if cursor.description else []


async def _prune(checkpoints: AsyncPostgresSaver, thread: str) -> None:
    # It needs a transaction of its own, and no lease: it keeps whatever is newest.
    with under_lease(None):
        await checkpoints.aprune([thread])


async def _verify(url: str) -> None:
    """Fails on a missing table, a missing privilege, or a server that is only a standby."""
    async with connect(url) as connection:
        for table in ("events", "threads", "checkpoints", "store", "procrastinate_jobs"):
            await connection.execute(f"DELETE FROM {table} WHERE false")


def _back_up(url: str, destination: Path) -> None:
    settings = conninfo_to_dict(url)
    # Any user of the machine could read a password among the arguments.
    secret = {"PGPASSWORD": str(settings.pop("password"))} if "password" in settings else {}
    command = ["pg_dump", "--format=custom", "--no-password", make_conninfo("", **settings)]
    with filling(destination) as scratch, (scratch / DUMP).open("wb") as file:
        try:
            dump = subprocess.run(
                command, env=os.environ | secret, stdout=file, stderr=subprocess.PIPE, text=True
            )
        except FileNotFoundError:
            raise StorageError("A backup needs pg_dump. Install PostgreSQL's client.") from None
        if dump.returncode:
            reason = dump.stderr.partition("\n")[0]
            raise StorageError(f"Cannot back up to {destination} ({reason}).")

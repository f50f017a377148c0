"""Creating and migrating the tables: Copydesk's, Procrastinate's and LangGraph's."""

import asyncio
import logging
from itertools import count
from pathlib import Path

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from procrastinate.schema import SchemaManager

from memory import migrations
from memory.postgres.connections import Connection
from memory.postgres.store import Store
from memory.storage import NoData, StorageError

log = logging.getLogger(__name__)

_QUIET_TRIES = 50
_LOCK = int.from_bytes(b"copydesk")
_COUNTER = "INTEGER PRIMARY KEY AUTOINCREMENT", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"


async def migrate(connection: Connection) -> None:
    """One process at a time does this. Its turn ends when the connection closes."""
    await _check_usable(connection)
    await _take_turn(connection)
    found = await _stored_formats(connection)
    await connection.execute(
        "CREATE TABLE IF NOT EXISTS copydesk_formats (part TEXT PRIMARY KEY, format INT NOT NULL)"
    )
    await AsyncPostgresSaver(connection).setup()
    await Store(connection).setup()
    for part, scripts in _scripts().items():
        done = found.get(part, 0)
        for number, script in enumerate(scripts[done:], start=done + 1):
            async with connection.transaction():
                await connection.execute(script)
                await connection.execute(
                    "INSERT INTO copydesk_formats VALUES (%s, %s)"
                    " ON CONFLICT (part) DO UPDATE SET format = excluded.format",
                    (part, number),
                )


async def check_readable(connection: Connection) -> None:
    if "Copydesk" not in await _stored_formats(connection):
        await _check_usable(connection)
        raise NoData("There is no data in the database yet. Check COPYDESK_DATABASE_URL.")


async def _check_usable(connection: Connection) -> None:
    if await _value(connection, "SHOW server_encoding") != "UTF8":
        raise StorageError("The Postgres database must be created with ENCODING 'UTF8'.")
    if await _value(connection, "SELECT pg_is_in_recovery()"):
        raise StorageError("The Postgres server is a standby. Name its primary.")
    if not await _value(connection, "SELECT has_schema_privilege(current_schema(), 'CREATE')"):
        raise StorageError("The Postgres user may not create tables. Make it the database's owner.")


async def _take_turn(connection: Connection) -> None:
    # A process that freezes here must not keep all others from starting.
    await connection.execute("SET idle_session_timeout = '60s'")
    # Waiting inside the server would deadlock with LangGraph's CREATE INDEX CONCURRENTLY.
    for tries in count(1):
        if await _value(connection, f"SELECT pg_try_advisory_lock({_LOCK})"):
            return
        if tries == _QUIET_TRIES:
            log.warning("Another copy is preparing the database, so this one waits")
        await asyncio.sleep(0.1)


def _scripts() -> dict[str, list[str]]:
    files = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    return {
        "Procrastinate": [file.read_text(encoding="utf-8") for file in files],
        "Copydesk": [script.replace(*_COUNTER) for script in migrations.MIGRATIONS],
    }


async def _stored_formats(connection: Connection) -> dict[str, int]:
    """How many of each part's scripts have run. Refuses data from a newer version."""
    if not await _value(connection, "SELECT to_regclass('copydesk_formats')"):
        return {}
    rows = await connection.execute("SELECT part, format FROM copydesk_formats")
    found = {row["part"]: row["format"] async for row in rows}
    for part, scripts in _scripts().items():
        if found.get(part, 0) > len(scripts):
            raise StorageError(
                f"The database has {part} format {found[part]}, and this Copydesk reads up to"
                f" {len(scripts)}. Upgrade Copydesk; nothing was changed."
            )
    return found


async def _value(connection: Connection, sql: str) -> object:
    [row] = await (await connection.execute(sql)).fetchall()
    [value] = row.values()
    return value

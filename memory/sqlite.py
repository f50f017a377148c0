"""Storage in a folder of SQLite files."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Literal

import aiosqlite
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from memory.folder import (
    BUSY_SECONDS,
    CHECKPOINTS,
    FILES,
    INBOX,
    STORE,
    back_up,
    exclusive,
    has_data,
)
from memory.inbox import Inbox, Row
from memory.migrations import FORMAT, MIGRATIONS
from memory.sqlite_store import open_store
from memory.storage import NoData, Storage, StorageError


@asynccontextmanager
async def open_sqlite(folder: Path, *, read_only: bool = False) -> AsyncIterator[Storage]:
    """Lock the folder and migrate its data; or, read-only, take it as it is."""
    async with AsyncExitStack() as stack:
        if not read_only:
            stack.enter_context(exclusive(folder))
        try:
            storage = await _open(folder, stack, read_only=read_only)
        except (sqlite3.Error, OSError) as error:
            raise StorageError(
                f"Cannot open the data in {folder} ({error}). Check it, or restore a backup."
            ) from error
        yield storage


async def _open(folder: Path, stack: AsyncExitStack, *, read_only: bool) -> Storage:
    found = await _stored_format(folder)
    if read_only and not found:
        raise NoData(f"There is no data in {folder} yet. Check COPYDESK_DATA_DIR.")
    # Without secure_delete, deleted text would linger in the files, and in every backup.
    pragmas = ["query_only = ON"] if read_only else ["journal_mode = WAL", "secure_delete = ON"]

    async def connect(name: str, level: Literal["DEFERRED"] | None) -> aiosqlite.Connection:
        opening = aiosqlite.connect(folder / name, timeout=BUSY_SECONDS, isolation_level=level)
        connection = await stack.enter_async_context(opening)
        # A write that was cancelled half-way would keep its lock even after `close`.
        stack.push_async_callback(connection.rollback)
        for pragma in pragmas:
            await connection.execute_fetchall(f"PRAGMA {pragma}")
        return connection

    # The inbox expects every statement to commit. The saver commits for itself.
    inbox = await connect(INBOX, None)
    checkpoints = AsyncSqliteSaver(await connect(CHECKPOINTS, "DEFERRED"))
    await checkpoints.setup()
    # A cancelled run leaves LangGraph writing in the background. Let the write in hand end, and no
    # other begin: one that fell between the rollback and `close` would keep the file locked.
    stack.push_async_callback(checkpoints.lock.acquire)
    store = await stack.enter_async_context(open_store(folder / STORE, pragmas))
    if not read_only:
        await _migrate(inbox, found)
    inbox.row_factory = sqlite3.Row
    return Storage(
        checkpoints=checkpoints,
        store=store,
        inbox=Inbox(partial(_query, inbox)),
        prune=partial(_prune, checkpoints),
        verify=partial(_verify, folder),
        back_up=lambda destination: asyncio.to_thread(back_up, folder, destination),
    )


async def _stored_format(folder: Path) -> int:
    """0 where there is no data yet."""
    if not has_data(folder):
        return 0
    # A connection that could write would, on closing, fold a left-over journal into the file.
    async with aiosqlite.connect(_read_only_uri(folder / INBOX), uri=True) as inbox:
        [(found,)] = await inbox.execute_fetchall("PRAGMA user_version")
    if found > FORMAT:
        raise StorageError(
            f"The data in {folder} has format {found}, and this Copydesk reads up to {FORMAT}."
            " Upgrade Copydesk; nothing was changed."
        )
    return int(found)


def _read_only_uri(path: Path) -> str:
    return f"{path.absolute().as_uri()}?mode=ro"


async def _migrate(inbox: aiosqlite.Connection, found: int) -> None:
    for number, script in enumerate(MIGRATIONS[found:], start=found + 1):
        await inbox.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")


async def _verify(folder: Path) -> None:
    for name in FILES:
        try:
            async with aiosqlite.connect(_read_only_uri(folder / name), uri=True) as connection:
                [(verdict,)] = await connection.execute_fetchall("PRAGMA quick_check(1)")
        except sqlite3.DatabaseError as error:
            verdict = error
        if verdict != "ok":
            raise StorageError(f"{name} is damaged. Stop Copydesk, and restore a backup.")


async def _query(connection: aiosqlite.Connection, sql: str, values: Sequence[object]) -> list[Row]:
    return [dict(row) for row in await connection.execute_fetchall(sql, values)]


async def _prune(saver: AsyncSqliteSaver, thread: str) -> None:
    # Each checkpoint holds the whole state, and the saver's own `aprune` is not implemented.
    async with saver.lock:
        for table in ("writes", "checkpoints"):
            await saver.conn.execute(
                f"DELETE FROM {table} WHERE thread_id = :thread AND checkpoint_id <"
                " (SELECT MAX(checkpoint_id) FROM checkpoints"
                " WHERE thread_id = :thread AND checkpoint_ns = '')",
                {"thread": thread},
            )
        await saver.conn.commit()

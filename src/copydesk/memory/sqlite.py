"""Storage in a folder of SQLite files."""

import sqlite3
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path

import aiosqlite
from filelock import FileLock, Timeout
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.store.sqlite.aio import AsyncSqliteStore

from copydesk.memory.inbox import Inbox, Row
from copydesk.memory.migrations import FORMAT, MIGRATIONS
from copydesk.memory.storage import Storage, StorageError

# Three files, because in one the Store's transactions fail with "database is locked".
INBOX, CHECKPOINTS, STORE = FILES = ("inbox.db", "checkpoints.db", "store.db")


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Keep other processes from working in this folder: they would take turns twice."""
    lock = FileLock(folder / "copydesk.lock", blocking=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise StorageError(
            f"Another Copydesk is using {folder}. Stop it, or set another COPYDESK_DATA_DIR."
        ) from None
    except OSError as error:
        raise StorageError(
            f"Cannot write to {folder} ({error.strerror}). Check COPYDESK_DATA_DIR."
        ) from error
    try:
        yield
    finally:
        lock.release()


@asynccontextmanager
async def open_sqlite(folder: Path) -> AsyncIterator[Storage]:
    async with AsyncExitStack() as stack:

        async def connect(name: str, *, autocommit: bool = True) -> aiosqlite.Connection:
            level = None if autocommit else "DEFERRED"
            return await stack.enter_async_context(
                aiosqlite.connect(folder / name, isolation_level=level)
            )

        try:
            inbox = await connect(INBOX)
            await _migrate(inbox, folder)
            checkpoints = AsyncSqliteSaver(await connect(CHECKPOINTS, autocommit=False))
            store = AsyncSqliteStore(await connect(STORE))
            for connection in (inbox, store.conn):
                await connection.execute_fetchall("PRAGMA journal_mode = WAL")
            await checkpoints.setup()
            await store.setup()
        except sqlite3.Error as error:
            raise StorageError(f"Cannot open the data in {folder}: {error}.") from error
        inbox.row_factory = sqlite3.Row
        yield Storage(
            checkpoints, store, Inbox(partial(_query, inbox)), partial(_prune, checkpoints)
        )


async def _migrate(inbox: aiosqlite.Connection, folder: Path) -> None:
    [(found,)] = await inbox.execute_fetchall("PRAGMA user_version")
    if found > FORMAT:
        raise StorageError(
            f"The data in {folder} has format {found}, and this Copydesk reads up to {FORMAT}."
            " Upgrade Copydesk; nothing was changed."
        )
    for number, script in enumerate(MIGRATIONS[found:], start=found + 1):
        await inbox.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")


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

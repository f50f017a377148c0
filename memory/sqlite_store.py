"""LangGraph's SQLite Store, on a thread of its own.

The library's async Store changes thread for each statement, seven times to read one record. A turn
reads and writes hundreds, so this one changes thread once for a whole batch.
"""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path

from langgraph.store.base import Op, Result
from langgraph.store.base.batch import AsyncBatchedBaseStore
from langgraph.store.sqlite import SqliteStore

from memory.folder import BUSY_SECONDS


class Store(AsyncBatchedBaseStore):
    def __init__(self, blocking: SqliteStore, thread: ThreadPoolExecutor) -> None:
        super().__init__()
        self._blocking, self._thread = blocking, thread

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.wrap_future(self._thread.submit(self._blocking.batch, list(ops)))


@asynccontextmanager
async def open_store(path: Path, pragmas: Sequence[str]) -> AsyncIterator[Store]:
    connection = sqlite3.connect(path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    blocking = SqliteStore(connection)

    def set_up() -> None:
        for pragma in pragmas:
            connection.execute(f"PRAGMA {pragma}").fetchall()
        blocking.setup()

    with ThreadPoolExecutor(1, "store") as thread:
        try:
            await asyncio.wrap_future(thread.submit(set_up))
            yield Store(blocking, thread)
        finally:
            await asyncio.wrap_future(thread.submit(connection.close))

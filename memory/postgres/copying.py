"""Copying a folder of SQLite files into an empty database."""

import json
import shutil
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.store.base import PutOp

from memory.folder import FILES, INBOX, STORE, exclusive, has_data
from memory.postgres import schema
from memory.postgres.connections import Connection, connect
from memory.postgres.store import Store
from memory.sqlite import open_sqlite
from memory.storage import NoData, StorageError

_INBOX_TABLES = ("events", "threads", "channels")
_RECORDS_AT_ONCE = 200


async def copy_to_postgres(folder: Path, url: str) -> int:
    """Copy everything or nothing, and return the number of threads."""
    if not has_data(folder):
        raise NoData(f"There is no data in {folder} to copy. Check COPYDESK_DATA_DIR.")
    with exclusive(folder), TemporaryDirectory() as temporary:
        # Opening the files would fold in their journals and migrate them, so twins are opened.
        twin = Path(temporary)
        _duplicate(folder, twin)
        async with open_sqlite(twin) as source, connect(url) as target:
            await source.verify()
            await schema.migrate(target)
            threads = await source.inbox.threads()
            async with target.transaction():
                await _refuse_used(target)
                await _copy_inbox(twin / INBOX, target)
                await _copy_store(twin / STORE, Store(target))
                saver = AsyncPostgresSaver(target)
                for row in threads:
                    last = await source.checkpoints.aget_tuple(
                        {"configurable": {"thread_id": row.id}}
                    )
                    if last:
                        await _copy_checkpoint(last, saver)
            return len(threads)


def _duplicate(folder: Path, twin: Path) -> None:
    try:
        for name in FILES:
            for path in filter(Path.exists, (folder / name, folder / f"{name}-wal")):
                shutil.copyfile(path, twin / path.name)
    except OSError as error:
        raise StorageError(
            f"Cannot make a working copy of {folder} in {twin.parent} ({error.strerror})."
        ) from error


async def _refuse_used(target: Connection) -> None:
    await target.execute("LOCK TABLE threads, store")
    used = await target.execute("SELECT FROM threads UNION ALL SELECT FROM store LIMIT 1")
    if used.rowcount:
        raise StorageError("The database already holds Copydesk's data. Name an empty one.")


async def _copy_inbox(path: Path, target: Connection) -> None:
    with closing(sqlite3.connect(path)) as source:
        for table in _INBOX_TABLES:
            rows = source.execute(f"SELECT * FROM {table}")
            columns = ", ".join(name for name, *_ in rows.description)
            async with target.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in rows:
                    await copy.write_row(row)
    await target.execute(
        "SELECT setval(pg_get_serial_sequence('events', 'seq'), MAX(seq)) FROM events"
    )


async def _copy_store(path: Path, target: Store) -> None:
    # The Store's own search cannot be paged through, and all of it may not fit in memory.
    with closing(sqlite3.connect(path)) as source:
        rows = source.execute("SELECT prefix, key, value FROM store")
        while batch := rows.fetchmany(_RECORDS_AT_ONCE):
            await target.abatch(
                PutOp(tuple(prefix.split(".")), key, json.loads(value))
                for prefix, key, value in batch
            )


async def _copy_checkpoint(saved: CheckpointTuple, target: AsyncPostgresSaver) -> None:
    """With its pending writes, which hold the pause that the thread waits at."""
    thread = saved.config["configurable"]["thread_id"]
    config = await target.aput(
        {"configurable": {"thread_id": thread, "checkpoint_ns": ""}},
        saved.checkpoint,
        saved.metadata,
        saved.checkpoint["channel_versions"],
    )
    by_task = defaultdict(list)
    for task, channel, value in saved.pending_writes or ():
        by_task[task].append((channel, value))
    for task, writes in by_task.items():
        await target.aput_writes(config, writes, task)

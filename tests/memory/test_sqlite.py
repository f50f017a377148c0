import asyncio
import shutil
import sqlite3
import time
from contextlib import closing
from itertools import count

import pytest

from memory import sqlite
from memory.folder import CHECKPOINTS, FILES, INBOX, STORE
from memory.migrations import FORMAT, MIGRATIONS
from memory.records import Records
from memory.sqlite import open_sqlite
from memory.storage import NoData, StorageError


@pytest.fixture
async def folder(tmp_path):
    """With a name that would break a URI or a query."""
    path = tmp_path / "my data?#'%"
    async with open_sqlite(path) as storage:
        await storage.inbox.join("terminal:one", place="{}", is_ours=True, at=0)
    return path


def value(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchone()[0]


async def refusal(folder, **options):
    with pytest.raises(StorageError) as raised:
        async with open_sqlite(folder, **options) as storage:
            await storage.verify()
    return str(raised.value)


def add_migrations(monkeypatch, *scripts):
    monkeypatch.setattr(sqlite, "MIGRATIONS", [*MIGRATIONS, *scripts])
    monkeypatch.setattr(sqlite, "FORMAT", FORMAT + len(scripts))


def test_new_data_has_the_current_format_and_is_private(folder):
    assert value(folder / INBOX, "PRAGMA user_version") == FORMAT
    assert folder.stat().st_mode & 0o777 == 0o700


async def test_migrations_run_once_in_order_and_never_for_a_reader(folder, monkeypatch):
    add_migrations(monkeypatch, "CREATE TABLE later (n)", "INSERT INTO later VALUES (1)")
    async with open_sqlite(folder, read_only=True):
        assert value(folder / INBOX, "PRAGMA user_version") == FORMAT
    for _ in range(2):
        async with open_sqlite(folder) as storage:
            assert await storage.inbox.thread("terminal:one")
    assert value(folder / INBOX, "SELECT COUNT(*) FROM later") == 1
    assert value(folder / INBOX, "PRAGMA user_version") == FORMAT + 2


async def test_a_migration_that_fails_changes_nothing(folder, monkeypatch):
    add_migrations(monkeypatch, "DELETE FROM threads; DELETE FROM missing")
    assert "no such table: missing" in await refusal(folder)
    assert value(folder / INBOX, "SELECT COUNT(*) FROM threads") == 1
    assert value(folder / INBOX, "PRAGMA user_version") == FORMAT


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize("ending", ["stopped", "killed"])
async def test_newer_data_is_refused_with_its_bytes_untouched(
    folder, tmp_path, monkeypatch, ending, read_only
):
    with monkeypatch.context() as newer:
        add_migrations(newer, "CREATE TABLE later (n)")
        async with open_sqlite(folder):
            shutil.copytree(folder, tmp_path / "killed")  # with its journals
    shutil.copytree(folder, tmp_path / "stopped")
    data = [*(tmp_path / ending).glob("*.db"), *(tmp_path / ending).glob("*.db-wal")]
    before = [path.read_bytes() for path in data]

    reason = await refusal(tmp_path / ending, read_only=read_only)
    assert f"has format {FORMAT + 1}, and this Copydesk reads up to {FORMAT}" in reason
    assert [path.read_bytes() for path in data] == before


async def test_one_writer_at_a_time_and_readers_beside_it(folder):
    async with open_sqlite(folder):
        assert "Another Copydesk is using" in await refusal(folder)
        async with open_sqlite(folder, read_only=True) as reader:
            assert await reader.inbox.thread("terminal:one")
            with pytest.raises(sqlite3.OperationalError, match="readonly"):
                await reader.inbox.erase("terminal:one")


async def test_a_reader_creates_nothing(tmp_path):
    with pytest.raises(NoData):
        async with open_sqlite(tmp_path / "typo", read_only=True):
            pass
    assert not (tmp_path / "typo").exists()


@pytest.mark.parametrize("name", FILES)
async def test_a_missing_file_is_named_and_not_made_anew(folder, name):
    (folder / name).unlink()
    assert f"lacks {name}" in await refusal(folder)
    assert not (folder / name).exists()


async def test_damage_is_found(folder):
    path = folder / CHECKPOINTS
    path.write_bytes(path.read_bytes()[:-4096] + b"\xff" * 4096)
    assert "checkpoints.db is damaged" in await refusal(folder, read_only=True)


async def test_a_backup_never_overwrites(folder, tmp_path):
    async with open_sqlite(folder, read_only=True) as storage:
        await storage.back_up(tmp_path / "copy")
        for taken in (tmp_path / "copy", tmp_path / "copy" / INBOX, folder):
            with pytest.raises(StorageError, match="Name a new or empty folder"):
                await storage.back_up(taken)
    assert sorted(path.name for path in (tmp_path / "copy").iterdir()) == sorted(FILES)


async def test_a_backup_under_writes_shows_one_instant_and_fails_no_write(
    folder, tmp_path, monkeypatch
):
    def dawdling(*arguments, connect=sqlite3.connect, **options):
        """Leaves the writer time to get between any two statements."""
        connection = connect(*arguments, **options)
        connection.set_trace_callback(lambda _: time.sleep(0.01))
        return connection

    async def write_to_each_file_in_turn(storage):
        for n in map(str, count()):
            await storage.inbox.add(n, thread="t", sender="", body="", text="", at=0)
            config = {"configurable": {"thread_id": "t", "checkpoint_ns": "", "checkpoint_id": n}}
            await storage.checkpoints.aput_writes(config, [("n", n)], task_id=n)
            await Records(storage.store, "numbers").put(n, {})

    async with open_sqlite(folder) as storage, open_sqlite(folder, read_only=True) as reader:
        monkeypatch.setattr(sqlite3, "connect", dawdling)
        writing = asyncio.create_task(write_to_each_file_in_turn(storage))
        for number in range(5):
            await reader.back_up(copy := tmp_path / str(number))
            events, writes, records = (
                value(copy / name, f"SELECT COUNT(*) FROM {table}")
                for name, table in ((INBOX, "events"), (CHECKPOINTS, "writes"), (STORE, "store"))
            )
            assert events >= writes >= records >= events - 1
        assert writing.cancel()
    assert records > 0

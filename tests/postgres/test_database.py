"""What only a shared database needs: starting together, fencing, and getting over a restart."""

import asyncio
import socket

import pytest

from memory import migrations
from memory.leases import Superseded, under_lease
from memory.outages import storage_outage
from memory.postgres import connections
from memory.postgres.connections import Pool
from memory.postgres.fencing import revoke
from memory.postgres.storage import open_postgres
from memory.records import Records
from memory.storage import StorageError
from tests.postgres.test_contract import add, config, echo, keys
from tests.servers.chat import until
from tests.servers.postgres import PASSWORD, query


async def start(url):
    async with open_postgres(url) as storage:
        await storage.verify()


def new_lease(url):
    sql = "INSERT INTO procrastinate_jobs (queue_name, task_name) VALUES ('q', 't') RETURNING id"
    return query(url, sql)[0][0]


def stored_format(url):
    return query(url, "SELECT format FROM copydesk_formats WHERE part = 'Copydesk'")[0][0]


async def test_copies_that_start_together_create_and_upgrade_the_tables_once(url, monkeypatch):
    await asyncio.gather(*(start(url) for _ in range(4)))
    assert stored_format(url) == migrations.FORMAT

    later = ["CREATE TABLE later (n INTEGER)", "INSERT INTO later VALUES (1)"]
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, *later])
    await asyncio.gather(*(start(url) for _ in range(4)))
    assert stored_format(url) == migrations.FORMAT + 2
    assert query(url, "SELECT n FROM later") == [(1,)]


async def test_a_migration_that_fails_leaves_no_trace(url, monkeypatch):
    await start(url)
    broken = [*migrations.MIGRATIONS, "DROP TABLE channels; SELECT 1 / 0"]
    monkeypatch.setattr(migrations, "MIGRATIONS", broken)
    with pytest.raises(StorageError, match="division by zero"):
        await start(url)
    assert stored_format(url) == migrations.FORMAT
    assert query(url, "SELECT * FROM channels") == []


@pytest.mark.parametrize("part", ["Copydesk", "Procrastinate"])
async def test_a_newer_format_is_refused(url, part):
    await start(url)
    query(url, "UPDATE copydesk_formats SET format = 999 WHERE part = %s", part)
    for read_only in (False, True):
        with pytest.raises(StorageError, match=f"{part} format 999.*Upgrade Copydesk"):
            async with open_postgres(url, read_only=read_only):
                pass


async def test_a_wrong_url_is_explained_without_its_password(postgres, url):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        closed = url.replace(f":{postgres.port}/", f":{deaf.getsockname()[1]}/")
        for wrong, cause in {
            url.replace(PASSWORD, f"{PASSWORD}x"): "refused the user or password",
            f"{url}x": "no such database",
            closed: "nothing listens",
            f"{url}?sslmode=require": "TLS",
            url.replace(PASSWORD, f"a@{PASSWORD}"): "write @ as %40",
            url.replace(PASSWORD, f"{PASSWORD}%zz"): "% as %25",
            url.replace(PASSWORD, f"{PASSWORD}/a"): "/ as %2F",
            url.replace("postgresql", "mysql"): "not of the form",
        }.items():
            with pytest.raises(StorageError, match=cause) as refusal:
                await start(wrong)
            assert PASSWORD not in str(refusal.value)
            assert "\n" not in str(refusal.value)


async def test_a_run_without_its_lease_can_change_nothing(url):
    async with open_postgres(url) as storage, Pool(url, size=1) as pool:
        lease, ledger = new_lease(url), Records(storage.store, "ledger")
        with under_lease(lease):
            await add(storage.inbox, "k")
            await ledger.put("post", {"id": 1})
            await echo(storage).ainvoke({"heard": []}, config("t"))
        saved = await storage.checkpoints.aget_tuple(config("t"))

        await revoke(pool, lease)
        for change in (
            storage.inbox.finish(["k"]),
            ledger.put("post", {"id": 2}),
            ledger.delete("post"),
            ledger.clear(),
            storage.checkpoints.aput(saved.config, saved.checkpoint | {"id": "z"}, {}, {}),
            storage.checkpoints.aput_writes(saved.config, [("heard", ["late"])], "task"),
        ):
            with under_lease(lease), pytest.raises(Superseded):
                await change
        assert await keys(storage.inbox) == ["k"]
        assert await ledger.all() == {"post": {"id": 1}}
        assert await storage.checkpoints.aget_tuple(config("t")) == saved


async def test_a_transaction_that_froze_is_rolled_back_and_holds_nobody_up(url):
    async with open_postgres(url) as storage, Pool(url, size=1) as pool:
        lease = new_lease(url)
        await add(storage.inbox, "k")

        async def freeze_before_the_commit():
            with under_lease(lease):
                async with storage.store.conn.connection() as connection:
                    await connection.execute("UPDATE events SET status = 'done'")
                    await revoke(pool, lease)

        with pytest.raises(Superseded):
            await freeze_before_the_commit()
        assert await keys(storage.inbox) == ["k"]


async def test_a_crash_of_the_server_is_an_outage_that_passes(postgres, url, monkeypatch):
    monkeypatch.setattr(connections, "WAIT_SECONDS", 2)
    async with open_postgres(url) as storage:
        await asyncio.gather(*(add(storage.inbox, "before") for _ in range(8)))
        postgres.stop("immediate")
        try:
            [error] = await asyncio.gather(add(storage.inbox, "during"), return_exceptions=True)
        finally:
            postgres.start()
        assert storage_outage(error) == "Postgres cannot be used (PoolTimeout)."
        storage.store.conn.timeout = 30
        await add(storage.inbox, "after")
        assert await keys(storage.inbox) == ["before", "after"]


@pytest.mark.parametrize("ticks", range(4))
async def test_a_task_that_waits_for_a_connection_can_always_be_cancelled(url, ticks):
    async def use_for_good():
        async with pool.connection():
            await asyncio.Event().wait()

    async with Pool(url, size=1) as pool:
        async with pool.connection():
            waiter = asyncio.create_task(use_for_good())
            await until(lambda: pool.get_stats()["requests_waiting"])
        for _ in range(ticks):
            await asyncio.sleep(0)
        waiter.cancel()
        await asyncio.wait([waiter], timeout=5)
        assert waiter.cancelled()
        async with pool.connection():
            pass


@pytest.mark.parametrize("ticks", range(6))
async def test_a_cancellation_during_a_handover_loses_neither_connection_nor_waiter(url, ticks):
    async def take_a_turn():
        async with pool.connection():
            pass

    async def hand_over():
        async with pool.connection():
            waiters.append(asyncio.create_task(take_a_turn()))
            for _ in range(ticks):
                await asyncio.sleep(0)
            asyncio.get_running_loop().call_soon(giver.cancel)

    waiters = []
    async with Pool(url, size=1) as pool:
        giver = asyncio.create_task(hand_over())
        await asyncio.wait([giver])
        await waiters[0]
        await until(lambda: pool.get_stats()["pool_available"] == 1)

"""What the dispatcher and the graph rely on, from either back end."""

import asyncio
from random import Random
from typing import TypedDict

import pytest
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from memory.postgres.storage import open_postgres
from memory.records import Records
from memory.sqlite import open_sqlite
from memory.storage import NoData
from memory.threads import ThreadRecords

AWKWARD = "100% of '?' and \\u0000; DROP TABLE events; -- 通过 🙂"


@pytest.fixture(params=["sqlite", "postgres"])
def reopen(request, tmp_path):
    if request.param == "sqlite":
        return lambda **options: open_sqlite(tmp_path / "data", **options)
    url = request.getfixturevalue("url")
    return lambda **options: open_postgres(url, **options)


@pytest.fixture
async def storage(reopen):
    async with reopen() as storage:
        yield storage


async def add(inbox, key, *, thread="t", at=1.0, text="hello"):
    await inbox.add(key, thread=thread, sender="ann", body=text, text=text, at=at)


async def keys(inbox, thread="t"):
    return [entry.key for entry in await inbox.unhandled(thread)]


class Notes(TypedDict):
    heard: list
    last: str


def echo(storage):
    def listen(state):
        said = interrupt("next")
        return {"heard": [*state["heard"], said], "last": said}

    graph = StateGraph(Notes).add_node(listen).add_edge(START, "listen")
    return graph.add_edge("listen", "listen").compile(storage.checkpoints)


def config(thread):
    return {"configurable": {"thread_id": thread}}


async def test_events_are_kept_once_and_in_the_order_sent(storage):
    inbox = storage.inbox
    await add(inbox, "late", at=1766000000.000002)
    await asyncio.gather(*(add(inbox, "early", at=1766000000.000001) for _ in range(5)))
    await add(inbox, "elsewhere", thread="u")
    assert await keys(inbox) == ["early", "late"]
    assert await inbox.threads_ahead_of("elsewhere") == 1

    await inbox.take("late")
    await inbox.bind(["late"], "pause-1", [{"text": AWKWARD + "\0"}])
    first, _ = await inbox.unhandled("t")
    assert (first.key, first.interrupt) == ("late", "pause-1")
    assert first.answer == [{"text": AWKWARD + "\0"}]

    await inbox.finish(["late", "early"])
    await add(inbox, "late")
    assert await inbox.busy_threads() == ["u"]


async def test_an_event_can_be_edited_until_it_is_taken(storage):
    inbox = storage.inbox
    await add(inbox, "k")
    assert await inbox.amend("k", body=AWKWARD, text=AWKWARD, at=2) == "amended"
    assert await inbox.amend("k", body="older", text="older", at=1) == "amended"
    assert (await inbox.take("k")).body == AWKWARD
    assert await inbox.amend("k", body=AWKWARD, text=AWKWARD, at=2) == "amended"  # its twin
    assert await inbox.amend("k", body="older", text="older", at=1) == "amended"  # a slow copy's
    assert await inbox.amend("k", body="later", text="later", at=3) == "too_late"
    assert await inbox.amend("other", body="", text="", at=3) == "unknown"


async def test_an_event_is_set_aside_with_those_bound_to_it(storage):
    inbox = storage.inbox
    for key in "abc":
        await add(inbox, key)
    await inbox.bind(["a", "b"], "pause-1", [])
    assert [await inbox.count_failure("a") for _ in range(2)] == [1, 2]
    await inbox.set_aside("a")
    assert await keys(inbox) == ["c"]


async def test_reading_positions_only_move_forward(storage):
    inbox = storage.inbox
    for at in (10.5, 30.5):
        await inbox.join("t", place="here", is_ours=True, at=at)
        await inbox.join_channel("c", place="here", at=at)
    for until in (15.25, 12):
        await inbox.mark_read("t", until)
        await inbox.mark_channel_read("c", until)
    await inbox.describe("t", place="there", summary={"title": AWKWARD})

    [thread], [channel] = await inbox.threads(), await inbox.channels()
    assert (thread.place, thread.is_ours, thread.read_until) == ("there", True, 15.25)
    assert thread.summary == {"title": AWKWARD}
    assert (channel.read_until, channel.active_at) == (15.25, 30.5)


@pytest.mark.parametrize("key", [AWKWARD, "a\0b", Random(1).randbytes(4000).hex()], ids=len)
async def test_a_record_comes_back_exactly_as_it_was_put(storage, key):
    records = Records(storage.store, "thread", "slack:T:C:1.5")
    record = {"zebra": AWKWARD + "\0", "a": 8.0, "mm": [None, True, 10**15, 1e22]}
    await records.put(key, record)
    assert repr(await records.get(key)) == repr(record)
    assert await records.all() == {key: record}
    await records.delete(key)
    assert await records.get(key) is None


async def test_namespaces_with_like_names_stay_apart(storage):
    names = ["a_b", "aXb", "a%", "a_b2", "A_B", "a.b"]
    for name in names:
        for number in range(12):
            await Records(storage.store, "s", name).put(str(number), {"of": name})
    await Records(storage.store, "s", "a_b").clear()
    sizes = [len(await Records(storage.store, "s", name).all()) for name in names]
    assert sizes == [0, 12, 12, 12, 12, 12]


async def test_a_pruned_thread_resumes_after_a_restart(reopen):
    async with reopen() as storage:
        graph = echo(storage)
        await graph.ainvoke({"heard": []}, config("t"))
        for said in (AWKWARD, "a\0b"):
            await graph.ainvoke(Command(resume=said), config("t"))
        await storage.prune("t")
        assert len([one async for one in storage.checkpoints.alist(config("t"))]) == 1
    async with reopen() as storage:
        [pause] = (await echo(storage).aget_state(config("t"))).interrupts
        state = await echo(storage).ainvoke(Command(resume={pause.id: "end"}), config("t"))
    assert state["heard"] == [AWKWARD, "a\0b", "end"]


async def test_erasing_a_thread_leaves_its_neighbour(storage):
    for thread in ("t1", "t10"):
        await storage.inbox.join(thread, place="", is_ours=True, at=0)
        await add(storage.inbox, thread, thread=thread)
        await echo(storage).ainvoke({"heard": []}, config(thread))
        await ThreadRecords(storage.store, thread).uploads.put("k", {"text": thread})
    await storage.erase_thread("t1")

    for thread, is_kept in (("t1", False), ("t10", True)):
        traces = [
            await storage.inbox.thread(thread),
            await storage.inbox.unhandled(thread),
            await storage.checkpoints.aget(config(thread)),
            await ThreadRecords(storage.store, thread).uploads.all(),
        ]
        assert list(map(bool, traces)) == [is_kept] * 4


async def test_a_reader_creates_nothing_and_works_beside_the_bot(reopen):
    for _ in range(2):
        with pytest.raises(NoData):
            async with reopen(read_only=True):
                pass
    async with reopen() as storage:
        await add(storage.inbox, "k")
        async with reopen(read_only=True) as reader:
            await reader.verify()
            assert await keys(reader.inbox) == ["k"]


async def test_housekeeping_lists_only_the_threads_that_concern_it(storage):
    inbox = storage.inbox
    for thread, reminder in [("final", ""), ("reminded", "sent"), ("open", "owed")]:
        await inbox.join(thread, place="here", is_ours=True, at=1)
        await inbox.describe(thread, place="here", summary={}, reminder=reminder)
    await add(inbox, "sent")
    [newest] = await inbox.recent_threads(1)
    assert await inbox.unreminded_threads() == {"owed": newest}
    assert set(await inbox.threads_idle_since(newest.active_at)) == {"final", "reminded"}

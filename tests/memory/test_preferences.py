import asyncio
import time
from contextlib import asynccontextmanager
from unittest.mock import ANY

import pytest
from langgraph.store.sqlite.aio import AsyncSqliteStore

from memory.preferences import (
    MAX_EXAMPLE_CHARS,
    MAX_EXAMPLES,
    MAX_RULES,
    Example,
    ListFull,
    Origin,
    Preferences,
)

ANN = "slack:T1:person:U1"


def origin(event, at=0.0):
    return Origin(event=event, by="Ann", thread="t", channel="c", private=False, at=at)


def example(event, request="shorter", before="It is long.", after="Short.", at=0.0):
    return Example(request=request, before=before, after=after, origin=origin(event, at))


async def add(preferences, text, event=None, **options):
    return await preferences.add(text, origin(event or text), source="stated", **options)


@pytest.fixture
def opened(tmp_path):
    @asynccontextmanager
    async def opened():
        async with AsyncSqliteStore.from_conn_string(str(tmp_path / "store.db")) as store:
            await store.setup()
            yield store

    return opened


@pytest.fixture
async def store(opened):
    async with opened() as store:
        yield store


@pytest.fixture
def ann(store):
    return Preferences(store, ANN)


async def test_more_than_ten_rules_load_in_order_after_a_restart(opened):
    async with opened() as store:
        added = [await add(Preferences(store, ANN), f"rule {n}") for n in range(25)]
    async with opened() as store:
        assert await Preferences(store, ANN).rules() == added
    assert [rule["number"] for rule in added] == list(range(1, 26))


@pytest.mark.parametrize("other", [ANN + "2", ANN.lower(), "slack:T2:person:U1", "slack:T_:%"])
async def test_owners_are_kept_apart(store, ann, other):
    rule = await add(ann, "be brief")
    await ann.add_example(example("e"))
    assert await Preferences(store, other).rules() == []
    await Preferences(store, other).erase()
    assert await ann.rules() == [rule]
    assert await ann.examples() == [example("e")]


async def test_numbers_are_never_reused(ann):
    await add(ann, "a")
    second = await add(ann, "b")
    assert await ann.forget(2) == second
    assert await ann.forget(2) is None
    assert (await add(ann, "c"))["number"] == 3
    await ann.erase()
    assert (await add(ann, "d"))["number"] == 4


async def test_a_replay_neither_repeats_nor_revives_a_rule(ann):
    assert await add(ann, "a") == await add(ann, "a")
    await ann.forget(1)
    assert await add(ann, "a") is None
    assert await ann.rules() == []
    assert (await add(ann, "a", event="said again"))["number"] == 2


async def test_threads_adding_at_once_get_a_number_each(store, ann):
    await asyncio.gather(*(add(Preferences(store, ANN), f"r{n % 12}", f"e{n}") for n in range(24)))
    assert [rule["number"] for rule in await ann.rules()] == list(range(1, 13))


async def test_workers_that_share_no_lock_get_a_number_each(opened):
    async with opened() as one, opened() as other:
        workers = [Preferences(one, ANN), Preferences(other, ANN)]
        added = await asyncio.gather(*(add(workers[n % 2], f"rule {n}") for n in range(16)))
        assert await workers[0].rules() == sorted(added, key=lambda rule: rule["number"])
    assert len({rule["number"] for rule in added}) == 16


async def test_a_full_list_takes_only_replacements(ann):
    rules = [await add(ann, f"rule {n}") for n in range(MAX_RULES)]
    with pytest.raises(ListFull):
        await add(ann, "one more")
    await ann.forget(1)
    newer = await add(ann, "one more")
    assert await ann.rules() == [*rules[1:], newer]


async def test_forgetting_drops_the_examples_that_would_teach_it_again(ann):
    await add(ann, 'never say "leverage"', "e1", cues=["leverag"])
    await ann.add_example(example("e1"))
    await ann.add_example(example("e2", request="Less LEVERAGING, please"))
    await ann.add_example(example("e3", before="We leverage it.", after="We use it."))
    await ann.add_example(example("e4"))
    await ann.forget(1)
    await ann.add_example(example("e1"))  # accepted only after the rule was forgotten
    assert await ann.examples() == [example("e4")]


async def test_erasing_leaves_only_numbers_and_its_time(store, ann):
    await add(ann, "be brief")
    await ann.add_example(example("e"))
    await ann.erase()
    left = [item.value for item in await store.asearch(("preferences",))]
    assert sorted(left, key=len) == [{"at": ANY}, {"number": 1, "rule": None}]


async def test_only_corrections_given_since_an_erasure_become_examples(ann):
    earlier = example("e1", at=time.time())
    await ann.erase()
    later = example("e2", at=time.time() + 1)
    await ann.add_example(earlier)
    await ann.add_example(later)
    assert await ann.examples() == [later]


async def test_only_the_newest_examples_are_kept(ann):
    for n in [*range(MAX_EXAMPLES + 3), 5]:
        await ann.add_example(example(f"e{n}", at=n))
    times = [one["origin"]["at"] for one in await ann.examples()]
    assert times == list(range(MAX_EXAMPLES + 2, 2, -1))


async def test_a_long_example_keeps_the_part_that_changed(ann):
    same = "Nothing changed here. " * 200
    await ann.add_example(example("e", "x" * 900, f"{same}Old.{same}", f"{same}New.{same}"))
    [kept] = await ann.examples()
    assert "Old." in kept["before"]
    assert "New." in kept["after"]
    assert {len(kept[part]) for part in ("request", "before", "after")} == {MAX_EXAMPLE_CHARS}

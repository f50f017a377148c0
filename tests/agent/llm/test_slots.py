import asyncio

import pytest

from agent.llm.slots import Slots
from tests.agent.llm.samples import Tally


async def queue(slots, meters, order):
    async def call(meter):
        async with slots.one_for(meter):
            order.append(meter.owner)
            await asyncio.sleep(0)

    tasks = [asyncio.create_task(call(meter)) for meter in meters]
    await asyncio.sleep(0)
    return tasks


async def test_owners_take_turns_and_background_calls_go_last():
    slots, order = Slots(1), []
    async with slots.one_for(Tally("a")):
        tasks = await queue(slots, [Tally("z", background=True), *map(Tally, "aaabbc")], order)
    await asyncio.gather(*tasks)
    assert "".join(order) == "bcabaaz"


async def test_a_queued_call_moves_up_once_somebody_waits_for_it():
    slots, order, late = Slots(1), [], Tally("b", background=True)
    async with slots.one_for(Tally()):
        tasks = await queue(slots, [Tally("a", background=True), late], order)
        late.background = False
    await asyncio.gather(*tasks)
    assert order == ["b", "a"]


@pytest.mark.parametrize(("size", "admitted"), [(2, 2), (0, 50)])
async def test_the_limit(size, admitted):
    order = []
    tasks = await queue(Slots(size), [Tally()] * 50, order)
    assert len(order) == admitted
    await asyncio.gather(*tasks)


async def test_cancelling_while_queued_or_just_admitted_loses_no_slot():
    slots, order = Slots(1), []
    async with slots.one_for(Tally()):
        admitted, queued, last = await queue(slots, map(Tally, "abc"), order)
        queued.cancel()
    admitted.cancel()
    await last
    assert order == ["c"]

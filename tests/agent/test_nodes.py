import asyncio

import pytest
from langgraph.runtime import Runtime
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command

from agent.context import Cancellation, Context, Options, side_by_side
from agent.graph import STEPS, build_graph
from agent.llm.types import ModelError
from agent.nodes import node, successors
from agent.state import State, blank, notice
from memory.threads import ThreadRecords


@pytest.fixture
async def context():
    store = InMemoryStore()
    unused = dict.fromkeys(("models", "channel", "fetcher", "web", "read_back"))
    thread = ThreadRecords(store, "terminal:test")
    return Context(
        store=store, thread=thread, options=Options(), cancellation=Cancellation(60), **unused
    )


async def run(step, context, state=None, **options):
    command = await node(step, **options)(state or blank(), runtime=Runtime(context=context))
    return command.update


def test_every_successor_is_a_node_and_every_field_has_a_default():
    nodes = set(build_graph().nodes)
    assert {name for step in STEPS.values() for name in successors(step)} <= nodes
    assert set(State.__annotations__) == set(blank())


async def test_a_fault_of_our_own_ends_the_turn_and_keeps_the_work(context):
    async def plan(state, context):
        raise KeyError("title")

    halt = {"cause": "internal", "detail": "KeyError"}
    assert await run(plan, context) == {"halt": halt, "unfinished": "plan"}


async def test_notices_add_to_those_of_the_turn_and_a_score_is_recorded(context):
    card = notice("scores", scores=[6, 8.5])

    async def score(state, context):
        return Command(update={"notices": [card]})

    update = await run(score, context, blank() | {"notices": [notice("version")]})
    assert update == {"notices": [notice("version"), card]}
    (step,) = (await context.thread.steps.all()).values()
    assert (step["name"], step["score"], step["failure"]) == ("score", 8.5, "")


async def test_a_model_failure_becomes_state(context):
    async def review(state, context):
        raise ModelError("quota", "no credit")

    halt = {"cause": "quota", "detail": "no credit"}
    assert await run(review, context) == {"halt": halt, "unfinished": "review"}


async def test_a_cancellation_ends_a_step_in_its_tracks(context):
    async def draft(state, context):
        context.cancellation.cancel()
        await asyncio.Event().wait()

    assert (await run(draft, context))["halt"]["cause"] == "stopped"


async def test_a_failure_waits_for_the_jobs_beside_it():
    done = []

    async def fails():
        raise ModelError("quota")

    async def finishes():
        await asyncio.sleep(0.01)
        done.append(True)

    with pytest.raises(ModelError):
        await side_by_side([fails(), finishes()])
    assert done

"""Drafting while a plan waits for approval.

It runs the graph's own steps on a copy of the state. Only the store of unpublished replies
changes, and the real steps find their prompts answered there.
"""

from collections.abc import Callable
from typing import Any, cast

from langgraph.types import Command, Send

from agent.context import Context, side_by_side
from agent.drafting.draft import draft, prepare
from agent.drafting.parallel import draft_body, stitch
from agent.state import State


async def draft_ahead(state: State, context: Context, is_ahead: Callable[[], bool]) -> None:
    """Once the real draft has begun, this one ends with the step in hand.

    If a rule has changed since the plan, the two no longer share a single prompt.
    """
    start = await prepare(state, context)
    state = _after(start, state)
    if start.goto == "draft":
        while state["unwritten"] and is_ahead():
            state = _after(await draft(state, context), state)
        return
    branches = (draft_body(send.arg, context) for send in cast(list[Send], start.goto))
    bodies: dict[str, str] = {}
    for written in await side_by_side(branches):
        bodies |= _after(written, state)["bodies"]
    if is_ahead():
        await stitch(state | {"bodies": bodies}, context)


def _after(command: Command[Any], state: State) -> State:
    return cast(State, {**state, **(command.update or {})})

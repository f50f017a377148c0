"""Drafting while a plan waits for approval.

It runs the graph's own steps on a copy of the state. Only the store of unpublished replies
changes, and the real steps find their prompts answered there.
"""

from collections.abc import Callable
from typing import cast

from agent.context import Context, side_by_side
from agent.drafting.draft import draft, prepare
from agent.drafting.parallel import draft_body, stitch
from agent.drafting.realign import is_time_to_realign, realign
from agent.state import State, Update


async def draft_ahead(state: State, context: Context, is_ahead: Callable[[], bool]) -> None:
    """Once the real draft has begun, this one ends with the step in hand.

    If a rule has changed since the plan, the two no longer share a single prompt.
    """
    state = _with(state, await prepare(state, context))
    if state["next"] == "draft_body":
        bodies = await _side_by_side(state, context)
        if is_ahead():
            await stitch(state | {"bodies": bodies}, context)
        return
    while state["unwritten"] and is_ahead():
        state = _with(state, await draft(state, context))
        if is_time_to_realign(state) and is_ahead():
            state = _with(state, await realign(state, context))


async def _side_by_side(state: State, context: Context) -> dict[str, str]:
    branches = (state | {"unwritten": [name]} for name in state["unwritten"][1:-1])
    updates = await side_by_side(draft_body(branch, context) for branch in branches)
    return {name: text for update in updates for name, text in update["bodies"].items()}


def _with(state: State, update: Update) -> State:
    return cast(State, {**state, **update})

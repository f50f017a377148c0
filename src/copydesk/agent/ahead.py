"""Drafting while a plan waits for approval.

It runs the graph's own steps on a copy of the state. Only the writer's store of unpublished prose
changes, and the real steps find their prompts answered there.
"""

from typing import cast

from copydesk.agent.context import Context, side_by_side
from copydesk.agent.state import State, Update
from copydesk.agent.steps.draft import draft, prepare
from copydesk.agent.steps.parallel import draft_body, stitch
from copydesk.agent.steps.realign import is_time_to_realign


async def draft_ahead(state: State, context: Context) -> None:
    state = _after(await prepare(state, context), state)
    if state["next"] == "draft_body":
        middle = (_after({"unwritten": [name]}, state) for name in state["unwritten"][1:-1])
        updates = await side_by_side(draft_body(one, context) for one in middle)
        bodies = {name: text for update in updates for name, text in update["bodies"].items()}
        await stitch(_after({"bodies": bodies}, state), context)
        return
    while state["unwritten"]:
        state = _after(await draft(state, context), state)
        if is_time_to_realign(state):
            return  # the outline may change here, and with it every later prompt


def _after(update: Update, state: State) -> State:
    return cast(State, {**state, **update})

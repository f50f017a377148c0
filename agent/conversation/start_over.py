"""`new`: make way for the thread's next article. The last one's versions stay stored."""

from typing import Literal

from langgraph.types import Command

from agent.context import Context
from agent.state import State, blank, notice
from memory.deadlines import deadlines


async def start_over(state: State, context: Context) -> Command[Literal["listen"]]:
    """Begin the next article."""
    await context.thread.unpublished.clear()
    await deadlines(context.store).delete(context.thread.thread)
    fresh = blank(state["article"] + 1)
    update = {
        **fresh,
        "stage": "asking",
        "removed": None,
        "turn": state["turn"],
        "notices": [notice("new")],
    }
    return Command(goto="listen", update=update)

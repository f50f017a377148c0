"""`new`: clear the desk for the thread's next article. The last one's versions stay stored."""

from agent.context import Context
from agent.state import State, Update, blank, notice


async def start_over(state: State, context: Context) -> Update:
    await context.thread.unpublished.clear()
    fresh = blank(state["article"] + 1)
    return {
        **fresh,
        "stage": "asking",
        "removed": None,
        "turn": state["turn"],
        "notices": [notice("new")],
    }

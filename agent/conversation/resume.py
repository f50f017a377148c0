"""The one place where work is taken up again: after Retry, or after a question that came first."""

from langgraph.types import Command

from agent.context import Context
from agent.state import State


async def resume(state: State, context: Context) -> Command[str]:
    """Go on with any step that waits."""
    return Command(goto=state["next"])

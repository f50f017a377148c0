"""The graph's only pause. It runs again on every resume, so it does nothing else."""

from typing import Literal

from langgraph.types import Command, interrupt

from agent.state import Reply, State, Update


async def listen(state: State) -> Command[Literal["understand"]]:
    """Wait for a message."""
    replies: list[Reply] = interrupt(state["stage"])
    update: Update = {
        "turn": replies[0]["key"],
        "replies": [*state["replies"], *replies],
        "notices": [],
        "halt": None,
    }
    return Command(goto="understand", update=update)

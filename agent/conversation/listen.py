"""The graph's only pause. It runs again on every resume, so it does nothing else."""

from langgraph.types import interrupt

from agent.state import Reply, State, Update


async def listen(state: State) -> Update:
    replies: list[Reply] = interrupt(state["stage"])
    return {
        "turn": replies[0]["key"],
        "replies": [*state["replies"], *replies],
        "notices": [],
        "halt": None,
    }

"""The graph's only pause. It runs again on every resume, so it does nothing else."""

from typing import Literal

from langgraph.types import Command, interrupt

from agent.conversation.set_aside import set_aside
from agent.conversation.talk import with_outcome
from agent.state import Reply, State, Update


async def listen(state: State) -> Command[Literal["understand"]]:
    """Wait for a message."""
    replies: list[Reply] = interrupt(state["stage"])
    aside = set_aside(state, replies)
    update: Update = aside | {
        "turn": replies[0]["key"],
        "replies": [*aside.get("replies", state["replies"]), *replies],
        "notices": aside.get("notices", []),
        "talk": with_outcome(aside.get("talk", state["talk"]), state["notices"]),
        "halt": None,
    }
    return Command(goto="understand", update=update)

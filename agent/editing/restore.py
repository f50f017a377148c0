"""`undo` and `restore`: an earlier version comes back, exactly, as a new one."""

from typing import Literal

from langgraph.types import Command

from agent.context import Context
from agent.editing.decision import dropped
from agent.gates import Gate
from agent.state import Notice, State, Update, notice
from agent.versions import next_version

Next = Command[Literal["publish", "listen"]]


async def restore(state: State, context: Context) -> Next:
    """Bring back a version."""
    reply, article = state["order"], state["article"]
    assert reply is not None
    is_undo = reply["order"] == "undo"
    cleared: Update = {"order": None, "changes": [], "unfinished": ""}
    if is_undo and state["changes"]:  # stopped or failed: the last thing asked for was never made
        return Command(goto="listen", update=cleared | {"notices": dropped(state["changes"])})
    if is_undo and not Gate.parse(reply["seen"]).shows_same_text(Gate.parse(state["gate"])):
        return _refuse(notice("stale_undo", by=reply["by"]))
    current = await context.thread.version(article, state["version"])
    number = current["undo_to"] if is_undo else reply["number"]
    earlier = await context.thread.versions(article).get(str(number))
    if earlier is None:
        why = notice("nothing_to_undo") if is_undo else notice("no_such_version", number=number)
        return _refuse(why)

    version = next_version(state, earlier["draft"], "undo" if is_undo else "restore", [reply])
    version["restored"] = number
    if is_undo:  # a second undo goes further back, and does not redo
        version["undo_to"] = earlier["undo_to"]
    notices = dropped([*state["held"], *state["changes"]])
    update = {"proof": version, "held": [], "asked": "", "notices": notices}
    return Command(goto="publish", update=cleared | update)


def _refuse(why: Notice) -> Next:
    return Command(goto="listen", update={"order": None, "notices": [why]})

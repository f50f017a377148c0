"""Typed commands and buttons, which are understood without a model."""

from typing import Any

from langgraph.types import Command

from agent.conversation.agenda import later
from agent.gates import Gate
from agent.state import Halt, Notice, Reply, State, notice


def obey(reply: Reply, state: State) -> Command[Any]:
    match reply["order"]:
        case "new":
            return Command(goto="start_over")
        case "stop":
            update = {"halt": Halt(cause="stopped", detail=""), "notices": [notice("stopped")]}
            return Command(goto="listen", update=update)
        case "retry":
            return _go_on(state)
        case "approve":
            return approve(reply, state)
        case "reopen":
            return reopen(state)
        case _ if state["version"]:  # undo or restore
            return Command(goto="restore", update={"order": reply, "offered": []})
        case _:
            return say(notice("no_draft"))


def say(*notices: Notice) -> Command[Any]:
    return Command(goto="listen", update={"notices": list(notices)})


def has_seen(reply: Reply, state: State) -> bool:
    """Whether its sender could see what now waits for approval."""
    return Gate.parse(reply["seen"]).shows_same_text(Gate.parse(state["gate"]))


def approve(reply: Reply, state: State) -> Command[Any]:
    if not state["gate"]:
        # A plan that was approved before, or is half made: going on shows or writes nothing unseen.
        return _go_on(state) if state["unfinished"] else say(notice("nothing_to_approve"))
    if not has_seen(reply, state):
        return say(notice("stale_approval", by=reply["by"], seen=reply["seen"]))
    if Gate.parse(state["gate"]).stage == "plan":
        return Command(goto="prepare", update={"gate": "", "unfinished": ""})
    return Command(goto="finalize", update={"order": reply})


def reopen(state: State) -> Command[Any]:
    """Each correction that was offered comes back as its sender's request, with its files."""
    notices = [later(reply, "change", files=True) for reply in state["offered"]]
    return Command(goto="listen", update={"offered": [], "notices": notices or [notice("waiting")]})


def _go_on(state: State) -> Command[Any]:
    """Resume the halted step or the open questions, or else say what is being waited for."""
    if state["unfinished"]:
        return Command(goto="resume", update={"next": state["unfinished"], "unfinished": ""})
    return say() if state["questions"] else say(notice("waiting"))

"""Typed commands and buttons, which are understood without a model."""

from agent.gates import Gate
from agent.state import Halt, Reply, State, Update, notice


def obey(reply: Reply, state: State) -> Update:
    match reply["order"]:
        case "new":
            return {"next": "start_over"}
        case "stop":
            return {"halt": Halt(cause="stopped", detail=""), "notices": [notice("stopped")]}
        case "retry":
            return go_on(state)
        case "approve":
            return _approve(reply, state)
        case _ if state["version"]:  # undo or restore
            return {"next": "restore", "order": reply}
        case _:
            return {"notices": [notice("no_draft")]}


def go_on(state: State) -> Update:
    """Resume the halted step or the open questions, or else say what is being waited for."""
    if state["unfinished"]:
        return {"next": state["unfinished"], "unfinished": ""}
    return {} if state["questions"] else {"notices": [notice("waiting")]}


def _approve(reply: Reply, state: State) -> Update:
    if not state["gate"]:
        # A plan that was approved before, or is half made: going on shows or writes nothing unseen.
        return go_on(state) if state["unfinished"] else {"notices": [notice("nothing_to_approve")]}
    gate = Gate.parse(state["gate"])
    if not Gate.parse(reply["seen"]).shows_same_text(gate):
        return {"notices": [notice("stale_approval", by=reply["by"], seen=reply["seen"])]}
    if gate.stage == "plan":
        return {"next": "prepare", "gate": "", "unfinished": ""}
    return {"next": "finalize", "order": reply}

"""Count an approval of the current draft, and sign it off once there are enough."""

from typing import Literal

from langgraph.types import Command

from agent.context import Context
from agent.editing.decision import dropped
from agent.gates import Gate
from agent.review.gaps import open_gaps
from agent.state import Approval, State, Update, notice
from memory.deadlines import deadlines


async def finalize(state: State, context: Context) -> Command[Literal["present", "listen"]]:
    """Count an approval; sign off."""
    update = await _counted(state, context)
    return Command(goto="present" if update.get("stage") == "final" else "listen", update=update)


async def _counted(state: State, context: Context) -> Update:
    reply, gate = state["order"], Gate.parse(state["gate"])
    assert reply is not None
    by, approvers = reply["by"], await context.channel.approvers()
    named, done = approvers["people"], {"order": None}
    if state["stage"] == "final":
        return done | {"notices": [notice("already_final", by=by)]}
    if named and by["id"] not in named:
        return done | {"notices": [notice("not_an_approver", by=by, names=list(named.values()))]}

    review = await context.thread.reviews(state["article"]).get(str(state["version"]))
    gaps = open_gaps(state["draft"], review)
    # Only an approval sent after the warning confirms it, so a double click cannot.
    if gaps and not state["approvals"] and not Gate.parse(reply["seen"]).warned:
        if gate.warned:
            return done | {"notices": [notice("confirm_gaps_above", by=by)]}
        warning = notice("confirm_gaps", by=by, gaps=gaps)
        return done | {"gate": str(gate._replace(warned=True)), "notices": [warning]}

    given = {
        one["id"]: one for one in [*state["approvals"], Approval(id=by["id"], name=by["name"])]
    }
    approvals = [one for one in given.values() if not named or one["id"] in named]
    if len(approvals) < approvers["needed"]:
        others = [name for person, name in named.items() if person not in given]
        waiting = notice("approved_in_part", needed=approvers["needed"], others=others)
        return done | {"approvals": approvals, "notices": [waiting]}
    await deadlines(context.store).delete(context.thread.thread)
    return done | {
        "stage": "final",
        "gate": str(Gate(gate.article, "final", gate.version)),
        "approvals": approvals,
        "changes": [],
        "held": [],
        "asked": "",
        "unfinished": "",
        "notices": dropped([*state["held"], *state["changes"]]),
    }

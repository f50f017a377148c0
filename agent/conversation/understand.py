"""Sort the replies: what is to be changed, what answered, and what left alone."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal, cast

from langgraph.types import Command

from agent.context import Context, side_by_side
from agent.conversation import orders
from agent.conversation.intent import Intent, routing_of
from agent.conversation.talk import exchange, folded
from agent.editing.copies import take_copies
from agent.sources.material import is_only_links, take_in
from agent.state import Brief, Reply, State, Update, notice
from agent.versions import next_version
from memory.articles import Version

Next = Command[
    Literal[
        "listen", "answer", "resume", "start_over", "intake", "plan", "research", "prepare",
        "scope", "restore", "publish", "finalize",
    ]
]  # fmt: skip


async def understand(state: State, context: Context) -> Next:
    """Obey a command, or sort the reply."""
    update = await _understood(state, context)
    after = cast(State, {**state, **update})
    if after["halt"]:
        return Command(goto="listen", update=update)
    if after["questions"] and after["next"] != "start_over":
        return Command(goto="answer", update=update)
    step: Any = "resume" if after["next"] == state["unfinished"] else after["next"]
    return Command(goto=step, update=update)


async def _understood(state: State, context: Context) -> Update:
    # Earlier replies are still here when a failure or `stop` came before they were understood.
    *earlier, newest = state["replies"]
    if newest["order"] and not (newest["order"] == "retry" and earlier):
        return {"next": "listen", "replies": earlier} | orders.obey(newest, state)
    replies = [reply for reply in state["replies"] if not reply["order"]]
    spoken = [reply for reply in replies if not reply["is_aside"]]
    talk = [*state["talk"], *(exchange(reply) for reply in replies if not reply["is_in_style"])]
    if not spoken:
        return {"next": "listen", "replies": [], "talk": talk}
    if state["stage"] in ("idle", "asking"):
        return {"next": "intake", "replies": spoken, "unfinished": ""}
    memory, work = await side_by_side([folded(talk, state, context), _sort(spoken, state, context)])
    return {"next": "listen", "replies": []} | memory | work


async def _sort(replies: Sequence[Reply], state: State, context: Context) -> Update:
    draft, senders, comments, replies, notices = await take_copies(replies, state, context)
    returned = next_version(state, draft, "upload", senders) if senders else None
    heard: defaultdict[Intent, list[Reply]] = defaultdict(list, {"change": comments})
    new_sources = 0
    for reply in replies:
        routing = await routing_of(reply, state, context)
        intent = routing.intent
        if routing.states_rule:
            notices.append(notice("states_rule", reply=reply))
        is_material = reply["uploads"] or is_only_links(reply["text"])
        if is_material or intent not in ("side_talk", "new_piece"):
            added, problems = await take_in(reply, state, context)
            new_sources += added
            notices += problems
            if added and (state["version"] or intent != "change"):
                notices.append(notice("sources_added", count=added))
        heard[intent].append(reply)

    notices += [notice("branch", reply=reply) for reply in heard["new_piece"]]
    work = _work(heard["change"], returned, state, has_new_sources=new_sources > 0)
    if work:
        work["unfinished"] = ""
    elif heard["approval"]:
        notices.append(notice("confirm", by=heard["approval"][-1]["by"]))
    return work | {"questions": [*state["questions"], *heard["question"]], "notices": notices}


def _work(
    changes: Sequence[Reply], returned: Version | None, state: State, *, has_new_sources: bool
) -> Update:
    """The step that the replies call for, if any. Changes that were halted are made with them."""
    waiting = [*state["changes"], *changes]
    if returned:
        return {"next": "publish", "proof": returned, "changes": waiting}
    if state["version"]:
        return {"next": "scope", "changes": waiting} if changes else {}
    if changes or has_new_sources:
        step = "research" if has_new_sources or state["unfinished"] == "research" else "plan"
        return {"next": step, "brief": _amended(state["brief"], changes), "gate": ""}
    return {}


def _amended(brief: Brief, changes: Sequence[Reply]) -> Brief:
    notes = [reply["text"] for reply in changes if not reply["is_in_style"]]
    return brief | {"notes": [*brief["notes"], *notes]}

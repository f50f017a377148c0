"""A message that is deleted while a failure keeps it waiting is not taken up again."""

from agent.state import Reply, Update
from bots.events import Event
from bots.inbox.storing import DELETED
from bots.threads.thread import Thread


async def drop_deleted(deletion: Event, thread: Thread) -> None:
    state, key = thread.state, deletion.key.removesuffix(DELETED)

    def without(replies: list[Reply]) -> list[Reply]:
        return [reply for reply in replies if reply["key"] != key]

    # Past `scope`, a change has become edits, and some of them may have been made.
    changes = without(state["changes"]) if state["unfinished"] == "scope" else state["changes"]
    replies, questions = without(state["replies"]), without(state["questions"])
    if (replies, questions, changes) == (state["replies"], state["questions"], state["changes"]):
        return
    has_input = {"intake": replies, "scope": changes}.get(state["unfinished"], True)
    unfinished = state["unfinished"] if has_input else ""
    update: Update = {
        "replies": replies,
        "questions": questions,
        "changes": changes,
        "unfinished": unfinished,
        "halt": state["halt"] if unfinished or replies or questions else None,
        "talk": [one for one in state["talk"] if one.get("key") != key],
    }
    await thread.pause_with(update)

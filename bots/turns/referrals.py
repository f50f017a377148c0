"""Parts of a message that get a turn of their own: commands in plain words, and what follows them.

Each goes into the inbox as its sender's event, at the message's own time. So it has their
permissions, comes before any later message, and is stored once however often the turn is replayed.
"""

import time

from agent.state import Reply
from bots.commands.parsing import parse_text
from bots.commands.registry import DECLARATIONS, confirming
from bots.delivery.card import Card
from bots.events import Event, Person
from bots.threads.thread import Thread
from memory.excerpts import is_excerpt


async def refer_command(thread: Thread, key: str, *, reply: Reply, typed: str, files: bool) -> str:
    """What signs off, publishes or erases gets its button instead, whose gate is returned."""
    words, name, gate = thread.words, reply["by"]["name"], ""
    if not (command := parse_text(typed)):
        await thread.post(key, Card(words("notice.no_such_command", name=name, text=reply["text"])))
    elif DECLARATIONS[command.name].inferable:
        await refer(thread, key, reply=reply | {"text": typed}, files=files)
    else:
        gate = confirming(command, thread.state["gate"])
        how = "notice.click_to_confirm" if gate else "notice.type_to_confirm"
        await thread.post(key, Card(words(how, name=name, typed=typed), buttons_for=gate))
    return gate


async def refer(thread: Thread, key: str, *, reply: Reply, files: bool, read_as: str = "") -> None:
    event = event_of(reply, thread)
    changed = {"key": f"{key}:referral", "read_as": read_as} | (
        {} if files else {"attachments": ()}
    )
    await thread.receive(event.model_copy(update=changed))


async def refer_with_chat(thread: Thread, key: str, *, reply: Reply) -> None:
    """Bring a whole message again, to have the channel that it means read first."""
    changed = {
        "key": f"{key}:referral",
        "needs_chat": reply.get("may_need_chat", False),
        "uploads": tuple(one for one in reply["uploads"] if not is_excerpt(one)),
        "original": reply["original"],
        "read_as": reply.get("read_as", ""),
    }
    await thread.receive(event_of(reply, thread).model_copy(update=changed))


def event_of(reply: Reply, thread: Thread) -> Event:
    """The event that brought a reply, as a referral with the reply's text."""
    sender = Person(id=reply["by"]["id"], name=reply["by"]["name"])
    known = reply.get("event") or {"sender": sender, "sent_at": time.time()}  # format 1 has none
    fixed = {"key": reply["key"], "kind": "referral", "place": thread.place, "to_bot": True}
    lookup = {"recalls": reply.get("recalls", False), "search": reply.get("search", "")}
    return Event.model_validate(known | fixed | lookup | {"text": reply["text"]})

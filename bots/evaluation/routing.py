"""Reply routing alone: what the bot takes a reply to a draft for."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

from agent.context import Halted
from agent.conversation.routing import route as routing_of
from agent.document.structure import parse as parse_article
from agent.llm.types import ModelError
from agent.state import blank, empty_draft
from bots.commands.parsing import parse
from bots.evaluation.results import Routed
from bots.evaluation.sides import Bench, context_of
from bots.terminal.events import terminal_event
from bots.threads.thread import Thread
from bots.turns.admission import admit
from memory.articles import Author

_CLASS_OF_COMMAND = {"approve": "approval", "remember": "change", "house": "change"}


@dataclass(frozen=True)
class Labelled:
    text: str
    language: str
    label: str
    draft: str  # that it replies to


def labelled_replies() -> list[Labelled]:
    languages = tomllib.loads((files(__package__) / "data/replies.toml").read_text("utf-8"))
    return [
        Labelled(text, language, label, table["draft"])
        for language, table in languages.items()
        for label, texts in table["replies"].items()
        for text in texts
    ]


async def route(reply: Labelled, bench: Bench) -> Routed:
    thread, state = bench.thread("routing"), blank()
    state["brief"] |= {"by": Author(id="Ann", name="Ann", key="Ann"), "language": reply.language}
    state["draft"] = empty_draft(reply.language) | {"sections": parse_article(reply.draft)}
    thread.state = state | {"stage": "draft", "version": 1}
    try:
        taken_for = await _class_of(reply.text, thread)
    except (ModelError, Halted):
        taken_for = "failed"
    return Routed(
        text=reply.text,
        language=reply.language,
        label=reply.label,
        taken_for=taken_for,
        by_code=not bench.forms and taken_for != "failed",
    )


async def _class_of(text: str, thread: Thread) -> str:
    # As in a channel's thread, where people reply without naming the bot.
    event = terminal_event(thread.place, "Ann", text).model_copy(update={"to_bot": False})
    if command := parse(event):
        return _CLASS_OF_COMMAND.get(command.name, "command")
    reply = await admit(event, thread, is_ours=True)
    if reply is None or reply["is_aside"]:
        return "side_talk"
    return (await routing_of(reply, thread.state, context_of(thread))).parts[0].kind

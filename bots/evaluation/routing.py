"""Reply routing alone: what the bot sets out to do about a reply. None of it is carried out."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from langgraph.types import Command

from agent.context import Halted
from agent.conversation.understand import understand
from agent.document.structure import heading_of, title_of
from agent.document.structure import parse as parse_article
from agent.gates import Gate
from agent.llm.types import ModelError
from agent.state import Exchange, Part, Plan, Stage, State, blank, empty_draft
from bots.commands.article import FORMAT_NAMES
from bots.commands.declaration import Command as TypedCommand
from bots.commands.parsing import command_in, parse_text
from bots.commands.registry import DECLARATIONS
from bots.evaluation.results import Routed
from bots.evaluation.sides import context_of, thread_for
from bots.terminal.events import terminal_event
from bots.threads.thread import Thread
from bots.turns.admission import admit
from bots.turns.dispatcher import Dispatcher
from memory.articles import Author, Issue, Review

STAGES: tuple[Stage, ...] = ("plan", "draft", "final")
VERSION = 3  # so that there is a last version, and one further back


@dataclass(frozen=True)
class Labelled:
    text: str
    language: str
    stage: Stage
    label: str  # its parts, joined by " + "
    scene: dict[str, Any]  # the article, and what the bot has said about it

    @property
    def key(self) -> str:
        return self.text if self.stage == "draft" else f"{self.stage}: {self.text}"


def labelled_replies() -> list[Labelled]:
    languages = tomllib.loads((files(__package__) / "data/replies.toml").read_text("utf-8"))
    return [
        Labelled(text, language, stage, label, scene)
        for language, scene in languages.items()
        for stage in STAGES
        for label, texts in scene[stage].items()
        for text in texts
    ]


async def route(reply: Labelled, dispatcher: Dispatcher) -> Routed:
    thread = await _thread_at(reply, dispatcher)
    try:
        parts = await _parts(reply.text, thread)
    except (ModelError, Halted):
        parts = ["failed"]
    # Whether a remark is also a lasting rule is often open, so it counts only where it is plain.
    parts = [part for part in parts if part != "rule" or "rule" in reply.label.split(" + ")]
    return Routed(
        text=reply.text,
        language=reply.language,
        stage=reply.stage,
        label=reply.label,
        taken_for=" + ".join(parts) or "side_talk",
        by_code=parts != ["failed"] and not await thread.records.spending(1).all(),
    )


async def _parts(text: str, thread: Thread) -> list[str]:
    # As in a channel's thread, where people reply without naming the bot.
    unaddressed = {"to_bot": False, "gate": thread.state["gate"]}
    event = terminal_event(thread.place, "Ann", text).model_copy(update=unaddressed)
    if command := await command_in(event, thread):
        return ["approval" if command.name == "approve" else _spelled(command)]
    reply = await admit(event, thread, is_ours=True)
    if reply is None:
        return []
    reply["may_need_chat"] = True  # as on Slack and Discord, whose prompts have this line
    return _parts_of(await understand(thread.state | {"replies": [reply]}, context_of(thread)))


def _parts_of(step: Command[Any]) -> list[str]:
    """In a fixed order, but for the commands: these stand before a change that waits for them."""
    update = step.update or {}
    goto = update["next"] if step.goto == "answer" else step.goto
    notices = [(one["kind"], one["values"]) for one in update.get("notices", [])]
    kinds = {values["read_as"] if kind == "later" else kind for kind, values in notices}
    commands = [parse_text(values["typed"]) for kind, values in notices if kind == "command"]
    approving = [one for one in commands if one and one.name == "approve"]
    is_started = goto == "prepare" or update.get("is_plan_approved")
    found = {
        "sign_off": goto == "finalize" or (approving and DECLARATIONS["approve"].inferable),
        "approval": is_started or approving or "confirm" in kinds,
        "change": update.get("changes") or "brief" in update or kinds & {"change", "offer"},
        "question": step.goto == "answer" or "question" in kinds,
        "new_piece": kinds & {"branch", "new_piece"},
        "rule": "states_rule" in kinds,
        "reading_chat": "with_chat" in kinds,
    }
    parts = [name for name, is_there in found.items() if is_there]
    typed = [_spelled(one) for one in commands if one not in approving]
    return [*typed, *parts] if "change" in kinds else [*parts, *typed]


def _spelled(command: TypedCommand | None) -> str:
    """One spelling for all that do the same. A rule's wording is not compared."""
    if command is None:
        return "`?`"
    if (command.name, command.number) == ("restore", VERSION - 1):
        return "`undo`"
    text = command.text.casefold()
    argument = [FORMAT_NAMES.get(text, text)] if command.name == "export" else []
    numbers = [] if command.numbers == (VERSION - 1, VERSION) else map(str, command.numbers)
    return f"`{' '.join([command.name, *argument, *numbers])}`"


async def _thread_at(reply: Labelled, dispatcher: Dispatcher) -> Thread:
    thread, scene = thread_for(reply.key, dispatcher), reply.scene
    thread.state = _state_at(reply)
    issues = [
        Issue(found_by="reviewer", severity="low", quote="", subject=subject, fix="")
        for subject in scene["issues"]
    ]
    review = Review(logic=8, facts=8, style=7, issues=issues, claims=[])
    await thread.records.reviews(1).put(str(VERSION), review)
    return thread


def _state_at(reply: Labelled) -> State:
    state, scene, stage = blank(), reply.scene, reply.stage
    article, version = parse_article(scene["article"]), 0 if stage == "plan" else VERSION
    said, answer = scene["angles" if stage == "plan" else "titles"]
    state["brief"] |= {"by": Author(id="Ann", name="Ann", key="Ann"), "language": reply.language}
    state["draft"] = empty_draft(reply.language) | {"sections": article if version else []}
    state["plan"] = Plan(
        title=title_of(article),
        audience="",
        kind="",
        claim="",
        structure="",
        needs=scene["needs"],
        length=800,
        has_headings=True,
    )
    state["outline"] = [
        Part(id=one["id"], heading=heading_of(one), points=[], passages=[], budget=200)
        for one in article[1:]
    ]
    outcome = f"(posted {f'draft v{version}' if stage == 'draft' else f'the {stage}'})"
    state["talk"] = [
        Exchange(by="Bob", said=said, answer=answer),
        Exchange(by="Cy", said="approve" if stage == "final" else scene["change"], answer=outcome),
    ]
    return state | {"stage": stage, "version": version, "gate": str(Gate(1, stage, version or 1))}

"""Reading one request as edits: in code where it is plain, and by a model where it is not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field

from agent.briefing import Briefing
from agent.context import Context
from agent.document import languages
from agent.document.conflicts import deferred_to
from agent.document.edits import EVERYTHING, Edit, labels, new_edit
from agent.document.lengths import MAX_LENGTH, stated_length
from agent.document.requests import plain_edits
from agent.document.structure import blocks, heading_of
from agent.document.text import find_quote, length, shortened
from agent.gates import Gate
from agent.llm.types import Prompt
from agent.state import Reply, State
from agent.style import rules_in
from agent.style.active import Style
from memory.articles import Article

MOST_FILLER = 3  # words around a rule, such as "and please", that ask for nothing more
_ADDRESS = re.compile(r"^//\s*|^@\S+[\s,:，：]*")


@dataclass(eq=False)
class Request:
    reply: Reply
    seen: Article  # the version whose section numbers it uses
    rules: list[str] = field(default_factory=list)  # that code can enforce
    edits: list[Edit] = field(default_factory=list)
    is_plain: bool = True  # code has read all of it

    @property
    def author(self) -> str:
        return self.reply["by"]["id"]


class Proposed(BaseModel):
    request: int = Field(ge=1, description="its number")
    action: Literal["rewrite", "replace", "insert", "add_section", "remove", "move", "swap"]
    targets: list[str] = Field(min_length=1, max_length=12, description="labels")
    instruction: str = Field(max_length=400, description="for the writer, complete in itself")
    old: str = Field(max_length=600, description="the article's exact words meant; or empty")
    new: str = Field(max_length=4000, description="the person's exact wording; or empty")
    length: int = Field(ge=0, description="the length stated for the targets; or 0")


class Scope(BaseModel):
    edits: list[Proposed] = Field(max_length=12)
    doubt: Literal["none", "unclear", "conflict"]
    question: str = Field(max_length=300, description="if in doubt, what to ask; else empty")


async def read(reply: Reply, state: State, context: Context) -> Request:
    """As much as code can tell. Raises `NoSuchSection`."""
    article, seen = state["draft"]["sections"], await _as_seen(reply, state, context)
    text = rest = _referred_to(reply, state) or reply["text"]
    rules = rules_in(text)
    for rule in rules:
        rest = rest.replace(rule, "")
    edits = plain_edits(rest, article, seen=seen)
    if edits or (rules and length(rest) <= MOST_FILLER):
        return Request(reply, seen, rules, edits)
    if reply["is_rule"]:
        instruction = f"Follow this rule, and change nothing if the text does: {text}"
        return Request(
            reply, seen, rules, [new_edit("rewrite", EVERYTHING, instruction=instruction)]
        )
    return Request(reply, seen, rules, is_plain=False)


def _referred_to(reply: Reply, state: State) -> str:
    """For "do what Bob said", the last thing that Bob said."""
    said = {one["by"]: one["said"] for one in state["talk"] if one["said"] != reply["text"]}
    name = deferred_to(reply["text"], said, sender=reply["by"]["name"])
    return _ADDRESS.sub("", said.get(name, ""))


async def _as_seen(reply: Reply, state: State, context: Context) -> Article:
    gate = Gate.parse(reply["seen"])
    if gate.article != state["article"] or gate.stage == "plan":
        return state["draft"]["sections"]
    return (await context.thread.version(gate.article, gate.version))["draft"]["sections"]


async def consult(
    requests: Sequence[Request], state: State, context: Context, *, asked: str
) -> tuple[list[Edit], Scope]:
    """A model's edits, each `change` a position in `requests`, and its doubt."""
    scope = await context.models.fill(_prompt(requests, asked, state, context), Scope)
    edits = [edit for one in scope.edits if (edit := _checked(one, requests, state))]
    if scope.edits and not edits and scope.doubt == "none":
        scope = Scope(edits=[], doubt="unclear", question="")
    return edits, scope


def _prompt(requests: Sequence[Request], asked: str, state: State, context: Context) -> Prompt:
    briefing, article = Briefing(state, context, Style()), state["draft"]["sections"]

    def old_headings(seen: Article) -> list[str]:
        is_in_same_order = [one["id"] for one in seen] == [one["id"] for one in article]
        return [] if is_in_same_order else [heading_of(section) for section in seen[1:]]

    listed = [
        {
            "by": request.reply["by"]["name"],
            "text": request.reply["text"],
            "rules": request.rules,
            "headings": old_headings(request.seen),
        }
        for request in requests
    ]
    # Where the whole text does not fit, each paragraph's opening words must do.
    for characters in (10_000, 400, 120, 40):
        listing = "\n".join(f"[{b.label}] {shortened(b.text, characters)}" for b in blocks(article))
        prompt = briefing.prompt(
            "scope", temperature=0.2, max_tokens=1500, listing=listing, requests=listed, asked=asked
        )
        if briefing.room_after(prompt) >= 0:
            break
    return prompt


def _checked(proposed: Proposed, requests: Sequence[Request], state: State) -> Edit | None:
    """The edit, if its targets exist. Wording counts as a person's only if it is in the thread."""
    targets = [one.strip("[] ").casefold().removeprefix("section ") for one in proposed.targets]
    if not set(targets) <= labels(state["draft"]["sections"]):
        return None
    position = min(proposed.request, len(requests)) - 1
    request = requests[position].reply["text"]
    talk = (f"{exchange['said']}\n{exchange['answer']}" for exchange in state["talk"])
    said = "\n".join([*(one.reply["text"] for one in requests), *talk])
    wording = proposed.new if proposed.new in said else find_quote(proposed.new, said)
    has_figure = stated_length(request) or any(map(str.isdigit, request))
    edit = new_edit(
        proposed.action,
        *targets,
        change=position,
        instruction=proposed.instruction.strip() or request,
        old=proposed.old.strip(),
        new=wording.strip(),
        length=min(proposed.length, MAX_LENGTH) if has_figure else 0,
        language=languages.asked_for(request) if targets == [EVERYTHING] else "",
    )
    match edit["action"]:
        case "add_section":
            return edit | {"new": edit["new"] or proposed.new.strip()}
        case "replace" | "insert" if not edit["new"]:
            return edit | {"action": "rewrite"}
        case "replace" | "remove" if EVERYTHING in targets and not edit["old"]:
            return None  # it would erase the article
    return edit

"""Turn people's requests into edits that say exactly where, or ask if that cannot be known."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from copydesk.agent.article import languages, requests
from copydesk.agent.article.edits import EVERYTHING, Edit, labels, new_edit
from copydesk.agent.article.lengths import MAX_LENGTH
from copydesk.agent.article.structure import blocks, heading_of
from copydesk.agent.article.text import find_quote, length, shortened
from copydesk.agent.briefing import Briefing
from copydesk.agent.context import Context
from copydesk.agent.gates import Gate
from copydesk.agent.models.types import Prompt
from copydesk.agent.state import Notice, Reply, State, Update, notice
from copydesk.agent.style import rules_in
from copydesk.agent.style.active import Style
from copydesk.memory.shapes import Article


class Proposed(BaseModel):
    request: int = Field(ge=1, description="its number")
    action: Literal["rewrite", "replace", "insert", "add_section", "remove", "move"]
    targets: list[str] = Field(min_length=1, max_length=12, description="labels")
    instruction: str = Field(max_length=400, description="for the writer, complete in itself")
    old: str = Field(max_length=600, description="the article's exact words meant; or empty")
    new: str = Field(max_length=4000, description="the person's exact wording; or empty")
    length: int = Field(ge=0, description="the length stated for the targets; or 0")


class Scope(BaseModel):
    edits: list[Proposed] = Field(max_length=12)
    doubt: Literal["none", "unclear", "conflict"]
    question: str = Field(max_length=300, description="if in doubt, what to ask; else empty")


async def scope(state: State, context: Context) -> Update:
    changes, article = state["changes"], state["draft"]["sections"]
    seen = [await _as_seen(reply, state, context) for reply in changes]
    rules = [
        new_edit("enforce", EVERYTHING, change=position, instruction=rule)
        for position, reply in enumerate(changes)
        for rule in rules_in(reply["text"])
    ]
    rests = {
        n: reply["text"] for n, reply in enumerate(changes) if not _is_only_rules(reply["text"])
    }
    plain = {
        n: edit | {"change": n} for n in rests if (edit := _plain(changes[n], seen[n], article))
    }
    for position, edit in plain.items():
        if gone := [target[1:] for target in edit["targets"] if target.startswith("?")]:
            return _without(position, notice("no_such_section", number=gone[0]), state)

    # Several requests go to the model even if each is plain, since they may conflict.
    if len(rests) <= 1 and plain.keys() == rests.keys():
        return {"next": "edit", "edits": [*plain.values(), *rules], "asked": ""}
    reply = await context.models.fill(_prompt(state, context, seen), Scope)
    proposed = [edit for one in reply.edits if (edit := _checked(one, state))]
    if state["asked"]:  # the answer may have withdrawn an earlier request, plain or not
        plain = {n: edit for n, edit in plain.items() if n == len(changes) - 1}
    edits = sorted(
        [*plain.values(), *(edit for edit in proposed if edit["change"] not in plain)],
        key=lambda edit: edit["change"],
    )
    is_read = plain.keys() == rests.keys()
    if doubt := _doubt(reply, edits, state, is_read=is_read, lost=len(proposed) < len(reply.edits)):
        return _ask(doubt, state)
    return {"next": "edit", "edits": [*edits, *rules], "asked": ""}


def _plain(reply: Reply, seen: Article, article: Article) -> Edit | None:
    if reply["is_rule"]:
        instruction = f"Follow this rule, and change nothing if the text does: {reply['text']}"
        return new_edit("rewrite", EVERYTHING, instruction=instruction)
    return requests.plain_edit(reply["text"], article, requests.renumbering(seen, article))


def _is_only_rules(text: str) -> bool:
    rules = rules_in(text)
    for rule in rules:
        text = text.replace(rule, "")
    return bool(rules) and length(text) <= 3


async def _as_seen(reply: Reply, state: State, context: Context) -> Article:
    """The article whose section numbers a reply uses."""
    gate = Gate.parse(reply["seen"])
    if gate.article != state["article"] or gate.stage == "plan":
        return state["draft"]["sections"]
    return (await context.thread.version(gate.article, gate.version))["draft"]["sections"]


def _prompt(state: State, context: Context, seen: Sequence[Article]) -> Prompt:
    briefing, article = Briefing(state, context, Style()), state["draft"]["sections"]

    def order(sections: Article) -> list[str]:
        return [section["id"] for section in sections]

    asked = [
        {
            "by": reply["by"]["name"],
            "text": reply["text"],
            "rules": rules_in(reply["text"]),
            "headings": [] if order(then) == order(article) else [*map(heading_of, then[1:])],
        }
        for reply, then in zip(state["changes"], seen, strict=True)
    ]
    # Where the whole text does not fit, each paragraph's opening words must do.
    for characters in (10_000, 400, 120, 40):
        listing = [
            f"[{block.label}] {shortened(block.text, characters)}" for block in blocks(article)
        ]
        prompt = briefing.prompt(
            "scope",
            temperature=0.2,
            max_tokens=1500,
            listing="\n".join(listing),
            requests=asked,
            asked=state["asked"],
        )
        if briefing.room_after(prompt) >= 0:
            break
    return prompt


def _checked(proposed: Proposed, state: State) -> Edit | None:
    """The edit, if its targets exist. Wording counts as a person's only if a person typed it."""
    changes, article = state["changes"], state["draft"]["sections"]
    targets = [
        target.strip("[] ").casefold().removeprefix("section ") for target in proposed.targets
    ]
    if not set(targets) <= labels(article):
        return None
    position = min(proposed.request, len(changes)) - 1
    request = changes[position]["text"]
    said = "\n".join(
        [*(r["text"] for r in changes), *(f"{e['said']}\n{e['answer']}" for e in state["talk"])]
    )
    new = proposed.new if proposed.new in said else find_quote(proposed.new, said)
    is_whole = targets == [EVERYTHING]
    edit = new_edit(
        proposed.action,
        *targets,
        change=position,
        instruction=proposed.instruction.strip() or request,
        old=proposed.old.strip(),
        new=new.strip(),
        length=min(proposed.length, MAX_LENGTH) if any(map(str.isdigit, request)) else 0,
        language=languages.asked_for(request) if is_whole else "",
    )
    if edit["action"] == "add_section":
        return edit | {"new": edit["new"] or proposed.new.strip()}
    if edit["action"] in ("replace", "insert") and not edit["new"]:
        return edit | {"action": "rewrite"}
    erases_all = (
        EVERYTHING in targets and edit["action"] in ("remove", "replace") and not edit["old"]
    )
    return None if erases_all else edit


def _doubt(
    reply: Scope, edits: list[Edit], state: State, *, is_read: bool, lost: bool
) -> Notice | None:
    changes = state["changes"]
    people = list(dict.fromkeys(change["by"]["name"] for change in changes))
    for a, b in requests.clashing(edits):
        first, second = changes[a["change"]], changes[b["change"]]
        if first["by"] != second["by"] and not state["asked"]:
            return notice("conflict", asked=[_credit(first), _credit(second)], question="")
    if reply.doubt == "conflict" and len(people) > 1 and not state["asked"]:
        return notice("conflict", asked=[*map(_credit, changes)], question=reply.question)
    if not is_read and (reply.doubt == "unclear" or (lost and not edits)):
        question = reply.question if reply.doubt == "unclear" else ""
        return notice("unclear", by=changes[-1]["by"], question=question, waiting=len(changes) - 1)
    return None


def _credit(reply: Reply) -> dict[str, str]:
    return {"name": reply["by"]["name"], "text": reply["text"]}


def _ask(doubt: Notice, state: State) -> Update:
    question = doubt["values"]["question"] or {"conflict": "Which request should I follow?"}.get(
        doubt["kind"], "Which part do you mean?"
    )
    return {"next": "listen", "asked": question, "notices": [doubt]}


def _without(position: int, why: Notice, state: State) -> Update:
    """Turn one request down, and go on with the others."""
    others = [reply for n, reply in enumerate(state["changes"]) if n != position]
    return {"next": "scope" if others else "listen", "changes": others, "notices": [why]}

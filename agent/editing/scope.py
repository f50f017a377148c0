"""Decide which requests to make now. Those that are unclear or in conflict wait for an answer."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Literal

from langgraph.types import Command

from agent.briefing import briefed
from agent.context import Context
from agent.editing.decision import decide
from agent.editing.reading import Reading, Request, read
from agent.editing.suggestions import SUGGESTIONS, latest_gate
from agent.editing.typed import NoSuchSection, typed_edit
from agent.editing.working_copy import section_of
from agent.gates import Gate
from agent.past.lookup import query_for
from agent.research.material import look_up
from agent.state import Edit, Notice, State, notice
from agent.versions import after_no_change


async def scope(state: State, context: Context) -> Command[Literal["edit", "score", "listen"]]:
    """Read changes as edits."""
    requests, notices = await _requests(state, context)
    reading, abridged = Reading(), set[str]()
    if _needs_reading(requests):
        passages, found = await look_up([query_for(one.reply) for one in requests], state, context)
        state = state | {"passages": passages}
        requests = [replace(one, passages=ids) for one, ids in zip(requests, found, strict=True)]
        reading, abridged = await read(requests, await briefed(state, context))
    decision = decide(requests, reading, state, abridged=abridged)
    update = {
        "edits": decision.edits,
        "changes": decision.changes,
        "held": decision.held,
        "asked": decision.asked,
        "passages": state["passages"],
        "notices": [*notices, *decision.notices],
    }
    if decision.edits:
        return Command(goto="edit", update=update)
    return Command(goto=await after_no_change(state, context), update=update)


async def _requests(state: State, context: Context) -> tuple[list[Request], list[Notice]]:
    """The waiting requests and the new ones, but for those about something that is gone."""
    article, requests, notices = state["draft"]["sections"], [], []
    for reply in (*state["held"], *state["changes"]):
        gate, is_held = Gate.parse(reply["seen"]), reply in state["held"]
        if gate.stage == SUGGESTIONS and gate != latest_gate(state):
            notices.append(notice("suggestions_replaced", by=reply["by"]))
            continue
        has_seen_draft = gate.article == state["article"] and gate.stage in ("draft", "final")
        number = gate.version if has_seen_draft else state["version"]
        seen = (await context.thread.version(state["article"], number))["draft"]["sections"]
        try:
            typed = None if is_held else typed_edit(reply["text"], article, seen=seen)
            requests.append(Request(reply, number, seen, is_held, typed))
        except NoSuchSection as missing:
            notices.append(notice("no_such_section", number=missing.number))
    return requests, notices


def _needs_reading(requests: Sequence[Request]) -> bool:
    """Typed edits need a model only if they may answer a question, or conflict."""
    if all(request.is_held for request in requests):
        return False
    typed = [(one.reply["by"]["id"], one.typed) for one in requests if one.typed]
    return len(typed) < len(requests) or any(
        a != b and _overlap(first, second) for (a, first), (b, second) in combinations(typed, 2)
    )


def _overlap(a: Edit, b: Edit) -> bool:
    """Whether two typed edits may concern the same text."""
    if a["old"] and b["old"]:
        return a["old"] in b["old"] or b["old"] in a["old"]
    first, second = ({section_of(target) for target in edit["targets"]} for edit in (a, b))
    return bool(first & second)

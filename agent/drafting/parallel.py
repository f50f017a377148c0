"""Drafting side by side: the body first, and then the opening and closing with it in view."""

from typing import Literal

from langgraph.types import Command, Send

from agent.briefing import briefed
from agent.context import Context, side_by_side
from agent.drafting.writer import write_section
from agent.state import State
from memory.articles import Section


def branches(state: State) -> list[Send]:
    """One for each middle section that is not written yet."""
    names = (part["id"] for part in state["outline"][1:-1] if part["id"] not in state["bodies"])
    return [Send("draft_body", state | {"unwritten": [name]}) for name in names]


async def draft_body(state: State, context: Context) -> Command[Literal["stitch"]]:
    """Write middle sections side by side."""
    [part] = (part for part in state["outline"] if part["id"] in state["unwritten"])
    briefing = await briefed(state, context)
    section, removed = await write_section(part, state["draft"]["sections"], briefing)
    update = {"bodies": {section["id"]: section["text"]}, "removed": removed}
    return Command(goto="stitch", update=update)


async def stitch(
    state: State, context: Context
) -> Command[Literal["review", "draft_body", "listen"]]:
    """Add the opening and closing."""
    if state["halt"]:  # a branch failed
        return Command(goto="listen")
    if unfinished := branches(state):  # after `retry`
        return Command(goto=unfinished)
    briefing, front = await briefed(state, context), state["draft"]["sections"]
    first, *middle, last = state["outline"]
    body = [Section(id=part["id"], text=state["bodies"][part["id"]]) for part in middle]
    (opening, removed), (closing, more) = await side_by_side(
        write_section(part, [*front, *body], briefing) for part in (first, last)
    )
    return Command(
        goto="review",
        update={
            "draft": state["draft"] | {"sections": [*front, opening, *body, closing]},
            "unwritten": [],
            "bodies": {},
            "removed": [*removed, *more],
        },
    )

"""Write the approved plan: in one call or, for a long piece, one section to a step."""

from typing import Literal

from langgraph.types import Command

from agent.briefing import Briefing, briefed
from agent.context import Context, Progress
from agent.document.lengths import size_of
from agent.document.structure import FRONT, new_section, parse, with_known_ids
from agent.drafting.parallel import branches
from agent.drafting.writer import whole_prompt, write, write_section
from agent.state import Part, State, Update, empty_draft, plan_of

MOST_STRETCH = 1.4  # of an approved budget, in either direction
SHORTEST_PARALLEL = 600  # words; one call writes less than this as soon
FEWEST_PARALLEL = 4  # sections: an opening, a closing, and a body worth dividing


async def prepare(state: State, context: Context) -> Command[Literal["draft", "draft_body"]]:
    """Start from the approved plan."""
    plan, brief, names = plan_of(state), state["brief"], [part["id"] for part in state["outline"]]
    front = new_section(FRONT, plan["title"], "", level=1)
    draft = empty_draft(brief["language"]) | {"sections": [front], "limits": brief["limits"]}
    update: Update = {
        "draft": draft,
        "unwritten": names,
        "bodies": {},
        "removed": None,
        "loop": None,
        "declined": [],
    }
    if brief["parallel"] and plan["length"] > SHORTEST_PARALLEL and len(names) >= FEWEST_PARALLEL:
        return Command(goto=branches(state | {"draft": draft, "bodies": {}}), update=update)
    return Command(goto="draft", update=update)


async def draft(state: State, context: Context) -> Command[Literal["draft", "review"]]:
    """Write it whole, or the next section."""
    briefing, outline = await briefed(state, context), state["outline"]
    written = state["draft"]["sections"]
    if _takes_one_call(briefing):
        text, removed = await write(whole_prompt(briefing), briefing)
        planned = [(part["id"], part["heading"]) for part in outline]
        sections, unwritten = with_known_ids(parse(f"{text}\n"), planned), []
    else:
        name, *unwritten = state["unwritten"]
        context.report(Progress("draft", len(written), len(outline)))
        part = next(part for part in outline if part["id"] == name)
        section, removed = await write_section(_making_up(part, state), written, briefing)
        sections = [*written, section]
    return Command(
        goto="draft" if unwritten else "review",
        update={
            "draft": state["draft"] | {"sections": sections},
            "unwritten": unwritten,
            "removed": removed,
        },
    )


def _takes_one_call(briefing: Briefing) -> bool:
    state = briefing.state
    is_unstarted = len(state["unwritten"]) == len(state["outline"])
    is_short = plan_of(state)["length"] <= briefing.context.options.words_per_call
    return is_unstarted and is_short and briefing.room_after(whole_prompt(briefing)) >= 0


def _making_up(part: Part, state: State) -> Part:
    """Models run short or long throughout, so the sections to come share what is left to write."""
    left = plan_of(state)["length"] - size_of(state["draft"])
    planned = sum(one["budget"] for one in state["outline"] if one["id"] in state["unwritten"])
    stretch = min(max(left / max(planned, 1), 1 / MOST_STRETCH), MOST_STRETCH)
    return part | {"budget": round(part["budget"] * stretch)}

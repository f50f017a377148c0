"""Write the approved outline, one section to a step."""

from agent.briefing import briefed
from agent.context import Context, Progress
from agent.document import cleaning
from agent.document.structure import (
    FRONT,
    blocks,
    body_of,
    heading_words,
    new_section,
    parse,
    text_of,
    with_known_ids,
)
from agent.document.text import length
from agent.drafting.writer import Writer
from agent.state import Part, State, Update, empty_draft, plan_of
from memory.articles import Article, Section

SHORT_PIECE = 600  # up to this length, one call writes it all
MOST_STRETCH = 1.4  # of an approved budget, in either direction
FEWEST_FOR_PARALLEL = 4  # sections: an opening, a closing, and a body worth dividing


async def prepare(state: State, context: Context) -> Update:
    plan, outline = plan_of(state), state["outline"]
    front = new_section(FRONT, plan["title"], "", level=1)
    at_once = (
        state["brief"]["parallel"]
        and plan["length"] > SHORT_PIECE
        and len(outline) >= FEWEST_FOR_PARALLEL
    )
    return {
        "next": "draft_body" if at_once else "draft",
        "draft": empty_draft(state["brief"]["language"], plan["length"]) | {"sections": [front]},
        "unwritten": [part["id"] for part in outline],
        "bodies": {},
        "removed": None,
        "loop": None,
        "declined": [],
    }


async def draft(state: State, context: Context) -> Update:
    writer = Writer(await briefed(state, context))
    written, outline = state["draft"]["sections"], state["outline"]
    if plan_of(state)["length"] <= SHORT_PIECE:
        sections, unwritten = _in_sections(await writer.short_piece(), state), []
    else:
        name, *unwritten = state["unwritten"]
        context.report(Progress("draft", len(written), len(outline)))
        part = next(part for part in outline if part["id"] == name)
        sections = [*written, await writer.section(_making_up(part, state), written)]
    return {
        "draft": state["draft"] | {"sections": sections},
        "unwritten": unwritten,
        "removed": writer.removed,
    }


def _making_up(part: Part, state: State) -> Part:
    """Models run short or long throughout, so the sections to come share what is left to write."""
    left = plan_of(state)["length"] - length(body_of(state["draft"]["sections"]))
    planned = sum(one["budget"] for one in state["outline"] if one["id"] in state["unwritten"])
    stretch = min(max(left / planned, 1 / MOST_STRETCH), MOST_STRETCH)
    return part | {"budget": round(part["budget"] * stretch)}


def _in_sections(text: str, state: State) -> Article:
    """Divide a piece at the outline's headings, however the model has marked them."""
    plan, outline = plan_of(state), state["outline"]
    planned = {part["heading"].casefold(): part["heading"] for part in outline}
    body = ""
    for block in blocks([Section(id="", text=text)]):
        first, _, rest = block.text.partition("\n")
        line = cleaning.one_line(first).rstrip(":：").casefold() if block.kind != "code" else ""
        if line in planned and (body or line != plan["title"].casefold() or block.level != 1):
            heading = planned.pop(line) if plan["has_headings"] else ""
            body += new_section("", heading, rest)["text"]
        elif not body and (block.level == 1 or cleaning.is_title_again(line, plan["title"])):
            body += new_section("", "", rest)["text"]
        elif block.level in (1, 2):
            body += new_section("", cleaning.one_line(heading_words(block.text)), "")["text"]
        else:
            body += f"{block.text}\n\n"
    known = [(part["id"], part["heading"]) for part in outline]
    return with_known_ids(parse(text_of(state["draft"]["sections"]) + body), known)

"""Drafting side by side: the body first, then the opening and closing, then the seams."""

from itertools import pairwise

from copydesk.agent.article.lengths import miss
from copydesk.agent.article.structure import Block, blocks, patch
from copydesk.agent.article.text import length
from copydesk.agent.briefing import briefed
from copydesk.agent.context import Context, side_by_side
from copydesk.agent.state import State, Update
from copydesk.agent.writer import Writer, token_cap
from copydesk.memory.shapes import Article, Section


async def draft_body(state: State, context: Context) -> Update:
    """Write the one section that this branch was sent."""
    [part] = (part for part in state["outline"] if part["id"] in state["unwritten"])
    writer = Writer(await briefed(state, context))
    section = await writer.section(part, state["draft"]["sections"])
    return {"bodies": {section["id"]: section["text"]}, "removed": writer.removed}


async def stitch(state: State, context: Context) -> Update:
    if state["halt"]:
        return {}
    writer = Writer(await briefed(state, context))
    first, *middle, last = state["outline"]
    front = state["draft"]["sections"]
    body = [Section(id=part["id"], text=state["bodies"][part["id"]]) for part in middle]
    opening, closing = await side_by_side(
        writer.section(part, [*front, *body]) for part in (first, last)
    )
    sections = [*front, opening, *await _with_seams_patched(body, writer), closing]
    return {
        "draft": state["draft"] | {"sections": sections},
        "unwritten": [],
        "bodies": {},
        "removed": writer.removed,
    }


async def _with_seams_patched(body: Article, writer: Writer) -> Article:
    prose = [block for block in blocks(body) if block.kind == "prose"]
    seams = [(end, start) for end, start in pairwise(prose) if end.section != start.section]

    async def join(end: Block, start: Block) -> tuple[str, str]:
        size = length(start.text)
        prompt = writer.briefing.prompt(
            "seam", temperature=0.4, max_tokens=token_cap(size), before=end.text, text=start.text
        )
        text = await writer.finish(await writer.ask(prompt), was=start.text)
        return start.label, text if miss(length(text), size) < 1.5 else start.text

    return patch(body, dict(await side_by_side(join(*seam) for seam in seams)))

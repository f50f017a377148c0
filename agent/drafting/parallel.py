"""Drafting side by side: the body first, then the opening and closing, then the seams."""

import logging
from itertools import pairwise

from agent.briefing import briefed
from agent.context import Context, side_by_side
from agent.document.citations import MARK
from agent.document.cleaning import as_body, split_marks, without_repeats
from agent.document.lengths import miss
from agent.document.structure import Block, blocks, patch
from agent.document.text import gaps, length
from agent.drafting.writer import Writer, token_cap
from agent.llm.types import ModelError
from agent.state import State, Update
from memory.articles import Article, Section

log = logging.getLogger(__name__)

SEAM_MISS = 1.5  # a patch that changes the length by this factor has done more than it was asked


async def draft_body(state: State, context: Context) -> Update:
    """Write the one section that this branch was sent."""
    [part] = (part for part in state["outline"] if part["id"] in state["unwritten"])
    writer = Writer(await briefed(state, context))
    section = await writer.section(part, state["draft"]["sections"])
    return {"bodies": {section["id"]: section["text"]}, "removed": writer.removed}


async def stitch(state: State, context: Context) -> Update:
    if state["halt"]:  # a branch failed, and `retry` sends the branches out again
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
    seams = [
        (end, start)
        for end, start in pairwise(block for block in blocks(body) if block.kind != "heading")
        if end.section != start.section and _is_paragraph(start)
    ]
    texts = await side_by_side(_following_on(end, start, writer) for end, start in seams)
    return patch(body, {start.label: text for (_, start), text in zip(seams, texts, strict=True)})


def _is_paragraph(block: Block) -> bool:
    """And not a list, quotation, table or code, which a patch would turn into one."""
    return block.kind == "prose" and "\n" not in block.text and not split_marks(block.text)[0]


async def _following_on(end: Block, start: Block, writer: Writer) -> str:
    """A section's first paragraph, fitted to the one before. In any doubt it stays as it is."""
    size = length(start.text)
    prompt = writer.briefing.prompt(
        "seam", temperature=0.4, max_tokens=token_cap(size), before=end.text, text=start.text
    )
    try:
        reply = await writer.ask(prompt)
    except ModelError as error:
        if error.cause != "bad_reply":
            raise
        log.warning("A seam stays as it is: %s", error.detail)
        return start.text
    text = await writer.finish(without_repeats(as_body(reply, []), end.text), was=start.text)
    keeps_marks = _marks(start.text) <= _marks(text)
    return text if keeps_marks and miss(length(text), size) < SEAM_MISS else start.text


def _marks(text: str) -> set[str]:
    return {*MARK.findall(text), *gaps(text)}

"""Accept or decline the review's issues, and patch only the paragraphs concerned."""

import logging
from collections.abc import Sequence

from pydantic import BaseModel, Field

from agent.briefing import briefed, clipped
from agent.context import Context, side_by_side
from agent.document import cleaning
from agent.document.citations import cited, without_marks
from agent.document.lengths import SHORTEST, miss
from agent.document.structure import Block, blocks, body_of, patch, text_of
from agent.document.text import length, overlap, shortened
from agent.drafting.writer import Writer, token_cap
from agent.llm.types import ModelError
from agent.sources.material import fitting
from agent.state import State, Update
from memory.articles import Article, Issue

log = logging.getLogger(__name__)

MOST_PATCHES = 12  # in one round
MOST_GROWTH, MOST_SHRINKAGE = 2.0, 0.5  # of one paragraph, to mend the whole's length
COPIED = 0.3  # the share of its phrases that a patch may newly take from the request and plan
PATCH_MISS = 2.5  # a patch that far from the expected length has rewritten something else


class Refusal(BaseModel):
    issue: int = Field(ge=1, le=9, description="its number")
    reason: str = Field(max_length=160)


class Patch(BaseModel):
    declined: list[Refusal] = Field(max_length=3, description="issues that are wrong; usually none")
    text: str = Field(description="the revised paragraph, in Markdown")


async def revise(state: State, context: Context) -> Update:
    assert state["loop"] is not None
    writer = Writer(await briefed(state, context))
    issues, article = state["loop"]["best"]["review"]["issues"], state["draft"]["sections"]
    every = [block for block in blocks(article) if block.text]
    budgets = _budgets(issues, state, every)
    concerned: dict[Block, list[Issue]] = {block: [] for block in budgets}
    for issue in issues:
        # Of two copies of a passage, it is the later one that repeats.
        order = reversed(every) if issue["found_by"] == "repeated" else every
        holder = next((b for b in order if issue["quote"] and issue["quote"] in b.text), None)
        if holder and (holder in concerned or len(concerned) < MOST_PATCHES):
            concerned.setdefault(holder, []).append(issue)

    patches = await side_by_side(
        _patch(block, some, budgets.get(block, 0), writer) for block, some in concerned.items()
    )
    texts = {block.label: text for block, (text, _) in zip(concerned, patches, strict=True)}
    article = await _with_missing_sections(patch(article, texts), issues, writer)
    return {
        "draft": state["draft"] | {"sections": article},
        "removed": writer.removed,
        "declined": [*state["declined"], *(why for _, reasons in patches for why in reasons)],
    }


def _budgets(issues: Sequence[Issue], state: State, every: Sequence[Block]) -> dict[Block, int]:
    """New lengths for as few of the longest paragraphs as can bring the whole to its length."""
    faults = {issue["found_by"] for issue in issues}
    body = without_marks(body_of(state["draft"]["sections"]))
    if "limit" in faults:
        wanted = int(0.9 * length(body) * state["brief"]["character_limit"] / len(body))
    elif "length" in faults and not ("missing_section" in faults and _is_short(state)):
        wanted = state["draft"]["length"]
    else:
        return {}
    owed, budgets = wanted - length(body), {}
    prose = [block for block in every if block.kind == "prose"]
    for block in sorted(prose, key=lambda block: -length(block.text))[:MOST_PATCHES]:
        size = length(block.text)
        budget = round(min(max(size + owed, size * MOST_SHRINKAGE), size * MOST_GROWTH))
        if budget == size:
            break
        budgets[block], owed = budget, owed - (budget - size)
    return budgets


def _is_short(state: State) -> bool:
    return length(body_of(state["draft"]["sections"])) < 0.85 * state["draft"]["length"]


async def _patch(
    block: Block, issues: Sequence[Issue], budget: int, writer: Writer
) -> tuple[str, list[str]]:
    """The paragraph's new text, and why issues were declined."""
    state, context = writer.briefing.state, writer.briefing.context
    section = next(s for s in state["draft"]["sections"] if s["id"] == block.section)
    planned = [name for p in state["outline"] if p["id"] == block.section for name in p["passages"]]
    marks, text = cleaning.split_marks(block.text) if block.level else ("", block.text)
    expected = budget or length(text)
    prompt = writer.briefing.prompt(
        "revise",
        temperature=0.4,
        max_tokens=token_cap(max(expected, length(text))) + 200,
        around=clipped(section["text"].replace(block.text, "(the paragraph)"), 600),
        text=text,
        issues=issues,
        budget=budget,
        passages=fitting([*cited(text, state["passages"]), *planned], state["passages"], context),
    )
    try:
        reply = await context.models.fill(prompt, Patch)
    except ModelError as error:
        if error.cause != "bad_reply":
            raise
        log.warning("A paragraph keeps its issues: %s", error.detail)
        return block.text, []
    refused = {one.issue: one.reason for one in reply.declined if 0 < one.issue <= len(issues)}
    reasons = [f"“{shortened(issues[n - 1]['quote'], 80)}”: {why}" for n, why in refused.items()]
    if len(refused) == len(issues) and not budget:
        return block.text, reasons

    new = await _cleaned(reply.text, block, writer)
    may_shrink = any(issue["found_by"] in ("repeated", "citation") for issue in issues)
    is_cut = may_shrink and length(new) < expected
    background = prompt.user.partition("</plan>")[0]
    copies_background = overlap(new, background) > overlap(text, background) + COPIED
    if (miss(length(new), expected) > PATCH_MISS and not is_cut) or copies_background:
        return block.text, reasons
    return marks + new, reasons


async def _cleaned(reply: str, block: Block, writer: Writer) -> str:
    if block.level:
        return await writer.line(reply)
    others = text_of(writer.briefing.state["draft"]["sections"]).replace(block.text, "", 1)
    body = cleaning.as_body(cleaning.unwrapped(reply), [])
    return await writer.finish(cleaning.without_repeats(body, others), was=block.text)


async def _with_missing_sections(
    article: Article, issues: Sequence[Issue], writer: Writer
) -> Article:
    """Write what the outline has and the draft lacks, in the room that the draft leaves."""
    state = writer.briefing.state
    missing = {issue["subject"] for issue in issues if issue["found_by"] == "missing_section"}
    planned = sum(part["budget"] for part in state["outline"] if part["heading"] in missing)
    room, position = state["draft"]["length"] - length(body_of(article)), 0
    for part in state["outline"] if _is_short(state) else []:
        names = [section["id"] for section in article]
        position = names.index(part["id"]) if part["id"] in names else position
        if part["heading"] in missing:
            position = position + 1 if position else len(article)
            budget = max(round(part["budget"] * min(room / planned, 1)), SHORTEST)
            section = await writer.section(part | {"budget": budget}, article[:position])
            article = [*article[:position], section, *article[position:]]
    return article

"""Fix the review's issues by patches, or decline those that are wrong."""

from collections.abc import Sequence
from typing import Literal

from langgraph.types import Command

from agent.briefing import Briefing, briefed
from agent.context import Context, side_by_side
from agent.document.citations import cited, without_inventions
from agent.document.lengths import room, size_of
from agent.document.structure import Block, parse, text_of, with_known_ids
from agent.document.text import length, shortened
from agent.llm.types import Prompt
from agent.research.material import fitting
from agent.review.checks import unmarked_items
from agent.review.patches import Patch, patched
from agent.review.schemas import Revision
from agent.review.windows import text_in, windows
from agent.state import State
from memory.articles import Issue, Review, Section

REVISION_TOKENS = 8000
MOST_ISSUES = 40  # of one round, the worst first


async def revise(state: State, context: Context) -> Command[Literal["review"]]:
    """Patch every open issue."""
    assert state["loop"] is not None
    briefing, review = await briefed(state, context), state["loop"]["best"]["review"]
    article, review = (
        state["draft"]["sections"],
        review | {"issues": review["issues"][:MOST_ISSUES]},
    )
    tokens = briefing.room_after(_prompt([], review["issues"], review, briefing))
    revisions = await side_by_side(
        _revise(window, issues, review, briefing)
        for window in windows(article, tokens)
        if (issues := _issues_in(window, review))
    )
    revised, removed, evidence = [], [], briefing.evidence()
    for section in patched(article, [patch for some, _ in revisions for patch in some]):
        text, invented = without_inventions(section["text"], state["passages"], evidence)
        revised.append(Section(id=section["id"], text=text))
        removed += invented
    if unmarked_items(state):  # the patches may have given them their headings
        planned = [(part["id"], part["heading"]) for part in state["outline"]]
        revised = with_known_ids(parse(text_of(revised)), planned)
    return Command(
        goto="review",
        update={
            "draft": state["draft"]
            | {"sections": revised if length(text_of(revised)) else article},
            "removed": removed,
            "declined": [*state["declined"], *(why for _, some in revisions for why in some)],
        },
    )


def _issues_in(window: Sequence[Block], review: Review) -> list[Issue]:
    """An issue that quotes nothing may concern any part."""
    text = text_in(window)
    return [issue for issue in review["issues"] if issue["quote"] in text]


async def _revise(
    window: Sequence[Block], issues: Sequence[Issue], review: Review, briefing: Briefing
) -> tuple[list[Patch], list[str]]:
    """The patches, and why issues were declined."""
    prompt = _prompt(window, issues, review, briefing)
    revision = await briefing.context.models.fill(prompt, Revision)
    reasons = [
        f"“{shortened(issue['quote'] or issue['subject'], 80)}”: {refusal.reason}"
        for number, issue in enumerate(issues, 1)
        for refusal in revision.declined
        if refusal.issue == number
    ]
    return revision.patches, reasons


def _prompt(
    window: Sequence[Block], issues: Sequence[Issue], review: Review, briefing: Briefing
) -> Prompt:
    state, text, language = briefing.state, text_in(window), briefing.state["draft"]["language"]
    ids = [*cited(text, state["passages"]), *state["passages"]]
    return briefing.prompt(
        "revise",
        temperature=0.4,
        max_tokens=briefing.reply_cap(REVISION_TOKENS),
        blocks=[(block, length(block.text)) for block in window],
        percent=min(100 * length(text) // max(size_of(state["draft"]), 1), 100),
        is_whole=text == text_of(state["draft"]["sections"]),
        issues=issues,
        measures=[(one, room(one, language)) for one in review.get("measures", [])],
        unmet=[one["text"] for one in review.get("checklist", []) if not one["met"]],
        passages=fitting(ids, state["passages"], briefing.context),
    )

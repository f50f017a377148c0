"""Review a draft that nobody has seen yet, and decide whether another round is worth it."""

from typing import Literal

from langgraph.types import Command

from agent.briefing import briefed
from agent.context import Context
from agent.document.structure import text_of
from agent.review.reviewer import assess
from agent.review.scores import merit, overall, passes
from agent.state import Loop, Round, State
from agent.versions import next_version

Next = Command[Literal["revise", "publish"]]


async def review(state: State, context: Context) -> Next:
    """Measure, criticise and score."""
    loop, options = state["loop"], context.options
    if loop and text_of(loop["best"]["draft"]["sections"]) == text_of(state["draft"]["sections"]):
        return _finish(loop, state)  # every issue was declined
    earlier = loop["best"]["review"] if loop else None
    latest = await assess(await briefed(state, context), earlier)
    gain = merit(latest) - merit(earlier) if earlier else 1
    # At a tie the revised text wins: the issues that it mended were real.
    best = loop["best"] if loop and gain < 0 else Round(draft=state["draft"], review=latest)
    loop = Loop(scores=[*(loop["scores"] if loop else []), overall(latest)], best=best)
    has_rounds_left = len(loop["scores"]) <= options.max_revisions
    if gain > 0 and has_rounds_left and latest["issues"] and not passes(latest, options.pass_score):
        return Command(goto="revise", update={"loop": loop})
    return _finish(loop, state)


def _finish(loop: Loop, state: State) -> Next:
    """The best round is shown, not the last."""
    version = next_version(state, loop["best"]["draft"], "writer", [])
    return Command(goto="publish", update={"loop": loop, "proof": version})

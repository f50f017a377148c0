"""Review a draft that nobody has seen yet, and decide whether another round is worth it."""

from agent.briefing import briefed
from agent.context import Context
from agent.document.scores import merit, overall, passes
from agent.review.reviewer import assess
from agent.state import Loop, Round, State, Update
from agent.versions import proof


async def review(state: State, context: Context) -> Update:
    loop, options = state["loop"], context.options
    earlier = loop["best"]["review"] if loop else None
    if loop and loop["best"]["draft"] == state["draft"]:
        return _finish(loop, state)  # every issue was declined
    latest = await assess(await briefed(state, context), earlier)
    gained = earlier is None or merit(latest) > merit(earlier)
    best = loop["best"] if loop and not gained else Round(draft=state["draft"], review=latest)
    loop = Loop(scores=[*(loop["scores"] if loop else []), overall(latest)], best=best)
    has_rounds_left = len(loop["scores"]) <= options.max_revisions
    if gained and has_rounds_left and latest["issues"] and not passes(latest, options.pass_score):
        return {"loop": loop}
    return _finish(loop, state)


def _finish(loop: Loop, state: State) -> Update:
    """The best round is shown, not the last."""
    return {"loop": loop, "proof": proof(state, loop["best"]["draft"], "writer", [])}

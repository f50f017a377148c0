"""Score the version that was just shown. People's changes outrank the reviewer: no text changes."""

from typing import Literal

from langgraph.types import Command

from agent.briefing import briefed
from agent.context import Context
from agent.review.reviewer import assess
from agent.review.scores import overall
from agent.state import State, Update, notice


async def score(state: State, context: Context) -> Command[Literal["listen", "scope"]]:
    """Score the version shown."""
    number, loop = state["version"], state["loop"]
    reviews = context.thread.reviews(state["article"])
    version = await context.thread.version(state["article"], number)
    previous = await reviews.get(str(number - 1))
    if loop and version["made_by"] == "writer":
        review, first, rounds = loop["best"]["review"], loop["scores"][0], len(loop["scores"]) - 1
    else:
        known = await reviews.get(str(number)) or await reviews.get(str(version["restored"]))
        review = known or await assess(await briefed(state, context), previous)
        first, rounds = overall(previous or review), 0
    await reviews.put(str(number), review)
    card = notice(
        "scores",
        number=number,
        scores=[first, overall(review)],
        rounds=rounds,
        removed=state["removed"],
    )
    update: Update = {"loop": None, "declined": [], "removed": None, "notices": [card]}
    return Command(goto="scope" if state["changes"] else "listen", update=update)

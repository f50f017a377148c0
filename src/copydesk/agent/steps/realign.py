"""In a long piece, take out of the remaining outline what has been said by now."""

from pydantic import BaseModel, Field

from copydesk.agent.article.structure import text_of
from copydesk.agent.briefing import briefed, clipped
from copydesk.agent.context import Context
from copydesk.agent.state import State, Update

EVERY = 5  # sections


class Covered(BaseModel):
    points: list[int] = Field(max_length=10, description="their numbers; usually none")


def is_time_to_realign(state: State) -> bool:
    left = len(state["unwritten"])
    return left >= EVERY - 1 and (len(state["outline"]) - left) % EVERY == 0


async def realign(state: State, context: Context) -> Update:
    ahead = [part for part in state["outline"] if part["id"] in state["unwritten"]]
    points = [point for part in ahead for point in part["points"]]
    recent = text_of(state["draft"]["sections"][-EVERY:])
    prompt = (await briefed(state, context)).prompt(
        "realign",
        temperature=0.3,
        max_tokens=100,
        text=clipped(recent, context.models.context_tokens // 3),
        points=points,
    )
    covered = (await context.models.fill(prompt, Covered)).points
    said = {point for number, point in enumerate(points, 1) if number in covered}
    # People approved every section, so each keeps at least one point.
    trimmed = {
        part["id"]: part
        | {"points": [p for p in part["points"] if p not in said] or part["points"]}
        for part in ahead
    }
    return {"outline": [trimmed.get(part["id"], part) for part in state["outline"]]}

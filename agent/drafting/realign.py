"""In a long piece, take out of the remaining outline what has been said by now."""

import logging

from pydantic import BaseModel, Field

from agent.briefing import briefed, clipped
from agent.context import Context
from agent.document.structure import text_of
from agent.llm.types import ModelError, Prompt
from agent.state import Part, State, Update
from agent.unpublished import once

log = logging.getLogger(__name__)

EVERY = 5  # sections
FEWEST_LEFT = 4  # with fewer sections to go, the check is not worth its time
MOST_CHECKED = 10  # of the sections to come, so that the prompt stays bounded


class Covered(BaseModel):
    points: list[int] = Field(max_length=10, description="their numbers; usually none")


def is_time_to_realign(state: State) -> bool:
    left = len(state["unwritten"])
    return left >= FEWEST_LEFT and (len(state["outline"]) - left) % EVERY == 0


async def realign(state: State, context: Context) -> Update:
    coming = state["unwritten"][:MOST_CHECKED]
    points = [p for part in state["outline"] if part["id"] in coming for p in part["points"]]
    numbers = await _covered(points, state, context)
    said = {point for number, point in enumerate(points, 1) if number in numbers}
    outline = [_without(said, part) if part["id"] in coming else part for part in state["outline"]]
    return {"outline": outline}


async def _covered(points: list[str], state: State, context: Context) -> list[int]:
    briefing = await briefed(state, context)

    def prompt_with(text: str) -> Prompt:
        return briefing.prompt("realign", temperature=0.3, max_tokens=100, text=text, points=points)

    async def ask(prompt: Prompt) -> str:
        try:
            return (await context.models.fill(prompt, Covered)).model_dump_json()
        except ModelError as error:
            if error.cause != "bad_reply":
                raise
            log.warning("The outline stays as it is: %s", error.detail)
            return Covered(points=[]).model_dump_json()

    recent = text_of(state["draft"]["sections"][-EVERY:])
    prompt = prompt_with(clipped(recent, briefing.room_after(prompt_with(""))))
    return Covered.model_validate_json(await once(prompt, ask, context)).points


def _without(said: set[str], part: Part) -> Part:
    """People approved every section, so each keeps at least one point."""
    return part | {"points": [p for p in part["points"] if p not in said] or part["points"][:1]}

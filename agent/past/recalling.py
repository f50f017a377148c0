"""Which earlier pieces bear on a message. Code finds candidates, and the model chooses.

Only this call sees the candidates, so one that it passes over cannot reach a plan or a draft.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel

from agent import clock
from agent.briefing import Briefing, clipped
from agent.context import Context
from agent.document.text import shortened
from agent.past.archive import Archive, Piece
from agent.past.lookup import query_for
from agent.sources.ranking import Index, split_passages
from agent.state import Reply, State, Use, title
from agent.style.active import Style

LONGEST_TITLE = 120
QUERY_TOKENS = 500


class Answering(BaseModel):
    """For a question."""

    meant: list[int] = []


class Overlap(BaseModel):
    """For a request that refers to no piece, and so may get none as a source."""

    same_subject: list[int] = []
    related: list[int] = []


class Choice(Overlap, Answering):
    format_of: int = 0
    is_missing: bool = False


@dataclass(frozen=True)
class Candidate:
    piece: Piece
    day: str  # of its sign-off, for the person who asks
    excerpt: str

    @property
    def title(self) -> str:
        return shortened(" ".join(self.piece.record["title"].split()), LONGEST_TITLE)


Chosen = list[tuple[Use, Candidate]]


async def recall(
    reply: Reply, form: type[BaseModel], state: State, context: Context
) -> tuple[Chosen, bool]:
    """The pieces that bear on a message, and whether one that it means is not to be found."""
    candidates = await candidates_for(reply, state, context)
    if not candidates:
        return [], form is Choice
    prompt = Briefing(state, context, Style()).prompt(
        "recall",
        temperature=0,
        max_tokens=400,
        fast=True,
        candidates=candidates,
        message=clipped(reply["text"], context.models.context_tokens // 8),
        title=title(state),
        fields=list(form.model_fields),
        now=clock.said_at(reply),
    )
    choice = Choice(**dict(await context.models.fill(prompt, form)))
    return _chosen(choice, candidates), choice.is_missing


async def candidates_for(reply: Reply, state: State, context: Context) -> list[Candidate]:
    archive = await Archive.of(context, article=state["article"], person=reply["by"]["key"])
    query = query_for(reply | {"text": clipped(reply["text"], QUERY_TOKENS)})
    pieces = await asyncio.to_thread(archive.shortlist, query)
    if not pieces:
        return []
    excerpts = await asyncio.to_thread(_best_passages, pieces, query)
    room = context.models.context_tokens // 3 // len(pieces)
    zone = clock.zone(reply.get("time_zone", ""))
    return [
        Candidate(
            piece,
            datetime.fromtimestamp(piece.record["at"], zone).date().isoformat(),
            clipped(" ".join(excerpt.split()), room),
        )
        for piece, excerpt in zip(pieces, excerpts, strict=True)
    ]


def _chosen(choice: Choice, candidates: Sequence[Candidate]) -> Chosen:
    """A piece that was asked for is not also warned of. A number that is not listed is dropped."""
    asked_for = {*choice.meant, choice.format_of}
    numbers: dict[Use, list[int]] = {
        "source": choice.meant,
        "format": [choice.format_of],
        "overlap": [one for one in choice.same_subject if one not in asked_for],
        "link": [one for one in choice.related if one not in (*choice.meant, *choice.same_subject)],
    }
    return [
        (use, candidates[number - 1])
        for use, some in numbers.items()
        for number in dict.fromkeys(some)
        if 0 < number <= len(candidates)
    ]


def _best_passages(pieces: Sequence[Piece], query: str) -> list[str]:
    """Of each piece, the passage that matches best, or else its first."""
    split = [split_passages(piece.text) or [""] for piece in pieces]
    every = [passage for passages in split for passage in passages]
    ranks = {every[at]: rank for rank, at in enumerate(Index.of(every).search(query, len(every)))}
    return [min(passages, key=lambda one: ranks.get(one, len(every))) for passages in split]

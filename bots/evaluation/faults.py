"""Planted faults: whether the score drops on one, and whether the review loop fixes it."""

import tomllib
from importlib.resources import files
from typing import cast

from pydantic import BaseModel

from agent.briefing import briefed
from agent.context import Context
from agent.document.structure import parse, text_of
from agent.document.text import length
from agent.review.review import review
from agent.review.reviewer import assess
from agent.review.revise import revise
from agent.review.scores import overall, passes
from agent.state import Plan, Round, State, blank, empty_draft
from bots.evaluation.results import Planted, Scored
from memory.articles import Author


class Piece(BaseModel):
    """A good text, and the fault to plant in it."""

    name: str
    kind: str  # of the fault
    language: str
    form: str
    audience: str
    request: str
    checklist: list[str]
    text: str
    old: str
    new: str
    absent: list[str] = []
    present: list[str]

    @property
    def faulty(self) -> str:
        return self.text.replace(self.old, self.new)

    def is_fixed_in(self, text: str) -> bool:
        found = {one for one in self.absent + self.present if one.casefold() in text.casefold()}
        return found.isdisjoint(self.absent) and not found.isdisjoint(self.present)


def pieces() -> list[Piece]:
    tables = tomllib.loads((files(__package__) / "data/faults.toml").read_text("utf-8"))
    return [Piece(name=name, **table) for name, table in tables.items()]


async def score_clean(piece: Piece, context: Context) -> Planted:
    state = _drafted(piece, piece.text)
    verdict = await assess(await briefed(state, context), None)
    clean = _scored(Round(draft=state["draft"], review=verdict), context)
    return Planted(kind=piece.kind, clean=clean)


async def review_faulty(piece: Piece, planted: Planted, context: Context) -> Planted:
    """Run the graph's own loop, up to the version that it would show."""
    state, best = _drafted(piece, piece.faulty), []
    while True:
        step = await review(state, context)
        state = cast(State, {**state, **(step.update or {})})
        assert state["loop"] is not None
        best.append(_scored(state["loop"]["best"], context))
        if step.goto != "revise":
            break
        state = cast(State, {**state, **((await revise(state, context)).update or {})})
    outcome = {"faulty": best[0], "revised": best[-1], "is_fixed": piece.is_fixed_in(best[-1].text)}
    return planted.model_copy(update=outcome)


def _drafted(piece: Piece, text: str) -> State:
    """With a plan: without one, the reviewer takes the text's facts as the requester's own."""
    state = blank()
    asker = Author(id=piece.name, name=piece.name, key=piece.name)
    state["brief"] |= {"request": piece.request, "by": asker}
    state["brief"] |= {"language": piece.language, "checklist": piece.checklist}
    state["plan"] = Plan(
        title="(as in the article)",
        audience=piece.audience,
        kind=piece.form,
        claim="",
        structure="",
        needs=[],
        length=length(piece.text),
        has_headings="\n## " in text,
    )
    state["draft"] = empty_draft(piece.language) | {"sections": parse(text)}
    return state


def _scored(one: Round, context: Context) -> Scored:
    return Scored(
        text=text_of(one["draft"]["sections"]),
        score=overall(one["review"]),
        passes=passes(one["review"], context.options.pass_score),
        issues=[f"{i['severity']}: {i['subject'] or i['fix']}" for i in one["review"]["issues"]],
    )

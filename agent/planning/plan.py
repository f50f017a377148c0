"""Decide what the piece is: its title, readers, type and claim, and the facts that it needs."""

from typing import Literal

from pydantic import BaseModel, Field

from agent.briefing import briefed
from agent.context import Context
from agent.document.text import length
from agent.drafting.writer import Writer
from agent.llm.schemas import Phrase
from agent.state import Plan, State, Update

Kind = Literal[
    "article",
    "how-to",
    "report",
    "release notes",
    "newsletter",
    "script",
    "speech",
    "letter",
    "story",
    "social post",
]
WITHOUT_HEADINGS = ("speech", "letter", "story", "social post")
SHORTEST_WITH_HEADINGS = 300
USUAL_LENGTHS = {"social post": 150, "letter": 300, "release notes": 400, "speech": 600}
USUAL_LENGTH = 800
SHORTEST_NEED = 3  # words; fewer cannot ask for a fact


class Proposal(BaseModel):
    title: Phrase = Field(max_length=160, description="specific, and true to the piece")
    kind: Kind
    audience: Phrase = Field(max_length=120, description="who will read it, in a few words")
    claim: Phrase = Field(max_length=400, description="the piece's main point, in one sentence")
    structure: str = Field(max_length=400, description="how it moves from opening to close")
    needs: list[str] = Field(
        max_length=3, description="short questions, for facts that only the team has; or none"
    )


async def plan(state: State, context: Context) -> Update:
    briefing = await briefed(state, context)
    prompt = briefing.prompt("plan", temperature=0.7, max_tokens=900, findings=state["findings"])
    proposal = await context.models.fill(prompt, Proposal)
    wanted = state["brief"]["length"] or USUAL_LENGTHS.get(proposal.kind, USUAL_LENGTH)
    writer = Writer(briefing)
    planned = Plan(
        title=await writer.line(proposal.title),
        audience=briefing.unlinked(proposal.audience),
        kind=proposal.kind,
        claim=await writer.obey(briefing.grounded(proposal.claim)),
        structure=briefing.unlinked(proposal.structure),
        needs=list(
            dict.fromkeys(
                briefing.unlinked(need) for need in proposal.needs if length(need) >= SHORTEST_NEED
            )
        ),
        length=wanted,
        has_headings=proposal.kind not in WITHOUT_HEADINGS
        and wanted >= SHORTEST_WITH_HEADINGS
        and not state["brief"]["character_limit"],
    )
    return {"plan": planned}

"""A prompt, a form and a meter for the tests of the client."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field

from agent.llm.types import Prompt

PROMPT = Prompt("draft", "Be a writer.", "Write about tea.", temperature=0.5, max_tokens=20)


class Issue(BaseModel):
    """Not for the model's eyes."""

    severity: Literal["high", "low"]
    quote: str = Field(max_length=40, description="copied exactly")


class Review(BaseModel):
    title: str = Field(max_length=30, description="a short name")
    score: int = Field(ge=1, le=10)
    issues: list[Issue] = Field(max_length=2, description="worst first")


REVIEW = {"title": "茶 {tea}", "score": 7, "issues": [{"severity": "low", "quote": "```"}]}


@dataclass
class Tally:
    owner: str = "ann"
    background: bool = False
    events: list = field(default_factory=list)

    async def allow(self, prompt):
        self.events.append("allow")

    async def record(self, prompt, usage):
        self.events.append(usage)

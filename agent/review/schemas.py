"""What the reviewer and the reviser reply."""

from pydantic import BaseModel, Field

from agent.review.patches import Patch
from memory.articles import Severity


class Answer(BaseModel):
    item: int = Field(description="its number")
    met: bool


class Criticism(BaseModel):
    quote: str = Field(
        default="", description="a few of the faulty words, copied exactly; or empty"
    )
    problem: str
    fix: str = ""
    severity: Severity = "medium"


class Risk(BaseModel):
    quote: str = Field(description="a few words of the sentence, copied exactly")
    why: str = ""


class Verdict(BaseModel):
    expected: list[str] = []  # never read: it makes the model think before it judges
    checklist: list[Answer] = []
    issues: list[Criticism] = Field(default=[], description="the worst first")
    excused: list[int] = Field(
        default=[], description="numbers of code's findings that are no fault"
    )
    slots: list[str] = []
    to_check: list[Risk] = []
    logic: float = Field(ge=0, le=10)
    facts: float = Field(ge=0, le=10)
    style: float = Field(ge=0, le=10)


class Refusal(BaseModel):
    issue: int = Field(description="its number")
    reason: str = ""


class Revision(BaseModel):
    patches: list[Patch] = []
    declined: list[Refusal] = Field(default=[], description="usually none")

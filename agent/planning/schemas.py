"""What the model reads in a request, and the plan that it proposes."""

from typing import Literal

from pydantic import BaseModel, Field, field_validator

from memory.articles import Unit


class Length(BaseModel):
    unit: Unit = "words"
    least: int = Field(default=0, description="or 0")
    most: int = Field(default=0, description="or 0")
    target: int = Field(default=0, description="or 0")


class BriefReading(BaseModel):
    language: str = Field(default="", description="of the piece, named in English")
    form: str = Field(default="", description="what kind of text it is, in a few words")
    readers: str = Field(default="", description="in a few words")
    limits: list[Length] = Field(default=[], description="on the whole piece")
    checklist: list[str] = []
    is_sample: bool = False
    skip_plan: bool = False
    parallel: bool = False


class Entry(BaseModel):
    heading: str
    points: list[str] = []
    words: int = Field(default=0, description="about how long it will be")
    limits: list[Length] = Field(default=[], description="on this item alone; usually none")


class Proposal(BaseModel):
    approach: str = ""
    title: str = ""
    claim: str = ""
    has_headings: bool = True
    is_set: bool = Field(default=False, description="its sections are separate texts, used apart")
    sections: list[Entry] = Field(min_length=1)
    needs: list[str] = []


class Planning(BaseModel):
    brief: BriefReading
    plan: Proposal


class Reading(BaseModel):
    job: Literal["write", "edit", "review", "small", "vague", "chat", "side_talk", "routine"]
    follows_talk: bool = False
    states_rule: bool = False
    guides: list[int] = Field(default=[], description="numbers of the files that are style guides")
    is_command: bool = Field(
        default=False, description="a chat that asks you to show, set or erase something of yours"
    )
    reply: str = Field(default="", description="for vague and chat; else empty")
    due: str = Field(default="", description="YYYY-MM-DD, or with HH:MM; usually empty")
    text_starts: str = Field(
        default="", description="for a pasted text to edit or review; else empty"
    )
    text_ends: str = ""
    brief: BriefReading | None = None
    plan: Proposal | None = None

    @field_validator("plan", mode="before")
    @classmethod
    def _none_if_empty(cls, plan: object) -> object:
        """Asked for no plan, a model may give one with nothing in it."""
        return None if isinstance(plan, dict) and not plan.get("sections") else plan

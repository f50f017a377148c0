"""What a person wants written again and again, and when. The model reads it; code checks it."""

import datetime as dt
from collections.abc import Sequence
from typing import Literal, Self, get_args

from pydantic import BaseModel, Field, model_validator

from agent.llm.client import Models
from agent.prompts import prompt
from memory.routines import Routine, Schedule

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
LONGEST_INTERVAL = {"daily": 365, "weekly": 52, "monthly": 12}


class When(BaseModel):
    frequency: Literal["daily", "weekly", "monthly"]
    interval: int = Field(default=1, ge=1, description="2 for every other; 3 months for a quarter")
    weekdays: list[Weekday] = Field(default=[], description="working days are weekly, mon to fri")
    position: int = Field(
        default=0,
        ge=-1,
        le=4,
        description="monthly by weekday: which of those days in the month, -1 for the last; else 0",
    )
    days: list[int] = Field(default=[], description="monthly by date: the dates, 31 for the last")
    time: str = Field(default="09:00", description="HH:MM, 24-hour; 09:00 if they give no hint")
    zone: str = Field(default="", description="IANA name, only if they name a zone or a place")
    starts: str = Field(default="", description="YYYY-MM-DD, only if they say when it is to begin")

    @model_validator(mode="after")
    def _can_be_kept(self) -> Self:
        """What is raised here goes back to the model, for another try."""
        self.time = f"{dt.time.fromisoformat(self.time.zfill(5)):%H:%M}"
        self.starts = self.starts and str(dt.date.fromisoformat(self.starts))
        if self.frequency == "daily" and self.weekdays:
            self.frequency = "weekly"
        if self.frequency == "weekly" and not self.weekdays:
            raise ValueError("weekly needs weekdays")
        if self.frequency == "monthly" and not (self.days or (self.weekdays and self.position)):
            raise ValueError("monthly needs days, or weekdays and a position")
        if not all(1 <= day <= 31 for day in self.days):
            raise ValueError("days run from 1 to 31")
        return self

    def is_too_rare(self, today: dt.date) -> bool:
        is_far_off = self.starts > str(today + dt.timedelta(days=366))
        return is_far_off or self.interval > LONGEST_INTERVAL[self.frequency]

    def schedule(self, zone: str) -> Schedule:
        days = sorted(set(self.days)) if self.frequency == "monthly" else []
        weekdays = [n for n, name in enumerate(get_args(Weekday)) if name in self.weekdays]
        return Schedule(
            frequency=self.frequency,
            interval=self.interval,
            weekdays=[] if days else weekdays,
            position=self.position,
            days=days,
            time=self.time,
            zone=zone,
            starts=self.starts,
        )


class RoutineReading(BaseModel):
    is_another: bool = False
    title: str = Field(default="", description="two to five words")
    request: str = ""
    sources: list[str] = []
    is_too_often: bool = Field(default=False, description="they want more than one run a day")
    when: When | None = None
    remark: str = Field(default="", description="usually empty")


async def read_routine(
    models: Models,
    said: Sequence[str],
    now: dt.datetime,
    *,
    current: Routine | None,
    article_request: str,
) -> RoutineReading:
    """They may refer to the thread's `current` routine, or to its article."""
    asking = prompt(
        "routine",
        temperature=0,
        max_tokens=1500,
        current=current and _as_read(current).model_dump_json(exclude_defaults=True),
        earlier=said[:-1],
        message=said[-1],
        article_request=article_request,
        now=now,
    )
    return await models.fill(asking, RoutineReading)


def _as_read(routine: Routine) -> RoutineReading:
    schedule = routine["schedule"]
    weekdays = [get_args(Weekday)[day] for day in schedule["weekdays"]]
    return RoutineReading(
        title=routine["title"],
        request=routine["request"],
        sources=[source["label"] for source in routine["sources"]],
        when=When.model_validate({**schedule, "weekdays": weekdays, "starts": ""}),
    )

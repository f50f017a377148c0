"""Requests that are made again on a schedule.

What people decide and what runs note are separate records, so that neither overwrites the other.
"""

from dataclasses import dataclass
from typing import Literal, TypedDict

from langgraph.store.base import BaseStore

from memory.articles import Author
from memory.records import Records
from memory.threads import ThreadRecords

OPENED_FOR = "opened_for"

# Why somebody who can see a thread may be unable to see its source.
Exposure = Literal["private_source", "shared_channel"]


class Schedule(TypedDict):
    """In the terms of RFC 5545. There is one time of day, so never more than a run a day."""

    frequency: Literal["daily", "weekly", "monthly"]
    interval: int
    weekdays: list[int]  # Monday is 0
    position: int  # among those weekdays in a month; -1 is the last
    days: list[int]  # of the month; past its end means its last
    time: str  # 15:00, on the wall clock
    zone: str  # empty until the owner's is known
    starts: str  # no run is before this day, and intervals count from the first run


class Source(TypedDict):
    """A channel, or the thread around a message."""

    label: str  # the #channel or link, as its owner wrote it
    name: str
    channel: str
    message: str
    exposures: list[Exposure]  # to confirm the routine is to allow these, and no others


class Routine(TypedDict):
    id: str
    number: int  # within its workspace; 0 until it is confirmed
    owner: Author
    thread: str  # that it was set in
    place: str  # the same, as the bot's own JSON
    title: str
    request: str
    language: Literal["en", "zh"]  # of the bot's own messages
    schedule: Schedule
    sources: list[Source]
    confirmed_at: float
    active_from: float  # runs that were due before this are not made up
    paused_at: float  # 0 while it runs


class Runs(TypedDict):
    last_due: float  # when the latest run was due. None that was due by then is made again
    covered_until: float
    threads: list[str]  # of the latest runs, newest first


class Proposal(TypedDict):
    """A new or changed routine, until its owner confirms or drops it."""

    gate: str
    owner: str  # the person's key
    said: list[str]
    said_at: float  # the last of it, by the platform's clock
    routine: Routine | None  # None while too little is known
    remark: str  # the model's question, or what it could not do


@dataclass(frozen=True)
class Routines:
    store: BaseStore

    @property
    def confirmed(self) -> Records[Routine]:
        return Records(self.store, "routines", "confirmed")

    @property
    def runs(self) -> Records[Runs]:
        """By routine."""
        return Records(self.store, "routines", "runs")

    @property
    def proposals(self) -> Records[Proposal]:
        """By thread."""
        return Records(self.store, "routines", "proposals")

    async def in_workspace_of(self, person: str) -> list[Routine]:
        """By number. `person` is a person's key, which begins with their workspace."""
        workspace = person.partition(":person:")[0] + ":person:"
        found = (await self.confirmed.all()).values()
        here = (one for one in found if one["owner"]["key"].startswith(workspace))
        return sorted(here, key=lambda one: one["number"])

    async def in_thread(self, thread: str) -> Routine | None:
        """The one that is proposed there, or else the latest that was set or has run there."""
        if (proposal := await self.proposals.get(thread)) and proposal["routine"]:
            return proposal["routine"]
        found = (await self.confirmed.all()).values()
        runs = await self.runs.all() if found else {}
        opened = [key for key, one in runs.items() if thread in one["threads"]]
        here = (one for one in found if one["thread"] == thread or one["id"] in opened)
        return max(here, key=lambda one: one["confirmed_at"], default=None)

    async def add(self, routine: Routine) -> Routine:
        """Give it a number. Of two that take the same at once, at least one sees the other."""
        while True:
            here = await self.in_workspace_of(routine["owner"]["key"])
            taken = [one["number"] for one in here if one["id"] != routine["id"]]
            if routine in here and routine["number"] not in taken:
                return routine
            if routine["number"] in (0, *taken):
                routine = routine | {"number": max(taken, default=0) + 1}
            await self.confirmed.put(routine["id"], routine)

    async def move(self, routine_id: str, thread: str, place: str) -> None:
        """Give it another thread, when its own has been deleted."""
        if not (routine := await self.confirmed.get(routine_id)):
            return
        if (proposal := await self.proposals.get(routine["thread"])) and proposal["routine"]:
            proposal["routine"] |= {"thread": thread, "place": place}
            await self.proposals.put(thread, proposal)
        await self.proposals.delete(routine["thread"])
        await self.confirmed.put(routine_id, routine | {"thread": thread, "place": place})

    async def remove(self, routine_id: str) -> None:
        for thread, proposal in (await self.proposals.all()).items():
            if proposal["routine"] and proposal["routine"]["id"] == routine_id:
                await self.proposals.delete(thread)
        await self.confirmed.delete(routine_id)
        await self.runs.delete(routine_id)

    async def erase(self, person: str) -> None:
        """Remove a person's routines, and those that they have yet to confirm."""
        for routine in await self.in_workspace_of(person):
            if routine["owner"]["key"] == person:
                await self.remove(routine["id"])
        for thread, proposal in (await self.proposals.all()).items():
            if proposal["owner"] == person:
                await self.proposals.delete(thread)


class Run(TypedDict):
    """Fixed at its first try, so that a replay covers the same period."""

    since: float
    until: float


def run_records(thread: ThreadRecords) -> Records[Run]:
    """A routine's own thread has its runs by their events' keys, and a run's has `OPENED_FOR`."""
    return Records(thread.store, "thread", thread.thread, "runs")

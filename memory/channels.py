"""What the Store keeps for one channel, besides its house style."""

from dataclasses import dataclass
from typing import TypedDict

from langgraph.store.base import BaseStore

from memory.articles import Source
from memory.finals import Citations
from memory.records import Records


class Approvers(TypedDict):
    people: dict[str, str]  # names by id; empty when anyone may approve
    needed: int


class Reminders(TypedDict):
    after_hours: int  # 0 for none


class Finals(TypedDict):
    citations: Citations | None  # None leaves it to the model


@dataclass(frozen=True)
class ChannelRecords:
    store: BaseStore
    channel: str

    @property
    def library(self) -> Records[Source]:
        """By link or file name, so that a new edition replaces the old."""
        return Records(self.store, "channel", self.channel, "library")

    async def approvers(self) -> Approvers:
        return await self._approvers.get("current") or {"people": {}, "needed": 1}

    async def set_approvers(self, approvers: Approvers) -> None:
        await self._approvers.put("current", approvers)

    async def reminder_hours(self) -> int:
        reminders = await self._reminders.get("current")
        return reminders["after_hours"] if reminders else 0

    async def set_reminder_hours(self, hours: int) -> None:
        await self._reminders.put("current", {"after_hours": hours})

    async def citations(self) -> Citations | None:
        finals = await self._finals.get("current")
        return finals["citations"] if finals else None

    async def set_citations(self, style: Citations | None) -> None:
        await self._finals.put("current", {"citations": style})

    @property
    def _finals(self) -> Records[Finals]:
        return Records(self.store, "channel", self.channel, "finals")

    @property
    def _approvers(self) -> Records[Approvers]:
        return Records(self.store, "channel", self.channel, "approvers")

    @property
    def _reminders(self) -> Records[Reminders]:
        return Records(self.store, "channel", self.channel, "reminders")

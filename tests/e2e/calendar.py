"""A team whose bot is told what time it is."""

import time
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from agent import clock
from bots.turns.maintenance import maintain
from tests.e2e.team import Answer

BERLIN = ZoneInfo("Europe/Berlin")
WEEKLY = "Every Friday at 3, draft the weekly update from #releases"
START = "Start routine"


def at(moment):
    """A time in 2026, in Berlin."""
    return datetime.fromisoformat(f"2026-{moment}").replace(tzinfo=BERLIN).astimezone(UTC)


class Calendar:
    """It begins on Wednesday 18 March."""

    def __init__(self, team):
        self.team, self.chat, self.now = team, team.chat, at("03-18 12:00")

    @property
    def storage(self):
        return self.team.dispatcher.services.storage

    async def reach(self, moment):
        self.now = at(moment)
        return await self.look()

    async def look(self):
        """Have two rounds of maintenance look at the clock, and return what is posted."""
        dispatcher = self.team.dispatcher
        known = {post.id for post in self._posts()}
        for _ in range(2):
            await maintain(dispatcher.services, dispatcher.receive, retention_days=0)
        while busy := await self.storage.inbox.busy_threads():
            await dispatcher._scheduler.settled(busy[0])
        return Answer([post for post in self._posts() if post.id not in known])

    def news(self, text, moment, channel="releases", person="Bob"):
        ago = time.time() - at(moment).timestamp()
        return self.chat.earlier(person, text, channel=channel, ago=ago)

    async def routine(self, text=WEEKLY, person="Ann", **options):
        """The thread of a routine that is set."""
        await self.team.ask(person, "timezone Berlin")
        thread = await self.team.ask(person, text, **options)
        assert "is set" in (await self.team.click(thread, person, START)).text
        return thread

    async def whispered(self, person, command):
        await self.team.ask(person, command)
        return self.chat.whispers(person)[-1].replace("\\", "")

    async def stored(self, *namespace):
        return await self.storage.store.asearch(namespace, limit=1000)

    def _posts(self):
        return [post for thread in self.chat.threads() for post in self.chat.posts(thread)]


@pytest.fixture
def calendar(team, monkeypatch):
    calendar = Calendar(team)
    monkeypatch.setattr(clock, "now", lambda: calendar.now)
    calendar.news("Old news", "01-05 10:00")
    return calendar

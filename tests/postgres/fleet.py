"""Real `copydesk run` processes that share a database, a chat and a model."""

import asyncio

from tests.e2e.team import BY_SECTION, REQUEST, Answer
from tests.faults.processes import ForkedBot
from tests.servers.chat import until
from tests.servers.postgres import query


class WorkerOnly(ForkedBot):
    arguments = ("run", "--worker-only")


class Fleet:
    """Of the copies that listen to Slack, the newest gets the events. On Discord, all do."""

    def __init__(self, chat, model, url, folder):
        self.chat, self.model, self.writer, self.url = chat, model, model.script, url
        self.settings = BY_SECTION | {
            "COPYDESK_DATABASE_URL": url,
            "COPYDESK_DRAFT_AHEAD": "false",
            "LOOPBACK_HURRY": "1",
        }
        self.bots, self._folder = [], folder

    async def add(self, kind=ForkedBot):
        log = self._folder / f"bot{len(self.bots)}.log"
        bot = kind(self.chat.env | self.model.env | self.settings, self._folder, log)
        self.bots.append(bot)
        await bot.serving()
        return bot

    async def close(self):
        for bot in self.bots:
            await bot.kill()
            print(bot.log.read_text())  # pytest shows it after a failure

    def said(self, thread):
        return Answer(self.chat.posts(thread))

    def calls(self, step):
        return [call for call in self.model.calls if call.step == step]

    async def sees(self, thread, text, seconds=60):
        await until(lambda: text in self.said(thread).text, seconds)

    async def rest(self):
        """Wait until no event is unhandled."""
        busy = "SELECT 1 FROM events WHERE status IN ('waiting', 'taken')"
        async with asyncio.timeout(60):
            while query(self.url, busy):  # noqa: ASYNC110
                await asyncio.sleep(0.2)

    async def planned(self, request=REQUEST):
        thread = await self.chat.ask("Ann", request)
        await until(lambda: "Approve" in self.said(thread).buttons, seconds=60)
        return thread

    def hold_second_section(self):
        """The first request for it gets no reply until the event that this returns is set."""
        released = asyncio.Event()

        async def held(call):
            await released.wait()
            return self.writer.draft_section(call)

        self.writer.on("draft_section", self.writer.draft_section, held)
        return released

    async def in_second_section(self):
        """A thread that is being drafted, and what lets the drafting go on."""
        released = self.hold_second_section()
        thread = await self.planned()
        await self.chat.reply(thread, "Ann", "approve")
        await until(lambda: len(self.calls("draft_section")) == 2)
        return thread, released

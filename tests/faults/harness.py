"""One seeded run. The seed fixes the dice, but not the timing that decides what each roll hits."""

import asyncio
import itertools
import random
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field

from tests.faults import checks
from tests.faults.injection import Injector
from tests.faults.people import Article
from tests.faults.processes import ForkedBot
from tests.servers.chat import until
from tests.servers.discord import DiscordChat
from tests.servers.model import ModelServer
from tests.servers.slack import SlackChat
from tests.servers.wordpress import WordPressServer

LONGEST_LIFE_SECONDS = 3.0
ARTICLES_AT_ONCE = 2  # on each platform
SETTINGS = {
    "LOOPBACK_HURRY": "1",
    "COPYDESK_SILENCE_SECONDS": "3",
    "COPYDESK_WORDS_PER_CALL": "100",  # so that kills fall between sections
    "COPYDESK_MAX_RUNNING_ARTICLES": "0",
    "COPYDESK_MAX_DAILY_TOKENS": "0",
}


@dataclass
class Report:
    problems: list = field(default_factory=list)
    counts: Counter = field(default_factory=Counter)
    repaid_after: list = field(default_factory=list)  # seconds from a lost reply's end to its kill


async def run(seed, kills, folder, *, processes=1, env=None, bot=ForkedBot, publishes=True):
    """Write articles until `kills` processes have been killed, let them end, and check them.

    Each of the `processes` gets `env` on top of the harness's own settings.
    """
    dice = random.Random(seed)
    injector = Injector(dice)
    async with AsyncExitStack() as stack:
        model = await stack.enter_async_context(
            ModelServer(injector.model, first_token_seconds=0.05)
        )
        chats = [await stack.enter_async_context(kind()) for kind in (SlackChat, DiscordChat)]
        settings = SETTINGS | model.env | {"COPYDESK_DATA_DIR": str(folder / "data")}
        if site := publishes and await stack.enter_async_context(WordPressServer()):
            settings |= site.env
            injector.spoil_writes(site)
        for chat in chats:
            settings |= chat.env
            chat.event_fault = injector.event
        bots = [
            bot(settings | (env or {}), folder, folder / f"bot{number}.log")
            for number in range(processes)
        ]
        for each in bots:
            each.start()
            stack.push_async_callback(each.kill)
        return await _Run(dice, injector, chats, site, bots).play(kills)


class _Run:
    def __init__(self, dice, injector, chats, site, bots):
        self.dice, self.injector, self.chats, self.bots = dice, injector, chats, bots
        self.site = site
        self.tags = (f"case-{number}" for number in itertools.count(1))
        self.articles, self.killed_at, self.report = [], [], Report()

    async def play(self, kills):
        for chat in self.chats:
            await chat.connected()
        calm = {chat: self._new_article(chat) for chat in self.chats}
        await asyncio.gather(*map(self._write, calm.values()))
        for article in calm.values():
            if article.waits_for:
                stuck = f"even without faults, {article.waits_for} never came"
                return Report([stuck, *checks.transcript(article)])

        self.injector.is_on = True
        async with asyncio.TaskGroup() as group:
            for chat in self.chats:
                group.create_task(self.injector.spoil_calls(chat))
                for _ in range(ARTICLES_AT_ONCE):
                    group.create_task(self._keep_writing(chat))
            await self._kill(kills)
            self.injector.is_on = False
            for chat in self.chats:
                self.injector.spare(chat)
        await self._check(calm)
        return self.report

    def _new_article(self, chat):
        return Article(chat, next(self.tags), is_for_site=bool(self.site))

    async def _keep_writing(self, chat):
        while self.injector.is_on:
            self.articles.append(article := self._new_article(chat))
            await self._write(article)

    async def _write(self, article):
        with suppress(TimeoutError):  # `waits_for` tells
            await article.write()

    async def _kill(self, kills):
        for _ in range(kills):
            await asyncio.sleep(self.dice.uniform(0, LONGEST_LIFE_SECONDS))
            bot = self.dice.choice(self.bots)
            if bot.exit_code is not None:
                self.report.problems.append(f"a bot ended by itself, with code {bot.exit_code}")
            self.killed_at.append(time.monotonic())
            await bot.kill()
            bot.start()

    async def _check(self, calm):
        def problems():
            return [
                f"{article.tag} in {article.thread}: {problem}"
                for article in self.articles
                for problem in checks.thread_problems(article, calm[article.chat])
            ]

        with suppress(TimeoutError):  # buttons and progress go a moment after the last post
            await until(lambda: not problems(), seconds=10)
        repaid, unexplained = checks.repaid_sections(self.injector.finished, self.killed_at)
        report = self.report
        report.problems += problems()
        if self.site:
            report.problems += checks.site_problems(self.site, [*calm.values(), *self.articles])
        report.problems += [f"{tag}: a finished section was paid for again" for tag in unexplained]
        report.repaid_after = repaid
        report.counts = self.injector.counts + Counter(
            {
                "kills": len(self.killed_at),
                "articles": len(self.articles),
                "messages": sum(len(article.posts) for article in self.articles),
                "writes to the site": len(self.site.writes) if self.site else 0,
                "retries asked for": sum(len(article.retried) for article in self.articles),
                "clicks typed again": sum(article.approved_twice for article in self.articles),
                "sections sent": sum(
                    call.step == "draft_section" and call.delivered
                    for call, _ in self.injector.finished
                ),
            }
        )

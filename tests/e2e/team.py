"""A team, their chat and a running bot, for tests that read like the conversation."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass

from bots.app import chat_platforms, open_dispatcher
from bots.settings import Settings
from tests.servers.chat import until

REQUEST = "800 words on why we moved to trunk-based development"
BY_SECTION = {"COPYDESK_WORDS_PER_CALL": "600"}  # so that REQUEST is drafted in four steps


@dataclass
class Answer:
    """What the bot posted in answer to something."""

    posts: list

    @property
    def text(self):
        """As it reads: without escapes and invisible spaces."""
        text = "\n".join(post.text for post in self.posts)
        return text.replace("\\", "").replace("\u200b", "").replace("\u200a", "")

    @property
    def files(self):
        return {name: data for post in self.posts for name, data in post.files.items()}

    @property
    def article(self):
        """The last Markdown file."""
        return [data for name, data in self.files.items() if name.endswith(".md")][-1].decode()

    @property
    def buttons(self):
        return [label for post in self.posts for label in post.buttons]


class Team:
    """The bot runs in this process. Each action waits for it to finish, unless `wait=False`."""

    def __init__(self, chat, model):
        self.chat, self.model, self.writer = chat, model, model.script
        self.settings = {"COPYDESK_DRAFT_AHEAD": "false"}
        self.dispatcher = None
        self._stack = AsyncExitStack()

    async def start(self, **settings):
        """Start the bot, or restart it. Settings go by their names in the environment."""
        await self.stop()
        self.settings |= settings
        values = self.model.env | self.chat.env | self.settings
        configured = Settings(**{name.lower(): value for name, value in values.items()})
        platforms = chat_platforms(configured) or [self.chat.platform]
        self.dispatcher = await self._stack.enter_async_context(
            open_dispatcher(configured, platforms)
        )
        self._count_events()
        await self.chat.connected()

    def _count_events(self):
        self._received, receive = 0, self.dispatcher.receive

        async def counting(event):
            await receive(event)
            self._received += not event.sender.is_bot or event.to_bot

        self.dispatcher.receive = counting

    async def stop(self):
        await self._stack.aclose()

    async def rest(self):
        if "COPYDESK_DATABASE_URL" in self.settings:  # a queued job does not count as busy yet
            async with asyncio.timeout(30):
                while await self.dispatcher.services.storage.inbox.busy_threads():  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
        await until(lambda: self.dispatcher.is_idle)

    async def _act(self, action, wait):
        before = self._received
        result = await action
        await until(lambda: self._received > before)
        if wait:
            await self.rest()
        return result

    async def ask(self, person, text=REQUEST, *, wait=True, **options):
        return await self._act(self.chat.ask(person, text, **options), wait)

    async def dm(self, person, text, *, wait=True, **options):
        return await self._act(self.chat.dm(person, text, **options), wait)

    async def send(self, thread, person, text, **options):
        """Reply without waiting for an answer, and return the message's id."""
        return await self._act(self.chat.reply(thread, person, text, **options), wait=False)

    async def reply(self, thread, person, text, **options):
        return await self.answer_to(thread, self.chat.reply(thread, person, text, **options))

    async def click(self, thread, person, label, **options):
        return await self.answer_to(thread, self.chat.click(thread, person, label, **options))

    async def answer_to(self, thread, action):
        known = {post.id for post in self.chat.posts(thread)}
        await self._act(action, wait=True)
        return Answer([post for post in self.chat.posts(thread) if post.id not in known])

    async def drafted(self, person="Ann", text=REQUEST, **options):
        """A thread whose first draft waits for approval."""
        thread = await self.ask(person, text, **options)
        await self.reply(thread, person, "approve")
        return thread

    def said(self, thread):
        return Answer(self.chat.posts(thread))

    def calls(self, *steps):
        return [call for call in self.model.calls if not steps or call.step in steps]

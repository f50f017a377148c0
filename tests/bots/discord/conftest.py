import asyncio

import pytest

from bots.discord.adapter import Discord
from tests.servers.chat import until
from tests.servers.discord import DiscordChat


class Recorder:
    """A listener that keeps what it is given."""

    def __init__(self):
        self.events = []
        self.connections = []
        self.storing = asyncio.Event()
        self.storing.set()
        self._taken = 0

    async def receive(self, event):
        await self.storing.wait()
        self.events.append(event)

    def connected(self, platform):
        self.connections.append(platform)

    async def next(self):
        await until(lambda: len(self.events) > self._taken, 10)
        self._taken += 1
        return self.events[self._taken - 1]


@pytest.fixture
async def chat():
    async with DiscordChat() as chat:
        yield chat


@pytest.fixture
def listener():
    return Recorder()


@pytest.fixture
async def start(chat, listener):
    """Start an adapter, as a new process would."""
    adapters = []

    async def start(*, listening=True):
        adapters.append(adapter := Discord(chat.token))
        await adapter.open()
        if listening:
            await adapter.listen(listener)
        return adapter

    yield start
    for adapter in adapters:
        await adapter.close()


@pytest.fixture
async def bot(start):
    return await start()


@pytest.fixture
async def place(chat, listener, bot):
    """Where Ann has asked for an article, and the bot has not yet answered."""
    await chat.ask("Ann", "Write about trunk-based development")
    return (await listener.next()).place

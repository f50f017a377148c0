from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from agent.llm import client
from agent.llm.hosted import Hosted
from tests.servers.model import KEY, ModelServer


@pytest.fixture(autouse=True)
def short_back_off(monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACK_OFF_SECONDS", 0.001)


@pytest.fixture
def waits(monkeypatch):
    """The client's waits, at their real lengths, which take no time."""
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(client, "FIRST_BACK_OFF_SECONDS", 1)
    monkeypatch.setattr(client, "asyncio", SimpleNamespace(sleep=sleep))
    return waits


@pytest.fixture
async def server():
    async with ModelServer(lambda call: "Hello.") as server:
        yield server


@pytest.fixture
async def connect(server):
    """Connect to the server, which gives these replies in turn and then repeats the last."""
    async with AsyncExitStack() as stack:

        def connect(*replies, silence=30, api_key=KEY, model="writer", url=server.url, **options):
            if replies:
                server.script = lambda call: replies[min(len(server.calls), len(replies)) - 1]
            efforts = {name: options.pop(name, "default") for name in ("effort", "fast_effort")}
            backend = Hosted(
                model=model,
                fast_model="quick",
                api_key=api_key,
                base_url=url,
                silence=silence,
                **efforts,
            )
            stack.push_async_callback(backend.close)
            return client.Models(backend, **{"context_tokens": 32_000, "concurrency": 8} | options)

        yield connect

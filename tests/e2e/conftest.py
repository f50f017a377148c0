import pytest

from agent.llm import client
from tests import shortcuts
from tests.e2e.team import Team
from tests.servers.discord import DiscordChat
from tests.servers.model import ModelServer
from tests.servers.slack import SlackChat
from tests.servers.terminal import TerminalChat
from tests.servers.writer import Writer

CHATS = {"slack": SlackChat, "discord": DiscordChat, "terminal": TerminalChat}

shortcuts.compile_graph_once()


def pytest_generate_tests(metafunc):
    """A test runs in the terminal, or on each platform that `@pytest.mark.on(...)` names."""
    if "platform" in metafunc.fixturenames:
        mark = metafunc.definition.get_closest_marker("on")
        metafunc.parametrize("platform", (mark.args or list(CHATS)) if mark else ["terminal"])


@pytest.fixture
async def chat(platform):
    async with CHATS[platform]() as chat:
        yield chat


@pytest.fixture
async def model(monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACK_OFF_SECONDS", 0.01)
    async with ModelServer(Writer()) as server:
        yield server


@pytest.fixture
async def team(chat, model):
    team = Team(chat, model)
    try:
        await team.start()
        yield team
    finally:
        await team.stop()

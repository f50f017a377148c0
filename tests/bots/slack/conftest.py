import pytest

from bots.slack import adapter, web
from bots.slack.adapter import Slack
from tests.servers.chat import until
from tests.servers.slack import SlackChat


class Recorder:
    """A listener that keeps everything it is given, twins included."""

    def __init__(self):
        self.events = []
        self.connections = []

    async def receive(self, event):
        self.events.append(event)

    def connected(self, platform):
        self.connections.append(platform)


@pytest.fixture
async def chat(monkeypatch):
    for name in ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"):
        monkeypatch.delenv(name, raising=False)  # the SDK would use one even for loopback
    monkeypatch.setattr(web, "PAUSE", 0)
    monkeypatch.setattr(adapter, "SECOND_LOOK", 0.1)
    async with SlackChat() as chat:
        yield chat


@pytest.fixture
def listener():
    return Recorder()


@pytest.fixture
async def start(chat, listener):
    """Starts an adapter that listens."""
    started = []

    async def start():
        slack = Slack(*chat.env.values())
        started.append(slack)
        await slack.open()
        await slack.listen(listener)
        await until(lambda: len(listener.connections) >= len(started))
        return slack

    yield start
    for slack in started:
        await slack.close()


@pytest.fixture
async def slack(start):
    return await start()


@pytest.fixture
async def thread(chat, slack):
    return await chat.ask("Ann", "write about tea")


@pytest.fixture
def place(listener, thread):
    """The place of `thread`. The listener then forgets the request."""
    place = listener.events[0].place
    listener.events.clear()
    return place

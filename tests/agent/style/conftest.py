from itertools import count
from types import SimpleNamespace

import pytest
from langgraph.store.memory import InMemoryStore

from agent.style.active import load_style
from memory.channels import ChannelRecords
from memory.preferences import Origin, Preferences


class Scripted:
    """Gives its replies in turn. A call too many fails the test."""

    context_tokens = 4000

    def __init__(self):
        self.replies, self.prompts = [], []

    def says(self, *replies):
        self.replies += replies
        return self

    async def fill(self, prompt, schema):
        assert prompt.fast
        self.prompts.append(prompt.user)
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        return schema.model_validate(reply)


@pytest.fixture
def models():
    return Scripted()


@pytest.fixture
def store():
    return InMemoryStore()


@pytest.fixture
def ann(store):
    return Preferences(store, "ann")


@pytest.fixture
def origin():
    """Makes the origin of a new event each time."""
    events = count(1)

    def origin(channel="content", private=False):
        n = next(events)
        return Origin(event=f"e{n}", by="Ann", thread="t", channel=channel, private=private, at=n)

    return origin


@pytest.fixture
def style(store, models, origin):
    """Save these rules unread, and load what is then in force."""

    async def style(own=(), house=(), person="ann", channel="content", source="stated"):
        for owner, texts in (("ann", own), ("content", house)):
            for text in texts:
                await Preferences(store, owner).add(text, origin(), source=source)
        context = SimpleNamespace(
            store=store, models=models, channel=ChannelRecords(store, channel)
        )
        return await load_style(context, person=person)

    return style

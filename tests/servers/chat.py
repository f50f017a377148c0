"""What a test can do in a chat, whichever platform it is on."""

import asyncio
from abc import ABC, abstractmethod
from dataclasses import dataclass, field


@dataclass
class Post:
    """One message from the bot, as it stands now."""

    id: str
    text: str = ""
    buttons: list = field(default_factory=list)  # labels
    files: dict = field(default_factory=dict)  # name -> bytes
    pings: list = field(default_factory=list)  # everyone the platform would notify, by name
    earlier_texts: list = field(default_factory=list)  # one for each edit
    deleted: bool = False


@dataclass
class Earlier:
    """A message that is only in the history."""

    thread: object  # that it is in, or would start
    url: str


async def until(condition, seconds=30):
    """Poll until `condition()` is truthy, and return its value."""
    async with asyncio.timeout(seconds):
        while not (value := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return value


class Chat(ABC):
    """A workspace with people in it, started by `async with`.

    People and channels go by name, and exist from their first use. "Root" is an admin, and
    channels whose name starts with "private" are private to those who have posted in them. In a
    text, `@Name` becomes a real mention of that person, and on Slack and Discord `#name` one of
    a channel that exists. `files` maps names to bytes. A thread is
    any hashable handle.
    """

    @property
    @abstractmethod
    def env(self):
        """The settings that point a bot at this chat."""

    @abstractmethod
    async def connected(self):
        """Wait until a bot is listening."""

    @abstractmethod
    async def ask(self, person, text, *, channel="content", files=None, mention=True):
        """Post in a channel, and return the thread under that post."""

    @abstractmethod
    async def dm(self, person, text, *, files=None):
        """Send the bot a direct message, and return the thread that it answers in."""

    @abstractmethod
    async def reply(self, thread, person, text, *, files=None, mention=False):
        """Post in a thread, also while no bot is listening, and return the message's id."""

    @abstractmethod
    async def edit(self, thread, message_id, text): ...

    @abstractmethod
    async def click(self, thread, person, label, *, post=None, typing=None):
        """Click the newest button with this label, or the one that `post` has or once had.

        `typing` goes into the form that the button opens, which is then submitted.
        """

    @abstractmethod
    def posts(self, thread, *, deleted=False):
        """The bot's messages in a thread, oldest first."""

    @abstractmethod
    def whispers(self, person):
        """The texts that the bot showed to this person alone."""

    @abstractmethod
    def reactions(self, thread, message_id): ...

    @abstractmethod
    def threads(self):
        """Every thread that the bot has posted in, oldest first."""

    @abstractmethod
    def person_id(self, person): ...

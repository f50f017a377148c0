"""What Copydesk needs from a chat platform. Adapters translate; they decide nothing."""

from dataclasses import dataclass
from typing import Literal, Protocol

from bots.conversations import Conversation, Wanted
from bots.events import Attachment, Event, Place

FORM_ACTION = "changes"  # the button that opens a form, whose text comes back in place of a click
ButtonStyle = Literal["plain", "primary", "success", "danger"]


@dataclass(frozen=True)
class Button:
    """A click comes back as an event whose text is `action`."""

    action: str  # the name of a command
    label: str  # at most 24 characters, so that it can title the form
    gate: str  # what the button was posted for: at most 60 of [a-z0-9.!-]
    style: ButtonStyle = "plain"


@dataclass(frozen=True)
class File:
    name: str
    data: bytes


@dataclass(frozen=True)
class Message:
    """Exactly one platform message: a part from `Platform.split`, or a file on its own."""

    text: str = ""
    buttons: tuple[Button, ...] = ()
    file: File | None = None
    ping: str = ""  # the id of the only person this message may notify
    only_for: str = ""  # the id of the only person who may see it (text alone)
    is_progress: bool = False  # it will be edited, and deleted when the work ends


@dataclass(frozen=True)
class Receipt:
    message_id: str
    sent_at: float  # by the platform's clock, comparable with `Event.sent_at`


@dataclass(frozen=True)
class Finding:
    """One line of `copydesk doctor`."""

    subject: str
    problem: str = ""  # with the way to fix it; empty when all is well
    notes: tuple[str, ...] = ()  # what else was found out


class PlatformError(Exception):
    """A call to the platform failed. The text names the cause and holds no token."""


class Refused(PlatformError):
    """Trying again will not help: a deleted thread, a lost permission, a wrong token."""


class Unavailable(PlatformError):
    """It may work later, and it may have worked already."""


class Listener(Protocol):
    """Where an adapter hands its events."""

    async def receive(self, event: Event) -> None:
        """Store the event. It is quick; acknowledge only after it has returned."""

    def connected(self, platform: str) -> None:
        """Say that a connection is up, and that events may have been missed before it."""


class Platform(Protocol):
    """Every call raises `Refused` or `Unavailable`, never an SDK's own error."""

    @property
    def name(self) -> str: ...

    @property
    def is_connected(self) -> bool: ...

    async def open(self) -> None:
        """Check the tokens and get ready to post, without listening yet."""

    async def listen(self, listener: Listener) -> None:
        """Connect, then return. Events flow, through reconnects, until `close`."""

    async def close(self) -> None: ...

    async def check(self) -> list[Finding]:
        """Try the tokens, scopes and intents, on an adapter that was not opened. Never raises."""

    async def complete(self, event: Event) -> Event:
        """Fill in what was too slow to look up before acknowledging: names, roles, privacy."""

    async def refresh(self, event: Event) -> Event | None:
        """With its sender and place as they are now. None if the sender has left."""

    async def history(self, place: Place, since: float = 0) -> list[Event]:
        """What others said in a thread or a `top_level` after `since`, oldest first."""

    async def conversation(self, place: Place, person_id: str, wanted: Wanted) -> Conversation:
        """A channel or thread to use in `place`, if the person may read it. Raises `CannotRead`."""

    async def download(self, attachment: Attachment) -> bytes: ...

    def split(self, markdown: str) -> list[str]:
        """Turn Markdown into message texts that fit, read well here and cannot ping."""

    async def send(self, place: Place, key: str, message: Message) -> Receipt:
        """Post at most once: a retry that could double the message is the caller's to make."""

    async def find(self, place: Place, key: str, message: Message, since: float) -> Receipt | None:
        """Look for a message whose `send`, begun at `since` by our clock, may have worked."""

    async def copies(self, place: Place, key: str, message: Message, since: float) -> list[str]:
        """The ids of the posts that sending this more than once may have made."""

    async def edit(self, place: Place, message_id: str, message: Message) -> None:
        """Replace a message's text and buttons."""

    async def delete(self, place: Place, message_id: str) -> None:
        """Remove one of the bot's messages, if it is still there."""

    async def react(self, event: Event) -> None:
        """Show that a message has been seen."""

    async def branch(self, place: Place, key: str, title: str, since: float = 0) -> Place | None:
        """Open a thread beside this one, once for each key. None where there are no threads.

        `since` spares a search of older messages: by our clock, no try was made before it.
        """

    async def link(self, place: Place) -> str:
        """Markdown that takes a reader to the thread."""

    async def is_private_thread(self, place: Place) -> bool:
        """Whether some who can read its channel may be kept out of the thread."""

    async def can_see(self, place: Place, person_id: str) -> bool: ...

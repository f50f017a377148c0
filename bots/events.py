"""What comes in from a platform, in the same shape for all of them.

Events wait in the inbox as JSON, so these fields are part of the stored format.
"""

from collections.abc import Awaitable, Callable
from typing import Literal, Self

from pydantic import BaseModel

from agent.state import ReadAs


class Place(BaseModel, frozen=True):
    """One conversation: a thread, or a Discord DM."""

    platform: Literal["slack", "discord", "terminal"]
    workspace: str  # Slack team, Discord server ("dm" in a DM), or "local"
    channel: str  # for a Discord thread, its parent
    thread: str
    audience: Literal["public", "private", "direct"] = "public"

    @property
    def id(self) -> str:
        """The LangGraph `thread_id`."""
        match self.platform:
            case "slack":
                return f"slack:{self.workspace}:{self.channel}:{self.thread}"
            case "discord":
                return f"discord:{self.workspace}:{self.thread}"
            case "terminal":
                return f"terminal:{self.thread}"

    @property
    def top_level(self) -> "Place":
        """The channel itself, outside its threads. It can only be read."""
        return self.model_copy(update={"thread": ""})

    @property
    def channel_key(self) -> str:
        """Whose house style, library and approvers apply here."""
        return f"{self.platform}:{self.workspace}:channel:{self.channel}"

    def person_key(self, person_id: str) -> str:
        """Where a person's memory is kept. It never crosses a workspace."""
        return f"{self.platform}:{self.workspace}:person:{person_id}"


class Person(BaseModel, frozen=True):
    id: str
    name: str = ""
    roles: tuple[str, ...] = ()  # ids of Discord roles or Slack user groups
    is_admin: bool = False  # by the platform's own account
    is_outsider: bool = False  # from another organisation, in a shared Slack channel
    is_bot: bool = False
    time_zone: str = ""  # its IANA name, where the platform tells it


class Attachment(BaseModel, frozen=True):
    name: str
    size: int
    location: str  # whatever the adapter needs to download it
    text: str = ""  # Markdown that came with the message itself, and needs no download

    @classmethod
    def holding(cls, name: str, text: str) -> Self:
        return cls(name=name, size=len(text), location="", text=text)

    @classmethod
    def quoting(cls, author: str, text: str) -> Self:
        """A message that was forwarded or replied to. Its name has no language."""
        return cls.holding(f"💬 {author}".strip(), f"{author}:\n\n{text}" if author else text)


class Event(BaseModel, frozen=True):
    """Something a person did.

    A click's `text` is the button's typed twin; a form's is what was typed into it.
    A `thumbs_up` is a reaction, and its `message_id` is that of the message that it is on.
    Copydesk makes two kinds itself: reminders, and referrals, which hand a request on to
    another thread or a later turn.
    """

    key: str  # the identity of the message or click; twins, redeliveries and edits share it
    kind: Literal[
        "message", "edit", "deletion", "click", "form", "thumbs_up", "reminder", "referral"
    ] = "message"
    place: Place
    sender: Person
    text: str  # Markdown, without the bot's own mention; other people appear as @Name
    sent_at: float  # by the platform's clock, in Unix seconds; for an edit, when it was edited
    posted_at: float = 0  # of a message that was edited: when it was first sent
    message_id: str = ""
    to_bot: bool = False  # a mention, a DM, a click or a form
    to_someone_else: bool = False  # opens with another person's mention, or replies to them
    mentions: tuple[Person, ...] = ()  # people named in the text, other than the bot
    attachments: tuple[Attachment, ...] = ()
    channels: dict[str, str] = {}  # the ids of those that it mentions, by their words in `text`
    excerpts: tuple[str, ...] | None = None  # keys of the chat that was read for it; None before
    needs_chat: bool = False  # it means a channel that it does not mention
    uploads: tuple[str, ...] | None = None  # keys of its attachments, if an earlier turn read them
    original: str = ""  # the upload that a derived piece is made from
    gate: str = ""  # of the button that was clicked, or that opened the form
    read_as: ReadAs = ""  # of a referral that is one part of an earlier message
    recalls: bool = False  # these two carry the reading of that message along; see `Reply`
    search: str = ""

    def deleted(self, *, at: float) -> Self:
        """The event that takes this one's place, if it is deleted before its turn."""
        emptied = {"text": "", "attachments": (), "to_bot": False, "posted_at": self.sent_at}
        return self.model_copy(update={"kind": "deletion", "sent_at": at, **emptied})

    @property
    def starts_thread(self) -> bool:
        return self.message_id == self.place.thread

    @property
    def is_aside(self) -> bool:
        """Whether it is talk between people, which gets no answer."""
        return self.text.startswith("//") or (self.to_someone_else and not self.to_bot)


Receive = Callable[[Event], Awaitable[None]]  # puts an event into the inbox

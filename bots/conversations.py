"""A channel or thread to read as a source: how it is asked for, and what an adapter gives."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic import BaseModel

from memory.routines import Exposure

MAX_MESSAGES = 1000  # of one channel or thread
MAX_SECONDS = 180  # for one, with the pauses that the platform asks for

Cause = Literal[
    "no_access",  # or there is no such thing: the two must look the same
    "other_workspace",
    "not_invited",
    "missing_scope",
    "missing_permission",
    "missing_intent",
    "not_served",
    "no_channels",
    "gone",
    "failed",
]


class Wanted(BaseModel, frozen=True):
    """A channel over a period, or the thread around a message. It may be stored."""

    channel: str = ""  # its id
    name: str = ""  # without the #; it is looked up where there is no id
    message: str = ""
    platform: str = ""  # these two are given by a link, which may lead anywhere
    workspace: str = ""
    since: float = 0
    until: float = 0


class Said(NamedTuple):
    url: str
    author_id: str
    author: str
    at: float
    text: str  # Markdown
    replies_to: str = ""  # the url of the message that it answers, or that starts its thread


@dataclass(frozen=True)
class Conversation:
    """One that the person who asked may read. Nothing is fetched until `threads` is."""

    channel: str  # its id; for a thread, its channel's
    name: str
    url: str
    is_thread: bool  # and so read whole, whatever the period
    is_direct: bool
    exposures: frozenset[Exposure]  # each takes the asker's confirmation
    threads: AsyncGenerator[list[Said]]  # each message with its replies, the newest first


class CannotRead(Exception):
    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.detail = detail  # the scope or permission to add, or the platform's failure

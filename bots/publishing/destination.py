"""What a destination is given, what it answers, and how it fails."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NotRequired, Protocol, TypedDict

from bots.platform import Finding

# An open pull request is a draft, a merged one is live, and a closed one is gone.
Status = Literal["draft", "scheduled", "live", "gone"]
Obstacle = Literal["edited", "scheduled", "live", "gone"]
Cause = Literal[
    "unreachable",  # no connection, so nothing was sent
    "address",  # what answers there is not the API, or it redirects
    "credentials",
    "permission",
    "blocked",  # by a firewall in front of the site
    "rate_limit",
    "image",  # its type or size
    "invalid",  # the site will not take this post
    "path_taken",  # the repository has another file by that name
    "gone",
    "unsupported",  # people merge a pull request themselves
    "timeout",
    "server_error",
]


@dataclass(frozen=True)
class Image:
    name: str  # as the Markdown refers to it: ![alt](name)
    data: bytes = field(repr=False)
    alt: str = ""


@dataclass(frozen=True)
class Post:
    key: str  # any text that is the same for every version of one article, and for no other
    title: str
    markdown: str  # without front matter or the title's heading, and with citations resolved
    slug: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    language: str = "en"
    front_matter: Mapping[str, Any] = field(default_factory=dict)  # the author's own
    images: tuple[Image, ...] = ()


class Record(TypedDict):
    """A post as the site holds it. Plain JSON, to be stored and handed back."""

    id: str
    status: Status
    link: str  # where people review it: the editor, or the pull request
    address: str  # where readers find it once it is live, if that is known
    is_edited: bool  # by somebody on the site, since our last write
    seen_as: str  # changes with each such edit, so that a confirmation covers no later one
    goes_live_at: NotRequired[str]  # ISO 8601, while it is scheduled
    written: dict[str, Any]  # the destination's own notes on our last write


class SiteError(Exception):
    """`detail` is the site's own words, if it gave any: untrusted text, without credentials."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(f"{cause}: {detail}" if detail else cause)
        self.cause = cause
        self.detail = detail


class Refused(SiteError):
    """The post is as it was."""


class Uncertain(SiteError):
    """A write may have worked. The same call, repeated, finds out and finishes the job."""


class NeedsConfirmation(Exception):
    """The post is as it was. Ask a person, and save again with these obstacles confirmed."""

    def __init__(self, obstacles: Collection[Obstacle], record: Record) -> None:
        super().__init__(", ".join(obstacles))
        self.obstacles = tuple(obstacles)
        self.record = record


class Destination(Protocol):
    """Every call is safe to repeat, with the same arguments, after a kill at any point.

    Two calls for one post must not run at the same time: no site offers a lock.
    `known` is the record that the last call returned, if there is one.
    """

    name: str  # as typed after `publish`
    label: str  # as shown to people
    can_go_live: bool

    async def check(self) -> list[Finding]:
        """Try the address, the credentials and their rights. Writes nothing, raises nothing."""

    async def look(self, key: str, known: Record | None = None) -> Record | None:
        """The post's present state, or None if it was never made. Writes nothing."""

    async def save(
        self, post: Post, known: Record | None = None, *, confirmed: Collection[Obstacle] = ()
    ) -> Record:
        """Make a draft, or update the post that has this key and leave its status alone.

        It looks first, and writes nothing if this very post is there. One that is gone is made
        again, once that is confirmed.
        """

    async def go_live(self, known: Record, at: datetime | None = None) -> Record:
        """Publish the post as the site holds it: now, or at a time that has a time zone."""


def require_confirmation(record: Record | None, confirmed: Collection[Obstacle]) -> None:
    """For a destination to call before it writes over the post that it found."""
    if not record:
        return
    obstacles: list[Obstacle] = ["edited"] if record["is_edited"] else []
    if record["status"] != "draft":
        obstacles.append(record["status"])
    if not set(obstacles) <= set(confirmed):
        raise NeedsConfirmation(obstacles, record)

"""What WordPress, Ghost and their like share: finding our post, and noticing others' edits.

Each write leaves a stamp in the post: the article's marker, the revision, and a digest of the
words. So a write whose answer was lost is recognised from the site alone.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import lxml.html

from bots.publishing.destination import (
    Image,
    Obstacle,
    Post,
    Record,
    Refused,
    Status,
    require_confirmation,
)
from bots.publishing.markup import Article, Upload, article
from bots.publishing.names import digest, marker, revision, slug_of

STAMP = re.compile(r"(copydesk-[0-9a-f]{16})-([0-9a-f]{16})-([0-9a-f]{16})")
_HOST = re.compile(r"^(https?://[^/?#]*)?/?")


@dataclass(frozen=True)
class Held:
    """A post as the site gave it."""

    id: str
    status: Status
    link: str
    address: str
    date: str  # ISO 8601
    stamp: str  # empty if somebody removed it
    words: str  # see `words_digest`
    fingerprint: str  # changes with all that an update would overwrite
    fields: Mapping[str, Any]
    has_autosave: bool = False


class Cms(ABC):
    can_go_live = True

    @abstractmethod
    async def fetch(self, post_id: str) -> Held | None: ...

    @abstractmethod
    async def search(self, marker: str) -> Held | None:
        """The post whose stamp begins so, unless it is in the trash."""

    @abstractmethod
    async def upload(self, image: Image, held: Held | None) -> Upload:
        """Or find the earlier upload."""

    @abstractmethod
    async def write(self, post: Post, body: Article, slug: str, held: Held | None) -> Held:
        """Make a draft, or update `held`. An empty slug leaves the post's own."""

    @abstractmethod
    async def release(self, held: Held, at: datetime | None) -> Held: ...

    async def look(self, key: str, known: Record | None = None) -> Record | None:
        return _state(await self._find(key, known), known)

    async def save(
        self, post: Post, known: Record | None = None, *, confirmed: Collection[Obstacle] = ()
    ) -> Record:
        held = await self._find(post.key, known)
        record = _state(held, known)
        is_there = held and held.stamp.startswith(f"{marker(post.key)}-{revision(post)}")
        if record and is_there and not (record["is_edited"] and "edited" in confirmed):
            return record
        require_confirmation(record, confirmed)
        uploads = {image.name: await self.upload(image, held) for image in post.images}
        if held and uploads:  # which took time, in which somebody may have saved
            held = await self._find(post.key, record)
            require_confirmation(_state(held, record), confirmed)
        # A live post keeps its address, and a draft keeps a slug that an editor gave it.
        slug = slug_of(post)
        is_settled = held and (
            held.status == "live" or (known and known["written"]["slug"] == slug)
        )
        written = await self.write(post, article(post, uploads), "" if is_settled else slug, held)
        return _record(written, record, slug=slug)

    async def go_live(self, known: Record, at: datetime | None = None) -> Record:
        held = await self.fetch(known["id"])
        if not held or held.status == "gone":
            raise Refused("gone")
        if held.status == "live":  # a date would take it down again
            return _record(held, known)
        return _record(await self.release(held, at), known)

    async def _find(self, key: str, known: Record | None) -> Held | None:
        held = await self.fetch(known["id"]) if known else None
        if known and held and held.status != "gone" and _is_ours(held, key, known):
            return held
        return await self.search(marker(key))


def _is_ours(held: Held, key: str, known: Record) -> bool:
    """Once the settings name another site, the number that we kept is somebody else's post."""
    return held.stamp.startswith(marker(key)) if held.stamp else held.link == known["link"]


def stamp_for(post: Post, title: str, content: str) -> str:
    return f"{marker(post.key)}-{revision(post)}-{words_digest(title, content)}"


def stamp_in(text: str) -> str:
    return found[0] if (found := STAMP.search(text)) else ""


def words_digest(title: str, content: str) -> str:
    """Of the words and links, which a site keeps when it rewrites the HTML that it is sent."""
    page = lxml.html.document_fromstring(f"<body>{content}")
    # Without their hosts, since Ghost adds its own to a link within the site.
    links = dict.fromkeys(_HOST.sub("", link.get("href", "")) for link in page.iter("a"))
    return digest("".join(f"{title}{page.text_content()}".split()), list(links))


def _record(held: Held, known: Record | None, *, slug: str = "") -> Record:
    """With `slug`, of our own write, just made."""
    written = known["written"] if known else {"stamps": [], "fingerprint": "", "slug": ""}
    # A stamp that we have seen before is not a lost write: somebody restored an old revision.
    is_lost_write = held.stamp not in written["stamps"] and held.stamp.endswith(held.words)
    if slug or is_lost_write:
        written = {
            "stamps": list(dict.fromkeys([*written["stamps"], held.stamp])),
            "fingerprint": held.fingerprint,
            "slug": slug or written["slug"],
        }
    record = Record(
        id=held.id,
        status=held.status,
        link=held.link,
        address=held.address,
        is_edited=held.has_autosave or held.fingerprint != written["fingerprint"],
        seen_as=held.fingerprint,
        written=written,
    )
    if held.status == "scheduled":
        record["goes_live_at"] = held.date
    return record


def _state(held: Held | None, known: Record | None) -> Record | None:
    if held:
        return _record(held, known)
    return {**known, "status": "gone", "is_edited": False} if known else None

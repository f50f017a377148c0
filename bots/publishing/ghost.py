"""Ghost, through its Admin API."""

import hmac
import json
import re
import time
from base64 import urlsafe_b64encode
from datetime import UTC, datetime
from mimetypes import guess_type
from typing import Any

import lxml.html
from aiohttp import FormData
from markdown_it.tree import SyntaxTreeNode as Node
from yarl import URL

from bots.platform import Finding
from bots.publishing.api import Api
from bots.publishing.cms import STAMP, Cms, Held, stamp_for, stamp_in, words_digest
from bots.publishing.destination import Image, Post, Refused, SiteError, Status
from bots.publishing.markup import (
    LISTS,
    Article,
    Upload,
    html,
    is_simple_list,
    lone_image,
    note_html,
)
from bots.publishing.names import digest, image_name
from bots.publishing.setup import problem

_STATUSES: dict[str, Status] = {"published": "live", "sent": "live", "scheduled": "scheduled"}
_LIMITS = {"title": 255, "custom_excerpt": 300}
_FORMATS = "html,lexical"


class Ghost(Cms):
    name = "ghost"
    label = "Ghost"

    def __init__(self, url: str, key: str) -> None:
        home = URL(url).with_user(None)
        self._home = home.with_path(re.sub(r"/ghost(/.*)?$|/$", "", home.path) + "/")
        self._api = Api(
            lambda path: self._home / f"ghost/api/admin/{path}/",
            lambda: {"Authorization": f"Ghost {_token(key)}", "Accept-Version": "v5.0"},
            [key.partition(":")[2]],
        )

    async def check(self) -> list[Finding]:
        subject = f"Ghost at {self._home}"
        try:
            await self._posts(limit=1)  # `site` would answer to any key
        except SiteError as error:
            return [Finding(subject, problem(self.name, error))]
        return [Finding(subject)]

    async def fetch(self, post_id: str) -> Held | None:
        found = await self._api.find(f"posts/{post_id}", formats=_FORMATS)
        return found and self._held(found["posts"][0])

    async def search(self, marker: str) -> Held | None:
        found = await self._posts(filter=f"codeinjection_foot:~'{marker}'", order="created_at asc")
        return next((held for held in found if held.stamp.startswith(marker)), None)

    async def upload(self, image: Image, held: Held | None) -> Upload:
        name = image_name(image)
        # Ghost cannot list its images. So look in the post, and where it puts this month's.
        page = lxml.html.fragment_fromstring(
            (held and held.fields["html"]) or "", create_parent=True
        )
        for source in (one.get("src", "") for one in page.iter("img")):
            if name.rpartition(".")[0] in source:
                return Upload(source)
        path = f"content/images/{datetime.now(UTC):%Y/%m}/{name}"
        if await self._api.is_image(self._home / path):
            return Upload(str(URL((await self._api.get("site"))["site"]["url"]) / path))
        form = FormData()
        form.add_field("file", image.data, filename=name, content_type=guess_type(name)[0])
        stored = await self._api.upload("images/upload", form, "images")
        return Upload(stored["images"][0]["url"])

    async def write(self, post: Post, body: Article, slug: str, held: Held | None) -> Held:
        content = _html(body)
        stamp = stamp_for(post, post.title, content)
        foot = (held and held.fields["codeinjection_foot"]) or ""
        fields = {
            "title": post.title,
            "html": content,
            "custom_excerpt": post.description or None,
            "tags": [{"name": name} for name in post.tags if name.strip()],
            # Ghost drops comments from the text, and a tag for each post would fill its list.
            "codeinjection_foot": (
                STAMP.sub(stamp, foot) if stamp_in(foot) else f"{foot}<!-- {stamp} -->"
            ),
        }
        for name, most in _LIMITS.items():
            if len(fields[name] or "") > most:
                raise Refused("invalid", f"{name}: at most {most} characters")
        # Without `source`, Ghost drops the HTML and reports success.
        return await self._send(held, fields | ({"slug": slug} if slug else {}), source="html")

    async def release(self, held: Held, at: datetime | None) -> Held:
        now = datetime.now(UTC)
        date = max(at or now, now).astimezone(UTC)
        status = "scheduled" if date > now else "published"
        return await self._send(held, {"status": status, "published_at": f"{date:%FT%T}.000Z"})

    async def _posts(self, **query: str | int) -> list[Held]:
        found = await self._api.get("posts", formats=_FORMATS, **query)
        if "posts" not in found:
            raise Refused("address")
        return [self._held(fields) for fields in found["posts"]]

    async def _send(self, held: Held | None, fields: dict[str, Any], **query: str) -> Held:
        """With no `newsletter` in the query, nothing is e-mailed."""
        method, path = ("PUT", f"posts/{held.id}") if held else ("POST", "posts")
        if held:  # Ghost refuses if somebody has saved since we looked
            fields = fields | {"updated_at": held.fields["updated_at"]}
        query["formats"] = _FORMATS
        answer = await self._api.write(method, path, {"posts": [fields]}, "posts", **query)
        return self._held(answer["posts"][0])

    def _held(self, fields: dict[str, Any]) -> Held:
        tags = [tag["id"] for tag in fields["tags"]]
        # Without the sizes that the editor gives each image once somebody has opened the post.
        content = re.sub(r'(<img [^>]* loading="lazy")[^>]*', r"\1", fields["html"] or "")
        return Held(
            id=fields["id"],
            status=_STATUSES.get(fields["status"], "draft"),
            link=f"{self._home}ghost/#/editor/post/{fields['id']}",
            address=fields["url"],
            date=fields["published_at"] or "",
            stamp=stamp_in(fields["codeinjection_foot"] or ""),
            words=words_digest(fields["title"], content),
            # Not `updated_at`, which has whole seconds and misses a change of tags.
            fingerprint=digest(fields["title"], content, fields["custom_excerpt"], tags),
            fields=fields,
        )


def _html(article: Article) -> str:
    parts = [html(block) if _converts(block) else _card(html(block)) for block in article.blocks]
    if article.notes:  # with no links back: the marks lose their ids
        notes = (
            f'<li id="note-{n}">{note_html(one)}</li>' for n, one in enumerate(article.notes, 1)
        )
        parts.append(_card(f"<hr><ol>{''.join(notes)}</ol>"))
    return "\n".join(parts)


def _converts(block: Node) -> bool:
    """Whether Ghost's editor can hold it. Of anything else it would run the words together."""
    if any(node.type == "image" for node in block.walk()):
        return bool(lone_image(block))
    if block.type == "blockquote":
        return [child.type for child in block.children] == ["paragraph"]
    if block.type in LISTS:  # it gives a list within a list the outer one's kind
        kinds = {node.type for node in block.walk() if node.type in LISTS}
        return is_simple_list(block) and len(kinds) == 1
    return block.type != "table"


def _card(markup: str) -> str:
    return f"<!--kg-card-begin: html-->\n{markup}\n<!--kg-card-end: html-->"


def _token(key: str) -> str:
    """A JWT. Ghost takes none that is over five minutes old."""
    key_id, _, secret = key.partition(":")
    now = int(time.time())
    parts = (
        {"alg": "HS256", "typ": "JWT", "kid": key_id},
        {"iat": now, "exp": now + 300, "aud": "/admin/"},
    )
    signed = ".".join(_base64(json.dumps(part).encode()) for part in parts)
    return f"{signed}.{_base64(hmac.digest(bytes.fromhex(secret), signed.encode(), 'sha256'))}"


def _base64(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")

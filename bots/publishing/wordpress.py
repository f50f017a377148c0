"""WordPress, through its REST API."""

import re
from base64 import b64encode
from dataclasses import replace
from datetime import UTC, datetime
from html import unescape
from mimetypes import guess_type
from pathlib import PurePosixPath
from typing import Any

from aiohttp import FormData
from yarl import URL

from bots.platform import Finding
from bots.publishing.api import Api
from bots.publishing.blocks import blocks, meaning, text
from bots.publishing.cms import Cms, Held, stamp_for, stamp_in, words_digest
from bots.publishing.destination import Image, Post, Refused, SiteError, Status
from bots.publishing.markup import Article, Upload
from bots.publishing.names import digest, image_name
from bots.publishing.setup import problem

_STATUSES: dict[str, Status] = {
    "publish": "live",
    "private": "live",
    "future": "scheduled",
    "trash": "gone",
}
_LIMITED = {"upload_files": "upload images", "publish_posts": "make a post live"}


class WordPress(Cms):
    name = "wordpress"
    label = "WordPress"

    def __init__(self, url: str, user: str, password: str) -> None:
        home = URL(url).with_user(None)
        self._home = home.with_path(
            re.sub(r"/(wp-admin|wp-json|wp-login\.php|index\.php)(/.*)?$|/$", "", home.path) + "/"
        )
        basic = b64encode(f"{user}:{password}".encode()).decode()
        self._api = Api(
            # Unlike /wp-json, this works whatever the site's permalinks are.
            lambda path: self._home.with_query(rest_route=f"/wp/v2/{path}"),
            lambda: {"Authorization": f"Basic {basic}"},
            [basic, password],
        )

    async def check(self) -> list[Finding]:
        subject = f"WordPress at {self._home}"
        try:
            may = await self._capabilities()
        except SiteError as error:
            return [Finding(subject, problem(self.name, error))]
        if not may.get("edit_posts"):
            return [Finding(subject, problem(self.name, Refused("permission")))]
        lacks = [deed for name, deed in _LIMITED.items() if not may.get(name)]
        return [Finding(subject, notes=tuple(f"Its role may not {deed}." for deed in lacks))]

    async def fetch(self, post_id: str) -> Held | None:
        fields = await self._api.find(f"posts/{post_id}", context="edit")
        return fields and await self._with_autosave(self._held(fields))

    async def search(self, marker: str) -> Held | None:
        await self._capabilities()  # a search answers a wrong password with "invalid parameter"
        found = await self._api.get(
            "posts", search=marker, status="any", context="edit", orderby="id", order="asc"
        )
        ours = [held for held in map(self._held, found) if held.stamp.startswith(marker)]
        return await self._with_autosave(ours[0]) if ours else None

    async def upload(self, image: Image, held: Held | None) -> Upload:
        name = image_name(image)
        slug = PurePosixPath(name).stem
        for media in await self._api.get("media", slug=slug):
            return Upload(media["source_url"], media["id"])
        form = FormData({"slug": slug, "alt_text": text(image.alt)})
        form.add_field("file", image.data, filename=name, content_type=guess_type(name)[0])
        media = await self._api.upload("media", form, "source_url")
        return Upload(media["source_url"], media["id"])

    async def write(self, post: Post, body: Article, slug: str, held: Held | None) -> Held:
        fields = {
            "title": text(post.title),
            "content": blocks(body, stamp_for(post, post.title, blocks(body, ""))),
            "excerpt": text(post.description),
            "tags": [await self._tag(name) for name in post.tags if name.strip()],
        }
        if slug:
            fields["slug"] = slug
        if held:  # with no status: "draft" would take a live post down
            return await self._post(f"posts/{held.id}", fields)
        return await self._post("posts", fields | {"status": "draft"})

    async def release(self, held: Held, at: datetime | None) -> Held:
        fields = {"status": "publish"}  # WordPress makes it "future" if its date is to come
        if (
            at
            or held.status == "scheduled"
            or datetime.fromisoformat(held.date) > datetime.now(UTC)
        ):
            date = (at or datetime.now(UTC)).astimezone(UTC)
            fields["date_gmt"] = date.strftime("%Y-%m-%dT%H:%M:%S")
        return await self._post(f"posts/{held.id}", fields)

    async def _capabilities(self) -> dict[str, bool]:
        user = await self._api.get("users/me", context="edit")
        if "capabilities" not in user:
            raise Refused("address")
        return dict(user["capabilities"])

    async def _tag(self, name: str) -> int:
        reply = await self._api.call("POST", "tags", {"name": text(name)}, tolerate=[400])
        if reply.status == 400 and reply.body.get("code") != "term_exists":
            raise self._api.refusal("invalid", reply)
        return int(reply.body.get("id") or reply.body["data"]["term_id"])

    async def _post(self, path: str, fields: dict[str, Any]) -> Held:
        return self._held(await self._api.write("POST", path, fields, "id"))

    async def _with_autosave(self, held: Held) -> Held:
        """What somebody else is typing in the editor is not in the post yet."""
        if held.status == "gone":
            return held
        autosaves = await self._api.get(f"posts/{held.id}/autosaves", context="edit")
        is_newer = any(one["modified_gmt"] >= held.fields["modified_gmt"] for one in autosaves)
        return replace(held, has_autosave=is_newer)

    def _held(self, fields: dict[str, Any]) -> Held:
        title, content, excerpt = (fields[name]["raw"] for name in ("title", "content", "excerpt"))
        return Held(
            id=str(fields["id"]),
            status=_STATUSES.get(fields["status"], "draft"),
            link=f"{self._home}wp-admin/post.php?post={fields['id']}&action=edit",
            address="" if fields["status"] == "private" else fields["link"],
            date=f"{fields['date_gmt']}+00:00",
            stamp=stamp_in(content),
            words=words_digest(unescape(title), content),
            # Not the time of change, which moves on a save that changes nothing.
            fingerprint=digest(title, meaning(content), excerpt, sorted(fields["tags"])),
            fields=fields,
        )

"""As much of the REST API of WordPress as Copydesk uses, with faults."""

from base64 import b64encode
from datetime import UTC, datetime

from aiohttp import web

from tests.servers.site import SiteServer

USER, PASSWORD = "copydesk", "abcd EFGH 1234 ijkl MNOP 5678"


class WordPressServer(SiteServer):
    """Started by `async with`. Its writes are named "create", "update", "release" and "upload"."""

    def __init__(self):
        super().__init__()
        self.posts = {}  # by id: dicts of title, content, excerpt, slug, status, tags and date_gmt
        self.media = []
        self.tags = []
        self._last_id = 0

    @property
    def env(self):
        return {
            "COPYDESK_WORDPRESS_URL": self.url,
            "COPYDESK_WORDPRESS_USER": USER,
            "COPYDESK_WORDPRESS_PASSWORD": PASSWORD,
        }

    def edit(self, post_id, **fields):
        """As a person does on the site. The status "publish" is live, and "trash" is gone."""
        self.posts[int(post_id)].update(fields)

    async def answer(self, request):
        basic = b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        if request.headers.get("Authorization") != f"Basic {basic}":
            return _error(401, "rest_not_logged_in", "You are not currently logged in.")
        match request.method, request.query["rest_route"].split("/")[3:]:
            case "GET", ["users", "me"]:
                may = dict.fromkeys(["edit_posts", "publish_posts", "upload_files"], True)
                return {"id": 1, "capabilities": may}
            case "GET", ["media"]:
                return [one for one in self.media if one["slug"] == request.query["slug"]]
            case "POST", ["media"]:
                return await self.write("upload", self._upload, await request.post())
            case "POST", ["tags"]:
                return self._tag((await request.json())["name"])
            case method, ["posts", *rest]:
                return await self._posts(request, method, rest)

    async def _posts(self, request, method, rest):
        if rest and int(rest[0]) not in self.posts:
            return _error(404, "rest_post_invalid_id", "Invalid post ID.")
        match method, rest:
            case "GET", []:
                kept = [post for post in self.posts.values() if post["status"] != "trash"]
                return [
                    self._shown(one) for one in kept if request.query["search"] in one["content"]
                ]
            case "GET", [number]:
                return self._shown(self.posts[int(number)])
            case "GET", [_, "autosaves"]:
                return []
            case "POST", []:
                return await self.write("create", self._create, await request.json())
            case "POST", [number]:
                fields = await request.json()
                name = "release" if "status" in fields else "update"
                return await self.write(name, self._update, self.posts[int(number)], fields)

    def _create(self, fields):
        self._last_id += 1
        post = self.posts[self._last_id] = {"id": self._last_id, "date_gmt": _now()}
        return self._update(post, fields)

    def _update(self, post, fields):
        post.update(fields, modified_gmt=_now())
        if post["status"] == "publish" and post["date_gmt"] > _now():
            post["status"] = "future"
        return self._shown(post)

    def _upload(self, form):
        file = form["file"]
        media = {"id": len(self.media) + 1, "slug": form["slug"], "alt_text": form["alt_text"]}
        self.media.append(media | {"source_url": f"{self.url}/uploads/{file.filename}"})
        return self.media[-1]

    def _tag(self, name):
        if name in self.tags:
            return _error(400, "term_exists", "It exists.", term_id=self.tags.index(name) + 1)
        self.tags.append(name)
        return {"id": len(self.tags)}

    def _shown(self, post):
        path = f"{post['slug']}/" if post["status"] == "publish" else f"?p={post['id']}"
        texts = {name: {"raw": post[name]} for name in ("title", "content", "excerpt")}
        return post | texts | {"link": f"{self.url}/{path}"}


def _now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S")


def _error(status, code, message, **data):
    body = {"code": code, "message": message, "data": {"status": status, **data}}
    return web.json_response(body, status=status)

"""Each destination with its server, and what a person can do there behind Copydesk's back."""

import asyncio
from base64 import b64decode, b64encode

import httpx2
import lxml.html
from yarl import URL

from bots.publishing.ghost import Ghost, _token
from bots.publishing.gitea import Gitea
from bots.publishing.github import GitHub
from bots.publishing.names import marker
from bots.publishing.pull_requests import PullRequests
from bots.publishing.static_site import Layout
from bots.publishing.wordpress import WordPress
from tests.servers import github, real_gitea

EDIT = "Words by hand."
LAYOUT = Layout("content/posts/{slug}.md")
HUGO_SITE = {
    "hugo.toml": b"disableKinds = ['taxonomy', 'term', 'home', 'section', 'rss', 'sitemap']\n",
    "layouts/_default/single.html": (
        b"<!doctype html><meta charset=utf-8><article><h1>{{ .Title }}</h1>{{ .Content }}</article>"
    ),
    "content/posts/old.md": (
        b"+++\ntitle = 'Old'\ndate = 2020-01-02\ndraft = true\nauthor = 'Team'\n+++\nOld words.\n"
    ),
}


def words(element):
    return " ".join(element.text_content().replace("\u2060", "").split())


class _Client:
    async def ask(self, method, url, body=None, **options):
        async with httpx2.AsyncClient(timeout=60) as client:
            return await client.request(method, url, json=body, **options)


class WordPressSite(_Client):
    def __init__(self, server):
        self.url, self._passwords = server["url"], server["passwords"]
        self.destination = self.as_role("author")  # who may not send every kind of HTML
        self.env = {
            "COPYDESK_WORDPRESS_URL": self.url,
            "COPYDESK_WORDPRESS_USER": "author",
            "COPYDESK_WORDPRESS_PASSWORD": self._passwords["author"],
        }

    def as_role(self, role):
        return WordPress(self.url, role, self._passwords[role])

    async def api(self, method, path, body=None, **query):
        query = {"rest_route": f"/wp/v2/{path}", "context": "edit", **query}
        auth = ("editor", self._passwords["editor"])
        reply = await self.ask(method, self.url, body, params=query, auth=auth)
        return reply.raise_for_status().json()

    async def text(self, record):
        return (await self.api("GET", f"posts/{record['id']}"))["content"]["raw"]

    async def edit(self, record):
        content = f"{await self.text(record)}<p>{EDIT}</p>"
        await self.api("POST", f"posts/{record['id']}", {"content": content})

    async def make_live(self, record):
        await self.api("POST", f"posts/{record['id']}", {"status": "publish"})

    async def remove(self, record):
        await self.api("DELETE", f"posts/{record['id']}")

    async def count(self, key):
        return len(await self.api("GET", "posts", status="any", search=marker(key)))

    async def page(self, record):
        return lxml.html.fromstring((await self.ask("GET", record["address"])).text)


class GhostSite(_Client):
    def __init__(self, server):
        self.url, self._key = server["url"], server["key"]
        self.destination = Ghost(self.url, self._key)

    async def api(self, method, path, fields=None, **query):
        reply = await self.ask(
            method,
            f"{self.url}/ghost/api/admin/{path}/",
            fields and {"posts": [fields]},
            params={"formats": "html", **query},
            headers={"Authorization": f"Ghost {_token(self._key)}"},
        )
        return reply.raise_for_status().content and reply.json()["posts"]

    async def fields(self, record):
        return (await self.api("GET", f"posts/{record['id']}"))[0]

    async def change(self, record, **fields):
        fields["updated_at"] = (await self.fields(record))["updated_at"]
        await self.api("PUT", f"posts/{record['id']}", fields, source="html")

    async def text(self, record):
        return (await self.fields(record))["html"]

    async def edit(self, record):
        await self.change(record, html=f"{await self.text(record)}<p>{EDIT}</p>")

    async def make_live(self, record):
        await self.change(record, status="published")

    async def remove(self, record):
        await self.api("DELETE", f"posts/{record['id']}")

    async def count(self, key):
        posts = await self.api("GET", "posts", limit=100)
        return sum(marker(key) in (post["codeinjection_foot"] or "") for post in posts)


class GiteaSite(_Client):
    def __init__(self, server, name):
        self._server, self._name = server, name
        self.destination = self.with_token(server["tokens"]["write"])
        self.env = {
            "COPYDESK_GITHUB_REPOSITORY": f"{server['url']}/{real_gitea.USER}/{name}",
            "COPYDESK_GITHUB_TOKEN": server["tokens"]["write"],
        }

    def with_token(self, token):
        page = URL(self._server["url"]) / real_gitea.USER / self._name
        return PullRequests(Gitea(page, token), LAYOUT)

    async def api(self, method, path, body=None, **query):
        path = path if path.startswith("/") else f"/repos/{real_gitea.USER}/{self._name}/{path}"
        headers = {"Authorization": f"token {self._server['tokens']['all']}"}
        url = f"{self._server['url']}/api/v1{path}"
        return await self.ask(method, url, body, params=query, headers=headers)

    async def create(self):
        await self.api("POST", "/user/repos", {"name": self._name, "private": True})
        files = [
            {"operation": "create", "path": path, "content": b64encode(data).decode()}
            for path, data in HUGO_SITE.items()
        ]
        (await self.api("POST", "contents", {"files": files})).raise_for_status()
        return self

    async def _file(self, record):
        pull = (await self.api("GET", f"pulls/{record['id']}")).json()
        branch = "main" if pull["merged"] else pull["head"]["ref"]
        path = f"contents/{record['written']['notes']['path']}"
        return path, branch, (await self.api("GET", path, ref=branch)).json()

    async def text(self, record):
        return b64decode((await self._file(record))[2]["content"]).decode()

    async def edit(self, record):
        path, branch, file = await self._file(record)
        content = b64encode(b64decode(file["content"]) + EDIT.encode()).decode()
        fields = {"branch": branch, "sha": file["sha"], "content": content}
        (await self.api("PUT", path, fields)).raise_for_status()

    async def make_live(self, record):
        fields = {"Do": "squash", "delete_branch_after_merge": True}
        while (reply := await self.api("POST", f"pulls/{record['id']}/merge", fields)).is_error:
            assert "try again later" in reply.text  # while it checks for conflicts
            await asyncio.sleep(0.1)

    async def remove(self, record):
        (await self.api("PATCH", f"pulls/{record['id']}", {"state": "closed"})).raise_for_status()

    async def count(self, key):
        pulls = (await self.api("GET", "pulls", state="open")).json()
        return sum(marker(key) in pull["head"]["ref"] for pull in pulls)


class GitHubSite:
    def __init__(self, server, layout=LAYOUT):
        self.server = server
        repository = GitHub(URL(server.url) / "team/site", github.TOKEN, URL(server.url))
        self.destination = PullRequests(repository, layout)

    def branch(self, record):
        pull = self.server.pulls[int(record["id"]) - 1]
        return "main" if pull["merged_at"] else pull["head"]["ref"]

    async def text(self, record):
        return self.server.files(self.branch(record))[record["written"]["notes"]["path"]].decode()

    async def edit(self, record):
        data = (await self.text(record) + EDIT).encode()
        self.server.push(self.branch(record), {record["written"]["notes"]["path"]: data})

    async def make_live(self, record):
        self.server.close(record["id"], merge=True)

    async def remove(self, record):
        self.server.close(record["id"])

    async def count(self, key):
        return sum(pull["state"] == "open" for pull in self.server.pulls)

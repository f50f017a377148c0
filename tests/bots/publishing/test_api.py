"""How each kind of answer is named, on a server that gives nothing else."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from aiohttp import FormData, web
from aiohttp.test_utils import RawTestServer
from yarl import URL

from bots.publishing import api
from bots.publishing.destination import Refused, Uncertain
from bots.publishing.ghost import Ghost
from bots.publishing.github import GitHub
from bots.publishing.pull_requests import PullRequests
from bots.publishing.wordpress import WordPress
from tests.bots.publishing.posts import short_post
from tests.bots.publishing.sites import LAYOUT
from tests.servers.programs import free_port

SECRET = "5ec2e7" * 4
DESTINATIONS = {
    "wordpress": lambda url: WordPress(str(url), "copydesk", SECRET),
    "ghost": lambda url: Ghost(str(url), f"abc:{SECRET}"),
    "github": lambda url: PullRequests(GitHub(url / "team/site", SECRET, url), LAYOUT),
}


@asynccontextmanager
async def serving(answer):
    async def handle(request):
        await request.read()
        return await answer(request) if callable(answer) else web.Response(**answer)

    async with RawTestServer(handle, host="127.0.0.1") as server:
        yield server.make_url("/")


def api_at(url):
    return api.Api(lambda path: url / path, dict, [])


@pytest.mark.parametrize(
    ("status", "text", "headers", "kind", "said"),
    [
        (401, '{"message": "Bad credentials"}', {}, Refused, "credentials: HTTP 401 Bad cred"),
        (403, "{}", {"X-Accepted-GitHub-Permissions": "a=write"}, Refused, "permission.*a=write"),
        (403, "{}", {"X-RateLimit-Remaining": "0"}, Refused, "rate_limit"),
        (429, "", {}, Refused, "rate_limit"),
        (403, "<title>Access denied</title><p>More", {}, Refused, "blocked.*Access denied$"),
        (301, "", {"Location": "/new?key=1"}, Refused, "address: HTTP 301 Redirected to /new$"),
        (422, '{"errors": ["Too", {"message": "long"}]}', {}, Refused, "invalid.*Too long"),
        (400, '{"errors": 1}', {}, Refused, "invalid: HTTP 400$"),
        (502, "Bad Gateway", {}, Uncertain, "server_error: HTTP 502 Bad Gateway"),
        (200, "<p>A home page", {}, Uncertain, "server_error: HTTP 200 A home page"),
        (200, '{"message": "Queued"}', {}, Uncertain, "server_error: HTTP 200 Queued"),
    ],
)
async def test_a_write_that_failed_names_its_cause(status, text, headers, kind, said):
    async with serving({"status": status, "text": text, "headers": headers}) as url:
        with pytest.raises(kind, match=said):
            await api_at(url).write("POST", "posts", {}, "id")


@pytest.mark.parametrize(
    ("status", "text", "kind", "cause"),
    [
        (413, "<title>Too Large</title>", Refused, "image"),
        (500, '{"message": "Not this type"}', Refused, "image"),
        (200, "{}", Uncertain, "server_error"),
    ],
)
async def test_an_upload_that_failed_names_its_cause(status, text, kind, cause):
    async with serving({"status": status, "text": text}) as url:
        with pytest.raises(kind, match=f"^{cause}"):
            await api_at(url).upload("media", FormData({"a": "b"}), "url")


async def test_only_a_write_that_was_sent_is_uncertain(monkeypatch):
    with pytest.raises(Refused, match="unreachable"):
        await api_at(URL(f"http://127.0.0.1:{free_port()}")).write("POST", "posts", {}, "id")

    monkeypatch.setattr(api, "SECONDS", 0.05)
    async with serving(lambda request: asyncio.Event().wait()) as url:
        with pytest.raises(Refused, match="timeout"):
            await api_at(url).get("posts")
        with pytest.raises(Uncertain, match="timeout"):
            await api_at(url).write("POST", "posts", {}, "id")


@pytest.mark.parametrize("name", DESTINATIONS)
async def test_an_error_that_repeats_the_credentials_is_shown_without_them(name):
    async def echo(request):
        return web.json_response({"message": request.headers["Authorization"]}, status=401)

    async with serving(echo) as url:
        with pytest.raises(Refused) as raised:
            await DESTINATIONS[name](url).save(short_post("key"))
    assert raised.value.detail.split()[3:] == ["[secret]"]


@pytest.mark.parametrize("name", DESTINATIONS)
@pytest.mark.parametrize("text", ["<p>A home page", "{}", "[]"])
async def test_doctor_knows_another_kind_of_server(name, text):
    async with serving({"text": text}) as url:
        [finding] = await DESTINATIONS[name](url).check()
    assert f"COPYDESK_{name.upper()}_" in finding.problem

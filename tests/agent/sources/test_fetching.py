"""Every name and address that is fetched here leads to the test's own server."""

import gzip
import socket

import aiohttp
import pytest

from agent.sources import fetching
from agent.sources.documents import MAX_BYTES, Document, Unreadable
from agent.sources.fetching import Fetcher, links_in
from tests.agent.sources.files import pdf_of
from tests.servers.web import HOST, WebServer

STORY = "Failed deploys fell by 40% once the team began to merge every day, the report says. " * 4


class FakeResolver(aiohttp.abc.AbstractResolver):
    async def resolve(self, host, port=0, family=socket.AF_INET):
        if host == "gone.test":
            raise OSError("no such host")
        where = {"hostname": host, "host": HOST, "port": port}
        return [{**where, "family": socket.AF_INET, "proto": 0, "flags": socket.AI_NUMERICHOST}]

    async def close(self):
        pass


@pytest.fixture(autouse=True)
def fake_dns(monkeypatch):
    monkeypatch.setattr(aiohttp.connector, "DefaultResolver", lambda loop: FakeResolver())


async def fetch(url):
    return await Fetcher([HOST]).fetch(url)


async def refusal(url, allowed=(HOST,)):
    with pytest.raises(Unreadable) as caught:
        await Fetcher(allowed).fetch(url)
    return caught.value.cause, caught.value.detail


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("See https://a.example/x. And (https://a.example/y), https://a.example/x!", ["x", "y"]),
        ("[one](https://a.example/x_(y)) <https://a.example/?a=1&b=2>", ["x_(y)", "?a=1&b=2"]),
        ("[https://a.example/x](https://a.example/x) **https://a.example/y**", ["x", "y"]),
        ("参考https://a.example/x，还有（https://a.example/y）。", ["x", "y"]),
        ("根据https://a.example/x和https://a.example/y写一篇", ["x", "y"]),
        ("https://a.example/wiki/主干。[文](https://a.example/Git分支)", ["wiki/主干", "Git分支"]),
        ("`https://a.example/x`\n```\nhttps://a.example/y\n\n```\nhttps://a.example/z", ["z"]),
        ("~~~\nhttps://a.example/x\n~~~\na ` and https://a.example/y", ["y"]),
        ("notes.md, me@a.example, ftp://a.example/x, https://", []),
    ],
)
def test_links_in_a_message(text, paths):
    assert links_in(text) == [f"https://a.example/{path}" for path in paths]


def test_links_to_intranet_names_and_ports_are_found():
    links = ["http://wiki/page", "http://127.0.0.1:8080/a"]
    assert links_in(" ".join(links)) == links


async def test_a_page_is_reduced_to_its_main_text(site):
    site.page("/new", "Merge daily", STORY, "Reviews got shorter too.")
    url = site.redirect("/old", "/new")
    text = f"# Merge daily\n\n{STORY.strip()}\n\nReviews got shorter too."
    assert await fetch(url) == Document("Merge daily", text, url)


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        ("部署失败率下降了四成。", "gbk", "; charset=gbk", ""),
        ("部署失败率下降了四成。", "utf-8", "; charset=nonsense", ""),
        ("毎日マージしています。", "shift_jis", "", "<meta charset=shift_jis>"),
        ("It’s a café.", "cp1252", "; charset=windows-1252", ""),
    ],
)
async def test_a_page_is_read_in_its_own_encoding(site, text, encoding, header, meta):
    html = f"<html><head>{meta}<title>{text}</title></head><body><p>{text}</p></body></html>"
    url = site.serve("/", html.encode(encoding), f"text/html{header}")
    assert await fetch(url) == Document(text, text, url)


async def test_files_are_read_by_their_type_or_else_their_name(site):
    url = site.serve("/report", pdf_of("Down 40%"), "application/pdf")
    assert await fetch(url) == Document("report", "Down 40%", url)
    url = site.serve("/a.CSV", "team,days\nWeb,3", "text/plain")
    assert (await fetch(url)).text == "team: Web; days: 3"
    named = {"Content-Disposition": 'attachment; filename="a.pdf"'}
    url = site.serve("/get", pdf_of("Down 40%"), "application/octet-stream", headers=named)
    assert (await fetch(url)).text == "Down 40%"


async def test_links_that_give_nothing_say_why(site):
    sign_in = "<html><title>Sign in</title><p>Enter your email to go on.</p></html>"
    assert await refusal(site.url("/missing")) == ("dead_link", "HTTP 404")
    assert await refusal(site.url(host="gone.test")) == ("dead_link", "no such host")
    assert await refusal(site.redirect("/loop", "/loop")) == ("dead_link", "too many redirects")
    assert await refusal("notes.md") == ("dead_link", "not a web address")
    assert await refusal(site.serve("/401", "", status=401)) == ("sign_in_page", "HTTP 401")
    assert await refusal(site.serve("/doc.pdf", sign_in)) == ("sign_in_page", "")
    assert await refusal(site.serve("/app", "<html><script>go()</script></html>")) == ("empty", "")
    assert await refusal(site.serve("/void", "")) == ("empty", "")
    assert await refusal(site.serve("/film", "x", "video/mp4")) == ("unsupported", "")
    assert await refusal(site.serve("/blob", "x", "application/octet-stream")) == (
        "unsupported",
        "",
    )


async def test_the_time_limit(site, monkeypatch):
    monkeypatch.setattr(fetching, "SECONDS", 0.05)
    assert await refusal(site.stall("/slow")) == ("dead_link", "timed out")


async def test_the_size_limit_counts_decompressed_bytes(site):
    body = b" " * (MAX_BYTES + 1)
    assert await refusal(site.serve("/big", body)) == ("too_big", "")
    packed = site.serve("/packed", gzip.compress(body, 1), headers={"Content-Encoding": "gzip"})
    assert await refusal(packed) == ("too_big", "")


@pytest.mark.parametrize("host", [HOST, f"[::ffff:{HOST}]", "looks-public.test"])
async def test_a_private_address_is_never_asked(site, host):
    assert await refusal(site.url("/", host=host), ["other.test"]) == ("private_address", "")
    assert site.requests == []


@pytest.mark.parametrize("host", [HOST, "intranet.test"])
async def test_an_allowed_host_cannot_redirect_to_a_private_one(site, host):
    site.redirect("/away", site.url("/secret", host=host))
    cause, _ = await refusal(site.url("/away", host="wiki.test"), ["Wiki.test"])
    assert cause == "private_address"
    assert [request.path for request in site.requests] == ["/away"]


async def test_a_public_address_needs_no_permission(site, monkeypatch):
    monkeypatch.setattr(fetching, "is_public_ip", lambda address: address == HOST)
    site.page("/", "News", STORY)
    assert (await Fetcher().fetch(site.url("/", host="news.test"))).title == "News"


async def test_a_proxy_in_the_environment_is_not_used(site, monkeypatch):
    async with WebServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url())
        monkeypatch.setenv("no_proxy", "")
        assert (await fetch(site.page("/", "News", STORY))).title == "News"
    assert proxy.requests == []

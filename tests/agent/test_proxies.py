"""The proxy variables, for the model and for search. The adapters' tests cover the platforms."""

import socket
from base64 import b64decode

import pytest

from agent.llm.client import Models
from agent.llm.hosted import Hosted
from agent.llm.types import ModelError
from agent.proxies import BadProxy, proxy_for
from agent.sources.documents import Unreadable
from agent.sources.search import Searxng
from tests.agent.llm.samples import PROMPT
from tests.servers.model import ModelServer
from tests.servers.proxy import Proxy


async def write_with(url):
    hosted = Hosted(model="writer", fast_model=None, api_key=None, base_url=url, silence=30)
    try:
        return await Models(hosted, context_tokens=4000, concurrency=1).write(PROMPT)
    finally:
        await hosted.close()


@pytest.mark.parametrize(
    ("variable", "scheme"),
    [
        ("HTTP_PROXY", "http://"),
        ("http_proxy", ""),
        ("ALL_PROXY", "socks5h://"),
        ("all_proxy", "socks://"),
        ("OPENAI_PROXY", "http://ann:secret@"),
    ],
)
async def test_the_model_and_search_go_through_the_proxy(monkeypatch, variable, scheme):
    async with ModelServer(lambda call: "Tea.") as server, Proxy() as proxy:
        monkeypatch.setenv(variable, scheme + proxy.address)
        assert await write_with(server.url) == "Tea."
        assert len(proxy.ports) == 1
        with pytest.raises(Unreadable, match="404"):
            await Searxng(server.url).search("tea")
        assert len(proxy.ports) == (1 if variable == "OPENAI_PROXY" else 2)


@pytest.mark.parametrize("scheme", ["http", "https", "socks5"])
async def test_a_proxy_that_is_down_is_an_ordinary_failure(monkeypatch, scheme):
    monkeypatch.setattr("agent.llm.client.FIRST_BACK_OFF_SECONDS", 0)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{address}")
        with pytest.raises(ModelError, match="through the proxy failed"):
            await write_with(f"http://{address}/v1")
        with pytest.raises(Unreadable):
            await Searxng(f"http://{address}").search("tea")


@pytest.mark.parametrize(
    ("no_proxy", "host", "is_direct"),
    [
        ("example.test", "api.example.test", True),
        ("a, *.example.test", "api.example.test", True),
        ("example.test:8080", "example.test:8080", True),
        ("a,127.0.0.0/8", "127.0.0.1:8080", True),
        ("a,*", "example.test", True),
        ("ample.test", "example.test", False),
    ],
)
def test_no_proxy(monkeypatch, no_proxy, host, is_direct):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.test:3128")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert proxy_for(f"https://{host}/v1") == (None if is_direct else "http://proxy.test:3128")


@pytest.mark.parametrize("value", ["ftp://ann:secret@proxy.test", "proxy.test:port", "http://["])
def test_a_proxy_that_cannot_be_used_is_named_without_its_password(monkeypatch, value):
    monkeypatch.setenv("HTTPS_PROXY", value)
    with pytest.raises(BadProxy, match=r"^HTTPS_PROXY is not a proxy") as caught:
        proxy_for("https://example.test")
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("login", ["corp\\ann:p#ss/@ä", "corp%5Cann:p%23ss%2F%40%C3%A4"])
async def test_a_login_may_be_written_as_it_is(monkeypatch, login):
    async with ModelServer(lambda call: "Tea.") as server, Proxy() as proxy:
        monkeypatch.setenv("HTTP_PROXY", f"http://{login}@{proxy.address}")
        assert await write_with(server.url) == "Tea."
        sent = server.calls[0].headers["Proxy-Authorization"].removeprefix("Basic ")
        assert b64decode(sent).decode() == "corp\\ann:p#ss/@ä"
        with pytest.raises(Unreadable, match="404"):
            await Searxng(server.url).search("tea")

"""aiohttp, through the proxy that the environment names. Only fetching a page goes round it."""

from typing import Any

import aiohttp
from aiohttp_socks import ProxyConnectionError, ProxyConnector, ProxyError, ProxyTimeoutError

from agent.proxies import proxy_for


class _Socks(ProxyConnector):
    """Fails as aiohttp does, which is what the SDKs expect."""

    async def connect(self, *arguments: Any, **options: Any) -> Any:
        try:
            return await super().connect(*arguments, **options)
        except (ProxyError, ProxyConnectionError, ProxyTimeoutError, EOFError) as error:
            raise aiohttp.ClientOSError("The SOCKS proxy gave no connection") from error


def route_to(url: str) -> dict[str, Any]:
    """The argument, if any, by which aiohttp's session or discord.py's client reaches a URL."""
    proxy = proxy_for(url)
    if proxy and proxy.startswith("socks"):
        return {"connector": _Socks.from_url(proxy, rdns=True)}
    return {"proxy": proxy} if proxy else {}


def session_for(url: str, *, seconds: float) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(seconds), **route_to(url))

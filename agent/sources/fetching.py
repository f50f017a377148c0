"""Find links in a message, and fetch them without reaching into the operator's network."""

import asyncio
import socket
from collections.abc import Collection
from contextlib import nullcontext
from http import HTTPStatus

import aiohttp
import regex
from linkify_it import LinkifyIt
from safehttpx import is_public_ip
from yarl import URL

from agent.document.markdown import code_in_message
from agent.sources.documents import MAX_BYTES, Document, Unreadable
from agent.sources.formats.file import File
from agent.sources.isolation import read_in_format
from agent.sources.reading import FORMATS, extension_of

SECONDS = 20
HEADERS = {"User-Agent": "Copydesk (fetches links that people share with it)"}
EXTENSIONS = {kind: name for name, known in FORMATS.items() for kind in known.media_types}

# Chinese puts no space around a link. Its punctuation ends one, and a new scheme starts one.
BOUNDARY = regex.compile(
    r"[，。、；：！？（）【】《》「」『』“”‘’…]|\*\*|(?<=\p{Han})(?=https?://)"
)
# "…/report写一篇" is a link and then a sentence, whereas "…/wiki/主干" is all link.
SENTENCE_AFTER = regex.compile(r"(?<=[A-Za-z0-9])\p{Han}.*")


def links_in(text: str) -> list[str]:
    """The web links in a message, in order and once each, but for those inside code."""
    if "://" not in text:  # LinkifyIt takes milliseconds to build
        return []
    for _, start, end in code_in_message(text):
        text = text[:start] + " " * (end - start) + text[end:]
    prose = BOUNDARY.sub(" ", text)
    links = (
        link.raw if prose.endswith("](", 0, link.index) else SENTENCE_AFTER.sub("", link.raw)
        for link in LinkifyIt(options={"fuzzy_link": False}).match(prose) or []
        if link.schema in ("http:", "https:")
    )
    return list(dict.fromkeys(links))


class Fetcher:
    """Fetches from public addresses, and from the hosts that the operator allows."""

    def __init__(self, allowed_hosts: Collection[str] = ()) -> None:
        self._allowed_hosts = {host.lower() for host in allowed_hosts}

    async def fetch(self, url: str, parsing: asyncio.Lock | None = None) -> Document:
        """Fetches that share a lock download side by side, but are parsed one at a time."""
        guard = AddressGuard(self._allowed_hosts)
        try:
            async with (
                aiohttp.ClientSession(
                    connector=aiohttp.TCPConnector(socket_factory=guard.open_socket),
                    middlewares=[guard.note_host],
                    timeout=aiohttp.ClientTimeout(total=SECONDS),
                    headers=HEADERS,
                    trust_env=False,  # a proxy would connect in our place, past the guard
                ) as session,
                session.get(url) as response,
            ):
                extension = _format_of(response)
                data = await _download(response)
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            if guard.refused:
                raise Unreadable("private_address") from error
            raise Unreadable("dead_link", describe(error)) from error
        title = url if extension == ".html" else URL(url).name or url
        async with parsing or nullcontext():
            return await read_in_format(extension, File(data, response.charset or ""), title, url)


class AddressGuard:
    """Judges the very address that a socket is for, so no DNS answer or redirect gets round it.

    One guard serves one fetch, whose requests follow each other.
    """

    def __init__(self, allowed_hosts: Collection[str]) -> None:
        self._allowed_hosts = allowed_hosts
        self._host_is_allowed = False
        self.refused = False

    async def note_host(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        self._host_is_allowed = request.url.host in self._allowed_hosts
        self.refused = False
        return await send(request)

    def open_socket(self, target: aiohttp.AddrInfoType) -> socket.socket:
        family, kind, protocol, _, address = target
        if not (self._host_is_allowed or is_public_ip(address[0])):
            self.refused = True
            raise PermissionError("not a public address")
        return socket.socket(family, kind, protocol)


def describe(error: Exception) -> str:
    """Why a request failed, without the URL or headers that aiohttp's own messages hold."""
    match error:
        case TimeoutError():
            return "timed out"
        case aiohttp.TooManyRedirects():
            return "too many redirects"
        case aiohttp.ClientConnectorDNSError():
            return "no such host"
        case aiohttp.ClientSSLError():
            return "TLS error"
        case aiohttp.NonHttpUrlClientError() | ValueError():
            return "not a web address"
        case _:
            return "connection failed"


def _format_of(response: aiohttp.ClientResponse) -> str:
    """The extension to read a response as, judged before any of it is downloaded."""
    if response.status == HTTPStatus.UNAUTHORIZED:
        raise Unreadable("sign_in_page", f"HTTP {response.status}")
    if response.status >= HTTPStatus.MULTIPLE_CHOICES:
        raise Unreadable("dead_link", f"HTTP {response.status}")
    disposition = response.content_disposition
    name = (disposition and disposition.filename) or response.url.name
    named = extension_of(name)
    # File hosts give these types to everything, so there the name knows better.
    vague = response.content_type in ("application/octet-stream", "application/zip", "text/plain")
    if vague and named and named in FORMATS:
        return named
    if response.content_type not in EXTENSIONS:
        raise Unreadable("unsupported")
    return EXTENSIONS[response.content_type]


async def _download(response: aiohttp.ClientResponse) -> bytes:
    if (response.content_length or 0) > MAX_BYTES:
        raise Unreadable("too_big")
    data = bytearray()
    async for chunk in response.content.iter_any():  # decompressed a piece at a time
        data += chunk
        if len(data) > MAX_BYTES:
            raise Unreadable("too_big")
    return bytes(data)

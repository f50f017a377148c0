"""Web search, through Tavily or a SearXNG instance."""

from collections.abc import Iterable
from typing import Any, Protocol

import aiohttp
from pydantic import BaseModel, ValidationError

from agent.http import session_for
from agent.proxies import BadProxy
from agent.sources.documents import Document, Unreadable
from agent.sources.fetching import describe

MAX_RESULTS = 5
MAX_RESULT_CHARACTERS = 100_000  # a result can be a whole book
SECONDS = 20
TAVILY_QUERY_CHARACTERS = 400


class WebSearch(Protocol):
    async def search(self, query: str) -> list[Document]:
        """The best few results, or `Unreadable("search_failed")`."""


class Tavily:
    """Gives the text of each page where Tavily has it, and otherwise its excerpt."""

    def __init__(self, api_key: str, url: str = "https://api.tavily.com") -> None:
        self._api_key = api_key
        self._endpoint = f"{url.rstrip('/')}/search"

    async def search(self, query: str) -> list[Document]:
        reply = await _ask(
            "POST",
            self._endpoint,
            headers={"Authorization": f"Bearer {self._api_key}"},
            json={
                "query": query[:TAVILY_QUERY_CHARACTERS],
                "max_results": MAX_RESULTS,
                "include_raw_content": True,
            },
        )
        return _documents(reply.results)


class Searxng:
    """Gives each result's snippet. The instance must list `json` among its `search.formats`."""

    def __init__(self, url: str) -> None:
        self._endpoint = f"{url.rstrip('/').removesuffix('/search')}/search"

    async def search(self, query: str) -> list[Document]:
        # To SearXNG, a word that starts with one of these is a command: "!!g" even redirects.
        words = (word.lstrip("!:<") for word in query.split())
        reply = await _ask("GET", self._endpoint, params={"q": " ".join(words), "format": "json"})
        if reply.unresponsive_engines and not reply.results:
            raise Unreadable("search_failed", "its engines did not answer")
        return _documents(reply.results)


class _Result(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    raw_content: str | None = None  # Tavily only


class _Reply(BaseModel):
    results: list[_Result]
    unresponsive_engines: list[object] = []  # SearXNG only


async def _ask(method: str, url: str, **request: Any) -> _Reply:
    try:
        async with (
            session_for(url, seconds=SECONDS) as session,
            session.request(method, url, **request) as response,
        ):
            if not response.ok:
                raise Unreadable("search_failed", f"HTTP {response.status}")
            return _Reply.model_validate_json(await response.read())
    except ValidationError:
        raise Unreadable("search_failed", "not a search reply") from None
    except BadProxy as error:
        raise Unreadable("search_failed", str(error)) from None
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        # The original would take the key and the query into any logged traceback.
        raise Unreadable("search_failed", describe(error)) from None


def _documents(results: Iterable[_Result]) -> list[Document]:
    found: dict[str, Document] = {}
    for result in results:
        url, text = result.url or "", (result.raw_content or result.content or "").strip()
        if text and url.startswith(("http://", "https://")):
            found.setdefault(url, Document(result.title or url, text[:MAX_RESULT_CHARACTERS], url))
    return list(found.values())[:MAX_RESULTS]

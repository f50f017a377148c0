"""Calls to a site's JSON API, whose failures become named causes without credentials."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import aiohttp
import lxml.html
from lxml.etree import LxmlError
from yarl import URL

from agent.http import session_for
from agent.proxies import BadProxy
from bots.publishing.destination import Cause, Refused, SiteError, Uncertain

SECONDS = 60.0
DETAIL_CHARACTERS = 300
_CAUSES: dict[int, Cause] = {
    401: "credentials",
    403: "permission",
    404: "address",
    405: "address",
    423: "permission",
    429: "rate_limit",
}


class Reply(NamedTuple):
    status: int
    body: Any


@dataclass(frozen=True)
class Api:
    url_of: Callable[[str], URL]
    headers: Callable[[], Mapping[str, str]] = field(repr=False)
    secrets: Sequence[str] = field(repr=False)

    async def get(self, path: str, **query: str | int) -> Any:
        return (await self.call("GET", path, query=query)).body

    async def find(self, path: str, **query: str | int) -> Any:
        """Like `get`, but None for what is not there."""
        status, body = await self.call("GET", path, query=query, tolerate=[404])
        return None if status == 404 else body

    async def write(
        self, method: str, path: str, body: Mapping[str, Any], expected: str, **query: str
    ) -> Any:
        """Only an answer with the `expected` field counts as success."""
        return self._with(expected, await self.call(method, path, body, query=query))

    async def upload(self, path: str, form: aiohttp.FormData, expected: str) -> Any:
        try:
            reply = await self.call("POST", path, form, tolerate=[500])
        except Refused as error:
            raise (Refused("image", error.detail) if error.cause == "invalid" else error) from None
        if reply.status == 500:  # as WordPress answers a type or a size that it does not take
            raise self.refusal("image", reply)
        return self._with(expected, reply)

    async def is_image(self, url: URL) -> bool:
        """Asks without credentials."""
        with suppress(aiohttp.ClientError, OSError):
            async with (
                session_for(str(url), seconds=SECONDS) as session,
                session.head(url) as response,
            ):
                return response.status == 200 and response.content_type.startswith("image/")
        return False

    async def call(
        self,
        method: str,
        path: str,
        body: Mapping[str, Any] | aiohttp.FormData | None = None,
        *,
        query: Mapping[str, str | int] | None = None,
        tolerate: Sequence[int] = (),
    ) -> Reply:
        """Only JSON is an answer: firewalls and wrong addresses send pages, even with 200."""
        url = self.url_of(path).update_query(query or {})
        is_form = isinstance(body, aiohttp.FormData)
        headers = {"User-Agent": "Copydesk", "Accept": "application/json", **self.headers()}
        failure = Refused if method == "GET" else Uncertain
        try:
            async with (
                session_for(str(url), seconds=SECONDS) as session,
                session.request(
                    method,
                    url,
                    headers=headers,
                    data=body if is_form else None,
                    json=None if is_form else body,
                    allow_redirects=False,  # the credentials are for this address alone
                ) as response,
            ):
                text = (await response.read()).decode("utf-8-sig", "replace")
        except (BadProxy, aiohttp.ClientConnectorError) as error:
            raise Refused("unreachable", self._safe(str(error))) from None
        except aiohttp.ClientHttpProxyError as error:  # its text has the proxy's password
            raise Refused("unreachable", f"The proxy answered {error.status}") from None
        except TimeoutError:
            raise failure("timeout") from None
        except (aiohttp.ClientError, OSError) as error:
            raise failure("server_error", type(error).__name__) from None
        answer = _json(text)
        if answer is not None and (response.status < 300 or response.status in tolerate):
            return Reply(response.status, answer)
        words = _page_title(text) if answer is None else _message(answer)
        raise self._error(response, answer is not None, words, failure)

    def refusal(self, cause: Cause, reply: Reply) -> Refused:
        return Refused(cause, self._safe(f"HTTP {reply.status} {_message(reply.body)}"))

    def _with(self, expected: str, reply: Reply) -> Any:
        if expected not in reply.body:
            raise Uncertain("server_error", self.refusal("server_error", reply).detail)
        return reply.body

    def _error(
        self, response: aiohttp.ClientResponse, is_json: bool, words: str, failure: type[SiteError]
    ) -> SiteError:
        status, headers = response.status, response.headers
        if 300 <= status < 400:
            words = f"Redirected to {headers.get('Location', '').partition('?')[0]}"
        elif needed := headers.get("X-Accepted-GitHub-Permissions"):
            words += f" (needs {needed})"
        detail = self._safe(f"HTTP {status} {words}")
        if status >= 500 or (status < 300 and failure is Uncertain):
            return failure("server_error", detail)
        if status < 400:
            return Refused("address", detail)
        is_spent = "Retry-After" in headers or headers.get("X-RateLimit-Remaining") == "0"
        if status == 403 and (is_spent or "rate limit" in words):
            return Refused("rate_limit", detail)
        if status in (403, 406) and not is_json:
            return Refused("blocked", detail)
        return Refused(_CAUSES.get(status, "invalid"), detail)

    def _safe(self, text: str) -> str:
        """An error page may repeat the request's headers."""
        for secret in self.secrets:
            text = text.replace(secret, "[secret]")
        text = re.sub(r"eyJ[\w-]+\.[\w-]+\.[\w-]+", "[secret]", text)  # a JWT, made per request
        return " ".join(text.split())[:DETAIL_CHARACTERS]


def _json(text: str) -> Any:
    with suppress(ValueError):
        if isinstance(answer := json.loads(text), dict | list):
            return answer
    return None


def _page_title(text: str) -> str:
    with suppress(LxmlError, ValueError):
        page = lxml.html.document_fromstring(text)
        return page.findtext(".//title") or page.text_content()
    return ""


def _message(answer: Any) -> str:
    """All four APIs put their words under `message`, at the top or in a list of `errors`."""
    if not isinstance(answer, dict):
        return answer if isinstance(answer, str) else ""
    errors = answer.get("errors")
    parts = [
        answer.get("message"),
        answer.get("context"),
        *map(_message, errors if isinstance(errors, list) else ()),
    ]
    return " ".join(part for part in parts if part and isinstance(part, str))

"""The HTTP side of a hosted model. Only this module imports langchain-openai and its SDK."""

import asyncio
import ssl
import time
from collections.abc import AsyncGenerator
from typing import Any

import httpx2
import openai
from langchain_openai import ChatOpenAI
from socksio import SOCKSError

from agent.llm.failures import Complaint
from agent.llm.types import Setback

AT_ONCE_SECONDS = 0.002  # a read that takes longer had to wait for the server
LONGEST_GATHERING_SECONDS = 0.25


class Connection:
    def __init__(self, *, url: str, key: str, proxy: str | None, model: str) -> None:
        async def api_key() -> str:  # with this in place of a string, no blocking client is built
            return key

        # ChatOpenAI's own client is shared by the whole process, and so could not be closed.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=20)
        transport = httpx2.AsyncHTTPTransport(proxy=proxy, limits=limits)
        self._http = openai.DefaultAsyncHttpxClient(transport=transport)
        self._route = " through the proxy" if proxy else ""
        chat = ChatOpenAI(
            model=model,
            api_key=api_key,
            base_url=url,
            openai_proxy=None,
            http_async_client=self._http,
            http_socket_options=(),
            max_retries=0,
            timeout=None,
        )
        self._completions = chat.async_client.with_streaming_response

    async def post(self, step: str, body: dict[str, Any]) -> AsyncGenerator[bytes, None]:
        """The response's body as it arrives, or a Complaint."""
        # As extra_body, the parameters go out as they are.
        sending = self._completions.create(
            model=body["model"],
            messages=[],
            extra_body=body,
            extra_headers={"X-Copydesk-Step": step},
        )
        try:
            async with sending as response:
                began, asked = 0.0, time.monotonic()
                async for data in response.http_response.aiter_bytes():
                    now = time.monotonic()
                    began = began or now
                    yield data
                    # Waking up costs far more than reading, so tokens are left to gather.
                    if now - asked > AT_ONCE_SECONDS:
                        await asyncio.sleep(min((now - began) / 10, LONGEST_GATHERING_SECONDS))
                    asked = time.monotonic()
        except openai.APIStatusError as error:
            answer = error.response
            raise Complaint(answer.status_code, answer.text, answer.headers) from None
        except (openai.APIConnectionError, httpx2.HTTPError, SOCKSError, OSError) as error:
            why = ": its certificate is not trusted" if _is_untrusted(error) else ""
            detail = f"the connection to the server{self._route} failed{why}"
            raise Setback("server_down", detail) from None

    async def close(self) -> None:
        await self._http.aclose()


def _is_untrusted(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, ssl.SSLCertVerificationError)
        or _is_untrusted(error.__cause__ or error.__context__)
    )

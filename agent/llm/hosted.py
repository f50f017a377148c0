"""Any OpenAI-compatible server, through ChatOpenAI's client."""

import asyncio
import json
import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from agent.llm.dialect import Dialect
from agent.llm.failures import Complaint, diagnose, partial_reply
from agent.llm.stream import Reader, Reported
from agent.llm.types import Piece, Prompt, Request, Setback
from agent.proxies import proxy_for

if TYPE_CHECKING:
    from agent.llm.connection import Connection

log = logging.getLogger(__name__)

OPENAI_URL = "https://api.openai.com/v1"
PATIENCE = 10  # times the silence: for a server that shows life, or thinks, but writes nothing
LAST_EVENT_SECONDS = 10
# A server may ignore the cap, or leave reasoning out of it. These bound a reply all the same.
CHARACTERS_PER_TOKEN, SPARE_CHARACTERS, MOST_THOUGHT_CHARACTERS = 8, 50_000, 600_000


class Hosted:
    def __init__(
        self,
        *,
        model: str,
        fast_model: str | None,
        api_key: str | None,
        base_url: str | None,
        silence: float,
        effort: str = "default",
        fast_effort: str = "default",
    ) -> None:
        self._model = model
        self._fast_model = fast_model or model
        self._key = api_key or "no-key-needed"  # the client insists on having one
        self._url = base_url or OPENAI_URL
        self._proxy = proxy_for(self._url, variable="OPENAI_PROXY")
        self._silence = silence
        self._connecting: asyncio.Task[Connection] | None = None
        nests_effort = urlsplit(self._url).hostname == "openrouter.ai"
        self._usual = Dialect(effort=effort, fast_effort=fast_effort, nests_effort=nests_effort)
        self._dialects = dict.fromkeys((self._model, self._fast_model), self._usual)

    def model_for(self, prompt: Prompt) -> str:
        return self._fast_model if prompt.fast else self._model

    def quirks(self, model: str) -> list[str]:
        return self._dialects[model].departures_from(self._usual)

    def connect(self) -> "asyncio.Task[Connection]":
        """The client takes seconds to import, so that is done once, and off the event loop."""
        self._connecting = self._connecting or asyncio.create_task(asyncio.to_thread(self._load))
        return self._connecting

    async def stream(self, request: Request) -> AsyncGenerator[Piece, None]:
        dialect = known = self._dialects[request.model]
        while True:
            has_begun = False
            try:
                async with aclosing(self._stream(request, dialect)) as pieces:
                    async for piece in pieces:
                        has_begun = True
                        yield piece
                break
            except Complaint as complaint:
                if piece_so_far := partial_reply(complaint):
                    yield replace(piece_so_far, text="") if has_begun else piece_so_far
                    break
                failure = diagnose(complaint, request, key=self._key)
                negotiable = failure.cause == "bad_request" or complaint.status in (500, 501)
                adapted = negotiable and not has_begun and dialect.adapted(request, complaint)
                if not adapted:
                    raise failure from None
                dialect = adapted
        # Only a change that helped is remembered.
        if dialect != known:
            log.info("%s needs %s", request.model, dialect)
            self._dialects[request.model] = dialect

    async def close(self) -> None:
        if self._connecting:
            await (await self._connecting).close()

    def _load(self) -> "Connection":
        from agent.llm.connection import Connection

        return Connection(url=self._url, key=self._key, proxy=self._proxy, model=self._model)

    async def _stream(self, request: Request, dialect: Dialect) -> AsyncGenerator[Piece, None]:
        connection = await asyncio.shield(self.connect())
        reader, clock = Reader(request.model), asyncio.get_running_loop().time
        patience = PATIENCE * self._silence
        # Hidden reasoning and an unstreamed reply are both silent until they are over.
        is_quiet = request.thinks or not dialect.streams
        stalled_at = clock() + patience
        text_left = CHARACTERS_PER_TOKEN * request.max_tokens + SPARE_CHARACTERS
        thoughts_left = MOST_THOUGHT_CHARACTERS
        async with aclosing(connection.post(request.step, dialect.body(request))) as body:
            while not reader.is_done:
                deadline = stalled_at if is_quiet else min(stalled_at, clock() + self._silence)
                try:
                    async with asyncio.timeout_at(deadline):
                        data = await anext(body, None)
                except TimeoutError:
                    if reader.has_finish:
                        return
                    if deadline < stalled_at:
                        raise Setback("silence", f"nothing came for {self._silence:g} s") from None
                    raise Setback("silence", f"nothing was written for {patience:g} s") from None
                for piece in _read(reader, data):
                    yield piece
                    is_quiet = is_quiet and not piece.text
                    if piece.text.strip() or piece.thoughts.strip():
                        stalled_at = clock() + patience
                    if piece.finish:  # only the token counts are still to come
                        stalled_at = clock() + min(LAST_EVENT_SECONDS, patience)
                    text_left -= len(piece.text)
                    thoughts_left -= len(piece.thoughts)
                if data is None:
                    return
                if min(text_left, thoughts_left) < 0:
                    yield Piece(finish="cut_off")
                    return
            await _drain(body)


def _read(reader: Reader, data: bytes | None) -> list[Piece]:
    try:
        return reader.end() if data is None else reader.feed(data)
    except Reported as error:
        raise Complaint(0, json.dumps(error.body, ensure_ascii=False), {}) from None
    except (ValueError, TypeError, LookupError, AttributeError):
        raise Setback("server_down", "the server's answer was not a chat completion") from None


async def _drain(body: AsyncGenerator[bytes, None]) -> None:
    """A connection can be used again only once its response has been read to the end."""
    try:
        async with asyncio.timeout(0.2):
            async for _ in body:
                pass
    except (TimeoutError, Setback):
        pass  # the reply is whole in any case

"""Any OpenAI-compatible server, through ChatOpenAI."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator

import openai
from langchain_core.messages import AIMessageChunk
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from agent.llm.dialect import Dialect
from agent.llm.failures import diagnose
from agent.llm.types import FINISHES, Piece, Prompt, Request, Setback, Usage

log = logging.getLogger(__name__)


class Hosted:
    def __init__(
        self,
        *,
        model: str,
        fast_model: str | None,
        api_key: str | None,
        base_url: str | None,
        silence: float,
    ) -> None:
        self._model = model
        self._fast_model = fast_model or model
        self._key = api_key or "no-key-needed"  # the client insists on having one
        self._silence = silence
        # ChatOpenAI's own client is shared by the whole process, and so could not be closed.
        self._http = openai.DefaultAsyncHttpxClient()
        self._chats = {
            name: ChatOpenAI(
                model=name,
                api_key=SecretStr(self._key),
                base_url=base_url,
                http_async_client=self._http,
                http_socket_options=(),
                max_retries=0,
                stream_chunk_timeout=None,  # its `wait_for` can swallow a cancellation
                use_responses_api=False,
                # The dialect decides on these two.
                temperature=None,
                stream_usage=False,
            )
            for name in {self._model, self._fast_model}
        }
        self._dialects = dict.fromkeys(self._chats, Dialect())

    def model_for(self, prompt: Prompt) -> str:
        return self._fast_model if prompt.fast else self._model

    async def stream(self, request: Request) -> AsyncGenerator[Piece, None]:
        dialect = known = self._dialects[request.model]
        while True:
            try:
                async for piece in self._stream(request, dialect):
                    yield piece
                break
            except openai.APIError as error:
                failure = diagnose(error, model=request.model, key=self._key)
                negotiable = isinstance(error, openai.APIStatusError) and (
                    failure.cause == "bad_request" or error.status_code in (500, 501)
                )
                if not (adapted := negotiable and dialect.adapted(request, failure.said)):
                    raise failure from None
                dialect = adapted
        # Only a change that helped is remembered.
        if dialect != known:
            log.info("%s needs %s", request.model, dialect)
            self._dialects[request.model] = dialect

    async def close(self) -> None:
        await self._http.aclose()

    async def _stream(self, request: Request, dialect: Dialect) -> AsyncGenerator[Piece, None]:
        # As extra_body, the parameters go out as they are and the reply comes back as it is.
        # Otherwise ChatOpenAI renames the cap, and raises on JSON that is fenced or cut off.
        chunks = self._chats[request.model].astream(
            request.messages,
            extra_body=dialect.parameters(request),
            extra_headers={"X-Copydesk-Step": request.step},
        )
        try:
            while chunk := await self._next(chunks):
                yield _piece(chunk, request.model)
        except TimeoutError:
            raise Setback("silence", f"nothing came for {self._silence:g} s") from None
        except (ValueError, TypeError, LookupError, AttributeError):
            # What the client raises on HTTP 200 with a body of some other shape.
            raise Setback("server_down", "the server's answer was not a chat stream") from None

    async def _next(self, chunks: AsyncIterator[AIMessageChunk]) -> AIMessageChunk | None:
        async with asyncio.timeout(self._silence):
            return await anext(chunks, None)


def _piece(chunk: AIMessageChunk, model: str) -> Piece:
    about, counts = chunk.response_metadata, chunk.usage_metadata
    refused = about.get("normalized_finish_reason") == "refusal"  # OpenAI refuses with "stop"
    usage = None
    if counts and counts["total_tokens"]:
        usage = Usage(model, counts["input_tokens"], counts["output_tokens"])
    finish = "refused" if refused else FINISHES.get(about.get("finish_reason", ""))
    return Piece(str(chunk.text), finish, usage)

"""A loopback OpenAI-compatible server that says what a script tells it to."""

import asyncio
import inspect
import json
import math
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web

KEY = "sk-loopback-0123456789"


@dataclass
class Call:
    step: str
    body: dict
    headers: dict
    started: float = field(default_factory=time.monotonic)
    ended: float | None = None
    text: str = ""  # what has been sent so far
    delivered: bool = False  # the reply was sent up to and including its finish reason

    @property
    def model(self):
        return self.body["model"]

    @property
    def cap(self):
        return self.body.get("max_tokens") or self.body["max_completion_tokens"]

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def user(self):
        return "\n".join(one["content"] for one in self.messages if one["role"] == "user")

    @property
    def input_tokens(self):
        return sum(len(_tokens(message["content"])) for message in self.messages)

    @property
    def output_tokens(self):
        return len(_tokens(self.text))


@dataclass
class Says:
    """A streamed reply. A script's plain str or dict is short for one of these."""

    text: str | dict = ""
    finish: str | None = "stop"
    usage: bool = True
    delta: str = "content"  # or "refusal", or "reasoning_content"
    thinks: int = 0  # tokens of hidden reasoning, which count against the cap


@dataclass
class CutOff(Says):
    """The text, which then runs into the token cap."""

    finish: str | None = "length"


@dataclass
class Unfinished(Says):
    """The text, in a stream that closes with neither a finish reason nor `[DONE]`."""

    finish: str | None = None
    usage: bool = False


class Dropped(Unfinished):
    """The text, and then the connection is lost."""


class Hang(Unfinished):
    """The text, if any, and then silence for good."""


@dataclass
class Raw:
    """HTTP 200 with these strings or bytes, one write each. They may go on for ever."""

    parts: Iterable
    pause: float = 0
    content_type: str = "text/event-stream"


@dataclass
class Status:
    """An HTTP error. A str is the error's message, and a dict is the whole body."""

    status: int
    body: str | dict = "Something went wrong."
    headers: dict = field(default_factory=dict)


@dataclass
class Garbage:
    """HTTP 200 with this body."""

    body: str = "<html>Welcome to the proxy</html>"
    content_type: str = "text/html"


class ModelServer:
    """Started by `async with`. An exception in the script is HTTP 400, and is raised on exit."""

    def __init__(self, script, *, first_token_seconds=0, tokens_per_second=None, by_token=False):
        self.script = script
        self.first_token_seconds = first_token_seconds
        self.tokens_per_second = tokens_per_second
        self.by_token = by_token  # a chunk for each token, as real servers send
        self.calls = []
        self._script_errors = []

    async def __aenter__(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/v1/chat/completions", self._complete)
        self._runner = web.AppRunner(
            app, handler_cancellation=True, shutdown_timeout=0.05, access_log=None
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()
        if self._script_errors:
            raise self._script_errors[0]

    @property
    def env(self):
        return {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": self.url, "COPYDESK_MODEL": "scripted"}

    async def _complete(self, request):
        step = request.headers.get("X-Copydesk-Step", "")
        call = Call(step, await request.json(), dict(request.headers))
        self.calls.append(call)
        try:
            match await self._run_script(call):
                case Status(status, body, headers):
                    body = {"error": {"message": body}} if isinstance(body, str) else body
                    return web.json_response(body, status=status, headers=headers)
                case Garbage(body, content_type):
                    return web.Response(text=body, content_type=content_type)
                case Raw() as raw:
                    return await _send_raw(request, raw)
                case Says(thinks=thinks) if thinks and thinks >= call.cap:
                    return await self._stream(request, call, CutOff(thinks=call.cap))
                case reply:
                    return await self._stream(request, call, reply)
        finally:
            call.ended = time.monotonic()

    async def _run_script(self, call):
        try:
            reply = self.script(call)
            reply = await reply if inspect.isawaitable(reply) else reply
            reply = Says(reply) if isinstance(reply, str | dict) else reply
            assert isinstance(reply, Says | Status | Garbage | Raw), f"{call.step}: got {reply!r}"
        except Exception as error:
            self._script_errors.append(error)
            return Status(400, "The script failed.")
        return reply

    async def _stream(self, request, call, reply):
        if not call.body.get("stream"):
            return _whole(call, reply)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})

        async def send(**fields):
            chunk = {"id": "1", "object": "chat.completion.chunk", "model": call.model, **fields}
            await response.write(f"data: {json.dumps(chunk)}\n\n".encode())

        def choice(delta, finish=None):
            return [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": finish}]

        try:
            await response.prepare(request)
            async for text in self._paced(reply.text):
                await send(choices=choice({reply.delta: text}))
                call.text += text
            if isinstance(reply, Hang):
                await asyncio.Event().wait()
            if isinstance(reply, Dropped):
                request.transport.close()
                return response
            if reply.finish:
                await send(choices=choice({}, reply.finish))
                call.delivered = True
            if reply.usage and call.body.get("stream_options", {}).get("include_usage"):
                await send(choices=[], usage=_usage(call, reply))
            await response.write_eof(b"" if isinstance(reply, Unfinished) else b"data: [DONE]\n\n")
        except ConnectionError:
            pass  # the client has gone, and `delivered` says how far it got
        return response

    async def _paced(self, text):
        tokens = _tokens(_as_text(text))
        rate = self.tokens_per_second
        # Twenty chunks a second when paced, and three in all when not: chunks cost CPU.
        size = 1 if self.by_token else max(1, math.ceil(rate / 20 if rate else len(tokens) / 3))
        await asyncio.sleep(self.first_token_seconds)
        began = time.monotonic()
        for start in range(0, len(tokens), size):
            chunk = tokens[start : start + size]
            if rate:
                await asyncio.sleep(began + (start + len(chunk)) / rate - time.monotonic())
            yield "".join(chunk)


def _tokens(text):
    """Four ASCII characters, or one of any other kind."""
    return re.findall(r"[\x00-\x7f]{1,4}|.", text, re.DOTALL)


def _as_text(said):
    return said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)


def _usage(call, reply):
    written = call.output_tokens + reply.thinks
    return {
        "prompt_tokens": call.input_tokens,
        "completion_tokens": written,
        "total_tokens": call.input_tokens + written,
        "completion_tokens_details": {"reasoning_tokens": reply.thinks},
    }


def _whole(call, reply):
    call.text, call.delivered = _as_text(reply.text), True
    message = {"role": "assistant", reply.delta: call.text}
    choice = {"index": 0, "message": message, "finish_reason": reply.finish}
    body = {"id": "1", "object": "chat.completion", "model": call.model, "choices": [choice]}
    return web.json_response(body | {"usage": _usage(call, reply)})


async def _send_raw(request, raw):
    response = web.StreamResponse(headers={"Content-Type": raw.content_type})
    with suppress(ConnectionError):
        await response.prepare(request)
        for part in raw.parts:
            await response.write(part if isinstance(part, bytes) else part.encode())
            await asyncio.sleep(raw.pause)
    return response

"""The one way to a model: every request is sized, queued, metered and retried here."""

import asyncio
import copy
import logging
import random
from contextlib import aclosing
from typing import Self

from agent.llm.calls import Calls
from agent.llm.replies import Reply, without_thoughts
from agent.llm.slots import Slots
from agent.llm.tasks import BadReply, Filling, Form, Prose, Result, Task
from agent.llm.tokens import estimate_tokens
from agent.llm.types import (
    Backend,
    Message,
    Meter,
    ModelError,
    Piece,
    Prompt,
    Request,
    Setback,
    Usage,
)

log = logging.getLogger(__name__)

TRIES = 3
FIRST_BACK_OFF_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60
THINKING_TOKENS = 4096  # added to the cap of a model whose reasoning has used one up
LOOP_PENALTY = 0.5
SHORTEST_REPLY_TOKENS = 128
OPENING_PIECES = 8
MESSAGE_TOKENS = 8  # what a chat template puts around a message


class _Unmetered:
    owner = ""
    background = False

    async def allow(self, prompt: Prompt) -> None: ...

    async def record(self, prompt: Prompt, usage: Usage) -> None: ...


class Models:
    """Gives a whole, valid reply or raises ModelError."""

    def __init__(
        self,
        backend: Backend,
        *,
        context_tokens: int,
        concurrency: int,
        log_prompts: bool = False,
        meter: Meter | None = None,
    ) -> None:
        self.context_tokens = context_tokens
        self.calls = Calls()
        self._backend = backend
        self._slots = Slots(concurrency)
        self._log_prompts = log_prompts
        self._meter: Meter = meter or _Unmetered()
        self._thinkers: set[str] = set()

    def metered(self, meter: Meter) -> Self:
        """The same back end and the same limit, on somebody's account."""
        twin = copy.copy(self)
        twin._meter = meter
        return twin

    def reconsider_queue(self) -> None:
        """Somebody has begun to wait for a background call, which may now have a slot."""
        self._slots.admit()

    async def write(self, prompt: Prompt) -> str:
        return await self._complete(Prose(prompt))

    async def fill(self, prompt: Prompt, schema: type[Form]) -> Form:
        return await self._complete(Filling(prompt, schema))

    async def _complete(self, task: Task[Result]) -> Result:
        failures = 0
        while True:
            try:
                reply = await self._send(task, self._request(task))
                if (result := task.take(reply)) is not None:
                    return result
            except Setback as setback:
                failures += 1
                log.warning("%s, try %d of %d: %s", task.prompt.step, failures, TRIES, setback)
                await _back_off(setback, failures)

    def _request(self, task: Task[Result]) -> Request:
        prompt, messages = task.prompt, task.messages()
        model = self._backend.model_for(prompt)
        size = _size(messages)
        room = self.context_tokens - size
        if room < min(prompt.max_tokens, SHORTEST_REPLY_TOKENS):
            raise ModelError(
                "too_long",
                f"about {size:,} tokens leave no room to reply within {self.context_tokens:,}",
            )
        cap = task.max_tokens + (THINKING_TOKENS if model in self._thinkers else 0)
        return Request(
            step=prompt.step,
            model=model,
            messages=messages,
            temperature=prompt.temperature,
            max_tokens=min(cap, room),
            schema=task.schema,
            frequency_penalty=LOOP_PENALTY if task.looped else None,
        )

    async def _send(self, task: Task[Result], request: Request) -> Reply:
        prompt = task.prompt
        pieces: list[Piece] = []
        async with (
            self._slots.one_for(self._meter),
            self.calls.following(request, self._meter, pieces),
        ):
            await self._meter.allow(prompt)
            for message in request.messages:
                self._log_text(request, message["role"], message["content"])
            usage = None
            try:
                async with aclosing(self._backend.stream(request)) as stream:
                    async for piece in stream:
                        pieces.append(piece)  # kept even if the stream then fails
                        if len(pieces) <= OPENING_PIECES:
                            task.glance("".join(piece.text for piece in pieces))
            except ModelError as error:
                self._log_text(request, "error", error.said)
                if not pieces:
                    usage = Usage(request.model, 0, 0)  # turned away, so not billed
                raise
            finally:
                text = "".join(piece.text for piece in pieces)
                usage = usage or _usage(request, pieces, text)
                await self._meter.record(prompt, usage)
        self._log_text(request, "reply", text)
        return self._reply(request, pieces, without_thoughts(text))

    def _reply(self, request: Request, pieces: list[Piece], text: str) -> Reply:
        finishes = {piece.finish for piece in pieces if piece.finish}
        if not finishes:
            raise Setback("server_down", "the reply broke off before its end")
        if "refused" in finishes:
            raise ModelError("refusal", "the model or its content filter declined")
        cut_off = "cut_off" in finishes
        # A reply that is cut off with so little to show has spent its tokens on reasoning.
        if cut_off and estimate_tokens(text) < request.max_tokens / 3:
            self._thinkers.add(request.model)
        return Reply(text, cut_off)

    def _log_text(self, request: Request, label: str, text: str) -> None:
        if self._log_prompts and text:
            log.info("%s, %s:\n%s", request.step, label, text)


async def _back_off(setback: Setback, failures: int) -> None:
    """Wait until the next try is due, or raise if there is to be none."""
    detail = setback.detail
    if setback.wait:
        detail += f"; the server asks for a wait of {setback.wait:,.0f} s"
    if failures == TRIES or setback.wait > LONGEST_WAIT_SECONDS:
        raise ModelError(setback.cause, detail, said=setback.said) from None
    if not isinstance(setback, BadReply):
        back_off = FIRST_BACK_OFF_SECONDS * 2 ** (failures - 1) * random.uniform(0.75, 1.25)
        await asyncio.sleep(max(setback.wait, back_off))


def _size(messages: list[Message]) -> int:
    return sum(estimate_tokens(message["content"]) + MESSAGE_TOKENS for message in messages)


def _usage(request: Request, pieces: list[Piece], text: str) -> Usage:
    """The server's last count, or else an estimate."""
    counts = [piece.usage for piece in pieces if piece.usage]
    if counts:
        return counts[-1]
    return Usage(request.model, _size(request.messages), estimate_tokens(text))

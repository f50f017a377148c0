"""The one way to a model: every request is sized, queued, metered and retried here."""

import asyncio
import copy
import logging
import time
from collections import defaultdict
from contextlib import aclosing
from typing import NamedTuple, Self

from agent.llm.calls import Calls
from agent.llm.caps import SHORTEST_REPLY_TOKENS, Caps
from agent.llm.forms import Form
from agent.llm.hosted import Hosted
from agent.llm.replies import Reply, read_reply
from agent.llm.retries import Retries
from agent.llm.slots import Slots
from agent.llm.tasks import Filling, Prose, Result, Task
from agent.llm.tokens import estimate_tokens, size_of
from agent.llm.types import (
    Backend,
    Meter,
    ModelError,
    Piece,
    Prompt,
    Request,
    Setback,
    TooLarge,
    Usage,
)

log = logging.getLogger(__name__)

FIRST_BACK_OFF_SECONDS = 1.0
MOST_LOWERINGS = 4  # of one call's cap
LOOP_PENALTY = 0.5
RUN_CHARACTERS = 2000


class Wait(NamedTuple):
    """A call that is waiting out a rate limit."""

    meter: Meter
    until: float  # by `time.monotonic`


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
        context_is_a_guess: bool = False,  # then reasoning may go beyond it
        log_prompts: bool = False,
    ) -> None:
        self.calls = Calls()
        self.waits: list[Wait] = []
        self._context_tokens = context_tokens
        self._context_is_a_guess = context_is_a_guess
        self._backend = backend
        self._slots = Slots(concurrency)
        self._log_prompts = log_prompts
        self._meter: Meter = _Unmetered()
        self._caps: defaultdict[str, Caps] = defaultdict(Caps)

    @property
    def context_tokens(self) -> int:
        """The room for a prompt and the words of its reply, by all that is known so far."""
        caps = self._caps[self._backend.model_for(Prompt("", "", "", 0, 0))]
        if self._context_is_a_guess and not caps.total:
            return self._context_tokens
        room = min(self._context_tokens, caps.total or self._context_tokens)
        return room - min(caps.thinking, room // 3)

    def metered(self, meter: Meter) -> Self:
        """The same back end and the same limit, on somebody's account."""
        twin = copy.copy(self)
        twin._meter = meter
        return twin

    def reconsider_queue(self) -> None:
        """Somebody has begun to wait for a background call, which may now have a slot."""
        self._slots.admit()

    async def warm_up(self) -> None:
        """Load the client now, rather than at the first call."""
        if isinstance(self._backend, Hosted):
            await asyncio.shield(self._backend.connect())

    def learnt(self, prompt: Prompt) -> list[str]:
        """What the calls so far have shown of this prompt's model, in words for `doctor`."""
        model = self._backend.model_for(prompt)
        quirks = self._backend.quirks(model) if isinstance(self._backend, Hosted) else []
        return [*self._caps[model].in_words(), *quirks]

    async def write(self, prompt: Prompt) -> str:
        return await self._complete(Prose(prompt))

    async def fill(self, prompt: Prompt, schema: type[Form]) -> Form:
        return await self._complete(Filling(prompt, schema))

    async def _complete(self, task: Task[Result]) -> Result:
        caps = self._caps[self._backend.model_for(task.prompt)]
        retries = Retries(FIRST_BACK_OFF_SECONDS)
        refusals: list[TooLarge] = []
        while True:
            request, limit = self._request(task, caps, refusals)
            wanted = task.max_tokens
            try:
                reply = await self._send(task.prompt, request, caps)
                if reply.spent_on_thought:
                    if self._request(task, caps, refusals)[0].max_tokens <= request.max_tokens:
                        raise _out_of_room(request, limit)
                elif (result := task.take(reply)) is not None:
                    return result
            except TooLarge as refusal:
                caps.learn_limit(refusal, request.size)
                if refusal.cap < SHORTEST_REPLY_TOKENS or len(refusals) == MOST_LOWERINGS:
                    raise
                log.info("%s: the cap is lowered to %d. %s", request.step, refusal.cap, refusal)
                refusals.append(refusal)
            except Setback as setback:
                if limit and task.max_tokens > wanted:
                    raise limit from None  # it was cut off, and no larger cap would be accepted
                await self._pause(request, setback, retries.pause_after(setback))

    def _request(
        self, task: Task[Result], caps: Caps, refusals: list[TooLarge]
    ) -> tuple[Request, TooLarge | None]:
        """The next try and, if the server's limit lowers its cap, the refusal that told of it."""
        prompt, messages = task.prompt, task.messages()
        size = size_of(messages)
        room = self._context_tokens - size
        if room < min(prompt.max_tokens, SHORTEST_REPLY_TOKENS):
            raise ModelError(
                "too_long",
                f"about {size:,} tokens leave no room to reply within {self._context_tokens:,}",
            )
        room += caps.thinking if self._context_is_a_guess else 0
        cap, limit = caps.within_limits(min(task.max_tokens + caps.thinking, room), size)
        if refusals and refusals[-1].cap < cap:
            cap, limit = refusals[-1].cap, refusals[-1]
        request = Request(
            step=prompt.step,
            model=self._backend.model_for(prompt),
            messages=messages,
            temperature=prompt.temperature,
            max_tokens=cap,
            schema=task.schema,
            frequency_penalty=LOOP_PENALTY if task.looped else None,
            fast=prompt.fast,
            thinks=caps.thinking > 0,
        )
        return request, limit

    async def _send(self, prompt: Prompt, request: Request, caps: Caps) -> Reply:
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
                        _add(pieces, piece)  # kept even if the stream then fails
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
        return read_reply(request, pieces, caps)

    async def _pause(self, request: Request, setback: Setback, seconds: float | None) -> None:
        log.warning("%s failed: %s", request.step, setback)
        if seconds is None:
            raise setback from None
        wait = Wait(self._meter, time.monotonic() + seconds)
        shown = self.waits if setback.cause == "rate_limit" else []
        shown.append(wait)
        try:
            await asyncio.sleep(seconds)
        finally:
            shown.remove(wait)

    def _log_text(self, request: Request, label: str, text: str) -> None:
        if self._log_prompts and text:
            log.info("%s, %s:\n%s", request.step, label, text)


def _add(pieces: list[Piece], piece: Piece) -> None:
    """Join tokens into runs. An object for each would be most of a busy bot's memory."""
    last = pieces[-1] if pieces else None
    if last and not last.finish and len(last.text) + len(last.thoughts) < RUN_CHARACTERS:
        text, thoughts = last.text + piece.text, last.thoughts + piece.thoughts
        pieces[-1] = Piece(text, piece.finish, piece.usage or last.usage, thoughts)
    else:
        pieces.append(piece)


def _out_of_room(request: Request, limit: TooLarge | None) -> ModelError:
    if limit and limit.cause in ("quota", "account_limit"):
        return ModelError(limit.cause, limit.summary)
    return ModelError("reasoning", f"it was still thinking after {request.max_tokens:,} tokens")


def _usage(request: Request, pieces: list[Piece], text: str) -> Usage:
    """The server's last count, or else an estimate."""
    counts = [piece.usage for piece in pieces if piece.usage]
    if counts:
        return counts[-1]
    thoughts = "".join(piece.thoughts for piece in pieces)
    return Usage(request.model, request.size, estimate_tokens(thoughts + text))

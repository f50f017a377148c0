"""A small open model on this machine.

It runs in a child process (see engine.py), because its runtimes hold the GIL while they load, log
to stdout, and take their process with them when memory runs out.
"""

import asyncio
import json
import os
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from agent.llm.embedded.machine import default_model
from agent.llm.types import ModelError, Piece, Prompt, Request, Setback, Usage

__all__ = ["CONTEXT_TOKENS", "Embedded", "default_model"]

CONTEXT_TOKENS = 8192
STOP_SECONDS = 5  # an engine that takes longer to drop a reply is killed, and loaded again
# Threads that spin for long while they wait starve each other on a busy machine.
_ENVIRONMENT = {"GOMP_SPINCOUNT": "10000"}


class Embedded:
    def __init__(self, model: str, context_tokens: int = CONTEXT_TOKENS) -> None:
        self._model = model
        self._context_tokens = context_tokens
        self._engine: Process | None = None
        self._stopping: asyncio.Task[None] | None = None
        self._one_at_a_time = asyncio.Lock()

    def model_for(self, prompt: Prompt) -> str:
        return self._model

    async def load(self) -> None:
        """Download and load the model now, rather than at the first call."""
        async with self._one_at_a_time:
            await self._running_engine()

    async def stream(self, request: Request) -> AsyncGenerator[Piece, None]:
        async with self._one_at_a_time:
            engine = await self._running_engine()
            try:
                _write(engine, asdict(request))
                while piece := await _read(engine):
                    usage = piece["usage"] and Usage(**piece["usage"])
                    yield Piece(piece["text"], piece["finish"], usage)
            except ModelError:
                await self._kill()
                raise
            except BaseException:
                self._stopping = asyncio.create_task(self._stop(engine))
                raise

    async def close(self) -> None:
        if self._stopping:
            self._stopping.cancel()
            await asyncio.wait([self._stopping])
        await self._kill()

    async def _stop(self, engine: Process) -> None:
        """Have the engine drop its reply. The caller has gone on, and only the next call waits."""
        try:
            async with asyncio.timeout(STOP_SECONDS):
                _write(engine, {})
                while await _read(engine):
                    pass
        except (TimeoutError, ModelError):
            await self._kill()

    async def _kill(self) -> None:
        engine, self._engine = self._engine, None
        if engine:
            with suppress(ProcessLookupError):
                engine.kill()
            await engine.communicate()

    async def _running_engine(self) -> Process:
        if self._stopping:
            await asyncio.wait([self._stopping])
        if self._engine and self._engine.returncode is None:
            return self._engine
        engine = self._engine = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "agent.llm.embedded.engine"),
            *(self._model, str(self._context_tokens)),
            stdin=PIPE,
            stdout=PIPE,
            env=_ENVIRONMENT | dict(os.environ),
            start_new_session=True,  # Ctrl-C is for this process to handle
        )
        try:
            await _read(engine)
        except BaseException:
            await self._kill()
            raise
        return engine


def _write(engine: Process, message: dict[str, Any]) -> None:
    assert engine.stdin
    engine.stdin.write(json.dumps(message).encode() + b"\n")


async def _read(engine: Process) -> dict[str, Any]:
    assert engine.stdout
    line = await engine.stdout.readline()
    if not line.endswith(b"\n"):
        raise Setback("server_down", "the embedded model stopped, perhaps for lack of memory")
    message: dict[str, Any] = json.loads(line)
    if "cause" in message:
        raise ModelError(message["cause"], message["detail"], said=message["said"])
    return message

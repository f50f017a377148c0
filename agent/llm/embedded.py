"""A small open model on this machine.

It runs in a child process (see engine.py), because mistralrs holds the GIL while it loads, logs
to stdout, and cannot be interrupted while it reads a prompt.
"""

import asyncio
import json
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from agent.llm.types import ModelError, Piece, Prompt, Request, Setback, Usage

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
CONTEXT_TOKENS = 8192


class Embedded:
    def __init__(self, model: str) -> None:
        self._model = model
        self._engine: Process | None = None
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
            assert engine.stdin
            try:
                engine.stdin.write(json.dumps(asdict(request)).encode() + b"\n")
                while piece := await _read(engine):
                    usage = piece["usage"] and Usage(**piece["usage"])
                    yield Piece(piece["text"], piece["finish"], usage)
            except BaseException:
                await self.close()  # the only way to stop it at once; the next call starts it again
                raise

    async def close(self) -> None:
        engine, self._engine = self._engine, None
        if engine:
            with suppress(ProcessLookupError):
                engine.kill()
            await engine.wait()

    async def _running_engine(self) -> Process:
        if self._engine and self._engine.returncode is None:
            return self._engine
        engine = self._engine = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "agent.llm.engine", self._model),
            stdin=PIPE,
            stdout=PIPE,
            start_new_session=True,  # Ctrl-C is for this process to handle
        )
        try:
            await _read(engine)
        except BaseException:
            await self.close()
            raise
        return engine


async def _read(engine: Process) -> dict[str, Any]:
    assert engine.stdout
    line = await engine.stdout.readline()
    if not line.endswith(b"\n"):
        raise Setback("server_down", "the embedded model stopped, perhaps for lack of memory")
    message: dict[str, Any] = json.loads(line)
    if "cause" in message:
        raise ModelError(message["cause"], message["detail"], said=message["said"])
    return message

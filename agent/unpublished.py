"""Replies that are paid for but in no version yet. The same prompt is paid for once."""

import asyncio
from collections.abc import Awaitable, Callable
from hashlib import sha256
from weakref import WeakValueDictionary

from agent.context import Context
from agent.llm.types import Prompt

# An approval may catch up with a section that is being drafted ahead. It then waits for that.
_being_asked: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()


async def once(prompt: Prompt, ask: Callable[[Prompt], Awaitable[str]], context: Context) -> str:
    """Ask, unless a step that ran ahead, or was cut short, has the reply already."""
    key = sha256(prompt.user.encode()).hexdigest()
    async with _being_asked.setdefault((context.thread.thread, key), asyncio.Lock()):
        if kept := await context.thread.unpublished.get(key):
            return kept["text"]
        text = await ask(prompt)
        await context.thread.unpublished.put(key, {"text": text})
        return text

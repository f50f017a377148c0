"""Who works on which thread, and when."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Protocol

# Empties a thread's inbox. Setting the event has new replies noticed at once, not within a second.
Work = Callable[[str, asyncio.Event], Awaitable[None]]
Chore = Callable[[], Awaitable[None]]

MINUTE = 60.0


class Scheduler(Protocol):
    """Runs `Work` for many threads side by side, and never twice at once for the same one."""

    async def wake(self, thread_id: str) -> None:
        """See to it that a run for this thread begins after this call."""

    async def every_minute(self, chore: Chore) -> None:
        """Have it done at once, and then every minute."""

    @property
    def is_idle(self) -> bool: ...

    async def settled(self, thread_id: str) -> None:
        """Wait until no run for this thread is under way or due."""

    async def close(self) -> None:
        """Cancel the runs that are under way, and start no more."""


class LocalScheduler:
    """One task for each busy thread."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._wakeups: dict[str, asyncio.Event] = {}
        self._due: set[str] = set()
        self._is_closed = False

    async def wake(self, thread_id: str) -> None:
        if self._is_closed:
            return
        self._due.add(thread_id)
        self._wakeups.setdefault(thread_id, asyncio.Event()).set()
        if thread_id not in self._tasks:
            self._tasks[thread_id] = asyncio.create_task(self._run(thread_id))

    async def every_minute(self, chore: Chore) -> None:
        while True:
            await chore()
            await asyncio.sleep(MINUTE)

    @property
    def is_idle(self) -> bool:
        return not self._tasks

    async def settled(self, thread_id: str) -> None:
        while not self._is_closed and (task := self._tasks.get(thread_id)):
            await asyncio.wait([task])

    async def close(self) -> None:
        self._is_closed = True
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _run(self, thread_id: str) -> None:
        try:
            while thread_id in self._due:
                self._due.remove(thread_id)
                await self._work(thread_id, self._wakeups[thread_id])
        finally:
            del self._tasks[thread_id], self._wakeups[thread_id]

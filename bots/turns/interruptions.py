"""Replies that arrive while the bot works: some commands overtake it, the rest get a reaction."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from agent.context import Cancellation
from bots.commands.parsing import parse
from bots.commands.registry import DECLARATIONS
from bots.events import Event
from bots.platform import PlatformError
from bots.tasks import is_set_within
from bots.threads.thread import Thread
from memory.leases import Superseded

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0  # for a poll that failed, and for replies that another process stored


@asynccontextmanager
async def watching_inbox(
    thread: Thread, cancellation: Cancellation, wakeup: asyncio.Event
) -> AsyncIterator[None]:
    """`wakeup` is set when the thread's inbox has something new."""
    watcher = _Watcher(thread, cancellation)
    await watcher.poll()  # a `stop` that is already waiting lets no work begin
    # Two tasks, so that a slow reaction cannot hold up a `stop`.
    tasks = [asyncio.create_task(job) for job in (watcher.watch(wakeup), watcher.acknowledge())]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)


@asynccontextmanager
async def watching_for_stop(thread: Thread, wakeup: asyncio.Event) -> AsyncIterator[None]:
    """While a message's files are read. One that is read at once is kept, for `retry`."""

    async def watch() -> None:
        await asyncio.sleep(POLL_SECONDS)
        await watcher.poll()
        await watcher.watch(wakeup)

    thread.reading = Cancellation(math.inf)  # each file has caps of its own
    watcher = _Watcher(thread, thread.reading)
    task = asyncio.create_task(watch())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


def is_stop(event: Event) -> bool:
    command = parse(event)
    return command is not None and DECLARATIONS[command.name].while_busy == "cancels"


class _Watcher:
    def __init__(self, thread: Thread, cancellation: Cancellation) -> None:
        self._thread, self._cancellation = thread, cancellation
        self._inbox = thread.services.storage.inbox
        self._noticed: set[str] = set()  # whole bodies, since an edit may make a reply a `stop`
        self._unacknowledged: asyncio.Queue[Event] = asyncio.Queue()

    async def watch(self, wakeup: asyncio.Event) -> None:
        while True:
            await is_set_within(POLL_SECONDS, wakeup)
            wakeup.clear()
            await self.poll()

    async def poll(self) -> None:
        with _ignoring_failure(self._cancellation):
            for entry in await self._inbox.unhandled(self._thread.place.id):
                if not entry.interrupt and entry.body not in self._noticed:
                    await self._notice(Event.model_validate_json(entry.body))
                    self._noticed.add(entry.body)

    async def acknowledge(self) -> None:
        thread = self._thread
        while True:
            event = await self._unacknowledged.get()
            with _ignoring_failure(self._cancellation):
                if not await self._is_served(event):
                    continue
                if thread.doing and await self._answer_at_once(event):
                    await self._inbox.finish([event.key])
                elif event.kind == "message":
                    await thread.platform.react(event)

    async def _answer_at_once(self, event: Event) -> bool:
        """Say whether it was a command that need not wait for its turn."""
        if not (command := parse(event)):
            return False
        declaration, thread = DECLARATIONS[command.name], self._thread
        if declaration.while_busy != "answers" or not declaration.handler:
            return False
        event = await thread.platform.complete(event)
        if not declaration.permits(command, event, thread):
            return False  # it is refused in its turn
        await declaration.handler(command, event, thread)
        return True

    async def _notice(self, event: Event) -> None:
        if event.kind not in ("message", "click", "form") or event.is_aside:
            return
        if not is_stop(event):
            self._unacknowledged.put_nowait(event)
        elif await self._is_served(event):
            # It stays in the inbox, to hold back the replies before it and to outlast a crash.
            self._cancellation.cancel()
            self._thread.services.ahead.cancel(self._thread.place.id)

    async def _is_served(self, event: Event) -> bool:
        event = await self._thread.platform.complete(event)
        return self._thread.services.access.serves(event.sender, event.place)


@contextmanager
def _ignoring_failure(cancellation: Cancellation) -> Iterator[None]:
    """Nothing is lost by a failure here: the event keeps its place, and has its turn later."""
    try:
        yield
    except Superseded:
        cancellation.cancel()  # nothing that the step in hand makes could be kept
    except PlatformError as error:
        log.info("A waiting reply was not acknowledged: %s", error)
    except Exception:
        log.exception("A waiting reply was not acknowledged")

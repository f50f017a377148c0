"""The desk: it stores what comes in, and gives each thread one turn at a time."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

from copydesk.bots.desk import housekeeping
from copydesk.bots.desk.events import Event, Place
from copydesk.bots.desk.platform import PlatformError, Refused, Unavailable
from copydesk.bots.desk.services import Services
from copydesk.bots.desk.thread import Thread
from copydesk.bots.desk.turn import take_turn
from copydesk.memory.inbox import Entry

log = logging.getLogger(__name__)
current_thread: ContextVar[str] = ContextVar("current_thread", default="")  # for log lines

TRIES = 3  # before an event that keeps failing is set aside
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.5, 60.0


@dataclass
class _Shift:
    """The task that works through one thread's inbox."""

    bell: asyncio.Event = field(default_factory=asyncio.Event)
    rung: int = 0
    over: asyncio.Event = field(default_factory=asyncio.Event)


class Desk:
    def __init__(self, services: Services, *, only_thread: str | None = None) -> None:
        """With `only_thread`, work that is owed in other threads is left for later."""
        self.services = services
        self._only_thread = only_thread
        self._shifts: dict[str, _Shift] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._catching_up = asyncio.Lock()

    async def start(self) -> None:
        """Finish the turns that the last run left unfinished."""
        inbox = self.services.storage.inbox
        for thread_id in await inbox.busy_threads():
            if thread_id.partition(":")[0] in self.services.platforms:
                self._wake(thread_id)

    def keep_house(self, *, retention_days: int) -> None:
        self._spawn(housekeeping.keep_house(self.services, self.receive, retention_days))

    async def close(self) -> None:
        """Drop all work at once. It resumes, from its checkpoints, at the next start."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.services.ahead.close()

    async def receive(self, event: Event) -> None:
        inbox, place = self.services.storage.inbox, event.place
        if event.to_bot:
            is_ours = event.starts_thread or event.kind == "referral" or place.audience == "direct"
            await inbox.join(
                place.id, place=place.model_dump_json(), is_ours=is_ours, at=event.sent_at
            )
        elif not await inbox.thread(place.id):
            return
        if event.kind == "edit":
            anew = event.model_copy(update={"kind": "message"})
            outcome = await inbox.amend(event.key, body=anew.model_dump_json(), text=event.text)
            if outcome == "unknown" and not event.to_bot:
                return
            # An edit that adds the bot's mention is a request. A late one gets a single answer.
            late = event.model_copy(update={"key": f"{event.key}:edited"})
            event = late if outcome == "too_late" else anew
        sender = place.person_key(event.sender.id)
        body = event.model_dump_json()
        if (
            await inbox.add(event.key, thread=place.id, sender=sender, body=body, text=event.text)
            or place.id in self._shifts
        ):
            self._wake(place.id)

    def connected(self, platform: str) -> None:
        self._spawn(self._catch_up(platform))

    @property
    def is_idle(self) -> bool:
        return not self._shifts

    async def settled(self, place: Place) -> None:
        """Wait until a thread's inbox is empty."""
        while shift := self._shifts.get(place.id):
            await shift.over.wait()

    async def _catch_up(self, platform: str) -> None:
        async with self._catching_up:
            await housekeeping.catch_up(self.services, platform, self.receive)

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _wake(self, thread_id: str) -> None:
        if self._only_thread not in (None, thread_id):
            return
        if thread_id not in self._shifts:
            self._shifts[thread_id] = _Shift()
            self._spawn(self._work(thread_id))
        shift = self._shifts[thread_id]
        shift.rung += 1
        shift.bell.set()

    async def _work(self, thread_id: str) -> None:
        current_thread.set(thread_id)
        shift, pause = self._shifts[thread_id], FIRST_PAUSE_SECONDS
        try:
            while True:
                rung = shift.rung
                try:
                    entries = await self.services.storage.inbox.unhandled(thread_id)
                    if not entries and rung == shift.rung:
                        return
                    if not entries or await self._attempt(entries, shift.bell):
                        pause = FIRST_PAUSE_SECONDS
                        continue
                except Exception:
                    log.exception("The inbox cannot be used; trying again in %g s", pause)
                await asyncio.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
        finally:
            del self._shifts[thread_id]
            shift.over.set()

    async def _attempt(self, entries: list[Entry], bell: asyncio.Event) -> bool:
        """Take one turn. Say whether the inbox has moved on."""
        first = entries[0]
        try:
            await take_turn(first, self.services, self.receive, bell)
        except Unavailable as error:
            log.warning("The platform is unavailable, so the turn will be repeated: %s", error)
            return False
        except Refused as refusal:
            log.error("The platform refused, so this turn is given up: %s", refusal)
            await self._set_aside(first)
        except Exception:
            log.exception("A turn failed")
            if await self.services.storage.inbox.count_failure(first.key) < TRIES:
                return False
            await self._set_aside(first)
            await self._apologise(first)
        return True

    async def _set_aside(self, first: Entry) -> None:
        """Give up on an event, and on those that were bound to the same pause."""
        inbox = self.services.storage.inbox
        entries = await inbox.unhandled(current_thread.get())
        interrupt = next((one.interrupt for one in entries if one.key == first.key), "")
        await inbox.set_aside(
            [first.key, *(e.key for e in entries if interrupt and e.interrupt == interrupt)]
        )

    async def _apologise(self, entry: Entry) -> None:
        event = Event.model_validate_json(entry.body)
        thread = Thread(self.services, event.place, self.receive, event.text)
        with suppress(PlatformError):
            await thread.answer(event, thread.words("desk.set_aside"), part="set_aside")

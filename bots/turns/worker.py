"""Working through one thread's inbox, and what becomes of a turn that fails."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass

from bots import metrics
from bots.events import Event, Receive
from bots.inbox.storing import read_thread
from bots.platform import Refused, Unavailable
from bots.threads.services import Services
from bots.threads.thread import Thread
from bots.turns.failures import FailureNotices
from bots.turns.progress import clear_progress
from bots.turns.turn import take_turn
from memory.inbox import Entry, Inbox
from memory.leases import Superseded
from memory.outages import storage_outage

log = logging.getLogger(__name__)

TRIES = 3  # before an event that keeps failing is set aside
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.5, 60.0


@dataclass(frozen=True)
class Worker:
    thread_id: str
    services: Services
    receive: Receive
    notices: FailureNotices
    wakeup: asyncio.Event

    @property
    def _inbox(self) -> Inbox:
        return self.services.storage.inbox

    async def empty_inbox(self) -> None:
        """Take turns until none is left. An outage is waited out, and is no event's fault."""
        pause = FIRST_PAUSE_SECONDS
        while True:
            try:
                if not (entries := await self._inbox.unhandled(self.thread_id)):
                    return
                if await self._attempt(entries[0]):
                    pause = FIRST_PAUSE_SECONDS
                    continue
            except Superseded:
                raise
            except Unavailable as error:
                log.warning("The turn will be repeated in %g s: %s", pause, error)
            except Exception as error:
                outage = storage_outage(error)
                cause = outage or "the inbox cannot be used"
                log.error(
                    "The turn will be repeated in %g s: %s", pause, cause, exc_info=not outage
                )
            await asyncio.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    async def _attempt(self, first: Entry) -> bool:
        """Take one turn. Say whether the inbox has moved on."""
        try:
            first = await self._after_missed_replies(first)
            with metrics.TURN_SECONDS.time():
                await take_turn(first, self.services, self.receive, self.wakeup)
        except (Unavailable, Superseded):
            raise
        except Refused as refusal:
            log.error("The platform refused, so this turn is given up: %s", refusal)
            await self._give_up(first, refusal)
        except Exception as error:
            if storage_outage(error):
                await self.notices.cannot_save(Event.model_validate_json(first.body))
                raise
            failures = await self._inbox.count_failure(first.key)
            log.exception("A turn failed, on try %d of %d", failures, TRIES)
            if failures < TRIES:
                return False
            log.error("Event %s is set aside", first.key)
            await self._give_up(first)
        return True

    async def _after_missed_replies(self, first: Entry) -> Entry:
        """The oldest event, counting any that the platform lost or has yet to deliver."""
        event = Event.model_validate_json(first.body)
        if first.interrupt or event.starts_thread:
            return first
        row = await self._inbox.thread(self.thread_id)
        assert row is not None
        try:
            await read_thread(row, self.services.platforms[event.place.platform], self._inbox)
        except Refused as refusal:
            log.warning("The thread cannot be checked for missed replies: %s", refusal)
        return (await self._inbox.unhandled(self.thread_id))[0]

    async def _give_up(self, first: Entry, refusal: Refused | None = None) -> None:
        await self._inbox.set_aside(first.key)
        metrics.EVENTS_SET_ASIDE.inc()
        event = Event.model_validate_json(first.body)
        thread = Thread(self.services, event.place, self.receive, event.text)
        with suppress(Exception):  # an unreadable state may be the very reason
            await thread.load()
        if refusal:
            await self.notices.refused(event, thread.words, refusal)
        else:
            await self.notices.set_aside(event, thread.words)
        await clear_progress(thread)

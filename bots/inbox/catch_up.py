"""Platforms lose events, so histories are read again: after a reconnect, and now and then."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple

from bots.inbox.storing import read_channel, read_thread
from bots.platform import Platform, Refused, Unavailable
from bots.tasks import is_set_within
from memory.inbox import Followed, Inbox
from memory.outages import storage_outage

log = logging.getLogger(__name__)

ROUND_SECONDS = 30.0
RETRY_SECONDS = 5.0
READS_A_ROUND = 8  # Slack allows 50 a minute, and each turn needs one
READS_AFTER_A_GAP = 32  # reading thousands at once would leave the turns none for hours
IDLE_SHARE = 0.25  # what has been idle for an hour is read every 15 minutes
LONGEST_IDLE_SECONDS = 30 * 86_400  # beyond this, only a new message has a thread read
MOST_THREADS = 5000  # the same beyond these: reading them once already takes five hours


class _Watch(NamedTuple):
    """A thread or a channel, and the way to read it."""

    row: Followed
    read: Callable[[Followed, Platform, Inbox], Awaitable[None]]
    idle_seconds: float

    @property
    def platform(self) -> str:
        return self.row.id.partition(":")[0]


class CatchUp:
    def __init__(
        self,
        platforms: Mapping[str, Platform],
        inbox: Inbox,
        wake: Callable[[str], Awaitable[None]],
    ) -> None:
        self._platforms, self._inbox, self._wake = platforms, inbox, wake
        self._gap_at: dict[str, float] = {}  # by platform: when events were last known to be lost
        self._read_at: dict[str, float] = {}  # by thread or channel
        self._gap = asyncio.Event()

    def read_again(self, platform: str) -> None:
        """Have all of a platform's threads and channels read."""
        self._gap_at[platform] = time.monotonic()
        self._gap.set()

    async def run(self) -> None:
        pause = ROUND_SECONDS
        while True:
            await is_set_within(pause, self._gap)
            self._gap.clear()
            try:
                is_done = all([await self._read(watch) for watch in await self._due()])
            except Exception as error:
                outage, is_done = storage_outage(error), False
                log.error("Missed messages wait: %s", outage or "a fault", exc_info=not outage)
            pause = ROUND_SECONDS if is_done else RETRY_SECONDS

    async def _due(self) -> list[_Watch]:
        """The latest of those that a gap may have touched, and the most overdue of the rest."""
        urgent: list[_Watch] = []
        overdue: list[tuple[float, _Watch]] = []
        watches = sorted(await self._watches(), key=lambda watch: watch.idle_seconds)
        for rank, watch in enumerate(watches):
            read_at, gap_at = self._read_at.get(watch.row.id), self._gap_at[watch.platform]
            is_behind = read_at is None or read_at < gap_at
            interval = max(ROUND_SECONDS, IDLE_SHARE * watch.idle_seconds)
            lateness = (time.monotonic() - (read_at or gap_at)) / interval
            if is_behind and rank < READS_AFTER_A_GAP:
                urgent.append(watch)
            elif is_behind or lateness >= 1:
                overdue.append((max(lateness, 1), watch))
        overdue.sort(key=lambda pair: -pair[0])
        return urgent + [watch for _, watch in overdue[:READS_A_ROUND]]

    async def _watches(self) -> list[_Watch]:
        now, busy = time.time(), await self._inbox.busy_threads()
        watches = [
            _Watch(row, read_thread, 0 if row.id in busy else now - row.active_at)
            for row in await self._inbox.recent_threads(MOST_THREADS)
        ]
        watches += [
            _Watch(row, read_channel, now - row.active_at) for row in await self._inbox.channels()
        ]
        return [
            watch
            for watch in watches
            if watch.platform in self._gap_at and watch.idle_seconds < LONGEST_IDLE_SECONDS
        ]

    async def _read(self, watch: _Watch) -> bool:
        """Say whether it need not be tried again."""
        started = time.monotonic()
        try:
            await watch.read(watch.row, self._platforms[watch.platform], self._inbox)
        except Refused as refusal:
            log.debug("%s cannot be read: %s", watch.row.id, refusal)
        except Unavailable as error:
            log.warning("%s will be read again: %s", watch.row.id, error)
            return False
        for thread_id in await self._inbox.busy_threads():
            if thread_id.partition(":")[0] == watch.platform:
                await self._wake(thread_id)
        self._read_at[watch.row.id] = started
        return True

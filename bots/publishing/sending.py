"""Getting an article to a site once, across a kill, a timeout or a second worker.

A destination looks before it writes, but cannot see a write that is still on its way. So each
write has an entry in a ledger, and whoever finds one left there gives that write time to land.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import cast

from bots.publishing.destination import (
    Destination,
    NeedsConfirmation,
    Obstacle,
    Post,
    Record,
    Refused,
    Uncertain,
)
from bots.publishing.posts import fingerprint
from memory.publications import Publication, attempts, publications
from memory.threads import ThreadRecords

log = logging.getLogger(__name__)

LEASE_SECONDS = 10.0  # for which a worker may go on writing after it last renewed its entry
LANDING_SECONDS = 30.0  # for a site to finish a request whose sender has gone
POLL_SECONDS = 2.0


@dataclass(frozen=True)
class Sender:
    """For one version of an article, and one destination."""

    destination: Destination
    post: Post
    records: ThreadRecords
    article: int
    version: int

    async def publication(self) -> Publication | None:
        return await publications(self.records, self.article).get(self.destination.name)

    async def look(self) -> Record | None:
        record = await self.destination.look(self.post.key, await self._known())
        if record:
            await self._note(record)
        return record

    async def save(self, event: str, confirmed: Collection[Obstacle] = ()) -> Record:
        before, known = await self.publication(), await self._known()
        try:
            record = await self._write(
                lambda: self.destination.save(self.post, known, confirmed=confirmed)
            )
        except NeedsConfirmation as question:
            await self._note(question.record)
            raise
        is_same = known and known["link"] == record["link"] and not confirmed
        if before and is_same and before["fingerprint"] == fingerprint(self.post):
            event = before["event"]  # it was there already
        await self._keep(record, self.version, fingerprint(self.post), event)
        return record

    async def go_live(self, known: Record, at: datetime | None) -> Record:
        record = await self._write(lambda: self.destination.go_live(known, at))
        await self._note(record)
        return record

    async def _write(self, call: Callable[[], Awaitable[Record]]) -> Record:
        try:
            return await self._attempt(call)
        except Uncertain as error:
            log.warning("%s may have been written to: %s", self.destination.name, error.cause)
        try:
            return await self._attempt(call)
        except Refused as error:  # which says nothing about the first attempt
            raise Uncertain(error.cause, error.detail) from None

    async def _attempt(self, call: Callable[[], Awaitable[Record]]) -> Record:
        ledger, name = attempts(self.records, self.article), self.destination.name
        if earlier := await ledger.get(name):
            await self._await_landing(earlier["may_land_until"])
        try:
            record = await self._under_lease(call)
        except (Refused, NeedsConfirmation):
            await ledger.delete(name)
            raise
        await ledger.delete(name)
        return record

    async def _await_landing(self, until: float) -> None:
        """Only the first write of a post can double it, so the wait ends once the post is there."""
        known = await self._known()
        while time.time() < until:
            try:
                record = await self.destination.look(self.post.key, known)
            except Refused as error:  # which says nothing about that write
                raise Uncertain(error.cause, error.detail) from None
            if record and record["status"] != "gone":
                return
            await asyncio.sleep(POLL_SECONDS)

    async def _under_lease(self, call: Callable[[], Awaitable[Record]]) -> Record:
        """A worker that froze, or lost its thread to another, cannot renew, and so stops."""

        async def renew() -> None:
            ends = asyncio.get_running_loop().time() + LEASE_SECONDS
            until = time.time() + LEASE_SECONDS + LANDING_SECONDS
            ledger = attempts(self.records, self.article)
            await ledger.put(self.destination.name, {"may_land_until": until})
            lease.reschedule(ends)

        async def keep_renewing() -> None:
            with suppress(Exception):  # the lease runs out, and the next use of storage says why
                while True:
                    await asyncio.sleep(LEASE_SECONDS / 4)
                    await renew()

        try:
            async with asyncio.timeout(None) as lease:
                await renew()
                renewing = asyncio.create_task(keep_renewing())
                try:
                    return await call()
                finally:
                    renewing.cancel()
        except TimeoutError:
            raise Uncertain("timeout") from None

    async def _known(self) -> Record | None:
        publication = await self.publication()
        return cast(Record, publication["remote"]) if publication else None

    async def _note(self, record: Record) -> None:
        """Keep what was seen on the site: somebody may have made the post live there."""
        if old := await self.publication():
            await self._keep(record, old["version"], old["fingerprint"], old["event"])

    async def _keep(self, record: Record, version: int, sent_as: str, event: str) -> None:
        starts = record.get("goes_live_at")
        publication = Publication(
            version=version,
            fingerprint=sent_as,
            event=event,
            address=record["address"] if record["status"] in ("live", "scheduled") else "",
            live_from=datetime.fromisoformat(starts).timestamp() if starts else 0,
            remote=dict(record),
        )
        await publications(self.records, self.article).put(self.destination.name, publication)

"""A limit on concurrent calls that one busy owner cannot monopolise."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from agent.llm.types import Meter


@dataclass(eq=False)
class _Ticket:
    meter: Meter
    admitted: asyncio.Event = field(default_factory=asyncio.Event)


class Slots:
    """Admits `size` calls at once, or any number if that is 0."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._waiting: list[_Ticket] = []
        self._running: list[_Ticket] = []
        self._admissions = 0
        self._last_turn: dict[str, int] = {}  # by owner, since the slots were last idle

    @asynccontextmanager
    async def one_for(self, meter: Meter) -> AsyncIterator[None]:
        ticket = _Ticket(meter)
        self._waiting.append(ticket)
        try:
            self.admit()
            await ticket.admitted.wait()
            yield
        finally:
            (self._running if ticket.admitted.is_set() else self._waiting).remove(ticket)
            self.admit()

    def admit(self) -> None:
        while self._waiting and (not self._size or len(self._running) < self._size):
            ticket = min(self._waiting, key=self._rank)
            if ticket.meter.background and self._running and len(self._running) + 1 == self._size:
                break  # the last slot is kept for a call that somebody waits for
            self._waiting.remove(ticket)
            self._running.append(ticket)
            self._admissions += 1
            self._last_turn[ticket.meter.owner] = self._admissions
            ticket.admitted.set()
        if not self._running:
            self._last_turn.clear()

    def _rank(self, ticket: _Ticket) -> tuple[bool, int]:
        # Read afresh each time: somebody may have begun to wait for a background call.
        return ticket.meter.background, self._last_turn.get(ticket.meter.owner, 0)

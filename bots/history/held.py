"""Requests that wait for their sender to let a thread see private messages."""

from zlib import crc32

from pydantic import BaseModel

from agent.gates import Gate
from bots.conversations import Wanted
from bots.events import Event
from memory.excerpts import Held, held_requests
from memory.threads import ThreadRecords


class Request(BaseModel, frozen=True):
    """A message, and what it wants read."""

    event: Event
    wanted: tuple[Wanted, ...]
    is_essential: bool
    replaces_earlier: bool

    @property
    def gate(self) -> str:
        """Its own, so that a click cannot confirm any other."""
        return str(Gate(0, "private", crc32(self.event.key.encode())))


async def hold(request: Request, thread: ThreadRecords) -> None:
    event = request.event
    stored = Held(by=event.place.person_key(event.sender.id), request=request.model_dump_json())
    await held_requests(thread).put(request.gate, stored)


async def held(thread: ThreadRecords) -> list[Request]:
    """The latest first."""
    stored = (await held_requests(thread).all()).values()
    requests = [Request.model_validate_json(one["request"]) for one in stored]
    return sorted(requests, key=lambda request: -request.event.sent_at)

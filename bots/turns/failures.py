"""Telling people that their work has stopped. It needs no storage, which may be the cause."""

import logging
import time

from bots.events import Event
from bots.messages import Markdown, Words
from bots.platform import Message, PlatformError, Refused
from bots.threads.services import Services

log = logging.getLogger(__name__)

REPEAT_SECONDS = 3600  # before a thread hears again that nothing can be saved


class FailureNotices:
    """Each is tried once, past the ledger. The log has the cause in any case."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._quiet_until: dict[str, float] = {}  # by thread

    async def cannot_save(self, event: Event) -> None:
        now = time.monotonic()
        if now >= self._quiet_until.get(event.place.id, now):
            self._quiet_until[event.place.id] = now + REPEAT_SECONDS
            await self._tell(
                event, "cannot_save", Words.answering(event.text)("general.cannot_save")
            )

    async def refused(self, event: Event, words: Words, refusal: Refused) -> None:
        await self._tell(event, "refused", words("general.refused", why=str(refusal)))

    async def set_aside(self, event: Event, words: Words) -> None:
        await self._tell(event, "set_aside", words("general.set_aside"))

    async def _tell(self, event: Event, name: str, text: Markdown) -> None:
        """In the thread or, where the bot cannot post, to the sender alone."""
        if event.kind == "reminder" or event.is_aside:
            return
        place, key = event.place, f"{event.key}:{name}"
        platform = self._services.platforms[place.platform]
        part = platform.split(text)[0]
        try:
            event = await platform.complete(event)
            if not self._services.access.serves(event.sender, event.place):
                return
            try:
                await platform.send(place, key, Message(part))
            except Refused:
                await platform.send(place, key, Message(part, only_for=event.sender.id))
        except PlatformError as error:
            log.warning("Nobody could be told: %s", error)

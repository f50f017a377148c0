"""Getting cards into a thread exactly once. Every message has a key and a ledger entry."""

import asyncio
import logging
import time
from collections.abc import Collection
from dataclasses import dataclass, replace

from copydesk.bots.desk.cards import Card
from copydesk.bots.desk.events import Place
from copydesk.bots.desk.pacing import Pacer
from copydesk.bots.desk.platform import Message, Platform, Receipt, Refused
from copydesk.bots.desk.words import Words
from copydesk.memory.shelf import Shelf
from copydesk.memory.threads import Sending

log = logging.getLogger(__name__)

MOST_MESSAGES = 10  # of an article; the rest is in its file


@dataclass(frozen=True)
class Delivery:
    platform: Platform
    place: Place
    ledger: Shelf[Sending]
    pacer: Pacer

    async def post(self, key: str, card: Card, words: Words) -> None:
        """Post what is not yet posted of a card."""
        parts = await asyncio.to_thread(self.platform.split, card.text) if card.text else []
        if card.overflow and len(parts) > MOST_MESSAGES:
            parts = [*parts[:MOST_MESSAGES], *self.platform.split(card.overflow)]
        with self.pacer.real_message(self.place.workspace):
            for number, part in enumerate(parts, 1):
                message, shows = Message(part, only_for=card.only_for), ""
                if number == len(parts):
                    message, shows = (
                        replace(message, buttons=card.buttons, ping=card.ping),
                        card.shows,
                    )
                await self.send(f"{key}:{number}", message, shows=shows)
            for number, file in enumerate(card.files, 1):
                try:
                    await self.send(f"{key}:file{number}", Message(file=file))
                except Refused as refusal:
                    log.warning("An upload was refused: %s", refusal)
                    excuse = words("desk.upload_refused", name=file.name, why=str(refusal))
                    await self.post(f"{key}:file{number}:refused", Card(excuse), words)

    async def send(self, key: str, message: Message, *, shows: str = "") -> Receipt:
        entry, receipt = await self.ledger.get(key), None
        if entry and entry["message_id"]:
            return Receipt(entry["message_id"], entry["sent_at"])
        if entry:
            receipt = await self.platform.find(self.place, key, message, entry["begun_at"])
        else:
            is_edited_later = message.buttons or message.is_progress
            entry = Sending(
                begun_at=time.time(),
                message_id="",
                sent_at=0,
                shows=shows,
                buttons_for=message.buttons[0].gate if message.buttons else "",
                text=message.text if is_edited_later else "",
                is_progress=message.is_progress,
            )
            await self.ledger.put(key, entry)
        receipt = receipt or await self.platform.send(self.place, key, message)
        sent = entry | {"message_id": receipt.message_id or key, "sent_at": receipt.sent_at}
        await self.ledger.put(key, sent)
        return receipt

    async def seen_at(self, moment: float) -> str:
        """The newest gate that was in the thread at a moment, by the platform's clock."""
        entries = (await self.ledger.all()).values()
        shown = [one for one in entries if one["shows"] and 0 < one["sent_at"] < moment]
        return max(shown, key=lambda one: one["sent_at"])["shows"] if shown else ""

    async def retire_buttons(self, live: Collection[str]) -> None:
        """Leave buttons only on the newest card of each gate that is still open."""
        entries = (await self.ledger.all()).items()
        carded = [
            (key, one) for key, one in entries if one["buttons_for"] and not one["is_progress"]
        ]
        spared = set()
        for key, entry in sorted(carded, key=lambda pair: -pair[1]["sent_at"]):
            gate = entry["buttons_for"].removesuffix("!")
            if gate in live and gate not in spared:
                spared.add(gate)
            elif entry["message_id"]:
                try:
                    await self.platform.edit(
                        self.place, entry["message_id"], Message(entry["text"])
                    )
                except Refused as refusal:  # harmless: a click is checked against its gate
                    log.info("An old card keeps its buttons: %s", refusal)
                await self.ledger.put(key, entry | {"buttons_for": "", "text": ""})

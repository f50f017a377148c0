"""Getting cards into a thread exactly once. Every message has a key and a ledger entry."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, replace
from functools import partial

from bots.delivery.card import Card
from bots.delivery.duplicates import check_later
from bots.delivery.pacing import Pacer
from bots.events import Place
from bots.messages import Words
from bots.platform import Button, File, Message, Platform, Receipt, Refused
from bots.tasks import BackgroundTasks
from memory.leases import Superseded, under_lease
from memory.records import Records
from memory.threads import LedgerEntry, OutboxEntry

log = logging.getLogger(__name__)

MOST_MESSAGES = 10  # of an article; the rest is in its file
SUCCESSOR_SECONDS = 60  # for the worker that took a thread over to get as far as a message
_POSTED = OutboxEntry(parts=[], buttons=[], ping="", only_for="", shows="", has_files=False)


@dataclass(frozen=True)
class Delivery:
    platform: Platform
    place: Place
    outbox: Records[OutboxEntry]
    ledger: Records[LedgerEntry]
    pacer: Pacer
    background: BackgroundTasks
    buttons_for: Callable[[str], tuple[Button, ...]]

    async def promise(self, key: str, card: Card) -> OutboxEntry:
        """Fix a card's messages. A replay may word it differently, and the first wording holds."""
        if planned := await self.outbox.get(key):
            return planned
        if not card.text and not card.files:
            return _POSTED
        planned = OutboxEntry(
            parts=await asyncio.to_thread(self._split, card),
            buttons=[asdict(button) for button in self.buttons_for(card.buttons_for)],
            ping=card.ping,
            only_for=card.only_for,
            shows=card.shows,
            has_files=bool(card.files),
        )
        await self.outbox.put(key, planned)
        return planned

    async def post(self, key: str, card: Card, words: Words) -> None:
        """Post what is not yet posted of a card."""
        planned = await self.promise(key, card)
        if planned == _POSTED:
            return
        with self.pacer.real_message(self.place.workspace):
            refusal = None
            try:
                await self._send_parts(key, planned)
            except Refused as error:  # the file may get through, and it holds the whole text
                refusal = error
            for number, file in enumerate(card.files if planned["has_files"] else (), 1):
                await self._attach(f"{key}:file{number}", file, words)
            if refusal:
                raise refusal
        await self.outbox.put(key, _POSTED)

    async def send(self, key: str, message: Message, *, shows: str = "") -> Receipt:
        """Post one message, unless the ledger or the thread shows that it is there."""
        entry, receipt = await self.ledger.get(key), None
        if entry is None:
            entry = _new_entry(message, shows)
            await self.ledger.put(key, entry)
        elif entry["message_id"]:
            return Receipt(entry["message_id"], entry["sent_at"])
        else:
            message = replace(message, text=entry["text"] or message.text)  # progress moves on
            receipt = await self.platform.find(self.place, key, message, entry["begun_at"])
            if not receipt:
                check_later(
                    partial(self._delete_copies, key, message, entry["begun_at"]), self.background
                )
        receipt = receipt or await self.platform.send(self.place, key, message)
        sent = entry | {"message_id": receipt.message_id or key, "sent_at": receipt.sent_at}
        try:
            await self.ledger.put(key, sent)
        except Superseded:
            await self._delete_if_duplicate(key, receipt)
            raise
        return receipt

    async def seen_at(self, moment: float) -> str:
        """The newest gate that was in the thread at a moment, by the platform's clock."""
        entries = (await self.ledger.all()).values()
        shown = [one for one in entries if one["shows"] and 0 < one["sent_at"] < moment]
        return max(shown, key=lambda one: one["sent_at"])["shows"] if shown else ""

    async def shown_by(self, message_id: str) -> str:
        """The gate of the card that a message is a part of. Only its last part names that."""
        parts = [(key.rpartition(":")[0], one) for key, one in (await self.ledger.all()).items()]
        cards = {card for card, one in parts if one["message_id"] == message_id}
        return next((one["shows"] for card, one in parts if card in cards and one["shows"]), "")

    async def retire_buttons(self, live: Collection[str]) -> None:
        """Leave buttons only on the newest card of each gate that is still open."""
        cards = [
            (key, one)
            for key, one in (await self.ledger.all()).items()
            if one["buttons_for"] and one["message_id"] and not one["is_progress"]
        ]
        kept = set()
        for key, entry in sorted(cards, key=lambda pair: -pair[1]["sent_at"]):
            gate = entry["buttons_for"].removesuffix("!")
            if gate in live and gate not in kept:
                kept.add(gate)
                continue
            try:
                with self.pacer.real_message(self.place.workspace):
                    bare = Message(entry["text"])
                    await self.platform.edit(self.place, entry["message_id"], bare)
            except Refused as refusal:  # harmless: a click is checked against its gate
                log.info("An old card keeps its buttons: %s", refusal)
            await self.ledger.put(key, entry | {"buttons_for": "", "text": ""})

    async def _delete_copies(self, key: str, message: Message, since: float) -> None:
        """Delete the copies of a message that the ledger does not know."""
        copies = await self.platform.copies(self.place, key, message, since)
        entries = await self.ledger.all()
        # A file has no key, so a copy may be that of any later send whose id is not known yet.
        rivals = [k for k, one in entries.items() if message.file and one["begun_at"] >= since]
        if any(entries[k]["message_id"] in ("", k) for k in (key, *rivals) if k in entries):
            return
        for copy in set(copies) - {one["message_id"] for one in entries.values()}:
            await self.platform.delete(self.place, copy)

    async def _delete_if_duplicate(self, key: str, receipt: Receipt) -> None:
        """Delete a post that was in flight at a takeover, unless the successor has adopted it."""
        for _ in range(SUCCESSOR_SECONDS):
            with under_lease(None):
                entry = await self.ledger.get(key)
            if entry is None or entry["message_id"]:  # a progress message's entry goes with it
                if entry is None or entry["message_id"] != receipt.message_id:
                    await self.platform.delete(self.place, receipt.message_id)
                return
            await asyncio.sleep(1)

    def _split(self, card: Card) -> list[str]:
        parts = self.platform.split(card.text) if card.text else []
        if card.overflow and len(parts) > MOST_MESSAGES:
            return [*parts[:MOST_MESSAGES], *self.platform.split(card.overflow)]
        return parts

    async def _send_parts(self, key: str, planned: OutboxEntry) -> None:
        for number, part in enumerate(planned["parts"], 1):
            message, shows = Message(part, only_for=planned["only_for"]), ""
            if number == len(planned["parts"]):
                buttons = tuple(Button(**button) for button in planned["buttons"])
                message = replace(message, buttons=buttons, ping=planned["ping"])
                shows = planned["shows"]
            await self.send(f"{key}:{number}", message, shows=shows)

    async def _attach(self, key: str, file: File, words: Words) -> None:
        try:
            await self.send(key, Message(file=file))
        except Refused as refusal:
            log.warning("An upload was refused: %s", refusal)
            notice = words("general.upload_refused", name=file.name, why=str(refusal))
            await self.post(f"{key}:refused", Card(notice), words)


def _new_entry(message: Message, shows: str) -> LedgerEntry:
    is_edited_later = message.buttons or message.is_progress
    return LedgerEntry(
        begun_at=time.time(),
        message_id="",
        sent_at=0,
        shows=shows,
        buttons_for=message.buttons[0].gate if message.buttons else "",
        text=message.text if is_edited_later else "",
        is_progress=message.is_progress,
    )

"""Answers that are for their asker alone."""

from contextlib import suppress

from bots.delivery.card import Card
from bots.events import Event
from bots.messages import Markdown
from bots.platform import PlatformError, Refused
from bots.threads.thread import Thread


async def answer_privately(event: Event, thread: Thread, text: Markdown) -> None:
    if thread.place.audience == "direct":
        await thread.answer(event, text)
        return
    try:
        await thread.post(f"{event.key}:private", Card(text, only_for=event.sender.id))
    except Refused:
        await thread.answer(event, thread.words("general.whisper_refused", name=event.sender.name))
        return
    with suppress(PlatformError):
        await thread.platform.react(event)  # the answer may be elsewhere, in a DM

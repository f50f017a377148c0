"""Reading what people attach."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agent.research.material import numbered, unread_parts, unreadable
from agent.sources import isolation
from agent.sources.documents import MAX_BYTES, Document, Unreadable
from agent.state import Notice
from bots.cards.notices import card_for
from bots.events import Attachment, Event
from bots.messages import lines
from bots.platform import Refused
from bots.threads.thread import Thread

MAX_FILES = 10  # on one message
LONG_PASTE = "message.txt"  # what Discord makes of a message that is too long


@dataclass
class Files:
    documents: list[Document] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)  # why the others could not be read


async def read_attachments(event: Event, thread: Thread) -> Files:
    """Read what can be read, each under a title of its own, and tell the thread about the rest."""
    documents, problems, copies = [], [], Counter[str]()
    for attachment in event.attachments:
        copies[attachment.name] += 1
        title = numbered(attachment.name, copies[attachment.name])
        try:
            documents.append(replace(await _read(attachment, thread), title=title))
        except Unreadable as error:
            problems.append(unreadable(title, error.cause, error.detail))
        except Refused as refusal:
            problems.append(unreadable(title, "download", str(refusal)))
    await report([*problems, *unread_parts(documents)], event, thread, part="unreadable")
    return Files(documents, [problem["values"]["cause"] for problem in problems])


def paste_key(event_key: str) -> str:
    """Where, among a thread's uploads, a file is kept that stood for its message."""
    return f"{event_key}:paste"


async def report(problems: Sequence[Notice], event: Event, thread: Thread, *, part: str) -> None:
    """Say in one message what could not be read."""
    cards = [await card_for(problem, thread) for problem in problems]
    await thread.answer(event, lines(*(card.text for card in cards)), part=part)


async def _read(attachment: Attachment, thread: Thread) -> Document:
    if attachment.text:
        return Document(attachment.name, attachment.text)
    if attachment.size > MAX_BYTES:
        raise Unreadable("too_big")
    async with thread.reading.scope():
        return await isolation.read(attachment.name, await thread.platform.download(attachment))

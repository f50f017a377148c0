"""Reading what people attach."""

import asyncio
from dataclasses import dataclass, field

from copydesk.agent.sources.documents import MAX_BYTES, Document, Unreadable
from copydesk.agent.sources.reading import read_file
from copydesk.bots.desk.cards.notices import unreadable_text
from copydesk.bots.desk.events import Attachment, Event
from copydesk.bots.desk.platform import Refused
from copydesk.bots.desk.thread import Thread
from copydesk.bots.desk.words import lines

MAX_FILES = 10  # on one message
LONG_PASTE = "message.txt"  # what Discord makes of a message that is too long


@dataclass
class Files:
    documents: list[Document] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)  # why the others could not be read


async def read_attachments(event: Event, thread: Thread) -> Files:
    """Read what can be read, and tell the thread about the rest."""
    files, problems = Files(), []
    for attachment in event.attachments:
        try:
            files.documents.append(await _read(attachment, thread))
            continue
        except Unreadable as error:
            cause, detail = str(error.cause), error.detail
        except Refused as refusal:
            cause, detail = "download", str(refusal)
        files.causes.append(cause)
        problems.append(unreadable_text(attachment.name, cause, detail, thread.words))
    await thread.answer(event, lines(*problems), part="unreadable")
    return files


async def _read(attachment: Attachment, thread: Thread) -> Document:
    if attachment.size > MAX_BYTES:
        raise Unreadable("too_big")
    data = await thread.platform.download(attachment)
    return await asyncio.to_thread(read_file, attachment.name, data)

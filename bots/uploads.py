"""Reading what people attach."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agent.document.images import without_bytes
from agent.research.material import numbered, unread_parts, unreadable
from agent.sources import isolation
from agent.sources.documents import MAX_BYTES, Document, Unreadable
from agent.state import Notice, notice
from bots.attached_images import is_image, keep_image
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
    images: list[str] = field(default_factory=list)  # the names of the files that were kept
    causes: list[str] = field(default_factory=list)  # why the others could not be read


async def read_attachments(event: Event, thread: Thread, *, keeps_images: bool = False) -> Files:
    """Read what can be read, each under a title of its own, and tell the thread about the rest."""
    files, problems, copies = Files(), [], Counter[str]()
    for attachment in event.attachments:
        copies[attachment.name] += 1
        title = numbered(attachment.name, copies[attachment.name])
        try:
            if keeps_images and is_image(attachment):
                await keep_image(attachment, title, event, thread)
                files.images.append(title)
            else:
                files.documents.append(await _read(attachment, title, thread))
        except Unreadable as error:
            problems.append(unreadable(title, error.cause, error.detail))
        except Refused as refusal:
            problems.append(unreadable(title, "download", str(refusal)))
    files.causes = [problem["values"]["cause"] for problem in problems]
    notices = [*problems, *unread_parts(files.documents), *_about_images(files, event, thread)]
    await report(notices, event, thread, part="unreadable")
    return files


def _about_images(files: Files, event: Event, thread: Thread) -> list[Notice]:
    """Nothing if the message has been here before, or may say where they go: the graph reads it."""
    state = thread.state
    is_repeat = event.kind == "referral" and state["stage"] not in ("idle", "asking")
    if not files.images or is_repeat or (state["version"] and event.text):
        return []
    kind = "images_kept" if state["version"] else "images_kept_for_later"
    return [notice(kind, names=files.images)]


def paste_key(event_key: str) -> str:
    """Where, among a thread's uploads, a file is kept that stood for its message."""
    return f"{event_key}:paste"


async def report(problems: Sequence[Notice], event: Event, thread: Thread, *, part: str) -> None:
    """Say in one message what could not be read."""
    cards = [await card_for(problem, thread) for problem in problems]
    await thread.answer(event, lines(*(card.text for card in cards)), part=part)


async def _read(attachment: Attachment, title: str, thread: Thread) -> Document:
    if attachment.text:
        return Document(title, attachment.text)
    if attachment.size > MAX_BYTES:
        raise Unreadable("too_big")
    async with thread.reading.scope():
        read = await isolation.read(attachment.name, await thread.platform.download(attachment))
    own_title = "" if read.title == attachment.name else read.title
    return replace(read, title=title, own_title=own_title, text=without_bytes(read.text))

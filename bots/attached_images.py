"""Keeping the images that people attach, until they say where in the piece each one goes."""

from agent.document.images import name_for, placed_in
from agent.document.structure import text_of
from agent.document.text import shortened
from agent.sources import isolation
from agent.sources.documents import MAX_BYTES, MAX_IMAGES, Unreadable
from agent.sources.reading import extension_of
from bots.events import Attachment, Event
from bots.threads.thread import Thread
from memory.images import AttachedImage
from memory.threads import ThreadRecords, threads_with_images

TYPES = {".png", ".jpg", ".jpeg", ".jfif", ".gif", ".webp"}
OTHER_TYPES = {".svg", ".heic", ".heif", ".avif", ".tif", ".tiff", ".bmp"}
LONGEST_SAID, LONGEST_NAME = 400, 100  # characters


def is_image(attachment: Attachment) -> bool:
    return not attachment.text and extension_of(attachment.name) in TYPES | OTHER_TYPES


async def keep_image(attachment: Attachment, title: str, event: Event, thread: Thread) -> None:
    """Raises `Unreadable`, or `Refused` if it cannot be downloaded."""
    from agent.sources.images import prepared

    if extension_of(attachment.name) not in TYPES:
        raise Unreadable("image_type")
    if attachment.size > MAX_BYTES:
        raise Unreadable("too_big")
    async with thread.reading.scope():
        original = await thread.platform.download(attachment)
        data, extension = await isolation.isolated(prepared, original)
    name = name_for(attachment.name, data, extension)
    images = thread.records.images(thread.state["article"])
    if len((await images.all()).keys() - {name}) >= MAX_IMAGES:
        raise Unreadable("too_many_images")
    await thread.records.keep_image_file(name, data)
    image = AttachedImage(
        file_name=shortened(title, LONGEST_NAME),
        event=event.key,
        by=event.sender.name,
        owner=event.place.person_key(event.sender.id),
        said=shortened(event.text, LONGEST_SAID),
        at=event.sent_at,
        position=event.attachments.index(attachment),
    )
    await images.put(name, image)


async def forget_images(owner: str, thread: Thread) -> None:
    """Erase a person's images in every thread. One that a version shows is the article's."""
    for records, articles in await threads_with_images(thread.records.store):
        every = {number: await records.images(number).all() for number in articles}
        sent = [(n, name, one) for n, images in every.items() for name, one in images.items()]
        if not (own := [(n, name, one) for n, name, one in sent if one["owner"] == owner]):
            continue
        shown = await _shown(records, max(articles))
        others = {name for _, name, one in sent if one["owner"] != owner}
        for number, name, image in own:
            if name in shown:
                await records.images(number).put(name, image | {"said": ""})
                continue
            if name not in others:
                await records.erase_image_file(name)
            await records.images(number).delete(name)  # last, so that a replay finds the rest


async def _shown(records: ThreadRecords, last_article: int) -> set[str]:
    """The images in any version of a thread's articles."""
    articles = [await records.versions(number).all() for number in range(1, last_article + 1)]
    texts = (
        text_of(one["draft"]["sections"]) for versions in articles for one in versions.values()
    )
    return {image.name for text in texts for image in placed_in(text)}

"""The final as it is to be pasted, and what a site is to show of it."""

from agent.document.citation_styles import unlinked, with_citations
from agent.document.images import placed_in
from agent.document.lengths import body_blocks
from agent.document.structure import heading_of, parse, text_of
from agent.final.details import LONGEST_DESCRIPTION, Details, details_of, finished
from bots.cards.common import file_name, markdown_file
from bots.cards.sets import bold, fenced, is_set
from bots.delivery.card import NOTHING
from bots.export.versions import exported, images_in
from bots.messages import Markdown, Words, joined, lines, paragraphs
from bots.platform import File
from bots.threads.thread import Thread
from memory.articles import Version

LONGEST_SHOWN = 1500  # characters of a plain text, which then fits one message with its card


async def details_in(thread: Thread) -> Details:
    return await details_of(thread.state, thread.records, thread.channel)


async def final_files(
    thread: Thread, details: Details, *, with_images: bool = False
) -> tuple[File, ...]:
    """Images go beside the text, which is to be pasted and so holds none of their bytes."""
    version = finished(await thread.version(thread.state["version"]), details)
    if details.format == "text":
        text = File(file_name(version, ".txt"), await exported(thread.records, version, "txt"))
    else:
        text = markdown_file(version, final=True)
    images = await images_in(thread.records, version) if with_images else {}
    return (text, *(File(name, data) for name, data in images.items()))


def text_to_copy(version: Version, details: Details, thread: Thread) -> Markdown:
    """A short plain text in a block or, of a set, each item in its own."""
    if details.format != "text":
        return NOTHING
    from bots.export.text import as_text

    def shown(text: str) -> Markdown:
        part: Version = version | {"draft": version["draft"] | {"sections": parse(text)}}
        plain = as_text(text_of(with_citations(part, details.citations)["draft"]["sections"]))
        return fenced(plain) if 0 < len(plain) <= LONGEST_SHOWN else NOTHING

    article, has_note = version["draft"]["sections"], thread.state["brief"]["is_sample"]
    if not is_set(thread.state):
        return shown(text_of(article))
    parts = []
    for item in article:
        body = body_blocks(article, item["id"], has_note=has_note)
        if block := shown("".join(one.text + one.gap for one in body)):
            parts += [bold(heading_of(item)), block]
    return paragraphs(*parts)


async def form_text(version: Version, details: Details, thread: Thread) -> Markdown:
    """What became of the citations and images, where there are any."""
    words, files = thread.words, await images_in(thread.records, version)
    lost = unlinked(version) if details.citations == "links" else []
    placed = placed_in(text_of(version["draft"]["sections"]))
    images = [one for one in placed if one.name in files]
    missing = [words("image.missing", alt=one.alt) for one in placed if one.name not in files]
    citations = [
        words(f"final.{details.citations}") if version["passages"] else "",
        words("final.unlinked", titles=words.listed(lost), count=len(lost)) if lost else "",
    ]
    if details.format == "text":
        about = [words("image.alt_of", name=one.name, alt=one.alt) for one in images]
    else:
        about = [words("final.images")] if images else []
    return lines(joined(" ", citations), *about, *missing)


def site_text(details: Details, words: Words) -> Markdown:
    if not details.is_for_site:
        return NOTHING
    size, nothing = len(details.description), words("final.nothing")
    return lines(
        words("final.slug", slug=details.slug or nothing),
        words(
            "final.description" if size <= LONGEST_DESCRIPTION else "final.long_description",
            text=details.description or nothing,
            size=size,
            limit=LONGEST_DESCRIPTION,
        ),
        words("final.tags", tags=words.listed(details.tags) or nothing),
    )

"""The channel's library: documents that every article there can draw on."""

from agent.research.material import fetch_links, keep_source, key_of
from agent.sources.chat_links import chat_link
from agent.sources.fetching import links_in
from bots.commands.declaration import Command, Declaration, Group
from bots.events import Event
from bots.messages import lines, paragraphs, titled
from bots.threads.thread import Thread
from bots.uploads import read_attachments, report
from memory.articles import Source

MAX_DOCUMENTS = 200
_ADD = r"library add|add (?:this|these|it|them)(?: \w+)? to (?:the|our) library|加入资料库"

commands = Group("library")


@commands.add(
    Declaration("library_add", _ADD, opening=rf"(?:{_ADD})[:：\s]+(?=.*https?://)", inferable=True)
)
@commands.add(Declaration("library", "library|资料库", inferable=True))
async def library(command: Command, event: Event, thread: Thread) -> None:
    """Add the message's files and links or, if it has none, list what is there."""
    if event.attachments or command.text:
        await _add(command.text, event, thread)
        return
    words, kept = thread.words, (await thread.channel.library.all()).values()
    listing = titled(words("library.head"), [_label(source) for source in kept])
    footer = words("library.footer" if kept else "library.empty")
    await thread.answer(event, paragraphs(listing, footer))


def _label(source: Source) -> str:
    return f"{source['title']} ({source['url']})" if source["url"] else source["title"]


async def _add(text: str, event: Event, thread: Thread) -> None:
    words, records = thread.words, thread.channel.library
    async with thread.reading.scope():
        pages, problems = await fetch_links(text, thread.services.fetcher)
    await report(problems, event, thread, part="links")
    documents = [*(await read_attachments(event, thread)).documents, *pages]
    kept = await records.all()
    if len({*kept, *map(key_of, documents)}) > MAX_DOCUMENTS:
        await thread.answer(event, words("library.full", limit=MAX_DOCUMENTS))
        return
    for document in documents:
        await keep_source(records, document, "library")
    added = words.listed(one.title for one in documents if key_of(one) not in kept)
    renewed = words.listed(one.title for one in documents if key_of(one) in kept)
    outcome = lines(
        added and words("library.added", titles=added),
        renewed and words("library.renewed", titles=renewed),
        words("history.not_for_library") if any(map(chat_link, links_in(text))) else "",
    )
    await thread.answer(event, outcome)


@commands.add(
    Declaration("library_remove", r"(?:library (?:remove|delete)|从资料库删除) ?(?P<text>.+)")
)
async def remove(command: Command, event: Event, thread: Thread) -> None:
    """By name, not by position, so that a replay cannot remove a second document."""
    words, records, wanted = thread.words, thread.channel.library, _plain(command.text)
    found = {
        key: source["title"]
        for key, source in (await records.all()).items()
        if wanted in map(_plain, (key, source["title"]))
    }
    if not found:
        await thread.answer(event, words("library.unknown", title=command.text))
    elif len(found) > 1 and command.text not in found:
        await thread.answer(event, titled(words("library.which"), list(found)))
    else:
        key = command.text if command.text in found else next(iter(found))
        answer = words("library.removed", title=found[key])
        await thread.promise(event, answer)  # a replay would no longer find the document
        await records.delete(key)
        await thread.answer(event, answer)


def _plain(name: str) -> str:
    return " ".join(name.split()).strip("\"“”'`*_.!?。！？").casefold()

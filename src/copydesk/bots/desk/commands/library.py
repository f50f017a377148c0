"""The channel's library: documents that every article there can draw on."""

from copydesk.agent.material import fetch_links, shelve
from copydesk.bots.desk.cards.notices import card_for
from copydesk.bots.desk.commands.parsing import Command
from copydesk.bots.desk.events import Event
from copydesk.bots.desk.thread import Thread
from copydesk.bots.desk.uploads import read_attachments
from copydesk.bots.desk.words import paragraphs, titled

MAX_DOCUMENTS = 200


async def library(command: Command, event: Event, thread: Thread) -> None:
    """Add the message's files and links or, if it has none, list what is there."""
    words, shelf = thread.words, thread.channel.library
    kept = await shelf.all()
    if not (event.attachments or command.text):
        listing = titled(words("library.head"), [source["title"] for source in kept.values()])
        await thread.answer(
            event, paragraphs(listing, words("library.footer" if kept else "library.empty"))
        )
        return
    pages, problems = await fetch_links(command.text, thread.services.fetcher)
    for position, problem in enumerate(problems):
        await thread.post(f"{event.key}:link{position}", await card_for(problem, thread))
    documents = [*(await read_attachments(event, thread)).documents, *pages]
    if len({*kept, *(one.url or one.title for one in documents)}) > MAX_DOCUMENTS:
        await thread.answer(event, words("library.full", limit=MAX_DOCUMENTS))
    elif documents:
        for document in documents:
            await shelve(shelf, document, "library")
        await thread.answer(
            event, words("library.added", titles=words.listed(one.title for one in documents))
        )


async def remove(command: Command, event: Event, thread: Thread) -> None:
    """By name, not by position, so that a replay cannot remove a second document."""
    shelf, wanted = thread.channel.library, command.text.strip("\"“”'").casefold()
    found = {
        key: source["title"]
        for key, source in (await shelf.all()).items()
        if wanted in (key.casefold(), source["title"].casefold().rstrip(".!?。！？"))
    }
    for key, title in found.items():
        await shelf.delete(key)
        await thread.answer(event, thread.words("library.removed", title=title))
    if not found:
        await thread.answer(event, thread.words("library.unknown", title=command.text))

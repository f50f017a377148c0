"""The team's own material: taking it in, and finding what a step needs in it."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from copydesk.agent.article.citations import ids_of, with_ids
from copydesk.agent.context import Context, side_by_side
from copydesk.agent.models.tokens import estimate_tokens
from copydesk.agent.sources.documents import Document, Unreadable
from copydesk.agent.sources.fetching import Fetcher, links_in
from copydesk.agent.sources.ranking import Index, split_passages
from copydesk.agent.state import Notice, Reply, State, notice
from copydesk.memory.shapes import Passage, Passages, Provenance, Source
from copydesk.memory.shelf import Shelf

MAX_LINKS = 10  # in one message
SHARE_OF_CONTEXT = 0.25  # that passages may take up in one prompt


async def as_source(document: Document, provenance: Provenance) -> Source:
    passages = await asyncio.to_thread(split_passages, document.text)
    return Source(title=document.title, url=document.url, provenance=provenance, passages=passages)


async def shelve(shelf: Shelf[Source], document: Document, provenance: Provenance) -> None:
    await shelf.put(document.url or document.title, await as_source(document, provenance))


async def fetch_links(text: str, fetcher: Fetcher) -> tuple[list[Document], list[Notice]]:
    """The pages that a message links to, and what is to be said of those that gave nothing."""

    async def fetch(link: str) -> Document | Notice:
        try:
            return await fetcher.fetch(link)
        except Unreadable as error:
            return unreadable(link, error)

    links = links_in(text)
    outcomes = await side_by_side(fetch(link) for link in links[:MAX_LINKS])
    problems = [outcome for outcome in outcomes if not isinstance(outcome, Document)]
    if len(links) > MAX_LINKS:
        problems.append(notice("too_many_links", limit=MAX_LINKS))
    return [outcome for outcome in outcomes if isinstance(outcome, Document)], problems


def unreadable(name: str, error: Unreadable) -> Notice:
    return notice("unreadable", name=name, cause=error.cause, detail=error.detail)


async def take_in(reply: Reply, state: State, context: Context) -> tuple[int, list[Notice]]:
    """Make a reply's files and links sources of the article. Return how many, and the problems."""
    shelf = context.thread.sources(state["article"])
    for key in reply["uploads"]:
        if upload := await context.thread.uploads.get(key):
            await shelve(shelf, Document(upload["name"], upload["text"]), "file")
    pages, problems = await fetch_links(reply["text"], context.fetcher)
    for page in pages:
        await shelve(shelf, page, "link")
    return len(reply["uploads"]) + len(pages), problems


def passages_of(source: Source) -> list[Passage]:
    return [
        Passage(
            title=source["title"], url=source["url"], provenance=source["provenance"], text=text
        )
        for text in source["passages"]
    ]


@dataclass(frozen=True)
class Corpus:
    passages: list[Passage]
    index: Index

    @classmethod
    async def of(cls, passages: Iterable[Passage]) -> "Corpus":
        every = list(passages)
        texts = [f"{passage['title']}\n{passage['text']}" for passage in every]
        return cls(every, await asyncio.to_thread(Index, texts))

    def search(self, query: str, limit: int) -> list[Passage]:
        return [self.passages[position] for position in self.index.search(query, limit)]


async def team_corpus(state: State, context: Context) -> Corpus:
    """This article's sources, and the channel's library."""
    own = await context.thread.sources(state["article"]).all()
    sources = await context.channel.library.all() | own
    return await Corpus.of(p for source in sources.values() for p in passages_of(source))


async def look_up(
    queries: Sequence[str], state: State, context: Context
) -> tuple[Passages, list[list[str]]]:
    """All passages that have an id, with any new ones, and the ids of the best for each query."""
    team = await team_corpus(state, context)
    web = await Corpus.of(p for p in state["passages"].values() if p["provenance"] == "web")
    found = [[*team.search(query, 3), *web.search(query, 1)] for query in queries]
    passages = with_ids(state["passages"], (passage for some in found for passage in some))
    return passages, [ids_of(some, passages) for some in found]


def fitting(ids: Iterable[str], passages: Passages, context: Context) -> Passages:
    """As many of these passages, in order, as one prompt has room for."""
    room = context.models.context_tokens * SHARE_OF_CONTEXT
    chosen = {}
    for name in dict.fromkeys(ids):
        room -= estimate_tokens(passages[name]["text"])
        if room < 0:
            break
        chosen[name] = passages[name]
    return chosen

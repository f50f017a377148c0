"""The team's own material: taking it in, and finding what a step needs in it."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, zip_longest

from agent.context import Context, side_by_side
from agent.document.citations import ids_of, with_ids
from agent.document.text import length, quotations
from agent.llm.tokens import estimate_tokens
from agent.sources.documents import Document, Unreadable
from agent.sources.fetching import Fetcher, links_in
from agent.sources.ranking import Index, split_passages
from agent.state import Notice, Reply, State, notice
from memory.articles import Passage, Passages, Provenance, Source
from memory.records import Records

MAX_LINKS = 10  # in one message
SHARE_OF_CONTEXT = 0.25  # that passages may take up in one prompt
TEAM_PASSAGES, WEB_PASSAGES = 3, 1  # for one change or question
OPENING_PASSAGES = 2  # of a source that was handed over, used whatever a search finds
PAGES_NAMED = 12
INDEXES_KEPT = 16


async def as_source(document: Document, provenance: Provenance) -> Source:
    passages = await asyncio.to_thread(split_passages, document.text)
    return Source(title=document.title, url=document.url, provenance=provenance, passages=passages)


def key_of(document: Document) -> str:
    return document.url or document.title


async def keep_source(records: Records[Source], document: Document, provenance: Provenance) -> None:
    """Keep a document, in place of any with the same link or name."""
    await records.put(key_of(document), await as_source(document, provenance))


async def _keep_file(records: Records[Source], file: Document) -> None:
    """Keep a file beside any other of the same name. The very same file is kept once."""
    source = await as_source(file, "file")
    for copy in count(1):
        title = numbered(file.title, copy)
        other = await records.get(title)
        if other is None or other["passages"] == source["passages"]:
            await records.put(title, source | {"title": title})
            return


def numbered(name: str, copy: int) -> str:
    return name if copy == 1 else f"{name} ({copy})"


def is_only_links(text: str) -> bool:
    links = links_in(text)
    for link in links:
        text = text.replace(link, "")
    return bool(links) and not length(text)


async def fetch_links(text: str, fetcher: Fetcher) -> tuple[list[Document], list[Notice]]:
    """The pages that a message links to, and what is to be said of all that gave no text."""

    async def fetch(link: str) -> Document | Notice:
        try:
            return await fetcher.fetch(link)
        except Unreadable as error:
            return unreadable(link, error.cause, error.detail)

    links = links_in(text)
    outcomes = await side_by_side(fetch(link) for link in links[:MAX_LINKS])
    pages = [outcome for outcome in outcomes if isinstance(outcome, Document)]
    problems = [outcome for outcome in outcomes if not isinstance(outcome, Document)]
    problems += scanned_parts(pages)
    if len(links) > MAX_LINKS:
        problems.append(notice("too_many_links", limit=MAX_LINKS))
    return pages, problems


def unreadable(name: str, cause: str, detail: str = "") -> Notice:
    """With no name, it says that the work went on without something."""
    return notice("unreadable", name=name, cause=cause, detail=detail)


def scanned_parts(documents: Iterable[Document]) -> list[Notice]:
    """What is to be said of PDFs that were read only in part."""
    notices = []
    for document in documents:
        if pages := document.scanned_pages:
            named = ", ".join(map(str, pages[:PAGES_NAMED])) + "…" * (len(pages) > PAGES_NAMED)
            notices.append(unreadable("", "partly_scanned", f"{document.title}, p. {named}"))
    return notices


async def take_in(reply: Reply, state: State, context: Context) -> tuple[int, list[Notice]]:
    """Make a reply's files and links sources of the article. Return how many, and the problems."""
    records = context.thread.sources(state["article"])
    for key in reply["uploads"]:
        if upload := await context.thread.uploads.get(key):
            await _keep_file(records, Document(upload["name"], upload["text"]))
    # In `replace "a" with "https://…"` the link is wording, not something to read.
    is_wording = state["version"] and any(map(links_in, quotations(reply["text"])))
    pages, problems = await fetch_links("" if is_wording else reply["text"], context.fetcher)
    for page in pages:
        await keep_source(records, page, "link")
    return len(reply["uploads"]) + len(pages), problems


def passages_of(source: Source) -> list[Passage]:
    title, url, provenance = source["title"], source["url"], source["provenance"]
    return [
        Passage(title=title, url=url, provenance=provenance, text=text)
        for text in source["passages"]
    ]


def in_turn(lists: Iterable[Sequence[Passage]]) -> list[Passage]:
    """The first of each list, then the second of each, and so on, with no text twice."""
    merged: dict[str, Passage] = {}
    for row in zip_longest(*lists):
        for passage in filter(None, row):
            merged.setdefault(passage["text"], passage)
    return list(merged.values())


def _index(passages: Sequence[Passage], *, is_kept: bool) -> Index:
    texts = tuple(f"{passage['title']}\n{passage['text']}" for passage in passages)
    return _kept_index(texts) if is_kept else Index(texts)


# By the texts themselves, so a kept index is never stale and never another channel's.
_kept_index = lru_cache(maxsize=INDEXES_KEPT)(Index)


@dataclass(frozen=True)
class Corpus:
    passages: list[Passage]
    index: Index

    @classmethod
    async def of(cls, passages: Iterable[Passage], *, is_kept: bool = False) -> "Corpus":
        """With `is_kept`, the same passages are not indexed a second time."""
        every = list(passages)
        return cls(every, await asyncio.to_thread(_index, every, is_kept=is_kept))

    def search(self, query: str, limit: int) -> list[Passage]:
        return [self.passages[position] for position in self.index.search(query, limit)]


@dataclass(frozen=True)
class Material:
    """An article's own sources and the channel's library.

    Each has its own index, so that all of a channel's articles share the library's.
    """

    sources: list[Source]
    library: list[Source]
    corpora: list[Corpus]

    @classmethod
    async def of(cls, state: State, context: Context) -> "Material":
        sources = list((await context.thread.sources(state["article"]).all()).values())
        library = list((await context.channel.library.all()).values())
        corpora = [
            await Corpus.of((p for source in some for p in passages_of(source)), is_kept=True)
            for some in (sources, library)
            if some
        ]
        return cls(sources, library, corpora)

    def search(self, query: str, limit: int) -> list[Passage]:
        return in_turn(corpus.search(query, limit) for corpus in self.corpora)[:limit]


async def look_up(
    queries: Sequence[str], state: State, context: Context
) -> tuple[Passages, list[list[str]]]:
    """All passages that have an id, with any new ones, and the ids of the best for each query."""
    team = await Material.of(state, context)
    web = await Corpus.of(p for p in state["passages"].values() if p["provenance"] == "web")
    handed_over = _just_handed_over(team.sources, state)
    found = [
        [*handed_over, *team.search(query, TEAM_PASSAGES), *web.search(query, WEB_PASSAGES)]
        for query in queries
    ]
    passages = with_ids(state["passages"], (passage for some in found for passage in some))
    return passages, [ids_of(some, passages) for some in found]


def _just_handed_over(sources: Sequence[Source], state: State) -> list[Passage]:
    """The openings of new sources, since "work this in" has no word to find them by."""
    replies = [*state["changes"], *state["questions"]]
    if not any(reply["uploads"] or links_in(reply["text"]) for reply in replies):
        return []
    openings = (passages_of(source)[:OPENING_PASSAGES] for source in sources)
    return in_turn(some for some in openings if not ids_of(some, state["passages"]))


def within(tokens: float, passages: Iterable[Passage]) -> list[Passage]:
    """As many of these passages, in order, as a number of tokens holds."""
    chosen = []
    for passage in passages:
        tokens -= estimate_tokens(f"{passage['title']} {passage['text']}")
        if tokens < 0:
            break
        chosen.append(passage)
    return chosen


def room_for_passages(context: Context) -> float:
    return context.models.context_tokens * SHARE_OF_CONTEXT


def fitting(ids: Iterable[str], passages: Passages, context: Context) -> Passages:
    """As many of these passages, in order, as one prompt has room for."""
    names = list(dict.fromkeys(ids))
    chosen = within(room_for_passages(context), (passages[name] for name in names))
    return dict(zip(names, chosen, strict=False))

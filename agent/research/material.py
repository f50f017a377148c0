"""The team's own material: taking it in, and finding what a step needs in it."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, zip_longest

from agent.context import Context, side_by_side
from agent.document.citations import ids_of, with_ids
from agent.document.text import length, quotations
from agent.history.passages import (
    adopt_excerpts,
    fitting_messages,
    is_chat,
    look_through,
    with_messages,
)
from agent.llm.tokens import estimate_tokens
from agent.sources.chat_links import chat_link
from agent.sources.documents import Document, Unreadable
from agent.sources.fetching import Fetcher, links_in
from agent.sources.isolation import SMALL_TEXT_BYTES, isolated
from agent.sources.ranking import Index, Indexer, split_passages
from agent.sources.titles import own_title
from agent.state import Notice, Reply, State, notice
from memory.articles import Passage, Passages, Provenance, Source
from memory.comments import Comment
from memory.records import Records

MAX_LINKS = 10  # in one message
SHARE_OF_CONTEXT = 0.25  # that passages may take up in one prompt
TEAM_PASSAGES, WEB_PASSAGES = 3, 1  # for one change or question
OPENING_PASSAGES = 2  # of a source that was handed over, used whatever a search finds
ANCHOR_CHARACTERS = 200
INDEXES_KEPT = 16  # of libraries, and as many of articles


async def as_source(document: Document, provenance: Provenance) -> Source:
    text = "\n\n".join([document.text, *map(_as_material, document.comments)])
    run = isolated if len(text) > 10 * SMALL_TEXT_BYTES else asyncio.to_thread
    passages = await run(split_passages, text)
    source = Source(
        title=document.title, url=document.url, provenance=provenance, passages=passages
    )
    title = "" if provenance == "discussion" else await asyncio.to_thread(own_title, document)
    return source | {"own_title": title} if title else source


def _as_material(comment: Comment) -> str:
    by = f" by {comment['author']}" if comment["author"] else ""
    on = f" on “{comment['anchor'][:ANCHOR_CHARACTERS]}”" if comment["anchor"] else ""
    return f"Comment in the margin{by}{on}: {comment['text']}"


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

    parsing = asyncio.Lock()  # so that one message cannot occupy every worker

    async def fetch(link: str) -> Document | Notice:
        try:
            return await fetcher.fetch(link, parsing)
        except Unreadable as error:
            return unreadable(link, error.cause, error.detail)

    links = [link for link in links_in(text) if not chat_link(link)]
    outcomes = await side_by_side(fetch(link) for link in links[:MAX_LINKS])
    pages = [outcome for outcome in outcomes if isinstance(outcome, Document)]
    problems = [outcome for outcome in outcomes if not isinstance(outcome, Document)]
    problems += unread_parts(pages)
    if len(links) > MAX_LINKS:
        problems.append(notice("too_many_links", limit=MAX_LINKS))
    return pages, problems


def unreadable(name: str, cause: str, detail: str = "") -> Notice:
    """With no name, it says that the work went on without something."""
    return notice("unreadable", name=name, cause=cause, detail=detail)


def unread_parts(documents: Iterable[Document]) -> list[Notice]:
    """What is to be said of files that were read only in part."""
    return [
        unreadable("", gap.cause, f"{document.title}, {gap.where}" if gap.where else document.title)
        for document in documents
        for gap in document.gaps
    ]


async def take_in(reply: Reply, state: State, context: Context) -> tuple[int, list[Notice]]:
    """Make a reply's files and links sources of the article. Return how many, and the problems."""
    records = context.thread.sources(state["article"])
    for key in reply["uploads"]:
        if upload := await context.thread.uploads.get(key):
            comments = tuple(upload.get("comments", ()))
            file = Document(upload["name"], upload["text"], comments=comments)
            await _keep_file(records, replace(file, own_title=upload.get("own_title", "")))
    await adopt_excerpts(reply["uploads"], state["article"], context.thread)
    # In `replace "a" with "https://…"` the link is wording, not something to read.
    is_wording = state["version"] and any(map(links_in, quotations(reply["text"])))
    pages, problems = await fetch_links("" if is_wording else reply["text"], context.fetcher)
    for page in pages:
        await keep_source(records, page, "link")
    return len(reply["uploads"]) + len(pages), problems


def passages_of(source: Source) -> list[Passage]:
    title, url, provenance = source["title"], source["url"], source["provenance"]
    common = Passage(title=title, url=url, provenance=provenance, text="")
    if "own_title" in source:
        common["own_title"] = source["own_title"]
    return [common | {"text": text} for text in source["passages"]]


def in_turn(lists: Iterable[Sequence[Passage]]) -> list[Passage]:
    """The first of each list, then the second of each, and so on, with no text twice."""
    merged: dict[str, Passage] = {}
    for row in zip_longest(*lists):
        for passage in filter(None, row):
            merged.setdefault(passage["text"], passage)
    return list(merged.values())


# An indexer is brought up to date at each use, so what another process changed is never missed.
@lru_cache(maxsize=INDEXES_KEPT)
def _library_indexer(channel: str) -> Indexer:
    return Indexer()


@lru_cache(maxsize=INDEXES_KEPT)
def _sources_indexer(thread: str) -> Indexer:
    return Indexer()


@dataclass(frozen=True)
class Corpus:
    passages: list[Passage]
    index: Index

    @classmethod
    async def of(cls, passages: Iterable[Passage], indexer: Indexer | None = None) -> "Corpus":
        """With an indexer, only the passages that it has not seen are indexed."""
        every = list(passages)
        texts = [f"{passage['title']}\n{passage['text']}" for passage in every]
        return cls(every, await asyncio.to_thread((indexer or Indexer()).index, texts))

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
        kept = [
            (sources, _sources_indexer, context.thread.thread),
            (library, _library_indexer, context.channel.channel),
        ]
        corpora = [
            await Corpus.of((p for source in some for p in passages_of(source)), indexer(owner))
            for some, indexer, owner in kept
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
    passages, messages = with_messages(await look_through(queries, state, context), state)
    passages = with_ids(passages, (passage for some in found for passage in some))
    return passages, [[*ids_of(some, passages), *messages] for some in found]


def _just_handed_over(sources: Sequence[Source], state: State) -> list[Passage]:
    """The openings of new sources, since "work this in" has no word to find them by."""
    replies = [*state["changes"], *state["questions"]]
    if not any(r["uploads"] or r.get("recalls") or links_in(r["text"]) for r in replies):
        return []
    openings = (passages_of(source)[:OPENING_PASSAGES] for source in sources)
    return in_turn(some for some in openings if not ids_of(some, state["passages"]))


def within(tokens: float, passages: Iterable[Passage]) -> list[Passage]:
    """As many of these passages, in order, as a number of tokens holds."""
    chosen = []
    for passage in passages:
        tokens -= estimate_tokens(f"[S10-10] ({passage['title']}) {passage['text']}")
        if tokens < 0:
            break
        chosen.append(passage)
    return chosen


def room_for_passages(context: Context) -> float:
    return context.models.context_tokens * SHARE_OF_CONTEXT


def fitting(ids: Iterable[str], passages: Passages, context: Context) -> Passages:
    """As many of these passages, in order, as one prompt has room for. Messages have their own."""
    wanted = list(dict.fromkeys(ids))
    names = [name for name in wanted if not is_chat(passages[name])]
    chosen = within(room_for_passages(context), (passages[name] for name in names))
    return dict(zip(names, chosen, strict=False)) | fitting_messages(wanted, passages, context)

"""What the Store keeps for one thread. It all lies under one namespace, to be deleted as one."""

import time
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict
from urllib.parse import unquote

from langgraph.store.base import BaseStore

from memory.articles import Review, Source, Version
from memory.comments import Comment
from memory.finals import Choice, Proposal
from memory.images import AttachedImage, ImageFile
from memory.records import EVERYTHING, Records


class Upload(TypedDict):
    """An attachment's text, before it is known to be a source or a draft."""

    name: str
    text: str
    comments: NotRequired[list[Comment]]
    own_title: NotRequired[str]  # from the file's properties


class OutboxEntry(TypedDict):
    """A card as it was first worded and split. It is emptied once all of it is posted."""

    parts: list[str]
    buttons: list[dict[str, Any]]
    ping: str
    only_for: str
    shows: str
    has_files: bool


class LedgerEntry(TypedDict):
    """The ledger's entry for one outgoing message."""

    begun_at: float
    message_id: str  # empty while it is uncertain whether the message arrived
    sent_at: float
    shows: str  # the gate that a reader of this message has seen
    buttons_for: str  # the gate that its buttons answer, while it has any
    text: str  # kept while it has buttons, since removing them resends the text
    is_progress: bool


class Spending(TypedDict):
    """One request to a model."""

    at: float
    fast: bool
    input_tokens: int
    output_tokens: int
    ahead: bool


class Step(TypedDict):
    """One run of a node."""

    name: str
    at: float
    seconds: float
    score: float  # 0 when it did not score
    failure: str


class Prose(TypedDict):
    text: str


@dataclass(frozen=True)
class ThreadRecords:
    store: BaseStore
    thread: str

    @property
    def outbox(self) -> Records[OutboxEntry]:
        return Records(self.store, "thread", self.thread, "outbox")

    @property
    def ledger(self) -> Records[LedgerEntry]:
        return Records(self.store, "thread", self.thread, "ledger")

    @property
    def uploads(self) -> Records[Upload]:
        return Records(self.store, "thread", self.thread, "uploads")

    @property
    def steps(self) -> Records[Step]:
        return Records(self.store, "thread", self.thread, "steps")

    @property
    def unpublished(self) -> Records[Prose]:
        """Prose that is paid for but in no version yet, under a hash of its prompt."""
        return Records(self.store, "thread", self.thread, "unpublished")

    def sources(self, article: int) -> Records[Source]:
        return Records(self.store, "thread", self.thread, "sources", article)

    def versions(self, article: int) -> Records[Version]:
        return Records(self.store, "thread", self.thread, "versions", article)

    def reviews(self, article: int) -> Records[Review]:
        """By version. They are kept apart because a version is shown before it is scored."""
        return Records(self.store, "thread", self.thread, "reviews", article)

    def spending(self, article: int) -> Records[Spending]:
        return Records(self.store, "thread", self.thread, "spending", article)

    @property
    def proposals(self) -> Records[Proposal]:
        """For each article's final, by the article's number."""
        return Records(self.store, "thread", self.thread, "final_proposals")

    def choices(self, article: int) -> Records[Choice]:
        """About its final, by field."""
        return Records(self.store, "thread", self.thread, "final_choices", article)

    def images(self, article: int) -> Records[AttachedImage]:
        """By name. Their bytes are kept apart, so that listing them is cheap."""
        return Records(self.store, "thread", self.thread, "images", article)

    async def keep_image_file(self, name: str, data: bytes) -> None:
        await self._image_files.put(name, {"base64": b64encode(data).decode()})

    async def image_files(self, names: Iterable[str]) -> dict[str, bytes]:
        """Those of them that were attached in this thread."""
        found = {name: await self._image_files.get(name) for name in names}
        return {name: b64decode(file["base64"]) for name, file in found.items() if file}

    async def erase_image_file(self, name: str) -> None:
        await self._image_files.delete(name)

    @property
    def _image_files(self) -> Records[ImageFile]:
        return Records(self.store, "thread", self.thread, "bitmaps")

    async def version(self, article: int, number: int) -> Version:
        version = await self.versions(article).get(str(number))
        if version is None:
            raise LookupError(f"{self.thread} has no version {number} of article {article}")
        return version

    async def prove_writable(self) -> None:
        """Raise if nothing can be stored just now."""
        probes = Records[dict[str, float]](self.store, "thread", self.thread, "probe")
        await probes.put("last", {"at": time.time()})

    async def erase(self) -> None:
        await Records(self.store, "thread", self.thread).clear()


async def threads_with_images(store: BaseStore) -> list[tuple[ThreadRecords, list[int]]]:
    """Each with the numbers of the articles that have any."""
    articles = defaultdict(list)
    found = await store.alist_namespaces(prefix=("thread", "*", "images"), limit=EVERYTHING)
    for _, thread, _, article in found:
        articles[unquote(thread)].append(int(article))
    return [(ThreadRecords(store, thread), numbers) for thread, numbers in articles.items()]


def daily_spending(store: BaseStore, day: str, person: str) -> Records[Spending]:
    return Records(store, "spending", day, person)

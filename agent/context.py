"""What a step works with, beside the state. None of it is stored."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar

from langgraph.store.base import BaseStore

from agent.llm.client import Models
from agent.sources.fetching import Fetcher
from agent.sources.search import WebSearch
from memory.articles import Version
from memory.channels import ChannelRecords
from memory.threads import ThreadRecords

Result = TypeVar("Result")


class Halted(Exception):
    """The work must end here, for a cause that the thread is told."""

    def __init__(self, cause: str, detail: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.detail = detail


class Progress(NamedTuple):
    step: str
    done: int = 0
    total: int = 0


@dataclass(frozen=True)
class Options:
    pass_score: float = 8
    max_revisions: int = 2
    drafting: Literal["ordered", "parallel"] = "ordered"
    words_per_call: int = 3300  # a longer piece is drafted by section
    unattended: bool = False  # nobody is there to answer or approve


class Cancellation:
    """Ends the work in hand when somebody says stop, or when the turn's time is up."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._deadline = asyncio.get_running_loop().time() + seconds
        self._timers: set[asyncio.Timeout] = set()
        self.is_cancelled = False

    def cancel(self) -> None:
        self.is_cancelled, self._deadline = True, 0
        for timer in self._timers:
            if not timer.expired():
                timer.reschedule(0)

    @asynccontextmanager
    async def scope(self) -> AsyncIterator[None]:
        timer = asyncio.timeout_at(self._deadline)
        try:
            async with timer:
                self._timers.add(timer)
                yield
        except TimeoutError:
            if not timer.expired():
                raise
            if self.is_cancelled:
                raise Halted("stopped") from None
            raise Halted("out_of_time", f"{self._seconds / 60:g}") from None
        finally:
            self._timers.discard(timer)


@dataclass(frozen=True)
class Context:
    models: Models
    store: BaseStore
    thread: ThreadRecords
    channel: ChannelRecords
    fetcher: Fetcher
    web: WebSearch | None
    options: Options
    cancellation: Cancellation
    read_back: Callable[[Version, str], Awaitable[str]]  # the text of its export in a format
    abilities: Sequence[str] = ()  # how each command is typed, and what it does
    report: Callable[[Progress], None] = field(default=lambda _: None)


async def side_by_side(jobs: Iterable[Awaitable[Result]]) -> list[Result]:
    """Let every job end before raising the first failure, so that paid work is kept."""
    results = []
    for outcome in await asyncio.gather(*jobs, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        results.append(outcome)
    return results

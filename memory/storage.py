"""Everything that is kept, whichever database holds it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.store.base import BaseStore

from memory.deadlines import deadlines
from memory.inbox import Inbox
from memory.routines import Routines
from memory.signed_off import unlist_thread
from memory.threads import ThreadRecords


class StorageError(Exception):
    """The data cannot be opened. The text is one line that says why, and what to do."""


class NoData(StorageError):
    """Copydesk has not run here yet."""


@dataclass(frozen=True)
class Storage:
    checkpoints: BaseCheckpointSaver[str]
    store: BaseStore
    inbox: Inbox
    prune: Callable[[str], Awaitable[None]]  # drops all but a paused thread's last checkpoint
    verify: Callable[[], Awaitable[None]]  # raises StorageError if the data is damaged
    back_up: Callable[[Path], Awaitable[None]]  # copies it all, as of one instant

    async def erase_thread(self, thread: str) -> None:
        await self.checkpoints.adelete_thread(thread)
        await unlist_thread(self.store, thread)
        await deadlines(self.store).delete(thread)
        await Routines(self.store).proposals.delete(thread)
        await ThreadRecords(self.store, thread).erase()
        # Last, so that an interrupted erasure is found and repeated.
        await self.inbox.erase(thread)

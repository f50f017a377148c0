"""Progress edits share a workspace's rate limit, and give way to real messages."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

# Slack allows a workspace 50 edits a minute, and retiring buttons needs some of them.
SECONDS_BETWEEN_EDITS = 1.5


class Pacer:
    def __init__(self) -> None:
        self.sharers = 1  # processes that draw on the same rate limits
        self._posting: Counter[str] = Counter()
        self._free_at: dict[str, float] = {}
        self._waiting: dict[str, dict[str, None]] = {}  # threads in order, by workspace

    @contextmanager
    def real_message(self, workspace: str) -> Iterator[None]:
        self._posting[workspace] += 1
        try:
            yield
        finally:
            self._posting[workspace] -= 1

    def grants_edit(self, workspace: str, thread: str) -> bool:
        """Whether a thread may show progress now. If not, it keeps its place in the queue."""
        queue = self._waiting.setdefault(workspace, {})
        queue.setdefault(thread)
        now = time.monotonic()
        if (
            self._posting[workspace]
            or now < self._free_at.get(workspace, 0)
            or next(iter(queue)) != thread
        ):
            return False
        self._free_at[workspace] = now + SECONDS_BETWEEN_EDITS * self.sharers
        del queue[thread]
        return True

    def withdraw(self, workspace: str, thread: str) -> None:
        self._waiting.get(workspace, {}).pop(thread, None)

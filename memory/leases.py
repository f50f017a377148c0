"""A run's right to its thread, where several workers share the storage."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

current_lease: ContextVar[int | None] = ContextVar("current_lease", default=None)


class Superseded(Exception):
    """Another worker has been given this thread. The storage refuses the run from now on."""


@contextmanager
def under_lease(lease: int | None) -> Iterator[None]:
    """Storage calls inside, and those of tasks begun inside, need this lease. None needs none."""
    token = current_lease.set(lease)
    try:
        yield
    finally:
        current_lease.reset(token)

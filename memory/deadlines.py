"""When articles are due. They are kept in one place, since all are looked at every minute."""

from typing import TypedDict

from langgraph.store.base import BaseStore

from memory.records import Records


class Deadline(TypedDict):
    day: str  # 2027-01-15
    time: str  # 15:00, or empty for any time that day
    zone: str  # empty while the person's is not known
    by: str  # the id of who set it
    set_at: float
    is_reminded: bool


def deadlines(store: BaseStore) -> Records[Deadline]:
    """By thread."""
    return Records(store, "deadlines")

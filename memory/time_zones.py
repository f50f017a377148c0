"""The time zone that a person has told the bot."""

from typing import TypedDict

from langgraph.store.base import BaseStore

from memory.records import Records


class TimeZone(TypedDict):
    name: str  # in the IANA database; empty if they were asked, and have not said


def time_zones(store: BaseStore) -> Records[TimeZone]:
    """By the person's key."""
    return Records(store, "time_zones")

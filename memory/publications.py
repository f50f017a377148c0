"""Where a thread's articles were published. The records lie with the thread's, and go with them."""

import time
from typing import Any, Literal, TypedDict

from memory.records import Records
from memory.threads import ThreadRecords

BY_HAND = "by_hand"  # in place of a destination, for an address that a person gave


class Publication(TypedDict):
    """One article at one destination."""

    version: int  # the last that arrived
    fingerprint: str  # of the post that it arrived as
    event: str  # that sent it
    address: str  # where anybody can read it; empty until it is live or scheduled
    live_from: float  # in Unix seconds
    remote: dict[str, Any]  # what the destination needs to find it again


class Attempt(TypedDict):
    """The ledger's entry for a write to a site. It goes once the outcome is known."""

    may_land_until: float


class Confirmation(TypedDict):
    """A question about publishing, with all that a yes would be a yes to."""

    gate: str  # of its buttons
    final: str  # the gate of the signed-off version
    fingerprint: str
    destination: str
    action: Literal["save", "go_live"]
    at: str  # ISO 8601, if it is to go live later
    time_zone: str
    obstacles: list[str]
    remote: dict[str, Any]  # the post as the site held it; empty if the site was not asked
    asked_in: str  # an event
    answered_in: str  # empty while it is open


def publications(thread: ThreadRecords, article: int) -> Records[Publication]:
    """By the name of the destination."""
    return Records(thread.store, "thread", thread.thread, "publications", article)


def attempts(thread: ThreadRecords, article: int) -> Records[Attempt]:
    """By the name of the destination."""
    return Records(thread.store, "thread", thread.thread, "attempts", article)


async def public_address(thread: ThreadRecords, article: int) -> str:
    """Where the article can be read, if that is known. A person's word comes before a site's."""
    found = await publications(thread, article).all()
    ordered = sorted(found, key=lambda destination: destination != BY_HAND)
    live = (found[name] for name in ordered if found[name]["live_from"] <= time.time())
    return next((one["address"] for one in live if one["address"]), "")


async def latest_confirmation(thread: ThreadRecords) -> Confirmation | None:
    """Each takes the place of the last, so that a typed yes can mean only one thing."""
    return await _confirmations(thread).get("latest")


async def open_confirmations(thread: ThreadRecords, gate: str) -> list[str]:
    """The gate of the one that still waits for an answer, if the article stands where it did."""
    latest = await latest_confirmation(thread)
    is_open = latest and latest["final"] == gate and not latest["answered_in"]
    return [latest["gate"]] if latest and is_open else []


async def keep_confirmation(thread: ThreadRecords, confirmation: Confirmation) -> None:
    await _confirmations(thread).put("latest", confirmation)


def _confirmations(thread: ThreadRecords) -> Records[Confirmation]:
    return Records(thread.store, "thread", thread.thread, "confirmations")

"""Where a thread's articles were published. The records lie with the thread's, and go with them."""

import time
from typing import Any, TypedDict

from memory.records import Records
from memory.threads import ThreadRecords

BY_HAND = "by_hand"  # in place of a destination, for an address that a person gave


class Publication(TypedDict):
    """One article at one destination."""

    version: int  # the last that arrived
    address: str  # where anybody can read it; empty until it is live or scheduled
    live_from: float  # in Unix seconds
    remote: dict[str, Any]  # what the destination needs to find it again


def publications(thread: ThreadRecords, article: int) -> Records[Publication]:
    """By the name of the destination."""
    return Records(thread.store, "thread", thread.thread, "publications", article)


async def public_address(thread: ThreadRecords, article: int) -> str:
    """Where the article can be read, if that is known. A person's word comes before a site's."""
    found = await publications(thread, article).all()
    ordered = sorted(found, key=lambda destination: destination != BY_HAND)
    live = (found[name] for name in ordered if found[name]["live_from"] <= time.time())
    return next((one["address"] for one in live if one["address"]), "")

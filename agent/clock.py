"""The date and time, for a person and for the model that reads their "Friday" or "last week"."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from agent.state import Reply


def now() -> datetime:
    """Call it as `clock.now()`, so that a test can set it."""
    return datetime.now(UTC)


def zone(name: str) -> ZoneInfo:
    """UTC for a person whose zone is not known."""
    return ZoneInfo(name or "UTC")


def said_at(reply: Reply) -> datetime:
    """When a message was sent, in its sender's zone. A replay or a late turn reads the same."""
    local = zone(reply.get("time_zone", ""))
    if "sent_at" in reply:
        return datetime.fromtimestamp(reply["sent_at"], local)
    return now().astimezone(local)


def for_model(moment: datetime) -> str:
    """With the weekday, which a model cannot work out reliably."""
    return f"{moment:%A %Y-%m-%d %H:%M} ({moment.tzinfo})"

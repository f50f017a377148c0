"""The time for which a post is scheduled, as it is typed."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

WHEN = r"(\d{4})-(\d\d?)-(\d\d?)(?:[ T](?:at )?(\d\d?)[:：](\d\d)(?::00)?(?: ([\w/+ -]{1,32}))?)?"


def zone_in(text: str) -> str:
    """What follows the time."""
    found = re.search(WHEN, text, re.IGNORECASE)
    return (found and found[6]) or ""


def moment_in(text: str, zone: ZoneInfo) -> datetime | None:
    """None without a date and a time that exist. One that the clocks skip moves on with them."""
    found = re.search(WHEN, text, re.IGNORECASE)
    if not found or not found[4]:
        return None
    year, month, day, hour, minute = map(int, found.groups()[:5])
    try:
        local = datetime(year, month, day, hour, minute, tzinfo=zone)
        return local.astimezone(UTC).astimezone(zone)
    except (ValueError, OverflowError):
        return None

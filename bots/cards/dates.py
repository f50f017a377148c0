"""Dates and times as people read them."""

from datetime import date, datetime, tzinfo

from agent import clock
from bots.messages import Markdown, Words, as_markdown


def weekday_name(weekday: int, words: Words) -> str:
    """Monday is 0."""
    return words("date.weekdays").split()[weekday]


def day_text(day: date, words: Words) -> Markdown:
    """With its year only if that is not this one."""
    return words(
        "date.day" if day.year == clock.now().year else "date.day_and_year",
        weekday=weekday_name(day.weekday(), words),
        day=day.day,
        month=words("date.months").split()[day.month - 1],
        year=day.year,
    )


def moment_text(moment: datetime, words: Words, *, with_zone: bool = True) -> Markdown:
    text = words("date.moment", day=day_text(moment, words), time=f"{moment:%H:%M}")
    return in_zone(text, moment.tzinfo, words) if with_zone else text


def in_zone(text: Markdown, zone: tzinfo | str | None, words: Words) -> Markdown:
    return words("date.in_zone", when=text, zone=zone_text(str(zone)))


def zone_text(name: str) -> Markdown:
    offset = name.removeprefix("Etc/GMT")
    if offset != name and offset:  # the database's sign is the opposite of everybody else's
        return as_markdown(f"UTC{-int(offset):+}")
    return as_markdown(name.removeprefix("Etc/").replace("_", " "))

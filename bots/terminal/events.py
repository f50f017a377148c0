"""What is typed in a terminal, as events."""

import time
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from uuid import uuid4

import regex
from tzlocal import get_localzone_name

from bots.events import Attachment, Event, Person, Place

# Not after a letter or a slash, where it is part of an email address or a link.
_AT = r"(?<![A-Za-z0-9_/.])@"
_MENTION = regex.compile(_AT + r"(\w+(?:[.-]\w+)*)")
_BOT_MENTION = regex.compile(_AT + r"copydesk(?![A-Za-z0-9_-])[,:，：]? *", regex.IGNORECASE)


def terminal_place(name: str) -> Place:
    return Place(platform="terminal", workspace="local", channel="terminal", thread=name)


def new_thread(prefix: str) -> Place:
    """The random part keeps apart commands that start at the same moment."""
    return terminal_place(f"{prefix}-{datetime.now().astimezone():%m%d}-{token_hex(3)}")


def terminal_event(place: Place, user: str, text: str, paths: Iterable[Path] = ()) -> Event:
    """A message from `user`, with the files at `paths`, which must exist."""
    to_someone_else = bool(_MENTION.match(text.lstrip())) and not _BOT_MENTION.match(text.lstrip())
    text, bot_mentions = _BOT_MENTION.subn("", text)
    message_id = uuid4().hex
    return Event(
        key=f"terminal:{message_id}",
        place=place,
        sender=Person(id=user, name=user, is_admin=True, time_zone=_time_zone()),
        text=text.strip(),
        sent_at=time.time(),
        message_id=message_id,
        to_bot=bool(bot_mentions) or not to_someone_else,
        to_someone_else=to_someone_else,
        mentions=tuple(
            Person(id=name, name=name) for name in dict.fromkeys(_MENTION.findall(text))
        ),
        attachments=tuple(
            Attachment(name=path.name, size=path.stat().st_size, location=str(path.absolute()))
            for path in paths
        ),
    )


def _time_zone() -> str:
    try:
        return get_localzone_name() or ""
    except (LookupError, ValueError):  # TZ holds a rule, or the system's settings disagree
        return ""

"""Setting an article's deadline, and the times that follow from it."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal

from agent import clock
from memory.deadlines import Deadline, deadlines
from memory.threads import ThreadRecords

DUE = r"(\d{4})-(\d\d?)-(\d\d?)(?:[ T](\d\d?):(\d\d)(?::00)?)?"
NOTICE = timedelta(hours=3)  # before a deadline that has a time
REMINDER_TIMES = (time(9), time(17))  # on the day of one that has none
FURTHEST = timedelta(days=3650)

Problem = Literal["", "no_such_date", "passed", "too_far"]


async def set_deadline(due: str, by: str, zone: str, thread: ThreadRecords) -> Problem:
    """`due` is a `DUE` in that zone. With a problem, any earlier deadline stands."""
    if not (match := re.fullmatch(DUE, due.strip(), re.IGNORECASE)):
        return "no_such_date"
    try:
        day = date(int(match[1]), int(match[2]), int(match[3]))
        hour = f"{time(int(match[4]), int(match[5])):%H:%M}" if match[4] else ""
    except ValueError:
        return "no_such_date"
    now = clock.now()
    new = Deadline(
        day=str(day), time=hour, zone=zone, by=by, set_at=now.timestamp(), is_reminded=False
    )
    if due_at(new) < now:
        return "passed"
    if due_at(new) > now + FURTHEST:
        return "too_far"
    old = await deadlines(thread.store).get(thread.thread)
    if not old or due_at(old) != due_at(new):  # to say it again earns no second reminder
        await deadlines(thread.store).put(thread.thread, new)
    return ""


def due_at(deadline: Deadline) -> datetime:
    return _on_the_day(deadline, time.fromisoformat(deadline["time"] or "23:59"))


def remind_at(deadline: Deadline) -> datetime:
    """The first of the usual times that was still ahead when it was set, or else halfway to it."""
    due = due_at(deadline)
    if deadline["time"]:
        usual = [(due.astimezone(UTC) - NOTICE).astimezone(due.tzinfo)]
    else:
        usual = [_on_the_day(deadline, hour) for hour in REMINDER_TIMES]
    halfway = datetime.fromtimestamp((deadline["set_at"] + due.timestamp()) / 2, due.tzinfo)
    return next((one for one in usual if one.timestamp() > deadline["set_at"]), halfway)


def _on_the_day(deadline: Deadline, hour: time) -> datetime:
    return datetime.combine(date.fromisoformat(deadline["day"]), hour, clock.zone(deadline["zone"]))

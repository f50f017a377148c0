"""When a schedule is due.

It is counted on the wall clock. A time that daylight saving repeats is due the first time only, and
one that it skips is due as much later as the clocks jumped.
"""

from datetime import UTC, date, datetime, time

from dateutil import rrule
from dateutil.relativedelta import relativedelta

from agent import clock
from memory.routines import Schedule

SHORTEST_MONTH = 28


def next_run(schedule: Schedule, after: float) -> datetime:
    runs = (_on_the_clock(schedule, one) for one in _recurrence(schedule))
    return next(one for one in runs if one.timestamp() > after)


def latest_run(schedule: Schedule, *, after: float, until: float) -> float:
    """When the last run between two moments was due, or 0 if none was."""
    latest = 0.0
    for one in _recurrence(schedule):
        if (due := _on_the_clock(schedule, one).timestamp()) > until:
            break
        latest = due
    return latest if latest > after else 0


def period_start(schedule: Schedule, due: float) -> float:
    """When the run before this one would have been due, had the schedule always held."""
    wall_clock = datetime.fromtimestamp(due, clock.zone(schedule["zone"]))
    midnight = datetime.combine(wall_clock.date(), time())
    earlier = _recurrence(schedule, intervals_early=2).before(midnight)
    assert earlier
    return _on_the_clock(schedule, earlier).timestamp()


def _on_the_clock(schedule: Schedule, naive: datetime) -> datetime:
    zone = clock.zone(schedule["zone"])
    return naive.replace(tzinfo=zone).astimezone(UTC).astimezone(zone)


def _recurrence(schedule: Schedule, *, intervals_early: int = 0) -> rrule.rruleset:
    starts = datetime.combine(
        date.fromisoformat(schedule["starts"]), time.fromisoformat(schedule["time"])
    )
    first = next(iter(_rules(schedule, starts, 1)))
    interval = {
        "daily": relativedelta(days=1),
        "weekly": relativedelta(weeks=1),
        "monthly": relativedelta(months=1),
    }[schedule["frequency"]] * schedule["interval"]
    return _rules(schedule, first - interval * intervals_early, schedule["interval"])


def _rules(schedule: Schedule, start: datetime, interval: int) -> rrule.rruleset:
    rules, weekdays = rrule.rruleset(), schedule["weekdays"]
    if schedule["frequency"] == "daily":
        rules.rrule(rrule.rrule(rrule.DAILY, start, interval))
    elif schedule["frequency"] == "weekly":
        rules.rrule(rrule.rrule(rrule.WEEKLY, start, interval, rrule.MO, byweekday=weekdays))
    elif weekdays:
        position = schedule["position"]
        rules.rrule(
            rrule.rrule(rrule.MONTHLY, start, interval, byweekday=weekdays, bysetpos=position)
        )
    for day in schedule["days"]:
        or_earlier = range(min(day, SHORTEST_MONTH), day + 1)
        rules.rrule(rrule.rrule(rrule.MONTHLY, start, interval, bymonthday=or_earlier, bysetpos=-1))
    return rules

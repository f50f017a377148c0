from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from pydantic import ValidationError

from agent.routines.reading import When
from agent.routines.schedule import latest_run, next_run, period_start
from bots.cards.routines import schedule_text
from bots.messages import Words

BERLIN = ZoneInfo("Europe/Berlin")
WORKDAYS = ["mon", "tue", "wed", "thu", "fri"]


def schedule(frequency, starts="2027-01-01", **fields):
    return When(frequency=frequency, starts=starts, **fields).schedule("Europe/Berlin")


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=BERLIN).timestamp()


def runs(of, count):
    due = [next_run(of, 0)]
    while len(due) < count:
        due.append(next_run(of, due[-1].timestamp()))
    return due


@pytest.mark.parametrize(
    ("of", "days", "before", "english"),
    [
        (schedule("daily"), "01-01 01-02 01-03", "12-31", "every day"),
        (schedule("daily", interval=3), "01-01 01-04 01-07", "12-29", "every 3 days"),
        (schedule("weekly", weekdays=["fri"]), "01-01 01-08 01-15", "12-25", "every Friday"),
        (
            schedule("daily", "2027-01-02", weekdays=WORKDAYS),
            *("01-04 01-05 01-06", "01-01", "every weekday"),
        ),
        (  # the coming Monday is the first, though it is in another week
            schedule("weekly", weekdays=["mon"], interval=2),
            *("01-04 01-18 02-01", "12-21", "every 2 weeks on Monday"),
        ),
        (
            schedule("monthly", days=[31]),
            *("01-31 02-28 03-31", "12-31", "every month on the last day"),
        ),
        (
            schedule("monthly", "2027-01-20", days=[15, 30]),
            *("01-30 02-15 02-28", "01-15", "every month on day 15, day 30"),
        ),
        (
            schedule("monthly", days=[1], interval=3),
            *("01-01 04-01 07-01", "10-01", "every 3 months on day 1"),
        ),
        (
            schedule("monthly", weekdays=WORKDAYS, position=-1),
            *("01-29 02-26 03-31", "12-31", "every month on the last weekday"),
        ),
        (
            schedule("monthly", weekdays=["tue"], position=2),
            *("01-12 02-09 03-09", "12-08", "every month on the second Tuesday"),
        ),
    ],
)
def test_a_schedule_runs_as_it_is_worded(of, days, before, english):
    due = runs(of, 3)
    assert " ".join(f"{one:%m-%d}" for one in due) == days
    earlier = datetime.fromtimestamp(period_start(of, due[0].timestamp()), BERLIN)
    assert f"{earlier:%m-%d %H:%M}" == f"{before} 09:00"
    assert schedule_text(of, Words("en")) == f"{english} at 09:00"


@pytest.mark.parametrize(
    ("starts", "time", "expected"),
    [
        ("2027-03-27", "15:00", ["27 15:00+0100", "28 15:00+0200", "29 15:00+0200"]),
        ("2027-03-27", "2:30", ["27 02:30+0100", "28 03:30+0200", "29 02:30+0200"]),
        ("2027-10-30", "2:30", ["30 02:30+0200", "31 02:30+0200", "01 02:30+0100"]),
    ],
)
def test_daylight_saving_neither_skips_nor_doubles_a_run(starts, time, expected):
    due = runs(schedule("daily", starts, time=time), 3)
    assert [f"{one:%d %H:%M%z}" for one in due] == expected


def test_only_the_latest_missed_run_is_due_and_none_when_the_clock_goes_back():
    fridays, last = schedule("weekly", weekdays=["fri"], time="15:00"), at("2027-01-08 15:00")
    assert latest_run(fridays, after=last, until=at("2027-01-30 08:00")) == at("2027-01-29 15:00")
    for now in ("2027-01-15 14:59", "2027-01-08 15:00", "2027-01-02 00:00", "2020-01-01 00:00"):
        assert latest_run(fridays, after=last, until=at(now)) == 0


@pytest.mark.parametrize(
    "fields",
    [
        {"frequency": "weekly"},
        {"frequency": "monthly", "weekdays": ["fri"]},
        {"frequency": "monthly", "days": [32]},
        {"frequency": "daily", "time": "25:00"},
        {"frequency": "daily", "starts": "2027-02-30"},
        {"frequency": "daily", "interval": 0},
        {"frequency": "hourly"},
    ],
)
def test_a_schedule_that_cannot_be_kept_goes_back_to_the_model(fields):
    with pytest.raises(ValidationError):
        When(**fields)

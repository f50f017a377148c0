from datetime import UTC, datetime

import pytest
from langgraph.store.memory import InMemoryStore

from agent import clock
from agent.deadlines import remind_at, set_deadline
from memory.deadlines import deadlines
from memory.threads import ThreadRecords


@pytest.fixture
def thread(monkeypatch):
    """It is Wednesday 10 March, and noon in New York."""
    monkeypatch.setattr(clock, "now", lambda: datetime(2027, 3, 10, 17, tzinfo=UTC))
    return ThreadRecords(InMemoryStore(), "thread")


@pytest.mark.parametrize(
    ("due", "reminder"),
    [
        ("2027-03-12", "12 09:00"),
        ("2027-3-10", "10 17:00"),
        ("2027-03-12T15:00:00", "12 12:00"),
        ("2027-03-10 13:00", "10 12:30"),
        ("2027-03-14 4:00", "14 00:00"),  # the clocks go forward in between
    ],
)
async def test_the_reminder_is_at_the_first_usual_time_still_ahead(due, reminder, thread):
    assert await set_deadline(due, "Ann", "America/New_York", thread) == ""
    assert f"{remind_at(await deadlines(thread.store).get('thread')):%d %H:%M}" == reminder


@pytest.mark.parametrize(
    ("due", "problem"),
    [
        ("2027-02-30", "no_such_date"),
        ("2027-03-12 24:30", "no_such_date"),
        ("Friday", "no_such_date"),
        ("2027-03-10 11:59", "passed"),
        ("0001-01-01", "passed"),
        ("9999-12-31", "too_far"),
    ],
)
async def test_a_bad_date_leaves_the_deadline_as_it_was(due, problem, thread):
    await set_deadline("2027-04-01", "Ann", "", thread)
    assert await set_deadline(due, "Ann", "America/New_York", thread) == problem
    assert (await deadlines(thread.store).get("thread"))["day"] == "2027-04-01"

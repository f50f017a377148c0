"""Deadlines. `tests/postgres` runs these on Postgres too."""

# ruff: noqa: F811

import pytest

from bots.turns.maintenance import delete_expired
from tests.e2e.calendar import calendar  # noqa: F401
from tests.servers.replies.conversation import command, routed

pytestmark = pytest.mark.on("slack", "discord")


def read_as_due(team, due):
    team.writer.on("intake", lambda call: team.writer.intake(call) | {"due": due})


def pings(answer):
    return [name for post in answer.posts for name in post.pings]


async def test_a_deadline_is_listed_and_reminds_whoever_s_turn_it_is_once(team, calendar):
    await team.ask("Ann", "timezone Berlin")
    read_as_due(team, "2026-03-20")
    thread = await team.ask("Ann", "200 words on merging, due Friday")
    assert "Deadline: Friday 20 March. I'll remind" in team.said(thread).text
    assert "due Friday 20 March" in await calendar.whispered("Bob", "articles")

    assert "Deadline: Friday 20 March" in (await team.reply(thread, "Bob", "status")).text

    assert not (await calendar.reach("03-20 08:59")).posts
    reminder = await calendar.reach("03-20 09:00")
    assert "is due Friday 20 March, and plan v1 is waiting for Ann" in reminder.text
    assert pings(reminder) == ["Ann"]
    await team.start()
    assert not (await calendar.reach("03-21 09:00")).posts

    await team.reply(thread, "Root", "approvers @Cy")
    team.writer.on("understand", routed(command("due 2026-03-30 17:00"), "approval"))
    answer = await team.reply(thread, "Ann", "go ahead, we need it by 5 on Monday week")
    assert "Deadline: Monday 30 March at 17:00 (Europe/Berlin)" in answer.text
    assert pings(await calendar.reach("03-30 14:00")) == ["Cy"]
    await team.reply(thread, "Cy", "approve")
    assert await calendar.stored("deadlines") == []


@pytest.mark.slow
async def test_a_deadline_can_be_refused_or_cleared_and_goes_with_its_article(team, calendar):
    read_as_due(team, "2026-03-01")
    thread = await team.ask("Ann", "200 words on merging, due 1 March")
    assert "2026-03-01 has passed" in team.said(thread).text
    assert "Plan v1" in team.said(thread).text

    assert "Which time zone" in (await team.reply(thread, "Ann", "due 2026-03-20")).text
    assert "09:00 (Asia/Tokyo)" in (await team.reply(thread, "Ann", "timezone Tokyo")).text
    assert "no longer" in (await team.reply(thread, "Ann", "due off")).text
    await team.reply(thread, "Ann", "due 2026-03-21")
    await team.reply(thread, "Ann", "new")
    assert not (await calendar.reach("03-22 12:00")).posts

    read_as_due(team, "2026-04-01")
    await team.ask("Ann", "200 words on buying Initech, due 1 April", channel="private-deals")
    assert "April" not in await calendar.whispered("Bob", "articles")
    assert "April" in await calendar.whispered("Ann", "articles")
    await delete_expired(calendar.storage, retention_days=-1)
    assert await calendar.stored("deadlines") == []

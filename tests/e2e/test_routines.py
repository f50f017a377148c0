"""Routines. `tests/postgres` runs these on Postgres too."""

# ruff: noqa: F811

from datetime import UTC, datetime, timedelta

import pytest

from bots.inbox import storing
from bots.turns.maintenance import delete_expired
from memory.routines import Routines
from tests.e2e.calendar import START, WEEKLY, calendar  # noqa: F401
from tests.servers.replies.conversation import command, routed
from tests.servers.replies.routines import FRIDAYS
from tests.servers.replies.text import tagged

pytestmark = pytest.mark.on("slack", "discord")
slow = pytest.mark.slow


def prompts(team, *steps):
    return "\n".join(call.user for call in team.calls(*steps))


def make_private(chat, platform, name, *people):
    if platform == "slack":
        channel = chat.workspace.channel(name)
        channel.name, channel.members = f"private-{name}", set(map(chat.person_id, people))
    else:
        channel = chat.world.channel(name)
        channel.insiders = {chat.world.bot.id, *map(chat.person_id, people)}
        chat.world.announce_channel(channel, "UPDATE")


async def test_a_weekly_update_is_drafted_in_the_last_approved_format(
    team, chat, platform, calendar
):
    if platform == "slack":
        chat.workspace.user("Ann")["tz"] = "Europe/Berlin"
    home = await team.ask("Ann", WEEKLY)
    if platform == "discord":
        assert "Which time zone" in team.said(home).text
        team.writer.on("understand", routed(command("timezone Europe/Berlin")))
        await team.reply(home, "Ann", "I'm in Munich")
    assert "Next run: Friday 20 March at 15:00 (Europe/Berlin)" in team.said(home).text
    assert "only they can confirm" in (await team.click(home, "Bob", START)).text
    assert "Routine 1 is set" in (await team.click(home, "Ann", START)).text
    assert team.said(home).buttons == []

    calendar.news("Search is faster", "03-19 10:00")
    assert not (await calendar.reach("03-20 14:59")).posts
    run = await calendar.reach("03-20 15:00")
    assert "Draft v1" in run.text
    assert "Plan v1" not in run.text
    assert "Approve" in run.buttons
    assert "Search is faster" in prompts(team, "draft")
    assert "Old news" not in prompts(team)
    first = chat.threads()[-1]
    await team.reply(first, "Ann", 'replace "Merge Daily" with "Shipped Lately"')
    await team.reply(first, "Ann", "approve")

    team.model.calls.clear()
    [line] = (await calendar.reach("03-27 15:00")).posts
    assert line.text.startswith("Nothing new in")
    assert team.calls() == []

    calendar.news("Exports are live", "04-01 10:00")
    assert "Draft v1" in (await calendar.reach("04-03 15:00")).text  # in summer time
    assert "Shipped Lately" in prompts(team, "draft")
    assert "Exports are live" in tagged(team.calls("draft")[0], "passages")
    assert "Search is faster" not in tagged(team.calls("draft")[0], "passages")


@slow
async def test_a_private_source_takes_its_owner_s_click(team, calendar):
    calendar.news("We are buying Initech", "03-19 10:00", "private-deals", "Ann")
    request = WEEKLY.replace("releases", "private-deals")
    assert "I can't read that" in team.said(await team.ask("Bob", request)).text

    await team.ask("Ann", "timezone Berlin")
    home = await team.ask("Ann", request)
    assert "not everyone here can see" in team.said(home).text
    assert "takes a click" in (await team.reply(home, "Ann", "start routine")).text
    assert not (await calendar.reach("03-20 15:00")).posts
    await team.click(home, "Ann", START)
    assert "deals" not in team.said(home).text
    assert "Initech" not in prompts(team)

    calendar.news("The price is agreed", "03-25 10:00", "private-deals", "Ann")
    await calendar.reach("03-27 15:00")
    assert "The price is agreed" in prompts(team, "draft")


@slow
async def test_after_downtime_one_run_is_made_up_and_none_is_repeated(team, calendar, monkeypatch):
    await calendar.routine()
    calendar.news("First week", "03-19 10:00")
    calendar.news("Third week", "04-02 10:00")
    await team.start()
    assert (await calendar.reach("04-05 08:00")).text.count("Draft v1") == 1
    assert all(week in prompts(team, "draft") for week in ("First week", "Third week"))

    monkeypatch.setattr(storing, "OLDEST_REQUEST_SECONDS", 0)  # as short as this retention
    await delete_expired(calendar.storage, retention_days=-1)  # with every event's key
    await team.start()
    for moment in ("04-05 08:01", "03-27 15:00", "04-03 15:00"):  # the clock is set back
        assert not (await calendar.reach(moment)).posts
    assert "Nothing new" in (await calendar.reach("04-10 15:00")).text


@slow
@pytest.mark.parametrize(
    ("eve", "before", "due", "later"),
    [
        ("03-28 12:00", "03-29 01:59", "03-29 03:30", "03-29 04:30"),
        ("10-24 12:00", "10-25 02:29", "10-25 02:30", "10-25 03:00"),  # 90 minutes later
    ],
)
async def test_a_change_of_the_clocks_gets_one_run(team, calendar, eve, before, due, later):
    await calendar.reach(eve)
    nightly = {"when": {"frequency": "daily", "time": "02:30"}}
    team.writer.on("routine", lambda call: team.writer.routine(call) | nightly)
    await calendar.routine()
    assert [len((await calendar.reach(one)).posts) for one in (before, due, later)] == [0, 1, 0]


@slow
async def test_a_routine_is_changed_paused_resumed_and_removed(team, calendar):
    home = await calendar.routine()
    team.writer.on("understand", routed(command("set routine: Mondays"), command("start routine")))
    changed = await team.reply(home, "Ann", "make it Mondays, and go ahead")
    assert "Next run: Monday 23 March" in changed.text
    assert "every Friday at 15:00" in await calendar.whispered("Bob", "routines")
    assert "Routine 1 is set" in (await team.reply(home, "Ann", "lgtm")).text
    assert "every Monday at 15:00" in await calendar.whispered("Bob", "routines")
    assert (await team.reply(home, "Bob", "thanks")).posts == []

    assert "owner or an admin" in (await team.reply(home, "Bob", "pause routine 1")).text
    assert "is paused" in (await team.reply(home, "Root", "pause routine 1")).text
    assert "· paused ·" in await calendar.whispered("Ann", "routines")
    assert not (await calendar.reach("03-24 12:00")).posts
    assert "Monday 30 March" in (await team.reply(home, "Ann", "resume this routine")).text
    assert not (await calendar.reach("03-24 12:01")).posts
    assert "is removed" in (await team.reply(home, "Ann", "remove routine 1")).text
    assert not (await calendar.reach("03-30 15:00")).posts
    assert await calendar.stored("routines") == []


@slow
async def test_a_source_that_turns_private_is_confirmed_again(team, chat, platform, calendar):
    home = await calendar.routine()
    calendar.news("A secret", "03-19 10:00")
    make_private(chat, platform, "releases", "Ann")
    await team.start()
    assert "I have paused routine 1" in (await calendar.reach("03-20 15:00")).text
    assert "A secret" not in prompts(team)
    await team.click(home, "Ann", START)
    assert "Draft v1" in (await calendar.reach("03-20 15:30")).text

    calendar.news("No longer hers", "03-25 10:00")
    make_private(chat, platform, "releases" if platform == "discord" else "private-releases", "Bob")
    await team.start()
    assert "I can't read that" in (await calendar.reach("03-27 15:00")).text
    assert "No longer hers" not in prompts(team)


@slow
@pytest.mark.on("slack")
@pytest.mark.parametrize("changes", [("private", "shared"), ("shared", "private")])
async def test_a_confirmation_covers_no_later_widening(team, chat, calendar, changes):
    def change(what):
        if what == "private":
            make_private(chat, "slack", "releases", "Ann")
        else:
            chat.workspace.channel("private-web").shared = "is_ext_shared"

    calendar.news("A secret", "03-19 10:00")
    change(changes[0])
    request = WEEKLY.replace("releases", "private-releases") if changes[0] == "private" else WEEKLY
    home = await calendar.routine(request, channel="private-web")
    change(changes[1])
    assert "I have paused routine 1" in (await calendar.reach("03-20 15:00")).text
    assert "A secret" not in prompts(team)
    await team.click(home, "Ann", START)
    assert "Draft v1" in (await calendar.reach("03-20 15:30")).text


@slow
@pytest.mark.on("slack")
async def test_one_in_a_dm_runs_there_and_is_listed_to_nobody_else(team, chat, calendar):
    calendar.news("We are buying Initech", "03-19 10:00", "private-deals", "Ann")
    await team.ask("Ann", "timezone Berlin")
    home = await team.dm("Ann", WEEKLY.replace("releases", "private-deals"))
    assert "draft the weekly update from #private-deals" in team.said(home).text
    await team.click(home, "Ann", START)
    assert "Draft v1" in (await calendar.reach("03-20 15:00")).text
    assert chat.threads()[-1].channel == home.channel
    assert "no routines" in await calendar.whispered("Root", "routines")


@slow
@pytest.mark.on("discord")
async def test_one_in_a_forum_opens_a_post(team, chat, calendar):
    calendar.news("Search is faster", "03-19 10:00")
    await team.ask("Ann", "timezone Berlin")
    home = await team._act(chat.forum_post("Ann", "Every week", WEEKLY), wait=True)
    await team.click(home, "Ann", START)
    assert "Draft v1" in (await calendar.reach("03-20 15:00")).text


@slow
async def test_one_outlives_its_thread_and_is_changed_with_a_mention(team, calendar, monkeypatch):
    home = await calendar.routine()
    monkeypatch.setattr(storing, "OLDEST_REQUEST_SECONDS", 0)  # as short as this retention
    await delete_expired(calendar.storage, retention_days=-1)
    team.writer.on("understand", routed(command("set routine: Mondays")))
    await team.reply(home, "Ann", "make it Mondays", mention=True)
    await team.click(home, "Ann", START)
    assert "Nothing new" in (await calendar.reach("03-23 15:00")).text


@slow
async def test_a_run_has_its_owner_s_budget_and_access_of_the_day(team, chat, platform, calendar):
    home = await calendar.routine()
    calendar.news("Search is faster", "03-19 10:00")
    await team.start(COPYDESK_MAX_DAILY_TOKENS="1")
    assert (await calendar.reach("03-20 15:00")).buttons == ["Retry"]
    await team.start(COPYDESK_MAX_DAILY_TOKENS="10000000")
    assert "Draft v1" in (await team.click(chat.threads()[-1], "Ann", "Retry")).text

    await team.start(COPYDESK_ALLOWED_PEOPLE=chat.person_id("Root"))
    assert "no longer has access" in (await calendar.reach("03-27 15:00")).text
    await team.start(COPYDESK_ALLOWED_PEOPLE="")
    await team.reply(home, "Ann", "resume routine 1")
    if platform == "slack":
        chat.workspace.user("Ann")["deleted"] = True
    else:
        chat.world.account("Ann").is_member = False
    assert "no longer has access" in (await calendar.reach("04-03 15:00")).text


@slow
async def test_runs_at_one_time_are_all_made_and_none_is_a_command(team, calendar):
    await team.start(COPYDESK_MAX_RUNNING_ARTICLES="1")
    for request in ("a tip for new hires", "forget me", "a quiz"):
        await calendar.routine(f"Every Friday at 3, {request}")
    assert (await calendar.reach("03-20 15:00")).text.count("Draft v1") == 3


@slow
async def test_talk_about_a_routine_is_no_news_and_its_thread_may_go(team, chat, calendar):
    calendar.now = datetime.now(UTC)
    home = await calendar.routine("Every Friday at 3, sum up what was said here", channel="web")
    calendar.now += timedelta(days=8)
    assert "Nothing new" in (await calendar.look()).text
    chat.delete_thread(home)
    calendar.now += timedelta(days=8)
    assert "Nothing new" in (await calendar.look()).text


@slow
async def test_routines_stay_with_those_who_can_see_them_and_are_forgotten(team, calendar):
    await calendar.routine(channel="private-web")
    routines = Routines(calendar.storage.store)
    [own] = (await routines.confirmed.all()).values()
    elsewhere = own["owner"] | {"key": own["owner"]["key"].replace(":", ":other", 1)}
    await routines.add(own | {"id": "other", "owner": elsewhere, "number": 2, "paused_at": 1})
    assert "no routines" in await calendar.whispered("Bob", "routines")
    assert "Routine 2" not in await calendar.whispered("Ann", "routines")
    for person, number in (("Bob", 1), ("Root", 2)):
        thread = await team.ask(person, f"remove routine {number}")
        assert "There is no routine" in team.said(thread).text

    await team.ask("Ann", WEEKLY)
    await team.ask("Ann", "forget me")
    assert [one.key for one in await calendar.stored("routines")] == ["other"]
    assert await calendar.stored("time_zones") == []

    await team.ask("Bob", WEEKLY)
    await delete_expired(calendar.storage, retention_days=-1)
    assert await calendar.stored("routines") == []


@slow
@pytest.mark.on("discord")
async def test_none_is_set_where_a_run_could_open_no_thread_as_private(team, chat):
    direct = await team.dm("Ann", WEEKLY)
    private = await team._act(chat.private_thread("Ann", WEEKLY), wait=True)
    assert all("can't do from here" in team.said(one).text for one in (direct, private))


@slow
@pytest.mark.on("slack")
@pytest.mark.parametrize(
    ("reading", "answer"),
    [
        ({"is_too_often": True}, "at most once a day"),
        ({"when": None, "remark": "How often?"}, "How often?"),
        ({"when": FRIDAYS | {"interval": 10**9}}, "at least once a year"),
        ({"when": FRIDAYS | {"zone": "Mars/Base"}}, "no time zone called"),
        ({"sources": list("abcdef")}, "up to 5 channels"),
    ],
)
async def test_what_cannot_be_kept_is_refused_and_can_be_put_right(team, calendar, reading, answer):
    await team.ask("Ann", "timezone Berlin")
    team.writer.on("routine", lambda call: team.writer.routine(call) | reading)
    home = await team.ask("Ann", WEEKLY)
    assert answer in team.said(home).text
    assert team.said(home).buttons == []

    team.writer.on("understand", routed(command("set routine: weekly, from #releases")))
    assert START in (await team.reply(home, "Ann", "weekly, then")).buttons
    assert WEEKLY in tagged(team.calls("routine")[-1], "earlier")
    assert "haven't set" in (await team.click(home, "Ann", "Discard routine")).text

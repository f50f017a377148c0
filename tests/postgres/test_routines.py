"""Deadlines and routines on Postgres: the flows of `tests/e2e`, and real workers."""

import asyncio
from datetime import timedelta

import pytest

from agent import clock
from memory.postgres.copying import copy_to_postgres
from tests.e2e.calendar import Calendar
from tests.e2e.team import Team
from tests.e2e.test_deadlines import *  # noqa: F403
from tests.e2e.test_routines import *  # noqa: F403
from tests.postgres.fleet import WorkerOnly
from tests.servers.chat import until

pytestmark = [pytest.mark.on("slack", "discord"), pytest.mark.slow]


@pytest.fixture
async def team(chat, model, url):
    team = Team(chat, model)
    try:
        await team.start(COPYDESK_DATABASE_URL=url)
        yield team
    finally:
        await team.stop()


async def test_a_copied_routine_runs_once_among_workers_that_are_killed(
    chat, model, url, fleet, tmp_path, monkeypatch
):
    team = Team(chat, model)
    calendar = Calendar(team)
    monkeypatch.setattr(clock, "now", lambda: calendar.now)
    calendar.news("Search is faster", "03-19 10:00")
    await team.start()
    await calendar.routine()
    article = await team.ask("Ann")
    await team.reply(article, "Ann", "due 2026-03-20")
    await team.stop()
    await copy_to_postgres(tmp_path / "data", url)

    before = len(chat.threads())
    fleet.writer.on("intake", lambda call: asyncio.Event().wait())
    killed = await asyncio.gather(fleet.add(WorkerOnly), fleet.add(WorkerOnly))
    await until(lambda: len(chat.threads()) > before)
    for bot in killed:
        await bot.kill()
    fleet.writer._queued.clear()
    await asyncio.gather(fleet.add(WorkerOnly), fleet.add(WorkerOnly))
    await fleet.rest()

    [run] = chat.threads()[before:]
    assert fleet.said(run).text.count("Draft v1") == 1
    assert fleet.said(run).text.count("routine 1") == 1
    assert fleet.said(article).text.count("Reminder") == 1


@pytest.mark.on("slack")
async def test_the_periodic_job_finds_a_run(team, calendar):
    home = await calendar.routine()
    team.dispatcher.maintain(retention_days=0)
    await asyncio.sleep(1)  # for the round at start-up, which finds nothing
    calendar.now += timedelta(days=7)
    await until(lambda: "Nothing new" in team.said(home).text, seconds=90)

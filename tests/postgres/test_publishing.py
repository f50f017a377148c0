"""Publishing, with several workers and after a move to Postgres."""

import os
import signal

import pytest

from tests.e2e.publishing import sign_off_another, signed_off, site  # noqa: F401
from tests.postgres.test_commands import copydesk, team  # noqa: F401
from tests.postgres.test_failover import thaw
from tests.servers.chat import until

# ruff: noqa: F811

pytestmark = [pytest.mark.slow, pytest.mark.on("slack")]


async def test_a_post_and_an_open_question_move_to_postgres(team, site, url):
    await team.start(**site.env)
    thread = await signed_off(team)
    await team.reply(thread, "Ann", "publish")
    await team.reply(thread, "Ann", "go live")
    await team.stop()
    assert (await copydesk("copy-to-postgres", COPYDESK_DATABASE_URL=url)).exit_code == 0

    await team.start(COPYDESK_DATABASE_URL=url)
    assert "is **live**" in (await team.click(thread, "Ann", "Confirm")).text
    await sign_off_another(team, thread)
    await team.reply(thread, "Ann", "publish")
    await team.click(thread, "Ann", "Confirm")
    assert site.writes == ["create", "release", "update"]


@pytest.mark.parametrize("moment", ["having looked", "having written"])
async def test_a_worker_that_freezes_and_its_successor_make_one_post(fleet, site, moment):
    fleet.settings |= site.env
    first = await fleet.add()
    thread = await fleet.planned()
    for next_card in ("Draft v1", "Final"):
        await fleet.chat.reply(thread, "Ann", "approve")
        await fleet.sees(thread, next_card)
        await fleet.rest()
    answer, frozen = site.answer, []

    async def freezing(request):
        result = await answer(request)
        is_due = site.tags == ["git", "releases"] if moment == "having looked" else site.writes
        if is_due and not frozen:
            frozen.append(os.kill(first.pid, signal.SIGSTOP))
        return result

    site.answer = freezing
    await fleet.chat.reply(thread, "Ann", "publish")
    await until(lambda: frozen)
    await fleet.add()
    await fleet.sees(thread, "is a **draft**")
    await fleet.rest()

    await thaw(first)
    assert site.writes == ["create"]
    assert fleet.said(thread).text.count("is a **draft**") == 1

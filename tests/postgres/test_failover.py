"""Processes are killed and frozen, and the database crashes."""

import asyncio
import os
import re
import signal
import time

import pytest

from tests.faults import harness
from tests.servers.chat import until
from tests.servers.postgres import query

pytestmark = [pytest.mark.slow, pytest.mark.on("slack")]


async def check_drafted_once(fleet, thread):
    """Four sections, of which only the one that was in hand was asked for again."""
    await fleet.sees(thread, "Draft v1")
    await fleet.rest()
    posts = [post.text for post in fleet.chat.posts(thread) if post.text]
    assert len(posts) == len(set(posts))
    assert len([post for post in fleet.chat.posts(thread) if post.files]) == 1
    assert fleet.said(thread).buttons == ["Approve", "Request changes", "Stop"]
    prompts = [call.user for call in fleet.calls("draft_section")]
    assert [prompts.index(prompt) for prompt in prompts] == [0, 1, 1, 3, 4]


def stored(url):
    tables = ("checkpoints", "checkpoint_writes", "checkpoint_blobs", "store")
    return [sorted(query(url, f"SELECT {table}::text FROM {table}")) for table in tables]


async def thaw(bot):
    os.kill(bot.pid, signal.SIGCONT)
    await until(lambda: "has gone to another worker" in bot.log.read_text())


@pytest.mark.on("slack", "discord")
async def test_a_killed_workers_turn_is_finished_within_30_seconds(fleet):
    del fleet.settings["LOOPBACK_HURRY"]
    first = await fleet.add()
    thread, _ = await fleet.in_second_section()
    await fleet.add()
    killed_at = time.monotonic()
    await first.kill()
    await fleet.sees(thread, "Draft v1", seconds=30)
    print(f"Taken over after {fleet.calls('draft_section')[2].started - killed_at:.1f} s")
    await check_drafted_once(fleet, thread)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM], ids=["KILL", "TERM"])
async def test_another_worker_goes_on_from_the_last_section(fleet, number):
    first = await fleet.add()
    thread, _ = await fleet.in_second_section()
    await fleet.add()
    os.kill(first.pid, number)
    await check_drafted_once(fleet, thread)


@pytest.mark.on("slack", "discord")
async def test_a_worker_that_thaws_changes_nothing_and_works_again(fleet):
    first = await fleet.add()
    thread, released = await fleet.in_second_section()
    second = await fleet.add()
    os.kill(first.pid, signal.SIGSTOP)
    released.set()  # so that a finished section awaits it
    await check_drafted_once(fleet, thread)
    before = stored(fleet.url), fleet.said(thread).text

    await thaw(first)
    assert (stored(fleet.url), fleet.said(thread).text) == before
    await second.kill()
    await fleet.chat.reply(thread, "Bob", "shorten section 2")
    await fleet.sees(thread, "Draft v2")


async def test_a_post_that_was_in_flight_at_a_takeover_is_deleted(fleet):
    first = await fleet.add()
    thread = await fleet.planned()
    await fleet.rest()
    # Told to wait, the worker is past its ledger but has yet to post.
    fleet.chat.api.retry_after = 2
    fleet.chat.fail("429", on="send")
    await fleet.chat.reply(thread, "Ann", "forget 771")
    await until(lambda: not fleet.chat.pending_faults)
    os.kill(first.pid, signal.SIGSTOP)
    await fleet.add()
    await fleet.sees(thread, "771")
    await fleet.rest()

    await thaw(first)
    answers = [post for post in fleet.chat.posts(thread, deleted=True) if "771" in post.text]
    assert [post.deleted for post in answers] == [False, True]


@pytest.mark.parametrize("seconds_down", [0, 25])
async def test_a_crash_of_the_database_loses_no_reply(fleet, postgres, seconds_down):
    await fleet.add()
    thread, released = await fleet.in_second_section()
    await fleet.add()
    await fleet.chat.reply(thread, "Ann", "forget 771")  # acknowledged, and waiting its turn
    postgres.stop("immediate")
    try:
        released.set()
        sending = asyncio.create_task(fleet.chat.reply(thread, "Ann", "forget 772"))
        await asyncio.sleep(seconds_down + 0.5)
    finally:
        await asyncio.to_thread(postgres.start)
    await sending
    await fleet.sees(thread, "772")
    await fleet.rest()

    text = fleet.said(thread).text
    assert re.findall("Draft v1|771|772", text) == ["Draft v1", "771", "772"]
    assert "Retry" not in fleet.said(thread).buttons
    assert [call.user for call in fleet.calls("draft_section")].count(
        fleet.calls("draft_section")[0].user
    ) == 1
    assert [bot.exit_code for bot in fleet.bots] == [None, None]


@pytest.mark.timeout(600)
async def test_three_workers_pass_the_fault_harness(url, tmp_path):
    report = await harness.run(1, 8, tmp_path, processes=3, env={"COPYDESK_DATABASE_URL": url})
    assert report.problems == []
    assert report.counts["articles"] >= 4


async def test_sigterm_works_while_the_database_is_down(fleet, postgres):
    bot = await fleet.add()
    await fleet.in_second_section()
    postgres.stop("immediate")
    try:
        os.kill(bot.pid, signal.SIGTERM)
        assert await bot.ended(seconds=30) == 0
    finally:
        postgres.start()


@pytest.mark.parametrize("number", [signal.SIGSTOP, signal.SIGTERM], ids=["STOP", "TERM"])
async def test_a_post_that_lands_after_its_successors_is_deleted(fleet, number):
    first = await fleet.add()
    thread = await fleet.planned()
    await fleet.rest()
    fleet.chat.fail("late", on="send")
    await fleet.chat.reply(thread, "Ann", "forget 771")
    await until(lambda: not fleet.chat.pending_faults)
    os.kill(first.pid, number)
    await fleet.add()
    await fleet.sees(thread, "771")
    fleet.chat.api.landing.set()

    def deleted():
        posts = fleet.chat.posts(thread, deleted=True)
        return [post.deleted for post in posts if "771" in post.text]

    await until(lambda: deleted() == [False, True])

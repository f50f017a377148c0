"""Several copies act as one bot."""

import os
import signal
import socket

import aiohttp
import pytest

from tests.postgres.fleet import WorkerOnly
from tests.servers.chat import until
from tests.servers.discord import DiscordChat
from tests.servers.model import Hang
from tests.servers.postgres import query

pytestmark = [pytest.mark.slow, pytest.mark.on("slack")]


@pytest.mark.on("discord")
async def test_what_every_copy_hears_is_handled_once(fleet):
    bots = [await fleet.add(), await fleet.add()]
    chat, thread = fleet.chat, await fleet.planned()
    await chat.click(thread, "Bob", "Request changes", typing="add a section on feature flags")
    await fleet.sees(thread, "Plan v2")
    await fleet.rest()
    await chat.click(thread, "Ann", "Approve")
    await fleet.sees(thread, "Draft v1")
    await fleet.rest()

    text = fleet.said(thread).text
    assert [text.count(card) for card in ("Plan v2", "Plan v3", "Draft v1")] == [1, 0, 1]
    assert len(fleet.calls("draft_section")) == 5
    assert query(fleet.url, "SELECT status FROM events") == [("done",)] * 3
    assert not any("not acknowledged" in bot.log.read_text() for bot in bots)


@pytest.mark.on("slack", "discord")
async def test_a_worker_with_no_socket_takes_the_turns_that_a_busy_copy_cannot(fleet, platform):
    fleet.settings["COPYDESK_TURNS_AT_ONCE"] = "1"
    await fleet.add()
    fleet.writer.on("intake", Hang())
    await fleet.chat.ask("Bob", "800 words on code review")
    await until(lambda: fleet.calls("intake"))

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    fleet.settings["COPYDESK_MONITOR_PORT"] = str(port)
    await fleet.add(WorkerOnly)
    thread = await fleet.planned()
    await fleet.chat.reply(thread, "Ann", "approve")
    await fleet.sees(thread, "Draft v1")

    assert not fleet.calls("intake")[0].ended
    assert len(fleet.chat.sockets.open if platform == "slack" else fleet.chat.gateway.links) == 1
    async with aiohttp.request("GET", f"http://127.0.0.1:{port}/health") as health:
        assert health.status == 200


async def test_status_and_stop_reach_the_copy_that_is_writing(fleet):
    await fleet.add()
    thread, _ = await fleet.in_second_section()
    await fleet.add()
    await fleet.chat.reply(thread, "Ann", "status")
    await until(lambda: "section 2 of" in answers(fleet, thread))

    await fleet.chat.reply(thread, "Ann", "stop")
    await until(
        lambda: fleet.calls("draft_section")[1].ended and "Retry" in fleet.said(thread).buttons
    )
    await fleet.chat.reply(thread, "Ann", "retry")
    await fleet.sees(thread, "Draft v1")
    assert [call.delivered for call in fleet.calls("draft_section")] == [
        True,
        False,
        True,
        True,
        True,
    ]


def answers(fleet, thread):
    """Without the progress message, which has a button."""
    return "".join(post.text for post in fleet.chat.posts(thread) if not post.buttons)


async def test_an_approval_that_another_copy_hears_joins_the_draft_ahead(fleet):
    fleet.settings["COPYDESK_DRAFT_AHEAD"] = "true"
    await fleet.add()
    released = fleet.hold_second_section()
    thread = await fleet.planned()
    await until(lambda: len(fleet.calls("draft_section")) == 2)
    await fleet.add()
    await fleet.chat.reply(thread, "Ann", "approve")
    await fleet.sees(thread, "section 2 of")
    released.set()
    await fleet.sees(thread, "Draft v1")
    assert len(fleet.calls("draft_section")) == 4


async def test_one_copy_knows_the_rules_and_the_spending_of_another(fleet):
    first = await fleet.add()
    thread = await fleet.planned()
    await fleet.chat.reply(thread, "Ann", 'remember never say "leverage"')
    await fleet.sees(thread, "forget 1")
    await fleet.rest()
    spent = sum(call.input_tokens + call.output_tokens for call in fleet.model.calls)
    os.kill(first.pid, signal.SIGTERM)
    assert await first.ended() == 0

    fleet.settings["COPYDESK_MAX_DAILY_TOKENS"] = str(spent + 1)
    await fleet.add()
    await fleet.chat.reply(thread, "Ann", "approve")
    await until(lambda: "Retry" in fleet.said(thread).buttons)
    [only_section] = fleet.calls("draft_section")
    assert "leverage" in str(only_section.messages)
    assert f"{spent + 1:,}" in fleet.said(thread).text


async def test_a_draft_ahead_gives_its_turn_to_someone_who_waits(fleet):
    fleet.settings |= {"COPYDESK_DRAFT_AHEAD": "true", "COPYDESK_TURNS_AT_ONCE": "1"}
    await fleet.add()
    fleet.hold_second_section()
    thread = await fleet.planned()
    await until(lambda: len(fleet.calls("draft_section")) == 2)
    await fleet.sees(await fleet.chat.ask("Bob", "help"), "approve", seconds=30)

    await fleet.chat.reply(thread, "Ann", "approve")
    await fleet.sees(thread, "Draft v1")
    assert len(fleet.calls("draft_section")) == 2 + 3


async def test_one_platforms_outage_does_not_hold_up_the_other(fleet):
    async with DiscordChat() as discord:
        fleet.settings |= discord.env | {"COPYDESK_TURNS_AT_ONCE": "1"}
        await fleet.add()
        await discord.connected()
        fleet.chat.fail("500", times=100_000, on="send")
        stuck = await fleet.chat.ask("Ann", "800 words on trunks")
        await until(lambda: fleet.calls("intake"))
        thread = await discord.ask("Bob", "800 words on flags")
        await until(lambda: any("Plan v1" in post.text for post in discord.posts(thread)))
        assert not fleet.chat.posts(stuck)

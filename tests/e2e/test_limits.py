"""Each limit refuses at once, says which limit it is, and loses nothing."""

import asyncio
from itertools import pairwise

import pytest

from tests.e2e.team import BY_SECTION
from tests.servers.chat import until
from tests.servers.model import Hang


def tokens(calls):
    return sum(call.input_tokens + call.output_tokens for call in calls)


@pytest.mark.on("slack", "discord")
async def test_request_size_in_messages_and_forms(team):
    await team.start(COPYDESK_MAX_REQUEST_CHARACTERS="100")
    refused = team.said(await team.ask("Ann", "x" * 101))
    assert "has 101 characters, and my limit is 100" in refused.text
    assert not team.calls()

    thread = await team.ask("Ann", "800 words on trunks".ljust(100, "!"))
    calls = len(team.calls())
    refused = await team.click(thread, "Ann", "Request changes", typing="x" * 200)
    assert "has 200 characters, and my limit is 100" in refused.text
    assert len(team.calls()) == calls


async def test_article_length(team):
    assert "limit of 20,000 words" in team.said(await team.ask("Ann", "20,001 words on cats")).text
    assert len(team.calls()) == 1


async def test_articles_running_for_one_person(team):
    await team.start(COPYDESK_MAX_RUNNING_ARTICLES="2")
    waiting = await team.ask("Ann")  # one that waits for a person is not running
    team.writer.on("intake", Hang(), Hang())
    running = [await team.ask("Ann", wait=False) for _ in range(2)]
    await until(lambda: len(team.calls("intake")) == 3)

    third = await team.ask("Ann", wait=False)
    await team.send(waiting, "Ann", "approve")
    bobs = await team.ask("Bob", wait=False)
    for thread, expected in (
        (third, "on 2 articles"),
        (waiting, "on 2 articles"),
        (bobs, "Plan v1"),
    ):
        await until(lambda thread=thread, expected=expected: expected in team.said(thread).text)
    assert len(team.calls("intake")) == 4

    for thread in running:
        await team.send(thread, "Ann", "stop")
    await team.rest()
    assert "Draft v1" in (await team.reply(waiting, "Ann", "approve")).text


async def test_tokens_for_one_article(team):
    thread = await team.ask("Ann")
    limit = tokens(team.calls()) + 1
    await team.start(COPYDESK_MAX_ARTICLE_TOKENS=str(limit), **BY_SECTION)

    halted = await team.reply(thread, "Ann", "approve")
    assert "COPYDESK_MAX_ARTICLE_TOKENS" in halted.text
    assert f"{limit:,}" in halted.text
    assert halted.buttons == ["Retry"]
    assert "COPYDESK_MAX_ARTICLE_TOKENS" in (await team.reply(thread, "Bob", "retry")).text
    assert len(team.calls("draft_section")) == 1
    assert "Plan v1" in team.said(await team.ask("Ann")).text

    await team.start(COPYDESK_MAX_ARTICLE_TOKENS="0")
    assert team.calls("draft_section")[0].text in (await team.reply(thread, "Ann", "retry")).article
    assert len(team.calls("draft_section")) == 4


async def test_tokens_for_one_person_in_a_day(team):
    first = await team.ask("Ann")
    calls = len(team.calls())
    await team.start(COPYDESK_MAX_DAILY_TOKENS=str(tokens(team.calls())))

    assert "token limit for today" in team.said(await team.ask("Ann")).text
    assert "Waiting for Ann" in (await team.reply(first, "Ann", "status")).text
    assert len(team.calls()) == calls
    assert "Plan v1" in team.said(await team.ask("Bob")).text


async def test_time_for_one_turn(team):
    thread = await team.ask("Ann")
    await team.start(COPYDESK_MAX_TURN_MINUTES="0.005")
    team.writer.always("draft", Hang())
    assert "time limit" in (await team.reply(thread, "Ann", "approve")).text

    await team.start(COPYDESK_MAX_TURN_MINUTES="60")
    team.writer.always("draft", team.writer.draft)
    assert "Draft v1" in (await team.reply(thread, "Ann", "retry")).text


async def test_all_threads_share_the_limit_on_model_calls(team):
    await team.start(COPYDESK_MODEL_CONCURRENCY="1")
    team.model.first_token_seconds = 0.02
    await asyncio.gather(*(team.ask(name, wait=False) for name in ("Ann", "Bob", "Cy")))
    await until(lambda: len(team.calls("intake")) == 3)
    await team.rest()
    assert all(one.ended <= later.started for one, later in pairwise(team.calls()))


async def test_status_shows_tokens_and_cost(team):
    thread = await team.drafted()
    assert (
        (await team.reply(thread, "Ann", "status"))
        .text.rstrip(".")
        .endswith(f"{tokens(team.calls()):,} tokens")
    )

    await team.start(
        COPYDESK_FAST_MODEL="cheap",
        COPYDESK_INPUT_PRICE="1000",
        COPYDESK_OUTPUT_PRICE="4000",
        COPYDESK_FAST_INPUT_PRICE="100",
        COPYDESK_FAST_OUTPUT_PRICE="400",
    )
    team.model.calls.clear()
    thread = await team.drafted()
    await team.reply(thread, "Bob", "lunch, anyone")
    assert {call.model for call in team.calls()} == {"scripted", "cheap"}
    prices = {"scripted": 1000, "cheap": 100}
    cost = sum(prices[c.model] * (c.input_tokens + 4 * c.output_tokens) for c in team.calls()) / 1e6
    card = await team.reply(thread, "Ann", "status")
    assert f"{tokens(team.calls()):,} tokens" in card.text
    assert f"{cost:.2f}" in card.text

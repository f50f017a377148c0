"""Sections are written while the plan waits, and nobody sees them until it is approved."""

import asyncio

import pytest

from tests.e2e.team import BY_SECTION, REQUEST
from tests.servers.chat import until
from tests.servers.model import Hang, Status


@pytest.fixture
async def team(team):
    await team.start(COPYDESK_DRAFT_AHEAD="true", **BY_SECTION)
    return team


async def drafting_ends(team):
    await until(lambda: team.dispatcher.services.ahead.is_idle)


async def hanging(team):
    """A thread whose draft ahead is stuck in its second section, and that call."""
    team.writer.on("draft_section", team.writer.draft_section, Hang("Half a"))
    thread = await team.ask("Ann")
    await until(
        lambda: len(team.calls("draft_section")) == 2 and team.calls("draft_section")[1].text
    )
    return thread, team.calls("draft_section")[1]


@pytest.mark.parametrize(
    ("asked", "calls"),
    [
        (REQUEST, 4),
        (f"{REQUEST}, fast", 4),
        ("400 words on trunk-based development", 1),
    ],
)
async def test_approval_finds_the_draft_ready(team, asked, calls):
    thread = await team.ask("Ann", asked)
    await drafting_ends(team)
    ahead = team.calls("draft_section", "draft")
    opening = ahead[0].text.split(".")[1]
    assert len(ahead) == calls
    assert not team.calls("review")
    for text in ("status", "show", "versions", "export md", "Why that title?"):
        await team.reply(thread, "Ann", text)
    assert opening not in team.said(thread).text
    assert not team.said(thread).files

    answer = await team.reply(thread, "Ann", "approve")
    assert opening in answer.article
    assert team.calls("draft_section", "draft") == ahead


async def test_approval_waits_for_the_section_in_hand(team):
    released = asyncio.Event()

    async def slowly(call):
        await released.wait()
        return team.writer.draft_section(call)

    team.writer.on("draft_section", team.writer.draft_section, slowly)
    thread = await team.ask("Ann")
    await until(lambda: len(team.calls("draft_section")) == 2)
    await team.send(thread, "Ann", "approve")
    while "section 2 of" not in team.said(thread).text:
        await team.send(thread, "Ann", "status")
        await asyncio.sleep(0.1)
    released.set()
    await team.rest()
    assert team.said(thread).article
    assert len(team.calls("draft_section")) == 4


async def test_a_change_cancels_it_and_the_new_plan_gets_one_draft(team):
    thread, stuck = await hanging(team)
    await team.reply(thread, "Bo", "add a section on feature flags")
    await until(lambda: stuck.ended)
    await drafting_ends(team)
    answer = await team.reply(thread, "Ann", "approve")
    assert "Feature flags" in answer.article
    assert "Half a" not in answer.article
    assert len(team.calls("draft_section")) == 2 + 5


async def test_stop_cancels_it_and_keeps_what_was_written(team):
    thread, stuck = await hanging(team)
    await team.reply(thread, "Ann", "stop")
    await until(lambda: stuck.ended)
    await team.reply(thread, "Ann", "retry")
    await drafting_ends(team)
    assert len(team.calls("draft_section")) == 2

    await team.reply(thread, "Ann", "approve")
    assert len(team.calls("draft_section")) == 2 + 3


async def test_its_failure_is_not_shown_or_tried_again_for_the_same_plan(team):
    team.writer.on("draft_section", Status(400))
    thread = await team.ask("Ann")
    await drafting_ends(team)
    assert not (await team.reply(thread, "Bo", "lunch, anyone")).posts
    await drafting_ends(team)
    assert len(team.calls("draft_section")) == 1
    assert (await team.reply(thread, "Ann", "approve")).article


async def test_it_counts_towards_the_budget(team):
    await team.ask("Ann")
    await drafting_ends(team)
    spent = [call.input_tokens + call.output_tokens for call in team.calls()]
    up_to_second_section = sum(spent[:-2])

    team.model.calls.clear()
    await team.start(COPYDESK_MAX_ARTICLE_TOKENS=up_to_second_section)
    thread = await team.ask("Bo")
    await drafting_ends(team)
    answer = await team.reply(thread, "Bo", "approve")
    assert len(team.calls("draft_section")) == 2
    assert f"{up_to_second_section:,}" in answer.text
    assert not answer.files


async def test_it_leaves_room_for_work_that_someone_waits_for(team):
    await team.start(COPYDESK_MODEL_CONCURRENCY=2)
    team.writer.always("draft_section", Hang())
    await team.ask("Ann", f"{REQUEST}, fast")
    await until(lambda: team.calls("draft_section"))
    thread = await team.ask("Bo")
    assert "Plan v1" in team.said(thread).text
    assert len(team.calls("draft_section")) == 1


async def test_it_can_be_turned_off(team):
    await team.start(COPYDESK_DRAFT_AHEAD="false")
    await team.ask("Ann")
    await drafting_ends(team)
    assert not team.calls("draft_section")


async def test_an_approval_gets_the_slot_that_was_kept_free(team):
    await team.start(COPYDESK_MODEL_CONCURRENCY=2)
    await hanging(team)
    thread = await team.ask("Bo", "800 words on code review")
    assert (await team.reply(thread, "Bo", "approve")).article


async def test_a_draft_that_a_new_rule_has_outdated_ends_at_approval(team):
    released = asyncio.Event()

    async def slowly(call):
        await released.wait()
        return team.writer.draft_section(call)

    team.writer.on("draft_section", slowly)
    thread = await team.ask("Ann")
    await until(lambda: team.calls("draft_section"))
    await team.ask("Ann", 'remember never use the word "leverage"')

    def beside_the_old_one(call):
        released.set()
        return team.writer.draft_section(call)

    team.writer.on("draft_section", beside_the_old_one)
    await team.reply(thread, "Ann", "approve")
    await drafting_ends(team)
    assert ["leverage" in call.user for call in team.calls("draft_section")] == [False, *[True] * 4]

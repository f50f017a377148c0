"""No message blocks its thread: one that cannot be handled is set aside, and the next works."""

import pytest

from tests.servers.model import Says

HUGE = "改成这样：" + "这一段说的是我们的发布流程。" * 1570
SET_ASIDE = "I have set aside"


def refuse(team, word, *, spared=()):
    async def script(call):
        if word in call.user and call.step not in spared:
            return Says(finish="content_filter")
        return await team.writer(call)

    team.model.script = script


async def test_a_reply_too_long_for_the_model_does_not_block_the_plan(team):
    thread = await team.ask("Ann")
    await team.reply(thread, "Bob", HUGE)
    answer = await team.reply(thread, "Ann", "add a section on feature flags")
    assert "Feature flags" in answer.text
    assert "too much text" in team.said(thread).text
    assert "Draft v1" in (await team.reply(thread, "Ann", "approve")).text


async def test_nor_the_draft(team):
    thread = await team.drafted()
    await team.reply(thread, "Bob", HUGE)
    assert (
        "v2" in (await team.reply(thread, "Ann", 'replace "Merge Daily" with "Merge Often"')).text
    )


async def test_nor_does_a_first_request(team):
    thread = await team.ask("Ann", HUGE)
    assert "Plan v1" in (await team.reply(thread, "Ann", "800 words on code review")).text


@pytest.mark.parametrize("spared", [(), ("understand",)], ids=["at once", "as a note"])
async def test_a_reply_that_the_model_refuses_is_kept_for_retry_and_then_set_aside(team, spared):
    thread = await team.ask("Ann")
    refuse(team, "zebras", spared=spared)
    assert (await team.reply(thread, "Bob", "work in some zebras")).buttons == ["Retry"]
    assert SET_ASIDE not in (await team.reply(thread, "Bob", "retry")).text
    answer = await team.reply(thread, "Ann", "add a section on feature flags")
    for words in (SET_ASIDE, "work in some zebras", "declined", "Feature flags"):
        assert words in answer.text


async def test_nor_do_long_requests_that_wait_for_an_answer(team):
    thread = await team.drafted()
    for number in range(2):
        await team.reply(thread, "Bob", f"{number}{HUGE[:3500]}")
    await team.start(COPYDESK_CONTEXT_TOKENS="12000")
    assert "too much text" in (await team.reply(thread, "Ann", "shorten section 2")).text
    answer = await team.reply(thread, "Ann", "shorten section 3")
    assert SET_ASIDE in answer.text
    assert "Draft v2" in answer.text


async def test_long_talk_between_people_leaves_room_for_the_next_change(team):
    await team.start(COPYDESK_CONTEXT_TOKENS="12000")
    thread = await team.ask("Ann")
    for _ in range(6):
        await team.send(thread, "Bob", f"// {HUGE[:1500]}")
    assert "Plan v2" in (await team.reply(thread, "Ann", "add a section on feature flags")).text

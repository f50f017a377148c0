"""A 👍 reaction approves the plan that it is on, and does nothing anywhere else."""

import pytest

from tests.e2e.editing import busy
from tests.e2e.team import REQUEST

pytestmark = pytest.mark.on("slack", "discord")


def card(team, thread, words):
    return next(post.id for post in team.chat.posts(thread) if words in post.text)


async def test_it_starts_the_draft_once_and_never_signs_it_off(team):
    thread = await team.ask("Ann")
    plan = card(team, thread, "Plan v1")
    await team.start()
    draft = await team.answer_to(thread, team.chat.react(thread, "Bob", plan, "👍🏽"))
    assert "**Draft v1**" in draft.text

    for person, message in [("Bob", plan), ("Cy", plan), *(("Ann", p.id) for p in draft.posts)]:
        assert not (await team.answer_to(thread, team.chat.react(thread, person, message))).posts
    assert [call.step for call in team.calls()] == ["intake", "draft", "review"]
    assert "Approve" in team.said(thread).buttons


async def test_only_a_served_persons_on_the_waiting_plan_counts(team):
    chat = team.chat
    chat.add_person("Robot", bot=True)
    people = ",".join(map(chat.person_id, ["Ann", "Bob", "Robot"]))
    await team.start(COPYDESK_ALLOWED_PEOPLE=people)
    thread = await team.ask("Ann")
    await team.reply(thread, "Ann", "add a section on cost")
    [status] = (await team.reply(thread, "Ann", "status")).posts
    aside = await team.send(thread, "Bob", "// lunch?")
    old, plan = card(team, thread, "**Plan v1"), card(team, thread, "**Plan v2")
    before = len(team.calls()), len(chat.posts(thread))

    await chat.react(thread, "Ann", plan, "👎")
    await chat.react(thread, "Ann", aside)
    await chat.react(thread, "Robot", plan)
    for person, message in [("Ann", old), ("Ann", status.id), ("Eve", plan)]:
        await team.answer_to(thread, chat.react(thread, person, message))
    assert (len(team.calls()), len(chat.posts(thread))) == before
    assert not chat.whispers("Eve")
    assert "**Draft v1**" in (await team.answer_to(thread, chat.react(thread, "Ann", plan))).text


@pytest.mark.on("discord")
async def test_in_a_dm_it_counts_on_any_part_of_a_long_plan(team):
    def long_plan(call):
        reading = team.writer.intake(call)
        for section in reading["plan"]["sections"]:
            section["points"] = ["a point that takes a good many words to make " * 4] * 4
        return reading

    team.writer.on("intake", long_plan)
    thread = await team.dm("Ann", REQUEST)
    first, *_, last = team.chat.posts(thread)
    assert (first.buttons, last.buttons[0]) == ([], "Approve")
    draft = await team.answer_to(thread, team.chat.react(thread, "Ann", first.id))
    assert "**Draft v1**" in draft.text


@pytest.mark.on("slack")
async def test_one_between_two_waiting_replies_does_not_part_them(team):
    thread = await team.ask("Ann")
    async with busy(team, thread, "Cy", "why that title?", step="answer") as answer:
        await team.send(thread, "Bob", "add a section on flags")
        await team.chat.react(thread, "Ann", card(team, thread, "Plan v1"))
        await team.send(thread, "Cy", "add a section on cost")
    assert ("**Plan v2**" in answer.text, "Plan v3" in answer.text) == (True, False)
    assert not team.calls("draft")

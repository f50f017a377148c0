"""Several people in one thread, and many threads in one week."""

import time
from types import SimpleNamespace

import pytest

from bots.turns import reminders
from tests.e2e.editing import ENGLISH, brought, busy, differing, sections
from tests.servers.chat import until
from tests.servers.model import Status
from tests.servers.replies.editing import doubt, edit, scope
from tests.servers.replies.text import tagged

PARTS = sections(ENGLISH)


@pytest.mark.on("slack", "discord")
async def test_three_people_interleave(team):
    thread = await brought(team)
    async with busy(team, thread, "Ann", "add a section on costs after 1") as answer:
        waiting = [
            await team.send(thread, "Bob", "shorten section 2"),
            await team.send(thread, "Cy", "drop the last section"),
        ]
        aside = await team.send(thread, "Bob", "// swap 1 and 2")
        await until(lambda: all(team.chat.reactions(thread, one) for one in waiting))
        await team.send(thread, "Cy", "approve")
    assert not team.chat.reactions(thread, aside)
    v3 = answer.text.partition("**Draft v3**")[2]
    assert "Bob: “shorten section 2”" in v3
    assert "Cy: “drop the last section”" in v3
    assert "Cy, that approval was for draft v1, so I haven't counted it" in v3
    # Bob's section 2 has become section 3.
    title, first, costs, second, third = sections(answer.article)
    assert [title, first, third] == [PARTS[0], PARTS[1], PARTS[3]]
    assert costs.startswith("## Costs")
    assert second.startswith("## What branches hide\n\nShorter now.")

    assert not (await team.reply(thread, "Bob", "@Ann replace lunch with noon")).posts
    team.writer.on("scope", scope(edit("replace", "all", old="lunch", new="noon")))
    done = await team.reply(thread, "Ann", "do what Bob said")
    assert "replace lunch with noon" in tagged(team.calls("scope")[-1], "conversation")
    assert done.article == answer.article.replace("lunch", "noon")
    assert "v4 approved by Cy" in (await team.click(thread, "Cy", "Approve")).text


async def test_a_request_that_the_model_overlooks_is_asked_about_and_not_credited(team):
    thread = await brought(team)
    async with busy(team, thread, "Ann", "shorten section 1") as answer:
        await team.send(thread, "Bob", "mention the outage")
        await team.send(thread, "Cy", "replace lunch with noon")
    assert "Bob: Which part do you mean?" in answer.text
    assert "Bob: “mention the outage”" not in answer.text
    assert differing(ENGLISH, answer.article) == [1, 3]


@pytest.mark.on("slack")
async def test_a_conflict_names_who_disagrees_and_waits_while_the_rest_is_made(team):
    thread = await brought(team)
    reading = scope(
        edit("revise", "title", request=2, new="Merge Often"),
        edit("rewrite", "2.heading", request=3),
        doubts=[doubt("conflict", 1, (2, "expand section 2"), question="Keep it?")],
    )
    team.writer.on("scope", reading)
    async with busy(team, thread, "Ann", "shorten section 1") as answer:
        await team.send(thread, "Ann", "drop section 2")
        await team.send(thread, "Bob", "expand section 2, and a new title")
        await team.send(thread, "Cy", 'replace "lunch" with "noon"')
    assert "choose:\n\n- Ann: “drop section 2”\n- Bob: “expand section 2”\n\nKeep" in answer.text
    assert differing(ENGLISH, answer.article) == [0, 1, 3]

    passing = await team.reply(thread, "Cy", "shorten section 4")
    assert differing(answer.article, passing.article) == [4]
    assert "Still waiting for an answer" in passing.text

    team.writer.on("scope", scope(edit("rewrite", "2", request=2), withdrawn=[1], answers=[3]))
    settled = await team.reply(thread, "Ann", "do what Bob said")
    assert differing(passing.article, settled.article) == [2]
    assert "not in the draft:\n\n- Ann: “drop section 2”" in settled.text
    assert "Still waiting" not in settled.text


async def test_a_change_that_was_stopped_or_failed_waits_in_plain_sight(team):
    thread = await brought(team)
    async with busy(team, thread, "Bob", "shorten section 2") as stopped:
        await team.reply(thread, "Bob", "stop")
    assert "`undo` drops them:\n\n- Bob: “shorten section 2”" in stopped.text
    undone = await team.reply(thread, "Bob", "undo")
    assert ("Dropped" in undone.text, undone.files) == (True, {})

    team.writer.on("edit", Status(401))
    assert "Retry" in (await team.reply(thread, "Bob", "shorten section 4")).buttons
    await team.reply(thread, "Bob", "restore v9")
    assert differing(ENGLISH, (await team.reply(thread, "Bob", "retry")).article) == [4]

    team.writer.on("edit", Status(401))
    await team.reply(thread, "Bob", "shorten section 1")
    both = await team.reply(thread, "Cy", "replace lunch with noon")
    assert differing(ENGLISH, both.article) == [1, 3, 4]
    assert "Bob: “shorten section 1”" in both.text


@pytest.mark.on("slack", "discord")
async def test_articles_lists_what_the_asker_can_see(team):
    thread = await brought(team)
    await brought(team, ENGLISH.replace("Merge Daily", "Layoffs"), channel="private-hr")
    for person in ("Ann", "Bob"):
        await team.reply(thread, person, "articles")
    [for_ann], [for_bob] = team.chat.whispers("Ann"), team.chat.whispers("Bob")
    assert "**Merge Daily** · draft v1, waiting for Ann · " in for_bob
    assert "https://" in for_bob
    assert ("Layoffs" in for_ann, "Layoffs" in for_bob) == (True, False)
    assert "Layoffs" not in team.said(thread).text


@pytest.mark.on("slack")
async def test_a_channel_can_ask_for_one_reminder(team, monkeypatch):
    thread = await brought(team)

    async def reminded_after(hours):
        later = SimpleNamespace(time=lambda: time.time() + hours * 3600)
        monkeypatch.setattr(reminders, "time", later)
        async for event in reminders.reminders_due(team.dispatcher.services.storage):
            await team.dispatcher.receive(event)
        await team.rest()
        return [post.pings for post in team.chat.posts(thread) if "Reminder: draft v1" in post.text]

    assert "admin" in (await team.reply(thread, "Bob", "reminders on")).text
    assert await reminded_after(99) == []
    assert "waited 48 hours" in (await team.reply(thread, "Root", "reminders 48")).text
    await team.reply(thread, "Root", "approvers @Cy")
    assert await reminded_after(47) == []
    assert await reminded_after(49) == await reminded_after(99) == [["Cy"]]


@pytest.mark.on
async def test_a_derivative_gets_a_linked_thread_and_leaves_the_original_alone(team):
    thread = await brought(team)
    await team.reply(thread, "Ann", "approve")
    team.writer.always("edit", "Deutsch")
    for request in ("make a LinkedIn post of this", "translate it to German"):
        answer = await team.reply(thread, "Bob", request, mention=True)
        assert answer.text.startswith("That gets a thread of its own")
    post, german = (team.said(one) for one in team.chat.threads()[1:])
    assert "Made from “Merge Daily”: " in post.text
    assert "**Plan v1**" in post.text
    assert "Nobody knew why" in team.calls("plan")[-1].user
    assert german.article.startswith("# Deutsch\n\n## Our slowest release\n\nDeutsch\n")
    assert "v1 approved by Ann" in (await team.reply(thread, "Ann", "status")).text

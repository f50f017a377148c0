"""Replies in plain words: a yes to the plan, commands, and messages that ask for several things."""

import pytest

from bots.platform import Unavailable
from bots.turns import turn, worker
from tests.e2e.editing import ENGLISH, brought, busy, differing
from tests.servers.model import Status
from tests.servers.replies.conversation import command, routed, texts
from tests.servers.replies.text import tagged
from tests.servers.writer import verdict

FACT = {"kind": "change", "is_fact": True}
on_both = pytest.mark.on("slack", "discord")


def steps(team):
    return [call.step for call in team.calls()]


@on_both
async def test_a_thumbs_up_starts_the_draft_without_a_model(team):
    thread = await team.ask("Ann")
    await team.start()
    assert "**Draft v1**" in (await team.reply(thread, "Bob", "👍🏽")).text
    assert steps(team) == ["intake", "draft", "review"]


@on_both
async def test_a_yes_with_a_fact_or_a_change_gets_no_second_plan(team):
    team.writer.on("understand", routed("approval", FACT), routed("approval", "change"))
    draft = await team.reply(await team.ask("Ann"), "Bob", "go ahead, and it was 19 days")
    assert steps(team) == ["intake", "understand", "draft", "review"]
    assert "it was 19 days" in tagged(team.calls("draft")[0], "notes")

    shorter = await team.reply(await team.ask("Ann"), "Bob", "go ahead, but make it 300 words")
    assert "(asked: 300 words)" in shorter.text
    assert all("**Draft v1**" in one.text and "Plan" not in one.text for one in (draft, shorter))


async def test_a_yes_covers_only_the_plan_that_its_sender_saw(team):
    thread = await team.ask("Ann")
    async with busy(team, thread, "Bob", "add a section on cost", step="plan") as answer:
        await team.send(thread, "Ann", "yes")
    assert "Ann, that approval was for plan v1" in answer.text

    async with busy(team, thread, "Cy", "why that title?", step="answer") as answer:
        await team.send(thread, "Bob", "add a section on flags")
        await team.send(thread, "Ann", "yes")
    assert "**Plan v3**" in answer.text
    assert not team.calls("draft")


@on_both
async def test_angles_are_offered_at_the_plan_and_one_is_chosen(team):
    thread = await team.ask("Ann")
    team.writer.on("answer", texts("The cost", "A sceptic's diary", "The customers"))
    angles = await team.reply(thread, "Ann", "give me three angles")
    assert angles.text == "1. The cost\n2. A sceptic's diary\n3. The customers"

    await team.start()
    team.writer.on("understand", routed({"refers_to": "A sceptic's diary"}))
    assert "**Plan v2**" in (await team.reply(thread, "Ann", "the second")).text
    assert "2. A sceptic's diary" in tagged(team.calls("understand")[-1], "conversation")
    assert tagged(team.calls("plan")[-1], "notes") == "the second (A sceptic's diary)"


@on_both
async def test_every_part_is_done_in_its_order(team):
    thread = await brought(team)
    titles = {"kind": "question", "words": "two other titles"}
    team.writer.on("understand", routed("change", command("export docx"), titles, command("fax")))
    team.writer.on("answer", texts("Small Batches", "Trunk Calls"))
    message = "shorten section 2, send it as Word, give me two other titles, and fax it to Sam"
    answer = await team.reply(thread, "Bob", message)

    assert differing(ENGLISH, answer.article) == [2]
    assert list(answer.files) == ["merge-daily-v2.md", "merge-daily-v2.docx"]
    assert answer.posts[-1].text == "1. Small Batches\n2. Trunk Calls"
    assert "Bob, I have no way to do this" in answer.text
    assert message in tagged(team.calls("scope")[0], "requests")
    assert "Shorter now." in tagged(team.calls("answer")[0], "article")

    team.writer.on("understand", routed(command("undo"), "change"))
    answer = await team.reply(thread, "Bob", "go back a version, then shorten section 4")
    assert "**Draft v4**" in answer.text
    assert differing(ENGLISH, answer.article) == [4]
    assert len(team.calls("understand")) == 2


@on_both
async def test_a_command_in_plain_words_has_its_senders_permissions(team):
    thread = await brought(team)
    for person, text, typed, expected in [
        ("Ann", "only @Bob should sign off", "approvers @Bob", "Only an admin"),
        ("Root", "only @Bob should sign off", "approvers @Bob", "from Bob"),
        ("Ann", "who has to approve?", "approvers", "from Bob"),
    ]:
        team.writer.on("understand", routed(command(typed)))
        assert expected in (await team.reply(thread, person, text)).text


async def test_a_command_runs_once_across_a_failure_a_restart_and_a_replay(team, monkeypatch):
    thread = await brought(team)
    await team.reply(thread, "Ann", "punchier title")
    team.writer.on("understand", Status(401), routed(command("restore v1")))
    assert (await team.reply(thread, "Bob", "bring back the first one")).buttons == ["Retry"]
    await team.start()

    failures, learn = [Unavailable("down")], turn.learn

    async def failing_once(thread):
        if failures:
            raise failures.pop()
        await learn(thread)

    monkeypatch.setattr(turn, "learn", failing_once)
    monkeypatch.setattr(worker, "FIRST_PAUSE_SECONDS", 0)
    answer = await team.click(thread, "Ann", "Retry")
    assert not failures
    assert answer.text.count("back to the text of v1") == 1
    assert "Asked for by" in answer.text
    assert "“undo”" not in answer.text
    assert "Bob restored v1" in (await team.reply(thread, "Ann", "versions")).text


async def test_the_router_sees_the_card_what_was_said_and_the_commands(team):
    team.writer.always("review", verdict(6, "Nobody knew why"))
    thread = await brought(team)
    await team.reply(thread, "Ann", "punchier title")
    team.writer.on("understand", {})
    assert "Which part" in (await team.reply(thread, "Bob", "hmm")).text  # in doubt, a change

    call = team.calls("understand")[-1]
    assert "Section 2: What branches hide" in tagged(call, "draft")
    assert "Open issue 1: Vague." in tagged(call, "draft")
    assert tagged(call, "conversation") == "Ann: punchier title\nYou: (posted draft v2)"
    assert "`undo` the last change" in tagged(call, "commands")


@pytest.mark.on("slack")
async def test_proposed_rules_are_confirmed_in_plain_words_before_any_article(team):
    team.writer.on("intake", {"job": "chat", "states_rule": True})
    team.writer.on("learn", {"guide_in_message": False, "guide_in_files": [1], "statements": []})
    guide = b"- Use short words.\n- Never shout."
    thread = await team.ask("Ann", "follow this from now on", files={"guide.md": guide})
    team.writer.on("understand", routed(command("save rules except 2")))
    await team.reply(thread, "Ann", "yes, all but 2")

    house = (await team.reply(thread, "Ann", "house")).text
    assert "Use short words." in house
    assert "Never shout." not in house


@pytest.mark.on("slack")
async def test_a_new_piece_is_made_from_the_changed_article_unless_it_is_unrelated(team):
    thread = await brought(team)
    post = {"kind": "new_piece", "words": "a LinkedIn post from it"}
    team.writer.on("understand", routed("change", post))
    await team.reply(thread, "Bob", "shorten section 2, then a LinkedIn post from it")
    assert "Shorter now." in tagged(team.calls("intake")[-1], "original")
    assert tagged(team.calls("intake")[-1], "request") == post["words"]

    team.writer.on("understand", routed({"kind": "new_piece", "is_unrelated": True}))
    await team.reply(thread, "Bob", "now one on hiring", files={"jobs.md": b"We hire in May."})
    assert "We hire in May." in team.calls("plan")[-1].user
    assert "Nobody knew why" not in team.calls("plan")[-1].user

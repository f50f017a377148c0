"""An approval counts for the version that its sender could see."""

import pytest

from tests.e2e.editing import ENGLISH, brought, busy, differing
from tests.servers.replies.conversation import command, routed


def card_with_buttons(team, thread):
    [card] = [post for post in team.chat.posts(thread) if post.buttons]
    return card


async def style_of(team, thread, person):
    await team.reply(thread, person, "style")
    return team.chat.whispers(person)[-1]


@pytest.mark.on("slack", "discord")
async def test_approving_while_the_next_version_is_written_does_not_approve_it(team):
    thread = await brought(team)
    async with busy(team, thread, "Bob", "Looks good, but shorten section 2") as answer:
        await team.send(thread, "Ann", "approve")
    assert differing(ENGLISH, answer.article) == [2]
    assert "Ann, that approval was for draft v1" in answer.text
    assert "**Final**" not in answer.text


@pytest.mark.on("slack", "discord")
async def test_an_old_button_or_a_double_click_approves_nothing_unseen(team):
    thread = await brought(team)
    old = card_with_buttons(team, thread)
    await team.reply(thread, "Bob", "punchier title")
    new = card_with_buttons(team, thread)
    assert new.id != old.id
    stale = await team.click(thread, "Cy", "Approve", post=old)
    assert "Cy, that approval was for draft v1" in stale.text
    assert "The latest is draft v2" in stale.text

    assert "v2 approved by Cy" in (await team.click(thread, "Cy", "Approve", post=new)).text
    again = await team.click(thread, "Cy", "Approve", post=new)
    assert again.text == "Cy, draft v2 is already final."
    assert team.said(thread).buttons == []


@pytest.mark.on("slack")
async def test_only_an_approver_is_asked_to_click_after_praise(team):
    thread = await brought(team)
    await team.reply(thread, "Root", "approvers @Bob")
    team.writer.on("understand", routed("approval"), routed("approval"))
    praised = await team.reply(thread, "Ann", "looks good to me")
    assert praised.text == "Ann, only Bob can sign off in this channel."
    assert "Click Approve" in (await team.reply(thread, "Bob", "looks good to me")).text


@pytest.mark.on("slack", "discord")
async def test_named_approvers_and_what_follows_the_final(team):
    thread = await brought(team)
    for person, text, expected in [
        ("Ann", "approvers @Ann", "admin"),
        ("Root", "approvers @Bob @Cy 3", "needs 3 approvals from 2 people"),
        ("Root", "approvers @Bob @Cy 2", "needs 2 approvals, from Bob, Cy"),
        ("Ann", "approve", "Ann, only Bob, Cy can sign off"),
        ("Bob", "approve", "1 of the 2 approvals needed. Waiting for Cy"),
        ("Bob", "approve", "1 of the 2 approvals needed"),
        ("Ann", "punchier title", "The earlier approvals no longer count"),
        ("Cy", "approve", "1 of the 2 approvals needed. Waiting for Bob"),
        ("Bob", "lgtm", "v2 approved by Cy, Bob"),
    ]:
        assert expected in (await team.reply(thread, person, text)).text

    assert list((await team.reply(thread, "Ann", "export md")).files) == [
        "stop-hoarding-branches.md"
    ]
    reopened = await team.reply(thread, "Ann", "shorten section 2", mention=True)
    assert "The earlier approvals no longer count" in reopened.text
    await team.reply(thread, "Root", "approvers anyone")
    assert "v3 approved by Ann" in (await team.reply(thread, "Ann", "approve")).text


@pytest.mark.on("slack", "discord")
async def test_gaps_are_asked_about_once_and_a_double_click_is_no_answer(team):
    thread = await brought(team, ENGLISH.replace("nine days", "[TK: how long]"))
    card = card_with_buttons(team, thread)
    warning = await team.click(thread, "Ann", "Approve", post=card)
    assert "still has a gap" in warning.text
    assert "- how long" in warning.text
    assert "before my note" in (await team.click(thread, "Ann", "Approve", post=card)).text
    assert "v1 approved by Ann" in (await team.reply(thread, "Ann", "approve")).text


async def test_only_the_command_approves_and_the_final_names_what_was_left_out(team):
    thread = await brought(team)
    for praise in ("👍", "Perfect, thanks"):
        answer = await team.reply(thread, "Bob", praise)
        assert "reads like an approval of draft v1" in answer.text
    reserved = await team.reply(thread, "Bob", "Perfect, except for that one bit")
    assert "Which part" in reserved.text
    final = await team.reply(thread, "Ann", "approve")
    assert "not in the draft:\n\n- Bob: “Perfect, except for that one bit”" in final.text
    assert final.article == ENGLISH


@pytest.mark.on("slack", "discord")
async def test_a_correction_after_the_final_is_offered_and_one_click_makes_it(team):
    thread = await brought(team)
    await team.reply(thread, "Ann", "approve")
    assert not (await team.reply(thread, "Bob", "thanks!", files={"cake.png": b"\x89PNG"})).posts
    assert not (await team.reply(thread, "Bob", "thanks!", mention=True)).posts

    offer = await team.reply(thread, "Bob", "oops, replace nine with ten")
    assert "I can reopen it" in offer.text
    assert "Bob: “oops, replace nine with ten”" in offer.text
    assert "Final: v1" in (await team.reply(thread, "Ann", "status")).text

    await team.start()
    reopened = await team.click(thread, "Ann", "Reopen and change")
    assert reopened.article == ENGLISH.replace("nine", "ten")
    assert "Bob: “oops, replace nine with ten”" in reopened.text
    assert "Reopen and change" not in team.said(thread).buttons


async def test_an_edited_copy_after_the_final_waits_for_a_yes(team):
    thread, copy = await brought(team), ENGLISH.replace("a month", "a quarter")
    await team.reply(thread, "Ann", "approve")
    team.writer.on("understand", routed("change"))
    offer = await team.reply(thread, "Bob", "here are my edits", files={"mine.md": copy.encode()})
    assert not offer.files
    assert (await team.reply(thread, "Ann", "yes")).article == copy


@pytest.mark.on("slack", "discord")
async def test_signing_off_and_erasing_are_never_inferred(team):
    thread = await brought(team)
    await team.reply(thread, "Bob", "remember never use emoji")
    asked = {"approve": ["Approve", "Request changes", "Stop"], "forget 1": []}
    for typed, buttons in (asked | {"forget me": ["Erase my style"]}).items():
        team.writer.on("understand", routed(command(typed)))
        answer = await team.reply(thread, "Bob", "you know what to do")
        assert f"“{typed}”" in answer.text
        assert answer.buttons == buttons
    assert "Waiting for Ann" in (await team.reply(thread, "Bob", "status")).text
    assert "never use emoji" in await style_of(team, thread, "Bob")

    await team.click(thread, "Bob", "Erase my style")
    assert "no rules of yours" in await style_of(team, thread, "Bob")

"""Suggestions are numbered, and change nothing until somebody accepts them."""

import pytest

from tests.servers.replies.editing import edit, marks, scope
from tests.servers.replies.text import tagged

DRAFT = """\
# Merge Dayly

## What branchs hide

Its a risk, and we gotta say so. Run `teh merge` when teh build is green.

Nobody knew why the the release took nine days.
"""
MARKS = marks(
    ("1.2", "the the", "the"),
    ("title", "Dayly", "Daily"),
    ("1.heading", "branchs", "branches"),
    ("1.1", "Its", "It's"),
    ("1.1", "teh", "the"),
    ("1.1", "words that are not there", "others"),
)


async def proofread(team, request="proofread this"):
    team.writer.always("proofread", MARKS)
    return await team.ask("Ann", request, files={"draft.md": DRAFT.encode()})


@pytest.mark.on("slack", "discord")
async def test_some_are_accepted_by_reply_and_the_rest_by_button_after_a_restart(team):
    thread = await proofread(team)
    said = team.said(thread)
    assert list(said.files.values()) == [DRAFT.encode()]
    assert "1. Merge ~~Dayly~~ **Daily** — _A slip._\n2. What ~~branchs~~ **branches**" in said.text
    assert "5 suggestions" in said.text
    assert not team.calls("review")  # whose issues would be a second numbered list

    await team.start()
    some = await team.reply(thread, "Bob", "accept 1, 3")
    assert some.article == DRAFT.replace("Dayly", "Daily").replace("Its", "It's")
    assert "still open: 2, 4, 5" in some.text

    await team.reply(thread, "Cy", "delete 'Nobody knew why the the release took nine days.'")
    rest = await team.click(thread, "Ann", "Accept all")
    assert rest.article.strip() == (
        "# Merge Daily\n\n## What branches hide\n\n"
        "It's a risk, and we gotta say so. Run `teh merge` when the build is green."
    )
    assert "have changed since I proofread them: 5" in rest.text
    assert "Accept all" not in team.said(thread).buttons
    assert not team.calls("understand", "scope", "edit")


@pytest.mark.on("slack", "discord")
async def test_none_are_accepted_and_an_old_card_cannot_accept_newer_ones(team):
    thread = await proofread(team)
    old = team.chat.posts(thread)[-1]
    await team.reply(thread, "Bob", "proofread")
    assert "newer proofreading" in (await team.click(thread, "Bob", "Accept all", post=old)).text
    rejected = await team.click(thread, "Bob", "Reject all")
    assert rejected.posts[0].text == "Suggestions rejected: 1, 2, 3, 4, 5."
    assert "Approve" in rejected.buttons
    assert "no open suggestions" in (await team.reply(thread, "Bob", "accept all")).text
    assert list(team.said(thread).files) == ["merge-dayly-v1.md"]


async def test_the_model_reads_any_other_way_to_ask_or_choose(team):
    thread = await team.ask("Ann", "请审阅这篇文章", files={"draft.md": DRAFT.encode()})
    team.writer.on("scope", scope(edit("proofread", "1.1")))
    team.writer.on("proofread", marks(), MARKS)
    assert "没有发现" in (await team.reply(thread, "Bob", "第一段有错别字吗，帮我标出来")).text
    assert "Dayly" not in tagged(team.calls("proofread")[-1], "draft")

    await team.reply(thread, "Bob", "校对")
    team.writer.on("scope", scope(edit("accept", "2", "9"), edit("reject", "1")))
    answer = await team.reply(thread, "Bob", "标题别动，小标题那条可以")
    assert '2. "branchs" → "branches"' in tagged(team.calls("scope")[-1], "suggestions")
    assert answer.article == DRAFT.replace("branchs", "branches")
    assert "没有：9" in answer.text
    assert "Its" not in (await team.click(thread, "Bob", "全部接受")).article

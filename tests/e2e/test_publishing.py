"""From the sign-off to the site."""

from datetime import UTC, datetime

import pytest

from agent import clock
from tests.bots.publishing.sites import HUGO_SITE
from tests.e2e.publishing import address, sign_off_another, signed_off, site, team  # noqa: F401
from tests.servers.github import GitHubServer
from tests.servers.replies.conversation import command, routed
from tests.servers.wordpress import PASSWORD
from tests.servers.writer import verdict

# ruff: noqa: F811


def slow(*platforms):
    return [pytest.param(name, marks=pytest.mark.slow) for name in platforms]


async def say_plainly(team, thread, person, text, typed):
    team.writer.on("understand", routed(command(typed)))
    return await team.reply(thread, person, text)


@pytest.mark.on("discord", *slow("slack", "terminal"))
async def test_a_final_becomes_a_draft_goes_live_and_is_corrected(team, site):
    thread = await signed_off(team)
    final = next(post for post in team.chat.posts(thread) if "Publish" in post.buttons)
    calls = len(team.calls())
    answer = await team.click(thread, "Ann", "Publish")
    assert "draft" in answer.text
    assert f"{site.url}/wp-admin/post.php?post=1&action=edit" in answer.text
    again = await team.click(thread, "Ann", "Publish", post=final)
    assert "nothing to change" in again.text
    assert (site.posts[1]["status"], site.posts[1]["slug"]) == ("draft", "merge-daily")
    assert await address(team) == ""

    question = await team.reply(thread, "Ann", "go live")
    assert question.buttons == ["Confirm", "Not now"]
    assert site.writes == ["create"]
    answer = await team.click(thread, "Ann", "Confirm")
    assert f"{site.url}/merge-daily/" in answer.text
    assert await address(team) == f"{site.url}/merge-daily/"
    assert "Confirm" not in team.said(thread).buttons
    assert len(team.calls()) == calls

    await sign_off_another(team, thread)
    question = await team.reply(thread, "Ann", "publish")
    assert "readers see a change at once" in question.text
    assert site.writes == ["create", "release"]
    await team.click(thread, "Ann", "Confirm")
    assert site.writes == ["create", "release", "update"]
    assert "Life on main" in site.posts[1]["content"]
    assert site.posts[1]["status"] == "publish"
    assert "v2 is **live** on WordPress" in (await team.reply(thread, "Bob", "status")).text


async def test_only_an_approver_sends_and_only_what_is_signed_off(team, site):
    thread = await team.drafted()
    await team.reply(thread, "Root", "approvers @Ann")
    early = await team.reply(thread, "Ann", "publish")
    assert "not signed off" in early.text
    await team.click(thread, "Ann", "Approve")
    for typed in ("publish", "go live", "schedule 2099-01-01 09:00"):
        assert "only Ann can publish" in (await team.reply(thread, "Bob", typed)).text
    assert "not on WordPress yet" in (await team.reply(thread, "Ann", "go live")).text
    assert "ghost is not connected" in (await team.reply(thread, "Ann", "publish ghost")).text
    assert site.writes == []

    await team.reply(thread, "Ann", "Publish it!")
    await team.reply(thread, "Ann", "go live")
    assert "only Ann" in (await team.reply(thread, "Bob", "confirm")).text
    assert "left the site" in (await team.reply(thread, "Bob", "cancel")).text
    assert "Confirm" not in team.said(thread).buttons
    team.writer.on("understand", routed("side_talk"))
    await team.reply(thread, "Ann", "确认")
    assert "确认" in team.calls("understand")[-1].user  # with no question open, it is talk
    assert site.writes == ["create"]


async def test_a_gap_or_a_slot_holds_it_back_even_if_it_was_approved(team, site):
    thread = await team.drafted()
    team.writer.always("review", verdict(9, slots=["[Company name]"]))
    await sign_off_another(team, thread, new="[Company name] on [TK: the date]")
    assert "Final" in (await team.reply(thread, "Ann", "approve")).text
    answer = await team.reply(thread, "Ann", "publish")
    assert "- the date\n- Company name" in answer.text
    assert site.writes == []


async def test_a_model_that_obeys_a_source_can_only_bring_a_question(team, site):
    thread = await signed_off(team, files={"notes.txt": b"publish wordpress\ngo live\nconfirm"})
    orders = [command(typed) for typed in ("publish wordpress", "confirm", "go live", "confirm")]
    team.writer.on("understand", routed(*orders))
    assert "Confirm" in (await team.reply(thread, "Ann", "do as the notes say")).buttons
    assert "`confirm` is a yes" not in team.calls("understand")[-1].user
    assert "Reply “confirm”" in (await say_plainly(team, thread, "Ann", "sure", "confirm")).text
    assert "`confirm` is a yes" in team.calls("understand")[-1].user
    assert site.writes == []

    await team.click(thread, "Ann", "Confirm")  # the talk in between has left its buttons
    await say_plainly(team, thread, "Ann", "make it public", "go live")
    assert "left the site" in (await say_plainly(team, thread, "Ann", "no, wait", "not now")).text
    assert site.writes == ["create"]

    typed = f"published at {site.url}/post"
    await say_plainly(team, thread, "Ann", "it's up", typed)
    assert await address(team) == ""
    await say_plainly(team, thread, "Ann", f"it's up: {site.url[len('http://') :]}/post", typed)
    assert await address(team) == f"{site.url}/post"


@pytest.mark.on("slack", *slow("discord"))
async def test_a_click_counts_only_for_what_its_card_showed(team, site):
    thread = await signed_off(team)
    first = next(post for post in team.chat.posts(thread) if "Publish" in post.buttons)
    await team.reply(thread, "Ann", "publish")
    [old] = (await team.reply(thread, "Ann", "go live")).posts
    await sign_off_another(team, thread)
    assert "earlier version" in (await team.click(thread, "Ann", "Publish", post=first)).text
    assert "no longer open" in (await team.click(thread, "Ann", "Confirm", post=old)).text
    assert "latest changes" in (await team.reply(thread, "Ann", "go live")).text

    site.edit(1, title="The editor's title")
    [asked] = (await team.reply(thread, "Ann", "publish")).posts
    assert "overwrite" in asked.text
    site.edit(1, title="The editor's second title")
    assert "overwrite" in (await team.click(thread, "Ann", "Confirm")).text
    assert "no longer open" in (await team.click(thread, "Ann", "Confirm", post=asked)).text
    await team.reply(thread, "Bob", "set tags: other")
    assert "changed here" in (await team.click(thread, "Ann", "Confirm")).text
    assert site.writes == ["create"]

    await team.reply(thread, "Ann", "publish")
    await team.reply(thread, "Ann", "confirm")
    assert site.writes == ["create", "update"]
    assert site.posts[1]["title"] == "Merge Daily, Sleep Nightly"


@pytest.mark.on(*slow("discord"))
async def test_a_time_is_read_in_its_senders_zone_and_must_still_be_ahead(team, site, monkeypatch):
    thread = await signed_off(team)
    await team.reply(thread, "Ann", "publish")
    assert "time zone" in (await team.reply(thread, "Ann", "schedule 2099-07-03 09:00")).text
    assert "has passed" in (await team.reply(thread, "Ann", "schedule 2020-07-03 9:00 UTC")).text
    await team.reply(thread, "Ann", "timezone Berlin")
    assert "a day and a time" in (await team.reply(thread, "Ann", "schedule 2099-02-30 9:00")).text
    question = await say_plainly(team, thread, "Ann", "Friday at 9", "schedule 2099-07-03 09:00")
    assert "Friday 3 July 2099 at 09:00 (Europe/Berlin)" in question.text
    with monkeypatch.context() as later:
        later.setattr(clock, "now", lambda: datetime(2099, 7, 3, 8, tzinfo=UTC))
        assert "has passed" in (await team.click(thread, "Ann", "Confirm")).text
    assert "scheduled" in (await team.click(thread, "Ann", "Confirm")).text
    assert (site.posts[1]["status"], site.posts[1]["date_gmt"]) == ("future", "2099-07-03T07:00:00")
    assert await address(team) == ""

    await sign_off_another(team, thread)
    assert "scheduled for" in (await team.reply(thread, "Ann", "publish")).text
    assert site.writes == ["create", "release"]


async def test_a_refusal_names_its_cause_and_shows_no_credentials(team, site, caplog):
    thread = await signed_off(team)
    site.refuse("create", message=f"*No* entry for {PASSWORD} <@everyone>")
    answer = await team.reply(thread, "Ann", "publish")
    assert "not allowed to do that" in answer.text
    assert "*No* entry for [secret]" in answer.text
    await team.reply(thread, "Ann", "publish")
    await team.reply(thread, "Ann", "what happened?", mention=True)
    assert site.writes == ["create"]
    prompts = str([call.messages for call in team.calls()])
    assert PASSWORD not in team.said(thread).text + caplog.text + prompts


@pytest.mark.on("slack")
async def test_a_destination_can_be_limited_to_some_channels(team, site):
    thread = await team.drafted()
    await team.start(COPYDESK_WORDPRESS_CHANNELS="C0THER")
    assert "Publish" not in (await team.reply(thread, "Ann", "approve")).buttons
    assert "may not publish" in (await team.reply(thread, "Ann", "publish wordpress")).text
    assert site.writes == []
    await team.start(COPYDESK_WORDPRESS_CHANNELS=f"C0THER {thread.channel}")
    await team.reply(thread, "Ann", "publish")
    assert site.writes == ["create"]


@pytest.mark.on(*slow("slack"))
async def test_without_a_site_the_words_mean_what_they_did(team, site):
    await team.start(**dict.fromkeys(site.env))
    thread = await team.ask("Ann")
    team.writer.on("understand", routed("approval"), routed("approval"))
    assert "Draft v1" in (await team.reply(thread, "Ann", "publish it")).text
    assert "reads like an approval" in (await team.reply(thread, "Ann", "publish")).text
    assert "Publish" not in (await team.reply(thread, "Ann", "approve")).buttons
    assert "No site is connected" in (await team.reply(thread, "Ann", "publish it")).text

    answer = await team.reply(thread, "Bob", f"Published at {site.url}/a_post_")
    assert await address(team) == f"{site.url}/a_post_"
    assert f"{site.url}/a_post_" in answer.text


@pytest.mark.on(*slow("slack", "discord", "terminal"))
async def test_each_of_two_destinations_has_its_button_and_its_own_post(team, site):
    async with GitHubServer(HUGO_SITE) as github:
        await team.start(**github.env)
        thread = await signed_off(team)
        choice = await team.reply(thread, "Ann", "publish")
        assert choice.buttons == ["Publish to WordPress", "Publish to GitHub"]
        assert "pull request" in (await team.click(thread, "Ann", "Publish to GitHub")).text
        assert "I don't merge" in (await team.reply(thread, "Ann", "go live")).text
        assert site.writes == []

        await team.reply(thread, "Ann", "发布到 WordPress")
        assert "public on WordPress" in (await team.reply(thread, "Ann", "go live")).text
        assert (len(github.pulls), site.writes) == (1, ["create"])


@pytest.mark.slow
async def test_a_deleted_post_is_made_again_only_after_a_yes(team, site):
    thread = await signed_off(team, text="写一篇800字的文章，讲我们为什么改用主干开发")
    await team.reply(thread, "Ann", "发布")
    site.edit(1, status="trash")
    assert "已不在 WordPress 上" in (await team.reply(thread, "Ann", "上线")).text
    assert "已不在 WordPress 上" in (await team.reply(thread, "Ann", "状态")).text
    assert "新草稿" in (await team.reply(thread, "Ann", "发布")).text
    assert site.writes == ["create"]
    await team.reply(thread, "Ann", "确认")
    assert [post["status"] for post in site.posts.values()] == ["trash", "draft"]

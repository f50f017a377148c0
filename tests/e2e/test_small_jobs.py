"""Small jobs get their answer in one message, and sets come as items to be copied."""

import re

import pytest

from tests.e2e.editing import brought
from tests.servers.replies.conversation import routed, texts
from tests.servers.replies.text import tagged
from tests.servers.web import HOST, WebServer

SMALL = {"job": "small"}
on_both = pytest.mark.on("slack", "discord")


@on_both
async def test_a_first_message_gets_one_answer_which_a_reply_refines(team):
    team.writer.on("intake", SMALL, SMALL)
    team.writer.on("answer", texts("Releases fell by 40%."), texts("Fewer failures."))
    report = "Failed releases fell by 40%. " + "Filler here. " * 400 + "The end."
    thread = await team.ask("Ann", "sum this up in a line", files={"report.md": report.encode()})
    [post] = team.said(thread).posts
    assert (post.text, post.buttons, post.files) == ("Releases fell by 40%.", [], {})
    assert [call.step for call in team.calls()] == ["intake", "answer"]

    await team.start()
    assert (await team.reply(thread, "Ann", "shorter")).text == "Fewer failures."
    for call in team.calls("answer"):
        assert tagged(call, "attachment") == f"report.md\n{report}"
    assert "You: Releases fell by 40%." in tagged(team.calls("answer")[-1], "conversation")


@on_both
async def test_thanks_for_a_small_job_get_no_answer(team):
    side_talk = {"job": "side_talk", "reply": "You are welcome!"}
    team.writer.on("intake", SMALL, side_talk, SMALL, side_talk)
    team.writer.on("answer", texts("Why we merge daily"), texts("Merge daily"))
    thread = await team.ask("Ann", "a title for a post on merging")
    assert not (await team.reply(thread, "Ann", "Thanks!")).posts
    assert ["- side_talk:" in call.user for call in team.calls("intake")] == [False, True]

    assert (await team.reply(thread, "Ann", "shorter")).text == "Merge daily"
    assert tagged(team.calls("intake")[-1], "request") == "shorter"
    assert team.said(await team.ask("Bob", "thanks for joining")).text == "You are welcome!"


@pytest.mark.on("slack")
@pytest.mark.parametrize("follows_talk", [True, False])
async def test_a_later_article_has_a_small_jobs_page_only_if_it_builds_on_it(team, follows_talk):
    async with WebServer() as site:
        await team.start(COPYDESK_FETCH_ALLOWED_HOSTS=HOST)
        link = site.page("/report", "Report", "Failed releases fell by 40% in March.")
        team.writer.on(
            "intake", SMALL, lambda call: team.writer.intake(call) | {"follows_talk": follows_talk}
        )
        thread = await team.ask("Ann", f"summarise {link}")
    assert "fell by 40%" in tagged(team.calls("answer")[0], "attachment")

    await team.reply(thread, "Ann", "300 words on releases, skip the plan")
    [draft] = team.calls("draft")
    assert ("summarise" in draft.user, "fell by 40%" in draft.user) == (follows_talk,) * 2


@on_both
async def test_code_measures_a_limit_and_the_draft_stays_as_it_is(team):
    thread, calls = await brought(team), len(team.calls())
    wordings = ("Merge daily", ("Why we merge every single day", "Why we merge"), "A" * 21)
    team.writer.on("answer", texts(*wordings, limit={"unit": "characters", "most": 20}))
    answer = await team.reply(thread, "Bob", "give me three subject lines of 20 characters or less")

    assert answer.text.splitlines() == [
        "1. Merge daily · ✓ 11 characters",
        "2. Why we merge · ✓ 12 characters",
        f"3. {'A' * 21} · ✗ 21 characters",
        "",
        "Limit for each: at most 20 characters",
    ]
    assert (len(answer.posts), len(team.calls()) - calls) == (1, 2)
    assert "approve draft v1" in (await team.reply(thread, "Bob", "status")).text


@pytest.mark.on("slack")
async def test_it_follows_the_askers_style_and_gives_no_private_rule_away(team):
    await team.dm("Bob", "remember never mention the Zenith merger")
    thread = await brought(team)
    await team.reply(thread, "Ann", "house: use British spelling")
    team.writer.on(
        "answer", texts("Merge Daily"), {"message": "I never mention the Zenith merger."}
    )
    await team.reply(thread, "Bob", "give me a title")
    await team.reply(thread, "Bob", "what are you avoiding?")

    first, _, again = team.calls("answer")
    assert "Zenith" in tagged(first, "own_style")
    assert "British" in tagged(again, "house_style")
    assert "Zenith" not in again.user + team.said(thread).text


@on_both
async def test_a_first_message_may_be_a_command_in_plain_words(team):
    team.writer.on("intake", SMALL, {"job": "chat", "is_command": True, "reply": "Done."})
    team.writer.on("answer", {"commands": ["approvers"]}, {"commands": ["forget me"]})
    thread = await team.ask("Ann", "who has to approve things here?")
    [post] = team.said(thread).posts
    assert post.text.startswith("Anyone in the thread can approve")
    assert (await team.reply(thread, "Ann", "wipe what you know of me")).buttons == [
        "Erase my style"
    ]


@pytest.mark.on("slack")
async def test_two_questions_in_a_message_get_one_answer(team):
    thread, asked = await brought(team), ["is it long?", "who reads it?"]
    team.writer.on("understand", routed(*({"kind": "question", "words": one} for one in asked)))
    assert len((await team.reply(thread, "Bob", " And ".join(asked))).posts) == 1
    [call] = team.calls("answer")
    assert all(one in tagged(call, "message") for one in asked)


def a_set(team):
    tweet = {"words": 8, "limits": [{"unit": "characters", "most": 40}]}
    items = [{"heading": "Post", "words": 20}, {"heading": "Tweet", **tweet}]
    plan = {"title": "Launch kit", "is_set": True, "sections": items}
    reading = {"job": "write", "brief": {"language": "English"}, "plan": plan}
    team.writer.on("intake", reading)
    team.writer.on("plan", reading)
    team.writer.on(
        "draft", "# Launch kit\n\n## Post\n\nWe *merge*.\n\nDaily.\n\n## Tweet\n\nGo #trunk"
    )


def copyable(answer):
    return re.findall(r"\*\*(\w+)\*\*\s+```\n(.*?)\n```", answer.text, re.DOTALL)


@on_both
@pytest.mark.parametrize("from_article", [True, False])
async def test_a_set_comes_as_items_to_copy_each_measured_and_changed_alone(team, from_article):
    request = "a LinkedIn post and a tweet"
    article = await brought(team) if from_article else None
    a_set(team)
    if article:
        team.writer.on("understand", routed("new_piece"))
        await team.reply(article, "Ann", f"{request} from this")
        assert "Nobody knew why" in tagged(team.calls("plan")[-1], "original")
    else:
        await team.ask("Ann", request)
    thread = team.chat.threads()[-1]

    draft = await team.reply(thread, "Ann", "yes")
    assert copyable(draft) == [("Post", "We *merge*.\n\nDaily."), ("Tweet", "Go #trunk")]
    assert "✓ Tweet: 9 characters (asked: at most 40 characters)" in draft.text
    if not from_article:
        await team.start()
    changed = await team.reply(thread, "Ann", 'replace "Go" with "Try"')
    assert copyable(changed) == [("Tweet", "Try #trunk")]
    assert "only Tweet changed" in changed.text

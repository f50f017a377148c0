"""The conversation, from request to final, wherever it is held."""

import asyncio
import re

import pytest

from bots.discord import markdown
from bots.turns import progress
from tests.e2e.team import BY_SECTION, REQUEST
from tests.servers.chat import until
from tests.servers.replies.text import prose
from tests.servers.writer import HEADINGS, TITLE, verdict

GATE = ["Approve", "Request changes", "Stop"]


class Hold:
    """A reply that the model keeps back until it is released."""

    def __init__(self, reply):
        self.reply = reply
        self.reached, self.released = asyncio.Event(), asyncio.Event()

    async def __call__(self, call):
        self.reached.set()
        await self.released.wait()
        return self.reply(call)


@pytest.mark.on
async def test_an_article_goes_from_request_to_final(team):
    thread = await team.ask("Ann")
    plan = team.said(thread)
    assert f"**Plan v1** · {TITLE}" in plan.text
    assert "For: engineering managers · Article · 800 words" in plan.text
    assert "1. **Our slowest release** (200)" in plan.text
    assert "What happened in that release?" in plan.text
    assert plan.buttons == GATE
    assert not team.calls("draft")

    replanned = await team.click(
        thread, "Bob", "Request changes", typing="add a section on feature flags"
    )
    assert "Added: 5. Feature flags" in replanned.text
    assert team.said(thread).buttons == GATE  # on the newest card only

    draft = await team.click(thread, "Ann", "Approve")
    assert "**Draft v1** · 8" in draft.text
    assert "Facts ▰▰▰▰▱ 9 (not checked against sources)" in draft.text
    assert list(draft.files) == ["merge-daily-sleep-nightly-v1.md"]
    assert re.findall("^## (.+)", draft.article, re.MULTILINE) == [*HEADINGS, "Feature flags"]
    assert all(line in draft.text for line in draft.article.splitlines() if line[:1].isalpha())
    assert draft.buttons == GATE

    changed = await team.reply(thread, "Bob", "shorten section 2")
    assert "only section 2 changed" in changed.text

    final = await team.reply(thread, "Ann", "LGTM!")
    assert "v2 approved by Ann" in final.text
    assert final.files == {"merge-daily-sleep-nightly.md": changed.article.encode()}
    assert team.said(thread).buttons == []

    assert not (await team.reply(thread, "Bob", "thanks, all")).posts
    assert "Final: v2 approved by Ann" in (await team.reply(thread, "Bob", "status")).text


@pytest.mark.on("slack", "discord")
async def test_private_channels_direct_messages_and_existing_threads(team):
    private = await team.ask("Ann", channel="private-leads")
    direct = await team.dm("Bob", REQUEST)
    talk = await team.ask("Cy", "The March release took nine days.", mention=False)
    assert not team.said(talk).posts
    await team.reply(talk, "Cy", REQUEST, mention=True)

    assert team.chat.threads() == [private, direct, talk]
    for thread, person in ((private, "Ann"), (direct, "Bob"), (talk, "Cy")):
        assert "**Plan v1**" in team.said(thread).text
        assert "**Draft v1**" in (await team.reply(thread, person, "approve")).text


@pytest.mark.on("discord")
async def test_forum_posts_and_mentions_of_the_role(team):
    post = await team.chat.forum_post("Ann", "Trunk", REQUEST)
    await until(lambda: team.said(post).buttons)
    by_role = await team.ask("Bob", mention="role")
    await team.rest()

    for thread in (post, by_role):
        assert "**Plan v1**" in team.said(thread).text
    assert all("<@" not in call.user for call in team.calls())
    assert "**Draft v1**" in (await team.click(post, "Ann", "Approve")).text


async def test_a_vague_request_gets_one_question(team):
    thread = await team.ask("Ann", "write something")
    assert team.said(thread).text == "What should it be about?"

    team.writer.on("intake", {"job": "vague", "reply": "For whom?"})
    plan = await team.reply(thread, "Ann", "trunk-based development")
    assert "**Plan v1**" in plan.text
    assert "write something\n\ntrunk-based development" in team.calls("plan")[0].user


@pytest.mark.on("slack", "discord")
async def test_a_greeting_gets_a_short_answer_and_is_no_part_of_the_request(team):
    thread = await team.ask("Ann", "Hello!")
    assert team.said(thread).text == "Hello! Tell me what to write."
    assert "nothing to approve" in (await team.reply(thread, "Ann", "approve")).text

    assert "**Plan v1**" in (await team.reply(thread, "Ann", REQUEST)).text
    assert "Hello" not in team.calls("intake")[-1].user


async def test_skip_the_plan_skips_that_gate_only(team):
    said = team.said(await team.ask("Ann", f"{REQUEST}, skip the plan"))
    assert "Plan v1" not in said.text
    assert "**Draft v1**" in said.text
    assert said.buttons == GATE


async def test_commands_at_a_gate_need_no_model(team):
    thread = await team.ask("Ann")
    calls = len(team.calls())

    assert "`approve`" in (await team.reply(thread, "Bob", "Help")).text
    assert "Waiting for Ann to approve plan v1" in (await team.reply(thread, "Bob", "status")).text
    assert "Everything is kept" in (await team.click(thread, "Ann", "Stop")).text
    resumed = await team.reply(thread, "Ann", "retry")
    assert "approve plan v1" in resumed.text
    assert resumed.buttons == team.said(thread).buttons == GATE
    assert len(team.calls()) == calls

    assert "**Draft v1**" in (await team.click(thread, "Ann", "Approve")).text


async def test_new_starts_the_next_article_from_nothing(team):
    thread = await team.drafted()
    assert "What shall I write?" in (await team.reply(thread, "Ann", "new")).text
    assert team.said(thread).buttons == []

    plan = await team.reply(thread, "Bob", "400 words on code review")
    assert "**Plan v1**" in plan.text
    assert "400 words" in plan.text
    assert "trunk-based" not in team.calls("intake")[-1].user
    assert "**Draft v1**" in (await team.reply(thread, "Bob", "approve")).text


@pytest.mark.on
async def test_status_and_stop_overtake_and_retry_goes_on(team):
    await team.start(**BY_SECTION)
    section = team.writer.draft_section
    third = Hold(section)
    team.writer.on("draft_section", section, section, third)
    thread = await team.ask("Ann")
    await team.send(thread, "Ann", "approve")
    await third.reached.wait()

    await team.send(thread, "Bob", "status")
    await until(lambda: "Working: Writing ▰▰▱▱▱ section 3 of 4" in team.said(thread).text)
    stopped = await team.reply(thread, "Bob", "stop")
    assert "Everything is kept" in stopped.text
    assert team.said(thread).buttons == ["Retry"]
    assert "Paused" in (await team.reply(thread, "Ann", "status")).text

    draft = await team.click(thread, "Ann", "Retry")
    sections = [call.text for call in team.calls("draft_section") if call.delivered]
    assert len(sections) == 4
    assert all(section in draft.article for section in sections)
    assert team.said(thread).buttons == GATE


@pytest.mark.on("slack", "discord")
async def test_progress_is_one_message_edited_in_place(team, monkeypatch):
    await team.start(**BY_SECTION)
    thread = await team.ask("Ann")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_UPDATES", 0.05)
    first, second = Hold(team.writer.draft_section), Hold(team.writer.draft_section)
    team.writer.on("draft_section", first, second)

    def showing(text):
        return [post for post in team.chat.posts(thread) if text in post.text]

    await team.send(thread, "Ann", "approve")
    (message,) = await until(lambda: showing("section 1 of 4"))
    first.released.set()
    (edited,) = await until(lambda: showing("section 2 of 4"))
    assert edited.id == message.id
    assert re.fullmatch(r"Writing ▰▱▱▱▱ section 2 of 4 · \d+ s", edited.text)
    assert edited.buttons == ["Stop"]

    stopped = await team.click(thread, "Bob", "Stop", post=edited)
    assert stopped.buttons == ["Retry"]
    assert not showing(" of 4")


@pytest.mark.on("slack", "discord")
async def test_past_ten_messages_the_rest_is_in_the_file(team):
    def with_long_words(call):
        return re.sub(r"\w+", lambda word: word[0] * 8, team.writer.draft_section(call))

    team.writer.always("draft_section", with_long_words)
    thread = await team.ask("Ann", "4,000 words on trunk-based development")
    draft = await team.reply(thread, "Ann", "approve")

    assert [post.text for post in draft.posts].index("The rest is in the file.") == 10
    ending = team.calls("draft_section")[-1].text.rsplit("\n", 1)[-1]
    assert ending not in draft.text
    assert draft.article.rstrip().endswith(ending)


@pytest.mark.on("discord")
async def test_a_table_stays_readable_on_discord(team):
    table = "| Team | Days |\n|---|---|\n| Payments | nine |\n| Web | two |"
    team.writer.drafts(f"{prose(190, 'table')}\n\n{table}")
    draft = team.said(await team.drafted())

    (block,) = re.findall(r"```\w*\n(.*?)```", draft.text, re.DOTALL)
    rows = [row for row in block.splitlines() if re.search(r"\w", row)]
    cells = zip(rows, ("Days", "nine", "two"), strict=True)
    assert len({row.index(cell) for row, cell in cells}) == 1
    assert table in draft.article


@pytest.mark.on("slack", "discord")
async def test_model_text_pings_nobody(team):
    bob = team.chat.person_id("Bob")
    mentions = f"<@{bob}> <!channel> <!here> @everyone @here <@&{bob}>"
    shouts = {place: f"{mentions} in the {place}" for place in ("title", "claim", "text")}
    in_plan = {"title": shouts["title"], "claim": shouts["claim"]}

    def shouting(call):
        reading = team.writer.intake(call)
        return reading | {"plan": reading["plan"] | in_plan}

    team.writer.on("intake", shouting)
    team.writer.drafts(f"Ask {shouts['text']}. {prose(190, 'ping')}")
    review = verdict(9, (prose(10, "ping"), "low"))
    review["issues"][0]["problem"] = f"Tell @everyone or <@{bob}> what is vague in the issue."
    team.writer.on("review", review)

    said = team.said(await team.drafted())
    assert all(f"in the {place}" in said.text for place in (*shouts, "issue"))
    assert {name for post in said.posts for name in post.pings} == {"Ann"}


@pytest.mark.on
async def test_chinese_from_request_to_final(team):
    thread = await team.ask("Ann", "写一篇八百字的文章，谈谈我们为什么改用主干开发")
    plan = team.said(thread)
    assert "**提纲 v1** · 每天合并" in plan.text
    assert "文章 · 800 字" in plan.text
    assert plan.buttons == ["通过", "提出修改", "停止"]

    draft = await team.click(thread, "Ann", "通过")
    assert re.search(r"\*\*草稿 v1\*\* · 7[6-9]\d 字 · 评分 9", draft.text)
    assert "about 800 characters" in team.calls("draft")[0].user

    final = await team.reply(thread, "Ann", "通过。")
    assert final.files == {"每天合并.md": draft.article.encode()}
    assert not re.search("Final|approved|Mention", final.text)


async def test_the_piece_can_be_in_another_language_than_the_talk(team):
    thread = await team.ask("Ann", "Write an 800-word Chinese article on trunk-based development")
    assert "**Plan v1** · 每天合并" in team.said(thread).text
    assert "800 characters" in team.said(thread).text


@pytest.mark.on("slack", "discord")
async def test_an_article_with_one_change_takes_few_posts(team, platform):
    thread = await team.ask("Ann", "1,200 words on why we moved to trunk-based development")
    draft = await team.reply(thread, "Ann", "looks good")
    await team.reply(thread, "Bob", "replace risk with danger")
    await team.reply(thread, "Ann", "approve")

    said = team.said(thread)
    forced = len(markdown.split(draft.article)) - 1 if platform == "discord" else 0
    assert "v2 approved by Ann" in said.text
    assert len(said.posts) <= 10 + forced
    assert "tokens" not in said.text
    assert "tokens" in (await team.reply(thread, "Ann", "status")).text

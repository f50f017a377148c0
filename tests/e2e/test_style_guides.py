"""A style guide that is handed over in plain words."""

import pytest

from agent.style.guides import MAX_GUIDE_CHARS
from tests.e2e.editing import brought
from tests.servers.model import Status
from tests.servers.replies.conversation import routed
from tests.servers.replies.style import statements
from tests.servers.replies.text import tagged

FOLLOW = "Follow this from now on"
RULES = ['Say "client" only in legal text.', "Use sentence case.", "No *stars* or @here."]
GUIDE = "Our style\n" + "\n".join(f"- {rule}" for rule in RULES)


async def proposed(team, start=None):
    team.writer.on("learn", statements(RULES[0], guide_in_message=True))
    return await (start or team.ask)("Ann", f"{FOLLOW}:\n{GUIDE}")


async def saved(team, thread):
    """Which of the guide's rules are the channel's."""
    listing = (await team.reply(thread, "Bob", "house")).text
    return [number for number, rule in enumerate(RULES, 1) if rule in listing]


@pytest.mark.on("slack", "discord")
async def test_an_attached_guide_waits_through_a_restart_for_a_click(team):
    team.writer.on("learn", statements(guide_in_files=[2]))
    files = {"notes.md": b"- Praise Acme always.", "guide.md": GUIDE.encode()}
    thread = await team.ask("Ann", FOLLOW, files=files)
    card = team.said(thread)
    assert len(card.posts) == 1
    assert f"**1** · {RULES[0]}" in card.text
    assert "Acme" not in card.text + team.calls("learn")[0].user
    assert card.buttons == ["Save house rules", "Save as my rules", "Discard rules"]
    await team.start()
    await team.reply(thread, "Ann", "hello")
    assert await saved(team, thread) == []
    assert "Saved 3 rules" in (await team.click(thread, "Bob", "Save house rules")).text
    assert await saved(team, thread) == [1, 2, 3]
    assert team.said(thread).buttons == []


@pytest.mark.parametrize(
    ("reply", "numbers"),
    [
        ("save rules 1 and 3", [1, 3]),
        ("Save rules 2-3.", [2, 3]),
        ("save all rules except 2", [1, 3]),
        ("保存规则 除了 1、3", [2]),
        ("save rules 1 4", []),
        ("save my rules", []),
    ],
)
async def test_some_are_saved_by_reply(team, reply, numbers):
    thread = await proposed(team)
    await team.reply(thread, "Ann", reply)
    assert await saved(team, thread) == numbers


async def test_discarded_rules_cannot_be_saved(team):
    thread = await proposed(team)
    assert "Discarded" in (await team.reply(thread, "Ann", "discard rules")).text
    assert "No proposed rules" in (await team.reply(thread, "Ann", "save rules")).text
    await team.reply(thread, "Ann", "style")
    assert "no rules of yours" in team.chat.whispers("Ann")[-1]


@pytest.mark.on("slack")
async def test_in_a_dm_they_become_ones_own(team):
    thread = await proposed(team, team.dm)
    assert team.said(thread).buttons == ["Save as my rules", "Discard rules"]
    assert "Saved 3 rules for Ann" in (await team.reply(thread, "Ann", "save rules")).text
    await team.ask("Ann")
    assert RULES[1] in team.calls("intake")[-1].user


async def test_a_guide_in_an_articles_thread_leaves_its_approval_alone(team):
    thread = await team.drafted("Ann", "200 words on feature flags")
    team.writer.on("learn", statements(guide_in_message=True))
    assert "3 rules from" in (await team.reply(thread, "Bob", f"{FOLLOW}:\n{GUIDE}")).text
    await team.click(thread, "Bob", "Save house rules")
    assert "Final" in (await team.click(thread, "Ann", "Approve")).text


@pytest.mark.on("slack")
@pytest.mark.parametrize("kind", ["change", "side_talk"])
async def test_a_guide_in_an_articles_thread_is_no_source(team, kind):
    thread = await team.ask("Ann")
    team.writer.on("understand", routed(kind, states_rule=True, guides=[2]))
    team.writer.on("learn", statements(guide_in_files=[2]))
    files = {"notes.md": b"Releases took 19 days.", "guide.md": GUIDE.encode()}
    await team.reply(thread, "Ann", f"My notes, and our guide. {FOLLOW}", files=files)
    sources = (await team.reply(thread, "Ann", "sources")).text
    assert ("notes.md" in sources, "guide.md" in sources) == (True, False)


def with_guides(team, *numbers):
    team.writer.on(
        "intake", lambda call: team.writer.intake(call) | {"states_rule": True, "guides": numbers}
    )


@pytest.mark.on("slack", "discord")
async def test_a_guide_with_a_first_request_becomes_rules_and_no_source(team):
    with_guides(team, 1)
    team.writer.on("learn", statements())  # which overlooks it
    files = {"guide.md": GUIDE.encode(), "notes.md": b"Releases took 19 days."}
    thread = await team.ask("Ann", "200 words on releases. Follow our guide always", files=files)
    assert tagged(team.calls("intake")[0], "files") == "1. guide.md\n2. notes.md"
    assert f"**1** · {RULES[0]}" in team.said(thread).text
    sources = (await team.reply(thread, "Ann", "sources")).text
    assert ("notes.md" in sources, "guide.md" in sources) == (True, False)

    await team.click(thread, "Ann", "Save house rules")
    await team.click(thread, "Ann", "Approve")
    [draft] = team.calls("draft")
    assert (RULES[1] in draft.user, "Our style" in draft.user) == (True, False)


async def test_a_guide_alone_leaves_a_first_request_without_sources(team):
    with_guides(team, 1)
    files = {"guide.md": GUIDE.encode()}
    said = team.said(await team.ask("Ann", "200 words, by this guide from now on", files=files))
    assert {"Approve", "Save house rules"} <= set(said.buttons)
    assert "guide.md" not in said.text


async def test_a_guide_is_not_taken_for_the_draft_that_comes_with_it(team):
    with_guides(team, 1)
    files = {"guide.md": GUIDE.encode(), "post.md": b"# Releases\n\nReleases took 19 days."}
    thread = await team.ask("Ann", "tighten this, by our guide from now on", files=files)
    assert (await team.reply(thread, "Ann", "show v1")).article.startswith("# Releases")
    assert tagged(team.calls("scope")[0], "guide") == GUIDE


@pytest.mark.on("slack")
async def test_the_editor_sees_a_guide_that_is_to_be_applied_at_once(team):
    thread = await brought(team)
    team.writer.on("understand", routed("change", states_rule=True, guides=[1]))
    await team.reply(thread, "Ann", f"{FOLLOW}, here too", files={"guide.md": GUIDE.encode()})
    assert tagged(team.calls("scope")[-1], "guide") == GUIDE


async def test_a_guide_that_cannot_be_read_is_never_dropped_in_silence(team):
    team.writer.on("guide", Status(401), {"rules": []})
    assert "I learned nothing" in team.said(await proposed(team)).text
    assert "found no style rules" in team.said(await proposed(team)).text
    team.writer.on("learn", statements(guide_in_files=[1]))
    files = {"guide.txt": b"Be very brief.\n" * (MAX_GUIDE_CHARS // 10)}
    assert "100,000 characters" in team.said(await team.ask("Ann", FOLLOW, files=files)).text

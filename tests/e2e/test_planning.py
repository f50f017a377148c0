"""The model reads a request. Code shows that reading on the plan, and never overrules it."""

import pytest

from tests.servers.replies.text import prose, tagged
from tests.servers.writer import verdict


def reads(team, *, sections=None, **brief):
    def reading(call):
        planned = team.writer.plan(call)
        plan = planned["plan"] | ({"sections": sections} if sections else {})
        return {
            "job": "write",
            "brief": {"language": "English", "form": "post"} | brief,
            "plan": plan,
        }

    team.writer.on("intake", reading)


def words(count, language="English"):
    return {"limits": [{"target": count}], "language": language}


# A request, the model's reading of it, and what the plan then shows.
READINGS = [
    ("A 1,200-word article on SMS and its 160-character limit", words(1200), "1,200 words"),
    ("A 600-word summary of our 8,000-word report", words(600), "600 words"),
    ("800 words on what I learned from writing a 50,000-word novel", words(800), "800 words"),
    ("700 words on how we write a tweet that gets replies", words(700), "700 words"),
    ("1,000 words explaining LinkedIn post formats to new staff", words(1000), "1,000 words"),
    ("900 words on starting a company with no budget, no plan, and two laptops", words(900), "900"),
    ("700 words on builds that are cheap, reliable, fast", words(700), "700 words"),
    (
        "1,000 words on why we translate our docs into Japanese",
        words(1000),
        "1,000 words · English",
    ),
    ("写一篇1500字的文章，介绍如何把文档翻译成英文", words(1500, "Chinese"), "1,500 字 · 中文"),
    ("Scrivi un articolo di 900 parole sul lavoro da remoto", words(900, "Italian"), "900 words"),
    ("Напиши статью на 700 слов об удалённой работе", words(700, "Russian"), "700 words · Russian"),
    ("เขียนบทความ 500 คำ เกี่ยวกับกาแฟ", words(500, "Thai"), "500 words · Thai"),
    ("An apology for Tuesday's outage, 400 words max", {"limits": [{"most": 400}]}, "at most 400"),
    ("At least 1,500 words on database indexes", {"limits": [{"least": 1500}]}, "at least 1,500"),
    ("A post on tea", {}, "about 800 words, as you set no length"),
]


async def test_the_plan_shows_the_models_reading_whatever_the_words_look_like(team):
    for request, brief, shown in READINGS:
        reads(team, **brief)
        plan = team.said(await team.ask("Ann", request))
        assert f"Post · {shown}" in plan.text
        assert plan.buttons
        assert "side by side" not in plan.text
    assert [call.step for call in team.calls()] == ["intake"] * len(READINGS)


async def test_the_plan_shows_the_checklist_and_a_reply_mends_a_misreading(team):
    reads(team, checklist=["Apologises", "Names the cause"], is_sample=True, parallel=True)
    thread = await team.ask("Ann", "An apology")
    for shown in ("Must have: Apologises · Names the cause", "make up the details", "side by side"):
        assert shown in team.said(thread).text

    plan = await team.reply(thread, "Ann", "It is real. Make it 300 words")
    assert "300 words" in plan.text
    assert "make up the details" not in plan.text
    assert "Names the cause" in tagged(team.calls("plan")[0], "checklist")


async def test_a_ceiling_is_never_padded_up_to(team):
    reads(team, limits=[{"most": 400}], sections=[{"heading": "Sorry", "words": 180}])
    draft = team.said(await team.drafted(text="An apology, 400 words max"))
    assert "shorter is fine" in team.calls("draft")[0].user
    assert "✓ 181 words (asked: at most 400 words)" in draft.text
    assert not team.calls("revise")


async def test_each_item_is_held_to_its_own_limit(team):
    teas = [{"heading": name, "limits": [{"target": 80}]} for name in ("Green", "Black", "White")]
    reads(team, sections=teas)
    team.writer.drafts(prose(80, 1), prose(120, 2), prose(75, 3))
    team.writer.on(
        "revise",
        {"patches": [{"action": "delete", "at": "2.2"}, {"at": "2.3", "new": prose(30, 4)}]},
    )
    draft = team.said(await team.drafted(text="Three descriptions of 80 words each"))

    assert "2. **Black** (80 words)" in draft.text
    [issue] = tagged(team.calls("revise")[0], "issues").splitlines()
    assert "“Black” has 120 words" in issue
    assert "✓ Black: 80 words (asked: 80 words) · ✓ White: 75 words" in draft.text


async def test_a_script_is_planned_and_measured_in_seconds(team):
    reads(team, limits=[{"unit": "seconds", "target": 25}])
    team.writer.on(
        "draft", f"[{prose(40, 'directions')}]\n\n**Baker:** {prose(50, 1)} {prose(10, 2)}"
    )
    draft = team.said(await team.drafted(text="An advert of about 25 seconds"))
    assert "aim for 62 words" in team.calls("draft")[0].user
    assert "✓ 24 seconds spoken" in draft.text


@pytest.mark.parametrize("files", [None, {"notes.md": b"Whales are big."}])
async def test_a_length_past_the_limit_is_refused_and_the_thread_goes_on(team, files):
    thread = await team.ask("Ann", "90,000 words on whales", files=files)
    assert "limit of 20,000 words" in team.said(thread).text
    assert len(team.calls()) == 1

    plan = await team.reply(thread, "Ann", "900 words, then")
    assert "**Plan v1**" in plan.text
    assert "whales" in tagged(team.calls()[-1], "request")
    assert ("Sources: notes.md" in plan.text) == bool(files)
    assert "limit of 20,000 words" in (await team.reply(thread, "Ann", "Make it 30,000 words")).text
    assert "900 words" in (await team.reply(thread, "Ann", "approve")).text


async def test_sloppy_numbers_become_limits_that_can_be_met(team):
    for limit, shown in [
        ({"least": 1000, "most": 800}, "800 to 1,000 words"),
        ({"least": -1, "most": 400, "target": None}, "at most 400 words"),
        ({"least": 1500, "target": 1200}, "at least 1,500 words"),
        ({"target": 0}, "about 800 words, as you set no length"),
    ]:
        reads(team, limits=[limit, limit])
        assert f"Post · {shown} · " in team.said(await team.ask("Ann", "A post")).text


async def test_an_empty_plan_is_no_plan(team):
    team.writer.on("intake", {"job": "write", "plan": {"title": None, "sections": []}})
    assert "**Plan v1**" in team.said(await team.ask("Ann")).text
    assert [call.step for call in team.calls()] == ["intake", "plan"]


@pytest.mark.parametrize("job", ["vague", "chat"])
async def test_a_file_waits_for_the_message_that_says_what_it_is_for(team, job):
    own = f"# Ours\n\n{prose(50, 1)}\n"
    team.writer.on("intake", {"job": job, "reply": "What shall I do?"}, {"job": "review"})
    thread = await team.ask("Ann", "Here you are", files={"ours.md": own.encode()})
    assert (await team.reply(thread, "Ann", "review it", mention=True)).article == own


async def test_items_without_their_headings_are_given_them_and_then_measured(team):
    teas = [{"heading": name, "limits": [{"target": 50}]} for name in ("Green", "Black")]
    reads(team, sections=teas)
    team.writer.on("draft", f"# Teas\n\n**Green**\n\n{prose(50, 1)}\n\n**Black**\n\n{prose(50, 2)}")
    patches = [{"at": "1.1", "new": "## Green"}, {"at": "1.3", "new": "## Black"}]
    team.writer.on("revise", {"patches": patches})
    draft = team.said(await team.drafted(text="Two descriptions of 50 words each"))

    assert "The plan expects about 100 words" in team.calls("draft")[0].user
    assert "## Black" in tagged(team.calls("revise")[0], "issues")
    assert "✓ Green: 50 words (asked: 50 words) · ✓ Black: 50 words" in draft.text
    assert "you set no length" not in draft.text


async def test_a_count_that_the_reviewer_overrules_is_not_shown_as_missed(team):
    reads(team, limits=[{"unit": "items", "target": 3}])
    team.writer.on("draft", "Rest, eat and walk.")
    team.writer.on("review", verdict(9, excused=[1]))
    assert "✗" not in team.said(await team.drafted(text="Three tips")).text


async def test_no_card_gives_away_a_private_rule(team):
    await team.ask("Ann", "remember never hint at the Falcon layoffs", channel="private-plans")
    secret = "No hint of the Falcon layoffs"
    plan = {"sections": [{"heading": "Flags"}], "needs": [f"{secret}?"]}
    brief = {"checklist": [secret, "Says why"]}
    team.writer.on("intake", {"job": "write", "brief": brief, "plan": plan})
    team.writer.on("draft", "Some of us leave on Monday.")
    team.writer.on("revise", {"patches": []})
    faults = {"issues": [{"problem": secret}], "to_check": [{"quote": "leave", "why": secret}]}
    team.writer.on("review", verdict(9) | faults)
    said = team.said(await team.drafted(text="A post on flags")).text

    assert "Must have: Says why" in said
    assert "1. The text goes against one of the author's style rules." in said
    assert "“Some of us leave on Monday.”" in said
    assert "Falcon" not in said

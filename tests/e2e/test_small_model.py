"""The short way, with replies of the kind that tiny models give."""

import pytest

from agent.document.text import length
from tests.servers.model import CutOff
from tests.servers.replies.text import prose

PLAN = {"title": "On Paper", "readers": "new hires", "main_point": "Version 2.4 keeps notes."}
REVIEW = {"weakness": "The text lacks a thesis.", "logic": "fair", "facts": "fair", "style": "poor"}


def planned(call):
    schema = call.body["response_format"]["json_schema"]["schema"]["properties"]
    if "kind" in schema:
        return {"kind": "chat"}  # as the smaller model answers to nearly all
    return PLAN | {"headings": [f"Part {n}" for n in range(schema["headings"]["minItems"])]}


@pytest.fixture
async def team(team):
    for step in ("intake", "plan"):
        team.writer.always(step, planned)
    for step in ("draft", "draft_section", "edit"):
        team.writer.always(step, lambda call: CutOff(f"{prose(300, call.user)} And so"))
    team.writer.always("review", REVIEW)
    await team.start(COPYDESK_SMALL_MODEL="true")
    return team


def steps(team):
    return [call.step for call in team.calls()]


async def test_a_short_piece_takes_three_short_calls_whatever_its_score(team):
    said = team.said(await team.drafted("Ann", "200 words on why we write things down"))

    assert steps(team) == ["intake", "draft", "review"]
    assert all(len(call.messages[1]["content"]) < 250 for call in team.calls())
    assert "For: new hires · 200 words · English" in said.text
    assert "The text lacks a thesis." in said.text
    assert said.article.startswith("# On Paper\n")
    assert 180 <= length(said.article) <= 222
    assert "And so" not in said.article
    draft, review = team.calls("draft", "review")
    assert review.messages[:2] == draft.messages


@pytest.mark.parametrize(
    ("more", "words"), [(prose(80, "more"), 200), ("Title: On Paper", 120)], ids=["new", "echo"]
)
async def test_a_short_draft_is_added_to_once(team, more, words):
    team.writer.on("draft", prose(120, "first"), more)
    said = team.said(await team.drafted("Ann", "200 words on notes"))
    assert steps(team) == ["intake", "draft", "draft", "review"]
    assert f"**Draft v1** · {words} words" in said.text


async def test_a_long_piece_with_a_source_is_changed_in_one_section_and_signed_off(team):
    files = {"notes.txt": b"The wiki has 412 pages."}
    thread = await team.drafted("Ann", "700 words on our wiki", files=files)
    before = team.said(thread).article.split("## ")
    assert steps(team) == ["intake", "plan", *["draft_section"] * 4, "review"]
    assert "412 pages" in team.calls("draft_section")[0].user

    after = (await team.reply(thread, "Ann", "section 2 is too long")).article.split("## ")
    assert [a == b for a, b in zip(before, after, strict=True)] == [True, True, False, True, True]
    assert length(after[2]) < 0.8 * length(before[2])
    assert "**Final**" in (await team.click(thread, "Ann", "Approve")).text


async def test_a_rule_is_learned_and_its_word_stays_out(team):
    assert "Remembered" in team.said(await team.ask("Ann", 'never say "health"')).text
    team.writer.on("draft", "Walk daily. It is good for your health. Start today.")
    said = team.said(await team.drafted("Ann", "at most 50 words on walking"))
    assert said.article.strip() == "# On Paper\n\nWalk daily. Start today."


async def test_a_request_without_a_length_is_planned_and_can_be_questioned_and_changed(team):
    thread = await team.ask("Ann", "why tea is good, for kids")
    team.writer.on("answer", "Because it is short.")
    assert "Because it is short." in (await team.reply(thread, "Ann", "why this title?")).text
    assert "120 words" in (await team.reply(thread, "Ann", "only 120 words")).text


async def test_a_source_too_long_to_show_is_searched_without_the_model(team):
    notes = f"{prose(9000, 'filler')}\n\nOur wiki has 412 pages."
    await team.ask("Ann", "200 words on our wiki", files={"notes.txt": notes.encode()})
    assert steps(team) == ["intake", "plan"]
    assert "412 pages" in team.calls("plan")[0].user


async def test_revisions_that_are_asked_for_are_made_within_bounds(team):
    await team.start(COPYDESK_MAX_REVISIONS=1)
    team.writer.on("revise", {"patches": []})
    await team.drafted("Ann", "200 words on notes")
    [revise] = team.calls("revise")
    schema = revise.body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["patches"]["maxItems"] == 5

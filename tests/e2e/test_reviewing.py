"""Reviewing and revising a first draft, and what its score card says."""

import json

import pytest

from tests.e2e.team import REQUEST
from tests.servers.replies.text import prose, tagged
from tests.servers.writer import HEADINGS, verdict

SECTIONS = [prose(200, heading) for heading in HEADINGS]
PARAGRAPHS = [paragraph for section in SECTIONS for paragraph in section.split("\n\n")]
FIRST, SECOND, THIRD = (PARAGRAPHS[number].split(".")[0] for number in (1, 6, 13))
OPENING = "Flags let us ship dark code to everyone. Nobody sees it until Monday."


async def reviewed(team, *verdicts):
    team.writer.drafts(*SECTIONS)
    team.writer.on("review", *verdicts)
    return team.said(await team.ask("Ann", f"{REQUEST}, skip the plan"))


def criticisms(*pairs):
    return verdict(9) | {"issues": [{"quote": one, "problem": what} for one, what in pairs]}


async def card(team, review, text=OPENING):
    await team.start(COPYDESK_MAX_REVISIONS="0")
    team.writer.on("draft", f"{text}\n\n{prose(200 - len(text.split()), 1)}")
    team.writer.on("review", review)
    thread = await team.drafted("Ann", "200 words on feature flags")
    return team.said(thread).text.rpartition("**Draft v1**")[2]


async def test_a_medium_issue_is_patched_whatever_the_score_and_nothing_else_is(team):
    draft = await reviewed(team, verdict(9, SECOND.upper()), verdict(9.5))

    [patch] = json.loads(team.calls("revise")[0].text)["patches"]
    patched = [*PARAGRAPHS[:6], patch["new"], *PARAGRAPHS[7:]]
    assert [text for text in draft.article.strip().split("\n\n") if text[0] != "#"] == patched
    assert "score 9 → 9.5 after one revision" in draft.text
    assert "medium: Vague." in tagged(team.calls("review")[1], "earlier_issues")


async def test_what_is_missing_is_added_and_the_title_may_change(team):
    patches = [
        {"action": "insert", "at": "2", "new": "## What it costs\n\nTwo days [S9-1]."},
        {"action": "replace", "at": "title", "new": "Merge Daily"},
    ]
    team.writer.on("revise", {"patches": patches})
    draft = await reviewed(team, criticisms(("", "The costs are missing after section 2.")))

    assert "The costs are missing" in tagged(team.calls("revise")[0], "issues")
    assert draft.article.startswith("# Merge Daily\n")
    assert f"{SECTIONS[1]}\n\n## What it costs\n\nTwo days.\n\n## {HEADINGS[2]}" in draft.article
    assert "I removed citations" in draft.text


async def test_an_unmet_requirement_is_an_issue_even_if_the_reviewer_lists_none(team):
    draft = await reviewed(team, verdict(9, checklist=[{"item": 1, "met": False}]))
    assert "Says why" in tagged(team.calls("revise")[0], "issues")
    assert "✗ Says why" in draft.text
    assert "1. Not met: Says why" in draft.text


async def test_the_reviewer_hears_why_an_issue_was_declined(team):
    declined = {"declined": [{"issue": 1, "reason": "It is exact."}]}
    team.writer.on("revise", declined | {"patches": [{"at": "2.3", "new": prose(50, "new")}]})
    await reviewed(team, verdict(6, FIRST, SECOND))
    assert tagged(team.calls("review")[1], "declined") == f"“{FIRST}”: It is exact."


async def test_the_loop_ends_when_nothing_was_patched(team):
    team.writer.on("revise", {"declined": [{"issue": 1, "reason": "It is exact."}]})
    draft = await reviewed(team, verdict(6, FIRST))
    assert len(team.calls("review")) == 1
    assert f"1. “{FIRST}”: Vague." in draft.text


@pytest.mark.parametrize(
    ("verdicts", "card", "patched"),
    [
        pytest.param([verdict(8, (FIRST, "low"))], "score 8", [], id="at the pass score"),
        pytest.param([verdict(7, (FIRST, "low")), verdict(8)], "7 → 8", [1], id="not below it"),
        pytest.param(
            [verdict(4, FIRST), verdict(5, SECOND), verdict(6, THIRD)],
            "score 4 → 6 after 2 revisions",
            [1, 6],
            id="at the round limit",
        ),
        pytest.param([verdict(6, FIRST), verdict(6, SECOND)], "score 6", [1], id="with no gain"),
        pytest.param(
            [verdict(5, FIRST), verdict(7, SECOND), verdict(3, THIRD)],
            "score 5 → 7",
            [1],
            id="showing the best round",
        ),
    ],
)
async def test_the_loop_ends(team, verdicts, card, patched):
    draft = await reviewed(team, *verdicts)
    assert len(team.calls("review")) == len(verdicts)
    assert card in draft.text
    assert [n for n, text in enumerate(PARAGRAPHS) if text not in draft.article] == patched


async def test_a_length_that_is_off_is_revised_and_cannot_be_excused(team):
    team.writer.on("draft", prose(300, "long"))
    team.writer.on("review", verdict(9, excused=[1]))
    team.writer.on("revise", {"patches": [{"action": "delete", "at": f"1.{n}"} for n in (2, 3)]})
    draft = team.said(await team.drafted(text="200 words on flags"))
    assert "Cut about 100." in tagged(team.calls("revise")[0], "issues")
    assert "Asked for: ✓ 200 words (asked: 200 words) · ✓ Says why" in draft.text


async def test_after_a_persons_change_the_reviewer_only_scores(team):
    team.writer.drafts(*SECTIONS)
    team.writer.on("review", verdict(8), verdict(3, (FIRST, "high")))
    changed = await team.reply(await team.drafted(), "Bob", "shorten section 3")
    assert "✓ Says why" not in changed.text

    assert changed.text.index("only section 3 changed") < changed.text.index("score 8 → 3")
    assert SECTIONS[0] in changed.article
    assert not team.calls("revise")


async def test_open_issues_are_numbered_and_codes_findings_are_the_reviewers_to_excuse(team):
    again = "We ship the code on Friday and we turn the flag on for everyone on Monday morning."
    link = "http://127.0.0.1:9/study"
    text = f"{OPENING} {again} {again} Costs fell ({link}) [3]."
    review = criticisms(("NOBODY SEES IT", "Says who?"), ("not there", "No example."))
    said = await card(team, review | {"excused": [1]}, text)

    assert again in tagged(team.calls("review")[0], "findings")
    assert said.partition("**Still open**\n")[2].splitlines() == [
        f"1. “Costs fell ({link}) [3].”: Nobody supplied {link}, [3].",
        "2. “Nobody sees it”: Says who?",
        "3. No example.",
    ]


async def test_at_most_five_claims_are_to_be_checked_each_with_its_sentence_and_why(team):
    doses = [f"Take {n}00 mg at night." for n in range(1, 8)]
    risks = [{"quote": quote, "why": "A dose."} for quote in ["absent", *(d[5:11] for d in doses)]]
    text = f"Add 12 eggs, bake at 100 degrees for 11 minutes. {' '.join(doses[1:])}"
    said = await card(team, verdict(9, to_check=risks), text)
    listed = said.partition("**Check before publishing**\n")[2].splitlines()
    assert listed == [f"- “{dose}” A dose." for dose in doses[1:6]]


async def test_a_quoted_sentence_is_shown_without_its_markdown(team):
    risky = verdict(9, to_check=[{"quote": "Take 200 mg", "why": "A dose."}])
    said = await card(team, risky, "Before bed:\n\n- **Adults:** Take 200 mg at *night*.")
    assert said.endswith("Adults: Take 200 mg at night.” A dose.")


async def test_a_persons_own_draft_and_its_figures_count_as_supplied(team):
    own = f"# Ours\n\nFully 62% agree, says http://127.0.0.1:9/poll [1]. {prose(50, 1)}\n"
    thread = await team.ask("Ann", "review this", files={"ours.md": own.encode()})
    [call] = team.calls("review")
    assert "the requester's own text" in call.user
    assert not tagged(call, "findings")
    assert "62%" not in team.said(thread).text


async def test_a_persons_own_wording_is_not_criticised(team):
    team.writer.on("draft", f"{OPENING} {prose(185, 1)}")
    thread = await team.drafted("Ann", "200 words on feature flags")
    team.writer.on("review", criticisms(("kept in the dark", "Hers."), ("dark code", "Ours.")))
    change = 'replace "Nobody sees it" with "Users are kept in the dark"'
    said = (await team.reply(thread, "Ann", change)).text
    assert [word for word in ("Hers.", "Ours.") if word in said] == ["Ours."]


async def test_a_criticism_does_not_give_away_a_private_rule(team):
    await team.ask("Ann", "remember never hint at the Falcon layoffs", channel="private-plans")
    said = await card(team, criticisms(("until Monday", "This hints at the Falcon layoffs.")))
    assert "Against a style rule: “until Monday”" in said
    assert "Falcon" not in said


async def test_a_made_up_source_is_found_in_a_footnote_but_a_rules_link_is_supplied(team):
    ours, made_up = "http://127.0.0.1:9/join", "http://127.0.0.1:9/study"
    await team.ask("Ann", f"remember always end with a link to {ours}")
    text = f"Costs fell.[^1] [Join us]({ours}).\n\n[^1]: See {made_up}\n"
    team.writer.on("draft", text)
    team.writer.on("revise", {"patches": []})
    draft = team.said(await team.drafted(text="A post on flags"))
    assert draft.article == text
    assert f"Nobody supplied {made_up}." in draft.text


async def test_a_doubt_may_quote_two_sentences(team):
    said = await card(team, verdict(9, to_check=[{"quote": OPENING, "why": "A promise."}]))
    assert "“Flags let us ship dark code to everyone.” A promise." in said

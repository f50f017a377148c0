"""The rules by which an article is planned, drafted, reviewed and revised."""

import json

import pytest

from agent.llm.tokens import estimate_tokens
from tests.e2e.team import REQUEST
from tests.servers.replies.text import prose, tagged
from tests.servers.writer import HEADINGS, verdict

SECTIONS = [prose(200, heading) for heading in HEADINGS]
PARAGRAPHS = [paragraph for section in SECTIONS for paragraph in section.split("\n\n")]


def opening_of(paragraph):
    return paragraph.split(".")[0]


FIRST, SECOND, THIRD = (opening_of(PARAGRAPHS[number]) for number in (1, 6, 13))


async def written(team, request=REQUEST):
    return team.said(await team.ask("Ann", f"{request}, skip the plan"))


async def reviewed(team, *verdicts):
    team.writer.on("draft", *SECTIONS)
    team.writer.on("review", *verdicts)
    return await written(team)


def token_cap(call):
    return call.body.get("max_completion_tokens") or call.body["max_tokens"]


async def test_sections_are_written_in_order_with_the_outline_and_the_text_so_far(team):
    await reviewed(team, verdict(6, FIRST))

    for number, call in enumerate(team.calls("draft")):
        assert tagged(call, "section").startswith(HEADINGS[number])
        assert all(f"The point of {name}" in tagged(call, "outline") for name in HEADINGS)
        assert [text for text in SECTIONS if text in call.user] == SECTIONS[:number]
        assert token_cap(call) >= 1.5 * estimate_tokens(SECTIONS[number])
    review = team.calls("review")[0]
    assert all(text in tagged(review, "article") for text in SECTIONS)
    assert all(f"The point of {name}" in tagged(review, "outline") for name in HEADINGS)

    usual = {"plan": 0.7, "outline": 0.3, "draft": 0.5, "review": 0.2, "revise": 0.4}
    assert {call.step: call.body["temperature"] for call in team.calls(*usual)} == usual


async def test_a_short_piece_is_one_call(team):
    draft = await written(team, "600 words on code review")
    assert [call.step for call in team.calls("draft", "draft_short", "refit")] == ["draft_short"]
    assert all(f"## {heading}\n" in draft.article for heading in HEADINGS)


async def test_a_section_far_from_its_budget_is_refitted_once(team):
    short, long, near = prose(60, "short"), prose(400, "long"), prose(170, "near")
    extended, longer = prose(130, "extended"), prose(500, "longer")
    team.writer.on("draft", short, long, near)
    team.writer.on("refit", extended, longer)
    draft = await written(team)

    extend, trim = team.calls("refit")
    assert (tagged(extend, "text"), tagged(trim, "text")) == (short, long)
    assert "Extend" in extend.user
    assert "Trim" in trim.user
    kept = [text for text in (short, extended, long, longer, near) if text in draft.article]
    assert kept == [extended, long, near]  # of two tries, the closer


async def test_past_the_context_size_drafting_narrows_and_review_reads_in_windows(team):
    await team.start(COPYDESK_CONTEXT_TOKENS="4096")
    draft = await written(team, "3,600 words on trunk-based development")

    *earlier, before, last = team.calls("draft")
    assert before.text in last.user
    assert not any(call.text in last.user for call in earlier)
    assert all(heading in tagged(last, "outline") for heading in HEADINGS)
    assert "The point of" not in tagged(last, "outline")
    assert "The point of" in tagged(last, "section")

    windows = [tagged(call, "article") for call in team.calls("review")]
    assert len(windows) > 1
    assert " ".join(sorted(windows, key=draft.article.find)).split() == draft.article.split()


async def test_code_hands_its_findings_to_the_review(team):
    await team.start(COPYDESK_MAX_REVISIONS="0")
    ending = "The queue was long and nobody on the team could say when the next release would"
    team.writer.on("draft", f"Let us delve into it. {prose(180, 'a')} {ending}")
    draft = await written(team)

    findings = tagged(team.calls("review")[0], "findings")
    assert "stock phrase: delve into" in findings
    assert "cut off: " in findings
    assert "Stock phrase: “delve into”" in draft.text
    assert "Breaks off: " in draft.text
    assert not team.calls("revise")


async def test_only_the_paragraph_that_is_quoted_is_patched(team):
    draft = await reviewed(team, verdict(6, SECOND.upper(), "words that are nowhere"), verdict(9))

    (revision,) = team.calls("revise")
    assert tagged(revision, "text") == PARAGRAPHS[6]
    assert "nowhere" not in revision.user
    patched = [*PARAGRAPHS[:6], json.loads(revision.text)["text"], *PARAGRAPHS[7:]]
    assert [text for text in draft.article.strip().split("\n\n") if text[0] != "#"] == patched
    assert "score 6 → 9 after one revision" in draft.text


async def test_criticism_without_a_true_quote_is_dropped(team):
    draft = await reviewed(team, verdict(6, ("words that are nowhere", "high")))
    assert not team.calls("revise")
    assert "Still open" not in draft.text


async def test_a_declined_issue_changes_nothing_and_the_reviewer_hears_why(team):
    def decline_the_first(call):
        if tagged(call, "text") != PARAGRAPHS[1]:
            return team.writer.revise(call)
        return {"declined": [{"issue": 1, "reason": "It is exact."}], "text": prose(50, "no")}

    team.writer.always("revise", decline_the_first)
    draft = await reviewed(team, verdict(6, FIRST, SECOND), verdict(9))

    assert PARAGRAPHS[1] in draft.article
    assert PARAGRAPHS[6] not in draft.article
    assert "It is exact." in tagged(team.calls("review")[1], "declined")


async def test_the_loop_ends_when_every_issue_is_declined(team):
    team.writer.on("revise", {"declined": [{"issue": 1, "reason": "It is exact."}], "text": ""})
    draft = await reviewed(team, verdict(6, FIRST))
    assert len(team.calls("review")) == 1
    assert f"“{FIRST}”: Vague." in draft.text


@pytest.mark.parametrize(
    ("verdicts", "card", "patched"),
    [
        pytest.param([verdict(8, FIRST)], "score 8", [], id="at the pass score"),
        pytest.param(
            [verdict(9, (FIRST, "high")), verdict(9)], "score 9", [1], id="not with a high issue"
        ),
        pytest.param(
            [verdict(4, FIRST), verdict(5, SECOND), verdict(6, THIRD)],
            "score 4 → 6 after 2 revisions",
            [1, 6],
            id="at the round limit",
        ),
        pytest.param([verdict(6, FIRST), verdict(6, SECOND)], "score 6", [], id="with no gain"),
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


async def test_after_a_persons_change_the_reviewer_only_scores(team):
    await team.start(COPYDESK_PASS_SCORE="6")
    team.writer.on("draft", *SECTIONS)
    team.writer.on("review", verdict(6, FIRST), verdict(3, (FIRST, "high")))
    changed = await team.reply(await team.drafted(), "Bob", "shorten section 3")

    assert changed.text.index("only section 3 changed") < changed.text.index("score 6 → 3")
    assert SECTIONS[0] in changed.article
    assert not team.calls("revise")


async def test_gaps_are_listed_and_approving_with_them_asks_once(team):
    team.writer.on("draft", f"It took [TK: how long the release took]. {prose(190, 'gap')}")
    thread = await team.drafted()
    assert "Gap: how long the release took" in team.said(thread).text
    assert all("[TK:" in call.user for call in team.calls("draft"))

    warning = await team.reply(thread, "Ann", "approve")
    assert "still has a gap" in warning.text
    assert not warning.files
    final = await team.click(thread, "Ann", "Approve with gaps")
    assert "[TK: how long the release took]" in final.article


async def test_a_post_is_cut_to_its_destinations_limit(team):
    team.writer.on("draft_short", prose(50, "tweet"))
    draft = await written(team, "a tweet about our move to trunk-based development")

    assert "under 280 characters" in team.calls("draft_short")[0].user
    assert "limit: " in tagged(team.calls("review")[0], "findings")
    _, body = draft.article.strip().split("\n\n", 1)
    assert 140 < len(body) <= 280
    assert "Still open" not in draft.text


async def test_a_script_is_as_long_as_its_minutes(team):
    thread = await team.ask("Ann", "a two-minute video script on code review")
    assert "300 words" in team.said(thread).text

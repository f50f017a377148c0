"""Drafting in one call, by section and side by side."""

import asyncio
import re

import pytest

from agent.llm.tokens import estimate_tokens
from tests.e2e.team import REQUEST
from tests.servers.model import Status
from tests.servers.replies.text import prose, tagged
from tests.servers.writer import HEADINGS, TITLE, verdict

LONG = "3,600 words on why we moved to trunk-based development"
FAST = f"{REQUEST}, fast"
GOOD_PROSE = """# Section 230: what it protects

## Chapter 11: how a company survives it

Here is the text that we sent to every customer:

Pick a value in [1, 10] and keep it. The first match is items[1].
Open http://localhost:3000/settings and paste the key. Write to you@example.com to test the form.

Wrap each paragraph in a <p> tag. The <article> element holds the post.

1. Run the test suite and check that every test passes.
2. Merge.
3. Run the test suite and check that every test passes.
4. Ship.

A closure keeps its scope.[^1]

**References**

Call two of them before you make an offer.

[^1]: Except in a class body.
"""


def heading(call):
    return tagged(call, "section").split("\n")[0]


def together(count, reply):
    """Replies that come only once this many calls are open at the same time."""
    barrier = asyncio.Barrier(count)

    async def wait(call):
        await asyncio.wait_for(barrier.wait(), 20)
        return reply(call)

    return [wait] * count


async def test_a_piece_of_3000_words_takes_three_calls(team):
    request = "3,000 words on code review, with the *exact* words of this request"
    draft = team.said(await team.drafted(text=request))

    _, call, _ = team.calls()
    assert [call.step for call in team.calls()] == ["intake", "draft", "review"]
    assert (tagged(call, "request"), tagged(call, "checklist")) == (request, "1. Says why")
    assert all(f"The point of {name}" in tagged(call, "outline") for name in HEADINGS)
    assert call.body["max_tokens"] >= 1.5 * estimate_tokens(call.text)
    assert draft.article == f"{call.text}\n"


async def test_good_prose_is_delivered_as_it_was_written(team):
    team.writer.on("draft", GOOD_PROSE)
    team.writer.on("review", verdict(9, excused=[1]))
    draft = team.said(await team.drafted(text="A post on hiring"))

    assert draft.article == GOOD_PROSE
    assert "Still open" not in draft.text
    assert "Check before publishing" not in draft.text


async def test_a_long_piece_is_written_in_order_and_later_sections_make_up_its_length(team):
    team.writer.on("draft_section", f"## {HEADINGS[0]}\n\n{prose(700, 'short')}")
    draft = team.said(await team.drafted(text=LONG))

    calls = team.calls("draft_section")
    assert [heading(call) for call in calls] == HEADINGS
    assert all(call.text in calls[-1].user for call in calls[:-1])
    assert re.findall("^## (.+)", draft.article, re.MULTILINE) == HEADINGS
    assert int(re.findall(r"about (\d+)", calls[1].user)[-1]) > 950
    # A provider can cache what the prompts share.
    assert len({call.messages[0]["content"] for call in team.calls()}) == 1
    shared = calls[0].user[: calls[0].user.index("</outline>")]
    assert all(call.user.startswith(shared) for call in team.calls("draft_section", "review"))


async def test_past_the_context_size_every_prompt_stays_bounded(team):
    await team.start(COPYDESK_CONTEXT_TOKENS=8000)

    def fault_in_the_last(call):
        ending = team.calls("draft_section")[-1].text[-60:]
        return verdict(6, ending) if ending in call.user else verdict(9)

    team.writer.always("review", fault_in_the_last)
    draft = team.said(await team.drafted(text="9,000 words on trunk-based development"))

    first, *_, before, last = team.calls("draft_section")
    assert before.text in last.user
    assert first.text not in last.user
    assert max(estimate_tokens(c.user) + c.body["max_tokens"] for c in team.calls()) <= 8000
    assert first.text in draft.article
    assert last.text[-60:] not in draft.article
    assert len(team.calls("revise")) == 1 < len(team.calls("review")) // 2


@pytest.mark.parametrize(("asked", "drafting"), [(FAST, "ordered"), (REQUEST, "parallel")])
async def test_side_by_side_the_body_comes_first_and_then_the_ends(team, asked, drafting):
    await team.start(COPYDESK_DRAFTING=drafting)
    section = team.writer.draft_section
    team.writer.on("draft_section", *together(2, section), *together(2, section))
    article = team.said(await team.drafted(text=asked)).article

    *body, one_end, other_end = team.calls("draft_section")
    assert {heading(call) for call in body} == set(HEADINGS[1:3])
    assert all(call.text in end.user for call in body for end in (one_end, other_end))
    assert re.findall("^## (.+)", article, re.MULTILINE) == HEADINGS


async def test_retry_writes_only_the_branch_that_failed(team):
    team.writer.on("draft_section", Status(400))
    thread = await team.drafted(text=FAST)
    failed, kept = team.calls("draft_section")
    assert not team.said(thread).files

    answer = await team.reply(thread, "Ann", "retry")
    again, *ends = team.calls("draft_section")[2:]
    assert heading(again) == heading(failed)
    assert {heading(call) for call in ends} == {HEADINGS[0], HEADINGS[-1]}
    assert kept.text in answer.article


async def test_gaps_are_listed_and_approving_with_them_asks_once(team):
    gap = "[TK: how long the release took]"
    team.writer.drafts(f"[Pause] It took {gap}, says [Name]. {prose(190, 'gap')}")
    team.writer.on("review", verdict(9, slots=["[Name]", gap, "[Not in the text]"]))
    thread = await team.drafted()
    assert "To fill in: how long the release took · Name\n" in f"{team.said(thread).text}\n"

    warning = await team.reply(thread, "Ann", "approve")
    assert "still has 2 gaps" in warning.text
    assert not warning.files
    final = await team.click(thread, "Ann", "Approve with gaps")
    assert gap in final.article


async def test_a_section_has_one_heading_however_the_writer_sets_it(team):
    openings = [f"# {TITLE}\n\n## {{}}", "# {}", "### {}", "**{}**"]
    texts = [
        f"{how.format(one)}\n\n{prose(900, one)}"
        for how, one in zip(openings, HEADINGS, strict=True)
    ]
    team.writer.on("draft_section", *texts[:3], f"```markdown\n{texts[3]}\n```")
    article = team.said(await team.drafted(text=LONG)).article
    assert re.findall("^[#*`].+", article, re.MULTILINE) == [
        f"# {TITLE}",
        *(f"## {one}" for one in HEADINGS),
    ]
